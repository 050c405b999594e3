"""A translator's weights, on disk or in memory, and the engines that run them as they are now."""

import functools
import hashlib
from typing import TYPE_CHECKING

from nmt_keras.card import model_card
from nmt_keras.checksums import has_valid_checksum
from nmt_keras.engines.base import Engine
from nmt_keras.errors import NmtError
from nmt_keras.folder import CARD_FILE, ModelConfig, ModelFolder
from nmt_keras.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from nmt_keras.engines.inspector import Inspector
    from nmt_keras.engines.statistical import StatisticalEngine
    from nmt_keras.models import TranslationModel


class Weights:
    def __init__(self, origin: "TranslationModel | ModelFolder", tokenizer: Tokenizer, config: ModelConfig) -> None:
        self.tokenizer, self.config = tokenizer, config
        self.folder = origin if isinstance(origin, ModelFolder) else None
        self._model = None if isinstance(origin, ModelFolder) else origin
        self._saved_digest: bytes | None = None
        self._converted: tuple[bytes, Engine] | None = None

    def current(self) -> "Weights":
        """These, or the new ones that their folder has been given, unless these have changed in memory too."""
        if self.folder and self.folder.has_new_weights() and self._is_as_saved():
            folder = ModelFolder(self.folder.path, self.folder.search_changes)
            return Weights(folder, folder.tokenizer, folder.config)
        return self

    @property
    def model(self) -> "TranslationModel":
        if self._model is None:
            assert self.folder is not None
            self._model = self.folder.load_model()
        return self._model

    def trained_model(self) -> "TranslationModel":
        if not self.folder and not self.model.is_trained():
            raise NmtError("The model has no trained weights. Call `fit` first.")
        return self.model

    def lent_model(self) -> "TranslationModel":
        """For a caller who may change it. From then on, each translation first checks whether they have."""
        if self.folder and self._saved_digest is None:
            self._saved_digest = self.digest()
        return self.model

    def saved_tflite(self) -> bytes | None:
        """The folder's int8 file, unless the weights have changed in memory."""
        return self.folder.tflite() if self.folder and self.folder.is_neural and self._is_as_saved() else None

    def card(self) -> str:
        """The folder's model card, unless its scores are no longer these weights'."""
        if self.folder and self._is_as_saved() and (self.folder.path / CARD_FILE).is_file():
            return (self.folder.path / CARD_FILE).read_text("utf-8")
        return model_card(self.config, {"model": self.config.model, "search": self.config.search}, {})

    def engine(self, name: str | None) -> "Engine | StatisticalEngine":
        if self.statistical:
            return self.statistical
        if name != "tensorflow" and self._is_as_saved():
            return self._saved_engine
        if name != "litert":
            return self._live_engine
        from nmt_keras.engines.litert import LiteRtEngine
        from nmt_keras.exporters.tflite import convert

        digest = self.digest()
        if self._converted is None or self._converted[0] != digest:
            self._converted = digest, LiteRtEngine(convert(self.model, self.tokenizer, self.config.search))
        return self._converted[1]

    @functools.cached_property
    def statistical(self) -> "StatisticalEngine | None":
        if self.folder is None or self.folder.is_neural:
            return None
        from nmt_keras.engines.statistical import StatisticalEngine

        return StatisticalEngine(self.folder)

    @functools.cached_property
    def inspector(self) -> "Inspector":
        model = self.model
        from nmt_keras.engines.inspector import Inspector

        return Inspector(model, self.tokenizer.ids, self.config.search)

    @functools.cached_property
    def _saved_engine(self) -> Engine:
        from nmt_keras.engines.litert import LiteRtEngine

        assert self.folder is not None
        content = self.folder.tflite()
        try:
            engine = LiteRtEngine(content)
            if not self.config.checksums and not has_valid_checksum(content):
                engine.search([self.tokenizer.framed([])], beam=1)  # some damage shows only when the graph runs
            return engine
        except (ValueError, RuntimeError):  # the only sign of damage in a file of format 1
            return LiteRtEngine(self.folder.tflite(require_checksum=True))

    @functools.cached_property
    def _live_engine(self) -> Engine:
        model = self.model
        from nmt_keras.engines.tensorflow import TensorFlowEngine
        from nmt_keras.search.decoding import decoding

        return TensorFlowEngine(decoding(model, self.tokenizer, self.config.search))

    def _is_as_saved(self) -> bool:
        return self.folder is not None and (self._saved_digest is None or self.digest() == self._saved_digest)

    def digest(self) -> bytes:
        digest = hashlib.sha256()
        for weight in self.model.get_weights():
            digest.update(weight.tobytes())
        return digest.digest()

    def identity(self) -> str:
        """Equal for the same weights, and found without TensorFlow for those in a folder."""
        return self.folder.weights_hash().hexdigest() if self.folder and self._is_as_saved() else self.digest().hex()
