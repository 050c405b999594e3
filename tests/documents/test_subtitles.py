import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras.documents.markup import tags, visible
from nmt_keras.documents.wrapping import wrap
from nmt_keras.errors import NmtError

HEADS = {"a.srt": "1\n00:00:01,000 --> 00:00:02,000\n", "a.vtt": "WEBVTT\n\nintro\n00:01.000 --> 00:02.000\n"}
both_formats = pytest.mark.parametrize("name", HEADS)

WEBVTT = """WEBVTT - a film
Kind: captions

STYLE
::cue { color: red }

REGION
id:low

NOTE keep this
and this

first cue
00:01.000 --> 00:02.000 align:start region:low
<v Ann>hello &amp; <00:01.500><c.loud>welcome</c>
\x20
second cue
00:02.000 --> 00:03.000
\x20
goodbye
00:03.000 --> 00:04.000

NOTE the end"""
SRT = """1
00:00:01,000 --> 00:00:02,000 X1:40 X2:600
{\\an8}<font color="light blue">hello</font>\x20


2
00:00:02,000 --> 00:00:03,000

3
00:00:03,000 --> 00:00:04,000
welcome
4
00:00:04,000 -> 00:00:05,000

goodbye

"""


@pytest.mark.parametrize(("name", "content"), [("a.vtt", WEBVTT), ("a.srt", SRT)], ids=["vtt", "srt"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_only_the_words_change(translated, name, content, end, mark):
    content = mark + content.replace("\n", end)
    assert translated(name, content) == re.sub("hello|welcome|goodbye", lambda word: word[0].upper(), content)


@both_formats
@pytest.mark.parametrize(
    ("cue", "sources", "expected"),
    [
        ("The train to the\ncoast is late.", ["The train to the coast is late."], "THE TRAIN TO THE\nCOAST IS LATE."),
        ("<i>we go</i>\n<i>at six</i>", ["we go at six"], "<i>WE GO</i>\n<i>AT SIX</i>"),
        ("<i>we go\nat six</i>", ["<i>we go at six</i>"], "<i>WE GO\nAT SIX</i>"),
        ("- we go\nat six\n- why?", ["we go at six", "why?"], "- WE GO\nAT SIX\n- WHY?"),
        ("<i>-go</i>\n<i>–why?</i>", ["go", "why?"], "<i>-GO</i>\n<i>–WHY?</i>"),
        ("<v Ann Lee>go\n<v Bo>why?", ["go", "why?"], "<v Ann Lee>GO\n<v Bo>WHY?"),
        ("<v Bo>we go\n<v Bo>at six", ["we go at six"], "<v Bo>WE GO\n<v Bo>AT SIX"),
        ("ANN: go\nBO: why?", ["ANN: go", "BO: why?"], "ANN: GO\nBO: WHY?"),
        ("[door slams]\nwho is it?", ["[door slams]", "who is it?"], "[DOOR SLAMS]\nWHO IS IT?"),
        ("it costs\n1500000", ["it costs 1500000"], "IT COSTS\n1500000"),
        ("今天下\n雨了。", ["今天下雨了。"], "今天下\n雨了。"),
        ("♪ we go ♪\n♪ we stay ♪", ["♪ we go ♪", "♪ we stay ♪"], "♪ WE GO ♪\n♪ WE STAY ♪"),
        ("♪ ♪", [], "♪ ♪"),
    ],
)
def test_wrapped_lines_are_one_sentence_and_speakers_stay_apart(translated, shout, name, cue, sources, expected):
    assert translated(name, f"{HEADS[name]}{cue}\n", shout) == f"{HEADS[name]}{expected}\n"
    assert shout.seen == sources


@pytest.mark.parametrize(
    ("name", "translation", "expected"),
    [
        ("a.srt", "Oui", "Oui"),
        ("a.srt", " ", "one\ntwo"),
        ("a.srt", "Tu viens ?", "Tu\nviens ?"),
        ("a.srt", "a-->b", "a→b"),
        ("a.vtt", "a-->b<c&d&amp;<e>", "a--&gt;b&lt;c&amp;d&amp;&lt;e>"),
    ],
)
def test_awkward_translations(translated, name, translation, expected):
    assert translated(name, f"{HEADS[name]}one\ntwo\n", lambda _: [translation]) == f"{HEADS[name]}{expected}\n"


@both_formats
@given(st.lists(st.sampled_from(["\n", "\r", " ", "-", ">", "-->", "<", "&", "a", "00:00:09,000", "<b>"])).map("".join))
def test_no_translation_breaks_the_structure(translated, name, translation):
    cue = "-<i>one</i>\n<i>two</i>\n"
    output = translated(name, f"{HEADS[name]}{cue}\n00:00:03.000 --> 00:00:04.000\n", lambda _: [translation])
    assert output.startswith(HEADS[name])
    text, rest = output.removeprefix(HEADS[name]).split("\n\n")
    assert rest == "00:00:03.000 --> 00:00:04.000\n"
    assert "-->" not in text and "\r" not in text and text.count("\n") <= 1
    assert re.findall("</?i>", text) == tags(cue)
    assert name == "a.srt" or not re.search("<(?!/?i>)|&(?!amp;|lt;|gt;)", text)


@given(st.lists(st.sampled_from(["a", "longer", "<v A B>word", "end</i>"]), min_size=1), st.integers(1, 5))
def test_wrapping_keeps_every_word_and_tag(words, count):
    lines = wrap(" ".join(words), count)
    assert " ".join(lines) == " ".join(words)
    assert len(lines) == min(count, len(words))
    assert all(visible(line).strip() and "<" not in visible(line) for line in lines)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", "Just some text.\n", "no timing line"),
        (
            "a.srt",
            HEADS["a.srt"] + "Hi\n\n2\n00:00:03,000 00:00:04,000\nBye\n",
            "line 6, should be the timing of cue 2",
        ),
        ("a.vtt", "00:01.000 --> 00:02.000\nHi\n", "WEBVTT"),
    ],
)
def test_broken_subtitles_are_refused(translated, name, content, message):
    with pytest.raises(NmtError, match=message):
        translated(name, content)
