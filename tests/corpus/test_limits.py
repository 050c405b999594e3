import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from nmt_keras.corpus import limits, read
from nmt_keras.errors import NmtError


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("a.tsv", content)
    return archive.getvalue()


PACKERS = {"a.tsv.gz": gzip.compress, "a.tsv.bz2": bz2.compress, "a.tsv.xz": lzma.compress, "a.zip": zipped}


@pytest.mark.parametrize("name", [*PACKERS, "a.xlsx"])
def test_an_archive_past_the_limit_is_refused(write, monkeypatch, name):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 1000)
    with pytest.raises(NmtError, match=r"limit on archive expansion: .* 100 times its own size"):
        read(write(name, PACKERS.get(name, zipped)(b"\n" * 100_000)), "en", "fr")


@pytest.mark.parametrize("name", PACKERS)
def test_a_small_archive_may_pack_as_well_as_it_likes(write, name):
    assert len(read(write(name, PACKERS[name](b"Go.\tVa.\n" * 5000)), "en", "fr")) == 5000


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.tsv", "\nb\t@"),
        ("a.csv", "\nb,@"),
        ("a.jsonl", '\n{"en": "b", "fr": "@"}'),
        ("a.po", 'msgid "b"\nmsgstr "@"'),
        ("a.tmx", '<tmx>\n<tu><tuv lang="en"><seg>b</seg></tuv><tuv lang="fr"><seg>@</seg></tuv></tu></tmx>'),
    ],
)
def test_the_limit_on_a_line(write, name, template):
    long = "a" * (limits.LONGEST_LINE - 100)
    assert read(write(name, template.replace("@", long)), "en", "fr") == [("b", long)]
    with pytest.raises(NmtError, match=r"line 2: .* limit of 1,000,000 characters"):
        read(write(name, template.replace("@", long + "a" * 101)), "en", "fr")
