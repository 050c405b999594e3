"""The toolkits that we are compared with in training, each in its own virtual environment."""
