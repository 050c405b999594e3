"""Figures for pages and notebooks."""

import io
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def svg(figure: "Figure") -> str:
    """Its labels stay text, so the browser finds a font for scripts that matplotlib's own lacks."""
    import matplotlib

    drawn = io.StringIO()
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "nmt-keras"})
    with settings, warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(drawn, format="svg", metadata={"Date": None})
    return drawn.getvalue()
