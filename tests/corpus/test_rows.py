import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import nmt_keras
from nmt_keras import NmtError, Tokenizer
from nmt_keras.corpus import read, synthetic, training_data
from nmt_keras.corpus.reading import convert_to_pairs
from nmt_keras.runtime import load_tensorflow

PAIRS = synthetic.generate(30, seed=3)
TUPLES = [tuple(pair) for pair in PAIRS]
RECORDS = [{"en": source, "fr": target} for source, target in PAIRS]
TRANSLATION_ROWS = [{"id": index, "translation": record} for index, record in enumerate(RECORDS)]
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))


def make_tf_dataset(tensors):
    load_tensorflow()
    import tensorflow as tf

    return tf.data.Dataset.from_tensor_slices(tensors)


FACTORIES = {
    "dicts": lambda: RECORDS,
    "translation rows": lambda: TRANSLATION_ROWS,
    "generator": lambda: iter(RECORDS),
    "zip": lambda: zip(SOURCES, TARGETS, strict=True),
    "array": lambda: np.array(TUPLES),
    "frame": lambda: pd.DataFrame(RECORDS),
    "frame with ids": lambda: pd.DataFrame(RECORDS).reset_index(),
    "frame of translations": lambda: pd.DataFrame(TRANSLATION_ROWS),
    "unnamed frame": lambda: pd.DataFrame(TUPLES),
    "named tuples": lambda: pd.DataFrame(RECORDS).itertuples(),
    "tf pairs": lambda: make_tf_dataset((SOURCES, TARGETS)),
    "tf batches of two": lambda: make_tf_dataset((SOURCES, TARGETS)).batch(2),
    "tf vectors": lambda: make_tf_dataset(TUPLES),
    "tf vector batches": lambda: make_tf_dataset(TUPLES).batch(7),
    "tf dicts": lambda: make_tf_dataset({"translation": {"en": SOURCES, "fr": TARGETS}}).batch(4),
}


@pytest.mark.parametrize("kind", FACTORIES)
def test_row_types_give_the_same_pairs_with_or_without_languages(kind):
    assert read(FACTORIES[kind](), "en", "fr") == convert_to_pairs(FACTORIES[kind]()) == PAIRS


@pytest.mark.parametrize("kind", ["dicts", "translation rows", "frame with ids", "named tuples", "tf dicts"])
def test_labels_select_the_direction(kind):
    assert read(FACTORIES[kind](), "French", "en-GB") == [pair[::-1] for pair in PAIRS]


def test_header_row_of_a_csv_reader_is_not_a_pair():
    assert read([["fr", "en"], ["Va.", "Go."]], "en", "fr") == [("Go.", "Va.")]


def test_columns_option_names_unrecognized_columns():
    frame = pd.DataFrame({"a": TARGETS, "b": SOURCES})
    with pytest.raises(NmtError, match=r"has the columns a, b.*--columns"):
        read(frame, "en", "fr")
    assert read(frame, "en", "fr", columns="fr,en") == PAIRS


def test_columns_option_of_a_file_does_not_reorder_tuples(write):
    path = write("a.tsv", "".join(f"{target}\t{source}\n" for source, target in PAIRS[10:]))
    assert training_data([path], "en", "fr", valid=TUPLES[:10], columns="fr,en") == (PAIRS[10:], PAIRS[:10])


@pytest.mark.parametrize("missing", [None, float("nan"), pd.NA])
@pytest.mark.parametrize("container", [list, pd.DataFrame])
def test_missing_cells_are_dropped_and_counted(missing, container, capsys):
    rows = container([*RECORDS, {"en": "Go.", "fr": missing}, {"fr": "Va."}])
    assert read(rows, "en", "fr") == convert_to_pairs(rows) == PAIRS
    assert capsys.readouterr().err.count("dropped 2 pairs with an empty side") == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (7, "type int"),
        ({"en": SOURCES, "fr": TARGETS}, "type dict"),
        (set(TUPLES), "type set"),
        (["ab", "cd"], "type str"),
        ("pairs.tsv", "corpus.read"),
        (pd.Series(SOURCES), "type str"),
        ([SOURCES, TARGETS], "has 30 values"),
        ([TUPLES[0], RECORDS[0]], "Item 1"),
        ([{"en": ["Go."], "fr": "Va."}], "in column en, which is not text"),
        ([{"en": "Go.", "fr": "Va.", "de": "Geh."}], "Select two with source= and target="),
        (iter([]), "only once"),
    ],
)
def test_tokenizer_rejects_unsupported_input(rows, message):
    with pytest.raises(NmtError, match=message):
        Tokenizer.learn(rows)


def test_infinite_numeric_and_unpaired_datasets_are_rejected():
    for dataset, message in [
        (make_tf_dataset(TUPLES).repeat(), "infinite"),
        (make_tf_dataset([[1, 2]]), "no strings"),
        (make_tf_dataset(SOURCES), "type bytes"),
    ]:
        with pytest.raises(NmtError, match=message):
            read(dataset, "en", "fr")


def test_dataset_of_token_sequences_is_rejected():
    import tensorflow as tf

    static_dataset = tf.data.Dataset.from_tensors((["Go", "on", "."], ["Continue", "."]))
    sentences = tf.data.Dataset.from_tensors(("Go on .", "Continue ."))
    for dataset in (static_dataset, sentences.map(lambda *sides: tuple(map(tf.strings.split, sides)))):
        with pytest.raises(NmtError, match="not a sequence of tokens"):
            Tokenizer.learn(dataset)


def test_keras_functions_read_a_data_frame_as_its_pairs():
    frame, labels = pd.DataFrame({"fr": TARGETS, "en": SOURCES}), {"source": "en", "target": "fr"}
    tokenizer = Tokenizer.learn(PAIRS)
    assert Tokenizer.learn(frame, **labels).source.proto == tokenizer.source.proto
    assert Tokenizer.learn_words(frame, **labels).target.proto == Tokenizer.learn_words(PAIRS).target.proto
    assert nmt_keras.callbacks.Validation(frame, tokenizer, **labels).pairs == PAIRS
    assert nmt_keras.placeholder_examples(frame, 0.5, 0, **labels) == nmt_keras.placeholder_examples(PAIRS, 0.5, 0)
    batches = (list(nmt_keras.dataset(rows, tokenizer, **labels).as_numpy_iterator()) for rows in (frame, PAIRS))
    np.testing.assert_equal(*batches)


def test_run_from_a_generator_resumes_from_a_data_frame(capfd):
    options = {"source": "en", "target": "fr", "out": "run", "preset": "dictionary"}
    translator = nmt_keras.train(iter(RECORDS[5:]), valid=pd.DataFrame(RECORDS[:5]), **options)
    nmt_keras.train(pd.DataFrame(RECORDS[5:]), valid=iter(TUPLES[:5]), **options)
    assert "has finished" in capfd.readouterr().err
    assert nmt_keras.evaluate(translator, iter(TRANSLATION_ROWS)).references.pairs == PAIRS


def test_dict_rows_import_neither_pandas_nor_tensorflow():
    program = (
        "import sys, nmt_keras; nmt_keras.corpus.read([{'en': 'Go.', 'fr': 'Va.'}], 'en', 'fr');"
        "assert not {'pandas', 'tensorflow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
