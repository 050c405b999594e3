import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras.documents.decoding import decode_chunks
from nmt_keras.errors import NmtError
from nmt_keras.text.rules import MAX_TEXT_BYTES

HEADER = 'msgid ""\nmsgstr ""\n"Language: fr\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n'
DOCUMENTS = {
    "a.txt": "one\n\nTEXT\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\none\n\n2\n00:00:03,000 --> 00:00:04,000\nTEXT\n",
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nTEXT\n",
    "a.po": HEADER + '# note\nmsgid "TEXT"\nmsgstr ""\n',
}


@given(st.text("a\n\rĊਊ雨😀", max_size=12), st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]), st.integers(1, 5))
def test_decode_chunks_is_independent_of_chunk_size(text, codec, size):
    content = f"\ufeff{text}".encode(codec)
    chunks = (content[start : start + size] for start in range(0, len(content), size))
    assert "".join(decode_chunks(chunks, "pipe", "cp1252")) == text


def test_decode_chunks_reports_the_line_of_a_truncated_character():
    content = "\ufeffĊ\nĊ\nb".encode("utf-16-le")[:-1]
    with pytest.raises(NmtError, match="pipe, line 3, is not UTF-16"):
        list(decode_chunks([content[:6], content[6:]], "pipe"))


@pytest.mark.parametrize(("codec", "has_warning"), [("utf-8", True), ("cp1252", False)])
def test_decode_chunks_warns_of_utf8_read_as_a_legacy_encoding(capsys, codec, has_warning):
    list(decode_chunks([b"one\n", "café\n".encode(codec)], "pipe", "cp1252"))
    assert ("looks like UTF-8" in capsys.readouterr().err) == has_warning


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "codec", "encoding"),
    [
        ("\ufeff", "utf-16-le", None),
        ("\ufeff", "utf-16-be", None),
        ("", "utf-16-le", "utf-16"),
        ("", "cp1252", "cp1252"),
    ],
)
def test_encoded_document_gives_the_utf8_result(translated, name, newline, bom, codec, encoding):
    text = DOCUMENTS[name].replace("TEXT", "café “œuf”").replace("\n", newline)
    expected = translated(name, text.encode())
    assert "CAFÉ “ŒUF”".encode() in expected
    for file_name in (name, "no-extension"):
        assert translated(file_name, (bom + text).encode(codec), encoding=encoding) == expected


@pytest.mark.parametrize("charset", ["UTF-16", "ISO-8859-1"])
def test_utf16_catalog_declares_utf8_in_the_output(translated, charset):
    text = DOCUMENTS["a.po"].replace("TEXT", "café")
    assert translated("a.po", text.replace("UTF-8", charset).encode("utf-16")) == translated("a.po", text.encode())


def test_utf16_foreign_format_is_refused(translated):
    with pytest.raises(NmtError, match="is XML"):
        translated("a.txt", '<?xml version="1.0"?><a>hi</a>'.encode("utf-16"))


def test_unknown_encoding_is_refused(translated):
    with pytest.raises(NmtError, match="Unknown text encoding 'klingon'"):
        translated("a.txt", "one", encoding="klingon")


@pytest.mark.parametrize(("name", "line_number"), [("a.txt", 3), ("a.srt", 7), ("a.vtt", 4), ("a.po", 7)])
def test_oversized_text_is_reported_with_file_and_line(translated, shout, name, line_number):
    separator = {"a.txt": " ", "a.po": '"\n"'}.get(name, "\n")
    text = separator.join(["é" * 500] * (MAX_TEXT_BYTES // 1000 + 1))
    with pytest.raises(NmtError, match=f"{name}, line {line_number}, .* limit of 1,000,000 bytes"):
        translated(name, DOCUMENTS[name].replace("TEXT", text), shout)
    assert set(shout.seen) <= {"one", ""}
