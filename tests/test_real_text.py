"""Real text through a trained model, in Python and in the SavedModel."""

import re

import pytest
import tensorflow as tf

from nmt_keras import NmtError
from nmt_keras.text.rules import MAX_TEXT_BYTES


@pytest.fixture(scope="module", params=["python", "savedmodel"])
def translate(request, translator, savedmodel):
    if request.param == "python":
        return translator.translate
    loaded = tf.saved_model.load(str(savedmodel))
    return lambda texts: [text.decode() for text in loaded.translate(tf.constant(texts))["translation"].numpy()]


def test_a_paragraph_is_its_sentences(translate, sources):
    assert translate([" ".join(sources[:30])]) == [" ".join(translate(sources[:30]))]


def test_blank_lines_and_indentation_are_kept(translate, sources):
    first, second = translate(sources[:2])
    lines = [sources[0], "", "   ", f"\t  {sources[1]} "]
    assert translate(lines) == [first, "", "   ", f"\t  {second} "]
    assert translate(["\r\n".join(lines)]) == ["\r\n".join(translate(lines))]


def test_no_text_is_lost_after_an_emoji(translate, sources):
    (translation,) = translate([f"{sources[0][:-1]} 🍲 {sources[1]}"])
    before, after = translation.split(" 🍲 ")
    assert len(before.split()) > 2 and [after] == translate([sources[1]])


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Order 7700041 costs 1,188.80 euros.", ["7700041", "1,188.80"]),
        ("See https://example.org/red-house?day=2.", ["https://example.org/red-house?day=2"]),
        ("Hello {name}, you have %d new <b>messages</b>.", ["{name}", "%d", "<b>", "</b>"]),
        ("WRITE TO ann.lee@example.org OR %s 👩‍👩‍👧 NOW.", ["ann.lee@example.org", "%s", "👩‍👩‍👧"]),
        (" and ".join(f"{{n{n}}}" for n in range(30)), [f"{{n{n}}}" for n in range(30)]),
    ],
)
def test_spans_come_out_once_and_unchanged(translate, text, spans):
    (translation,) = translate([text])
    assert [translation.count(span) for span in spans] == [1] * len(spans)
    assert translation.find("<b>") <= translation.find("</b>")


def test_a_trained_model_places_a_span_itself(translator, unseen):
    """The adjective goes after its noun, which translating the text around the span could not do."""
    pairs = [pair for pair in unseen if re.search(r" (red|green|blue|yellow) \w+\.$", pair.source)]
    texts = [re.sub(r"\w+\.$", "{thing}.", pair.source) for pair in pairs]
    moved = [bool(re.search(r"\{thing\} (rouge|vert|bleu|jaune)", text)) for text in translator.translate(texts)]
    assert sum(moved) > len(moved) / 2


def test_a_line_of_1500_words_is_translated_to_its_end(translate, sources):
    long = ", ".join(source[:-1].lower() for source in sources * 2)
    long = " ".join(long.split()[:1500])
    first, middle, last = translate([sources[0], long, sources[1]])
    assert [first, last] == translate(sources[:2])
    assert len(middle.split()) > 1200


@pytest.mark.parametrize("word", ["seldom", "ok", "Zzzxq"])
def test_one_odd_word_gives_no_loop(translate, word):
    (translation,) = translate([word])
    assert len(translation.split()) <= 15 and not re.search(r"(\w.+?)\1\1", translation + " ")


@pytest.mark.parametrize("text", ["????", "  12 + 7 = 19 ", "🍲🍲", "---", "https://example.org", "<br/>(,%s)"])
def test_a_line_with_no_words_comes_back(translate, text):
    assert translate([text]) == [text]


def test_capitals_give_the_same_translation_in_capitals(translate, sources):
    assert translate([text.upper() for text in sources]) == [text.upper() for text in translate(sources)]


def test_ways_to_write_the_same_text_give_the_same_translation(translate, sources):
    plain = f'"{sources[0][:-1]} isn\'t Zoé."'
    fancy = f"“{sources[0][:-1]}\u00a0isn’t\u202fZoe\u0301.”"
    assert translate([fancy]) == translate([plain])


def test_a_translation_does_not_depend_on_the_batch(translate, sources):
    assert translate([sources[0], " ".join(["the red"] * 30)])[:1] == translate(sources[:1])


def test_text_past_the_limit_is_refused_by_name(translator, savedmodel):
    texts = ["A cat.", "a" * (MAX_TEXT_BYTES + 1)]
    with pytest.raises(NmtError, match=r"Text 2 .* limit of 1,000,000"):
        translator.translate(texts)
    loaded = tf.saved_model.load(str(savedmodel))
    status = loaded.translate(tf.constant(texts))["status"].numpy()
    assert status[0] == b"ok" and b"limit of 1,000,000" in status[1]
    with pytest.raises(NmtError, match="limit of 64"):
        translator.translate(texts[:1], beam=10**9)


def test_a_glossary_forces_terms_from_python_and_the_shell(nmt, run, translator, sources, tmp_path):
    word = sources[0][:-1].split()[-1]
    (tmp_path / "terms.tsv").write_text(f"\ufefffr\ten\r\nmachin-chose\t{word}\r\n", "utf-8")
    (translation,) = translator.translate(sources[:1], glossary={word: "machin-chose"})
    assert translation.count("machin-chose") == 1
    assert (
        nmt("translate", sources[0], "--model", run, "--glossary", tmp_path / "terms.tsv").stdout == translation + "\n"
    )


def test_a_wrapped_cue_is_one_sentence(translator, sources, tmp_path):
    path, head = tmp_path / "film.srt", "1\n00:00:01,000 --> 00:00:02,000\n"
    path.write_text(head + sources[0].replace(" ", "\n", 1) + "\n", "utf-8")
    translator.translate_file(path, path)
    assert path.read_text("utf-8").removeprefix(head).split() == translator.translate(sources[:1])[0].split()
