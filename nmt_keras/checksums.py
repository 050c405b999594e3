"""SHA-256 checksums of a model's files.

Training replaces the weights and the .tflite while others read them, so each holds its own checksum, and one rename
updates both. Files of format version 1 have none.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from nmt_keras.errors import NmtError

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
HEADER_BYTES = 512  # an HDF5 user block, which every HDF5 reader skips
CHECKSUM_LENGTH = 64


def compute_checksum(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()


def make_damage_error(path: Path, reason: str = "it does not match its checksum") -> NmtError:
    return NmtError(f"{path} is damaged: {reason}. Restore it from a copy, or train or import the model again.")


def compute_file_checksums(directory: Path, names: Iterable[str]) -> dict[str, str]:
    """Return the checksum of each file in `names` that exists."""
    return {name: compute_checksum((directory / name).read_bytes()) for name in names if (directory / name).is_file()}


def verify_files(directory: Path, expected: Mapping[str, str]) -> None:
    actual = compute_file_checksums(directory, expected)
    for name in expected:
        if name not in actual:
            raise make_damage_error(directory, f"{name} is missing")
        if actual[name] != expected[name]:
            raise make_damage_error(directory / name)


def _make_header(checksum: str) -> bytes:
    return f"nmt-keras sha256 {checksum}\n".encode().ljust(HEADER_BYTES, b"\0")


def add_weights_header(path: Path) -> None:
    """Put the checksum of a plain HDF5 file in front of it."""
    content = path.read_bytes()
    if content.startswith(HDF5_SIGNATURE):
        with path.open("wb") as file:
            file.writelines([_make_header(compute_checksum(content)), content])


def compute_verified_weights_hash(path: Path) -> "hashlib._Hash":
    """Return the hash of the HDF5 content, which the header does not change. Raise NmtError on a mismatch."""
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
        if header.startswith(HDF5_SIGNATURE):
            return hashlib.file_digest(file, lambda: hashlib.sha256(header))
        digest = hashlib.file_digest(file, "sha256")
    if header != _make_header(digest.hexdigest()):
        raise make_damage_error(path)
    return digest


def append_checksum(content: bytes) -> bytes:
    return content + compute_checksum(content).encode()


def has_valid_checksum(content: bytes) -> bool:
    """Whether `content` is an unchanged result of `append_checksum`."""
    return content[-CHECKSUM_LENGTH:] == compute_checksum(memoryview(content)[:-CHECKSUM_LENGTH]).encode()
