"""Settings and auxiliary training files that start with a byte order mark."""

import gzip

import pytest

from nmt_keras.presets import read_changes
from nmt_keras.statistical.dictionary import Dictionary
from nmt_keras.statistical.phrase_based import _monolingual
from nmt_keras.training.word_vectors import transcode_to_utf8

pytestmark = pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])


def write_with_bom(path, text, codec):
    content = ("\ufeff" + text.replace("\n", "\r\n")).encode(codec)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def test_config_is_decoded_by_its_bom(tmp_path, codec):
    path = write_with_bom(tmp_path / "a.toml", '[model]\ntable = "été"\n', codec)
    assert read_changes(path) == {"model": {"table": "été"}}


def test_dictionary_table_is_decoded_by_its_bom(tmp_path, codec):
    path = write_with_bom(tmp_path / "a.tsv", "summer\tété\n", codec)
    assert Dictionary.from_table(str(path), ("en", "fr")).entries == {"summer": [("été", 0.0)]}


def test_monolingual_text_is_decoded_by_its_bom(tmp_path, codec):
    path = write_with_bom(tmp_path / "a.fr", "un été\nun œuf\n", codec)
    assert [line.split() for line in _monolingual(str(path))] == [["un", "été"], ["un", "œuf"]]


@pytest.mark.parametrize("name", ["a.vec", "a.vec.gz"])
def test_word_vectors_are_transcoded_to_a_temporary_file(tmp_path, codec, name):
    with transcode_to_utf8(write_with_bom(tmp_path / name, "1 2\nété 1 2\n", codec)) as path:
        assert path.read_text("utf-8") == "1 2\nété 1 2\n"
    assert not path.exists()
