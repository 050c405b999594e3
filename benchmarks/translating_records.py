"""Translating: against CTranslate2 with the same weights, and our SavedModel against OpenNMT-tf's."""

import functools
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from base_sized import base_sized
from ledger import fresh, recorded
from peers.base import CORPUS
from peers.opennmt_tf import OpenNmt
from subject import Subject
from training_records import OTHER_CORPORA, other_run, peer_run, trained
from translate_speed import against_ctranslate2, side_by_side

import nmt_keras
from nmt_keras.cores import usable_cores

MOBILE_WITH_ATTENTION = "mobile", "model.decoder=attention"
TIMER = Path(__file__).with_name("savedmodel_timer.py")


def measure_translating(work: Path) -> None:
    def of_preset(beam: int, *preset: str) -> dict[str, Any]:
        return against_ctranslate2(Subject(str(trained(work, *preset)), CORPUS), beam)

    def of_mobile() -> dict[str, Any]:
        stand_in = nmt_keras.load(trained(work, *MOBILE_WITH_ATTENTION))
        return against_ctranslate2(Subject(str(trained(work, "mobile")), CORPUS), stand_in=stand_in)

    def mobile_and_tiny() -> dict[str, Any]:
        mobile, tiny = (Subject(str(trained(work, preset)), CORPUS) for preset in ("mobile", "tiny"))
        peers = {"tiny": tiny.translator.translate}
        return side_by_side(mobile, mobile.translator.translate, peers, peers)

    def of_corpus(name: str) -> dict[str, Any]:
        run = other_run(work, name, "auto")
        return against_ctranslate2(Subject(str(run), str(run / "valid.tsv"), rounds=3))

    def of_base() -> dict[str, Any]:
        subject = Subject(str(base_sized(work)), CORPUS, rounds=3)
        subject.sources, subject.references = subject.sources[::8], subject.references[::8]
        return against_ctranslate2(subject)

    recorded("translate-tiny", lambda: of_preset(4, "tiny"))
    recorded("translate-greedy", lambda: of_preset(1, "tiny"))
    recorded("translate-shallow", lambda: of_preset(4, *MOBILE_WITH_ATTENTION))
    recorded("translate-mobile", of_mobile)
    recorded("translate-mobile-tiny", mobile_and_tiny)
    for name in OTHER_CORPORA:
        recorded(f"translate-{name}", functools.partial(of_corpus, name))
    recorded("translate-base", of_base)


def savedmodels(work: Path, peer: OpenNmt, intra: int, inter: int) -> dict[str, Any]:
    """Both have the shape of `tiny`."""
    texts = work / "valid.en"
    texts.write_text("\n".join(source for source, _ in peer.pieces.valid), "utf-8")
    ours = nmt_keras.load(trained(work, "tiny")).export(fresh(work / "savedmodel"))
    sides: dict[str, tuple[str | Path, ...]] = {
        "ours": (sys.executable, ours, texts),
        "peer": (peer.python, peer.export(peer_run(peer)[0]), peer.pieces.folder / "valid.en"),
    }
    printed = {
        side: subprocess.check_output([python, TIMER, *files, str(intra), str(inter)], stderr=subprocess.DEVNULL)
        for side, (python, *files) in sides.items()
    }
    return {mode: {side: json.loads(text)[mode] for side, text in printed.items()} for mode in ("bulk", "single")}


def measure_savedmodels(work: Path, peer: OpenNmt) -> None:
    for threads in ((1, 1), (1, usable_cores()), (usable_cores(), usable_cores())):
        recorded("savedmodel-{}-{}".format(*threads), functools.partial(savedmodels, work, peer, *threads))
