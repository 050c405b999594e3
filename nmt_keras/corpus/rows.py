"""Python objects as tables: DataFrames, `tf.data` datasets, and iterables of tuples or dicts."""

import math
import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from nmt_keras.corpus.pairs import IN_MEMORY_NAME, Pair
from nmt_keras.corpus.report import shortened
from nmt_keras.corpus.spool import Spool
from nmt_keras.errors import NmtError

MAX_COLUMNS = 1000

_EXPECTED_TYPES = (
    'Give (source, target) tuples, dict rows such as {"en": ..., "fr": ...} or {"translation": {...}}, '
    "a pandas DataFrame, or a tf.data.Dataset of string pairs."
)


class Row(NamedTuple):
    cells: list[str]  # "" for a missing or invalid value
    invalid_cells: dict[int, str]  # their reprs by column; an error only if the column is selected


@dataclass(eq=False)
class RowTable:
    """A copy of the rows, so that a generator is consumed only once."""

    rows: Spool[Row] = field(default_factory=lambda: Spool(Row))
    labels: list[str] = field(default_factory=list)  # the column names, if the rows have any
    is_positional: bool = True  # whether the column order means source, target when no label does
    is_data_frame: bool = False
    ignores_columns: bool = False  # whether the order is fixed, whatever `columns` says

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)


def load_rows(corpus: object) -> RowTable:
    """Copy an in-memory corpus, or raise NmtError if its type is not supported."""
    if isinstance(corpus, RowTable):
        return corpus
    # An instance exists only if its library is imported already.
    pandas, tensorflow = sys.modules.get("pandas"), sys.modules.get("tensorflow")
    if pandas and isinstance(corpus, pandas.DataFrame):
        return _load_data_frame(corpus)
    if tensorflow and isinstance(corpus, tensorflow.data.Dataset):
        return _load_iterable(_iterate_dataset(corpus, tensorflow))
    is_iterable = isinstance(corpus, Iterable) or hasattr(corpus, "__getitem__")
    if not is_iterable or isinstance(corpus, str | bytes | bytearray | Mapping | set | frozenset):
        remedy = " Select one split, or convert it to rows." if isinstance(corpus, Mapping) else ""
        raise NmtError(f"A corpus of type {type(corpus).__name__} is not supported. {_EXPECTED_TYPES}{remedy}")
    return _load_iterable(corpus)


def _load_data_frame(frame: Any) -> RowTable:
    labels = list(frame.columns)
    if labels.count("translation") == 1 and any(isinstance(cell, Mapping) for cell in frame["translation"]):
        return _load_iterable(cell if isinstance(cell, Mapping) else {} for cell in frame["translation"])
    table = RowTable(is_data_frame=True)
    if not all(isinstance(label, numbers.Integral) for label in labels):  # pandas numbers unnamed columns
        table.labels, table.is_positional = list(map(str, labels)), False
    for values in frame.itertuples(index=False, name=None):
        table.rows.append(_convert_row(values, is_record=True))
    return table


def _iterate_dataset(dataset: Any, tf: Any) -> Iterator[object]:
    if dataset.cardinality() == tf.data.INFINITE_CARDINALITY:
        raise NmtError("The tf.data.Dataset is infinite. Give it without repeat(), or limit it with take().")
    specs = tf.nest.flatten(dataset.element_spec)
    if not any(getattr(spec, "dtype", None) == tf.string for spec in specs):
        raise NmtError(f"The tf.data.Dataset has no strings: {shortened(str(dataset.element_spec))}. {_EXPECTED_TYPES}")
    row_rank = 0 if tf.nest.is_nested(dataset.element_spec) else 1  # a single tensor is a vector of cells
    try:
        for _ in range(min(spec.shape.rank or 0 for spec in specs) - row_rank):
            dataset = dataset.unbatch()
        yield from dataset.as_numpy_iterator()
    except (ValueError, tf.errors.InvalidArgumentError) as error:  # such as sides of unequal length
        raise NmtError(
            f"The tf.data.Dataset cannot be read as pairs: {shortened(str(error), 300)} "
            "Each side must be one string, or a batch of strings, and not a sequence of tokens."
        ) from error


def _load_iterable(items: Any) -> RowTable:
    table, keys, width = RowTable(), dict[object, None](), 0
    for index, item in enumerate(items):
        if index == 0:
            table.is_positional = not isinstance(item, Mapping)
            table.ignores_columns = isinstance(item, Pair)
            table.labels = list(getattr(item, "_fields", ()))
        if isinstance(item, Mapping) and not table.is_positional:
            record = item["translation"] if isinstance(item.get("translation"), Mapping) else item
            keys |= dict.fromkeys(record)
            if len(keys) > MAX_COLUMNS:
                raise NmtError(f"The dict rows have more than {MAX_COLUMNS:,} different keys. {_EXPECTED_TYPES}")
            table.rows.append(_convert_row(map(record.get, keys), is_record=True))
        elif table.is_positional and _is_vector(item) and len(item) >= 2 and width in (0, len(item)):
            width = len(item)
            table.rows.append(_convert_row(item, is_record=False))
        else:
            remedy = "Every row needs the type and the length of item 0." if index else _EXPECTED_TYPES
            raise NmtError(
                f"Item {index} of {IN_MEMORY_NAME} is {shortened(repr(item))}, of type {type(item).__name__}. {remedy}"
            )
    table.labels = table.labels or list(map(str, keys))
    return table


def _is_vector(item: object) -> bool:
    return isinstance(item, tuple | list) or (isinstance(item, np.ndarray) and item.ndim == 1)


def _convert_row(values: Iterable[object], is_record: bool) -> Row:
    row = Row([], {})
    for index, value in enumerate(values):
        text = _convert_cell(value, is_record)
        if text is None:
            row.invalid_cells[index] = shortened(repr(value), 50)
        row.cells.append(text or "")
    return row


def _convert_cell(value: object, is_record: bool) -> str | None:
    """Return the text of a cell, or None if it is invalid.

    In a record (a dict or a DataFrame row), a number is text and a missing value is "". A tuple holds only strings.
    """
    try:
        if isinstance(value, str | bytes):
            # Encoding rejects lone surrogates, and decoding gives a plain str for a subclass.
            return (value.encode() if isinstance(value, str) else value).decode()
    except UnicodeError:
        return None
    if not is_record or isinstance(value, bool):
        return None
    pandas = sys.modules.get("pandas")
    if value is None or (pandas and (value is pandas.NA or value is pandas.NaT)):
        return ""
    if isinstance(value, numbers.Integral):
        return str(value)
    if isinstance(value, numbers.Real):
        return "" if math.isnan(value) else f"{float(value):.15g}"
    return None
