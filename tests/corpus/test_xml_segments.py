import pytest

from nmt_keras.corpus import files, read
from nmt_keras.text.marks import PLACEHOLDERS
from nmt_keras.text.stand_ins import rules_for
from nmt_keras.text.training_text import as_the_model_sees

TEMPLATES = {
    "tmx": '<tu><tuv lang="en"><seg>{}</seg></tuv><tuv lang="fr"><seg>{}</seg></tuv></tu>\n',
    "xliff": "<trans-unit><source>{}</source><target>{}</target></trans-unit>\n",
}


def format_document(root, pairs):
    return f"<{root}>{''.join(TEMPLATES[root].format(*pair) for pair in pairs)}</{root}>"


@pytest.mark.parametrize("root", TEMPLATES)
@pytest.mark.parametrize("character", ["\x0b", "\0", "&#x2;", "&#31;", "&#xD83D;", "\uffff"])
@pytest.mark.parametrize(("codec", "chunk_size"), [("utf-8", 1000), ("utf-16", 3)])
def test_unit_with_a_control_character_is_skipped(write, capsys, monkeypatch, root, character, codec, chunk_size):
    monkeypatch.setattr(files, "_CHUNK_BYTES", chunk_size)
    text = format_document(root, [("summer", "&#233;t&#xE9;"), ("two", f"de{character}ux"), ("&amp;#x2;", "trois")])
    assert read(write(f"a.{root}", text.encode(codec)), "en", "fr") == [("summer", "été"), ("&#x2;", "trois")]
    assert "skipped 1 unit with a control character, such as 'two' (line 2)" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("root", "segments", "expected"),
    [
        ("xliff", ('Deleted "<x id="PH"/>"', '"<x id="PH"/>" effacé'), ('Deleted "{1}"', '"{1}" effacé')),
        ("xliff", ('<ph id="a"/> of <ph id="b"/>', '<ph id="b"/> : <ph id="a"/>'), ("{1} of {2}", "{2} : {1}")),
        ("xliff", ('Go<x id="1"/><x id="2"/>on', 'Va<x id="7"/><x id="8"/>'), ("Go {1} {2} on", "Va {1} {2}")),
        ("xliff", ('{1} or <x id="a"/>', '{1} ou <x id="a"/>'), ("{1} or {2}", "{1} ou {2}")),
        ("xliff", ('Go <x id="a"/> on', "Va"), ("Go on", "Va")),
        ("xliff", ('<x id="START_B"/>Go<x id="CLOSE_B"/>', '<x id="START_B"/>Va<x id="CLOSE_B"/>'), ("Go", "Va")),
        ("tmx", ("<ph>%a</ph> of <ph>%b</ph>", "<ph>%b</ph> : <ph>%a</ph>"), ("{1} of {2}", "{2} : {1}")),
        ("tmx", ('<ph x="1"/> of <ph x="2"/>', '<ph x="2"/> : <ph x="1"/>'), ("{1} of {2}", "{2} : {1}")),
        ("tmx", ("<ph/> of <ph/>", "<ph/> de <ph/>"), ("{1} of {2}", "{1} de {2}")),
    ],
)
def test_standalone_codes_become_placeholders_that_training_masks(write, root, segments, expected):
    pairs = read(write(f"a.{root}", format_document(root, [segments])), "en", "fr")
    assert pairs == [expected]
    (masked_pair,) = as_the_model_sees(pairs, rules_for(None, "en", "fr", True))
    assert [sum(map(side.count, PLACEHOLDERS)) for side in masked_pair] == [side.count("{") for side in expected]
