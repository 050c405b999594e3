import csv
import io

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nmt_keras.corpus import read
from nmt_keras.errors import NmtError

PAIRS = [("Yes, please.", "Oui, merci."), ("Go.", "Va.")]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


@pytest.mark.parametrize(
    "text",
    [
        '"Yes, please.","Oui, merci."\nGo.,Va.',
        "Yes, please.;Oui, merci.\r\nGo.;Va.\r\n",
        "sep=;\nen;fr\nYes, please.;Oui, merci.\nGo.;Va.\n",
        '\ufefffr,en\r"Oui, merci.","Yes, please."\rVa.,Go.\r',
        'My phrases,\n,\nen,fr\n"Yes, please.","Oui,\nmerci."\n,\nGo.,Va.\n',
        "My phrases\n\nid;Français;English text\n1;Oui, merci.;Yes, please.\n2;Va.;Go.\n",
        'Target (fr-CA),Source (en-GB)\n"Oui, merci.","Yes, please."\nVa.,Go.\n',
    ],
)
def test_saved_forms_of_the_same_csv(write, text):
    assert read(write("a.csv", text), "en", "fr") == PAIRS


def test_a_list_of_languages_in_a_sentence_is_no_header(write):
    rows = [("In Thai, English, French, or Greek", "En thaï, anglais, français ou grec"), *PAIRS]
    assert read(write("a.csv", "\n".join(map(";".join, rows))), "en", "fr") == rows


def test_no_word_is_a_missing_value(write):
    rows = [("None", "Aucun"), ("null", "nul"), ("007", "007"), ("NA", "NaN")]
    assert read(write("a.csv", "\n".join(map(",".join, rows))), "en", "fr") == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("en,fr\nSummer,Où est l'été ?".encode("cp1252"), r"a\.csv, line 2: the text is not UTF-8"),
        ('en,fr\n"Stop,Arrête\nGo.,Va.\n', "line 2: a quotation mark opens a cell"),
        ("Go.\nRun.\n", "no second column"),
    ],
)
def test_csv_refusals(write, content, message):
    with pytest.raises(NmtError, match=message):
        read(write("a.csv", content), "en", "fr")


def test_an_unquoted_comma_drops_the_row_aloud(write, capsys):
    assert read(write("a.csv", "en,fr\nYes, please.,Oui.\nGo.,Va.\n"), "en", "fr") == [("Go.", "Va.")]
    assert "dropped 1 pair" in capsys.readouterr().err


sentences = st.text("ab é好,;|\"'\n\t", max_size=8).map("a{}".format)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(sentences, sentences), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_saves_is_read_back(write, pairs, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("en", "fr"), *pairs])
    assert read(write("a.csv", text.getvalue()), "en", "fr") == read(pairs, "en", "fr")


def test_a_workbook_gives_every_sheet_that_names_the_languages():
    first = [["Phrases"], [], [None, "French", "English"], [None, *PAIRS[0][::-1]]]
    path = workbook(Notes=[["by", "someone"]], First=first, Second=[["en", "fr"], PAIRS[1]])
    assert read(path, "en", "fr") == PAIRS


def test_workbook_cells_are_text():
    path = workbook(Only=[["None", "Aucun"], ["007", 7], [True, 0.1 + 0.2], ["lost", "#N/A"]])
    assert read(path, "en", "fr") == [("None", "Aucun"), ("007", "7"), ("TRUE", "0.3")]


def test_workbook_refusals(write):
    with pytest.raises(NmtError, match="has the sheets One, Two"):
        read(workbook(One=PAIRS, Two=PAIRS), "en", "fr")
    with pytest.raises(NmtError, match="cannot be read as an Excel workbook"):
        read(write("b.xlsx", "Go.\tVa."), "en", "fr")
