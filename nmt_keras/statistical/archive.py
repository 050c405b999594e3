"""A system as one .npz file: arrays, and JSON for the rest. Nothing is pickled."""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from nmt_keras.errors import NmtError

VERSION = 1


def write(path: Path, values: Mapping[str, Any], **records: Any) -> None:
    """`records` are named tuples of arrays. A field is read back as `record.field`."""
    arrays = {f"{name}.{field}": array for name, each in records.items() for field, array in each._asdict().items()}
    text = json.dumps({"version": VERSION, **values}).encode()
    with path.open("wb") as file:
        np.savez_compressed(file, json=np.frombuffer(text, np.uint8), **arrays)


def read[Built](path: Path, build: Callable[[Mapping[str, Any]], Built]) -> Built:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            content = {**arrays, **json.loads(arrays["json"].tobytes())}
        if content["version"] == VERSION:
            return build(content)
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise NmtError(
            f"{path} is missing, damaged or holds another kind of system. Copy the model again, or train it again."
        ) from error
    raise NmtError(
        f"{path} has format {content['version']}, and this version reads format {VERSION}. "
        "Upgrade nmt-keras, or train the model again."
    )


def record(content: Mapping[str, Any], name: str, kind: Any) -> Any:
    return kind(*(content[f"{name}.{field}"] for field in kind._fields))
