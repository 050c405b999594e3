import fnmatch
import json
import pickle
import shutil
from pathlib import Path

import h5py
import huggingface_hub
import numpy as np
import pytest

import nmt_keras
from nmt_keras import NmtError
from nmt_keras.corpus import Pair
from nmt_keras.importers import FAMILIES
from nmt_keras.importers.checkpoint import Checkpoint
from nmt_keras.importers.tensors import read_h5
from nmt_keras.training.fine_tuning import writable

HERE = Path(__file__).parent


def refusal(folder, source="en", target="fr"):
    out = folder.parent / "out"
    with pytest.raises(NmtError) as caught:
        nmt_keras.import_model(folder, source=source, target=target, out=out)
    assert not out.exists()
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("marian", {"model_type": "m2m_100"}, "the architecture 'm2m_100'"),
        ("marian", {"share_encoder_decoder_embeddings": False}, "a vocabulary for each side"),
        ("marian", {"activation_function": "mish"}, "the activation 'mish'"),
        ("marian", {"encoder_layers": 3}, "lack encoder.layers.2"),
        ("marian", {"vocab_size": 20}, "does not fit its config.json"),
        ("marian", {"d_model": "wide"}, "config.json"),
        ("t5", {"feed_forward_proj": "gated-gelu"}, "gated-gelu layers, as in T5 1.1 and Flan-T5"),
        ("t5", {"d_ff": 48}, "calls for (48, 16)"),
        ("t5", {"num_layers": 1, "num_decoder_layers": 1}, "more layers"),
    ],
)
def test_what_cannot_be_imported_is_refused_by_name(copy_of, name, changes, message):
    assert message in refusal(copy_of(name, **changes))


@pytest.mark.parametrize("file", ["config.json", "vocab.json", "source.spm", "model.safetensors"])
def test_a_missing_or_damaged_file_is_named(copy_of, file):
    folder = copy_of("marian")
    (folder / file).write_bytes((folder / file).read_bytes()[:301])
    assert file in refusal(folder)
    (folder / file).unlink()
    assert file in refusal(folder)


def test_a_pickle_is_never_opened(copy_of, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    folder = copy_of("marian")
    (folder / "model.safetensors").unlink()
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps(Trap()))
    assert "is a pickle" in refusal(folder)
    assert not (tmp_path / "sprung").exists()


def test_an_h5_file_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "private").write_bytes(bytes(16))
    with h5py.File(tmp_path / "tf_model.h5", "w") as file:
        file.create_dataset("outside/bias:0", (4,), "f", external=[(tmp_path / "private", 0, 16)])
        file["inside/bias:0"] = np.ones(4)
    assert list(read_h5(tmp_path / "tf_model.h5")) == ["inside.bias"]


def test_the_languages_choose_the_prefix_or_are_refused(copy_of):
    marian, t5 = copy_of("marian"), copy_of("t5", task_specific_params={"translation_en_to_de": {"prefix": "The dog "}})

    def prefix(folder, target):
        tokenizer = FAMILIES[folder.name](Checkpoint(folder)).tokenizer("en", target)
        return "".join(tokenizer.source.pieces(tokenizer.ids.source_prefix))

    assert (prefix(marian, "French"), prefix(marian, "pt-BR")) == (">>fra<<", ">>por_BR<<")
    assert prefix(t5, "deu") == "▁The▁dog"
    assert "among por_BR, por_PT" in refusal(marian, target="pt")
    assert "among fra, por_BR, por_PT" in refusal(marian, target="de")
    assert "translates eng to roa" in refusal(marian, source="de")
    assert "translates en to de" in refusal(t5)


@pytest.mark.parametrize(("target", "expected"), [("pt_br", 2), ("zh-TW", 4), ("zh", 3)])
def test_an_exact_token_comes_first_and_a_region_tells_the_script(target, expected):
    tokens = {"pt_BR": 1, "pt_br": 2, "cmn": 3, "cmn_Hant": 4}
    assert FAMILIES["marian"](Checkpoint(HERE / "marian"))._prefix(target, tokens) == (expected,)


