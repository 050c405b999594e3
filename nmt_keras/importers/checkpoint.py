"""A model's files, in a folder or on the hub. Only data is read: no code, and no pickle."""

import re
from pathlib import Path

import huggingface_hub
import msgspec

from nmt_keras.errors import NmtError
from nmt_keras.importers.tensors import Tensors, read_h5, read_safetensors

CONFIG = "config.json"
SMALL_FILES = (CONFIG, "README.md", "tokenizer_config.json", "vocab.json", "source.spm", "target.spm", "spiece.model")
WEIGHTS = {  # a large model comes in several parts
    "model.safetensors": read_safetensors,
    "model-?????-of-?????.safetensors": read_safetensors,
    "tf_model.h5": read_h5,
    "tf_model-?????-of-?????.h5": read_h5,
}


class _Kind(msgspec.Struct):
    model_type: str


class Checkpoint:
    def __init__(self, name: str | Path) -> None:
        self.name, self.is_local = str(name), Path(name).is_dir()
        self.folder = Path(name) if self.is_local else self._download(*SMALL_FILES)
        self.model_type = self.json(CONFIG, _Kind).model_type

    def _download(self, *patterns: str, revision: str | None = None) -> Path:
        try:
            return Path(huggingface_hub.snapshot_download(self.name, revision=revision, allow_patterns=list(patterns)))
        except Exception as error:  # its HTTP library, and so its errors, differ from release to release
            reason = " ".join(str(error.__cause__ or error).split())
            raise NmtError(f"{self.name} is no folder, and could not be downloaded from the hub: {reason}") from None

    def read(self, file: str) -> bytes:
        if not (self.folder / file).is_file():
            raise NmtError(f"{self.name} has no {file}. Give a whole model in Hugging Face's layout.")
        return (self.folder / file).read_bytes()

    def json[Record](self, file: str, kind: type[Record]) -> Record:
        try:
            return msgspec.json.decode(self.read(file).decode("utf-8-sig"), type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise NmtError(f"The {file} of {self.name} cannot be used: {error}.") from None

    def has(self, file: str) -> bool:
        return (self.folder / file).is_file()

    def tensors(self) -> Tensors:
        for pattern, read in WEIGHTS.items():
            if not self.is_local:
                self._download(pattern, revision=self.folder.name)
            if files := sorted(self.folder.glob(pattern)):
                return Tensors(self.name, {name: tensor for file in files for name, tensor in read(file).items()})
        raise NmtError(
            f"{self.name} has no model.safetensors or tf_model.h5. A pytorch_model.bin is a pickle, which can run "
            "code, and is not read. If you trust it, load it with transformers and call `save_pretrained`."
        )

    def facts(self) -> dict[str, str]:
        """For the model card."""
        card = self.read("README.md").decode(errors="replace") if self.has("README.md") else ""
        licence = re.search(r"^license: *(\S+)", card, re.MULTILINE)
        origin = self.folder.resolve().name if self.is_local else f"{self.name}, revision {self.folder.name}"
        return {"Imported from": origin, "Licence": licence[1] if licence else "not stated; ask its makers"}
