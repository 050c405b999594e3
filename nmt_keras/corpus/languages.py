"""Which label means which language: `fr`, `FR-ca`, `fra` and `French` are all French."""

import functools
from collections import ChainMap
from collections.abc import Sequence

from nmt_keras.corpus.pairs import Request
from nmt_keras.errors import NmtError

# The languages that a cell is taken to name even when they were not asked for. With all of ISO 639, words such as
# `so`, `si` and `TI` would be headers.
_COMMON = """
ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv nb nl no pl pt ro ru sk sl sr sv th tr uk vi zh
""".split()  # noqa: SIM905


def _tag(label: str) -> str:
    return label.strip().casefold().replace("_", "-")


@functools.cache
def _names_in(language: str) -> dict[str, str]:
    """The codes of languages, by what they are called in one language."""
    from babel import Locale, localedata

    names = Locale(language).languages if language.isalpha() and localedata.exists(language) else {}
    return {name.casefold(): code for code, name in names.items()}


@functools.cache
def _variants() -> dict[str, str]:
    """The codes of regions and scripts, by their English names and by themselves."""
    from babel import Locale

    names = {**Locale("en").territories, **Locale("en").scripts}
    codes = {key.casefold(): code.casefold() for code, name in names.items() for key in (code, name)}
    return codes | {"uk": "gb"}


@functools.lru_cache(maxsize=4096)
def _parse(label: str) -> tuple[str, str]:
    """The shortest code of the language, and its variant. A word that is no language stands for itself."""
    from babel.core import get_global

    tag = _tag(label)
    if len(tag) > 3:
        tag = _tag(_names_in("en").get(tag, tag))
    code, _, variant = tag.partition("-")
    if len(code) > 3:
        return tag, ""
    return get_global("language_aliases").get(code, code).partition("_")[0], variant


def language_of(label: str) -> str:
    return _parse(label)[0]


def normalized(label: str) -> str:
    """Equal for spellings of the same variant: `pt-BR`, `PT_br` and `por-BR`."""
    return "-".join(filter(None, _parse(label)))


def is_major_language(label: str) -> bool:
    """Whether the label names a language that has a two-letter code."""
    code = language_of(label)
    return len(code) == 2 and code in _names_in("en").values()


def is_language(label: str) -> bool:
    return language_of(label) in _names_in("en").values() and _tag(label) not in ("src", "tgt", "trg")


def is_common_language(label: str) -> bool:
    code, _, variant = _tag(label).partition("-")
    if variant and not all(part in _variants() for part in variant.split("-")):
        return False
    return (code if len(code) == 2 else language_of(label)) in _COMMON


def are_languages(source: str, target: str) -> bool:
    """Whether the labels name two different languages, so that the sides of a pair should say the same."""
    return is_language(source) and is_language(target) and language_of(source) != language_of(target)


def code_in(words: Sequence[str], named_in: Sequence[str]) -> str | None:
    """The code that lower-case words such as `french canada` spell, in English or in one of the given languages."""
    if not words:
        return None
    names = ChainMap(*(_names_in(language) for language in ("en", *map(language_of, named_in))))
    if code := names.get(" ".join(words)):
        return code
    code, rest = names.get(words[0], words[0]), " ".join(words[1:])
    if not is_language(code):
        return None
    if not rest:
        return code
    if language_of(rest) == language_of(code) and words[0] in names:  # French (fr-CA)
        return rest
    return f"{code}-{_variants()[rest]}" if rest in _variants() else None


def matches(wanted: str, labels: Sequence[str]) -> list[int]:
    """The positions of the labels that fit best. `pt` fits `pt-BR`, and `pt-BR` fits `pt` but not `pt-PT`."""
    if exact := [index for index, label in enumerate(labels) if _tag(label) == _tag(wanted)]:
        return exact
    code, variant = _parse(wanted)
    variants = {index: found[1] for index, found in enumerate(map(_parse, labels)) if found[0] == code}
    same = [index for index, found in variants.items() if found == variant]
    narrower = [index for index, found in variants.items() if found.startswith(f"{variant}-")]  # zh-Hans-CN
    return same or narrower or [index for index, found in variants.items() if not (found and variant)]


def choose(corpus: str, request: Request, available: Sequence[str]) -> tuple[str, str]:
    """The codes under which a corpus keeps the source and the target language."""
    source, target = language_of(request.source), language_of(request.target)
    if source == target or source not in available or target not in available:
        raise NmtError(
            f"{corpus} has no pairs from {request.source} to {request.target}. "
            f"Choose --from and --to among {', '.join(available)}."
        )
    return source, target
