"""nmt export"""

from pathlib import Path
from typing import Any

import click

from nmt_keras.cli.model_options import beam_option


@click.command()
@click.argument("model")
@click.option(
    "--format",
    type=click.Choice(["savedmodel", "tflite", "ctranslate2"]),
    default="savedmodel",
    show_default=True,
)
@click.option("--out", metavar="DIR", help="Default: export/NAME, or export/NAME-FORMAT, after the model's folder.")
@click.option("--version", type=int, metavar="N", help="The SavedModel's version. Default: the next.")
@beam_option
@click.option("--quantize", type=click.Choice(["int8", "none"]), help="For tflite and ctranslate2. Default: int8.")
@click.option("--force", is_flag=True, help="Replace another model's tflite or ctranslate2 export.")
def export(model: str, format: str, out: str | None, **options: Any) -> None:
    """Export a model for TensorFlow Serving, a phone or CTranslate2, and print where it is."""
    import nmt_keras

    name = Path(model).resolve().name + ("" if format == "savedmodel" else f"-{format}")
    click.echo(nmt_keras.load(model).export(out or Path("export", name), format, **options))
