import pytest

from nmt_keras.corpus import read
from nmt_keras.errors import NmtError

GO = "<source>Go.</source><target>Va.</target>"


def version_1(*bodies, languages=('target-language="fr"',)):
    files = (
        f'<file source-language="en-US" {language}><body>{body}</body></file>'
        for language, body in zip(languages, bodies, strict=True)
    )
    return f'<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">{"".join(files)}</xliff>'


def version_2(body):
    root = 'xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="fr"'
    return f"<{root}><file>{body}</file></xliff>"


def unit(content, attributes=""):
    return f"<trans-unit {attributes}>{content}</trans-unit>"


@pytest.mark.parametrize(
    "other",
    [
        unit("<source>a</source>"),
        unit("<source>a</source><target/>"),
        unit("<source>a</source><alt-trans><source>a</source><target>b</target></alt-trans>"),
        unit('<source>a</source><target state="new">a</target>'),
        unit('<source>a</source><target state="needs-review-translation">b</target>'),
        unit('<source>a</source><target state-qualifier="fuzzy-match">b</target>'),
        f'<group translate="no">{unit("<source>a</source><target>a</target>")}</group>',
        unit(
            '<source>a</source><seg-source><mrk mtype="seg" mid="1">a</mrk></seg-source>'
            '<target><mrk mtype="seg" mid="1">b</mrk></target>'
            '<s:seg-defs xmlns:s="urn:s"><s:seg id="1" conf="Draft"/></s:seg-defs>'
        ),
    ],
)
def test_only_finished_units_are_read(write, other):
    assert read(write("a.xlf", version_1(other + unit(GO))), "en", "fr") == [("Go.", "Va.")]


def test_a_confirmed_suggestion_is_finished(write):
    body = unit('<source>Go.</source><target state="final" state-qualifier="fuzzy-match">Va.</target>')
    assert read(write("a.xlf", version_1(body)), "en", "fr") == [("Go.", "Va.")]


def test_marked_segments_are_paired_by_id(write):
    body = unit(
        '<source>One two. Go.</source><seg-source><mrk mtype="seg" mid="1"><g>One</g><x ctype="lb"/>two.</mrk> '
        '<mrk mtype="seg" mid="2">Go.</mrk></seg-source>'
        '<target><mrk mtype="seg" mid="2">Va.</mrk> <mrk mtype="seg" mid="1">Un <x/> deux.</mrk></target>'
    )
    assert read(write("a.xlf", version_1(body)), "en", "fr") == [("One two.", "Un deux."), ("Go.", "Va.")]


def test_version_2(write):
    body = (
        '<unit><originalData><data id="d">&lt;b></data></originalData><segment state="final">'
        "<source>Tap <pc>Save</pc> <ph/> now</source><target><sc/>Enregistre<ec/></target></segment>"
        "<ignorable><source>-</source><target>-</target></ignorable>"
        '<segment state="initial"><source>a</source><target>b</target></segment>'
        f'<segment>{GO}</segment></unit><unit translate="no"><segment>{GO}</segment></unit>'
    )
    assert read(write("a.xliff", version_2(body)), "en", "fr") == [("Tap Save now", "Enregistre"), ("Go.", "Va.")]


@pytest.mark.parametrize("language", ['target-language="fr"', ""])
def test_either_direction(write, language):
    assert read(write("a.xlf", version_1(unit(GO), languages=[language])), "fr", "en") == [("Va.", "Go.")]


def test_files_for_two_variants_are_not_merged(write):
    path = write("a.xlf", version_1(unit(GO), unit(GO), languages=[f'target-language="fr-{r}"' for r in ("CA", "FR")]))
    assert read(path, "en", "fr-CA") == [("Go.", "Va.")]
    with pytest.raises(NmtError, match="several variants of fr"):
        read(path, "en", "fr")
