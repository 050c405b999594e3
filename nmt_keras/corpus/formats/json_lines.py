"""JSON Lines: an object on each line, with the texts at its top or under "translation"."""

import json
import re
from collections.abc import Iterator
from typing import Any

from nmt_keras.corpus import languages
from nmt_keras.corpus.files import File
from nmt_keras.corpus.formats import header, units
from nmt_keras.corpus.formats.units import Unit
from nmt_keras.corpus.pairs import NumberedPairs, Request
from nmt_keras.corpus.report import shortened
from nmt_keras.errors import NmtError

_SURROGATE = re.compile("[\ud800-\udfff]")


def read(file: File, request: Request) -> NumberedPairs:
    keys = list(dict.fromkeys(key for _, record in _records(file) for key in record))
    by_code = all(languages.matches(side, keys) for side in (request.source, request.target))
    selection = None if by_code or not keys else header.select_columns(str(file.path), keys, len(keys), request)
    if selection:
        request = Request(keys[selection.indices[0]], keys[selection.indices[1]])
    wanted = {keys[index] for side in (request.source, request.target) for index in languages.matches(side, keys)}
    labelled = (
        Unit(line, {key: _text(file, line, key, value) if key in wanted else "" for key, value in record.items()})
        for line, record in _records(file)
    )
    pairs = units.read(file.path, labelled, request)
    pairs.selection = selection or pairs.selection
    return pairs


def _records(file: File) -> Iterator[tuple[int, dict[str, Any]]]:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        try:
            record = decoder.decode(line)
        except (json.JSONDecodeError, RecursionError) as error:
            raise _not_an_object(file, number, getattr(error, "msg", "nested too deeply")) from error
        if not isinstance(record, dict):
            raise _not_an_object(file, number, shortened(line.strip(), 50))
        yield number, record["translation"] if isinstance(record.get("translation"), dict) else record


def _not_an_object(file: File, line: int, cause: str) -> NmtError:
    return NmtError(
        f"{file.path}, line {line:,}: this is not one JSON object ({cause}). "
        'Each line needs a whole object, such as {"en": "Go.", "fr": "Va."}, with no comma after it.'
    )


def _text(file: File, line: int, key: str, value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str) or _SURROGATE.search(value):
        raise NmtError(
            f"{file.path}, line {line:,}: {key} is {shortened(json.dumps(value), 50)}, which is not text. "
            "It must be one string of whole Unicode characters."
        )
    return value
