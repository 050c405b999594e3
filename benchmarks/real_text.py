"""What the rules for real text cost, and how translating scales.

python benchmarks/real_text.py runs/m30k multi30k-tok
"""

import os
import statistics
import tempfile
from pathlib import Path

from commands import NMT, cost
from subject import Subject, Translate, speed

from nmt_keras.config import changed
from nmt_keras.engines.litert import LiteRtEngine
from nmt_keras.exporters.tflite import convert


def bare(subject: Subject) -> Translate:
    """Tokenizer and search alone."""
    translator = subject.translator
    tokenizer, search = translator.tokenizer, changed(translator.config.search, {"remove_loops": False})
    engine = LiteRtEngine(convert(translator.model, tokenizer, search))

    def translate(texts: list[str]) -> list[str]:
        found = engine.search([tokenizer.framed(tokenizer.encode(text)) for text in texts], search.beam)
        return [tokenizer.decode(best.ids) for best, *_ in found]

    return translate


def main() -> None:
    subject = Subject.from_arguments(__doc__)
    sources, driven = subject.sources, subject.translator.translate
    plain = bare(Subject.from_arguments(__doc__))
    print(f"BLEU: {subject.bleu(driven(sources)):.2f} with the rules, {subject.bleu(plain(sources)):.2f} without")
    ratios = [speed(driven, [sources]) / speed(plain, [sources]) for _ in range(subject.rounds)]
    print(f"Speed with the rules: {statistics.median(ratios):.2f} of that without")

    references = [text.lower() for text in subject.references]
    for label, texts in (("as written", sources), ("in capitals", [text.upper() for text in sources])):
        score = subject.scorer.score([text.lower() for text in driven(texts)], references)
        print(f"BLEU ignoring case, source {label}: {score.bleu:.2f}")

    with tempfile.TemporaryDirectory() as scratch:
        for copies in (2, 20):
            file = Path(scratch, "text.txt")
            file.write_text("".join(f"{text}\n" for text in sources) * copies, "utf-8")
            seconds, peak = cost(*NMT, "translate", "--model", subject.model, "--input", file, "--output", os.devnull)
            print(f"{copies * len(sources):,} lines: {seconds:.1f} s, {peak} MB")


if __name__ == "__main__":
    main()
