"""A SavedModel with the text rules, the tokenizer and the search inside: text in, text out."""

from pathlib import Path
from typing import TYPE_CHECKING

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from nmt_keras.card import exported_card
from nmt_keras.config import SearchSettings
from nmt_keras.exporters.graph_driver import GraphDriver
from nmt_keras.exporters.graph_sentences import SentenceTranslator
from nmt_keras.exporters.versions import EXTRA_FOLDER
from nmt_keras.search.decoding import decoding

if TYPE_CHECKING:
    from nmt_keras.translator import Translator

TEXT = tf.TensorSpec((None,), tf.string, "text")
# The first call of a signature optimises its graph, whatever the language.
WARM_UP_TEXTS = (["Hello."], ["", "One sentence. Then <b>another</b>, at https://example.org.", "A SHORT ONE"])


def write_savedmodel(folder: Path, translator: "Translator", search: SearchSettings) -> None:
    model, tokenizer = translator.weights.model.float32_copy(), translator.tokenizer
    sentences = SentenceTranslator(decoding(model, tokenizer, search), tokenizer, search.beam)
    driver = GraphDriver(sentences, tokenizer.habits, translator.config.text, search.max_source_tokens)
    # Both signatures call this, so the file holds one search.
    shared = tf.function(driver.translate, input_signature=[TEXT, tf.TensorSpec((), tf.int32)], autograph=False)

    def best(text: tf.Tensor) -> dict[str, tf.Tensor]:
        found = shared(text, 1)
        return {"translation": found.translations[:, 0], "score": found.scores[:, 0], "status": found.status}

    def n_best(text: tf.Tensor) -> dict[str, tf.Tensor]:
        found = shared(text, search.beam)
        translations, scores = (tf.reshape(part, (-1, search.beam)) for part in (found.translations, found.scores))
        return {"translations": translations, "scores": scores, "count": found.distinct, "status": found.status}

    module = tf.Module()
    # Raw variables: tracking the Keras model would store each weight twice.
    module.weights = [weight.value for weight in model.weights]
    module.tables = [sentences.source_pieces, sentences.target_pieces, driver.usual_forms]
    module.translate, module.n_best = (tf.function(f, input_signature=[TEXT], autograph=False) for f in (best, n_best))
    signatures = {"serving_default": module.translate, "n_best": module.n_best}
    tf.saved_model.save(module, str(folder), signatures=signatures)

    extra = folder / EXTRA_FOLDER
    extra.mkdir()
    (extra / "model_card.md").write_text(exported_card(translator.weights.card(), search), "utf-8")
    with tf.io.TFRecordWriter(str(extra / "tf_serving_warmup_requests")) as writer:
        for signature in signatures:
            for texts in WARM_UP_TEXTS:
                writer.write(_logged_request(signature, texts))


def _logged_request(signature: str, texts: list[str]) -> bytes:
    log = prediction_log_pb2.PredictionLog()
    log.predict_log.request.model_spec.signature_name = signature
    log.predict_log.request.inputs[TEXT.name].CopyFrom(tf.make_tensor_proto(texts, tf.string))
    return log.SerializeToString()
