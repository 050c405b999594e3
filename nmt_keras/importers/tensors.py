"""A checkpoint's weights, under the names and in the layout that PyTorch gives them."""

from pathlib import Path

import numpy as np

from nmt_keras.errors import NmtError

_TORCH_NAMES = {"kernel": "weight", "gamma": "weight", "embeddings": "weight", "beta": "bias"}


class Tensors:
    def __init__(self, origin: str, by_name: dict[str, np.ndarray]) -> None:
        self.origin, self._by_name = origin, by_name

    def find(self, *names: str) -> np.ndarray | None:
        """The first that is there. What stands before a name depends on the program that saved it."""
        found = (tensor for name in names for key, tensor in self._by_name.items() if f".{key}".endswith(f".{name}"))
        return next(found, None)

    def get(self, shape: tuple[int, ...], *names: str) -> np.ndarray:
        tensor = self.find(*names)
        if tensor is None:
            raise NmtError(f"The weights of {self.origin} lack {names[0]}, which its config.json calls for.")
        if tensor.shape != shape:
            raise NmtError(f"{names[0]} of {self.origin} is {tensor.shape}, where its config.json calls for {shape}.")
        if not np.isfinite(tensor := tensor.astype(np.float32, copy=False)).all():
            raise NmtError(f"{names[0]} of {self.origin} is damaged: it holds NaN or infinity.")
        return tensor


def read_safetensors(path: Path) -> dict[str, np.ndarray]:
    import ml_dtypes  # noqa: F401  # gives NumPy bfloat16
    import safetensors.numpy

    try:
        return safetensors.numpy.load_file(path)
    except (safetensors.SafetensorError, TypeError) as error:
        raise _damaged(path, error) from None


def read_h5(path: Path) -> dict[str, np.ndarray]:
    import h5py

    tensors = {}

    def read(place: str, item: object) -> None:
        # HDF5 can point at other files, whose content would end up in the model.
        if isinstance(item, h5py.Dataset) and not item.external and not item.is_virtual:
            *owners, kind = place.removesuffix(":0").replace("_._", "/").split("/")
            tensors[".".join([*owners, _TORCH_NAMES.get(kind, kind)])] = item[()].T if kind == "kernel" else item[()]

    try:
        with h5py.File(path) as file:
            file.visititems(read)
    except OSError as error:
        raise _damaged(path, error) from None
    return tensors


def _damaged(path: Path, error: Exception) -> NmtError:
    return NmtError(f"{path} is damaged or cut short, or is only a Git LFS pointer: {error}.")
