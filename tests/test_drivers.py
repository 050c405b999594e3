"""The two drivers, around stand-in models whose behaviour is known."""

import re

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras import NmtError
from nmt_keras.engines.base import Hypothesis
from nmt_keras.exporters.graph_driver import GraphDriver
from nmt_keras.exporters.graph_sentences import SentenceTranslator
from nmt_keras.search.beam import Found
from nmt_keras.text import marks
from nmt_keras.text.driver import Driver
from nmt_keras.text.glossary import Glossary
from nmt_keras.text.pieces import Marked, Piece
from nmt_keras.text.rules import text_rules
from nmt_keras.text.training_text import as_the_model_sees

RULES = text_rules("en", "fr")
MAX_TOKENS = 40


def list_drivers(tokenizer, models, rules=RULES):
    """Python's and the graph's, from texts to n-best lists of (text, score, status). Each model gives one rank."""

    def search(sources):
        assert all(len(ids) <= MAX_TOKENS + 1 for ids in sources)
        return [
            [Hypothesis(model(ids[:-1]), -len(ids) / 8 - rank, len(ids) % 5 == 0) for rank, model in enumerate(models)]
            for ids in sources
        ]

    def arrays(source, lengths):
        found = search([ids[:n].tolist() for ids, n in zip(source, lengths, strict=True)])
        ids, scores, stopped = ([[each[field] for each in row] for row in found] for field in range(3))
        ids = tf.ragged.constant(ids, tf.int32, ragged_rank=2)
        return ids.to_tensor().numpy(), np.int32(ids.row_lengths(2).to_tensor()), np.float32(scores), np.array(stopped)

    def graph_search(source, lengths, *_):
        parts = tf.numpy_function(arrays, [source, lengths], [tf.int32, tf.int32, tf.float32, tf.bool])
        return Found(*(tf.ensure_shape(part, [None] * rank) for part, rank in zip(parts, (3, 2, 2, 2), strict=True)))

    twin = GraphDriver(SentenceTranslator(graph_search, tokenizer, 1), tokenizer.habits, rules, MAX_TOKENS)
    signature = [tf.TensorSpec([None], tf.string), tf.TensorSpec([], tf.int32)]
    graph = tf.function(twin.translate, input_signature=signature, autograph=False)

    def in_graph(texts):
        rows = zip(*(part.numpy() for part in graph(tf.constant(texts, tf.string), len(models))), strict=True)
        return [
            [(texts[rank].decode(), scores[rank], status.decode()) for rank in range(count)]
            for texts, scores, count, status in rows
        ]

    return Driver(tokenizer, rules, MAX_TOKENS, search).translate, in_graph


def drivers(tokenizer, model, rules=RULES):
    """The same, from texts to their best translations."""
    return [
        lambda *inputs, driver=driver: [best for (best,) in driver(*inputs)]
        for driver in list_drivers(tokenizer, [model], rules)
    ]


@pytest.fixture(scope="module")
def models(tokenizer):
    placeholders = {tokenizer.encode(mark)[-1] for mark in marks.PLACEHOLDERS}
    junk = tokenizer.encode(f"x\n{marks.CUT}{marks.WORD}{marks.PLACEHOLDERS[0]}7.")
    return {
        "copies": lambda ids: ids,
        "reverses": lambda ids: tokenizer.encode(" ".join(reversed(tokenizer.decode(ids).split(" ")))),
        "loses": lambda ids: [token for token in ids if token not in placeholders],
        "invents": lambda ids: ids + junk,
    }


@pytest.fixture(scope="module", params=["copies", "reverses", "loses", "invents"])
def both(request, tokenizer, models):
    return drivers(tokenizer, models[request.param])


@pytest.fixture(scope="module")
def copying(tokenizer, models):
    return drivers(tokenizer, models["copies"])[0]


WORDS = [
    "the",
    "The",
    "cat",
    "RED",
    "CLOSE THE DOOR",
    "I",
    "Dr.",
    "etc.",
    "e\u0301te\u0301",
    "l’eau",
    "猫",
    "です",
    "straße",
    "x" * 90,
]
SPANS = [
    "https://a.org/b_(c)?d=1",
    "me@b.org",
    "🍲",
    "👍🏽",
    "<b>",
    "</b>",
    "%s",
    "%d",
    "{name}",
    "7700041",
    "1,188.80",
]
GLUE = [" ", " ", " ", ". ", ", ", "? ", "。", "，", "\t", "\n", "  ", "\u00a0", '" ', "<br>", " - "]
texts = st.lists(st.tuples(st.sampled_from(WORDS + SPANS), st.sampled_from(GLUE)), max_size=30)
anything = st.lists(
    st.sampled_from(WORDS + SPANS + GLUE + list(marks.SPANS + marks.CUT))
    | st.text(st.characters(max_codepoint=0x17F), max_size=3)
).map("".join)


