"""What a new user runs first."""

import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CAPTURED = {"capture_output": True, "text": True, "check": True}
pytestmark = pytest.mark.slow


def test_the_starter_model_and_the_demo_run_from_a_wheel_outside_the_checkout(tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(ROOT / "nmt_keras", source / "nmt_keras")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True)
    venv.create(environment, with_pip=True)
    subprocess.run([environment / "bin/pip", "install", "--no-deps", *source.glob("dist/*.whl")], check=True)
    # The dependencies come from this environment; its editable link to the checkout does not.
    (next(environment.glob("lib/*/site-packages")) / "dependencies.pth").write_text(site.getsitepackages()[0])
    shutil.rmtree(source)

    done = subprocess.run([environment / "bin/nmt", "translate", "Where is the station?"], cwd=tmp_path, **CAPTURED)
    assert done.stdout.startswith("Où ")
    assert len(done.stderr.splitlines()) == 1  # no .tflite had to be built

    output = subprocess.check_output([environment / "bin/nmt", "demo"], cwd=tmp_path, text=True)
    assert float(output.split("BLEU")[1].split()[0]) > 90
    assert done.stdout in output
    assert (tmp_path / "export/demo/1/saved_model.pb").exists()
    assert (tmp_path / "export/demo-tflite/model.tflite").exists()
