import html
import json
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

import nmt_keras
from nmt_keras import NmtError, compare, corpus, evaluate
from nmt_keras.alignment import Alignment
from nmt_keras.evaluation.lengths import groups_of

LANGUAGES = {"source": "en", "target": "fr"}


def spoiled(pairs, share, seed=0):
    """The targets, with about that share of their words left out."""
    chance = random.Random(seed)
    return [" ".join(word for word in target.split() if chance.random() >= share) for _, target in pairs]


def written(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


@pytest.fixture(scope="module")
def dictionary(pairs, tmp_path_factory):
    return nmt_keras.train(pairs[:300], out=tmp_path_factory.mktemp("dictionary"), preset="dictionary", **LANGUAGES)


@pytest.mark.parametrize(
    ("target", "options"),
    [("fr", []), ("zh", ["--tokenize", "zh", "--ter-normalized", "--ter-asian-support"])],
)
def test_a_file_scores_as_in_the_sacrebleu_command(nmt, unseen, tmp_path, target, options):
    pairs = [*unseen[:30], ("It is snowing today.", "今天下雪了。")]
    written(tmp_path / "test.en", [source for source, _ in pairs])
    references = (
        written(tmp_path / f"test.{target}", spoiled(pairs, 0)),
        written(tmp_path / "more", spoiled(pairs, 0.1)),
    )
    output = written(tmp_path / "output", [*spoiled(pairs[:-1], 0.2, seed=1), "今天下雨了。"])
    command = [sys.executable, "-m", "sacrebleu", *references, "-i", output, "-w", "4", *options]
    expected = json.loads(subprocess.check_output([*command, "-m", "bleu", "chrf", "ter"]))
    arguments = "--from=en", f"--to={target}", "--translations", output, "--reference", references[1], "--json"
    ours = json.loads(nmt("evaluate", tmp_path / "test", *arguments).stdout)
    for name, metric in zip(("bleu", "chrf", "ter"), expected, strict=True):
        assert ours[name] == pytest.approx(metric["score"], abs=1e-3)
        assert ours[f"{name}_signature"] == metric["signature"]
        assert ours[f"{name}_interval"][0] < ours[name] < ours[f"{name}_interval"][1]


def test_the_interval_is_as_wide_as_sacrebleus(unseen):
    output = spoiled(unseen, 0.2)
    low, high = evaluate(output, unseen, **LANGUAGES).measure("BLEU").interval
    theirs = BLEU().corpus_score(output, [spoiled(unseen, 0)], n_bootstrap=1000)
    assert (high - low) / 2 == pytest.approx(theirs._ci, rel=0.15)


def test_only_a_real_difference_is_significant(unseen):
    first = spoiled(unseen, 0.2)
    systems = {"first": first, "copy": first, "better": spoiled(unseen, 0.1, 1), "worse": spoiled(unseen, 0.3, 1)}
    results = compare(systems | {f"alike {n}": spoiled(unseen, 0.2, n) for n in range(1, 13)}, unseen, **LANGUAGES)
    baseline, copy, better, worse, *alike = (result.p_value("BLEU") for result in results.values())
    assert baseline is None and copy == 1
    assert max(better, worse) < 0.01 < 0.1 < np.median(alike)


def test_a_few_sentences_prove_nothing(unseen):
    results = compare({"first": spoiled(unseen[:3], 0), "other": spoiled(unseen[:3], 0.5)}, unseen[:3], **LANGUAGES)
    assert results["other"].measure("BLEU").interval is None
    assert "p =" not in repr(results) + results._repr_html_()


def test_pairing_finds_a_small_steady_gain_that_the_intervals_hide(unseen):
    first = spoiled(unseen, 0.3)
    results = compare({"first": first, "mended": spoiled(unseen[:12], 0) + first[12:]}, unseen, **LANGUAGES)
    assert results["mended"].measure("BLEU").interval[0] < results["first"].measure("BLEU").interval[1]
    assert results["mended"].p_value("BLEU") < 0.05


@pytest.mark.parametrize("content", ["un\n\ntrois\n", "un\ntwo\ntrois", "\ufeffun\r\ntrois\r\n", "un\n\ntrois\n\n\n"])
def test_a_file_may_have_lines_for_pairs_that_are_not_scored(tmp_path, content):
    (tmp_path / "output").write_bytes(content.encode())
    pairs = [("one", "un"), ("two", ""), ("three", "trois")]
    assert evaluate(tmp_path / "output", pairs, **LANGUAGES).translations == ["un", "trois"]


@pytest.mark.parametrize(
    ("lines", "message"), [(["un"], "1 line and"), (["a", "b", "c", "d"], "4 lines and"), (["a", "b", ""], "blank")]
)
def test_a_file_that_does_not_line_up_is_refused(lines, message):
    with pytest.raises(NmtError, match=message):
        evaluate(lines, [("one", "un"), ("two", ""), ("three", "trois")], **LANGUAGES)


def test_a_blank_line_is_no_reference():
    pairs = [("one", "un deux trois quatre cinq"), ("two", "a b c d e f g h i")]
    output = [pairs[0][1], "a b c d"]
    assert (
        evaluate(output, pairs, references=[["x", ""]], **LANGUAGES).bleu == evaluate(output, pairs, **LANGUAGES).bleu
    )


def test_the_test_pairs_are_printed_uncleaned(nmt, tmp_path):
    written(tmp_path / "test.tsv", ["en\tfr", "Go.\tVa.", "Go.\tVa."])
    assert nmt("corpus", tmp_path / "test.tsv", "--from=en", "--to=fr", "--test").stdout == "Go.\tVa.\n" * 2


def test_sources_from_training_are_counted(dictionary, pairs, unseen, tmp_path):
    folder = dictionary.weights.folder.path
    held_out = corpus.read(folder / "valid.tsv", "en", "fr")
    trained = [pair for pair in pairs[:300] if pair not in held_out][:5]
    test = [*((source.upper(), "autre") for source, _ in trained), *unseen[:10], *held_out[:5]]
    result = evaluate(dictionary, test)
    assert result.seen == (5, 0.25, True) and "5 (25.0%)" in repr(result)
    shutil.copytree(folder, tmp_path / "model", ignore=shutil.ignore_patterns("sources.hashes"))
    assert "unknown" in repr(evaluate(nmt_keras.load(tmp_path / "model"), test))


def test_the_report_shows_text_as_text_and_needs_no_other_file(nmt, dictionary, unseen, tmp_path):
    markup = '<script>alert("{{ 7 * 7 }} $x^$")</script>'
    corpus.write_pairs(tmp_path / "test.tsv", [*unseen[:40], (markup, markup)], "en", "fr")
    name = "<img src=x>$a^$"
    written(tmp_path / name, [*spoiled(unseen[:39], 0.1), "Rien à voir.", markup])
    arguments = "evaluate", "test.tsv", "--model", dictionary.weights.folder.path, "--translations", name
    assert " p = " in nmt(*arguments, "--report=report.html", cwd=tmp_path).stdout
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page and page.count("src=") == page.count("&lt;img src=x") + page.count('src="data:')
    best, worst, different = html.unescape(page).split(" sentences</h2>")[1:]
    assert markup in best and "Rien à voir." not in best
    assert "Rien à voir." in worst and "Rien à voir." in different
    assert ".html" in nmt(*arguments, "--report=test.tsv", cwd=tmp_path, check=False).stderr


@given(st.lists(st.integers(0, 60), min_size=1, max_size=80))
def test_each_sentence_is_in_the_one_group_that_names_its_length(lengths):
    groups = groups_of(np.array(lengths))
    assert sorted(np.concatenate(list(groups.values()))) == list(range(len(lengths)))
    for name, rows in groups.items():
        ends = [int(end) for end in name.split("–")]
        assert [row for row, length in enumerate(lengths) if ends[0] <= length <= ends[-1]] == list(rows)


def test_results_and_alignments_display_themselves(unseen):
    result = evaluate(spoiled(unseen[:20], 0.2), unseen[:20], ter=False, **LANGUAGES)
    assert "TER" not in repr(result) + result._repr_html_()
    assert f"<b>{result.bleu:.1f}</b>" in result._repr_html_()
    picture = Alignment(["<b>", "$猫$"], ["chat"], np.array([[0.2, 0.8]]))._repr_svg_()
    assert "&lt;b&gt;" in picture and "$猫$" in picture


@pytest.mark.parametrize("is_comparison", [True, False])
def test_write_report_replaces_a_file_only_with_force(is_comparison, tmp_path):
    comparison = compare({"ours": ["Va."]}, [("Go.", "Va.")], **LANGUAGES)
    scores, report = comparison if is_comparison else comparison["ours"], written(tmp_path / "index.html", ["mine"])
    with pytest.raises(NmtError, match="force=True"):
        scores.write_report(report)
    assert report.read_text() == "mine\n"
    scores.write_report(report, force=True)
    assert "BLEU" in report.read_text("utf-8")


def test_report_option_checks_for_an_existing_file_before_loading_models(nmt, tmp_path):
    report = written(tmp_path / "index.html", ["mine"])
    arguments = "evaluate", written(tmp_path / "test.tsv", ["Go.\tVa."]), "--from=en", "--to=fr", "--report", report
    assert "--force" in nmt(*arguments, "--model", tmp_path / "missing", check=False).stderr
    assert report.read_text() == "mine\n"
    nmt(*arguments, "--translations", written(tmp_path / "ours.fr", ["Va."]), "--force")
    assert "BLEU" in report.read_text("utf-8")