def joined(parts):
    return "".join(word + glue for word, glue in parts)


@given(st.lists(anything | texts.map(joined), max_size=4))
def test_the_graph_equals_python(both, batch):
    python, graph = (driver(batch) for driver in both)
    assert graph == [(text, pytest.approx(score, rel=1e-5), status) for text, score, status in python]


@pytest.fixture(scope="module")
def both_lists(tokenizer, models):
    return list_drivers(tokenizer, [models[name] for name in ("copies", "loses", "reverses", "copies", "invents")])


@given(st.lists(anything | texts.map(joined), max_size=4))
def test_the_graphs_n_best_lists_equal_pythons(both_lists, batch):
    python, graph = (driver(batch) for driver in both_lists)
    assert graph == [
        [(text, pytest.approx(score, rel=1e-5), found[0].status) for text, score, _ in found] for found in python
    ]


@settings(max_examples=200)
@given(texts)
def test_whatever_the_model_does_spans_and_lines_survive(both, parts):
    text = joined(parts)
    ((translation, *_),) = both[0]([text])
    for span in [*SPANS, "\n", "\t", "<br>"]:
        assert translation.count(span) == text.count(span)
    assert re.findall("</?b>|%[sd]", translation) == re.findall("</?b>|%[sd]", text)
    assert not re.search(f"[{marks.RESERVED}]", translation)


@settings(max_examples=300)
@given(st.text() | anything)
def test_cutting_loses_nothing(text):
    whole = Piece(Marked.of(text, RULES))
    for sentence in whole.sentences(RULES):
        if len(sentence.source.text) > 1:
            assert all(len(half.source.text) < len(sentence.source.text) for half in sentence.halves(RULES))
    assert "".join(leaf.source.restored() for leaf in whole.leaves()) == text


@pytest.mark.parametrize(
    "expected",
    [
        "Dr. Roe left.| It rained.| We stayed in.",
        "DR. ROE LEFT.| IT RAINED.",
        "it rained.| we stayed in",
        "J. K. Lee paid 3.50 in the U.S. for No. 5, e.g. this one.| So did I.| Then we left.",
        "Bring pens, ink, etc. and come at 9 a.m. sharp.| Bring tea, etc.| Go.",
        '"Why?" he asked.| "Go home."| She left... and came back!| 3 days passed.',
        "« Non ! »| Il part.| M. Roy reste.",
        "I live in the U.S.| The U.S. Army chose plan B.| It works.",
        "I ❤️ New York and Windows® Server.",
        "下雨了。|我们回家！|好吗？",
        "「行こう。」と言った。|雨だ。",
        "See www.example.org.| {name} agrees.",
    ],
)
def test_sentence_ends(expected):
    sentences = Piece(Marked.of(expected.replace("|", ""), RULES)).sentences(RULES)
    assert [piece.source.restored() for piece in sentences] == [part.strip() for part in expected.split("|")]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("See https://example.org/red-house?day=2.", ["https://example.org/red-house?day=2"]),
        ("(at http://a.org/x_(y)), or 'www.b.fr/é'!", ["http://a.org/x_(y)", "www.b.fr/é"]),
        ("请看https://a.cn/页面。谢谢", ["https://a.cn/页面"]),
        ("Mail o'neil+x@mail.example.co.uk, see example.com/a.", ["o'neil+x@mail.example.co.uk", "example.com/a"]),
        (
            "%(n)d of %1$s, %.2f, {0}, {}, {{user}}, ${a}; 50% sure",
            ["%(n)d", "%1$s", "%.2f", "{0}", "{}", "{{user}}", "${a}"],
        ),
        ('<a href="x>y">go</a> if 1 < 2 > 0', ['<a href="x>y">', "</a>"]),
        ("1 000 000, 2024-05-01, A380, 3.5 and 42.", ["1 000 000", "2024-05-01", "A380", "3.5"]),
        ("$100, -273°C, 12.5%, #1234 or 50%off", ["$100", "-273°C", "12.5%", "#1234", "50%off"]),
        (
            "AB-12345-XY, 550e8400-e29b-41d4, １２３４ in a 100-year war",
            ["AB-12345-XY", "550e8400-e29b-41d4", "１２３４", "100"],
        ),
        ("bit.ly/red, localhost:80/a, 10.0.0.1/b and/or not", ["bit.ly/red", "localhost:80/a", "10.0.0.1/b"]),
        ("{ a }, %name%, {0, number}, {% if %}, %Y-%m-%d", ["{ a }", "%name%", "{0, number}", "{% if %}", "%Y-%m-%d"]),
        ("Open file_{id}.txt in {n}ms or %dpx.", ["file_{id}.txt", "{n}ms", "%dpx"]),
        ("&quot;It&#39;s&nbsp;on&quot;", ["&quot;", "&nbsp;", "&quot;"]),
        ("\x1b[1;31mred\x1b[0m", ["\x1b[1;31m", "\x1b[0m"]),
        ("a 🇫🇷 b 1️⃣ c ❤️", ["🇫🇷", "1️⃣", "❤️"]),
    ],
)
def test_what_is_protected(text, spans):
    assert Marked.of(text, RULES).spans == spans


