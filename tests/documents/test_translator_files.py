"""Files and glossaries through a real, tiny model."""

import shutil
from pathlib import Path

import pytest

import nmt_keras
from nmt_keras.errors import NmtError

MODEL_DIRECTORY = Path(__file__).parents[1] / "robustness/format-1"


@pytest.fixture(scope="module")
def tiny_translator():
    return nmt_keras.load(MODEL_DIRECTORY)


@pytest.mark.parametrize("glossary_codec", ["utf-8", "utf-16", "cp1252"])
def test_legacy_input_is_read_with_a_glossary_in_any_encoding(tiny_translator, tmp_path, glossary_codec):
    (tmp_path / "a.txt").write_text("café\n", "cp1252")
    (tmp_path / "terms.tsv").write_text("en\tfr\ncafé\tà l'été\n", glossary_codec)
    tiny_translator.translate_file(
        tmp_path / "a.txt", tmp_path / "b.txt", glossary=tmp_path / "terms.tsv", encoding="cp1252"
    )
    assert "à l'été" in (tmp_path / "b.txt").read_text("utf-8")


def test_translate_file_protects_the_glossary_and_the_model(tmp_path):
    translator = nmt_keras.load(shutil.copytree(MODEL_DIRECTORY, tmp_path / "model"))
    (tmp_path / "terms.txt").write_text("cat\tchat\n")
    glossary = translator.glossary(tmp_path / "terms.txt")
    for path in (tmp_path / "terms.txt", tmp_path / "model/model.weights.h5"):
        with pytest.raises(NmtError, match="already exists"):
            translator.translate_file(path, path, glossary=glossary)


@pytest.mark.parametrize(("text", "has_warning"), [("A dog.\nA cat.\nA cow.\n", False), ("A dog.\n", True)])
def test_translate_warns_if_no_glossary_term_matches(nmt, tmp_path, text, has_warning):
    (tmp_path / "terms.tsv").write_text("cat\tchat\n")
    result = nmt("translate", "--model", MODEL_DIRECTORY, "--glossary", tmp_path / "terms.tsv", stdin=text)
    assert ("Warning: no term of" in result.stderr) == has_warning
