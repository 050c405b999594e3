"""nmt import"""

import shlex
from typing import Any

import click

from nmt_keras.cli.corpus_options import language_options
from nmt_keras.console import say


@click.command("import")
@click.argument("name", metavar="HUB_NAME_OR_FOLDER")
@language_options(required=True)
@click.option("--out", required=True, metavar="MODEL", help="The model folder to write.")
@click.option("--force", is_flag=True, help="Replace another model there.")
def import_model(name: str, **options: Any) -> None:
    """Make a model folder from an OPUS-MT (Marian) or T5 model in Hugging Face's layout."""
    import nmt_keras

    nmt_keras.import_model(name, **options)
    say(f"Done. Try: nmt translate --model {shlex.quote(options['out'])}")
