"""The cache of downloaded corpora."""

import os
from pathlib import Path
from typing import Any

from nmt_keras import atomic
from nmt_keras.errors import NmtError

_TIMEOUT_SECONDS = 30


def cache_folder() -> Path:
    if folder := os.environ.get("NMT_KERAS_DATA"):
        return Path(folder).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("nmt-keras") / "data"


def fetch(corpus: str, url: str, sha256: str | None = None) -> Path:
    """The cached copy of the file at `url`. A file that is already there needs no write and no network."""
    path = cache_folder() / corpus / url.rpartition("/")[2]
    if not path.is_file():
        _download(url, path, sha256)
    elif sha256 and _checksum(path) != sha256:
        raise NmtError(f"{path} does not have the published checksum. Delete it to download it again.")
    return path


def _checksum(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(url: str, path: Path, sha256: str | None) -> None:
    import requests

    by_hand = f"Try again, or save that file as {path}."
    try:
        with atomic.new_file(path) as draft:
            _stream(url, draft, path.name)
            if sha256 and _checksum(draft) != sha256:
                raise NmtError(f"What came from {url} does not have the published checksum. {by_hand}")
    except requests.RequestException as error:
        raise NmtError(f"{url} could not be downloaded: {_cause(error)}. {by_hand}") from error
    except OSError as error:
        raise NmtError(
            f"{path} cannot be written: {error.strerror}. Set NMT_KERAS_DATA to a folder that can be."
        ) from error


def _cause(error: Any) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    return f"the connection failed ({type(error).__name__})"


def _stream(url: str, draft: Path, label: str) -> None:
    import requests
    from rich import progress
    from rich.console import Console

    # Some hosts turn away the default user agent of requests.
    headers = {"User-Agent": "nmt-keras", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        # With no checksum to catch it, a sign-in page would stay in the cache as the corpus.
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise NmtError(f"{url} gave a web page in place of the file. Check the network, and try again.")
        columns = (f"Downloading {label}", progress.BarColumn(), progress.DownloadColumn())
        with progress.Progress(*columns, console=Console(stderr=True)) as bar, draft.open("wb") as file:
            task = bar.add_task(label, total=int(response.headers.get("Content-Length", 0)) or None)
            for chunk in response.iter_content(1 << 16):
                bar.advance(task, file.write(chunk))
