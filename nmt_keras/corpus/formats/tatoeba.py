"""Tatoeba's files have no header. English comes first, and the name tells the other language."""

from nmt_keras.corpus import languages
from nmt_keras.corpus.files import File
from nmt_keras.corpus.pairs import Request

# The ISO 639-3 codes in the names of the files at manythings.org/anki.
CODES = """
afr ara arq aze bel ben ber bul cat cbk ceb ces cmn dan deu ell est eus fin fra glg heb hin hrv hun ind isl
ita jpn kab kan kat kha khm kor lit lvs mal mar mkd mya nds nld nob pes pol por ron rus slk slv spa sqi srp
swe tam tat tel tgl tha tur uig ukr urd vie yue zsm zza
""".split()  # noqa: SIM905


def columns(file: File, rows: list[list[str]], request: Request) -> list[str] | None:
    """The languages of the columns, if this is a Tatoeba file."""
    code = file.name.lower().removesuffix(".txt")
    if code in CODES:
        return ["en", languages.language_of(code)]
    if any(len(row) > 2 and "Attribution: tatoeba.org" in row[2] for row in rows):
        # A renamed file does not say what its second language is.
        from_english = languages.language_of(request.source) == "en"
        return ["en", request.target if from_english else request.source]
    return None
