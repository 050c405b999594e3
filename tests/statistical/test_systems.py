import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras import Scorer
from nmt_keras.corpus import synthetic
from nmt_keras.errors import NmtError
from nmt_keras.statistical.features import Weights
from nmt_keras.statistical.settings import DictionarySettings, StatisticalSettings
from nmt_keras.statistical.systems import load_system, train_system, word_alignments

PAIRS = synthetic.generate(1_100, seed=3)
TRAIN, VALID, TEST = PAIRS[:1_000], PAIRS[1_000:1_040], PAIRS[1_040:]
SETTINGS = {
    "dictionary": DictionarySettings(),
    "statistical": StatisticalSettings(stack_size=10, expansions=50, tuning_rounds=1),
}


def best(system, *sentences):
    return [found[0][0] for found in system.translate(sentences)]


@pytest.fixture(scope="module")
def systems():
    return {kind: train_system(each, TRAIN, VALID) for kind, each in SETTINGS.items()}


@pytest.fixture(scope="module", params=SETTINGS)
def kind(request):
    return request.param


def test_phrases_translate_far_better_than_words(systems):
    sources, references = zip(*TEST, strict=True)
    bleu = {kind: Scorer("fr").score(best(system, *sources), references).bleu for kind, system in systems.items()}
    assert bleu["statistical"] > 60
    assert bleu["statistical"] > bleu["dictionary"] + 20


@settings(max_examples=30)
@given(st.text(max_size=20) | st.sampled_from([source for source, _ in TEST]))
def test_any_text_gets_different_translations_best_first(systems, kind, text):
    (found,) = systems[kind].translate([text], n_best=4)
    texts, scores = zip(*found, strict=True)
    assert 1 <= len(set(texts)) == len(texts) <= 4
    assert all(map(math.isfinite, scores))
    assert all(np.diff(scores) < 1e-9)
    assert scores[0] == pytest.approx(systems[kind].translate([text])[0][0][1])


def test_bulk_equals_one_at_a_time(systems, kind):
    sources = [source for source, _ in TEST]
    assert systems[kind].translate(sources) == [systems[kind].translate([source])[0] for source in sources]


def test_unknown_words_and_placeholders_are_copied(systems, kind):
    (translation,) = best(systems[kind], "His \ufde0 are Zyxxy (\ufde7).")
    assert [translation.count(word) for word in ("\ufde0", "Zyxxy", "\ufde7")] == [1, 1, 1]


def test_placeholders_in_training_are_not_learned(kind):
    system = train_system(SETTINGS[kind], [("a \ufde0", "x \ufde1"), ("a", "x"), ("b", "\ufde2")], [])
    assert best(system, "a \ufde0", "b") == ["x \ufde0", "b"]


@pytest.mark.parametrize(
    "pairs",
    [
        [
            ("The dog?", "Le chien ?"),
            ("The cat?", "Le chat ?"),
            ("The dog.", "Le chien."),
            ("A cat.", "Un chat."),
            ("Where's the dog?", "Où est le chien ?"),
        ],
        [("a man", "un homme"), ("of a man", "d&apos; un homme"), ("&quot; man &quot;", "&quot; homme &quot;")],
        [("I love dogs.", "我爱狗。"), ("I love cats.", "我爱猫。"), ("Dogs love cats.", "狗爱猫。")],
        [("我爱狗。", "I love dogs."), ("我爱猫。", "I love cats."), ("狗爱猫。", "Dogs love cats.")],
        [("Yes", "Oui")],
        [('Say "yes" now', "Dis « oui » vite"), ('"No"', "« Non »"), ("Say no", "Dis non")],
    ],
)
def test_text_comes_out_written_as_in_the_corpus(pairs):
    sources, targets = zip(*pairs, strict=True)
    assert best(train_system(StatisticalSettings(), pairs * 5, pairs), *sources) == list(targets)


