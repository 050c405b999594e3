"""Which source tokens each target token came from."""

import warnings
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nmt_keras.drawing import svg

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN = 50  # tokens on each side
CELL = 0.22  # inches


class Alignment(NamedTuple):
    source_tokens: list[str]
    target_tokens: list[str]
    matrix: np.ndarray  # (target, source)

    def figure(self) -> "Figure":
        """A heat map, with the source along the top."""
        from matplotlib.figure import Figure

        columns, rows = (
            [token.replace("\u2581", " ").strip()[:20] for token in tokens[:MOST_DRAWN]]
            for tokens in (self.source_tokens, self.target_tokens)
        )
        figure = Figure(figsize=(2 + CELL * len(columns), 2 + CELL * len(rows)), layout="constrained")
        axes = figure.subplots()
        cells = np.asarray(self.matrix[:MOST_DRAWN, :MOST_DRAWN], float)
        axes.imshow(cells, cmap="Blues", vmin=0, interpolation="none")
        axes.xaxis.tick_top()
        axes.set_xticks(range(len(columns)), columns, rotation=90, parse_math=False)
        axes.set_yticks(range(len(rows)), rows, parse_math=False)
        return figure

    def _repr_svg_(self) -> str:
        return svg(self.figure())

    def pixels(self) -> np.ndarray:
        """The figure as (height, width, RGBA)."""
        from matplotlib import font_manager, rc_context
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        cjk = sorted(name for name in font_manager.get_font_names() if "Sans CJK" in name)
        of_missing_glyphs = warnings.catch_warnings(action="ignore", category=UserWarning)
        with rc_context({"font.family": ["sans-serif", *cjk]}), of_missing_glyphs:
            canvas = FigureCanvasAgg(self.figure())
            canvas.draw()
        return np.array(canvas.buffer_rgba())
