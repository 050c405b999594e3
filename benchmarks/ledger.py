"""Each measurement is saved as it ends, and one that is saved is not made again."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "benchmarks/results/records"


def recorded(name: str, measure: Callable[[], Any]) -> Any:
    file = RESULTS / f"{name}.json"
    if not file.exists():
        print(f"Measuring {name}", flush=True)
        result = measure()
        RESULTS.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(result, indent=1) + "\n")
    return json.loads(file.read_text())


def results(pattern: str) -> dict[str, Any]:
    return {file.stem: json.loads(file.read_text()) for file in sorted(RESULTS.glob(f"{pattern}.json"))}


def fresh(run: Path) -> Path:
    """What an unfinished measurement left would be resumed, and so spoil the time."""
    shutil.rmtree(run, ignore_errors=True)
    return run
