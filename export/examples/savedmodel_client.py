"""Translate standard input with an exported SavedModel: python savedmodel_client.py export/demo/1"""

import sys

import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers the tokenizer's ops)

model = tf.saved_model.load(sys.argv[1])
lines = [line.rstrip("\n") for line in sys.stdin]
result = model.signatures["serving_default"](text=tf.constant(lines, tf.string))
for translation in result["translation"].numpy():
    print(translation.decode())
