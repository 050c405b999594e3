"""Text in and out of a model: tokenizers, and the rules for real text."""
