"""nmt evaluate"""

from pathlib import Path
from typing import Any

import click

from nmt_keras.cli.corpus_options import corpus_options, corpus_specs, language_options
from nmt_keras.cli.model_options import beam_option, engine_option
from nmt_keras.console import say
from nmt_keras.errors import NmtError

LONG_TEXT = 80_000  # characters


@click.command()
@corpus_options
@language_options(required=False)
@click.option("--model", "models", multiple=True, metavar="MODEL", help="May be repeated.")
@click.option("--translations", multiple=True, metavar="FILE", help="Another system's output. May be repeated.")
@click.option("--reference", "references", multiple=True, metavar="FILE", help="A further one. May be repeated.")
@beam_option
@engine_option
@click.option("--tokenize", metavar="NAME", help="BLEU's tokenisation: 13a, intl, zh, char, ja-mecab or none.")
@click.option("--ter/--no-ter", default=True, help="TER takes minutes on thousands of long sentences.")
@click.option("--json", "as_json", is_flag=True, help="One JSON object for each system.")
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.html", help="Write a page.")
@click.option("--force", is_flag=True, help="Replace an existing --report file.")
def evaluate(
    corpora: tuple[str, ...],
    pairs: tuple[tuple[str, str], ...],
    models: tuple[str, ...],
    translations: tuple[str, ...],
    engine: str | None,
    as_json: bool,
    report: Path | None,
    force: bool,
    **options: Any,
) -> None:
    """Score systems with BLEU, chrF and TER, and test each against the first.

    A bare corpus name means its test split. Each FILE has a line for each pair of the corpus.
    """
    import msgspec

    import nmt_keras
    from nmt_keras.atomic import check_overwrite

    corpus, *others = corpus_specs(corpora, pairs)
    if others:
        raise NmtError("Give one corpus at a time, so that each score means one test set.")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise NmtError(f"--report writes a page, and {report} does not end in .html.")
    if report:
        check_overwrite(report, force)
    systems = {model: nmt_keras.load(model, engine) for model in models} | {file: file for file in translations}
    named = {click.format_filename(path): system for path, system in systems.items()}  # a path need not be UTF-8
    comparison = nmt_keras.compare(named, corpus, **options)
    for result in comparison.values():
        if options["ter"] and sum(map(len, result.translations)) > LONG_TEXT:
            say(f"Scoring {result.name}. TER is the slow part, and --no-ter leaves it out.")
        click.echo(msgspec.json.encode(result.as_dict()) if as_json else result)
    if report:
        comparison.write_report(report, force)
        say(f"Wrote {report}.")
