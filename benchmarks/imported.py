"""Imported models against transformers and CTranslate2: agreement, BLEU and speed.

python benchmarks/imported.py NTREX [PART...]

NTREX is the common prefix of its English and French files. The figures are saved and skipped as in records.py.
"""

import argparse
import functools
import itertools
import json
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
from exports import client, same
from ledger import ROOT, fresh, recorded
from peers.base import installed
from subject import Subject, Translate
from tables import write_page
from translate_speed import compare, peer_settings

import nmt_keras
from nmt_keras import Translator
from nmt_keras.cores import has_bfloat16

T5, T5_PREFIX = "google-t5/t5-small", "translate English to French: "
INSTALLS = (["torch==2.13.0", "transformers==5.27.1", "sentencepiece", "protobuf", "ctranslate2==4.9.6"],)
INSIDE = Path(__file__).parent / "peers/transformers_inside.py"
SENTENCES = 500


class Bench:
    def __init__(self, work: Path, ntrex: str) -> None:
        self.work, self.ntrex = work / "transformers", ntrex
        self.python = installed(self.work, INSTALLS)

    def inside(self, *arguments: object) -> None:
        subprocess.run([self.python, INSIDE, *map(str, arguments)], check=True)

    def imported(self, name: str) -> Path:
        if not (out := self.work / f"imported-{Path(name).name}").exists():
            nmt_keras.import_model(name, source="en", target="fr", out=out)
        return out

    @functools.cached_property
    def t5(self) -> Subject:
        return Subject(str(self.imported(T5)), self.ntrex, rounds=3)

    def agreement(self, name: str, prefix: str, longest: int) -> dict[str, float]:
        """In float, token for token, with no rules for real text; and then as text, with all defaults but the beam."""
        sources, answers = self.work / "sources.txt", self.work / f"answers-{Path(name).name}.npz"
        sources.write_text("\n".join(self.t5.sources[:SENTENCES]), "utf-8")
        self.inside("answers", name, prefix, sources, longest, answers)
        with np.load(answers) as saved:
            theirs, their_logits = json.loads(str(saved["record"])), saved["logits"]
        limits = {"length_ratio": 1e-6, "length_margin": longest, "remove_loops": False}
        ours = nmt_keras.load(self.imported(name), "tensorflow", **limits)
        framed = [ours.tokenizer.framed(ours.tokenizer.encode(text)) for text in theirs["texts"]]
        found = [best.ids for (best,) in ours.weights.engine("tensorflow").search(framed, beam=1)]
        passes = (_logits(ours, *pair) for pair in zip(framed, theirs["targets"], strict=True))
        logits = np.concatenate(list(itertools.islice(passes, theirs["with_logits"])))
        return {
            "logits": float(np.abs(logits - their_logits[:, : logits.shape[1]]).max()),
            "sources": same(framed, theirs["sources"]),
            "targets": same(found, theirs["targets"]),
            "text": same(ours.translate(theirs["texts"], beam=1), theirs["translations"]),
        }

    def marian_agreement(self) -> dict[str, float]:
        folder = self.work / "marian"
        self.inside("random_marian", folder, f"{self.ntrex}.en", f"{self.ntrex}.fr", 128, 3000, "swish")
        return self.agreement(str(folder), ">>fra<< ", 24)

    def quality(self) -> dict[str, float]:
        subject = self.t5
        routes: dict[str, Translate] = {
            "savedmodel": client("savedmodel", subject.translator.export(fresh(self.work / "savedmodel"))),
            "litert": subject.translator.translate,
            "tflite": client("tflite", subject.translator.export(fresh(self.work / "tflite"), "tflite")),
        }
        return {name: subject.bleu(translate(subject.sources)) for name, translate in routes.items()}

    def timed(self, for_bulk: dict[str, Translate], for_one: dict[str, Translate]) -> dict[str, Any]:
        subject = self.t5
        ours, texts = subject.translator.translate, subject.sources[::30]
        bulk = compare(ours, for_bulk, [texts], subject.rounds, tries=1)
        single = compare(ours, for_one, [[text] for text in texts[::8]], subject.rounds, tries=1)
        return {"bulk": bulk, "single": single}

    def against_ctranslate2(self) -> dict[str, Any]:
        """Its own converter makes its model."""
        folder, tokenizer = fresh(self.work / "ctranslate2"), self.t5.translator.tokenizer
        converter = self.python.with_name("ct2-transformers-converter")
        subprocess.run([converter, "--model", T5, "--output_dir", folder, "--quantization", "int8"], check=True)
        shutil.copy(huggingface_hub.hf_hub_download(T5, "spiece.model"), folder / "tokenizer.model")
        form = " ".join([*tokenizer.source.pieces(tokenizer.ids.source_prefix), "{} </s>"])
        peers = peer_settings(str(folder), self.t5.translator.config.search, form)
        return self.timed(peers, dict(list(peers.items())[-2:]))

    def against_transformers(self) -> dict[str, Any]:
        command = [str(self.python), str(INSIDE), "serve", T5, T5_PREFIX]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

            def translate(precision: str, batch: int, texts: list[str]) -> list[str]:
                assert process.stdin and process.stdout
                print(json.dumps([precision, batch, texts]), file=process.stdin, flush=True)
                return json.loads(process.stdout.readline())

            settings = [("float32", 8), ("int8", 8), *([("bfloat16", 8), ("bfloat16", 16)] if has_bfloat16() else [])]
            peers: dict[str, Translate] = {
                f"{precision}, batch {batch}": functools.partial(translate, precision, batch)
                for precision, batch in settings
            }
            return self.timed(peers, dict(list(peers.items())[:3]))


def _logits(translator: Translator, source: list[int], target: list[int]) -> np.ndarray:
    inputs = {"source": np.array([source]), "target": np.array([[translator.tokenizer.ids.start, *target[:-1]]])}
    segments = {f"{side}_segments": np.ones_like(ids) for side, ids in inputs.items()}
    return np.asarray(translator.weights.model(inputs | segments))[0]


PARTS: dict[str, Callable[[Bench], Any]] = {
    "agreement-t5": lambda bench: bench.agreement(T5, T5_PREFIX, 200),
    "agreement-marian": Bench.marian_agreement,
    "quality": Bench.quality,
    "speed-CTranslate2": Bench.against_ctranslate2,
    "speed-transformers": Bench.against_transformers,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ntrex")
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--work", type=Path, default=ROOT / "runs/records", help="for environments and models")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    bench = Bench(options.work.absolute(), options.ntrex)
    for part in options.parts:
        print(recorded(f"imported-{part}", functools.partial(PARTS[part], bench)))
    write_page()


if __name__ == "__main__":
    main()
