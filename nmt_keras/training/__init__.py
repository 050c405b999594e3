"""Training: data, loss, optimizer, callbacks and the run folder."""