def test_a_long_sentence_is_cut_at_clauses_and_nothing_is_cut_off(copying):
    text = ", ".join(f"the cat likes the red apple {n % 90}" for n in range(200))
    assert copying([text])[0].text == text
    first, second = Piece(Marked.of("one two three, four five six seven eight nine", RULES)).halves(RULES)
    assert (first.source.text, second.source.text) == ("one two three", "four five six seven eight nine")


def test_words_in_capitals_reach_the_model_in_their_usual_case_and_acronyms_do_not(copying):
    assert copying(["CLOSE THE WINDOW, Tom, said NASA."])[0].text == "Close the window, Tom, said NASA."


def test_sentences_are_joined_as_the_target_script_wants(tokenizer):
    for source, output, expected in [("下雨了。好。", "Yes.", "Yes. Yes."), ("It rains. Good.", "好。", "好。好。")]:
        for driver in drivers(tokenizer, lambda ids, output=output: tokenizer.encode(output)):
            assert driver([source])[0][0] == expected


def test_with_the_rules_off_the_model_gets_the_text_as_it_is(tokenizer, models):
    for driver in drivers(tokenizer, models["reverses"], text_rules("en", "fr", on=False)):
        assert [text for text, *_ in driver(["A. B 1234", "1 + 2\n3 4"])] == ["1234 B A.", "2 + 1\n4 3"]


def test_labels_that_are_no_languages_give_the_model_many_lines_as_one(tokenizer, models):
    for driver in drivers(tokenizer, models["reverses"], text_rules("article", "summary", on=False)):
        assert [text for text, *_ in driver(["\n1 + 2\r\n\n3\t4\n", " \n"])] == ["4 3 2 + 1", " \n"]


@pytest.mark.parametrize("label", ["German", "deu", "de_AT"])
def test_every_spelling_of_a_language_gets_its_rules(label):
    assert text_rules(label, "en") == text_rules("de", "en") != text_rules("fr", "en")
    assert text_rules("en", label) == text_rules("en", "de") != RULES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A cat, a category, a cat flap.", "A matou, a category, a chatière."),
        ("Cat food for it and IT.", "Matou food for it and informatique."),
        ("THE CAT AT https://a.org/cat", "THE MATOU AT https://a.org/cat"),
        ("A cafe\u0301’s\u00a0door", "A porte"),
        ("The cat-like cat's Office 365, at 3650.", "The cat-like matou's Bureau, at 3650."),
        ("cat", "matou"),
        ("我的猫很好", "我的chat很好"),
    ],
)
def test_a_glossary_matches_whole_terms_longest_first(copying, text, expected):
    terms = {"cat": "matou", "cat flap": "chatière", "IT": "informatique", "café's door": "porte", "猫": "chat"}
    terms |= {"Office 365": "Bureau", "365": "an"}
    assert copying([text], Glossary(terms.items()))[0].text == expected


def test_a_glossary_that_contradicts_itself_is_refused():
    with pytest.raises(NmtError, match="both"):
        Glossary([("cat", "chat"), ("cat", "matou")])


def test_training_sees_shared_spans_as_placeholders():
    first, second = marks.PLACEHOLDERS[:2]
    pair = ("It’s %s in 2019, not 1,000.", "En 2019, c’est %s, pas 1 000.")
    assert as_the_model_sees([pair], RULES) == [
        (f"It's {first} in {second}, not 1,000.", f"En {second}, c’est {first}, pas 1 000.")
    ]
