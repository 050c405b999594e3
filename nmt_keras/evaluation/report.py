"""Results as HTML."""

import base64
from collections.abc import Sequence
from typing import Any

import jinja2
import numpy as np

from nmt_keras.drawing import svg
from nmt_keras.evaluation.lengths import bleu_by_length
from nmt_keras.evaluation.result import Result

EXAMPLES = 10
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("nmt_keras.evaluation"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def _rendered(template: str, results: Sequence[Result], **values: Any) -> str:
    values |= {"results": results, "references": results[0].references, "metrics": results[0].metrics}
    return _TEMPLATES.get_template(template).render(values)


def scores_table(results: Sequence[Result]) -> str:
    return _rendered("scores.html", results)


def page(results: Sequence[Result]) -> str:
    sources = results[0].references.sources
    # BLEU is zero for most single sentences, so chrF ranks them.
    chrf = np.array([[each.measure("chrF").on([row]) for row in range(len(sources))] for each in results])
    keys = {"Best": chrf.mean(axis=0), "Worst": -chrf.mean(axis=0)}
    if len(results) > 1:
        keys["Most different"] = np.ptp(chrf, axis=0)
    lengths = np.array([len(source) for source in sources])  # among equals, a longer sentence shows more
    examples = {title: np.lexsort((lengths, key))[::-1][:EXAMPLES].tolist() for title, key in keys.items()}
    plot = base64.b64encode(svg(bleu_by_length(results)).encode(errors="replace")).decode()
    return _rendered("report.html", results, chrf=chrf, examples=examples, plot=plot)
