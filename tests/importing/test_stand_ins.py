import pytest
from hypothesis import given
from hypothesis import strategies as st

import nmt_keras
from nmt_keras.engines.base import Hypothesis
from nmt_keras.text.driver import Driver
from nmt_keras.text.patterns import rewritten
from nmt_keras.text.sentencepiece_training import train_sentencepiece
from nmt_keras.text.stand_ins import STAND_INS, rules_for
from nmt_keras.text.tokenizer import SpecialIds, Tokenizer, Vocabulary


@pytest.fixture(scope="module")
def copying(pairs):
    """A driver around a model that copies its source, with a vocabulary that cannot spell in bytes."""
    lines = [*(pair.source for pair in pairs[:500]), "[X-]", "0123456789 abcdefghijklmnopqrstuvwxyz, ABCN"]
    vocabulary = Vocabulary(train_sentencepiece(lines, {}, {}, vocab_size=120), STAND_INS)
    tokenizer, seen = Tokenizer(vocabulary, vocabulary, SpecialIds(unknown=0)), []

    def search(sources):
        seen.extend(map(tokenizer.decode, (ids[:-1] for ids in sources)))
        return [[Hypothesis(ids[:-1], -1.0)] for ids in sources]

    driver = Driver(tokenizer, rules_for(tokenizer, "en", "fr"), 200, search)

    def translate(text):
        seen.clear()
        return driver.translate([text])[0][0].text, list(seen)

    return translate


def test_initials_keep_their_capitals(copying):
    assert copying("The dog saw ABC, NBC and CNN.")[0] == "The dog saw ABC, NBC and CNN."


def test_the_model_sees_a_whole_sentence_with_its_numbers(copying):
    text = "The <b>dog</b> saw Núñez at www.example.org in 2019."
    assert copying(text) == (text, ["The \ufde0dog\ufde1 saw \ufde2 at \ufde3 in 2019."])


@given(st.lists(st.sampled_from(["dog", "the", " a ", "ñ", "猫", "^", "€", "1", "%s", "[X1]", "[X2-]", *"[X1-]"])))
def test_nothing_is_lost_to_an_unknown_character_or_taken_for_a_stand_in(copying, parts):
    text = " ".join(f"The {''.join(parts)} sleeps.".split())
    assert copying(text)[0] == text


def test_stand_ins_come_back_from_a_folder(imported):
    tokenizer = nmt_keras.load(imported("marian")).tokenizer
    assert tokenizer.source.stand_ins == tokenizer.target.stand_ins == STAND_INS


def test_a_word_after_a_tag_stands_apart_for_the_model():
    assert rewritten(STAND_INS.on_reading, "a \ufde0red\ufde1 car") == "a [X1-] red[X2] car"
    assert rewritten(STAND_INS.on_writing, "une voiture [X1-] rouge[X2] !") == "une voiture \ufde0rouge\ufde1 !"
