"""The elements of an XML file, read without opening anything that the file points to."""

import re
import types
from collections.abc import Iterator
from typing import Any

from nmt_keras.corpus.files import File
from nmt_keras.errors import NmtError

Element = Any  # lxml has no type annotations

# Unicode noncharacters, which XML allows. In the input they count as invalid characters.
INVALID_CHARACTER = "\ufdd0"
CODE_DELIMITER = "\ufdd1"

_INVALID = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufdd0\ufdd1\ufffe\uffff]")
_REFERENCE = re.compile(r"&#(?:x([0-9A-Fa-f]{1,16})|([0-9]{1,16}));")
_MAX_REFERENCE_LENGTH = 20
_PARSER_CHUNK_BYTES = 1 << 15
_DECLARATION = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w:.-]+)""")
_UTF16_PREFIXES = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}  # XML 1.0, appendix F


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def language_of(element: Element) -> str:
    """`lang` is how TMX 1.1 spells `xml:lang`."""
    return element.get("{http://www.w3.org/XML/1998/namespace}lang", element.get("lang", "")).strip()


def stream(file: File, root: str, *names: str) -> Iterator[Element]:
    """The elements with these names, in any namespace. Each is removed after its turn, to save memory."""
    from lxml import etree

    if not file.size:
        raise NmtError(f"{file.path} is empty. Export it again.")
    chunks = _read_valid_chunks(file)
    parser = etree.iterparse(
        types.SimpleNamespace(read=lambda _: next(chunks, b"")),  # nameless, so that no entity is looked for beside it
        encoding="utf-8",
        tag=[f"{{*}}{name}" for name in names],
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        # XLIFF may embed the whole original document. In older versions this also lifts the limit on entities.
        huge_tree=etree.LIBXML_VERSION >= (2, 12),
    )
    try:
        for _, element in parser:
            yield element
            element.clear()
            for node in (element, *element.iterancestors()):  # the parser still holds these, but not their elders
                if (elder := node.getprevious()) is not None and elder.tag == node.tag:
                    node.getparent().remove(elder)
    except etree.XMLSyntaxError as error:
        raise _refusal(file, next(iter(parser.error_log.filter_from_errors()), None), error) from error
    if name_of(parser.root) != root:
        raise NmtError(
            f"{file.path} starts with <{name_of(parser.root)}>, not <{root}>, so it is not {root.upper()}. "
            "Give it the ending of its format, or export it again."
        )


def _read_valid_chunks(file: File) -> Iterator[bytes]:
    """Yield the document as UTF-8, with INVALID_CHARACTER for each character that would make the parser fail."""
    prefix = file.rewound().read(200)
    declaration = _DECLARATION.match(prefix)
    pending = ""
    for chunk in file.decode_chunks(declaration[1].decode() if declaration else _UTF16_PREFIXES.get(prefix[:2])):
        text = pending + chunk
        # A character reference may continue in the next chunk.
        index = text.rfind("&", -_MAX_REFERENCE_LENGTH)
        text, pending = (text, "") if index < 0 else (text[:index], text[index:])
        # Small chunks, because the parser builds all the elements of one before it yields any.
        content = _replace_invalid_characters(text)
        yield from (
            content[start : start + _PARSER_CHUNK_BYTES] for start in range(0, len(content), _PARSER_CHUNK_BYTES)
        )
    yield _replace_invalid_characters(pending)


def _replace_invalid_characters(text: str) -> bytes:
    def replace_reference(match: re.Match[str]) -> str:
        code_point = int(match[1], 16) if match[1] else int(match[2])
        return INVALID_CHARACTER if code_point > 0x10FFFF or _INVALID.match(chr(code_point)) else match[0]

    return _REFERENCE.sub(replace_reference, _INVALID.sub(INVALID_CHARACTER, text)).encode()


def _refusal(file: File, fault: Any, error: Exception) -> NmtError:
    cause = " ".join((fault.message if fault else str(error)).split())
    way_out = "Correct it, or export the file again."
    if "entity" in cause.lower():
        way_out = "Outside entities are never read: write the text itself, and &amp; for an ampersand."
    return NmtError(f"{file.path}, line {fault.line if fault else 1:,}: the XML cannot be read ({cause}). {way_out}")
