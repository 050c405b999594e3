"""Translation, text to text, against CTranslate2 int8 with the same weights, in one run.

python benchmarks/translate_speed.py runs/m30k multi30k-tok
"""

import functools
import itertools
import json
import statistics
import tempfile
from typing import Any

import ctranslate2
import sentencepiece
from subject import Subject, Translate, speed

from nmt_keras import Translator
from nmt_keras.config import SearchSettings, changed
from nmt_keras.cores import usable_cores


def peer(folder: str, search: SearchSettings, workers: int, threads: int, batch: int, form: str = "{}") -> Translate:
    """`form` has any pieces that go before and after those of a text."""
    before, after = map(str.split, form.split("{}"))
    engine = ctranslate2.Translator(folder, compute_type="int8", inter_threads=workers, intra_threads=threads)
    pieces = sentencepiece.SentencePieceProcessor(f"{folder}/tokenizer.model")

    def started(tokens: list[list[str]]) -> Any:
        """Its length limit is one for a call, so each batch is a call."""
        limit = int((len(tokens[0]) + 1) * search.length_ratio) + search.length_margin
        options = {"beam_size": search.beam, "length_penalty": search.length_penalty, "max_decoding_length": limit}
        return engine.translate_batch(tokens, asynchronous=True, **options)

    def translate(texts: list[str]) -> list[str]:
        tokens = [[*before, *pieces.encode(text, out_type=str), *after] for text in texts]
        order = sorted(range(len(texts)), key=lambda index: -len(tokens[index]))
        batches = [started([tokens[n] for n in order[at : at + batch]]) for at in range(0, len(order), batch)]
        found = dict(zip(order, itertools.chain(*batches), strict=True))
        return [pieces.decode(found[index].result().hypotheses[0]) for index in range(len(texts))]

    return translate


def peer_settings(folder: str, search: SearchSettings, form: str = "{}") -> dict[str, Translate]:
    """The last two are those worth trying for one sentence."""
    cores = usable_cores()
    grid = [(cores, 1, batch * 4 // search.beam) for batch in (8, 16, 32)] + [(1, cores, 32), (1, 1, 32)]
    return {
        "inter_threads={}, intra_threads={}, batch {}".format(*setting): peer(folder, search, *setting, form)
        for setting in grid
    }


def compare(
    ours: Translate, peers: dict[str, Translate], calls: list[list[str]], rounds: int, tries: int = 2
) -> dict[str, Any]:
    """Find the peer's best setting, then time the two in turns."""
    sample = [texts[:256] for texts in calls[:32]]
    setting = max(peers, key=lambda name: max(speed(peers[name], sample) for _ in range(tries)))
    timings = [(speed(ours, calls), speed(peers[setting], calls)) for _ in range(rounds)]
    own, other = (statistics.median(column) for column in zip(*timings, strict=True))
    return {"ours": own, "peer": other, "peer_setting": setting}


def side_by_side(
    subject: Subject, ours: Translate, for_bulk: dict[str, Translate], for_one: dict[str, Translate]
) -> dict[str, Any]:
    sources = subject.sources
    bulk = compare(ours, for_bulk, [sources], subject.rounds)
    single = compare(ours, for_one, [[text] for text in sources[::8]], 5 * subject.rounds)
    bleu = {"ours": subject.bleu(ours(sources)), "peer": subject.bleu(for_bulk[bulk["peer_setting"]](sources))}
    return {"bulk": bulk, "single": single, "bleu": bleu}


def against_ctranslate2(subject: Subject, beam: int = 4, stand_in: Translator | None = None) -> dict[str, Any]:
    """CTranslate2 runs the same weights, or those of a `stand_in` for a model that it cannot run."""
    translator = subject.translator
    ours, search = functools.partial(translator.translate, beam=beam), changed(translator.config.search, {"beam": beam})
    with tempfile.TemporaryDirectory() as scratch:
        peers = peer_settings(str((stand_in or translator).export(scratch, "ctranslate2")), search)
    return side_by_side(subject, ours, peers, dict(list(peers.items())[-2:]))


if __name__ == "__main__":
    print(json.dumps(against_ctranslate2(Subject.from_arguments(__doc__)), indent=1))
