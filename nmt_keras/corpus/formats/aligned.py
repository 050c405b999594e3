"""Two files with one sentence on each line."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from nmt_keras.corpus import files, languages
from nmt_keras.corpus.pairs import FilePair, Pair, Request
from nmt_keras.corpus.report import counted
from nmt_keras.errors import NmtError


def read(pair: FilePair, encoding: str | None = None) -> Iterator[Pair]:
    sides = [files.load(Path(path), encoding) for path in (pair.source_path, pair.target_path)]
    for source, target in itertools.zip_longest(*(side.lines() for side in sides)):
        if source is not None and target is not None:
            yield Pair(source, target)
        elif (source or target or "").strip():  # blank lines after the last pair shift nothing
            sources, targets = (sum(1 for _ in side.lines()) for side in sides)
            raise NmtError(
                f"{pair.source_path} has {counted(sources, 'line')} and {pair.target_path} has "
                f"{targets:,}, so the pairs cannot be matched. Both need one line per sentence."
            )


def files_with_prefix(prefix: Path) -> dict[str, Path]:
    """The files PREFIX.LABEL by label. A plain file comes before a compressed copy of it."""
    start = prefix.name.removesuffix(".") + "."
    found: dict[str, Path] = {}
    for path in sorted(prefix.parent.iterdir()) if prefix.parent.is_dir() else []:
        name = path.stem if path.suffix.lower() in files.DECOMPRESSORS else path.name
        if name.startswith(start) and files.is_file(path):
            found.setdefault(name.removeprefix(start), path)
    return found


def choose_files(prefix: Path, found: dict[str, Path], request: Request) -> FilePair:
    labels = list(found)
    chosen = []
    for language in (request.source, request.target):
        fitting = languages.matches(language, labels)
        if len(fitting) != 1:
            names = ", ".join(path.name for path in found.values())
            raise NmtError(
                f"{prefix}: {'several files fit' if fitting else 'no file fits'} the language {language} "
                f"among {names}. Give their endings as --from and --to, or use --pair SOURCE TARGET."
            )
        chosen.append(found[labels[fitting[0]]])
    if chosen[0] == chosen[1]:
        raise NmtError(f"{chosen[0]} would be both source and target. Check --from and --to, or use --pair.")
    return FilePair(*chosen)
