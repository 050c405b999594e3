import gzip
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras.corpus import Pair, files, read, spool
from nmt_keras.corpus.pairs import Request
from nmt_keras.corpus.preparation import spooled_split
from nmt_keras.errors import NmtError

ROWS = {
    "a.tsv": "{}\t{}\n".format,
    "a.txt": '"{}"\t"{}"\n'.format,
    "a.csv": "{},{}\n".format,
    "a.jsonl": lambda source, target: json.dumps({"en": source, "fr": target}) + "\n",
    "a.tmx": '<tu><tuv lang="en"><seg>{}</seg></tuv><tuv lang="fr"><seg>{}</seg></tuv></tu>\n'.format,
}


@given(st.lists(st.tuples(st.text(), st.text()), max_size=8), st.integers(0, 100), st.slices(600))
def test_a_spool_is_a_list(some, times, part):
    pairs = [Pair(*pair) for pair in some] * times
    spooled = spool.Spool(Pair, pairs)
    assert (list(spooled), len(spooled), spooled[part]) == (pairs, len(pairs), pairs[part])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [1, 2, 7])
def test_lines_do_not_depend_on_where_chunks_end(write, monkeypatch, end, size):
    monkeypatch.setattr(files, "_CHUNK_BYTES", size)
    text = f"\ufeffsummer\tété{end}{end}cat\t猫{end}".encode()
    assert read(write("a.tsv", text), "en", "fr") == [("summer", "été"), ("cat", "猫")]
    with pytest.raises(NmtError, match="line 4: the text is not UTF-8"):
        read(write("a.tsv", text + b"tea\tth\xe9"), "en", "fr")


@pytest.mark.parametrize("name", [*ROWS, "a.tsv.gz"])
def test_a_corpus_is_never_in_memory_whole(write, monkeypatch, name):
    for module in (files, spool):
        monkeypatch.setattr(module, "IN_MEMORY", 1000)
    monkeypatch.setattr(files, "_CHUNK_BYTES", 10_000)
    text = "".join(ROWS[name.removesuffix(".gz")](f"{n} {'a' * 500}", f"{n} {'b' * 500}") for n in range(10_000))
    text = f"<tmx><body>{text}</body></tmx>" if name == "a.tmx" else text
    write(name, gzip.compress(text.encode()) if name.endswith(".gz") else text)
    read(write("warm.tsv", "Go.\tVa."), "en", "fr")
    tracemalloc.start()
    try:
        split = spooled_split([name], Request("en", "fr"), None, seed=0)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(split.corpora[0]) == 9_500 and peak < len(text) / 2
