"""TMX translation memories."""

from collections.abc import Iterator

from nmt_keras.corpus.files import File
from nmt_keras.corpus.formats import units, xml_elements
from nmt_keras.corpus.formats.inline_codes import plain_text
from nmt_keras.corpus.formats.units import Unit
from nmt_keras.corpus.pairs import NumberedPairs, Request


def read(file: File, request: Request) -> NumberedPairs:
    return units.read(file.path, _units(file), request, is_xml=True)


def _units(file: File) -> Iterator[Unit]:
    for unit in xml_elements.stream(file, "tmx", "tu"):
        texts: dict[str, str] = {}
        for segment in unit.iterfind("{*}tuv/{*}seg"):
            label = xml_elements.language_of(segment.getparent()) or "no language"
            texts[label] = texts.get(label) or plain_text(segment)
        if texts:
            yield Unit(unit.sourceline, texts)
