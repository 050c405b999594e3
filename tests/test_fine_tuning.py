import itertools
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nmt_keras
from nmt_keras import NmtError
from nmt_keras.corpus import Pair
from nmt_keras.folder import ModelFolder
from nmt_keras.training import fine_tuning
from nmt_keras.training.run_folder import stored_run

LANGUAGES = {"source": "en", "target": "fr"}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def house_style(pairs):
    return [Pair(source, target.replace(" un ", " le ").replace(".", " oui.")) for source, target in pairs]


def test_another_pair_of_languages_is_refused(run, pairs, tmp_path):
    with pytest.raises(NmtError, match=r"translates en to fr, not fr to en.*--other-languages"):
        nmt_keras.train(pairs, source="fr", target="en", out=tmp_path / "run", init=run)
    assert not list(tmp_path.iterdir())


def test_a_run_is_not_resumed_from_a_first_model_that_has_changed(run, pairs, tmp_path):
    out = shutil.copytree(run, tmp_path / "run")
    stored_run(out).changed(init=str(run), init_hash="of earlier weights").save(out)
    with pytest.raises(NmtError, match="as it was, not as it is now"):
        nmt_keras.train(pairs, out=out, init=run, **LANGUAGES)


@pytest.mark.slow
def test_it_learns_a_house_style_and_leaves_the_first_model_alone(run, pairs, unseen, tmp_path, capfd):
    first, valid = contents(run), house_style(unseen)
    options = {"source": "en-GB", "target": "fra", "epochs": 12, "init": run, "valid": valid}
    tuned = nmt_keras.train(house_style(pairs[:1000]), out=tmp_path, **options)
    before, after = map(float, re.search(r"BLEU (\S+) before and (\S+) after", capfd.readouterr().err).groups())
    assert after > before + 10
    assert nmt_keras.evaluate(tuned, valid).bleu == pytest.approx(after, abs=0.06)
    assert contents(run) == first
    assert (tmp_path / "tokenizer.model").read_bytes() == first[Path("tokenizer.model")]


@pytest.mark.slow
def test_bad_pairs_leave_the_first_models_weights(run, pairs, unseen, tmp_path, capfd):
    wrong = [Pair(pair.source, other.target) for pair, other in itertools.pairwise(pairs[:1000])]
    options = {"source": "en", "target": "de", "other_languages": True, "settings": {"training.learning_rate": 0.05}}
    tuned = nmt_keras.train(wrong, out=tmp_path, epochs=2, init=run, valid=unseen[:20], **options)
    assert "It gained nothing" in capfd.readouterr().err
    assert tuned.weights.identity() == nmt_keras.load(run).weights.identity()
    assert tuned.config.target == "de"


@pytest.mark.slow
def test_a_model_that_is_worse_at_the_end_gives_way_to_the_first(run, translator, unseen, sources, tmp_path, capfd):
    worse = ModelFolder(shutil.copytree(run, tmp_path / "run"))
    model = worse.load_model()
    model.set_weights([weight / 2 for weight in model.get_weights()])
    worse.save_weights(model)
    worse.write_tflite()
    record = stored_run(run).changed(init=str(run), init_hash=translator.weights.identity())
    facts = fine_tuning.keep_the_better(record, worse, unseen, {"Validation": "of the weights that go"})
    assert list(facts) == ["Fine-tuning"] and "gained nothing" in facts["Fine-tuning"]
    assert nmt_keras.load(worse.path).translate(sources) == translator.translate(sources)
    assert "out of date" not in capfd.readouterr().err
    assert not fine_tuning.keep_the_better(record.changed(init_hash="another"), worse, unseen, {})


@pytest.mark.slow
@pytest.mark.parametrize("heading", ["Distillation", "Back-translation"])
def test_a_documented_recipe_runs(run, pairs, unseen, tmp_path, heading):
    page = (Path(__file__).parent.parent / "docs/fine-tuning.md").read_text("utf-8")
    script = re.search(rf"## {heading}\n.*?```\n(.*?)```", page, re.DOTALL)[1]
    toy = "--epochs 8 --set model.width=64 --set model.encoder_layers=1 --set training.learning_rate=0.01"
    script = re.sub(r"--minutes \d+", toy, script.replace("models/enfr", str(run)))
    for name, part in (("pairs.tsv", pairs[:2000]), ("valid.tsv", pairs[2000:2100])):
        (tmp_path / name).write_text("".join(f"{source}\t{target}\n" for source, target in part), "utf-8")
    for side, name in enumerate(("more.en", "more.fr")):
        (tmp_path / name).write_text("".join(f"{pair[side]}\n" for pair in pairs[3000:]), "utf-8")
    define = f'nmt() {{ "{sys.executable}" -m nmt_keras "$@"; }}\n'
    subprocess.run(["bash", "-e", "-o", "pipefail", "-c", define + script], cwd=tmp_path, check=True)
    result = tmp_path / re.findall(r"--out (\S+)", script)[-1]
    assert stored_run(result).pairs > 3000
    assert nmt_keras.evaluate(nmt_keras.load(result), unseen).bleu > 50


@pytest.mark.slow
def test_fallback_to_the_base_model_keeps_the_users_search_settings(run, pairs, unseen, tmp_path, monkeypatch):
    def keep_bad_weights(self):
        return self.progress.step > 0

    monkeypatch.setattr(nmt_keras.callbacks.Checkpoints, "_has_weights_to_keep", keep_bad_weights)
    wrong = [Pair(pair.source, f"{other.target} " * 3) for pair, other in itertools.pairwise(pairs[:300])]
    search = {"search.length_penalty": 0.0, "search.max_source_tokens": 99}
    settings = search | {"training.learning_rate": 0.05, "training.replay_weight": 0}
    tuned = nmt_keras.train(wrong, out=tmp_path, epochs=2, init=run, valid=unseen[:40], settings=settings, **LANGUAGES)
    base = nmt_keras.load(run, length_penalty=0.0, max_source_tokens=99)
    assert tuned.weights.identity() == base.weights.identity()
    assert tuned.config.search == base.config.search
    card = (tmp_path / "README.md").read_text("utf-8").partition("## The model that it started from")[0]
    for key, value in (search | {"search.length_ratio": base.config.search.length_ratio}).items():
        assert f"{key} = {value}\n" in card
