"""Multi30k image captions (Elliott et al. 2016 and 2017), from one fixed commit."""

from pathlib import Path

from nmt_keras.corpus import languages
from nmt_keras.corpus.formats import aligned
from nmt_keras.corpus.named import download
from nmt_keras.corpus.pairs import FilePair, Pair, Request

URL = "https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1"

STEMS = {
    "train": "train",
    "valid": "val",
    "test": "test_2016_flickr",
    "test2016": "test_2016_flickr",
    "test2017": "test_2017_flickr",
}


def read_raw(request: Request, split: str) -> list[Pair]:
    return _read("multi30k", f"raw/{STEMS[split]}.{{}}.gz", request)


def read_tokenized(request: Request, split: str) -> list[Pair]:
    return _read("multi30k-tok", f"tok/{STEMS[split]}.lc.norm.tok.{{}}", request)


def _read(corpus: str, pattern: str, request: Request) -> list[Pair]:
    names = [pattern.format(code) for code in languages.choose(corpus, request, ("en", "de", "fr"))]
    checksums = _checksums()
    paths = [download.fetch(corpus, f"{URL}/{name}", checksums[name]) for name in names]
    return list(aligned.read(FilePair(*paths)))


def _checksums() -> dict[str, str]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name("multi30k_sha256.toml").read_text(encoding="utf-8"))
