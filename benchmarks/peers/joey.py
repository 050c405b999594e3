"""JoeyNMT, on PyTorch."""

from pathlib import Path
from typing import Any

from peers.base import BATCH, Peer, Recipe

NEEDS = "sacrebleu sentencepiece tensorboard sacremoses subword-nmt matplotlib pyyaml plotly pandas datasets"


def _shape(preset: str) -> dict[str, Any]:
    if preset == "tiny":
        stack = {"type": "transformer", "num_layers": 4, "num_heads": 4, "hidden_size": 128, "ff_size": 256}
        stack |= {"embeddings": {"embedding_dim": 128, "scale": True}, "dropout": 0.1, "layer_norm": "pre"}
        return {"encoder": stack, "decoder": stack}
    cell, layers = {"bahdanau": ("gru", 2), "luong": ("lstm", 1)}[preset]
    stack = {"type": "recurrent", "rnn_type": cell, "embeddings": {"embedding_dim": 256}, "dropout": 0.1}
    decoder = {"hidden_size": 256, "num_layers": layers, "attention": preset, "input_feeding": preset == "luong"}
    return {"encoder": stack | {"hidden_size": 128, "bidirectional": True}, "decoder": stack | decoder}


class Joey(Peer):
    name = "JoeyNMT"
    installs = (["torch==2.13.0", "importlib_metadata", *NEEDS.split()], ["--no-deps", "joeynmt==2.3.0"])
    trial_steps = 500
    fastest_batch = 2 * BATCH  # half of it is padding
    speed_pattern = r"Tokens per Sec: +(\d+)"

    def train(
        self, run: Path, model: str, recipe: Recipe, steps: int, seconds: float | None = None, batch: int = BATCH
    ) -> None:
        pieces, vocabulary = self.pieces.folder, self.folder / "vocabulary"
        vocabulary.write_text("\n".join(["<unk>", "<pad>", "<s>", "</s>", *self.pieces.vocabulary]), "utf-8")
        side = {"level": "word", "lowercase": False, "max_length": 100, "voc_file": str(vocabulary)}
        for language in ("en", "fr"):  # it saves only when it validates, so that is made to cost nothing
            first = (pieces / f"valid.{language}").read_text("utf-8").partition("\n")[0]
            (self.folder / f"one.{language}").write_text(first + "\n", "utf-8")
        config = {
            "name": model,
            "joeynmt_version": "2.3.0",
            "model_dir": str(run / "model"),
            "use_cuda": False,
            "data": {
                "dataset_type": "plain",
                "train": str(pieces / "train"),
                "dev": str(self.folder / "one"),
                "src": side | {"lang": "en"},
                "trg": side | {"lang": "fr"},
            },
            "testing": {
                "beam_size": 4,
                "beam_alpha": 1.0,
                "batch_size": 32,
                "batch_type": "sentence",
                "max_output_length": 60,
                "eval_metrics": ["bleu"],
            },
            "training": {
                "optimizer": "adamw",
                "adam_betas": [0.9, 0.98],
                "normalization": "tokens",
                "scheduling": "warmupinversesquareroot",
                "learning_rate": recipe.learning_rate,
                "learning_rate_warmup": recipe.warmup,
                "learning_rate_min": 0,
                "label_smoothing": 0.1,
                "batch_size": batch,
                "batch_type": "token",
                "early_stopping_metric": "loss",
                "epochs": 1000,
                "updates": steps,
                "validation_freq": 100 * BATCH // batch,
                "logging_freq": 20,
                "keep_best_ckpts": -1,
                "overwrite": True,
                "shuffle": True,
            },
            "model": {"initializer": "xavier_uniform", "embed_initializer": "xavier_uniform"}
            | {"tied_embeddings": True, "tied_softmax": True}
            | _shape(model),
        }
        self.write_config(run, config)
        self.run(run, "-m", "joeynmt", "train", run / "config.yaml", "--skip-test", seconds=seconds)

    def translations(self, run: Path, last_only: bool = False) -> dict[float, Path]:
        """Each from the mean of the last few checkpoints, which scores better than the last alone."""
        # It writes these after a checkpoint, so one that the stop has cut short is left out.
        saved = sorted((run / "model").glob("*.hyps"), key=lambda path: int(path.stem))
        chosen = saved[-1:] if last_only else saved[::-5]
        inside = Path(__file__).with_name("joey_inside.py")
        self.run(run, inside, run, self.pieces.folder / "valid.en", *(path.stem for path in chosen))
        return {path.stat().st_mtime: path.with_suffix(".fr") for path in chosen}
