"""A few tiny models, trained once for the whole test run."""

import os
import subprocess
import sys

import hypothesis
import numpy as np
import pytest

import nmt_keras
from nmt_keras.corpus import synthetic

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

SMALL = {
    "model.width": 64,
    "model.feed_forward": 128,
    "model.encoder_layers": 1,
    "model.decoder_layers": 2,
    "model.dropout": 0.0,
    "training.batch_tokens": 768,
    "training.learning_rate": 0.01,
    "training.placeholder_share": 0.2,
}


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("NMT_KERAS_DATA", raising=False)
        patch.delenv("NMT_KERAS_MODEL", raising=False)
        yield


@pytest.fixture(scope="session")
def all_pairs():
    return synthetic.generate(5_200, seed=1)


@pytest.fixture(scope="session")
def pairs(all_pairs):
    return all_pairs[200:]


@pytest.fixture(scope="session")
def unseen(all_pairs):
    return all_pairs[:200]


@pytest.fixture(scope="session")
def sources(unseen):
    return [pair.source for pair in unseen]


@pytest.fixture(scope="session")
def tokenizer(pairs):
    return nmt_keras.Tokenizer.learn(pairs)


@pytest.fixture(scope="session")
def run(tmp_path_factory, pairs):
    """A run folder. Copy it before changing it."""
    out = tmp_path_factory.mktemp("runs") / "enfr"
    nmt_keras.train(pairs, source="en", target="fr", out=out, epochs=7, settings=SMALL)
    return out


@pytest.fixture(scope="session")
def translator(run):
    return nmt_keras.load(run)


@pytest.fixture(scope="session")
def float_translator(run):
    return nmt_keras.load(run, engine="tensorflow")


@pytest.fixture(scope="session")
def savedmodel(translator, tmp_path_factory):
    return translator.export(tmp_path_factory.mktemp("savedmodel"))


@pytest.fixture(scope="session")
def random_model():
    """Builds a small Transformer with every weight random, biases and gains too."""

    def build(vocabulary_size, seed=0, **settings):
        shape = {"width": 16, "heads": 2, "feed_forward": 24, "encoder_layers": 2, "decoder_layers": 2}
        model = nmt_keras.models.transformer(vocabulary_size, **shape | settings)
        random = np.random.default_rng(seed)
        model.set_weights([random.normal(0, 0.4, weight.shape) for weight in model.get_weights()])
        return model

    return build


@pytest.fixture(scope="session")
def logits_of():
    """The full pass over one pair: (target tokens, vocabulary)."""

    def logits(model, source, target):
        source, target = np.array([source], np.int32), np.array([target], np.int32)
        inputs = {"source": source, "target": target}
        return np.array(model(inputs | {f"{side}_segments": np.ones_like(ids) for side, ids in inputs.items()}))[0]

    return logits


@pytest.fixture(scope="session")
def nmt():
    """Runs the command in a process of its own."""

    def command(*arguments, stdin="", check=True, env=None, **options):
        done = subprocess.run(
            [sys.executable, "-m", "nmt_keras", *map(str, arguments)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            env=os.environ | (env or {}),
            **options,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == check, done.stderr
        return done

    return command
