import io
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras.documents.plain_text import CHUNK_BYTES, arriving_lines
from nmt_keras.errors import NmtError
from nmt_keras.text.rules import MAX_TEXT_BYTES


class Pipe(io.BufferedIOBase):
    def __init__(self, chunks):
        self.chunks, self.given = iter(chunks), 0

    def read1(self, size=-1):
        chunk = next(self.chunks, b"")
        self.given += len(chunk)
        return chunk


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Hi\n\n   \nBye\n", "HI\n\n   \nBYE\n"),
        ("\n\n\tHi \n\n", "\n\n\tHI \n\n"),
        ("Hi\r\n\r\nBye", "HI\r\n\r\nBYE\r\n"),
        ("Hi\r\nBye\n", "HI\r\nBYE\n"),
        ("Hi\r\rBye\r", "HI\n\nBYE\n"),
        ("Hi\rBye", "HI\nBYE\n"),
        ("\ufeffHi\n\ufeffBye", "HI\nBYE\n"),
        ("", ""),
    ],
)
def test_line_for_line(translated, content, expected):
    assert translated("a.txt", content) == expected


@pytest.mark.parametrize("inner", ["\r", "\u2028", "\x85", "\f", "\v"])
def test_only_a_line_feed_ends_a_line(translated, shout, inner):
    translated("a.txt", f"red{inner}car\nblue\n", shout)
    assert shout.seen == [f"red{inner}car", "blue"]


@given(
    st.lists(st.text("aé雨 \t\u2028", max_size=6), max_size=6), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 9)
)
def test_lines_do_not_depend_on_how_the_bytes_arrive(lines, end, size):
    content = "".join(line + end for line in lines).encode()
    pipe = Pipe(content[start : start + size] for start in range(0, len(content), size))
    assert [line.text for group in arriving_lines(pipe, "pipe") for line in group] == lines


def test_a_whole_line_is_given_before_more_is_read():
    pipe = Pipe([b"one\ntw", b"o\n"])
    assert next(arriving_lines(pipe, "pipe")) == [("one", "\n")]
    assert pipe.given == 6


@pytest.mark.parametrize("end", [b"\n", b"\r"])
def test_endless_input_is_held_a_part_at_a_time(end):
    pipe = Pipe(itertools.repeat((b"a" * 1023 + end) * 64))
    held = [len(group) * 1024 for group in itertools.islice(arriving_lines(pipe, "pipe"), 5)]
    assert sum(held) == pipe.given < 2 * MAX_TEXT_BYTES


def test_an_endless_line_is_refused_at_the_limit():
    pipe = Pipe(itertools.chain([b"short\n"], itertools.repeat(b"a" * CHUNK_BYTES)))
    with pytest.raises(NmtError, match=f"pipe, line 2, .* limit of {MAX_TEXT_BYTES:,} bytes"):
        list(arriving_lines(pipe, "pipe"))
    assert pipe.given < MAX_TEXT_BYTES + 2 * CHUNK_BYTES


def test_the_limit_counts_neither_mark_nor_line_end(translated):
    line = "a" * MAX_TEXT_BYTES
    assert translated("a.txt", f"\ufeff{line}\r\n", list) == f"{line}\r\n"
    with pytest.raises(NmtError, match="limit"):
        translated("a.txt", f"{line}a\n", list)


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("cp1252", "line 2, is not UTF-8.*--encoding"),
        ("utf-16-le", "line [12], .*--encoding.*utf-16-le"),
        ("utf-16-be", "line [12], .*--encoding.*utf-16-le"),
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.srt", "a.vtt", "a.po"])
def test_other_encodings_are_named(translated, name, encoding, message):
    with pytest.raises(NmtError, match=f"{name}, {message}"):
        translated(name, "Hi\nOù est l'été ?\n".encode(encoding))


def test_utf16_whose_first_line_reads_as_ascii_gives_no_line():
    with pytest.raises(NmtError, match=r"(?i)UTF-16"):
        next(arriving_lines(Pipe(["你好\n".encode("utf-16-le")]), "pipe"))
