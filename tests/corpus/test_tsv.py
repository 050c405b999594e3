import zipfile

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from nmt_keras.corpus import read, write_pairs
from nmt_keras.errors import NmtError

ATTRIBUTION = "CC-BY 2.0 (France) Attribution: tatoeba.org #1 (someone)"


@pytest.mark.parametrize(
    "text",
    [
        "Go.\tVa.\n",
        "Go.\tVa.\ta note\r\n",
        "\tGo.\tVa.\t\t\n\t\t\t\t\n",
        "fr\ten\nVa.\tGo.\n",
        '"fr"\t"en"\r\n"Va."\t"Go."\r\n',
        "\ufeffFR-ca\tEN_gb\r\nVa.\tGo.",
        "id\tFrench\tde\tEnglish\n1\tVa.\tGeh.\tGo.\n",
        "Target\tSource\nVa.\tGo.\n",
        "My phrases\t\n\t\nfr\ten\nVa.\tGo.\n",
    ],
)
def test_layouts_of_the_same_pair(write, text):
    assert read(write("pairs.tsv", text), "en", "fr") == [("Go.", "Va.")]


@pytest.mark.parametrize(
    "row",
    [
        ('"Stop, he said.', "« Arrête, dit-il."),
        ('"Hello."', '"Bonjour."'),
        ("None", "Aucun"),
        ("007", "007"),
        ("yes", "oui"),
        ("no", "non"),
        ("go", "va"),
        ("French", "français"),
    ],
)
def test_a_first_row_of_text_stays_as_it_is(write, row):
    assert read(write("pairs.tsv", "\t".join(row) + "\nGo.\tVa.\n"), "en", "fr") == [row, ("Go.", "Va.")]


def test_cells_that_a_spreadsheet_quoted(write):
    text = 'A title\r\n"Say ""no""."\t"Dis\nnon."\r\n"red\tcar"\tvoiture rouge\r\n'
    assert read(write("a.tsv", text), "en", "fr") == [('Say "no".', "Dis non."), ("red car", "voiture rouge")]


@pytest.mark.parametrize("text", ['"a\tb\nc"\td\n', 'a\t"b\nc"\td\ne\tf\n', '"a\tb"\nc\td\n'])
def test_two_stray_quotation_marks_swallow_no_rows(write, text):
    rows = [tuple(line.split("\t")) for line in text.splitlines()]
    assert read(write("a.tsv", text), "en", "fr") == rows


def test_columns_name_a_file_with_no_header_and_leave_a_header_alone(write):
    assert read(write("a.tsv", "1\tVa.\tGo.\n"), "en", "fr", columns="id, fr, en") == [("Go.", "Va.")]
    assert read(write("b.tsv", "en\tfr\nGo.\tVa.\n"), "en", "fr", columns="fr,en") == [("Go.", "Va.")]


def test_a_tab_inside_a_sentence_drops_the_row_aloud(write, capsys):
    pairs = read(write("pairs.tsv", "one\tun\nred\tcar\tvoiture rouge\ntwo\tdeux\n"), "en", "fr")
    assert pairs == [("one", "un"), ("two", "deux")]
    assert "dropped 1 pair with more than the usual 2 cells" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "text", "columns", "message"),
    [
        ("a.tsv", "de\tes\nGeh.\tVe.\n", None, "has the columns de, es"),
        ("a.tsv", "en\tde\nGo.\tGeh.\n", None, "has the columns en, de"),
        ("a.tsv", "en\tfr-CA\tfr-FR\nGo.\tVa.\tVa.\n", None, "en, fr-CA, fr-FR"),
        ("a.tsv", "1\tGo.\tVa.\n2\tRun.\tCours.\n", None, "first column holds numbers"),
        ("a.tsv", "Go.\tVa.\n", "en,de", "has the columns en, de"),
        ("a.tsv", "Go.\tVa.\n", "id,en,fr", "has 2 columns"),
        ("a.tsv", "", None, "has no pairs"),
        ("a.tsv", "en\tfr\n", None, "has no pairs"),
        ("a.en", "Go.\nRun.\n", None, "has no tabs"),
        ("a.xml", "<a>\n\t<b>\t</b>\n</a>", None, ".xml files cannot be read"),
        ("a.zip", "not a zip", None, "cannot be unpacked"),
        ("spa.txt", "Go.\tVe.\n", None, "a Tatoeba file, has the columns en, es"),
    ],
)
def test_refusals(write, name, text, columns, message):
    with pytest.raises(NmtError, match=message):
        read(write(name, text), "en", "fr", columns=columns)


@pytest.mark.parametrize(
    ("name", "third"), [("fra.txt", ""), ("fra.txt", f"\t{ATTRIBUTION}"), ("renamed.txt", f"\t{ATTRIBUTION}")]
)
def test_tatoeba_is_english_first_zipped_or_not(write, name, third):
    text = f"Run!\tCours !{third}\nRun!\tCourez !{third}\n"
    with zipfile.ZipFile("download.zip", "w") as archive:
        for extra in ("fra-eng/", "fra-eng/_about.txt", f"__MACOSX/fra-eng/._{name}"):
            archive.writestr(extra, b"")
        archive.writestr(f"fra-eng/{name}", text)
    for corpus in (write(name, text), "download.zip"):
        assert read(corpus, "en", "fr") == [("Run!", "Cours !"), ("Run!", "Courez !")]
        assert read(corpus, "fr", "en") == [("Cours !", "Run!"), ("Courez !", "Run!")]
        with pytest.raises(NmtError, match="a Tatoeba file"):
            read(corpus, "de", "fr")


def test_a_zip_of_several_files_lists_them():
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.writestr("a.tsv", "Go.\tVa.\n")
        archive.writestr("b.tsv", "Go.\tVa.\n")
    with pytest.raises(NmtError, match=r"a\.tsv, b\.tsv"):
        read("all.zip", "en", "fr")


awkward_text = st.text(st.sampled_from('"\\\t\n\r\u2028\ufeff é好,') | st.characters(codec="utf-8"), max_size=8)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(awkward_text, awkward_text), max_size=6),
    st.sampled_from([("en", "fr"), ("question", "answer"), ("pt", "pt-BR"), ("target", "source")]),
)
@example([("fr", "en"), ('"a ""b"""', '"c, d"')], ("en", "fr"))
def test_written_pairs_come_back_in_either_direction(items, labels):
    source, target = labels
    pairs = read([*items, ("Go.", "Va.")], source, target)
    write_pairs("kept.tsv", pairs, source, target, force=True)
    assert read("kept.tsv", source, target) == pairs
    assert read("kept.tsv", target, source) == [pair[::-1] for pair in pairs]


def test_writing_keeps_one_row_for_each_pair_even_within_one_language():
    write_pairs("kept.tsv", [("a\tb", "c\nd")], "en", "en")
    assert read("kept.tsv", "en", "en") == [("a b", "c d")]


def test_write_pairs_replaces_a_non_empty_file_only_with_force(write):
    write_pairs(write("kept.tsv", ""), [("Go.", "Va.")], "en", "fr")
    with pytest.raises(NmtError, match="force=True"):
        write_pairs("kept.tsv", [("Run.", "Cours.")], "en", "fr")
    assert read("kept.tsv", "en", "fr") == [("Go.", "Va.")]
    write_pairs("kept.tsv", [("Run.", "Cours.")], "en", "fr", force=True)
    assert read("kept.tsv", "en", "fr") == [("Run.", "Cours.")]
