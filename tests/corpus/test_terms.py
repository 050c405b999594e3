import pytest

from nmt_keras.corpus import read_terms
from nmt_keras.errors import NmtError

TERMS = [("summer", "été"), ("red car", "voiture rouge")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "summer\tété\nred car\tvoiture rouge"),
        ("a.tsv", "\ufeff# Our terms\r\n\r\nsummer \tété\ta note\r\n\t\r\nred car\tvoiture rouge\r\n"),
        ("a.tsv", "Glossary\nfr\ten\nété\tsummer\nvoiture rouge\tred car\n"),
        ("a.csv", "Term;Translation\nsummer;été\nred car;voiture rouge\n"),
    ],
)
def test_saved_forms_are_read_in_silence(write, capsys, name, text):
    assert read_terms(write(name, text), "en", "fr") == TERMS
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "first",
    [
        "English/anglais",
        "French/français",
        "German/allemand",
        "source/source",
        "target/cible",
        "translation/traduction",
        "term/terme",
        "original/original",
        "in/en",
        "no/non",
        "so/si",
        "IT/TI",
        "ID/ID",
        "cat/chat",
        "end/fin",
    ],
)
def test_a_first_term_is_not_a_header(write, first):
    term = tuple(first.split("/"))
    assert read_terms(write("a.tsv", "\t".join(term) + "\nsummer\tété\n"), "en", "fr") == [term, TERMS[0]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "summer\tété\n\ncar\t\n", "line 3: 'car' has no translation"),
        ("a.tsv", "summer\tété\n\tvoiture\n", "line 2: 'voiture' has no source term"),
        ("a.tsv", "car voiture\nsummer\tété\n", "line 1: 'car voiture' has no separator"),
        ("a.csv", 'en,fr\n"red\ncar",voiture\ncat,\n', "line 4: 'cat' has no translation"),
        ("a.csv", "en,fr\nAcme, Inc.,Acme SA\n", "line 2: the row has more cells"),
        ("a.tsv", "car\tvoiture\nen\tfr\nsummer\tété\n", "line 1: this may be a term"),
        ("a.tsv", "en\tde\nsummer\tSommer\n", "has the columns en, de"),
        ("a.tsv", "en\tfr\n", "has no terms"),
    ],
)
def test_refusals(write, name, text, message):
    with pytest.raises(NmtError, match=message):
        read_terms(write(name, text), "en", "fr")
