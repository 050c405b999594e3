"""A list that moves to a temporary file as it grows, so that a corpus need not fit in memory."""

import marshal
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

_BLOCK = 256  # records
IN_MEMORY = 1 << 20  # bytes


class Spool[Record: tuple[Any, ...]](Sequence[Record]):
    """Named tuples of one `kind`, made of built-in values. It is fast when read in order."""

    def __init__(self, kind: type[Record], records: Iterable[Record] = ()) -> None:
        self._kind = kind
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = [0]
        self._unwritten: list[Record] = []
        self._last_read: tuple[int, list[Record]] = (-1, [])
        for record in records:
            self.append(record)

    def append(self, record: Record) -> None:
        self._unwritten.append(record)
        if len(self._unwritten) == _BLOCK:
            self._file.seek(self._starts[-1])
            self._file.write(marshal.dumps(list(map(tuple, self._unwritten))))
            self._starts.append(self._file.tell())
            self._unwritten = []

    def _block(self, number: int) -> list[Record]:
        if number == len(self._starts) - 1:
            return self._unwritten
        if self._last_read[0] != number:
            self._file.seek(self._starts[number])
            rows = marshal.loads(self._file.read(self._starts[number + 1] - self._starts[number]))
            self._last_read = number, [tuple.__new__(self._kind, row) for row in rows]
        return self._last_read[1]

    def __len__(self) -> int:
        return (len(self._starts) - 1) * _BLOCK + len(self._unwritten)

    def __iter__(self) -> Iterator[Record]:
        for number in range(len(self._starts)):
            yield from self._block(number)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        number, place = divmod(range(len(self))[index], _BLOCK)
        return self._block(number)[place]
