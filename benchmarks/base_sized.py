"""A model that costs as much to run as `base`, and translates sensibly after minutes on a CPU."""

import subprocess
from pathlib import Path

from commands import LINES, write_inputs
from msgspec.structs import replace
from training_records import train_command

import nmt_keras
from nmt_keras.presets import preset

SHALLOW = "model.encoder_layers=1", "model.decoder_layers=1", "training.batch_tokens=1536"
FAINT = 1e-3  # not zero, since a converter stores equal matrices once


def shallow_run(work: Path) -> Path:
    write_inputs(work / "inputs")
    run, options = work / "base-shallow", (f"--set={change}" for change in SHALLOW)
    few = f"--valid={work}/inputs/{LINES[0]}.tsv"  # validating it is slow
    subprocess.run(train_command(run, "fr", "--preset=base", "--epochs=1", few, *options), check=True)
    return run


def base_sized(work: Path) -> Path:
    """One trained layer on each side, and then untrained ones, which add next to nothing to the residual stream."""
    if (folder := work / "base").exists():
        return folder
    shallow = nmt_keras.load(shallow_run(work))
    config = replace(shallow.config, model=preset("base").model)
    model = nmt_keras.models.build(config.model, shallow.tokenizer)
    trained = {layer.name: layer.get_weights() for layer in shallow.model.layers}
    for layer in model.layers:
        layer.set_weights(trained.get(layer.name) or [FAINT * weight for weight in layer.get_weights()])
    nmt_keras.Translator.of(model, config, shallow.tokenizer).save(folder)
    return folder
