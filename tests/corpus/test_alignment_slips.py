import random
import re

import pytest

from nmt_keras.corpus import FilePair, cleaned_data, evaluation_data, read, training_data


def translations(seed=0, count=600, ratio=1.2):
    rng = random.Random(seed)
    lengths = [rng.randint(20, 200) for _ in range(count)]
    return [("a" * n, "b" * max(1, round(ratio * rng.gauss(n, n**0.5)))) for n in lengths]


def slipped(pairs, start, end, lost=1):
    sources, targets = map(list, zip(*pairs, strict=True))
    del sources[start : start + lost], targets[end : end + lost]
    return list(zip(sources, targets, strict=True))


def places(capsys, unit="pairs"):
    """The first and last number of each stretch that was warned of, in one list."""
    warnings = re.findall(rf"out of alignment in about .*?{unit} ([-\d, ]+)", capsys.readouterr().err)
    return [int(number) for number in re.findall(r"\d+", " ".join(warnings))]


def about(*numbers):
    return pytest.approx(list(numbers), abs=8)


@pytest.mark.parametrize("seed", range(10))
def test_a_slip_is_found_wherever_it_is_and_nothing_is_dropped(seed, capsys):
    rng = random.Random(seed)
    start, end = rng.randrange(200), rng.randrange(250, 590)
    pairs = slipped(translations(seed, ratio=rng.uniform(0.3, 3)), start, end, lost=rng.randint(1, 3))
    assert read(pairs, "en", "fr") == pairs
    assert places(capsys) == about(start, end)


def test_a_slip_may_run_through_the_whole_file(capsys):
    read(slipped(translations(), 0, 599), "en", "fr")
    assert places(capsys) == about(1, 599)


def test_shuffled_stretches_are_each_found(capsys):
    sources, targets = map(list, zip(*translations(), strict=True))
    for start, end in ((100, 200), (400, 450)):
        targets[start:end] = random.Random(0).sample(targets[start:end], end - start)
    read(list(zip(sources, targets, strict=True)), "en", "fr")
    assert places(capsys) == about(100, 200, 400, 450)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", [lambda pair: 0, lambda pair: len(pair[0]), lambda pair: len(pair[1])])
def test_sound_pairs_raise_no_alarm_even_if_sorted_by_length(seed, order, capsys):
    read(sorted(translations(seed, 3000), key=order), "en", "fr")
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("count", [1, 20, 21, 100])
def test_equal_lengths_raise_no_alarm(count, capsys):
    read([("one", "uno")] * count, "en", "es")
    assert capsys.readouterr().err == ""


def test_a_few_bad_pairs_are_no_slip(capsys):
    pairs = translations()
    pairs[300:303] = [("a", "b" * 300)] * 3
    read(pairs, "en", "fr")
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("command", [cleaned_data, evaluation_data, lambda corpus, *to: training_data([corpus], *to)])
@pytest.mark.parametrize("corpus", ["text", FilePair("text.en", "text.fr"), "pairs.tsv"])
def test_every_command_names_the_lines_of_the_file(command, corpus, write, capsys):
    pairs = [("", "")] * 50 + [("alone", "")] * 50 + slipped(translations(), 200, 300)
    write("text.en", "".join(f"{source}\n" for source, _ in pairs))
    write("text.fr", "".join(f"{target}\n" for _, target in pairs))
    write("pairs.tsv", "en\tfr\n" + "".join(f"{source}\t{target}\n" for source, target in pairs))
    command(corpus, "en", "fr")
    assert places(capsys, "lines") == about(300, 400)


def test_a_file_of_pairs_is_counted_in_pairs_and_in_lines(write, capsys):
    rows = "".join(f"{source}\t{target}\n" for source, target in slipped(translations(), 200, 300))
    read(write("pairs.tsv", "en\tfr\n" + rows), "en", "fr")
    first, last = places(capsys)
    assert [first, last] == about(200, 300)
    read("pairs.tsv", "en", "fr")
    assert places(capsys, "lines") == [first + 1, last + 1]


def test_joined_corpora_with_different_ratios_raise_no_alarm(capsys):
    read(translations(0, 2000, ratio=1.0) + translations(1, 500, ratio=1.3), "en", "fr")
    assert capsys.readouterr().err == ""


def test_a_long_list_of_slips_is_cut_short(capsys):
    read(slipped(translations(count=200), 50, 100) * 12, "en", "fr")
    assert re.search(r"pairs (\d+-\d+, ){9}\d+-\d+ and 2 more places", capsys.readouterr().err)


@pytest.mark.parametrize("labels", [("question", "answer"), ("text", "summary"), ("en", "en")])
def test_only_translations_are_checked(labels, capsys):
    read(slipped(translations(), 200, 300), *labels)
    assert capsys.readouterr().err == ""
