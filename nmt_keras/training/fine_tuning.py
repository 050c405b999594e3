"""Training that starts from another model: gently, and never to end below it."""

import collections
import shutil
import textwrap
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict, replace

from nmt_keras import atomic, checksums
from nmt_keras.config import NeuralSettings, Settings, changed
from nmt_keras.console import say
from nmt_keras.corpus import Pair
from nmt_keras.corpus.languages import language_of
from nmt_keras.errors import NmtError
from nmt_keras.folder import CARD_FILE, ModelFolder
from nmt_keras.text.rules import UNLABELLED
from nmt_keras.text.tokenizer import Tokenizer
from nmt_keras.training.order import Order
from nmt_keras.training.run_folder import Run
from nmt_keras.translator import load

LENGTH_LIMITS = ("length_ratio", "length_margin", "max_source_tokens")
MOST_LOST = 0.5  # of the pairs, to characters that the first model lacks
# For models that are large, and were trained without Muon. T5's weights are about ten times as large as Marian's.
IMPORTED = {
    "model.dropout": 0.1,
    "training.optimizer": "adamw",
    "training.weight_decay": 0,
    "training.consistency": 0,
    "training.batch_tokens": 1024,
}
BY_FAMILY = {
    "marian": IMPORTED | {"training.learning_rate": 5e-5},
    "t5": IMPORTED | {"training.learning_rate": 1e-3, "training.label_smoothing": 0},
}
# Replay is the regulariser. Dropout on the corpus alone would let the model tell the two apart by the noise.
REPLAY_OVERRIDES = {"model.dropout": 0, "training.consistency": 0, "training.weight_decay": 0.02}


def check_languages(order: Order, first: ModelFolder) -> None:
    known, asked = (first.config.source, first.config.target), (order.request.source, order.request.target)
    if known == UNLABELLED or [*map(language_of, known)] == [*map(language_of, asked)]:
        return
    if not order.other_languages:
        raise NmtError(
            f"{first.path} translates {' to '.join(known)}, not {' to '.join(asked)}. "
            "To start from it all the same, add --other-languages."
        )


def writable(pairs: list[tuple[str, str]], tokenizer: Tokenizer) -> list[tuple[str, str]]:
    """An imported vocabulary cannot spell in bytes, and a target that it cannot hold would teach dropping letters."""
    if not tokenizer.target.stand_ins:
        return pairs
    targets = tokenizer.target.encode_all(target for _, target in pairs)
    return [pair for pair, ids in zip(pairs, targets, strict=True) if tokenizer.ids.unknown not in ids]


def check_fit(first: ModelFolder, sample: list[tuple[str, str]], target: str) -> None:
    tokenizer = first.tokenizer
    if lost := 1 - len(writable(sample, tokenizer)) / len(sample):
        counts = collections.Counter("".join(text for _, text in sample))
        lacking = [each for each, _ in counts.most_common() if not writable([("", each)], tokenizer)]
        fault = f"{lost:.1%} of the targets have characters that {first.path} cannot write ({' '.join(lacking[:12])})"
        if lost > MOST_LOST:
            raise NmtError(f"{fault}. Start from a model that knows this script.")
        say(f"Warning: {fault}. Those pairs are left out.")
    if tokenizer.prefix_text and language_of(target) != language_of(first.config.target):
        say(f"Warning: sources still start with {tokenizer.prefix_text!r}. If it knows {target}, import it for that.")


def gentle(settings: Settings, first: ModelFolder, has_replay: bool) -> Settings:
    """The first model's shape. A lower rate, and no lessons in the other direction, keep what it knows."""
    first.trained_weights()
    if not isinstance(first.config.model, NeuralSettings) or not isinstance(settings.model, NeuralSettings):
        raise NmtError("Only a neural network can start from another one's weights.")
    if type(settings.model) is not type(first.config.model):
        raise NmtError(f"{first.path} is another kind of model. Name the --preset that it was trained with.")
    settings = replace(settings, model=replace(first.config.model, dropout=settings.model.dropout))
    usual = {"training.learning_rate": settings.training.learning_rate / 4, "training.both_ways": 0}
    return changed(settings, usual | BY_FAMILY.get(first.config.family, {}) | (REPLAY_OVERRIDES if has_replay else {}))


def first_model(run: Run) -> ModelFolder | None:
    """The model that the run started from, unless that has gone or changed since."""
    try:
        first = ModelFolder(run.init) if run.init else None
        return first if first and first.weights_hash().hexdigest() == run.init_hash else None
    except NmtError:
        return None


def copy_weights(first: ModelFolder, destination: Path) -> None:
    with atomic.new_file(destination) as draft:
        shutil.copyfile(first.weights_path, draft)
        checksums.add_weights_header(draft)


def keep_the_better(run: Run, folder: ModelFolder, valid: Sequence[Pair], facts: dict[str, str]) -> dict[str, str]:
    """Checkpoints were compared greedily and in float. This compares the two models as users run them.

    Returns the `facts` for the model card that still hold, and the outcome.
    """
    if (first := first_model(run)) is None:
        say(f"Warning: {run.init} has gone or changed since this run began, so the two cannot be compared.")
        return facts
    beam, (sources, references) = folder.config.search.beam, zip(*valid, strict=True)
    # The run widened the length limits for its corpus. The base model keeps its own, unless the user set them.
    limits = {key: getattr(first.config.search, key) for key in LENGTH_LIMITS if f"search.{key}" not in run.user_keys}
    base_search = replace(folder.config.search, **limits)
    before, after = (
        run.scorer.score(translator.translate(sources, beam), references).bleu
        for translator in (load(first.path, **asdict(base_search)), load(folder.path))
    )
    outcome = f"BLEU {before:.1f} before and {after:.1f} after ({len(valid):,} pairs, beam {beam})"
    if after < before:
        ModelFolder.write_config(folder.path, replace(folder.config, search=base_search))
        copy_weights(first, folder.weights_path)
        ModelFolder(folder.path).write_tflite()
    if first.weights_hash().digest() == folder.weights_hash().digest():
        outcome += ". It gained nothing, so these are the first model's weights"
        outcome += f", for {first.config.source} to {first.config.target}"
        facts = {name: fact for name, fact in facts.items() if not name.startswith("Validation")}
    say(f"Fine-tuning, on validation: {outcome}.")
    return facts | {"Fine-tuning": outcome}


def first_card(run: Run) -> str:
    """For the end of the new card: the first model's credits and terms still hold."""
    if not run.init:
        return ""
    first = first_model(run)
    card = (first.path / CARD_FILE).read_text("utf-8") if first and (first.path / CARD_FILE).is_file() else ""
    quoted = textwrap.indent(f"{Path(run.init).name}\n\n{card}", "    ")
    return f"\n## The model that it started from\n\n{quoted}"
