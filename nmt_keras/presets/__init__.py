"""Presets are TOML files here, in the form that `--config` takes."""

import io
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from nmt_keras.charsets import select_codec
from nmt_keras.config import Settings
from nmt_keras.errors import NmtError

FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob("*.toml"))


def read_changes(path: str | Path) -> dict[str, Any]:
    content = Path(path).read_bytes()
    codec, bom = select_codec(content)
    try:
        return tomllib.loads(io.TextIOWrapper(io.BytesIO(content.removeprefix(bom)), codec).read())
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise NmtError(f"{path} is not a TOML file in UTF-8 or UTF-16: {error}") from None


def preset(name: str) -> Settings:
    if name not in names():
        raise NmtError(f"There is no preset {name!r}. The presets are: {', '.join(names())}.")
    return msgspec.convert(read_changes(FOLDER / f"{name}.toml"), Settings)
