"""Training for the systems that count and do not descend: the dictionary and the phrase-based one."""

import itertools
import time

from nmt_keras import atomic
from nmt_keras.config import NeuralSettings
from nmt_keras.console import say
from nmt_keras.corpus.preparation import SpooledSplit
from nmt_keras.folder import ModelFolder
from nmt_keras.statistical.systems import train_system
from nmt_keras.text.training_text import as_the_model_sees
from nmt_keras.training.run_folder import Run
from nmt_keras.translator import load

CHECKED_PAIRS = 300
TRAINING_SHARE = 0.85  # of the time left; the rest is for saving and validating


def count_run(run: Run, folder: ModelFolder, data: SpooledSplit, started: float) -> dict[str, str]:
    """Returns facts for the model card."""
    settings, minutes = run.settings.model, run.budget.minutes
    assert not isinstance(settings, NeuralSettings)
    say(f"Model: preset {run.preset}. Device: CPU.")
    seconds = TRAINING_SHARE * (60 * minutes - (time.monotonic() - started)) if minutes else None
    pairs, valid = as_the_model_sees(itertools.chain(*data.corpora), folder.config.text), data.valid
    tuning = as_the_model_sees(valid, folder.config.text)
    labels = folder.config.source, folder.config.target
    system = train_system(settings, pairs, tuning, seconds=seconds, seed=run.seed, labels=labels)
    with atomic.new_file(folder.weights_path) as draft:
        system.save(draft)
    sources, references = zip(*valid[:: -(-len(valid) // CHECKED_PAIRS)], strict=True)
    scores = run.scorer.score(load(folder.path).translate(sources), references)
    validation = f"BLEU {scores.bleu:.1f}, chrF {scores.chrf:.1f} ({len(sources):,} pairs)"
    say(f"On validation: {validation}.")
    return {"Training": f"{system.parameters:,} table entries, seed {run.seed}", "Validation": validation}
