"""Run exports under TensorFlow 2.20 and tensorflow-text 2.20, which TensorFlow Serving 2.20 is built from.

python tests/deployment/older_tensorflow.py TEXT_FILE SAVEDMODEL...

It installs them in runs/tensorflow-2.20, and fails unless both signatures give the same text there as here for each
line of the file. It also rewrites ops-2.20.txt, the op registry that the tests hold every export against.
"""

import json
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).parent
ENVIRONMENT = HERE.parent.parent / "runs/tensorflow-2.20"
REQUIREMENTS = ("tensorflow==2.20.*", "tensorflow-text==2.20.*", "numpy<2.5")


def observe(text_file, *folders):
    """This runs in both environments."""
    import tensorflow as tf
    from session_loader import Session
    from tensorflow.core.framework import op_def_pb2
    from tensorflow.python.client import pywrap_tf_session

    ops = op_def_pb2.OpList.FromString(pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList()))
    lines, texts = Path(text_file).read_bytes().splitlines(), {}
    for folder in folders:
        session = Session(Path(folder))
        best, lists = session.run(lines), session.run(lines, "n_best")
        texts[folder] = list(zip(best["translation"], best["status"], lists["translations"], strict=True))
    registry = sorted(" ".join([op.name, *(each.name for each in op.attr)]) for op in ops.op)
    json.dump({"version": tf.__version__, "registry": registry, "texts": texts}, sys.stdout)


def main(*arguments):
    python = ENVIRONMENT / "bin/python"
    if not python.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *REQUIREMENTS], check=True)
    old, new = (
        json.loads(subprocess.check_output([each, __file__, "--observe", *arguments]))
        for each in (python, sys.executable)
    )
    (HERE / "ops-2.20.txt").write_text("".join(f"{line}\n" for line in old["registry"]))
    for folder, rows in new["texts"].items():
        same = sum(row == other for row, other in zip(rows, old["texts"][folder], strict=True))
        print(f"{folder}: {same} of {len(rows)} lines are the same under {old['version']} and {new['version']}")
    return int(old["texts"] != new["texts"])


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(observe(*sys.argv[2:]) if sys.argv[1] == "--observe" else main(*sys.argv[1:]))
