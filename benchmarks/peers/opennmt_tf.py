"""OpenNMT-tf, on the last TensorFlow that it supports."""

from pathlib import Path

from peers.base import BATCH, Peer, Recipe

INSIDE = Path(__file__).with_name("opennmt_tf_inside.py")


class OpenNmt(Peer):
    name = "OpenNMT-tf"
    installs = (["OpenNMT-tf[tensorflow]==2.32.0"],)
    trial_steps = 900
    speed_pattern = r"(\d+) target\)"

    def train(
        self, run: Path, model: str, recipe: Recipe, steps: int, seconds: float | None = None, batch: int = BATCH
    ) -> None:
        pieces, vocabulary = self.pieces.folder, self.folder / "vocabulary"
        vocabulary.write_text("\n".join(["<blank>", "<s>", "</s>", *self.pieces.vocabulary]), "utf-8")
        config = {
            "model_dir": str(run),
            "data": {
                "train_features_file": str(pieces / "train.en"),
                "train_labels_file": str(pieces / "train.fr"),
                "source_vocabulary": str(vocabulary),
                "target_vocabulary": str(vocabulary),
            },
            "params": {
                "optimizer": "Adam",
                "optimizer_params": {"beta_1": 0.9, "beta_2": 0.98},
                "learning_rate": recipe.learning_rate,
                "decay_type": "InvSqrtDecay",
                "decay_params": {"warmup_steps": recipe.warmup},
                "label_smoothing": 0.1,
                "average_loss_in_time": True,
                "beam_width": 4,
                "length_penalty": 1.0,
            },
            "train": {
                "batch_size": batch,
                "batch_type": "tokens",
                "effective_batch_size": None,
                "max_step": steps,
                "save_checkpoints_steps": 100,
                "keep_checkpoint_max": 1000,
                "average_last_checkpoints": 0,
                "save_summary_steps": 20,
            },
            "infer": {"batch_size": 64, "length_bucket_width": 5},
        }
        self.write_config(run, config)
        self.run(run, INSIDE, "train", run, model, seconds=seconds)

    def translations(self, run: Path, last_only: bool = False) -> dict[float, Path]:
        """Each from the mean of the last few checkpoints, which scores better than the last alone."""
        saved = sorted(run.glob("ckpt-*.index"), key=lambda path: path.stat().st_mtime)
        chosen = saved[-1:] if last_only else saved[:1:-4]
        self.run(run, INSIDE, "translate", run, self.pieces.folder / "valid.en", *(path.stem for path in chosen))
        return {path.stat().st_mtime: path.with_suffix(".fr") for path in chosen}

    def export(self, run: Path) -> Path:
        """A SavedModel, from pieces to pieces."""
        if not (run / "export").exists():
            self.run(run, INSIDE, "export", run)
        return run / "export"
