import pytest
from click.testing import CliRunner

import nmt_keras
from nmt_keras.cli.corpus import corpus as corpus_command
from nmt_keras.corpus import FilePair, files, read, read_terms
from nmt_keras.corpus.pairs import Request
from nmt_keras.errors import NmtError

PAIR = ("summer", "l’été")
TEXTS = {
    "a.tsv": "en\tfr\r\n{}\t{}\r\n",
    "a.csv": "en;fr\r\n{};{}\r\n",
    "a.jsonl": '\n{{"en": "{}", "fr": "{}"}}\n',
    "a.po": 'msgid "{}"\nmsgstr "{}"\n',
    "a.tmx": '<tmx>\n<tu><tuv lang="en"><seg>{}</seg></tuv><tuv lang="fr"><seg>{}</seg></tuv></tu></tmx>',
    "a.xlf": "<xliff>\n<trans-unit><source>{}</source><target>{}</target></trans-unit></xliff>",
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("chunk_size", [1, 3, 1000])
def test_bom_selects_the_codec_and_overrides_the_option(write, monkeypatch, name, codec, chunk_size):
    monkeypatch.setattr(files, "_CHUNK_BYTES", chunk_size)
    pair = ("summer", "上\u0a0a😀")  # in UTF-16, these contain the byte of a line feed
    path = write(name, f"\ufeff{TEXTS[name].format(*pair)}".encode(codec))
    assert read(path, "en", "fr") == read(path, "en", "fr", encoding="cp1252") == [pair]


@pytest.mark.parametrize("name", TEXTS)
def test_decoding_error_names_an_option_that_works(write, name):
    path = write(name, TEXTS[name].format(*PAIR).encode("cp1252"))
    with pytest.raises(NmtError, match=r"line 2: the text is not UTF-8.*--encoding"):
        read(path, "en", "fr")
    assert read(path, "en", "fr", encoding="cp1252") == [PAIR]
    result = CliRunner().invoke(corpus_command, [path, "--from=en", "--to=fr", "--encoding=cp1252"])
    assert result.stdout == "\t".join(PAIR) + "\n"


@pytest.mark.parametrize(("codec", "encoding"), [("utf-16", None), ("utf-16-le", "utf-16"), ("cp1252", "cp1252")])
def test_encoding_applies_to_glossaries_aligned_files_and_translations(write, codec, encoding):
    assert read_terms(write("a.tsv", "\t".join(PAIR).encode(codec)), "en", "fr", encoding) == [PAIR]
    aligned = FilePair(write("a.en", PAIR[0].encode(codec)), write("a.fr", PAIR[1].encode(codec)))
    result = nmt_keras.evaluate("a.fr", aligned, references=["a.fr"], source="en", target="fr", encoding=encoding)
    assert [result.translations, *result.references.streams] == [[PAIR[1]]] * 3


@pytest.mark.parametrize("chunk_size", [1, 1000])
def test_legacy_encoding_does_not_apply_to_a_utf8_file(write, monkeypatch, chunk_size):
    monkeypatch.setattr(files, "_CHUNK_BYTES", chunk_size)
    corpus = write("a.csv", TEXTS["a.csv"].format(*PAIR).encode("cp1252"))
    result = nmt_keras.evaluate(write("a.fr", PAIR[1].encode()), corpus, source="en", target="fr", encoding="cp1252")
    assert [result.translations, *result.references.streams] == [[PAIR[1]]] * 2


def test_legacy_file_that_ends_like_a_truncated_utf8_character_keeps_its_encoding(write):
    assert read(write("a.tsv", "coffee\tcafé".encode("cp1252")), "en", "fr", encoding="cp1252") == [("coffee", "café")]


def test_utf16_declaration_of_a_utf8_file_is_ignored(write):
    text = '<?xml version="1.0" encoding="UTF-16"?>' + TEXTS["a.tmx"].format(*PAIR)
    assert read(write("a.tmx", text), "en", "fr") == [PAIR]


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"a\tb", "klingon", "Unknown text encoding 'klingon'"),
        (b"a\tb", "hex", "Unknown text encoding 'hex'"),
        ("a\tb\nc\td".encode("utf-16")[:-1], None, "line 2: the text is not UTF-16"),
        ("a\tb".encode("utf-16-le"), None, "line 1: there is a NUL.*--encoding"),
    ],
)
def test_encoding_errors_name_their_cause(write, content, encoding, message):
    with pytest.raises(NmtError, match=message):
        read(write("a.tsv", content), "en", "fr", encoding=encoding)


def test_request_repr_is_stable_for_stored_hashes():
    assert repr(Request("en", "fr", check_direction=False)) == "Request(source='en', target='fr', columns=None)"
    assert "cp1252" in repr(Request("en", "fr", encoding="cp1252"))
