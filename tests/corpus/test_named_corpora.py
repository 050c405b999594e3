import gzip
import hashlib
import http.server
import io
import threading
import zipfile
from pathlib import Path

import pytest

from nmt_keras.corpus import evaluation_data, is_tokenized, read, training_data
from nmt_keras.corpus.named import capstone, download, multi30k, tatoeba
from nmt_keras.errors import NmtError


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path not in self.server.files:
            self.send_error(404)
            return
        content = self.server.files[self.path]
        self.send_response(200)
        for name, value in {"Content-Length": len(content), **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A loopback server that stands in for every publisher."""
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.headers, server.requests = {}, {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for module in (capstone, multi30k, tatoeba):
            monkeypatch.setattr(module, "URL", server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def test_a_file_is_downloaded_once_with_progress_on_stderr(server, capsys):
    server.files["/a.txt"] = b"text"
    path = download.fetch("corpus", f"{server.url}/a.txt", sha256(b"text"))
    written = path.parent.stat().st_mtime_ns
    assert download.fetch("corpus", f"{server.url}/a.txt", sha256(b"text")).read_bytes() == b"text"
    assert path.samefile("cache/corpus/a.txt")
    assert (server.requests, path.parent.stat().st_mtime_ns) == (["/a.txt"], written)
    output = capsys.readouterr()
    assert "Downloading a.txt" in output.err and output.out == ""


@pytest.mark.parametrize(
    ("name", "headers", "checksum", "message"),
    [
        ("gone.txt", {}, None, "the server answered 404"),
        ("a.txt", {"Content-Length": 99}, None, "the connection failed"),
        ("a.txt", {"Content-Type": "text/html"}, None, "a web page"),
        ("a.txt", {}, sha256(b"other"), "published checksum"),
    ],
)
def test_a_failed_download_leaves_no_file(server, name, headers, checksum, message):
    server.files["/a.txt"], server.headers = b"text", headers
    with pytest.raises(NmtError, match=message):
        download.fetch("corpus", f"{server.url}/{name}", checksum)
    assert list(Path("cache/corpus").iterdir()) == []


def test_a_damaged_cache_is_refused(server):
    Path("cache/multi30k").mkdir(parents=True)
    Path("cache/multi30k/train.en.gz").write_bytes(b"damaged")
    with pytest.raises(NmtError, match=r"train\.en\.gz does not have the published checksum"):
        read("multi30k", "en", "fr")


def test_a_cache_that_cannot_be_written_names_the_setting(server, write):
    write("cache", "a file in the way")
    with pytest.raises(NmtError, match="Set NMT_KERAS_DATA"):
        read("capstone", "en", "fr")


def test_multi30k_uses_its_published_splits(server, monkeypatch):
    checksums = {}
    for name in multi30k._checksums():
        content = gzip.compress(name.encode()) if name.endswith(".gz") else name.encode()
        server.files[f"/{name}"], checksums[name] = content, sha256(content)
    monkeypatch.setattr(multi30k, "_checksums", lambda: checksums)

    split = training_data(["multi30k"], "de", "fr")
    assert split == ([("raw/train.de.gz", "raw/train.fr.gz")], [("raw/val.de.gz", "raw/val.fr.gz")])
    assert evaluation_data("multi30k-tok", "en", "fr")[0].source == "tok/test_2016_flickr.lc.norm.tok.en"
    assert evaluation_data("multi30k:test2017", "en", "fr")[0].target == "raw/test_2017_flickr.fr.gz"


@pytest.mark.parametrize("name", ["tatoeba", "capstone"])
@pytest.mark.parametrize("languages", [("en", "fr"), ("fr", "en")])
def test_carved_splits_never_overlap_whatever_the_seed(server, name, languages):
    english, french = [f"en {n // 2}" for n in range(300)], [f"fr {n // 4 * 2 + n % 2}" for n in range(300)]
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("fra.txt", "\n".join(map("\t".join, zip(english, french, strict=True))))
    server.files["/fra-eng.zip"] = zipped.getvalue()
    server.files["/small_vocab_en"] = "\n".join(english).encode()
    server.files["/small_vocab_fr"] = "\n".join(french).encode()

    parts = [*training_data([name], *languages, seed=7), evaluation_data(name, *languages)]
    assert list(map(len, parts)) == [240, 30, 30]
    sources = [{pair.source for pair in part} for part in parts]
    assert sum(map(len, sources)) == len(set.union(*sources))
    assert parts[0][0].source.startswith(languages[0])


@pytest.mark.parametrize(
    ("corpus", "source", "target", "message"),
    [
        ("multi30k", "en", "ja", "among en, de, fr"),
        ("multi30k:test2030", "en", "fr", "no split test2030.*test2016"),
        ("tatoeba", "de", "fr", "must be en"),
        ("synthetic", "en", "en", "no pairs from en to en"),
    ],
)
def test_what_a_corpus_lacks_is_refused_before_any_download(server, corpus, source, target, message):
    with pytest.raises(NmtError, match=message):
        read(corpus, source, target)
    assert server.requests == []


def test_own_files_come_before_a_name(write):
    write("capstone.en", "mine")
    write("capstone.fr", "le mien")
    assert read("capstone", "en", "fr") == [("mine", "le mien")]


def test_only_multi30k_tok_is_tokenized():
    assert is_tokenized("multi30k-tok") and is_tokenized("multi30k-tok:test2017")
    assert not any(map(is_tokenized, ["multi30k", "pairs.tsv", [("a", "b")]]))
