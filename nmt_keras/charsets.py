"""The codec of a user's text file, for every reader."""

import codecs

from nmt_keras.errors import NmtError

BOM_CODECS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def select_codec(prefix: bytes, encoding: str | None = None) -> tuple[str, bytes]:
    """Return the codec and the byte order mark (BOM) of a file that starts with `prefix`.

    A BOM overrides `encoding`, which overrides UTF-8. The codec does not remove the BOM.
    """
    try:
        b" ".decode(encoding or "utf-8", "replace")  # readers need this error handler, which `idna` lacks
    except (LookupError, ValueError):
        raise NmtError(f"Unknown text encoding {encoding!r}. Give a name such as cp1252 or shift_jis.") from None
    bom = next(filter(prefix.startswith, BOM_CODECS), b"")
    return BOM_CODECS.get(bom, encoding or "utf-8"), bom
