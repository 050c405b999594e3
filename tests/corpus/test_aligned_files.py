import bz2
import gzip
import lzma

import pytest

from nmt_keras.corpus import FilePair, read
from nmt_keras.errors import NmtError


@pytest.fixture
def read_texts(write):
    return lambda source, target: read(FilePair(write("a", source), write("b", target)), "en", "fr")


@pytest.mark.parametrize("character", ["\r", "\u2028", "\u2029", "\x85", "\f", "\v", "\x1c", "\t"])
def test_only_a_line_feed_ends_a_line(read_texts, character):
    pairs = read_texts(f"red{character}car\nblue\n", "voiture rouge\nbleu\n")
    assert pairs == [("red car", "voiture rouge"), ("blue", "bleu")]


@pytest.mark.parametrize(
    "source", ["one\ntwo", "one\r\ntwo\r\n", "one\rtwo\r", "\ufeffone\ntwo\n", " one \ntwo\n \n\n"]
)
def test_ways_to_save_the_same_lines(read_texts, source):
    assert read_texts(source, "un\ndeux\n") == [("one", "un"), ("two", "deux")]


def test_unequal_files_are_refused_with_both_counts(read_texts):
    with pytest.raises(NmtError, match="a has 3 lines and b has 2"):
        read_texts("one\ntwo\nthree\n", "un\ndeux\n")


def test_an_empty_side_shifts_nothing_and_is_reported(read_texts, capsys):
    assert read_texts("one\n\nthree\nfour\n", "un\ndeux\n \nquatre\n") == [("one", "un"), ("four", "quatre")]
    assert "dropped 2 pairs with an empty side, such as '' / 'deux'" in capsys.readouterr().err


def test_decoding_error_names_the_file_and_the_line(read_texts):
    with pytest.raises(NmtError, match="b, line 2: the text is not UTF-8"):
        read_texts("one\nWhere is summer?\n", "un\nOù est l'été ?\n".encode("cp1252"))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_compressed_files(write, suffix, module):
    packed = module.compress("été\n".encode())
    write("v1.0.en", "summer\n")
    write(f"v1.0.fr.{suffix}", packed)
    assert read("v1.0", "fr", "en") == [("été", "summer")]
    for damaged in (packed[:-9], b"plain text, not packed"):
        write(f"v1.0.fr.{suffix}", damaged)
        with pytest.raises(NmtError, match=f"v1.0.fr.{suffix} cannot be unpacked"):
            read("v1.0", "fr", "en")


def test_a_prefix_matches_variants_but_never_picks_between_them(write):
    for label in ("EN-gb", "pt-BR", "pt-PT"):
        write(f"train.{label}", label)
    assert read("train", "en", "pt_br") == [("EN-gb", "pt-BR")]
    with pytest.raises(NmtError, match=r"several files fit the language pt .*train\.pt-BR, train\.pt-PT"):
        read("train", "en", "pt")
    with pytest.raises(NmtError, match="no file fits the language de"):
        read("train", "en", "de")


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ("multi31k", "multi31k was not found.*multi30k"),
        (".", "is a folder"),
        (FilePair("gone.en", "gone.fr"), "gone.en cannot be read"),
        ([], "has no pairs"),
        (["ab"], "Item 0 of the list of pairs is 'ab'"),
        ([("a", "b"), ("c", None)], "Item 1"),
    ],
)
def test_what_is_no_corpus_is_refused(corpus, message):
    with pytest.raises(NmtError, match=message):
        read(corpus, "en", "fr")
