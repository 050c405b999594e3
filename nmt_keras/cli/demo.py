"""nmt demo"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nmt_keras.console import say
from nmt_keras.errors import NmtError

if TYPE_CHECKING:
    from nmt_keras.translator import Translator

EPOCHS = 4
SETTINGS = {
    "model.width": 96,
    "model.feed_forward": 192,
    "model.encoder_layers": 2,
    "model.decoder_layers": 2,
    "model.dropout": 0.0,
    "training.batch_tokens": 1024,
}
REAL_SENTENCES = [
    "Where is the station?",
    "I forgot my umbrella at the office yesterday.",
    "The new law will protect consumers in all member states.",
]


@click.command()
@click.option("--out", default="export", show_default=True, metavar="DIR", help="Where the results go.")
@click.option("--force", is_flag=True, help="Replace other files or another model there.")
def demo(out: str, force: bool) -> None:
    """Train, score and export on a synthetic English-French corpus, and show the starter model. All offline."""
    import msgspec

    import nmt_keras
    from nmt_keras import atomic, starter
    from nmt_keras.config import flattened
    from nmt_keras.exporters import has_export_of
    from nmt_keras.training.run_folder import clear, is_free, stored_run

    model, tflite_directory = Path(out, "demo-model"), Path(out, "demo-tflite")
    earlier = None if force else stored_run(model)
    settings = flattened(msgspec.to_builtins(earlier.settings)) if earlier and earlier.corpus == "synthetic" else {}
    if SETTINGS.items() <= settings.items():  # an earlier demo, whose export may be replaced too
        force = has_export_of(tflite_directory, nmt_keras.load(model), "tflite")
    elif not force and not is_free(model):
        raise NmtError(f"{model} holds something else than an earlier demo. Choose another --out, or add --force.")
    say("The demo trains on synthetic sentences from a small grammar. Its model knows only their words.")
    with atomic.create_temporary_directory() as scratch:
        run = Path(scratch, "run")
        nmt_keras.train("synthetic", source="en", target="fr", out=run, epochs=EPOCHS, settings=SETTINGS)
        clear(model)
        shutil.copytree(run, model, dirs_exist_ok=True, ignore=shutil.ignore_patterns("checkpoints", "prepared"))
    translator = nmt_keras.load(model)
    click.echo(f"{nmt_keras.compare({'On the synthetic test set': translator}, 'synthetic')}\n")
    click.echo(f"Model folder: {model}")
    click.echo(f"SavedModel:   {translator.export(Path(out, 'demo'))}")
    click.echo(f"LiteRT:       {translator.export(tflite_directory, 'tflite', force=force)}\n")
    sources = [pair.source for pair in nmt_keras.corpus.read("synthetic", "en", "fr", split="test")[:5]]
    _show(translator, sources)
    click.echo("\nThe starter model, which comes trained on real text:\n")
    _show(nmt_keras.load(starter.FOLDER), REAL_SENTENCES)
    say(f"\nTry: nmt translate --model {model} {sources[0]!r}")


def _show(translator: "Translator", sources: list[str]) -> None:
    for source, translation in zip(sources, translator.translate(sources), strict=True):
        click.echo(f"{source}\n  {translation}")
