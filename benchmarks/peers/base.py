"""What the benchmarks ask of a peer, and the data that it is given."""

import abc
import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import nmt_keras

CORPUS = "multi30k-tok"
BATCH = 2048  # tokens, padding included


class Recipe(NamedTuple):
    learning_rate: float
    warmup: int  # steps


class Pieces:
    """Multi30k English-French, cut by the vocabulary that `nmt train` would learn."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.valid = nmt_keras.corpus.evaluation_data(f"{CORPUS}:valid", "en", "fr")
        if not (folder / "vocabulary").exists():
            self._write()
        self.vocabulary = (folder / "vocabulary").read_text("utf-8").split("\n")

    def _write(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        train = nmt_keras.corpus.evaluation_data(f"{CORPUS}:train", "en", "fr")
        tokenizer = nmt_keras.Tokenizer.learn(train)
        tokenizer.save(self.folder, force=True)
        words = tokenizer.source
        for name, pairs in (("train", train), ("valid", self.valid)):
            for language, side in zip(("en", "fr"), zip(*pairs, strict=True), strict=True):
                lines = (" ".join(words.pieces(ids)) + "\n" for ids in words.encode_all(side))
                (self.folder / f"{name}.{language}").write_text("".join(lines), "utf-8")
        (self.folder / "vocabulary").write_text("\n".join(words.pieces(range(4, words.size))), "utf-8")

    def bleu(self, translations: Path) -> float:
        """On the validation set."""
        lines = translations.read_text("utf-8").splitlines()
        texts = [line.replace(" ", "").replace("▁", " ").strip() for line in lines]
        return nmt_keras.Scorer("fr", "none").score(texts, [target for _, target in self.valid]).bleu


def installed(folder: Path, installs: Sequence[Sequence[str]], base: str = sys.executable) -> Path:
    """The Python of an environment of its own. Each of `installs` is arguments for pip."""
    python = folder / "venv/bin/python"
    if not (folder / "installed").exists():
        subprocess.run([base, "-m", "venv", folder / "venv"], check=True)
        for arguments in installs:
            subprocess.run([python, "-m", "pip", "install", "--quiet", *arguments], check=True)
        (folder / "installed").touch()
    return python


class Peer(abc.ABC):
    name: ClassVar[str]
    installs: ClassVar[Sequence[Sequence[str]]]
    trial_steps: ClassVar[int]  # of BATCH tokens: about a quarter of the text that it reads in ten minutes
    fastest_batch: ClassVar[int] = BATCH  # that holds about 2,000 real tokens
    speed_pattern: ClassVar[str]  # target tokens a second, in its log

    def __init__(self, work: Path) -> None:
        self.folder, self.pieces = work / self.name, Pieces(work / "pieces")
        self.python = installed(self.folder, self.installs, "python3.11")  # the last that TensorFlow 2.12 runs on
        # TensorFlow gains from the pooling allocator that we use.
        self.environment = os.environ | {"TF_CPU_ALLOCATOR_USE_BFC": "true", "PYTHONPATH": ""}

    def run(self, run: Path, *arguments: str | Path, seconds: float | None = None) -> None:
        """Its Python, logging into the folder `run`. With `seconds`, it is stopped after that long."""
        with (run / "log").open("a") as log:
            try:
                subprocess.run(
                    [self.python, *arguments], stdout=log, stderr=log, env=self.environment, timeout=seconds, check=True
                )
            except subprocess.TimeoutExpired:
                return

    def write_config(self, run: Path, config: dict[str, Any]) -> None:
        run.mkdir(parents=True, exist_ok=True)
        (run / "config.yaml").write_text(json.dumps(config), "utf-8")  # JSON is YAML

    def speeds(self, run: Path) -> list[float]:
        return [float(speed) for speed in re.findall(self.speed_pattern, (run / "log").read_text("utf-8"))]

    @abc.abstractmethod
    def train(
        self, run: Path, model: str, recipe: Recipe, steps: int, seconds: float | None = None, batch: int = BATCH
    ) -> None:
        """`model` is the name of our preset whose shape it takes."""

    @abc.abstractmethod
    def translations(self, run: Path, last_only: bool = False) -> dict[float, Path]:
        """Of the validation set at beam 4, by the time when each checkpoint was written."""
