"""The one beam search, in TensorFlow ops that LiteRT also has built in."""

# Part of each model.tflite's stamp. Raise it when a change here or in a model's step alters that file.
VERSION = 4
