"""A plotly figure as a PNG, drawn by matplotlib, since plotly's own export needs a browser."""

import html
import io
import re
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from components.charts.theme import MUTED, SERIES

WIDTH_INCHES = 6.5
DASHES = {"dot": ":", "dash": "--", "dashdot": "-."}
SYMBOLS = {"diamond": "D", "square": "s", "x": "X", "star": "*"}


def figure_png(figure: go.Figure) -> bytes:
    layout = figure.layout
    page = Figure((WIDTH_INCHES, min((layout.height or 360) / 115 + 0.3, 9)), layout="constrained")
    panels = _panels(figure, page)
    for number, trace in enumerate(figure.data):
        axes = panels[trace.xaxis or "x", trace.yaxis or "y"]
        {"scatter": _scatter, "bar": _bars, "heatmap": _heat}[trace.type](
            axes, trace, figure, number
        )
    for (x, y), axes in panels.items():
        _axis(axes, "x", layout[x.replace("x", "xaxis")])
        _axis(axes, "y", layout[y.replace("y", "yaxis")])
        for shape in layout.shapes:
            if ((shape.xref or "x").split()[0], (shape.yref or "y").split()[0]) == (x, y):
                _shape(axes, shape)
    titles = [each.text for each in layout.annotations if each.xref == "paper"]
    for axes, title in zip(panels.values(), titles, strict=False):
        axes.set_title(_plain(title), fontsize=9, loc="left")
    entries: dict[str, Any] = {}
    for axes in panels.values():
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if len(entries) > 1:
        page.legend(
            list(entries.values()),
            list(entries),
            loc="outside upper left",
            ncols=4,
            frameon=False,
            fontsize=8,
        )
    buffer = io.BytesIO()
    page.savefig(buffer, format="png", dpi=200, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()


def _plain(text: object) -> str:
    """Without plotly's tags, and with no dollar sign that matplotlib would read as mathematics."""
    bare = re.sub(r"<[^>]*>", "", str(text).replace("<br>", "\n"))
    return html.unescape(bare).replace("$", r"\$")


def _color(color: Any, otherwise: Any) -> Any:
    if not isinstance(color, str):
        return otherwise if color is None else [_color(each, otherwise) for each in color]
    if color.startswith("rgb"):
        red, green, blue, *opacity = map(float, re.findall(r"[\d.]+", color))
        return red / 255, green / 255, blue / 255, *opacity
    return color


def _panels(figure: go.Figure, page: Figure) -> dict[tuple[str, str], Axes]:
    """One for each pair of axes, placed on a grid by their domains."""
    layout, starts = figure.layout, {}
    for trace in figure.data:
        x, y = trace.xaxis or "x", trace.yaxis or "y"
        domains = (
            layout[name].domain or (0, 1)
            for name in (x.replace("x", "xaxis"), y.replace("y", "yaxis"))
        )
        starts[x, y] = tuple(domain[0] for domain in domains)
    columns = sorted({each[0] for each in starts.values()})
    rows = sorted({each[1] for each in starts.values()}, reverse=True)
    grid = page.add_gridspec(max(len(rows), 1), max(len(columns), 1))
    return {
        pair: page.add_subplot(grid[rows.index(top), columns.index(left)])
        for pair, (left, top) in starts.items()
    }


def _values(values: Any) -> np.ndarray:
    items = list(() if values is None else values)
    if any(isinstance(each, str) for each in items):
        return np.array([_plain(each) for each in items])
    return np.array(items, float)


def _label(trace: Any) -> str | None:
    return _plain(trace.name) if trace.name and trace.showlegend is not False else None


def _scatter(axes: Axes, trace: go.Scatter, figure: go.Figure, number: int) -> None:
    x, y, mode, label = _values(trace.x), _values(trace.y), trace.mode or "lines", _label(trace)
    line = _color(trace.line.color, SERIES[number % len(SERIES)])
    if trace.fill in ("toself", "tonexty", "tozeroy"):
        shade = _color(trace.fillcolor, line)
        if trace.fill == "toself":
            axes.fill(x, y, color=shade, linewidth=0, label=label)
        else:
            floor = _values(figure.data[number - 1].y) if trace.fill == "tonexty" else 0
            axes.fill_between(x, y, floor, color=shade, linewidth=0, label=label)
        label = None
    if "lines" in mode and trace.line.width != 0:
        style, width = DASHES.get(trace.line.dash, "-"), (trace.line.width or 2) * 0.7
        steps = {"hv": "steps-post", "vh": "steps-pre"}.get(trace.line.shape, "default")
        axes.plot(x, y, style, color=line, linewidth=width, drawstyle=steps, label=label)
        label = None
    color = _color(trace.marker.color, line)
    _error_bars(axes, trace, x, y, color)
    if "markers" in mode:
        size = (0.6 * np.asarray(trace.marker.size or 6)) ** 2
        symbol = SYMBOLS.get(str(trace.marker.symbol), "o")
        axes.scatter(x, y, size, color=color, marker=symbol, zorder=3, label=label)


def _error_bars(axes: Axes, trace: Any, x: np.ndarray, y: np.ndarray, color: Any) -> None:
    for name, error in (("xerr", trace.error_x), ("yerr", trace.error_y)):
        if error.array is not None:
            below = error.array if error.arrayminus is None else error.arrayminus
            reach: dict[str, Any] = {name: np.maximum([_values(below), _values(error.array)], 0)}
            axes.errorbar(x, y, fmt="none", ecolor=color, elinewidth=1.2, **reach)


def _bars(axes: Axes, trace: go.Bar, figure: go.Figure, number: int) -> None:
    across = trace.orientation == "h"
    place, length = ("y", "x") if across else ("x", "y")
    where, start, width = _values(trace[place]), np.zeros(len(trace[length])), 0.8
    alongside = [
        each
        for each in figure.data
        if each.type == "bar" and each.xaxis == trace.xaxis and each.yaxis == trace.yaxis
    ]
    rank = next(at for at, each in enumerate(alongside) if each is trace)
    if where.dtype.kind == "f" and len(where) > 1:
        width *= np.diff(np.sort(where)).min()
    shift = 0.0
    if figure.layout.barmode in ("stack", "relative"):
        start = start + sum(_values(each[length]) for each in alongside[:rank])
    elif figure.layout.barmode != "overlay":
        width /= len(alongside)
        shift = (rank - (len(alongside) - 1) / 2) * width
    axis = axes.yaxis if across else axes.xaxis
    axis.update_units(where)
    color = _color(trace.marker.color, SERIES[number % len(SERIES)])
    (axes.barh if across else axes.bar)(
        axis.convert_units(where) + shift,
        _values(trace[length]),
        width,
        start,
        color=color,
        alpha=trace.opacity,
        label=_label(trace),
    )
    _error_bars(axes, trace, _values(trace.x), _values(trace.y), "#444444")


def _heat(axes: Axes, trace: go.Heatmap, figure: go.Figure, number: int) -> None:
    colors = LinearSegmentedColormap.from_list(
        "", [_color(each[1], MUTED) for each in trace.colorscale]
    )
    axes.imshow(np.array(trace.z, float), cmap=colors, aspect="auto", origin="lower")
    axes.set_xticks(range(len(trace.x)), _values(trace.x))
    axes.set_yticks(range(len(trace.y)), _values(trace.y))
    for (row, column), text in np.ndenumerate(np.array(trace.text, ndmin=2)):
        axes.text(column, row, _plain(text), ha="center", va="center", fontsize=8)


def _shape(axes: Axes, shape: Any) -> None:
    upright = "domain" in (shape.yref or "")
    ends = (shape.x0, shape.x1) if upright else (shape.y0, shape.y1)
    if shape.type == "rect":
        shade = _color(shape.fillcolor, MUTED)
        (axes.axvspan if upright else axes.axhspan)(
            *ends, color=shade, alpha=shape.opacity, linewidth=0
        )
    else:
        style = {"color": _color(shape.line.color, MUTED), "ls": DASHES.get(shape.line.dash, "-")}
        (axes.axvline if upright else axes.axhline)(ends[0], linewidth=0.9, **style)


def _axis(axes: Axes, name: str, settings: Any) -> None:
    axis, logarithmic = getattr(axes, f"{name}axis"), settings.type == "log"
    if logarithmic:
        axes.set(**{f"{name}scale": "log"})
        low, high = axis.get_view_interval()
        narrow = high / low < 10
        axis.set_major_locator(
            ticker.AutoLocator()
            if narrow
            else ticker.LogLocator(subs=(1, 2, 5) if high / low < 3000 else (1,))
        )
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_locator(ticker.NullLocator())
    if settings.tickvals is not None:
        view = tuple(axis.get_view_interval())
        axis.set_ticks(settings.tickvals, settings.ticktext and _values(settings.ticktext))
        axes.set(**{f"{name}lim": view})
    if (settings.tickformat or "").endswith("%"):
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{100 * value:g}%"))
    if settings.range is not None:
        axes.set(**{f"{name}lim": [10**each if logarithmic else each for each in settings.range]})
    elif settings.rangemode == "tozero":
        axes.set(**{f"{name}lim": (0, None)})
    if settings.autorange == "reversed":
        axis.set_inverted(True)
    axis.set_label_text(_plain(settings.title.text or ""), fontsize=9)
    axis.set_tick_params(labelsize=8, length=0)
    if settings.showgrid is not False:
        axis.grid(color="#e6e6e6", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
