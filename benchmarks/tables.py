"""The tables and the plot of docs/benchmarks.md, from the saved measurements."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from ledger import ROOT, results

PAGE = ROOT / "docs/benchmarks.md"
PLOT = ROOT / "docs/bleu-by-time.svg"
TRANSLATING = {
    "tiny": "`tiny`",
    "greedy": "`tiny`, greedy",
    "shallow": "`mobile` with self-attention",
    "mobile": "`mobile`, against the row above in CTranslate2",
    "mobile-tiny": "`mobile`, against our own `tiny`",
    "base": "`base`",
    "tatoeba": "Tatoeba",
    "europarl": "Europarl",
}

Rows = Iterable[Iterable[str]]


def named(prefix: str) -> dict[str, Any]:
    return {name.removeprefix(prefix): result for name, result in results(f"{prefix}*").items()}


def our_points() -> list[tuple[float, float]]:
    return sorted((run["seconds"], run["valid"]) for run in named("minutes-").values())


def throughput() -> Rows:
    yield "Target tokens a second", "nmt-keras", "OpenNMT-tf", "JoeyNMT", "Against the faster"
    for preset, speeds in reversed(named("throughput-").items()):
        ours, *peers = speeds.values()
        yield f"`{preset}`", *(f"{speed:,.0f}" for speed in speeds.values()), f"{ours / max(peers):.2f}"


def curves() -> Rows:
    yield "Toolkit", "Setting", "Seconds", "Validation BLEU"
    for minutes, run in sorted(named("minutes-").items(), key=lambda item: int(item[0])):
        yield "nmt-keras", f"`--minutes {minutes}`", f"{run['seconds']:.0f}", f"{run['valid']:.1f}"
    for name, curve in reversed(named("curve-").items()):
        seconds, bleu = max(curve["points"], key=lambda point: point[1])
        yield name, "rate {learning_rate}, warm-up {warmup}".format(**curve["recipe"]), f"{seconds:.0f}", f"{bleu:.1f}"


def hours() -> Rows:
    yield "English to", "Minutes", "Validation", "test2016", "test2017"
    for target, run in named("hour-").items():
        scores = (f"{run[split]:.1f}" for split in ("valid", "test2016", "test2017"))
        yield {"de": "German", "fr": "French"}[target], f"{run['seconds'] / 60:.1f}", *scores


def corpora() -> Rows:
    yield "Corpus", "Precision", "Target tokens a second", "BLEU"
    for name, run in named("corpus-").items():
        corpus, precision = name.split("-")
        yield corpus.title(), f"`{precision}`", f"{run['tokens_per_second']:,.0f}", f"{run['bleu']:.1f}"


def versus(speeds: dict[str, float], digits: int = 0) -> tuple[str, str]:
    ours, peer = speeds["ours"], speeds["peer"]
    return f"{ours:,.{digits}f}, {peer:,.{digits}f}", f"**{ours / peer:.2f}**"


def translating() -> Rows:
    yield "Model", "In bulk", "Ratio", "One at a time", "Ratio", "BLEU"
    found = named("translate-")
    for name in (name for name in TRANSLATING if name in found):
        run = found[name]
        yield (
            TRANSLATING[name],
            *versus(run["bulk"]),
            *versus(run["single"]),
            "{ours:.1f}, {peer:.1f}".format(**run["bleu"]),
        )


def savedmodel() -> Rows:
    yield "Intra-op, inter-op threads", "In bulk", "Ratio", "One at a time", "Ratio"
    for threads, run in named("savedmodel-").items():
        yield threads.replace("-", ", "), *versus(run["bulk"]), *versus(run["single"])


def commands() -> Rows:
    def cell(costs: list[tuple[float, int]]) -> str:
        return f"{', '.join(f'{seconds:.2g}' for seconds, _ in costs)} s; {costs[-1][1]:,} MB" if costs else ""

    families = dict(reversed(named("commands-").items()))
    common = families.pop("any", {})
    yield "", *(f"`{name}`" for name in families)
    for label, costs in common.items():
        yield label, cell(costs), *[""] * (len(families) - 1)
    for label in families.get("tiny", ()):
        yield label, *(cell(family.get(label, [])) for family in families.values())


def agreement() -> Rows:
    yield "Model", "Largest difference in a logit", "Same source ids", "Same output ids", "Same text, with the rules"
    for name, found in reversed(named("imported-agreement-").items()):
        shares = (f"{found[key]:.1%}" for key in ("sources", "targets", "text"))
        yield {"t5": "`t5-small`", "marian": "Marian, random weights"}[name], f"{found['logits']:.5f}", *shares


def imported_bleu() -> Rows:
    yield "SavedModel (float)", "int8 .tflite", "`nmt translate` (int8)"
    for scores in named("imported-quality").values():
        yield (f"{scores[route]:.2f}" for route in ("savedmodel", "tflite", "litert"))


def imported_speed() -> Rows:
    yield "Against", "In bulk", "Ratio", "One at a time", "Ratio"
    for name, run in named("imported-speed-").items():
        yield name, *versus(run["bulk"], digits=1), *versus(run["single"], digits=1)


def fine_tuning() -> Rows:
    yield "Corpus", "Model", "In the domain", "Tatoeba", "NTREX"
    methods = {"before": "The starter", "plain": "Without replay", "replay": "**With replay (default)**"}
    for case, run in results("fine-tuning-*").items():
        domain, method = case.split("-")[2:]
        corpus = {"synthetic": "Synthetic", "tico19": "TICO-19"}[domain]
        yield corpus, methods[method], *(f"{score:.1f}" for score in run["bleu"].values())


def markdown(rows: Rows) -> str:
    header, *body = (list(row) for row in rows)
    lines = [f"| {' | '.join(row)} |" for row in (header, *body)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]]) if body else "Not measured yet."


def draw() -> None:
    from matplotlib.figure import Figure

    from nmt_keras.drawing import svg

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    lines = {"nmt-keras": our_points()} | {name: curve["points"] for name, curve in reversed(named("curve-").items())}
    for name, points in lines.items():
        axes.plot([seconds / 60 for seconds, _ in points], [bleu for _, bleu in points], marker="o", label=name)
    axes.set(xlabel="Minutes from the start of the command", ylabel="Validation BLEU", xlim=0, ylim=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    PLOT.write_text(svg(figure), "utf-8")


def write_page() -> None:
    page = PAGE.read_text("utf-8")
    tables: list[Callable[[], Rows]] = [throughput, curves, hours, corpora, translating, savedmodel, commands]
    for table in (*tables, agreement, imported_bleu, imported_speed, fine_tuning):
        mark = f"<!-- {table.__name__} -->"
        page = re.sub(f"(?s){mark}.*?<!-- end -->", f"{mark}\n{markdown(table())}\n<!-- end -->", page)
    PAGE.write_text(page, "utf-8")
    if our_points():
        draw()
