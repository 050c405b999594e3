"""One `model.fit`, made of the public parts."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import keras
import msgspec
import tensorflow as tf
from keras.callbacks import LambdaCallback

from nmt_keras.config import CapstoneSettings, flattened
from nmt_keras.console import say
from nmt_keras.corpus import Pair
from nmt_keras.errors import NmtError
from nmt_keras.evaluation.accuracy import accuracies
from nmt_keras.folder import ModelFolder
from nmt_keras.models import TranslationModel, build
from nmt_keras.text.training_text import as_the_model_sees
from nmt_keras.training.batches import Batches
from nmt_keras.training.board import Board, Profile
from nmt_keras.training.budget import Progress
from nmt_keras.training.checkpoints import FEWEST_VALID_PAIRS, Best, Checkpoints
from nmt_keras.training.cluster import Cluster
from nmt_keras.training.data import endless
from nmt_keras.training.fine_tuning import first_model, keep_the_better
from nmt_keras.training.hardware import Device, find_device
from nmt_keras.training.objective import Objective
from nmt_keras.training.optimizer import make_optimizer
from nmt_keras.training.preparing import prepared
from nmt_keras.training.replay import read_replay_data, report_agreement
from nmt_keras.training.reporting import ProgressDisplay, Speed
from nmt_keras.training.run_folder import BASE_WEIGHTS_FILE, CHECKPOINT_FILE, LOGS, Run
from nmt_keras.training.schedule import Schedule
from nmt_keras.training.stopping import Stopping
from nmt_keras.training.token_store import TokenStore
from nmt_keras.training.trainer import Trainer, vary_dropout
from nmt_keras.training.twins import Twins
from nmt_keras.training.validation import Validation
from nmt_keras.training.word_vectors import freeze_embeddings, start_embeddings, write_projector
from nmt_keras.translator import Translator

VALID_PAIRS = 1_024  # translated at each check
FEW_STEPS = 100
MIN_REPLAY_BATCH_TOKENS = 512
ENDLESS = 2**31 - 1


class Outcome(NamedTuple):
    facts: dict[str, str]  # for the model card
    signal: int = 0  # that stopped the run


def fit_run(run: Run, folder: ModelFolder, cluster: Cluster, started: float, profile: bool = False) -> Outcome:
    """On every machine. Only the chief validates and writes."""
    if (data := prepared(folder)) is None:
        raise NmtError(f"{folder.path} lacks the chief's prepared data. All machines need it on a shared disk.")
    (tokens, all_valid), recipe = data, run.settings.training
    device = find_device(cluster.strategy.num_replicas_in_sync)
    precision = device.precision(run.settings)
    network, optimizer = _network_and_optimizer(run, folder, tokens, precision, cluster)
    batches = Batches(tokens, folder.tokenizer, recipe.batch_tokens, run.seed, network, run.weights)
    twins = None
    if recipe.consistency or recipe.both_ways:
        twins = Twins(folder.tokenizer.ids, recipe.consistency, recipe.both_ways)
    device_tokens = batches.batch_tokens * (2 if twins else 1) // device.replicas
    passes = -(-device_tokens // recipe.device_tokens)
    base_model, replay_batches = _load_replay(run, folder, network, batches.batch_tokens, cluster)
    objective = Objective(
        recipe.label_smoothing, twins, precision == "bfloat16_products", base_model, recipe.replay_weight
    )
    trainer = Trainer(network, optimizer, objective, cluster.strategy, passes)

    progress = Progress(run.budget, batches.steps_per_epoch, started)
    valid = all_valid[:: -(-len(all_valid) // VALID_PAIRS)]
    checkpoints = Checkpoints(folder, progress, len(valid), first_model(run), base_model)
    stopping = Stopping(progress, cluster)
    checkpoints.restore(trainer)
    if (cluster.exchange(progress.step) != progress.step).any():
        raise NmtError(f"The machines see different checkpoints in {folder.path}. It must be on a shared disk.")
    vary_dropout(network, cluster.strategy)
    _announce(run, trainer, device, progress)

    callbacks = [Schedule(progress, recipe.learning_rate, recipe.warmup), stopping]
    if twins:
        callbacks.append(
            LambdaCallback(on_train_batch_begin=lambda batch, logs: trainer.fraction.assign(progress.fraction))
        )
    display = ProgressDisplay(progress)
    if cluster.is_chief:
        checkpoints.catch_up()
        logs, settings = folder.path / LOGS, {"preset": run.preset, "seed": run.seed, "budget": str(run.budget)}
        validation = Validation(
            valid,
            folder.tokenizer,
            run.scorer,
            progress,
            lambda live: Translator.of(live, folder.config, folder.tokenizer),
        )
        if run.init and not progress.step:
            if len(valid) < FEWEST_VALID_PAIRS:
                say(f"Warning: {len(valid)} pairs are too few to tell the better model. Give more as --valid.")
            checkpoints.best = _score_to_beat(validation, trainer)
        board = Board(logs, progress, validation, settings | flattened(msgspec.to_builtins(run.settings)))
        callbacks = [_Reserve(progress, validation, checks=3 if run.init else 1), *callbacks, validation, checkpoints]
        callbacks += [Speed(progress, batches.tokens_per_step), board, display, *([Profile(logs)] if profile else [])]
    if progress.fraction < 1 or not checkpoints.had_ended:

        def make_dataset(context: tf.distribute.InputContext) -> tf.data.Dataset:
            shard = progress.step, device.replicas * passes, context.num_input_pipelines, context.input_pipeline_id
            dataset = endless(batches, *shard)
            return tf.data.Dataset.zip(dataset, endless(replay_batches, *shard)) if replay_batches else dataset

        stream = cluster.strategy.distribute_datasets_from_function(make_dataset)
        try:
            with stopping.listening():
                trainer.fit(stream, steps_per_epoch=ENDLESS, shuffle=False, callbacks=callbacks, verbose=0)
        except tf.errors.ResourceExhaustedError:
            raise NmtError(
                f"The {device.name} ran out of memory. Lower training.device_tokens from "
                f"{device_tokens // passes:,}, or use a smaller preset."
            ) from None
        finally:
            display.on_train_end()

    best, epochs = checkpoints.best, progress.step / progress.steps_per_epoch
    facts = {
        "Training": f"{epochs:.1f} epochs on a {device.name}, seed {run.seed}{', unfinished' * bool(stopping.signal)}"
    }
    if best != Best():
        facts["Validation"] = (
            f"BLEU {best.bleu:.1f}, chrF {best.chrf:.1f} ({len(valid):,} pairs, greedy, step {best.step:,})"
        )
        facts["Validation"] += ", before interpolation" if base_model and best.step else ""
    if stopping.signal:
        say(f"Stopped and saved at step {progress.step:,}. The model can be used, and the same command resumes.")
    elif cluster.is_chief:
        if run.budget.minutes and progress.step < FEW_STEPS:
            say(f"Warning: only {progress.step} steps fitted in {run.budget}, too few to learn. Give more --minutes.")
        say(f"Best on validation: {facts['Validation']}. Writing model.tflite.")
        facts |= _finish(folder, all_valid)
        if run.init:
            facts = keep_the_better(run, folder, valid, facts) | report_agreement(run, folder)
    return Outcome(facts, stopping.signal)


def _network_and_optimizer(
    run: Run, folder: ModelFolder, tokens: TokenStore, precision: str, cluster: Cluster
) -> tuple[TranslationModel, keras.optimizers.Optimizer]:
    settings = run.settings
    is_scaled = precision == "mixed_float16"
    if (cluster.exchange(is_scaled) != is_scaled).any():
        raise NmtError("Only some of the machines would train in float16. Set training.precision for all of them.")
    bfloat16 = bool(cluster.exchange("bfloat16" in precision).all())  # each machine must make the same update
    keras.utils.set_random_seed(run.seed)
    with cluster.strategy.scope():
        network = build(settings.model, folder.tokenizer, "float32" if precision == "bfloat16_products" else precision)
        if settings.embeddings.frozen:
            freeze_embeddings(network)
        optimizer = make_optimizer(settings.training, clip=network.layout != "packed", bfloat16=bfloat16)
        if is_scaled:
            optimizer = keras.optimizers.LossScaleOptimizer(optimizer)
        optimizer.build(network.trainable_variables)
    if not (folder.path / CHECKPOINT_FILE).exists():
        if run.init:
            network.set_weights(ModelFolder(Path(run.init)).load_model().get_weights())
        elif settings.embeddings.vectors:
            start_embeddings(network, folder.tokenizer, tokens, settings.embeddings, run.seed)
    return network, optimizer


def _load_replay(
    run: Run, directory: ModelFolder, network: TranslationModel, batch_tokens: int, cluster: Cluster
) -> tuple[TranslationModel, Batches] | tuple[None, None]:
    """Return the frozen base model and the batches of general text, if the run has replay."""
    data = read_replay_data(directory) if run.settings.training.replay_weight else None
    if data is None or not data.train:
        return None, None
    with cluster.strategy.scope():
        base_model = directory.load_model(directory.path / BASE_WEIGHTS_FILE, network.dtype_policy.name)
    tokens = TokenStore.temporary(as_the_model_sees(data.train, directory.config.text), directory.tokenizer)
    replay_tokens = max(MIN_REPLAY_BATCH_TOKENS, batch_tokens // 2)
    return base_model, Batches(tokens, directory.tokenizer, replay_tokens, run.seed, network)


def _score_to_beat(validation: Validation, trainer: Trainer) -> Best:
    validation.set_model(trainer)
    scores = validation.scores()
    best = Best(scores["val_bleu"], scores["val_chrf"])
    say(f"Before fine-tuning, on validation: BLEU {best.bleu:.1f}, chrF {best.chrf:.1f} (greedy).")
    return best


def _finish(folder: ModelFolder, valid: Sequence[Pair]) -> dict[str, str]:
    kept, facts = folder.load_model(), {}
    if kept.layout == "padded":
        seen = as_the_model_sees(valid, folder.config.text)
        facts["Validation accuracy"] = str(accuracies(kept, folder.tokenizer, seen))
        say(f"Validation accuracy: {facts['Validation accuracy']}.")
    write_projector(kept, folder.tokenizer, folder.path / LOGS)
    folder.write_tflite()
    return facts


def _announce(run: Run, trainer: Trainer, device: Device, progress: Progress) -> None:
    model = trainer.network
    shape = model.settings
    layers = "" if isinstance(shape, CapstoneSettings) else f"{shape.encoder_layers}+{shape.decoder_layers} layers of "
    origin = f"from {Path(run.init).name}" if run.init else f"preset {run.preset}"
    say(
        f"Model: {origin}, {layers}width {shape.width}, "
        f"vocabulary {model.vocabulary_size:,}, {model.count_params():,} parameters, "
        f"dropout {shape.dropout:g}, weight decay {run.settings.training.weight_decay:g}"
    )
    passes = f", {trainer.passes} passes a step" if trainer.passes > 1 else ""
    say(f"Device: {device.name}, {device.precision(run.settings)}{passes}. Budget: {run.budget}.")
    if progress.step:
        say(f"Resuming from step {progress.step}")


class _Reserve(keras.callbacks.Callback):
    """Keeps time back for the last `checks` on the validation pairs, and the .tflite.

    Converting takes about half as long as compiling did: both grow with the graph and with a slow machine.
    """

    def __init__(self, progress: Progress, validation: Validation, checks: int) -> None:
        super().__init__()
        self.progress, self.validation, self.checks = progress, validation, checks
        self._began = self._compile_seconds = 0.0

    def on_train_begin(self, logs: object = None) -> None:
        self._began = time.monotonic()

    def on_train_batch_end(self, batch: int, logs: object = None) -> None:
        self._compile_seconds = self._compile_seconds or time.monotonic() - self._began
        validating = self.validation.seconds or self._compile_seconds / 3
        self.progress.reserved_seconds = 0.6 * self._compile_seconds + self.checks * validating + 3
