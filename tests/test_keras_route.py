"""The public parts, put together by hand."""

import keras
import pytest
import tensorflow as tf

import nmt_keras


def test_stock_adam_and_an_own_callback_give_a_working_translator(pairs, tokenizer, unseen, sources, tmp_path):
    keras.utils.set_random_seed(0)
    model = nmt_keras.models.transformer(tokenizer.size, width=64, encoder_layers=1, decoder_layers=1, dropout=0)
    translator = nmt_keras.Translator(model, tokenizer)
    with pytest.raises(nmt_keras.NmtError, match="no trained weights"):
        translator.export(tmp_path / "export")
    untrained = translator.translate(sources[:3])

    scores = []
    callbacks = [
        nmt_keras.callbacks.Validation(unseen[:50], tokenizer),
        keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: scores.append(logs["val_bleu"])),
    ]
    model.compile(optimizer=keras.optimizers.Adam(0.004), loss=nmt_keras.TranslationLoss())
    model.fit(nmt_keras.dataset(pairs, tokenizer, 512), epochs=6, callbacks=callbacks, shuffle=False, verbose=0)
    assert scores[0] < scores[-1] and scores[-1] > 60
    expected = translator.translate(sources[:20])
    assert expected[:3] != untrained

    model.save(tmp_path / "model.keras")
    again = nmt_keras.Translator(keras.models.load_model(tmp_path / "model.keras"), tokenizer)
    again.save(tmp_path / "folder")
    assert nmt_keras.evaluate(nmt_keras.load(tmp_path / "folder"), unseen).bleu > 60
    serve = tf.saved_model.load(str(again.export(tmp_path / "export"))).signatures["serving_default"]
    assert [text.decode() for text in serve(text=tf.constant(sources[:20]))["translation"].numpy()] == expected


@pytest.mark.parametrize("engine", [None, "litert"])
def test_a_further_fit_never_leaves_stale_weights(run, pairs, sources, engine):
    translator = nmt_keras.load(run, engine)
    before = translator.translate(sources[:3])
    constant = [(source, pairs[0].target) for source, _ in pairs[:600]]
    translator.model.compile(keras.optimizers.Adam(0.01), nmt_keras.TranslationLoss())
    translator.model.fit(nmt_keras.dataset(constant, translator.tokenizer), epochs=2, shuffle=False, verbose=0)
    assert before != translator.translate(sources[:3]) == [pairs[0].target] * 3
