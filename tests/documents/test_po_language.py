import polib
import pytest

from nmt_keras.documents import translate_file
from nmt_keras.errors import NmtError


def make_catalog(language, msgstr="", field="Language"):
    return (
        f'msgid ""\nmsgstr ""\n"{field}: {language}\\n"\n"Plural-Forms: nplurals=2; plural=n != 1;\\n"\n\n'
        f'msgid "open"\nmsgstr "{msgstr}"\n'
    )


@pytest.mark.parametrize(
    ("language", "target"),
    [
        ("de", "fr"),
        ("German", "fr"),
        ("de_CH", "fr"),
        ("pt_PT", "pt-BR"),
        ("zh_TW", "zh-Hans"),
        ("sr@latin", "sr-Cyrl"),
    ],
)
@pytest.mark.parametrize("msgstr", ["", "auf"])
def test_catalog_in_another_language_is_refused(translated, language, target, msgstr):
    with pytest.raises(NmtError, match=rf"a\.po .* {language}, .* into {target}\."):
        translated("a.po", make_catalog(language, msgstr), target=target)


def test_language_team_is_used_if_language_is_missing(translated):
    with pytest.raises(NmtError, match="German"):
        translated("a.po", make_catalog("German <de@example.org>", field="Language-Team"))


@pytest.mark.parametrize(
    ("language", "target"),
    [
        ("fr_CA", "fr"),
        ("fr_FR.UTF-8", "fra"),
        ("French", "fr"),
        ("pt", "pt-BR"),
        ("pt_BR", "pt-br"),
        ("zh_CN", "zh-Hans"),
        ("ca@valencia", "ca"),
        ("nb_NO", "no"),
        ("de", "target"),
        ("", "target"),
    ],
)
def test_header_is_kept_for_a_compatible_language_or_an_unlabelled_model(translated, language, target):
    expected = make_catalog(language, "OPEN").replace('msgid "open"', '#, fuzzy\nmsgid "open"')
    assert translated("a.po", make_catalog(language), target=target) == expected


@pytest.mark.parametrize(("target", "language", "form_count"), [("ru", "ru", 3), ("zh-hans", "zh_Hans", 1)])
@pytest.mark.parametrize(("label", "msgstr"), [("", ""), ("LANGUAGE", ""), ("en", ""), ("en_US", "open"), ("", "open")])
def test_template_and_source_catalog_get_the_target_language(translated, label, msgstr, target, language, form_count):
    catalog = polib.pofile(translated("a.po", make_catalog(label, msgstr), target=target))
    assert catalog.metadata["Language"] == language
    assert catalog.metadata["Plural-Forms"].startswith(f"nplurals={form_count};")
    assert (catalog[0].msgstr, catalog[0].fuzzy) == ("OPEN", True)


def test_translations_in_an_unnamed_language_keep_their_header(translated):
    assert translated("a.po", make_catalog("", "auf")) == make_catalog("", "auf")


def test_source_msgstr_is_translated_but_never_overwritten(tmp_path, translated, shout, capsys):
    content, path = make_catalog("en", "Open a file"), tmp_path / "en.po"
    assert polib.pofile(translated("a.po", content))[0].msgstr == "OPEN A FILE"
    assert "a.po, line 6" in capsys.readouterr().err
    path.write_text(content)
    with pytest.raises(NmtError, match="would be lost"):
        translate_file(shout, path, path, "fr", source="en", force=True)
