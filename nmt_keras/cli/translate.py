"""nmt translate"""

import contextlib
import io
import json
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

from nmt_keras.cli.model_options import beam_option, engine_option
from nmt_keras.console import say
from nmt_keras.errors import NmtError

if TYPE_CHECKING:
    from nmt_keras.text.driver import Translation


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--model", envvar="NMT_KERAS_MODEL", metavar="MODEL", help="Default: $NMT_KERAS_MODEL, or starter.")
@click.option("--input", "input_path", metavar="FILE", help="Text, SRT, WebVTT or PO. Default: standard input.")
@click.option("--output", "output_path", metavar="FILE", help="In the input's format. Default: standard output.")
@click.option("--force", is_flag=True, help="Replace an existing output file. A PO catalogue is always merged into.")
@click.option("--encoding", metavar="NAME", help="Of an input or glossary in a legacy encoding, such as cp1252.")
@beam_option
@click.option("--n-best", type=int, metavar="N", help="N translations of each line, as LINE, SCORE and TEXT.")
@click.option("--glossary", "glossary_path", metavar="FILE", help="Terms to force: source and target, a pair a row.")
@click.option("--length-penalty", type=float, metavar="X", help="0 turns length normalisation off.")
@click.option("--sample", type=float, metavar="TEMPERATURE", help="Draw a translation at random instead of searching.")
@click.option("--seed", type=click.IntRange(0), help="Makes --sample repeatable.")
@engine_option
@click.option("--json", "as_json", is_flag=True, help="One JSON object for each line.")
def translate(
    texts: tuple[str, ...],
    model: str | None,
    input_path: str | None,
    output_path: str | None,
    force: bool,
    encoding: str | None,
    beam: int | None,
    n_best: int | None,
    glossary_path: str | None,
    length_penalty: float | None,
    sample: float | None,
    seed: int | None,
    engine: str | None,
    as_json: bool,
) -> None:
    """Translate each TEXT, text line for line, subtitles or a PO catalogue."""
    from nmt_keras import load, starter
    from nmt_keras.documents import files
    from nmt_keras.documents.formats import Format, check_output
    from nmt_keras.documents.output import Output
    from nmt_keras.documents.plain_text import arriving_lines
    from nmt_keras.translator import list_model_files

    if texts and input_path:
        raise NmtError("Give TEXT or --input, not both.")
    if sample is not None and (beam, n_best) != (None, None):
        raise NmtError("--sample draws one translation, so it takes no --beam or --n-best.")
    draws = random.Random(seed)
    input_file = Path(input_path) if input_path and input_path != "-" else None
    output_file = Path(output_path) if output_path and output_path != "-" else None
    as_records = as_json or n_best is not None
    record_extensions = (".json", ".jsonl", ".ndjson") if as_json else (".tsv",) if as_records else ()

    # Records do not replace their input, since they are not a translation in its format.
    protected_paths = [output_file] if output_file and as_records else []
    protected_paths += list_model_files(starter.FOLDER if model is None else starter.located(model))
    if glossary_path:
        protected_paths.append(Path(glossary_path).expanduser())
    if output_file and not input_file:
        check_output(output_file, Format.TEXT, "TEXT" if texts else "standard input", also=record_extensions)
    output = Output(
        output_file,
        None if texts else input_file or sys.stdin.buffer,
        force=force,
        encoding=encoding,
        protected_paths=protected_paths,
    )
    with contextlib.ExitStack() as stack:
        if input_file:
            source = stack.enter_context(files.opened(input_file, encoding))
        else:
            stream = io.BytesIO() if texts else cast(io.BufferedIOBase, sys.stdin.buffer)
            source = files.Source(stream, "standard input", Format.TEXT, encoding)
        if as_records and source.format != Format.TEXT:
            raise NmtError(
                f"{source.name} is {source.format}, which has no place for what --n-best and --json give. "
                "Leave them out, or give plain text."
            )
        if output_file and input_file:
            check_output(output_file, source.format, source.name, also=record_extensions)
        output.check_format(source.format)

        translator = load(model, engine, **({} if length_penalty is None else {"length_penalty": length_penalty}))
        glossary = None if glossary_path is None else translator.glossary(glossary_path, encoding)

        def search(lines: list[str]) -> list[list["Translation"]]:
            if sample is not None:
                return [
                    [drawn] for drawn in translator.sample_with_scores(lines, sample, draws.getrandbits(32), glossary)
                ]
            return translator.translate_n_best(lines, 1 if n_best is None else n_best, beam, glossary=glossary)

        def best(lines: list[str]) -> list[str]:
            return [found[0].text for found in search(lines)]

        search([])  # refuse a bad width before waiting for input
        if texts:
            parts = _records(search, [list(texts)], n_best, as_json)
        elif as_records:
            groups = ([line.text for line in lines] for lines in arriving_lines(source.stream, source.name, encoding))
            parts = _records(search, groups, n_best, as_json)
        else:
            parts = files.translated(best, source, output, (translator.config.source, translator.config.target))
        output.write_parts(parts)
    if glossary and not glossary.has_matched:
        say(
            f"Warning: no term of {glossary_path} matched the input. Check that its source terms are in the first "
            "column, or add a header row that names the languages."
        )


def _records(
    search: Callable[[list[str]], list[list["Translation"]]],
    groups: Iterable[list[str]],
    n_best: int | None,
    as_json: bool,
) -> Iterator[bytes]:
    seen = 0
    for lines in groups:
        results = enumerate(zip(lines, search(lines), strict=True), start=seen + 1)
        yield "".join(_formatted(number, line, found, n_best, as_json) for number, (line, found) in results).encode()
        seen += len(lines)


def _formatted(number: int, line: str, found: list["Translation"], n_best: int | None, as_json: bool) -> str:
    if as_json:
        text, score, status = found[0]
        record: dict[str, object] = {"source": line, "translation": text, "score": score, "status": status}
        if n_best:
            record["n_best"] = [{"translation": text, "score": score} for text, score, _ in found]
        return json.dumps(record, ensure_ascii=False) + "\n"
    if n_best:
        return "".join(f"{number}\t{score:.4f}\t{text}\n" for text, score, _ in found)
    return found[0].text + "\n"
