import re

import pytest

from nmt_keras.documents import translate_file


class Shouter:
    """Stands in for a model: capitals, with markup and placeholders left alone."""

    def __init__(self):
        self.seen = []

    def __call__(self, texts):
        self.seen += texts
        word = r"<[^<>]*>|\{[^{}]*\}|&\w+;|%\w|(\w+)"
        return [re.sub(word, lambda found: found[0].upper() if found[1] else found[0], text) for text in texts]


@pytest.fixture
def shout():
    return Shouter()


@pytest.fixture(scope="session")
def translated(tmp_path_factory):
    """Translate `content` as a file of this name. Text gives text, and bytes give bytes."""
    folder = tmp_path_factory.mktemp("documents")

    def run(name, content, translate=None, target="fr", **options):
        source, output = folder / name, folder / f"out-{name}"
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        output.unlink(missing_ok=True)
        translate_file(translate or Shouter(), source, output, target, source="en", **options)
        return output.read_bytes().decode() if isinstance(content, str) else output.read_bytes()

    return run
