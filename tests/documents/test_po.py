import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras.errors import NmtError


def header(charset="UTF-8", plurals="nplurals=2; plural=n != 1;", language="fr"):
    fields = (f"Language: {language}", f"Content-Type: text/plain; charset={charset}", f"Plural-Forms: {plurals}")
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields) + "\n"


OPEN = 'msgid "open"\nmsgstr ""\n'
FILES = 'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
KEPT = """#  a comment
#: b.c:2 a.c:1
msgid   "done"
msgstr ""
"fa" "it"

msgid "half"
msgid_plural "halves"
msgstr[0] "moitié"
msgstr[1] ""

#, fuzzy
#~| msgid "older"
#~ msgid "old"
#~ msgstr ""

"""
BEFORE = """#. a hint
#| msgid "opened"
msgctxt "menu"
msgid "open"
msgstr ""

#, c-format
msgid ""
"say \\"%s\\"\\n"
"twice\\n"
msgstr ""
#, fuzzy
msgid "shut"
msgstr ""
# the end"""
AFTER = """#. a hint
#, fuzzy
#| msgid "opened"
msgctxt "menu"
msgid "open"
msgstr "OPEN"

#, fuzzy, c-format
msgid ""
"say \\"%s\\"\\n"
"twice\\n"
msgstr ""
"SAY \\"%s\\"\\n"
"TWICE\\n"
#, fuzzy
msgid "shut"
msgstr "SHUT"
# the end"""


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_only_empty_entries_change(translated, end, mark):
    before, after = ((mark + header() + KEPT + entries).replace("\n", end) for entries in (BEFORE, AFTER))
    assert translated("a.po", before) == after
    assert translated("a.po", after) == after


@pytest.mark.parametrize(
    ("target", "singular_at", "count"), [("de", 0, 2), ("ru", 0, 3), ("ar", 1, 6), ("zh-Hans", None, 1), ("mine", 0, 2)]
)
@pytest.mark.parametrize("head", ["", header("CHARSET", "nplurals=INTEGER; plural=EXPRESSION;", "")])
def test_a_template_gets_the_plural_forms_of_the_target(translated, head, target, singular_at, count):
    catalogue = polib.pofile(translated("a.pot", head + FILES, target=target))
    assert catalogue[0].msgstr_plural == {n: "%d FILE" if n == singular_at else "%d FILES" for n in range(count)}
    assert catalogue[0].fuzzy
    assert catalogue.metadata["Plural-Forms"].startswith(f"nplurals={count};")
    assert catalogue.metadata["Content-Type"] == "text/plain; charset=UTF-8"


def test_the_header_outranks_the_target_and_a_form_shared_with_21_keeps_its_number(translated):
    head = header(plurals="nplurals=3; plural=n%10==1 ? 0 : n<5 ? 1 : 2;", language="de")
    output = translated("a.po", head + FILES.replace('"%d file"', '"one file"'), target="de")
    assert output.startswith(head)
    assert list(polib.pofile(output)[0].msgstr_plural.values()) == ["%d FILES"] * 3


@pytest.mark.parametrize(("translation", "charset"), [("ouvré", "ISO-8859-1"), ("œuvre", "UTF-8")])
def test_the_charset_is_kept_while_the_translation_fits(translated, translation, charset):
    output = translated("a.po", (header("ISO-8859-1") + KEPT + OPEN).encode("latin-1"), lambda _: [translation])
    assert output.decode(charset) == f'{header(charset)}{KEPT}#, fuzzy\nmsgid "open"\nmsgstr "{translation}"\n'


@pytest.mark.parametrize("msgid", [r"caf\303\251", r"caf\xc3\xa9", r"caf\351"])
def test_numeric_escapes_are_decoded_as_bytes(translated, shout, msgid):
    translated("a.po", header() + OPEN.replace("open", msgid), shout)
    assert shout.seen == ["café"]


texts = st.text('aé雨 "\\\n\t#', min_size=1, max_size=8)


@given(texts, texts)
def test_any_message_is_read_and_written_as_gettext_means_it(translated, source, translation):
    seen = []
    content = f'{header()}msgid "{polib.escape(source)}"\nmsgstr ""\n'
    (entry,) = polib.pofile(translated("a.po", content, lambda texts: seen.extend(texts) or [translation]))
    assert seen == [source] == [entry.msgid]
    assert entry.msgstr.strip("\n") == translation.strip("\n") or entry.msgstr == source
    assert (entry.msgstr[0] == "\n", entry.msgstr[-1] == "\n") == (source[0] == "\n", source[-1] == "\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (header() + 'msgid "open"\nmsgstr "never shut\n', "near line 8"),
        (header() + 'msgid "open"\n', "near line 7"),
        ("Just some text.\n", "near line 1"),
        (header("Klingon") + OPEN, "charset Klingon"),
        (header(plurals="nplurals=2; plural=m;") + FILES, "Plural-Forms"),
        (header(plurals="nplurals=999999; plural=0;") + FILES, "limit of 20"),
    ],
)
def test_broken_catalogues_are_refused(translated, content, message):
    with pytest.raises(NmtError, match=message):
        translated("a.po", content)
