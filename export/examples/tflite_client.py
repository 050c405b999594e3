"""Translate one sentence a line with an exported .tflite: python tflite_client.py export/demo-tflite

An app takes the same steps, with SentencePiece and LiteRT for its own platform.
"""

import json
import sys
import unicodedata
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from sentencepiece import SentencePieceProcessor

folder = Path(sys.argv[1])
manifest = json.loads((folder / "manifest.json").read_text())
source_pieces = SentencePieceProcessor(str(folder / manifest["source_tokenizer"]))
target_pieces = SentencePieceProcessor(str(folder / manifest["target_tokenizer"]))
search = Interpreter(str(folder / "model.tflite"), num_threads=1).get_signature_runner()

for line in sys.stdin:
    pieces = source_pieces.encode(unicodedata.normalize("NFC", line.strip()))
    ids = [*manifest["ids"]["source_prefix"], *pieces, manifest["ids"]["end"]]
    found = search(
        source=np.array([ids], np.int32),
        lengths=np.array([len(ids)], np.int32),
        beam=np.array(manifest["search"]["beam"], np.int32),
        n_best=np.array(1, np.int32),
    )
    print(target_pieces.decode(found["ids"][0, 0, : found["lengths"][0, 0]].tolist()))
