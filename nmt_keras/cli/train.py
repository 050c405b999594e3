"""nmt train"""

import shlex
from typing import Any

import click

from nmt_keras.cli.corpus_options import corpus_options, corpus_specs, language_options
from nmt_keras.console import say
from nmt_keras.errors import NmtError


@click.command()
@corpus_options
@language_options(required=True)
@click.option("--out", required=True, metavar="RUN", help="The run folder. The same one again resumes.")
@click.option(
    "--preset",
    metavar="NAME",
    help="Such as small, bahdanau or statistical. Default: a Transformer that suits the corpus and budget.",
)
@click.option("--minutes", type=float, help="The budget of the whole command. Default: 10.")
@click.option("--epochs", type=int, help="Passes over the corpus: the repeatable budget.")
@click.option("--valid", metavar="CORPUS", help="Validation pairs. Default: a held-out split.")
@click.option("--weights", metavar="A,B,...", help="Each corpus's share of the pairs, in order, with --pair last.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@click.option("--config", metavar="FILE", help="A TOML file of settings.")
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="One setting. May be repeated.")
@click.option("--init", metavar="MODEL", help="Fine-tune this model: a folder, or starter.")
@click.option("--other-languages", is_flag=True, help="Let --init be a model for another pair of languages.")
@click.option("--force", is_flag=True, help="Replace what --out holds, unless this command can resume it.")
@click.option("--profile", is_flag=True, help="Trace five steps for TensorBoard.")
def train(
    corpora: tuple[str, ...],
    pairs: tuple[tuple[str, str], ...],
    config: str | None,
    assignments: tuple[str, ...],
    weights: str | None,
    **options: Any,
) -> None:
    """Train a translator on sentence pairs."""
    import nmt_keras
    from nmt_keras.config import flattened
    from nmt_keras.presets import read_changes

    settings = flattened(read_changes(config)) if config else {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise NmtError(f"--set takes KEY=VALUE, such as model.dropout=0.3, and not {assignment!r}.")
        settings[key.strip()] = value.strip()
    try:
        shares = None if weights is None else [float(weight) for weight in weights.split(",")]
    except ValueError:
        raise NmtError(f"--weights takes numbers between commas, such as 3,1, and not {weights!r}.") from None
    nmt_keras.train(*corpus_specs(corpora, pairs), settings=settings, weights=shares, **options)
    say(f"Done. Try: nmt translate --model {shlex.quote(options['out'])}")
