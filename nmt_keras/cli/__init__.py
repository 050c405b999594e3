"""The `nmt` command: thin shells over the Python API. Heavy imports wait inside each command."""

import gc
import os
import sys

import click

from nmt_keras.cli.corpus import corpus
from nmt_keras.cli.demo import demo
from nmt_keras.cli.evaluate import evaluate
from nmt_keras.cli.export import export
from nmt_keras.cli.import_model import import_model
from nmt_keras.cli.serve import serve
from nmt_keras.cli.train import train
from nmt_keras.cli.translate import translate
from nmt_keras.errors import NmtError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="nmt-keras")
@click.pass_context
def nmt(context: click.Context) -> None:
    """Train, score, export and run machine translation models."""
    if context.invoked_subcommand != "serve":
        gc.set_threshold(100_000)  # importing TensorFlow and tracing a graph make millions of objects that stay


for command in (corpus, demo, evaluate, export, import_model, serve, train, translate):
    nmt.add_command(command)


def main() -> None:
    try:
        nmt()
    except (NmtError, OSError) as error:
        if os.environ.get("NMT_KERAS_DEBUG"):
            raise
        sys.exit(f"Error: {error}")