def test_other_weights_in_the_folder_are_not_read(copy_of):
    folder = copy_of("t5")
    shutil.copy(HERE / "marian/model.safetensors", folder / "model_old.safetensors")
    assert Checkpoint(folder).tensors().find("final_logits_bias") is None


def test_fine_tuning_leaves_out_targets_that_it_cannot_write(imported, pairs, tmp_path):
    lost = [Pair(source, f"{target} Ж") for source, target in pairs[:200]]
    assert writable([*lost, *pairs[:200]], nmt_keras.load(imported("marian")).tokenizer) == pairs[:200]
    with pytest.raises(NmtError, match=r"100.0% of the targets .* cannot write \(Ж\)"):
        nmt_keras.train(lost, source="en", target="fr", out=tmp_path / "run", init=imported("marian"))


def test_the_hub_is_asked_for_data_files_only(monkeypatch, tmp_path):
    repository, snapshot = shutil.copytree(HERE / "t5", tmp_path / "repository"), tmp_path / "0123abc"
    (repository / "README.md").write_text("---\nlicense: apache-2.0\n---\n")
    for name in ("pytorch_model.bin", "modeling.py", "tf_model.h5"):
        (repository / name).touch()
    snapshot.mkdir()

    def download(name, revision, allow_patterns):
        for file in repository.iterdir():
            if any(fnmatch.fnmatch(file.name, pattern) for pattern in allow_patterns):
                shutil.copy(file, snapshot)
        return snapshot

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    checkpoint = Checkpoint("makers/model")
    assert checkpoint.tensors().find("shared.weight") is not None
    assert {file.name for file in snapshot.iterdir()} == {
        "README.md",
        "config.json",
        "model.safetensors",
        "spiece.model",
    }
    assert checkpoint.facts() == {"Imported from": "makers/model, revision 0123abc", "Licence": "apache-2.0"}


def test_a_name_that_cannot_be_downloaded_gets_a_message(nmt, tmp_path):
    options = "--from=en", "--to=fr", "--out", tmp_path / "out"
    done = nmt("import", "makers/model", *options, env={"HF_HUB_OFFLINE": "1"}, check=False)
    assert "makers/model is no folder, and could not be downloaded" in done.stderr


def test_no_model_is_overwritten(imported, copy_of):
    folder = copy_of("t5")
    with pytest.raises(NmtError, match="is the model to import"):
        nmt_keras.import_model(folder, source="en", target="fr", out=folder, force=True)
    with pytest.raises(NmtError, match="would replace"):
        nmt_keras.import_model(folder, source="en", target="fr", out=imported("marian"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["marian", "t5"])
def test_an_imported_model_fine_tunes_and_translates_from_the_shell(nmt, pairs, unseen, tmp_path, name):
    languages = "--from=en", "--to=fr"
    # One target is all that a random model of width 16 learns in a test's time.
    pairs, unseen = ([Pair(source, "Une maison bleue.") for source, _ in part] for part in (pairs[:1000], unseen))
    nmt("import", HERE / name, *languages, "--out", tmp_path / "first")
    nmt_keras.corpus.write_pairs(tmp_path / "pairs.tsv", pairs, "en", "fr")
    changes = "training.learning_rate=0.01", "training.batch_tokens=256", "model.dropout=0"
    options = "--epochs=8", *(f"--set={change}" for change in changes)
    nmt("train", "pairs.tsv", *languages, "--init=first", "--out=tuned", *options, cwd=tmp_path)
    before, after = (nmt_keras.evaluate(nmt_keras.load(tmp_path / each), unseen).chrf for each in ("first", "tuned"))
    assert before < 20 and after > 95
    assert f"Imported from: {name}" in (tmp_path / "tuned/README.md").read_text()
    first, tuned = (json.loads((tmp_path / each / "config.json").read_text()) for each in ("first", "tuned"))
    assert (first["text"], first["family"]) == (tuned["text"], tuned["family"])
    assert nmt("translate", "--model", tmp_path / "tuned", stdin="The dog.\nA cat.\n").stdout.count("\n") == 2
