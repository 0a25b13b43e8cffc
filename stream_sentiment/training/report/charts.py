"""Line and bar charts as SVG that stands alone or goes inline in a page. All text is escaped."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from stream_sentiment.terminal import printable

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c7b00")
GREY, INK, GRID = "#8b949e", "#24292f", "#e3e6ea"
MARGIN, LINE_HEIGHT, LETTER_WIDTH = 16, 20, 6.8
MOST_POINTS_WITH_DOTS = 30

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Axis:
    """It starts at zero, and ends at `top` or else at a round number above the values."""

    title: str = ""
    number_format: str = "{:,.6g}"
    top: float | None = None

    def ticks(self, highest: float) -> list[float]:
        top = self.top or highest or 1
        unit = 10 ** math.floor(math.log10(top / 5))
        step = next(unit * size for size in (1, 2, 5, 10) if top / (unit * size) <= 6)
        return [step * n for n in range(math.ceil(top / step - 1e-9) + 1)]


def line_chart(
    title: str,
    lines: Mapping[str, Sequence[Point]],
    x: Axis,
    y: Axis,
    reference: str | None = None,
    width: int = 520,
) -> str:
    """One line for each entry of `lines`. The one named by `reference` is grey and dashed.

    An empty line only uses up its colour, so that the others match those of another chart.
    """
    colours = _colours(list(lines), reference)
    legend = {name: colours[name] for name in lines if lines[name]} if len(lines) > 1 else {}
    parts, top = _heading(title, legend, width)
    x_ticks = x.ticks(max(point[0] for line in lines.values() for point in line))
    y_ticks = y.ticks(max(point[1] for line in lines.values() for point in line))
    y_labels = [y.number_format.format(tick) for tick in y_ticks]
    left = MARGIN + 24 + LETTER_WIDTH * max(map(len, y_labels))
    right, bottom = width - 2 * MARGIN, top + width // 2

    def place(point: Point) -> Point:
        across, up = point[0] / x_ticks[-1], point[1] / y_ticks[-1]
        return round(left + across * (right - left), 1), round(bottom - up * (bottom - top), 1)

    for tick, label in zip(y_ticks, y_labels, strict=True):
        level = place((0, tick))[1]
        parts.append(f'<path d="M{left:.1f} {level}H{right}" stroke="{GRID}"/>')
        parts.append(_text(left - 6, level + 4, label, "end"))
    for tick in x_ticks:
        parts.append(
            _text(place((tick, 0))[0], bottom + 18, x.number_format.format(tick), "middle")
        )
    parts.append(_text((left + right) / 2, bottom + 38, x.title, "middle"))
    y_title = _text(-(top + bottom) / 2, MARGIN + 8, y.title, "middle")
    parts.append(f'<g transform="rotate(-90)">{y_title}</g>')
    for name, line in lines.items():
        points = [place(point) for point in line]
        path = " ".join(f"{across},{down}" for across, down in points)
        style = 'stroke-dasharray="5 4"' if name == reference else 'stroke-width="2"'
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colours[name]}" {style}/>')
        if name != reference and len(points) <= MOST_POINTS_WITH_DOTS:
            parts += [
                f'<circle cx="{a}" cy="{d}" r="3" fill="{colours[name]}"/>' for a, d in points
            ]
    return _svg(title, parts, width, bottom + 38 + MARGIN)


def bar_chart(
    title: str,
    groups: Mapping[str, Mapping[str, float]],
    axis: Axis,
    reference: str | None = None,
    width: int = 520,
) -> str:
    """Horizontal bars with their values: `groups[row][series]`. The `reference` series is grey."""
    colours = _colours(list(dict.fromkeys(s for bars in groups.values() for s in bars)), reference)
    parts, top = _heading(title, colours if len(colours) > 1 else {}, width)
    highest = axis.top or max(value for bars in groups.values() for value in bars.values()) or 1
    left = MARGIN + 8 + LETTER_WIDTH * max(map(len, groups))
    room = width - MARGIN - left - 6 - LETTER_WIDTH * len(axis.number_format.format(highest))
    for row, bars in groups.items():
        parts.append(_text(left - 8, top + len(bars) * LINE_HEIGHT / 2 + 3, row, "end"))
        for series, value in bars.items():
            length = room * value / highest
            parts.append(_box(left, top, length, LINE_HEIGHT - 3, colours[series]))
            parts.append(_text(left + length + 6, top + 13, axis.number_format.format(value)))
            top += LINE_HEIGHT
        top += 12
    if axis.title:
        parts.append(_text(left, top + 6, axis.title))
        top += LINE_HEIGHT
    return _svg(title, parts, width, top + 4)


def _colours(names: list[str], reference: str | None) -> dict[str, str]:
    others = [name for name in names if name != reference]
    return {
        name: GREY if name == reference else COLOURS[others.index(name) % len(COLOURS)]
        for name in names
    }


def _heading(title: str, colours: Mapping[str, str], width: int) -> tuple[list[str], int]:
    """The title, a legend of `colours`, and the height that they take."""
    parts = [f'<g font-size="14" font-weight="600">{_text(MARGIN, MARGIN + 10, title)}</g>']
    level = MARGIN + 10
    across = float(width)
    for name, colour in colours.items():
        needed = 30 + LETTER_WIDTH * len(name)
        if across + needed > width:
            across, level = MARGIN, level + LINE_HEIGHT + 2
        parts += [_box(across, level - 9, 10, 10, colour), _text(across + 15, level, name)]
        across += needed
    return parts, level + LINE_HEIGHT


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} rx="2" fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(printable(text))}</text>'


def _svg(title: str, parts: list[str], width: int, height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'role="img" aria-label="{escape(printable(title))}" font-size="12" fill="{INK}" '
        'font-family="system-ui, Helvetica, Arial, sans-serif">\n'
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
