import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras.statistical import words
from nmt_keras.statistical.casing import Capitals, truecased

AWKWARD = "ab sdÉ1'’-.,&;#?(狗。ーกั\u0301\u200d\ufde0\ufde7"


@given(st.text(AWKWARD) | st.text(st.characters(exclude_characters=words.GLUE + words.SPACE)))
def test_joining_undoes_splitting(text):
    assert words.join(words.split(text)) == " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Where's the dog?", "Where 's the dog ?"),
        ("L'homme a-t-il 3,5 € ?", "L' homme a-t-il 3,5 € ?"),
        ("d&apos; un &quot; x &quot; &apos;s", "d&apos; un &quot; x &quot; &apos;s"),
        ("我有2只狗。", "我 有 2 只 狗 。"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("a\ufde0\ufde1b", "a \ufde0 \ufde1 b"),
    ],
)
def test_tokens(text, tokens):
    assert [words.bare(token) for token in words.split(text)] == tokens.split()


def test_a_word_is_the_same_token_beside_punctuation():
    assert words.split("dog (dog) dog, l'dog dog's").count("dog") == 5


def test_opening_and_closing_quotes_are_different_source_words():
    assert words.folded(words.split('A "B".')) == ["a", "“", "b", "”", "."]


def test_only_the_capital_that_opens_a_sentence_comes_off():
    targets = [["Le", "chat"], ["Paris", "dort"], ["À", "Paris"], ["Tom", "dort"], ["USA"]]
    sources = [["x"], ["x"], ["x"], ["Tom"], ["x"]]
    assert [tokens[0] for tokens in truecased(targets, sources)] == ["le", "Paris", "à", "Tom", "USA"]


def test_capitals_come_back_as_the_corpus_has_them():
    cased, small = Capitals.learn([["A"]], [["Un"]]), Capitals.learn([["a"]], [["un"]])
    assert cased.restore(["A"], ["«", "un"]) == ["«", "Un"]
    assert cased.restore(["a"], ["un"]) == small.restore(["A"], ["un"]) == ["un"]
