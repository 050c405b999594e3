import collections
import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras import dataset, placeholder_examples
from nmt_keras.text.marks import PLACEHOLDERS
from nmt_keras.training.batches import Batches
from nmt_keras.training.data import endless
from nmt_keras.training.packing import pack
from nmt_keras.training.token_store import TokenStore

lengths = st.one_of(st.integers(1, 40), st.integers(1, 2048))


@given(st.lists(st.tuples(lengths, lengths), min_size=1, max_size=200), st.integers(1, 4096))
def test_packing_places_every_pair_once_in_a_row_that_holds_it(pairs, batch_tokens):
    sources, targets = np.array(pairs).T
    shelves = pack(sources, targets, batch_tokens, np.random.default_rng(0))
    rows = [(shelf.row(number), shelf.length) for shelf in shelves for number in range(shelf.rows)]
    assert sorted(pair for row, _ in rows for pair in row) == list(range(len(pairs)))
    assert all(0 < max(sources[row].sum(), targets[row].sum()) <= length for row, length in rows)


def unpacked(batches, tokenizer):
    for inputs, labels in batches:
        for row, row_labels in enumerate(labels):
            for segment in range(1, inputs["target_segments"][row].max() + 1):
                here = inputs["target_segments"][row] == segment
                assert list(inputs["target"][row][here]) == [tokenizer.ids.start, *row_labels[here][:-1]]
                source = inputs["source"][row][inputs["source_segments"][row] == segment]
                yield tokenizer.decode(source), tokenizer.decode(row_labels[here])
        assert np.array_equal(labels == -1, inputs["target_segments"] == 0)


def test_each_epoch_holds_every_pair_long_ones_too_in_a_new_order(pairs, tokenizer):
    corpus = [*pairs[:400], tuple(" ".join(side) for side in zip(*pairs[:30], strict=True))]
    data = dataset(corpus, tokenizer)
    first, second = (list(unpacked(data.as_numpy_iterator(), tokenizer)) for _ in range(2))
    assert collections.Counter(first) == collections.Counter(second) == collections.Counter(corpus)
    assert first != second


def test_batch_n_depends_only_on_the_seed_and_n(pairs, tokenizer):
    def labels(seed, first, skip):
        batches = Batches(TokenStore.temporary(pairs[:100], tokenizer), tokenizer, seed=seed)
        stream = endless(batches, first).as_numpy_iterator()
        return [batch[1].tolist() for batch in itertools.islice(stream, skip, skip + 12)]

    assert labels(3, 17, 0) == labels(3, 0, 17) != labels(4, 0, 17)


def test_placeholder_examples_have_the_same_marks_on_both_sides(pairs):
    examples = placeholder_examples(pairs, 0.05, seed=0)
    assert len(examples) == 250
    for source, target in examples:
        marks = [character for character in source if character in PLACEHOLDERS]
        assert marks == list(PLACEHOLDERS[: len(marks)]) != []
        assert sorted(character for character in target if character in PLACEHOLDERS) == marks
