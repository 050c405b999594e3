"""What a beam search kept at each step."""

from typing import TYPE_CHECKING, NamedTuple

from nmt_keras.drawing import svg

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type Tokens = tuple[str, ...]

MOST_DRAWN = 14  # steps


class BeamTree(NamedTuple):
    steps: list[dict[Tokens, float]]  # the live hypotheses and their log probabilities, best first
    winner: Tokens

    def figure(self) -> "Figure":
        """Steps from left to right, each with its best hypothesis on top. The winner's path is coloured."""
        from matplotlib.figure import Figure

        steps = self.steps[: min(len(self.winner), MOST_DRAWN)]
        places = {tokens: (len(tokens), -rank) for step in steps for rank, tokens in enumerate(step)} | {(): (0, 0)}
        beam = max(map(len, steps), default=1)
        figure = Figure(figsize=(0.6 + 1.15 * len(steps), 0.2 + 0.7 * beam), layout="constrained")
        axes = figure.subplots()
        axes.set(xlim=(-0.1, len(steps) + 0.5), ylim=(0.5 - beam, 0.5))
        axes.set_axis_off()
        for step in steps:
            for tokens, total in step.items():
                wins = tokens == self.winner[: len(tokens)]
                ink, paper = ("#1f56c4", "#e3ecff") if wins else ("#8a93a3", "white")
                axes.plot(*zip(places[tokens[:-1]], places[tokens], strict=True), color=ink, linewidth=1 + wins)
                box = {"boxstyle": "round", "edgecolor": ink, "facecolor": paper}
                label = f"{tokens[-1].replace('\u2581', '')}\n{total:.2f}"
                x, y = places[tokens]
                axes.text(x, y, label, bbox=box, ha="center", va="center", size=9, parse_math=False)
        return figure

    def _repr_svg_(self) -> str:
        return svg(self.figure())
