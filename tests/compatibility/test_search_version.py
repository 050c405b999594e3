"""A stored .tflite is reused until `search.VERSION` changes, so each version must mean one graph."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from nmt_keras import search
from nmt_keras.config import changed
from nmt_keras.exporters.tflite import convert
from nmt_keras.folder import ModelFolder

FIXTURES = Path(__file__).parent / "format-1"
SEARCH_OVERRIDES = {"recurrent-gru": {"coverage_penalty": 0.2, "length_form": "gnmt"}}
# Add an entry for a new version. Never edit an existing one.
GRAPH_FINGERPRINTS = {
    4: {
        "unfinished-run": "95508275ea6fb32a",
        "ssru": "868fbcab7ec28249",
        "recurrent-gru": "4322412c6414924f",
        "recurrent-lstm": "352669223e5b6256",
        "capstone": "5b4be0828441028b",
        "imported-marian": "dba929abbaebff06",
        "imported-t5": "7b54578924badc7b",
    },
}


def compute_graph_fingerprint(directory, search_overrides):
    """Hash the operators, connections, options and constants. Weights vary with rounding, and are left out."""
    stored = ModelFolder(directory)
    settings = changed(stored.config.search, search_overrides)
    model = schema.ModelT.InitFromPackedBuf(convert(stored.load_model(), stored.tokenizer, settings))
    records = []
    for subgraph in model.subgraphs:
        for operator in subgraph.operators:
            options = vars(operator.builtinOptions) if operator.builtinOptions else {}
            code = model.operatorCodes[operator.opcodeIndex].builtinCode
            records += [code, operator.inputs, operator.outputs, *options.values()]
        for tensor in subgraph.tensors:
            data = model.buffers[tensor.buffer].data
            if data is not None and tensor.type in (schema.TensorType.INT32, schema.TensorType.BOOL):
                records.append(data)
            elif data is not None and tensor.type == schema.TensorType.FLOAT32 and len(data) == 4:
                records.append(f"{np.frombuffer(bytes(data), np.float32)[0]:.3g}")
    return hashlib.sha256(repr([np.asarray(record).tolist() for record in records]).encode()).hexdigest()[:16]


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * bool(index)) for index, name in enumerate(GRAPH_FINGERPRINTS[4])],
)
def test_search_graph_matches_its_version(name):
    actual = compute_graph_fingerprint(FIXTURES / name, SEARCH_OVERRIDES.get(name, {}))
    assert actual == GRAPH_FINGERPRINTS.get(search.VERSION, {}).get(name), (
        f"The graph of {name} has the fingerprint {actual}. Raise search.VERSION, and add it to GRAPH_FINGERPRINTS."
    )


def test_graph_fingerprint_detects_changed_constant():
    actual = compute_graph_fingerprint(FIXTURES / "unfinished-run", {"length_margin": 11})
    assert actual != GRAPH_FINGERPRINTS[search.VERSION]["unfinished-run"]
