"""The search as a .tflite of built-in ops. The only place that calls the converter."""

import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema

from nmt_keras.config import SearchSettings
from nmt_keras.console import native_logs_hidden
from nmt_keras.exporters.tflite_shapes import plan_ahead
from nmt_keras.exporters.tflite_size import packed, share_tied_table
from nmt_keras.models import TranslationModel
from nmt_keras.search.decoding import SIGNATURE, decoding
from nmt_keras.termination import unwind_on_sigterm
from nmt_keras.text.tokenizer import Tokenizer


def convert(model: TranslationModel, tokenizer: Tokenizer, settings: SearchSettings, int8: bool = True) -> bytes:
    with native_logs_hidden():
        model = model.float32_copy()
        if int8:
            share_tied_table(model)
        search = decoding(model, tokenizer, settings, planned=True)
        module = tf.Module()
        module.weights = [weight.value for weight in model.weights]
        graph = tf.function(lambda *inputs: search(*inputs)._asdict(), autograph=False)
        converter = tf.lite.TFLiteConverter.from_concrete_functions([graph.get_concrete_function(*SIGNATURE)], module)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        converter.optimizations = [tf.lite.Optimize.DEFAULT] if int8 else []
        with unwind_on_sigterm():  # the converter writes a temporary SavedModel
            converted = schema.ModelT.InitFromPackedBuf(converter.convert())
        plan_ahead(converted)
        return packed(converted)
