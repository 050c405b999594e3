"""Letting LiteRT work out a loop's shapes before it runs the loop.

Where one op's shape waits for a value, LiteRT plans the memory of all later ops again, in pieces. It computes shapes
ahead of time through most ops, and these changes cover the two that it stops at.
"""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

Op = schema.BuiltinOperator
type Table = Any  # the schema types every field as optional, and the converter fills those read here


def plan_ahead(model: Table) -> None:
    for graph in model.subgraphs:
        operators: list[Table] = []
        for operator in graph.operators:
            kind, first = model.operatorCodes[operator.opcodeIndex].builtinCode, graph.tensors[operator.inputs[0]]
            if kind == Op.TOPK_V2:
                first.shapeSignature = None  # or it waits, however well the shape is known
            packs_a_shape = kind == Op.PACK and first.type == schema.TensorType.INT32 and not len(first.shape)
            operators += _as_concatenation(model, graph, operator) if packs_a_shape else [operator]
        graph.operators = operators


def _as_concatenation(model: Table, graph: Table, pack: Table) -> list[Table]:
    def new_vector(buffer: int = 0) -> int:
        graph.tensors.append(_record(schema.TensorT, shape=[1], type=schema.TensorType.INT32, buffer=buffer, name=""))
        return len(graph.tensors) - 1

    def operator(kind: int, inputs: list[int], outputs: list[int]) -> Table:
        if kind not in (code.builtinCode for code in model.operatorCodes):
            model.operatorCodes.append(_record(schema.OperatorCodeT, deprecatedBuiltinCode=kind, builtinCode=kind))
        index = [code.builtinCode for code in model.operatorCodes].index(kind)
        return _record(schema.OperatorT, opcodeIndex=index, inputs=inputs, outputs=outputs)

    model.buffers.append(_record(schema.BufferT, data=np.ones(1, "<i4").view(np.uint8)))
    one = new_vector(len(model.buffers) - 1)
    reshapes = [operator(Op.RESHAPE, [scalar, one], [new_vector()]) for scalar in pack.inputs]
    concatenation = operator(Op.CONCATENATION, [reshape.outputs[0] for reshape in reshapes], pack.outputs)
    concatenation.builtinOptionsType = schema.BuiltinOptions.ConcatenationOptions
    concatenation.builtinOptions = schema.ConcatenationOptionsT()
    return [*reshapes, concatenation]


def _record(kind: type, **fields: Any) -> Any:
    """The constructors in older LiteRT releases take no fields."""
    record = kind()
    vars(record).update(fields)
    return record
