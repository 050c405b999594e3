"""From a checkpoint in Hugging Face's layout to an ordinary model folder."""

from pathlib import Path

from nmt_keras.card import model_card
from nmt_keras.config import SearchSettings
from nmt_keras.console import say
from nmt_keras.errors import NmtError
from nmt_keras.folder import ModelConfig, ModelFolder
from nmt_keras.importers.checkpoint import Checkpoint
from nmt_keras.importers.family import Family
from nmt_keras.importers.marian import Marian
from nmt_keras.importers.t5 import T5
from nmt_keras.runtime import load_tensorflow
from nmt_keras.text.stand_ins import rules_for
from nmt_keras.translator import Translator, load

FAMILIES: dict[str, type[Family]] = {"marian": Marian, "t5": T5}
SEARCH = SearchSettings(length_ratio=3.0, max_source_tokens=200, allow_unknown=True)


def import_model(name: str | Path, *, source: str, target: str, out: str | Path, force: bool = False) -> Translator:
    """Write the model folder `out` from an OPUS-MT or T5 model: a name on the Hugging Face hub, or a folder."""
    out = Path(out)
    if Path(name).resolve() == out.resolve():
        raise NmtError(f"{out} is the model to import, whose files this would overwrite. Choose another folder.")
    ModelFolder.check_free(out, force)
    checkpoint = Checkpoint(name)
    if checkpoint.model_type not in FAMILIES:
        raise NmtError(
            f"{name} has the architecture {checkpoint.model_type!r}. Only OPUS-MT (marian) and T5 (t5) can be imported."
        )
    family = FAMILIES[checkpoint.model_type](checkpoint)
    settings, tokenizer = family.settings(), family.tokenizer(source, target)
    if prefix := tokenizer.prefix_text:
        say(f"Each source will start with {prefix!r}.")
    tensors = checkpoint.tensors()

    load_tensorflow()
    from nmt_keras.models import Transformer

    model = Transformer(tokenizer.size, settings, "float32")
    family.fill(model, tensors)
    del tensors
    rules = rules_for(tokenizer, source, target)
    config = ModelConfig(source, target, settings, SEARCH, rules, checkpoint.model_type)
    card = model_card(config, {"model": settings, "search": SEARCH}, checkpoint.facts())
    say(f"Read {model.count_params():,} parameters. Writing {out}, with its model.tflite.")
    ModelFolder.write(out, config, tokenizer, model, card)
    return load(out)
