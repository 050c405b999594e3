"""Runs in OpenNMT-tf's environment: its versions of our presets, and calls to its Runner."""

import logging
import sys
from pathlib import Path
from typing import Any

import opennmt
import tensorflow as tf
import tensorflow_addons as addons


def model(preset: str) -> Any:
    tied = opennmt.models.EmbeddingsSharingLevel.ALL
    if preset == "tiny":
        words = (opennmt.inputters.WordEmbedder(128) for _ in range(2))
        shape = {"num_layers": 4, "num_units": 128, "num_heads": 4, "ffn_inner_dim": 256}
        return opennmt.models.Transformer(
            *words, **shape, dropout=0.1, attention_dropout=0.0, ffn_dropout=0.0, share_embeddings=tied
        )
    cell, attention, layers = {
        "bahdanau": (tf.keras.layers.GRUCell, addons.seq2seq.BahdanauAttention, 2),
        "luong": (tf.keras.layers.LSTMCell, addons.seq2seq.LuongAttention, 1),
    }[preset]
    return opennmt.models.SequenceToSequence(
        *(opennmt.inputters.WordEmbedder(256) for _ in range(2)),
        opennmt.encoders.RNNEncoder(1, 128, bidirectional=True, cell_class=cell, dropout=0.1),
        opennmt.decoders.AttentionalRNNDecoder(
            layers, 256, attention_mechanism_class=attention, cell_class=cell, dropout=0.1
        ),
        share_embeddings=tied,
    )


def runner(run: Path, preset: str = "tiny") -> Any:
    return opennmt.Runner(model(preset), opennmt.load_config([str(run / "config.yaml")]), auto_config=True, seed=1)


def translate(run: Path, source: str, *checkpoints: str) -> None:
    saved = sorted((path.stem for path in run.glob("ckpt-*.index")), key=lambda name: int(name[5:]))
    for name in checkpoints:
        last = saved[: saved.index(name) + 1]
        last = [str(run / each) for each in last[-max(1, len(last) // 4) :]]
        mean = run / f"mean-{name}"
        runner(run).average_checkpoints(str(mean), checkpoint_paths=last)
        runner(run).infer(source, str(run / f"{name}.fr"), checkpoint_path=str(mean))


def main(action: str, folder: str, *arguments: str) -> None:
    tf.get_logger().setLevel(logging.INFO)
    run = Path(folder)
    if action == "train":
        runner(run, *arguments).train()
    elif action == "translate":
        translate(run, *arguments)
    else:
        runner(run).export(str(run / "export"))


if __name__ == "__main__":
    main(*sys.argv[1:])
