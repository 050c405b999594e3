"""TensorFlow's C++ session loader, which TensorFlow Serving uses, through the C API."""

import ctypes
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers the tokenizer's ops)
from tensorflow.core.protobuf import saved_model_pb2

LIBRARY = Path(tf.__file__).parent / "libtensorflow_cc.so.2"
STRING_BYTES = 24  # of a TF_TString


class _Output(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


_PROTOTYPES = {
    "NewStatus": (c_void_p,),
    "GetCode": (c_int, c_void_p),
    "Message": (c_char_p, c_void_p),
    "NewGraph": (c_void_p,),
    "NewSessionOptions": (c_void_p,),
    "SetConfig": (None, c_void_p, c_char_p, c_size_t, c_void_p),
    "LoadSessionFromSavedModel": (c_void_p, c_void_p, c_void_p, c_char_p, POINTER(c_char_p), c_int, *[c_void_p] * 3),
    "GraphOperationByName": (c_void_p, c_void_p, c_char_p),
    "AllocateTensor": (c_void_p, c_int, POINTER(c_int64), c_int, c_size_t),
    "DeleteTensor": (None, c_void_p),
    "TensorData": (c_void_p, c_void_p),
    "TensorType": (c_int, c_void_p),
    "NumDims": (c_int, c_void_p),
    "Dim": (c_int64, c_void_p, c_int),
    "StringInit": (None, c_void_p),
    "StringCopy": (None, c_void_p, c_char_p, c_size_t),
    "StringGetDataPointer": (c_void_p, c_void_p),
    "StringGetSize": (c_size_t, c_void_p),
    "SessionRun": (None, *[c_void_p] * 4, c_int, c_void_p, c_void_p, c_int, c_void_p, c_int, c_void_p, c_void_p),
}


def meta_graph(folder):
    (graph,) = saved_model_pb2.SavedModel.FromString((Path(folder) / "saved_model.pb").read_bytes()).meta_graphs
    return graph


class Session:
    def __init__(self, folder, **config):
        self.c = c = ctypes.CDLL(str(LIBRARY))
        for name, (result, *arguments) in _PROTOTYPES.items():
            function = getattr(c, f"TF_{name}")
            function.restype, function.argtypes = result, arguments
        self.signatures, self.graph, options = (
            meta_graph(folder).signature_def,
            c.TF_NewGraph(),
            c.TF_NewSessionOptions(),
        )
        proto, tags = tf.compat.v1.ConfigProto(**config).SerializeToString(), (c_char_p * 1)(b"serve")
        self._checked(c.TF_SetConfig, options, proto, len(proto))
        self.session = self._checked(
            c.TF_LoadSessionFromSavedModel, options, None, bytes(folder), tags, 1, self.graph, None
        )

    def run(self, texts, signature="serving_default"):
        """From a list of bytes to each output, as nested lists."""
        c, definition, count = self.c, self.signatures[signature], len(texts)
        tensor = c.TF_AllocateTensor(tf.string.as_datatype_enum, (c_int64 * 1)(count), 1, count * STRING_BYTES)
        for row, text in enumerate(texts):
            cell = c.TF_TensorData(tensor) + row * STRING_BYTES
            c.TF_StringInit(cell)
            c.TF_StringCopy(cell, text, len(text))
        names = list(definition.outputs)
        feeds, fetches = self._ends([definition.inputs["text"]]), self._ends([definition.outputs[n] for n in names])
        inputs, results = (c_void_p * 1)(tensor), (c_void_p * len(names))()
        self._checked(
            c.TF_SessionRun, self.session, None, feeds, inputs, 1, fetches, results, len(names), None, 0, None
        )
        outputs = dict(zip(names, map(self._values, results), strict=True))
        for each in (tensor, *results):
            c.TF_DeleteTensor(each)
        return outputs

    def _ends(self, tensors):
        places = [tensor.name.split(":") for tensor in tensors]
        found = [_Output(self.c.TF_GraphOperationByName(self.graph, name.encode()), int(at)) for name, at in places]
        return (_Output * len(found))(*found)

    def _values(self, tensor):
        c = self.c
        shape, dtype = (
            [c.TF_Dim(tensor, axis) for axis in range(c.TF_NumDims(tensor))],
            tf.as_dtype(c.TF_TensorType(tensor)),
        )
        data, size = c.TF_TensorData(tensor), int(np.prod(shape))
        if dtype != tf.string:
            return (
                np.frombuffer(ctypes.string_at(data, size * dtype.size), dtype.as_numpy_dtype).reshape(shape).tolist()
            )
        cells = (data + at * STRING_BYTES for at in range(size))
        texts = [ctypes.string_at(c.TF_StringGetDataPointer(cell), c.TF_StringGetSize(cell)).decode() for cell in cells]
        return np.array(texts, object).reshape(shape).tolist()

    def _checked(self, function, *arguments):
        status = self.c.TF_NewStatus()
        result = function(*arguments, status)
        if self.c.TF_GetCode(status):
            raise RuntimeError(self.c.TF_Message(status).decode())
        return result
