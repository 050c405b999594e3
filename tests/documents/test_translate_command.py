"""The command in a process of its own, over a model that only writes capitals."""

import codecs
import json
import os
import signal
import subprocess
import sys
import time

import pytest

PROGRAM = """
from types import SimpleNamespace
import nmt_keras
from nmt_keras.cli import main
from collections import namedtuple

Found = namedtuple("Found", "text score status", defaults=["ok"])

def search(texts, n_best, beam=None, glossary=None):
    return [[Found(glossary.translation if glossary else text.upper(), -1.0)] * n_best for text in texts]

nmt_keras.load = lambda *_: SimpleNamespace(
    translate_n_best=search,
    glossary=lambda path, encoding: SimpleNamespace(translation=path, has_matched=True),
    config=SimpleNamespace(source="en", target="fr"),
)
main()
"""
SRT = b"1\r\n00:00:01,000 --> 00:00:02,000\r\nhello\r\n"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "a.srt").write_bytes(SRT)

    def start(*arguments, **streams):
        command = [sys.executable, "-c", PROGRAM, "translate", "--model", "any", *arguments]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(command, cwd=tmp_path, bufsize=0, **pipes | streams)

    return start


@pytest.mark.parametrize("arguments", [[], ["--input", "/dev/stdin"]])
def test_an_open_pipe_is_answered_and_a_closed_one_ends_quietly(start, arguments):
    with start(*arguments) as process:
        process.stdin.write(b"hello\n")
        assert process.stdout.readline() == b"HELLO\n"
        process.stdout.close()
        process.stdin.write(b"more\n")
        assert process.stderr.read() == b""


def test_a_document_goes_to_standard_output_with_the_glossary_applied(start):
    assert start("--input", "a.srt", "--glossary", "salut").communicate() == (SRT.replace(b"hello", b"salut"), b"")


def test_records_go_to_files_named_for_them(start, tmp_path):
    start("--json", "--output", "a.jsonl").communicate(b"hi\r\n")
    record = json.loads((tmp_path / "a.jsonl").read_text())
    assert record == {"source": "hi", "translation": "HI", "score": -1.0, "status": "ok"}
    start("hi", "bye", "--n-best", "1", "--output", "a.tsv").communicate()
    assert (tmp_path / "a.tsv").read_text() == "1\t-1.0000\tHI\n2\t-1.0000\tBYE\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--input a.srt --json", b"--json"),
        ("--input a.srt --n-best 2", b"--n-best"),
        ("--output a.srt", b"standard input is read as plain text"),
    ],
)
def test_refusals_are_one_line(start, tmp_path, arguments, message):
    process = start(*arguments.split())
    output, errors = process.communicate()
    assert (process.returncode, output, errors.count(b"\n")) == (1, b"", 1)
    assert message in errors
    assert (tmp_path / "a.srt").read_bytes() == SRT


@pytest.fixture
def text_path(tmp_path):
    path = tmp_path / "keep.txt"
    path.write_text("keep\n")
    return path


def wait_for_temporary_file(directory, name):
    deadline = time.monotonic() + 60
    while not any(path.stat().st_size for path in directory.glob(f".*.{name}")):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("arguments", [[], ["--input", "/dev/stdin"], ["--input", "fifo"], ["hello"]])
def test_existing_output_is_refused_without_waiting_for_input(start, text_path, arguments):
    os.mkfifo(text_path.with_name("fifo"))
    with start("--output", "keep.txt", *arguments) as process:
        assert process.wait(timeout=60) == 1
        assert b"--force" in process.stderr.read()
    assert text_path.read_text() == "keep\n"


def test_force_replaces_existing_output(start, text_path):
    start("--output", "keep.txt", "--force").communicate(b"new\n")
    assert text_path.read_text() == "NEW\n"


@pytest.mark.parametrize(
    ("arguments", "offset", "expected"), [([], 0, "KEEP\n"), ([], 2, "keep\n"), (["hello"], 0, "keep\n")]
)
def test_redirected_input_is_replaced_only_if_all_of_it_is_translated(start, text_path, arguments, offset, expected):
    with text_path.open("rb", buffering=0) as stream:
        stream.seek(offset)
        start("--output", "keep.txt", *arguments, stdin=stream).communicate()
    assert text_path.read_text() == expected


@pytest.mark.parametrize("options", ["--json", "--n-best 2", "--glossary ./keep.txt"])
def test_in_place_output_needs_force_for_records_and_the_glossary(start, text_path, options):
    _, errors = start("--input", "keep.txt", "--output", "keep.txt", *options.split()).communicate()
    assert b"--force" in errors
    assert text_path.read_text() == "keep\n"


def test_in_place_output_needs_force_for_a_model_file(start, tmp_path):
    (tmp_path / "any").mkdir()
    (tmp_path / "any/tokenizer.model").write_text("keep\n")
    _, errors = start("--input", "any/tokenizer.model", "--output", "any/tokenizer.model").communicate()
    assert b"--force" in errors


@pytest.mark.parametrize("output", ["/dev/stdout", "/dev/fd/1", "link"])
@pytest.mark.parametrize("mode", ["ab", "r+b"])
def test_descriptor_output_appends_to_the_redirected_file(start, text_path, output, mode):
    text_path.with_name("link").symlink_to("/dev/stdout")
    with text_path.open(mode, buffering=0) as stream:
        start("hello", "--output", output, stdout=stream).communicate()
        stream.write(b"end\n")
    assert text_path.read_text() == "keep\nHELLO\nend\n"


def test_standard_output_appended_to_the_input_is_refused(start, text_path):
    with text_path.open("ab") as stream, start("--input", "keep.txt", stdout=stream) as process:
        try:
            assert b"redirected to the input" in process.communicate(timeout=20)[1]
        finally:
            process.kill()


def test_sigterm_leaves_no_temporary_file(start, tmp_path, text_path):
    paths = set(tmp_path.iterdir())
    with start("--output", "keep.txt", "--force") as process:
        process.stdin.write(b"hello\n")
        wait_for_temporary_file(tmp_path, "keep.txt")
        process.terminate()
        assert process.wait(timeout=60) == -signal.SIGTERM
    assert set(tmp_path.iterdir()) == paths
    assert text_path.read_text() == "keep\n"


@pytest.mark.parametrize(
    ("prefix", "codec", "arguments"),
    [
        (codecs.BOM_UTF16_LE, "utf-16-le", []),
        (codecs.BOM_UTF16_BE, "utf-16-be", ["--input", "/dev/stdin"]),
        (b"", "cp1252", ["--encoding", "cp1252"]),
    ],
)
def test_encoded_pipe_is_translated_line_by_line(start, prefix, codec, arguments):
    with start(*arguments) as process:
        process.stdin.write(prefix + "été\n".encode(codec))
        assert process.stdout.readline().decode() == "ÉTÉ\n"
