"""Write tiny examples of everything that a user may have stored, with the results that they give.

Run it once for each released format, with that release installed: `python write_fixtures.py format-N`.
"""

import json
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from unittest import mock

import nmt_keras
from nmt_keras.corpus import synthetic

LANGUAGES = {"source": "en", "target": "fr"}
TOKENIZER = {"tokenizer.size": 400}
RECURRENT = {"model.embedding": 12, "model.width": 12}
TRANSFORMER = {"model.width": 16, "model.feed_forward": 16, "model.encoder_layers": 1, "model.decoder_layers": 1}
NEURAL_MODELS = {
    "recurrent-gru": ("bahdanau", RECURRENT | TOKENIZER),
    "recurrent-lstm": ("luong", RECURRENT | TOKENIZER),
    "capstone": ("capstone-final", RECURRENT),
    "ssru": ("mobile", TRANSFORMER | TOKENIZER),
}
RUN_OPTIONS = {"epochs": 2, "settings": TRANSFORMER | TOKENIZER | {"training.precision": "float32"}}
INTERRUPTED_STEP = 20
RUN_ONLY_FILES = shutil.ignore_patterns("checkpoints", "logs", "prepared", "run.json", "valid.tsv", "*.hashes", ".lock")


def record_results(translator, pairs, is_neural=True):
    sources, targets = zip(*pairs, strict=True)
    results = {"translations": translator.translate(sources)}
    return results | ({"scores": translator.score(sources, targets)} if is_neural else {})


def train_until_interrupted(corpus, output_directory):
    schedule = nmt_keras.callbacks.Schedule
    begin_batch = schedule.on_train_batch_begin

    def send_interrupt(self, batch, logs=None):
        begin_batch(self, batch, logs)
        if batch == INTERRUPTED_STEP - 1:
            os.kill(os.getpid(), signal.SIGINT)

    with mock.patch.object(schedule, "on_train_batch_begin", send_interrupt):
        try:
            nmt_keras.train(corpus, out=output_directory, **LANGUAGES, **RUN_OPTIONS)
        except KeyboardInterrupt:
            return
    raise AssertionError("The run ended before INTERRUPTED_STEP.")


def write_fixtures(output_directory, scratch):
    pairs = synthetic.generate(404, seed=1)
    probes, pairs, results = pairs[:4], pairs[4:], {}
    output_directory.mkdir()
    corpus = output_directory / "pairs.tsv"
    nmt_keras.corpus.write_pairs(corpus, pairs, "en", "fr")

    models = NEURAL_MODELS | {"dictionary": ("dictionary", {}), "statistical": ("statistical", {})}
    for name, (preset, settings) in models.items():
        nmt_keras.train(corpus, out=scratch / name, preset=preset, epochs=2, settings=settings, **LANGUAGES)
        shutil.copytree(scratch / name, output_directory / name, ignore=RUN_ONLY_FILES)
        results[name] = record_results(nmt_keras.load(output_directory / name), probes, name in NEURAL_MODELS)
    for family in ("marian", "t5"):
        checkpoint = os.path.relpath(Path(__file__).parent.parent / "importing" / family)
        translator = nmt_keras.import_model(checkpoint, out=output_directory / f"imported-{family}", **LANGUAGES)
        results[f"imported-{family}"] = record_results(translator, probes)

    train_until_interrupted(corpus, scratch / "run")
    shutil.copytree(scratch / "run", output_directory / "unfinished-run", ignore=shutil.ignore_patterns("logs", ".*"))
    results["unfinished-run"] = record_results(nmt_keras.load(scratch / "run", engine="tensorflow"), probes)
    resumed = nmt_keras.train(corpus, out=scratch / "run", **LANGUAGES, **RUN_OPTIONS)
    results["resumed-run"] = record_results(resumed, probes)

    for name in ("recurrent-gru", "capstone", "run"):
        translator = nmt_keras.load(scratch / name)
        model, tokenizer = translator.model, translator.tokenizer
        model.compile(optimizer="adam", loss=nmt_keras.TranslationLoss())
        model.fit(nmt_keras.dataset(pairs, tokenizer, model=model), shuffle=False, verbose=0)
        file_name = f"{'transformer' if name == 'run' else name}.keras"
        model.save(output_directory / file_name)
        results[file_name] = record_results(nmt_keras.Translator(model, tokenizer, **LANGUAGES), probes)

    record = {"pairs": probes, "run_options": RUN_OPTIONS, "results": results}
    (output_directory / "expected.json").write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        write_fixtures(Path(sys.argv[1]), Path(directory))
