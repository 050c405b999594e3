import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras.documents import translate_file
from nmt_keras.errors import NmtError


def make_header(language="fr", charset="UTF-8", rule="nplurals=2; plural=(n > 1);"):
    fields = (f"Language: {language}", f"Content-Type: text/plain; charset={charset}", f"Plural-Forms: {rule}")
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields)


def make_entry(msgid, msgstr="", prefix=""):
    return f'\n{prefix}msgid "{msgid}"\nmsgstr "{msgstr}"\n'


def make_plural_entry(*forms):
    values = "".join(f'msgstr[{index}] "{form}"\n' for index, form in enumerate(forms))
    return f'\nmsgid "file"\nmsgid_plural "files"\n{values}'


FUZZY = "#, fuzzy\n"
TEMPLATE_HEADER = make_header("", "CHARSET", "nplurals=INTEGER; plural=EXPRESSION;")
REVIEWED = (
    make_entry("open", "ouvré", "# reviewed\n#: old.c:1\n")
    + make_entry("save", "sauver", FUZZY)
    + make_entry("removed", "retiré")
    + make_plural_entry("fichier", "")
)
OBSOLETE = '\n#~ msgid "old"\n#~ msgstr "vieux"\n'


@pytest.fixture(scope="module")
def merge_files(tmp_path_factory):
    directory = tmp_path_factory.mktemp("merge")

    def merge_files(incoming, existing, charset="utf-8", target="fr", force=False):
        input_path, output_path = directory / "app.pot", directory / "fr.po"
        input_path.write_bytes(incoming.encode())
        output_path.write_bytes(existing.encode(charset))
        try:
            translate_file(
                lambda texts: list(map(str.upper, texts)), input_path, output_path, target, source="en", force=force
            )
        except NmtError:
            assert output_path.read_bytes() == existing.encode(charset)
            raise
        return output_path.read_bytes()

    return merge_files


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize(("charset", "newline"), [("UTF-8", "\n"), ("ISO-8859-1", "\r\n"), ("UTF-8", "\r")])
def test_merge_keeps_existing_bytes_and_adds_what_is_missing(merge_files, charset, newline, force):
    context, header = 'msgctxt "menu"\n', make_header(charset=charset)
    template = TEMPLATE_HEADER + "".join(map(make_entry, ["open", "save", "empty"])) + make_plural_entry("", "")
    template += '\n#~ msgid "unused"\n#~ msgstr ""\n' + make_entry("open", prefix=f"#: café.c:2\n{context}")
    existing = header + REVIEWED + make_entry("empty") + OBSOLETE
    additions = make_entry("empty", "EMPTY", FUZZY) + make_entry("open", "OPEN", f"#: café.c:2\n{FUZZY}{context}")
    expected = (header + REVIEWED + additions + OBSOLETE).replace("\n", newline)
    for content in (existing.replace("\n", newline), expected):
        assert merge_files(template, content, charset, force=force) == expected.encode(charset)


def test_merge_converts_to_utf8_if_a_new_entry_does_not_fit(merge_files):
    merged = merge_files(make_entry("雨"), make_header(charset="ISO-8859-1") + REVIEWED, "latin-1")
    assert merged.decode() == make_header() + REVIEWED + make_entry("雨", "雨", FUZZY)


def test_merge_restores_an_obsolete_entry_instead_of_duplicating_it(merge_files):
    other = '#~ msgid "older"\n#~ msgstr "plus vieux"\n'
    merged = merge_files(make_entry("old"), make_header() + OBSOLETE + other)
    assert merged.decode() == make_header() + make_entry("old", "vieux") + other


def test_merge_uses_the_plural_rule_of_the_existing_catalog(merge_files):
    header = make_header(rule="nplurals=3; plural=n==1 ? 0 : n==2 ? 1 : 2;")
    (entry,) = polib.pofile(merge_files(make_header() + make_plural_entry("un", "deux"), header).decode())
    assert list(entry.msgstr_plural.values()) == ["FILE", "FILES", "FILES"]


def test_merge_takes_no_translation_from_another_language(merge_files):
    merged = merge_files(make_header("de") + make_entry("open", "öffnen"), make_header(), target="target")
    assert merged.decode() == make_header() + make_entry("open", "OPEN", FUZZY)


messages = st.dictionaries(st.sampled_from("abcde"), st.tuples(st.sampled_from(["", "x", "y"]), st.booleans()))


@given(messages, messages)
def test_merge_prefers_existing_then_incoming_then_machine_translations(merge_files, incoming, existing):
    def make_catalog(entries):
        texts = (make_entry(key, text, FUZZY * bool(is_fuzzy and text)) for key, (text, is_fuzzy) in entries.items())
        return make_header() + "".join(texts)

    expected = {key: (key.upper(), True) for key in incoming | existing}
    expected |= {key: value for entries in (incoming, existing) for key, value in entries.items() if value[0]}
    merged = polib.pofile(merge_files(make_catalog(incoming), make_catalog(existing)).decode())
    assert sorted((entry.msgid, (entry.msgstr, entry.fuzzy)) for entry in merged) == sorted(expected.items())


@pytest.mark.parametrize("existing", ["Some notes.\n", make_header() + '\nmsgid "open"\n'])
def test_invalid_catalog_is_replaced_only_with_force(merge_files, existing):
    with pytest.raises(NmtError, match=r"fr\.po already exists.*near line.*--force"):
        merge_files(make_entry("open"), existing)
    assert b"OPEN" in merge_files(make_entry("open"), existing, force=True)


@pytest.mark.parametrize(
    ("existing", "message"),
    [
        ("<<<<<<< HEAD\n" + make_header() + REVIEWED, "near line 1.*has translations"),
        (make_header("de") + REVIEWED, r"fr\.po .* de, .* into fr"),
        (make_header("en") + REVIEWED, r"fr\.po, line 9: .* would be lost"),
    ],
)
def test_force_never_discards_translations(merge_files, existing, message):
    with pytest.raises(NmtError, match=message):
        merge_files(make_entry("open"), existing, force=True)
