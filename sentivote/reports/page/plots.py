"""The few kinds of plot that the report has, as SVG, sized to be read on a phone."""

import base64
import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Concatenate, ParamSpec

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.style import context
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from sentivote.reports.wording import decimal

INK, MUTED, RULE = "#1f2a37", "#5f6b7a", "#e3e1da"
# Told apart under the common kinds of colour blindness. style.css has the same three.
COLOURS = {"negative": "#c5502f", "neutral": "#d9bf77", "positive": "#1f7a8c", "no vote": "#e9e7e1"}
STAR_COLOURS = ("#c5502f", "#e59a7f", "#d9bf77", "#86bcc6", "#1f7a8c")
_SERIES_COLOURS = (INK, COLOURS["positive"])
_SHADES = LinearSegmentedColormap.from_list("shades", [COLOURS["negative"], "#f7f6f2", COLOURS["positive"]])
_WIDTH, _HEIGHT, _NAME_WIDTH = 4.5, 3.1, 23

_STYLE = {
    "svg.fonttype": "none",  # the browser sets the text, so any script shows
    "svg.hashsalt": "sentivote",
    "text.parse_math": False,
    "font.size": 10,
    "font.sans-serif": ["Helvetica Neue", "Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=_SERIES_COLOURS),
    "grid.color": RULE,
    "legend.frameon": False,
    "legend.handlelength": 1,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}

Arguments = ParamSpec("Arguments")


def _plot(draw: Callable[Concatenate[Axes, Arguments], None]) -> Callable[Arguments, str]:
    """Turn a function that draws on axes into one that returns a data URI."""

    @wraps(draw)
    def to_uri(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        svg = io.BytesIO()
        with context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            figure = Figure((_WIDTH, _HEIGHT), layout="constrained")
            draw(figure.subplots(), *args, **kwargs)
            figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()

    return to_uri


@_plot
def stacked(axes: Axes, counts: pd.DataFrame, colours: Sequence[str]) -> None:
    """A bar for each row, divided among the columns."""
    shares = counts.div(counts.sum(axis="columns"), axis="index")
    starts = shares.cumsum(axis="columns") - shares
    for name, colour in zip(shares, colours, strict=True):
        bars = axes.barh(range(len(shares)), shares[name], 0.72, starts[name], color=colour, label=name)
        dark = colour in (COLOURS["negative"], COLOURS["positive"])
        texts = [f"{share:.0%}" if share >= 0.11 else "" for share in shares[name]]
        axes.bar_label(bars, texts, label_type="center", color="white" if dark else INK, fontsize=9)
    axes.set(xlim=(0, 1), xticks=[])
    axes.spines["bottom"].set_visible(False)
    _name_rows(axes, shares.index)
    _legend(axes, columns=len(colours))


@_plot
def dots(axes: Axes, values: pd.DataFrame, x_label: str, x_range: tuple[float, float]) -> None:
    """A line for each row, with a dot for each label's value."""
    rows = range(len(values))
    axes.hlines(rows, values.min(axis="columns"), values.max(axis="columns"), RULE, linewidth=3)
    for label in values:
        axes.plot(values[label], rows, "o", color=COLOURS[label], markersize=9, label=label, clip_on=False)
    axes.set(xlabel=x_label, xlim=x_range)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.grid(axis="x")
    _name_rows(axes, values.index)
    _legend(axes)


@_plot
def matrix(axes: Axes, values: pd.DataFrame, texts: pd.DataFrame | None = None) -> None:
    """Cells shaded from -1 to 1, showing their values unless `texts` are given. NaN stays blank."""
    cells = values.to_numpy(float)
    shown = (values.map(decimal) if texts is None else texts).to_numpy()
    axes.pcolormesh(cells, cmap=_SHADES, vmin=-1, vmax=1, edgecolors="white", linewidth=2)
    for row, column in np.argwhere(np.isfinite(cells)):
        colour = "white" if abs(cells[row, column]) > 0.7 else INK
        size = min(10, 70 / len(values.columns))
        axes.text(
            column + 0.5, row + 0.5, shown[row, column], ha="center", va="center", color=colour, size=size
        )
    axes.set_xticks(np.arange(len(values.columns)) + 0.5, values.columns)
    axes.set(xlabel=values.columns.name, ylabel=values.index.name)
    axes.spines["bottom"].set_visible(False)
    _name_rows(axes, values.index, offset=0.5)


@_plot
def columns(axes: Axes, counts: pd.Series, marked: Sequence[bool], x_label: str) -> None:
    """A column for each count; the `marked` ones stand out."""
    colours = [COLOURS["negative"] if each else "#8d99a6" for each in marked]
    bars = axes.bar([f"{name:g}" for name in counts.index], counts, 0.8, color=colours)
    axes.bar_label(bars, [f"{count:,}" if count else "" for count in counts], fontsize=8.5, padding=2)
    axes.set(xlabel=x_label, yticks=[])


@_plot
def curves(
    axes: Axes,
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]],
    x_label: str,
    y_label: str,
    shares: bool = False,
) -> None:
    """Named lines. Both axes hold `shares`, or else x counts steps."""
    for name, (x, y) in lines.items():
        dotted = np.size(x) <= 30
        axes.plot(x, y, marker="o" if dotted else "", markersize=3.5, color=COLOURS.get(name), label=name)
    if shares:
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:.3g}"))
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid()
    _legend(axes)


@_plot
def trend(axes: Axes, months: pd.DataFrame, labels: Sequence[str]) -> None:
    """Each label's share, inside its interval, for a table of `label_shares` by month."""
    periods = pd.PeriodIndex(months["group"], freq="M")
    x = periods.year * 12 + periods.month - 1
    for label in labels:
        colour = COLOURS[label]
        axes.fill_between(x, months[f"{label}_low"], months[f"{label}_high"], color=colour, alpha=0.2, lw=0)
        axes.plot(x, months[label], color=colour, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 1.2, 2, 2.4, 3, 6]))
    axes.xaxis.set_major_formatter(lambda month, _: f"{month // 12:.0f}-{month % 12 + 1:02.0f}")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")
    _legend(axes)


def _name_rows(axes: Axes, names: pd.Index, offset: float = 0) -> None:
    wrapped = [textwrap.fill(name, _NAME_WIDTH) for name in names]
    axes.set_yticks(np.arange(len(names)) + offset, wrapped, color=INK, fontsize=9)
    axes.set_ylim(len(names) - 0.5 + offset, offset - 0.5)
    row_height = max(0.45, 0.16 * max(name.count("\n") + 1 for name in wrapped))
    axes.figure.figure.set_figheight(1.1 + row_height * len(names))


def _legend(axes: Axes, columns: int = 3) -> None:
    axes.figure.legend(loc="outside upper center", ncols=columns, fontsize=9)
