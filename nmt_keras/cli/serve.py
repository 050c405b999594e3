"""nmt serve"""

import importlib.util
import os
from typing import Any

import click

from nmt_keras.errors import NmtError


@click.command(context_settings={"show_default": True})
@click.option("--model", "paths", multiple=True, metavar="MODEL", help="Repeatable. Default: as for translate.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
@click.option("--port", type=click.IntRange(0, 65535), default=8501, metavar="N", help="0 takes any free one.")
@click.option("--max-body", type=click.IntRange(1), default=2 << 20, metavar="BYTES", help="A larger request gets 413.")
@click.option("--max-queue", type=click.IntRange(1), default=256, metavar="N", help="Open requests; more get 503.")
@click.option("--allow-host", "allowed_hosts", multiple=True, metavar="NAME", help="A name that a proxy passes on.")
@click.option("--allow-origin", "origins", multiple=True, metavar="URL", help="A site whose pages may use the API.")
def serve(paths: tuple[str, ...], **options: Any) -> None:
    """Serve models, each under its folder's name: TensorFlow Serving's API, LibreTranslate's, and a page."""
    if not all(map(importlib.util.find_spec, ("starlette", "uvicorn", "python_multipart"))):
        raise NmtError('The server needs the `serve` extra. In a clone of nmt-keras, run: pip install ".[serve]"')
    from nmt_keras import starter
    from nmt_keras.server import app

    app.serve(paths or [os.environ.get("NMT_KERAS_MODEL") or starter.by_default()], **options)
