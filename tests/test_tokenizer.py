import re
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nmt_keras import NmtError, Tokenizer


@given(st.text())
@example("5 m²")
@example("好，走")
@example("می\u200cرود")
@example("a \u2581 b\u2581c \ufdd0\ufdd1 \ufdd0\u2581 \u2585")
@example("<s> <unk> </s> <0x41>\ttab\u00a0e\u0301")
def test_text_comes_back_apart_from_nfc_and_runs_of_spaces(tokenizer, text):
    ids = tokenizer.encode(text)
    assert tokenizer.decode(ids) == re.sub(" +", " ", unicodedata.normalize("NFC", text)).strip(" ")
    assert min(ids, default=4) >= 4, "text must never become a special id"


def test_twenty_pairs_are_enough(pairs):
    small = Tokenizer.learn(pairs[:20], size=32_000)
    assert small.size < 2_000
    assert len(small.encode(pairs[0].source)) < len(pairs[0].source) / 2


@pytest.mark.parametrize("size", [None, 300])
def test_more_characters_than_pieces_fall_back_to_bytes(size):
    han = "".join(chr(0x4E00 + n) for n in range(400))
    learned = Tokenizer.learn([(f"line {n}", han[n : n + 8]) for n in range(0, 400, 4)], size)
    assert learned.decode(learned.encode(han)) == han
    assert learned.size <= 300 if size else len(learned.encode(han)) <= 401


def test_a_size_with_no_room_names_one_that_works(pairs):
    with pytest.raises(NmtError, match=r"Use (\d+) or more") as refusal:
        Tokenizer.learn(pairs[:20], size=100)
    size = int(re.search(r"Use (\d+)", str(refusal.value))[1])
    assert Tokenizer.learn(pairs[:20], size).size <= size


def test_learning_is_repeatable_and_survives_saving(pairs, tokenizer, tmp_path):
    Tokenizer.learn(pairs).save(tmp_path)
    assert Tokenizer.load(tmp_path).source.proto == tokenizer.source.proto


def test_save_replaces_another_tokenizer_only_with_force(pairs, tokenizer, tmp_path):
    other = Tokenizer.learn_words(pairs[:100])
    for _ in range(2):
        other.save(tmp_path)
    with pytest.raises(NmtError, match="force=True"):
        tokenizer.save(tmp_path)
    assert Tokenizer.load(tmp_path).target.proto == other.target.proto
    tokenizer.save(tmp_path, force=True)
    assert Tokenizer.load(tmp_path).target.proto == tokenizer.target.proto