def test_a_loaded_system_equals_the_saved_one(systems, kind, tmp_path):
    system, sources = systems[kind], [source for source, _ in TEST[:5]]
    system.save(tmp_path / "system.npz")
    loaded = load_system(tmp_path / "system.npz", SETTINGS[kind])
    assert loaded.translate(sources, 3) == system.translate(sources, 3)
    assert loaded.parameters == system.parameters > 0
    np.testing.assert_array_equal(loaded.align(*TEST[0]).matrix, system.align(*TEST[0]).matrix)


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_file_is_refused(systems, kind, tmp_path, share):
    path = tmp_path / "system.npz"
    systems[kind].save(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(NmtError, match=r"system\.npz is missing, damaged"):
        load_system(path, SETTINGS[kind])


def test_align_ties_words_to_their_translations(systems, kind):
    source, target, matrix = systems[kind].align("His trucks are always gray.", "Ses camions sont toujours gris.")
    assert (source[1], target[1]) == ("trucks", "camions")
    assert matrix.argmax(axis=1).tolist() == list(range(6))
    assert (matrix.sum(axis=1) < 1 + 1e-9).all()
    assert systems[kind].align("", "un mot").matrix.shape == (2, 0)
    assert systems[kind].align("a word", "").matrix.shape == (0, 2)


def test_word_alignments_find_a_swap():
    nouns, colours = {"cat": "chat", "dog": "chien", "bus": "car"}, {"red": "rouge", "black": "noir", "blue": "bleu"}
    pairs = [(f"a {c} {n}", f"un {nouns[n]} {colours[c]}") for n in nouns for c in colours]
    empty, first, *_ = word_alignments([("", "rien"), *pairs, *nouns.items(), ("a", "un")])
    assert empty.links == []
    assert first == (["a", "red", "cat"], ["un", "chat", "rouge"], [(0, 0), (1, 2), (2, 1)])


def test_the_users_table_is_used_as_it_is_and_saved(tmp_path):
    table = tmp_path / "words.tsv"
    table.write_text("the\tle\nthe\tla\nice\tgel\nice cream\tsorbet\npotato\tpomme de terre\n", encoding="utf-8")
    own = DictionarySettings(table=str(table))
    train_system(own, TRAIN, VALID).save(tmp_path / "system.npz")
    table.unlink()
    system = load_system(tmp_path / "system.npz", own)
    assert best(system, "The ice cream, ice, potato trucks!") == ["Le sorbet, gel, pomme de terre trucks!"]
    assert [text for text, _ in system.translate(["the"], 5)[0]] == ["le", "la"]


@pytest.mark.parametrize("word", ["rive", "banque"])
def test_monolingual_text_decides_between_translations(tmp_path, word):
    (tmp_path / "text.fr").write_text(f"la {word}\n" * 5, encoding="utf-8")
    pairs = [("the", "la"), ("bank", "rive"), ("bank", "banque")]
    system = train_system(StatisticalSettings(monolingual=str(tmp_path / "text.fr")), pairs, [])
    assert best(system, "the bank") == [f"la {word}"]


def test_unusable_input_is_refused(tmp_path):
    (tmp_path / "empty.fr").touch()
    with pytest.raises(NmtError, match="has no text"):
        train_system(StatisticalSettings(monolingual=str(tmp_path / "empty.fr")), TRAIN, VALID)
    with pytest.raises(NmtError, match=r"model\.table names a file"):
        train_system(DictionarySettings(table=str(tmp_path / "absent.tsv")), TRAIN, VALID)
    with pytest.raises(NmtError, match="no words can be aligned"):
        train_system(StatisticalSettings(), [("word " * 300, "mot")], VALID)


def test_tuning_is_seeded_and_skipped_when_no_time_is_left():
    def weights(seconds):
        return train_system(SETTINGS["statistical"], TRAIN[:20], VALID[:20], seconds=seconds, seed=1).weights

    assert weights(None) == weights(None) != Weights()
    assert weights(0) == Weights()


def test_the_settings_import_nothing_heavy():
    code = "import sys, nmt_keras.statistical.settings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
