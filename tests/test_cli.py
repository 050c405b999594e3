import json
import select
import subprocess
import sys

import pytest

from nmt_keras import corpus


def imported(done):
    return {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}


def test_help_and_translate_import_nothing_heavy(nmt, run):
    profile = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert not imported(nmt("--help", env=profile)) & {"numpy", "tensorflow", "keras"}
    modules = imported(nmt("translate", "Hello.", "--beam", 7, "--model", run, env=profile))
    assert "ai_edge_litert" in modules and not modules & {"tensorflow", "keras"}


def test_lines_come_back_in_order_with_nothing_on_stderr(nmt, run, translator, sources):
    done = nmt("translate", "--model", run, stdin="\n".join([*sources, "", sources[0]]))
    assert done.stdout.split("\n") == [*translator.translate([*sources, "", sources[0]]), ""]
    assert done.stderr == ""


def test_a_pipe_that_stays_open_is_answered_and_one_that_closes_ends_quietly(run, translator, sources):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "nmt_keras", "translate", "--model", run], bufsize=0, **pipes
    ) as process:
        process.stdin.write(f"{sources[0]}\n".encode())
        assert select.select([process.stdout], [], [], 120)[0]
        assert process.stdout.readline().decode() == translator.translate(sources[:1])[0] + "\n"
        process.stdout.close()
        process.stdin.write(f"{sources[1]}\n".encode())
        process.stdin.close()
        assert process.stderr.read() == b""


def test_n_best_as_text_and_as_json(nmt, run, translator, sources):
    arguments = ["translate", *sources[:2], "--model", run, "--n-best", 3]
    rows = [line.split("\t") for line in nmt(*arguments).stdout.splitlines()]
    records = [json.loads(line) for line in nmt(*arguments, "--json").stdout.splitlines()]
    assert [row[0] for row in rows] == list("111222")
    assert [row[2] for row in rows] == [found["translation"] for record in records for found in record["n_best"]]
    assert [record["translation"] for record in records] == translator.translate(sources[:2])


def test_evaluate_gives_what_the_sacrebleu_command_gives(nmt, run, translator, unseen, tmp_path):
    pairs = [unseen[0], (unseen[1].source, unseen[3].target), (unseen[2].source, unseen[4].target)]
    corpus.write_pairs(tmp_path / "test.tsv", pairs, "en", "fr")
    (tmp_path / "references").write_text("".join(f"{target}\n" for _, target in pairs), "utf-8")
    translations = "\n".join(translator.translate([source for source, _ in pairs]))
    command = [sys.executable, "-m", "sacrebleu", tmp_path / "references", "-m", "bleu", "chrf", "-w", "4"]
    expected = json.loads(subprocess.check_output(command, input=translations.encode()))
    ours = json.loads(nmt("evaluate", tmp_path / "test.tsv", "--model", run, "--json").stdout)
    for name, metric in zip(("bleu", "chrf"), expected, strict=True):
        assert ours[name] == pytest.approx(metric["score"], abs=1e-3)
        assert ours[f"{name}_signature"] == metric["signature"]


def test_a_bare_corpus_name_means_its_test_split(nmt, run):
    count = len(corpus.read("synthetic", "en", "fr", split="test"))
    assert f"{count} sentences" in nmt("evaluate", "synthetic", "--model", run).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("translate Hi --model nowhere", "not a model folder"),
        ("translate Hi --model RUN --beam 0", "beam width"),
        ("translate Hi --model RUN --beam 2 --n-best 3", "n-best"),
        ("translate --model RUN --input nowhere.txt", "nowhere.txt"),
        ("train synthetic --from en --to fr --out new --preset huge", "tiny"),
        ("train synthetic --from en --to fr --out new --set model.widht=8", "model.width"),
        ("train synthetic --from en --to fr --out new --set model.dropout=2", "model.dropout"),
        ("train synthetic --from en --to fr --out new --epochs 1 --minutes 1", "not both"),
    ],
)
def test_a_refusal_is_one_plain_message(nmt, run, tmp_path, arguments, message):
    done = nmt(*(run if word == "RUN" else word for word in arguments.split()), check=False, cwd=tmp_path)
    assert message in done.stderr and done.stderr.count("\n") == 1 and done.stdout == ""
    assert not list(tmp_path.iterdir())
