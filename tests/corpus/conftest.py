import pytest


@pytest.fixture(autouse=True)
def own_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NMT_KERAS_DATA", str(tmp_path / "cache"))


@pytest.fixture
def write(tmp_path):
    """Write a file in the working folder, byte for byte, and return its name."""

    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write
