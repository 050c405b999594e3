"""From files, names or lists to sentence pairs."""

from nmt_keras.corpus.formats.tsv import write_pairs
from nmt_keras.corpus.languages import are_languages
from nmt_keras.corpus.pairs import CorpusSpec, FilePair, Pair
from nmt_keras.corpus.preparation import Split, cleaned_data, evaluation_data, training_data
from nmt_keras.corpus.reading import is_tokenized, read
from nmt_keras.corpus.terms import read_terms

__all__ = [
    "CorpusSpec",
    "FilePair",
    "Pair",
    "Split",
    "are_languages",
    "cleaned_data",
    "evaluation_data",
    "is_tokenized",
    "read",
    "read_terms",
    "training_data",
    "write_pairs",
]
