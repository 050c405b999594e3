"""Size and regularisation that follow the corpus and the budget."""

from collections.abc import Iterable

from nmt_keras.config import CapstoneSettings, NeuralSettings, Settings, TransformerSettings, changed
from nmt_keras.cores import has_bfloat16
from nmt_keras.presets import preset
from nmt_keras.training.budget import Budget

BYTES_PER_TOKEN = 4
# Rough guesses at target tokens a second, on two cores and on a GPU. Only the choice rests on them.
SPEEDS = {"tiny": (8_000, 150_000), "mobile": (9_000, 150_000), "small": (1_800, 80_000), "base": (300, 25_000)}
OTHER_SPEEDS = (6_000, 60_000)
BFLOAT16_GAIN = 2.5  # of a CPU that has it, over the one of those guesses
# A larger model pays when it has this many target tokens in the corpus, and reads this many in all.
NEEDS = {"base": (40e6, 400e6), "small": (2e6, 30e6)}
WIDER_FROM = 200_000  # target tokens
TWINS_FROM = 60  # passes
# Twins take over some of dropout's work, and make a model prefer short translations.
WITH_TWINS = {
    "training.consistency": 1.5,
    "training.both_ways": 0.35,
    "model.dropout": 0.15,
    "search.length_penalty": 1.5,
}


def fixed_precision(settings: Settings) -> str | None:
    """The precision, unless the hardware decides it."""
    if settings.training.precision != "auto":
        return settings.training.precision
    # Sixteen bits cannot tell a capstone model's raw word ids apart.
    return "float32" if isinstance(settings.model, CapstoneSettings) else None


def cpu_precision(settings: Settings) -> str:
    return fixed_precision(settings) or ("bfloat16_products" if has_bfloat16() else "float32")


def choose(
    pairs: Iterable[tuple[str, str]], budget: Budget, gpu: bool, name: str | None = None, bfloat16: bool = False
) -> tuple[str, Settings]:
    """A preset (the one named, if any), regularised for how often it will see each pair."""
    tokens = sum(len(target.encode()) / BYTES_PER_TOKEN + 1 for _, target in pairs)

    def passes(size: str) -> float:
        speed = SPEEDS.get(size, OTHER_SPEEDS)[gpu] * (BFLOAT16_GAIN if bfloat16 and not gpu else 1)
        return budget.epochs or 60 * (budget.minutes or 0) * speed / tokens

    suited = (size for size, (held, read) in NEEDS.items() if tokens >= held and passes(size) * tokens >= read)
    chosen = name or next(suited, "tiny")
    if not isinstance(preset(chosen).model, NeuralSettings):
        return chosen, preset(chosen)
    repeats = passes(chosen)
    is_short = repeats < (8 if budget.minutes else 3)
    dropout, decay = (0.0, 0.02) if is_short else (0.1, 0.05) if repeats < 12 else (0.2, 0.2)
    changes: dict[str, float] = {"model.dropout": dropout, "training.weight_decay": decay}
    if chosen == "base" and repeats * tokens < NEEDS["base"][1]:  # the paper's batches would leave too few updates
        changes["training.batch_tokens"] = 8192
    if repeats >= TWINS_FROM and tokens >= WIDER_FROM and isinstance(preset(chosen).model, TransformerSettings):
        changes |= WITH_TWINS
    if name is None and chosen == "tiny":
        if is_short:  # more updates gain more than depth
            changes |= {"model.decoder_layers": 2, "training.batch_tokens": 1536}
        elif repeats >= 12 and tokens >= WIDER_FROM:
            changes["model.feed_forward"] = 512
    return chosen, changed(preset(chosen), changes)
