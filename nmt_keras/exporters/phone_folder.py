"""The .tflite with what an app needs beside it: the tokenizer's files and a manifest."""

from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras.config import SearchSettings
from nmt_keras.exporters.piece_table import SOURCE_TABLE, TARGET_TABLE, VECTORS_FILE, write_tables
from nmt_keras.folder import TFLITE_FILE, write_json
from nmt_keras.text.tokenizer import SOURCE_FILE, TARGET_FILE

if TYPE_CHECKING:
    from nmt_keras.translator import Translator


def write_phone_folder(
    folder: Path, content: bytes, translator: "Translator", search: SearchSettings, int8: bool
) -> None:
    tokenizer, config = translator.tokenizer, translator.config
    (folder / TFLITE_FILE).write_bytes(content)
    tokenizer.save(folder)
    write_tables(folder, tokenizer)
    is_joint = tokenizer.target is tokenizer.source
    manifest = {
        "source": config.source,
        "target": config.target,
        "source_tokenizer": SOURCE_FILE,
        "target_tokenizer": SOURCE_FILE if is_joint else TARGET_FILE,
        "source_pieces": SOURCE_TABLE,
        "target_pieces": SOURCE_TABLE if is_joint else TARGET_TABLE,
        "test_vectors": VECTORS_FILE,
        "signature": "serving_default",
        "ids": tokenizer.ids,
        "search": search,
        "quantization": "int8" if int8 else "none",
    }
    write_json(folder / "manifest.json", manifest)
