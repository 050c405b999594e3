"""The model folder: settings, tokenizer, weights and the .tflite made from them. Nothing in it is code."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import platformdirs

from nmt_keras import atomic, checksums, search, starter
from nmt_keras.config import ModelSettings, NeuralSettings, SearchSettings, Section, Settings, changed
from nmt_keras.console import native_logs_hidden, say
from nmt_keras.errors import NmtError, report_full_disk
from nmt_keras.runtime import load_tensorflow
from nmt_keras.text.rules import TextRules
from nmt_keras.text.tokenizer import SETTINGS_FILE, SOURCE_FILE, TARGET_FILE, Tokenizer

if TYPE_CHECKING:
    import numpy as np

    from nmt_keras.models import TranslationModel

FORMAT_VERSION = 2
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.weights.h5"
TABLES_FILE = "tables.npz"  # in place of weights, for a system that is not neural
TFLITE_FILE = "model.tflite"
CARD_FILE = "README.md"
RUN_FILE = "run.json"  # only in a run folder
SOURCES_FILE = "sources.hashes"  # likewise: eight bytes for each training pair
TOKENIZER_FILES = (SOURCE_FILE, TARGET_FILE, SETTINGS_FILE)
MODEL_FILES = (WEIGHTS_FILE, TABLES_FILE, TFLITE_FILE, CARD_FILE, CONFIG_FILE, *TOKENIZER_FILES)


class ModelConfig(Section, frozen=True):
    source: str
    target: str
    model: ModelSettings
    search: SearchSettings
    text: TextRules
    family: str = ""  # of a model that was imported, or fine-tuned from one
    checksums: dict[str, str] = msgspec.field(default_factory=dict)  # of the tokenizer's files; none in format 1
    format_version: int = FORMAT_VERSION


class _Version(msgspec.Struct):
    format_version: int


def write_json(path: Path, value: object) -> None:
    atomic.write_bytes(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def read_versioned[Record](path: Path, kind: type[Record]) -> Record:
    try:
        version = msgspec.json.decode(path.read_bytes(), type=_Version).format_version
        if version > FORMAT_VERSION:
            raise NmtError(f"{path.parent} has format version {version}. Upgrade nmt-keras to open it.")
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise NmtError(f"{path} is damaged, or is not from nmt-keras (see `nmt import`): {error}.") from None


class ModelFolder:
    def __init__(self, path: str | Path, search_changes: Mapping[str, Any] | None = None, watch: bool = True) -> None:
        self.path, self.search_changes, self._watched = starter.located(path).absolute(), search_changes or {}, watch
        config_file = self.path / CONFIG_FILE
        if not config_file.is_file():
            raise NmtError(
                f"{path} is not a model folder: it has no {CONFIG_FILE}. `nmt train` or `nmt import` makes one."
            )
        self.config = read_versioned(config_file, ModelConfig)
        usable = Settings(self.config.model, search=changed(self.config.search, self.search_changes))
        self.config = msgspec.structs.replace(self.config, search=usable.search)
        checksums.verify_files(self.path, self.config.checksums)
        self.tokenizer = Tokenizer.load(self.path)
        self.is_neural = isinstance(self.config.model, NeuralSettings)
        self.weights_path = self.path / (WEIGHTS_FILE if self.is_neural else TABLES_FILE)
        self._opened = self._weights_version()

    def _weights_version(self) -> tuple[int, int] | None:
        try:
            facts = self.weights_path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return facts.st_ino, facts.st_mtime_ns

    def has_new_weights(self) -> bool:
        """Whether training or saving has replaced them since the folder was opened."""
        return self._watched and self._weights_version() not in (None, self._opened)

    @staticmethod
    def describe(path: Path, config: ModelConfig, tokenizer: Tokenizer) -> None:
        """Write all that a folder needs except its weights."""
        tokenizer.save(path)
        ModelFolder.write_config(path, config)

    @staticmethod
    def write_config(path: Path, config: ModelConfig) -> None:
        """Write `config` in the current format, with the checksums of the tokenizer in `path`."""
        current = {
            "checksums": checksums.compute_file_checksums(path, TOKENIZER_FILES),
            "format_version": FORMAT_VERSION,
        }
        write_json(path / CONFIG_FILE, msgspec.structs.replace(config, **current))

    @staticmethod
    def check_free(path: Path, force: bool) -> None:
        """Before `write`. Only `force` lets it replace files."""
        if path.exists() and not path.is_dir():
            raise NmtError(f"{path} is a file. Give a folder.")
        if (path / RUN_FILE).exists():
            raise NmtError(f"{path} is a training run, which saving would spoil. Choose another folder.")
        if not force and (taken := [name for name in MODEL_FILES if atomic.has_content(path / name)]):
            raise NmtError(
                f"Saving would replace {', '.join(taken)} in {path}. Choose another path, or use --force (force=True)."
            )

    @staticmethod
    def write(path: Path, config: ModelConfig, tokenizer: Tokenizer, model: "TranslationModel", card: str) -> None:
        with report_full_disk(path), atomic.new_folder(path) as draft, native_logs_hidden():
            ModelFolder.describe(draft, config, tokenizer)
            folder = ModelFolder(draft)
            folder.save_weights(model)
            folder.write_tflite()
            (draft / CARD_FILE).write_text(card, "utf-8")
            for name in MODEL_FILES:  # of another kind of model
                if not (draft / name).exists():
                    (path / name).unlink(missing_ok=True)

    def trained_weights(self) -> Path:
        path = self.weights_path
        if not path.is_file():
            raise NmtError(f"{self.path} has no trained weights. Run its `nmt train` command to the end.")
        return path

    def save_weights(self, model: "TranslationModel", values: "list[np.ndarray] | None" = None) -> None:
        """Write the weights of `model`, or `values` in their place."""
        with atomic.new_file(self.weights_path) as draft:
            # HDF5 crashes the process on a full disk, so the room is tried first.
            draft.write_bytes(bytes(4 * model.count_params() + 16_000 * len(model.weights)))
            # A fresh copy leaves out the optimizer's state, which would triple the file.
            copy = model.float32_copy()
            if values is not None:
                copy.set_weights(values)
            copy.save_weights(draft)
            checksums.add_weights_header(draft)

    def load_model(self, weights_path: Path | None = None, dtype: str = "float32") -> "TranslationModel":
        """Build the Keras model, with the directory's weights or with those in `weights_path`."""
        weights = weights_path or self.trained_weights()
        if not self.is_neural:
            raise NmtError(f"{self.path} is no neural network. It translates, but has no Keras model and no exports.")
        checksums.compute_verified_weights_hash(weights)
        load_tensorflow()
        from nmt_keras.models import build

        model = build(self.config.model, self.tokenizer, dtype)
        try:
            model.load_weights(weights)
        except (OSError, ValueError, KeyError, RuntimeError, TypeError) as error:  # h5py raises them all
            reason = str(error).splitlines()[0]
            raise NmtError(f"{weights} is damaged or does not match {CONFIG_FILE}: {reason}") from None
        return model

    def tflite(self, require_checksum: bool = False) -> bytes:
        """The int8 search for the current weights. A missing, stale or damaged one is rebuilt in the user's cache."""
        stamp, stored = self._stamp(), self.path / TFLITE_FILE
        cached = platformdirs.user_cache_path("nmt-keras") / "tflite" / f"{stamp.decode()}.tflite"
        for path in filter(Path.is_file, (stored, cached)):
            content = path.read_bytes()
            if content.endswith(stamp) and path == stored and not require_checksum:  # format 1
                return content
            if content.endswith(stamp, 0, -checksums.CHECKSUM_LENGTH) and checksums.has_valid_checksum(content):
                return content
        say(f"{stored} is missing, damaged or out of date for these settings. Building one in {cached.parent}.")
        with report_full_disk(cached.parent):
            return self.write_tflite(cached)

    def write_tflite(self, path: Path | None = None) -> bytes:
        model = self.load_model()
        from nmt_keras.exporters.tflite import convert

        # A FlatBuffer ignores what follows it.
        content = checksums.append_checksum(convert(model, self.tokenizer, self.config.search) + self._stamp())
        atomic.write_bytes(path or self.path / TFLITE_FILE, content)
        return content

    def weights_hash(self) -> "hashlib._Hash":
        if self.is_neural:
            return checksums.compute_verified_weights_hash(self.trained_weights())
        return hashlib.sha256(self.trained_weights().read_bytes())

    def _stamp(self) -> bytes:
        digest = self.weights_hash()
        built_in = changed(self.config.search, {"beam": SearchSettings().beam})  # the beam is an input of the graph
        digest.update(msgspec.json.encode((search.VERSION, self.config.model, built_in, self.tokenizer.ids)))
        return digest.hexdigest().encode()
