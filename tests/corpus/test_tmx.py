from xml.sax.saxutils import escape

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nmt_keras.corpus import read
from nmt_keras.errors import NmtError


def tmx(*units, prologue=""):
    sides = ("".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in u.items()) for u in units)
    body = "".join(f"<tu>{unit}</tu>\n" for unit in sides)
    return f'{prologue}<tmx version="1.4"><header/><body>\n{body}</body></tmx>'


@pytest.mark.parametrize(
    "segment",
    [
        'Tap <bpt i="1">&lt;b&gt;</bpt>Save<ept i="1">&lt;/b&gt;</ept> now',
        'Tap <ph>&lt;img alt="<sub>A disk</sub>"&gt;</ph> <hi>Sa<ut>{\\b}</ut>ve</hi> now',
        'Tap<ph>&lt;br/&gt;</ph>Save<ph type="lb"/>now',
        "\n  Tap<ph>\\n</ph><![CDATA[Save]]><!-- checked -->\n  now\n",
    ],
)
def test_inline_codes_are_removed(write, segment):
    assert read(write("a.tmx", tmx({"en": segment, "fr": "Va."})), "en", "fr") == [("Tap Save now", "Va.")]


codes = st.sampled_from(["{}", "<hi>{}</hi>", "<bpt>&lt;b></bpt>{}<ept>&lt;/b></ept>", "<ph>x<sub>y</sub></ph>{}"])


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(codes, st.text("aé好<&>\"'", min_size=1, max_size=4)), min_size=1, max_size=5))
def test_codes_never_change_the_words(write, parts):
    segment = "".join(code.format(escape(text)) for code, text in parts)
    expected = "".join(text for _, text in parts)
    assert read(write("a.tmx", tmx({"en": segment, "fr": "Va."})), "en", "fr") == [(expected, "Va.")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_the_declared_encoding_is_used(write, encoding):
    text = tmx({"en": "Summer", "fr": "L'été\xa0!"}, prologue=f'<?xml version="1.0" encoding="{encoding}"?>')
    assert read(write("a.tmx", text.encode(encoding)), "en", "fr") == [("Summer", "L'été\xa0!")]


def test_codes_match_in_any_spelling_and_source_variants_mix(write, capsys):
    units = {"EN-gb": "one", "fr-CA": "un"}, {"FR_ca": "deux", "en": "two"}, {"en-US": "three", "de": "drei"}
    path = write("a.tmx", tmx(*units))
    assert read(path, "en", "fr") == [("one", "un"), ("two", "deux")]
    assert "skipped 1 unit with no text in en or none in fr-CA, such as 'three' (line 4)" in capsys.readouterr().err
    with pytest.raises(NmtError, match=r"among EN-gb \(1 unit\), fr-CA \(2 units\)"):
        read(path, "en", "es")


def test_target_variants_never_mix(write):
    units = {"en": "bus", "pt-BR": "ônibus"}, {"en": "train", "pt-PT": "comboio", "pt-br": "trem"}
    path = write("a.tmx", tmx(*units))
    assert read(path, "en", "pt-BR") == [("bus", "ônibus"), ("train", "trem")]
    assert read(path, "pt", "pt-BR") == [("comboio", "trem")]
    with pytest.raises(NmtError, match=r"pt-BR \(2 units\), pt-PT \(1 unit\)\. Choose one"):
        read(path, "en", "pt")


def test_a_script_matches_its_regions(write):
    path = write("a.tmx", tmx({"en": "car", "zh-Hans-CN": "车", "zh-Hant-TW": "車"}))
    assert read(path, "en", "zh-Hant") == [("car", "車")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (tmx(), "has no pairs"),
        ("<html/>", "starts with <html>, not <tmx>"),
        (tmx({"en": "a", "fr": "b"}, {"en": "R & D", "fr": "c"}), "line 3: the XML cannot be read"),
        (tmx({"en": "a", "fr": "b"})[:-6], "line 3: the XML cannot be read"),
        (tmx({"en": "summer", "fr": "été"}).encode("cp1252"), "line 2: the text is not UTF-8.*--encoding"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(NmtError, match=message):
        read(write("a.tmx", content), "en", "fr")


def test_a_dtd_is_not_opened_and_inner_entities_are_text(write):
    write("tmx14.dtd", "not a DTD")
    prologue = '<!DOCTYPE tmx SYSTEM "tmx14.dtd" [<!ENTITY name "Acme">]>'
    assert read(write("a.tmx", tmx({"en": "&name;", "fr": "Va."}, prologue=prologue)), "en", "fr") == [("Acme", "Va.")]


@pytest.mark.parametrize(
    "declaration",
    ['[<!ENTITY e SYSTEM "{}/text">]', 'SYSTEM "{}/own.dtd"', '[<!ENTITY % p SYSTEM "{}/own.dtd"> %p;]'],
)
def test_an_outside_entity_is_refused(write, tmp_path, declaration):
    write("text", "outside")
    write("own.dtd", '<!ENTITY e "outside">')
    text = tmx({"en": "a &e;", "fr": "b"}, prologue=f"<!DOCTYPE tmx {declaration.format(tmp_path.as_uri())}>")
    with pytest.raises(NmtError, match="Outside entities are never read"):
        read(write("a.tmx", text), "en", "fr")


def test_entities_that_multiply_are_refused(write):
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    with pytest.raises(NmtError, match="the XML cannot be read"):
        read(write("a.tmx", tmx({"en": "&e7;", "fr": "b"}, prologue=f"<!DOCTYPE tmx [{entities}]>")), "en", "fr")
