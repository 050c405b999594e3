import random
import string
import subprocess
import sys

import pytest

import nmt_keras
from nmt_keras.corpus import FilePair, direction, read, read_terms, synthetic
from nmt_keras.errors import NmtError

PAIRS = synthetic.generate(40, seed=3)
SWAPPED_PAIRS = [pair[::-1] for pair in PAIRS]
GLOSSARY_TEXT = (
    "chatière/cat flap,clefs/keys,pain/bread,fenêtre/window,voiture/car,oiseau/bird,chaussure/shoe,"
    "bibliothèque/library,ordinateur/computer,cheval/horse,gâteau/cake,couteau/knife,jeudi/Thursday,neige/snow"
)
SWAPPED_TERMS = [tuple(term.split("/")) for term in GLOSSARY_TEXT.split(",")]
TRAINING_OPTIONS = {"source": "en", "target": "fr", "out": "run", "preset": "dictionary"}


def format_rows(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.fixture(params=["tsv", "header", "roles", "aligned", "tmx", "tuples", "dicts"])
def swapped_corpus(request, write):
    units = "".join(
        f'<tu><tuv lang="en"><seg>{first}</seg></tuv><tuv lang="fr"><seg>{second}</seg></tuv></tu>'
        for first, second in SWAPPED_PAIRS
    )
    sources, targets = zip(*SWAPPED_PAIRS, strict=True)
    return {
        "tsv": write("a.tsv", format_rows(SWAPPED_PAIRS)),
        "header": write("b.tsv", format_rows([("en", "fr"), *SWAPPED_PAIRS])),
        "roles": write("c.tsv", format_rows([("source", "target"), *SWAPPED_PAIRS])),
        "aligned": FilePair(write("a.en", "\n".join(sources)), write("a.fr", "\n".join(targets))),
        "tmx": write("a.tmx", f"<tmx><body>{units}</body></tmx>"),
        "tuples": SWAPPED_PAIRS,
        "dicts": [{"en": first, "fr": second} for first, second in SWAPPED_PAIRS],
    }[request.param]


def test_swap_error_names_an_override_that_works(swapped_corpus):
    with pytest.raises(NmtError, match=r'appear to be fr to en.*as they are, give (--columns |columns=")en,fr'):
        read(swapped_corpus, "en", "fr")
    assert read(swapped_corpus, "en", "fr", columns="en,fr") == SWAPPED_PAIRS


def test_reversed_columns_option_never_gives_swapped_pairs(swapped_corpus):
    try:
        assert read(swapped_corpus, "en", "fr", columns="fr,en") == PAIRS
    except NmtError as error:
        assert "Swap the two sides, or correct their language labels" in str(error)


def test_check_rejects_a_third_language():
    with pytest.raises(NmtError, match="the target side appears to be in fr, not de"):
        read(PAIRS, "en", "de")


def test_third_language_is_a_warning_for_files_named_by_prefix(write, capsys):
    for suffix, lines in zip(("en", "de"), zip(*PAIRS, strict=True), strict=True):
        write(f"train.{suffix}", "\n".join(lines))
    assert read("train", "en", "de") == PAIRS
    assert "warning: the target side appears to be in fr, not de" in capsys.readouterr().err


def test_check_finds_a_swap_with_an_unsupported_language():
    with pytest.raises(NmtError, match="appear to be haw to en"):
        read(SWAPPED_PAIRS, "en", "haw")


@pytest.mark.parametrize("labels", [("en", "fr"), ("en", "haw"), ("en", "oc"), ("answer", "question"), ("fr", "fr")])
def test_check_accepts_correct_unsupported_and_non_language_labels(labels, capsys):
    assert read(PAIRS, *labels) == PAIRS
    assert "appear" not in capsys.readouterr().err


@pytest.mark.parametrize("alphabet", [string.ascii_lowercase + "  ", "ACGT ", string.digits, string.hexdigits])
@pytest.mark.parametrize("row_count", [1, 5, 10, 60])
def test_check_accepts_non_language_data(alphabet, row_count):
    rng = random.Random(row_count)
    pairs = [tuple("".join(rng.choices(alphabet, k=20)).strip() for _ in range(2)) for _ in range(row_count)]
    assert read(pairs, "en", "fr") == read(pairs, "fr", "en") == pairs


@pytest.mark.parametrize(
    "labels",
    [
        ("English words/sentences", "French words/sentences"),
        ("EnglishText", "FrenchText"),
        ("Texte anglais", "Texte français"),
        ("english-version", "Reviewed French version"),
    ],
)
def test_descriptive_header_selects_the_columns(write, labels):
    path = write("a.csv", format_rows([labels, ("Go.", "Va.")], ","))
    assert read(path, "fr", "en") == [("Va.", "Go.")]


@pytest.mark.parametrize("row", [("I speak English", "Je parle anglais"), ("French fries", "frites", "US English")])
def test_pair_that_mentions_a_language_is_not_a_header(write, row):
    assert read(write("a.tsv", format_rows([row])), "en", "fr") == [row[:2]]


@pytest.mark.parametrize("keys", [["msg_a"], ["app.title", "app.menu"], ["saveButton"], ["home", "title", "about"]])
def test_key_column_without_a_header_is_rejected(write, keys):
    path = write("a.tsv", format_rows((key, *pair) for key, pair in zip(keys, PAIRS, strict=False)))
    with pytest.raises(NmtError, match="--columns id,en,fr"):
        read(path, "en", "fr")
    assert read(path, "en", "fr", columns="id,en,fr") == PAIRS[: len(keys)]


@pytest.mark.parametrize("keys", [["lost-keys"], ["news"] * 3, ["KEYS", "DOOR", "APPLES"], ["window"] * 40])
@pytest.mark.parametrize(("step", "columns"), [(1, "id,en,fr"), (-1, "id,fr,en")])
def test_column_of_word_keys_before_two_sentence_columns_is_rejected(write, keys, step, columns):
    path = write("a.tsv", format_rows((key, *pair[::step]) for key, pair in zip(keys, PAIRS, strict=False)))
    with pytest.raises(NmtError, match=r"has no header of languages.*--columns"):
        read(path, "en", "fr")
    assert read(path, "en", "fr", columns=columns) == PAIRS[: len(keys)]


def test_single_word_term_with_a_comment_is_not_a_key(write):
    row = ("chatbot", "agent de conversation", "This was approved by the marketing team.")
    assert read_terms(write("a.tsv", format_rows([row])), "en", "fr") == [row[:2]]


@pytest.mark.parametrize(("step", "role"), [(1, "source"), (-1, "target")])
def test_keys_paired_with_sentences_get_a_warning(capsys, step, role):
    rows = [(f"msg_{index}", source)[::step] for index, (source, _) in enumerate(PAIRS)]
    assert read(rows, "en", "fr") == rows
    assert f"warning: the {role} side holds keys or numbers, such as 'msg_0'" in capsys.readouterr().err


def test_comment_column_is_not_a_language_column(write):
    rows = [(*pair, other.source) for pair, other in zip(PAIRS, reversed(PAIRS), strict=True)]
    assert read(write("a.tsv", format_rows(rows)), "en", "fr") == PAIRS


def test_swapped_glossary_is_rejected_unless_it_has_a_header(write, capsys):
    with pytest.raises(NmtError, match="header row"):
        read_terms(write("a.tsv", format_rows(SWAPPED_TERMS)), "en", "fr")
    assert read_terms("a.tsv", "fr", "en") == SWAPPED_TERMS
    assert read_terms(write("a.tsv", format_rows([("en", "fr"), *SWAPPED_TERMS])), "en", "fr") == SWAPPED_TERMS
    assert capsys.readouterr().err == ""


def test_short_swapped_glossary_gets_a_warning(write, capsys):
    assert read_terms(write("a.tsv", format_rows(SWAPPED_TERMS[:3])), "en", "fr") == SWAPPED_TERMS[:3]
    assert "warning: the pairs appear to be fr to en" in capsys.readouterr().err


def test_unusable_temporary_directory_skips_the_check_with_one_warning(write):
    script = (
        "import sys, tempfile; from nmt_keras.corpus import read; tempfile.tempdir = 'missing'; "
        "print(len(read(sys.argv[1], 'en', 'fr')))"
    )
    path = write("a.tsv", format_rows(PAIRS))
    result = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert result.stdout == f"{len(PAIRS)}\n", result.stderr
    assert result.stderr.count("are not checked") == 1


def test_run_that_predates_the_check_resumes(monkeypatch, capfd):
    with monkeypatch.context() as patch:
        patch.setattr(direction, "find_mismatch", lambda *_: None)
        nmt_keras.train(SWAPPED_PAIRS, **TRAINING_OPTIONS)
    nmt_keras.train(SWAPPED_PAIRS, **TRAINING_OPTIONS)
    assert "has finished" in capfd.readouterr().err
    with pytest.raises(NmtError, match="appear to be fr to en"):
        nmt_keras.train(SWAPPED_PAIRS[1:], force=True, **TRAINING_OPTIONS)


def test_other_languages_allows_a_third_language_but_not_a_swap():
    options = TRAINING_OPTIONS | {"other_languages": True}
    with pytest.raises(NmtError, match="appear to be fr to en"):
        nmt_keras.train(SWAPPED_PAIRS, **options)
    assert nmt_keras.train(PAIRS, **options | {"target": "de"}).config.target == "de"
