"""The options of the commands that run a model."""

import click

beam_option = click.option("--beam", type=int, metavar="N", help="The beam width; 1 is greedy. Default: the model's.")
engine_option = click.option(
    "--engine",
    type=click.Choice(["litert", "tensorflow"]),
    help="litert (int8, on the CPU; the default) or tensorflow (float, on a GPU if there is one).",
)
