"""The template sentences of Udacity's machine translation capstone."""

from nmt_keras.corpus import languages
from nmt_keras.corpus.formats import aligned
from nmt_keras.corpus.named import download
from nmt_keras.corpus.pairs import FilePair, Pair, Request
from nmt_keras.corpus.splitting import fixed_split

URL = "https://raw.githubusercontent.com/udacity/aind2-nlp-capstone/master/data"  # a branch, so no checksum


def read(request: Request, split: str) -> list[Pair]:
    codes = languages.choose("capstone", request, ("en", "fr"))
    paths = [download.fetch("capstone", f"{URL}/small_vocab_{code}") for code in codes]
    return fixed_split(list(aligned.read(FilePair(*paths))), split)
