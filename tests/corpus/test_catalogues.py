import pytest

from nmt_keras.corpus import read
from nmt_keras.errors import NmtError

SUMMER = 'msgid "summer"\nmsgstr "été"\n'


def catalogue(entries, *fields):
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields) + "\n" + entries


def test_only_entries_that_a_program_would_show_are_read(write, capsys):
    entries = (
        '#, c-format, fuzzy\nmsgid "a"\nmsgstr "b"\n\nmsgid "c"\nmsgstr ""\n\n'
        'msgid "translator-credits"\nmsgstr "Someone"\n\n'
        'msgctxt "menu"\nmsgid ""\n"Say\\n"\n"\\"%s\\""\nmsgstr "Dis\u2028%s"\n\n#~ msgid "old"\n#~ msgstr "vieux"\n'
    )
    assert read(write("a.po", catalogue(entries, "Language: fr_FR")), "en", "fr") == [('Say "%s"', "Dis %s")]
    account = capsys.readouterr().err
    assert "1 unit marked as fuzzy" in account and "1 unit with no text" in account


@pytest.mark.parametrize(
    ("rule", "count", "forms"),
    [("n > 1", 2, "01"), ("0", 1, "00"), ("n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : 3", 4, "13"), ("EXPRESSION", 2, "01")],
)
def test_plurals_follow_the_rule_of_the_language(write, rule, count, forms):
    entry = 'msgid "file"\nmsgid_plural "files"\n' + "".join(f'msgstr[{n}] "{n}"\n' for n in range(count))
    path = write("a.po", catalogue(entry, f"Plural-Forms: nplurals={count}; plural={rule};"))
    assert read(path, "en", "fr") == [("file", forms[0]), ("files", forms[1])]


@pytest.mark.parametrize(
    ("declared", "saved"),
    [("ISO-8859-15",) * 2, ("UTF-8", "utf-8-sig"), ("ISO-8859-15", "utf-8-sig"), ("CHARSET", "utf-8")],
)
def test_the_declared_charset_is_used(write, declared, saved):
    text = catalogue(SUMMER, f"Content-Type: text/plain; charset={declared}").replace("\n", "\r\n")
    assert read(write("a.po", text.encode(saved)), "en", "fr") == [("summer", "été")]


@pytest.mark.parametrize("text", [SUMMER, catalogue(SUMMER, "Language: fr")])
def test_into_the_language_of_msgid(write, text):
    assert read(write("a.po", text), "fr", "en") == [("été", "summer")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (catalogue(SUMMER, "Language: ca"), r"no pairs from en to fr.* ca \(1 unit\)"),
        (SUMMER + "stray words\n", "line 3: this is not a PO entry"),
        (SUMMER + '\nmsgid "open\nmsgstr "ouvert"\n', "line 4: this is not a PO entry"),
        (SUMMER.encode("cp1252"), "line 2: the text is not"),
        ("", "has no pairs"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(NmtError, match=message):
        read(write("a.po", content), "en", "fr")
