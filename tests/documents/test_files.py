import gzip

import pytest

from nmt_keras.documents import translate_file
from nmt_keras.errors import NmtError

DOCUMENTS = {
    "a.txt": "hello\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nhello\n",
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nhello\n",
    "a.po": '# a comment\nmsgid "hello"\nmsgstr ""\n',
}


@pytest.mark.parametrize("extension", ["xml", "HTML", "json", "docx", "pdf", "tmx", "xlf", "csv", "xlsx", "yml", "ass"])
def test_other_formats_are_refused_by_extension(translated, extension):
    with pytest.raises(NmtError, match=rf"a\.{extension} is .* plain text, SRT, WebVTT and PO"):
        translated(f"a.{extension}", "hello\n")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b'\xef\xbb\xbf<?xml version="1.0"?><a>hi</a>', "XML"),
        (b'<resources>\n  <string name="a">hi</string>\n</resources>', "XML"),
        (b"\n<!doctype html><p>hi", "HTML"),
        (b'{\n  "greeting": "hi"\n}', "JSON"),
        (b'[{"a": 1}]', "JSON"),
        (b'["hi", "bye"]\n', "JSON"),
        (b'[\n  "hi",\n  "bye"\n]', "JSON"),
        (b"PK\x03\x04\x14\x00", "a zip"),
        (b"%PDF-1.7\n", "PDF"),
        (b"{\\rtf1\\ansi hi}", "an office"),
        (b"[Script Info]\r\n", "subtitles"),
        (gzip.compress(b"hi", mtime=0), "an archive"),
    ],
)
def test_other_formats_are_refused_by_content(translated, content, kind):
    with pytest.raises(NmtError, match=f"a.txt is {kind}"):
        translated("a.txt", content)


@pytest.mark.parametrize(
    "text",
    [
        "<b>Hi</b>\n<i>Bye</i>\n",
        "<p>Hi</p>\n",
        "<html> starts a page.\n",
        "{name} has mail.\n",
        "[1] A note.\n",
        '["sic"] he wrote.\n',
        "# A title\n",
        "1\nChapter one\n",
        "PK is a band.\n",
    ],
)
def test_text_that_only_starts_like_a_format_is_text(translated, shout, text):
    translated("a.en", text, shout)
    assert shout.seen == text.splitlines()


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_is_known_under_another_name(translated, name):
    assert translated("other.txt", DOCUMENTS[name]) == translated(name, DOCUMENTS[name])


@pytest.mark.parametrize(
    ("name", "output"),
    [("a.srt", "b.vtt"), ("a.vtt", "b.txt"), ("a.txt", "b.po"), ("a.po", "b.mo"), ("a.txt", "b.docx")],
)
def test_an_output_in_another_format_is_refused(tmp_path, shout, name, output):
    (tmp_path / name).write_text(DOCUMENTS[name])
    with pytest.raises(NmtError, match="does not convert"):
        translate_file(shout, tmp_path / name, tmp_path / output, "fr")
    assert not (tmp_path / output).exists()


@pytest.mark.parametrize("name", DOCUMENTS)
def test_input_and_output_may_be_one_file(tmp_path, translated, shout, name):
    (tmp_path / name).write_text(DOCUMENTS[name])
    translate_file(shout, tmp_path / name, tmp_path / name, "fr")
    assert (tmp_path / name).read_text() == translated(name, DOCUMENTS[name]) != DOCUMENTS[name]


def test_a_late_failure_leaves_the_output_whole(tmp_path):
    source, output = tmp_path / "a.txt", tmp_path / "b.txt"
    source.write_bytes((b"a" * 999 + b"\n") * 300 + b"\xff\n")
    output.write_text("earlier")
    with pytest.raises(NmtError, match="line 301"):
        translate_file(list, source, output, "fr", force=True)
    assert output.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [source, output]


def test_paths_that_cannot_be_used_are_named(tmp_path):
    with pytest.raises(NmtError, match=r"a\.txt cannot be read"):
        translate_file(list, tmp_path / "a.txt", tmp_path / "b.txt", "fr")
    (tmp_path / "a.txt").touch()
    with pytest.raises(NmtError, match="cannot be written"):
        translate_file(list, tmp_path / "a.txt", tmp_path, "fr")
