"""Runs in JoeyNMT's environment: averages checkpoints, and translates with them."""

import json
import subprocess
import sys
from pathlib import Path

import torch


def main(folder: str, source: str, *checkpoints: str) -> None:
    run = Path(folder)
    saved = sorted((path.stem for path in (run / "model").glob("*0.ckpt")), key=int)
    for name in checkpoints:
        last = saved[: saved.index(name) + 1]
        states = [torch.load(run / f"model/{each}.ckpt") for each in last[-max(1, len(last) // 4) :]]
        weights = [state["model_state"] for state in states]
        mean = {key: sum(each[key] for each in weights) / len(weights) for key in weights[0]}
        torch.save(states[-1] | {"model_state": mean}, run / "mean.ckpt")
        config = json.loads((run / "config.yaml").read_text())
        config["testing"]["load_model"] = str(run / "mean.ckpt")
        (run / "mean.yaml").write_text(json.dumps(config))
        with Path(source).open("rb") as lines, (run / f"model/{name}.fr").open("wb") as output:
            command = [sys.executable, "-m", "joeynmt", "translate", str(run / "mean.yaml")]
            subprocess.run(command, stdin=lines, stdout=output, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
