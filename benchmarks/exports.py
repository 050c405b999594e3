"""Each export against the TensorFlow engine: the same text, BLEU and speed.

python benchmarks/exports.py runs/m30k multi30k-tok

The exports run in the example clients, in processes that never import nmt_keras.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from subject import Subject, Translate

import nmt_keras

EXAMPLES = Path(__file__).parent.parent / "export/examples"


def client(name: str, folder: Path) -> Translate:
    command = [sys.executable, str(EXAMPLES / f"{name}_client.py"), str(folder)]
    return lambda texts: subprocess.check_output(
        command, input="\n".join(texts) + "\n", encoding="utf-8", stderr=subprocess.DEVNULL
    ).splitlines()


def main() -> None:
    subject = Subject.from_arguments(__doc__)
    translator, int8, sources = nmt_keras.load(subject.model, "tensorflow"), subject.translator, subject.sources

    with tempfile.TemporaryDirectory() as scratch:
        routes: dict[str, Translate] = {
            "TensorFlow engine": translator.translate,
            "SavedModel": client("savedmodel", translator.export(Path(scratch, "saved"))),
            "float .tflite": client("tflite", translator.export(Path(scratch, "float"), "tflite", quantize="none")),
            "int8 .tflite": client("tflite", translator.export(Path(scratch, "int8"), "tflite")),
            "LiteRT engine": int8.translate,
        }
        expected = translator.translate(sources)
        print("| Route | Same text | BLEU | Seconds, with start-up |\n|---|---|---|---|")
        outputs = {}
        for name, translate in routes.items():
            started = time.perf_counter()
            outputs[name] = translate(sources)
            seconds = time.perf_counter() - started
            bleu = subject.bleu(outputs[name])
            print(f"| {name} | {same(outputs[name], expected):.1%} | {bleu:.2f} | {seconds:.1f} |", flush=True)
        sizes = [Path(scratch, kind, "model.tflite").stat().st_size / 1e6 for kind in ("int8", "float")]
        print(f"The .tflite: {sizes[0]:.2f} MB in int8, {sizes[1]:.2f} MB in float ({sizes[0] / sizes[1]:.0%})")
    alone = [int8.translate([text])[0] for text in sources]
    print(f"int8, alone against in a batch: {same(alone, outputs['LiteRT engine']):.1%} the same")


def same(these: Sequence[object], those: Sequence[object]) -> float:
    return sum(this == that for this, that in zip(these, those, strict=True)) / len(these)


if __name__ == "__main__":
    main()
