"""Draws how many times as fast as Detour the queries are, as an SVG for docs/performance.md."""

import math
from dataclasses import dataclass
from html import escape

WIDTH = 720
PLOT_LEFT = 130
PLOT_RIGHT = WIDTH - 50
PLOT_TOP = 40
ROW_HEIGHT = 24
AXIS_TITLE = "Times as fast as Detour, for a static query at radius 0.4 that is asked once"
# There is no background, so each colour must stand out from both white and black.
INK = "#78818c"
COLOURS = ["#2f81f7", "#d9730d"]


@dataclass
class Series:
    title: str
    # By map.
    ratios: dict[str, float]


@dataclass
class Axis:
    """Logarithmic, between two powers of ten."""

    low: int
    high: int

    def x(self, ratio: float) -> float:
        share = (math.log10(ratio) - self.low) / (self.high - self.low)
        return PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT)


def text(x: float, y: float, words: str, anchor: str, colour: str = INK) -> str:
    return (f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{colour}">'
            f"{escape(words)}</text>")


def line(x1: float, y1: float, x2: float, y2: float, opacity: float) -> str:
    return f'<path d="M{x1:.1f} {y1}L{x2:.1f} {y2}" stroke="{INK}" opacity="{opacity}"/>'


def mark(x: float, y: float, index: int) -> str:
    """The series differ in shape as well as in colour."""
    if index == 0:
        return f'<circle cx="{x:.1f}" cy="{y}" r="5" fill="{COLOURS[0]}"/>'
    return f'<path d="M{x:.1f} {y - 6}l6 6-6 6-6-6z" fill="{COLOURS[1]}"/>'


def draw_axis(axis: Axis, bottom: int) -> list[str]:
    parts = []
    for power in range(axis.low, axis.high + 1):
        x = axis.x(10 ** power)
        parts += [line(x, PLOT_TOP, x, bottom, 1 if power == 0 else 0.3),
                  text(x, bottom + 12, f"{10 ** power:,g}×", "middle")]
    middle = (PLOT_LEFT + PLOT_RIGHT) / 2
    return [*parts, text(middle, bottom + 34, AXIS_TITLE, "middle")]


def draw_row(axis: Axis, y: int, name: str, series: list[Series]) -> list[str]:
    parts = [text(PLOT_LEFT - 12, y, name, "end"), line(PLOT_LEFT, y, PLOT_RIGHT, y, 0.12)]
    points = sorted((one.ratios[name], i) for i, one in enumerate(series) if name in one.ratios)
    for ratio, index in points:
        x = axis.x(ratio)
        figure = f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.1f}"
        # Labels go on the outer sides, so that close marks do not hide them.
        shift, anchor = (10, "start") if (ratio, index) == points[-1] else (-10, "end")
        parts += [mark(x, y, index), text(x + shift, y, figure, anchor, COLOURS[index])]
    return parts


def draw(series: list[Series]) -> str:
    """Takes one series or two. The first has every map, and sets their order."""
    names = sorted(series[0].ratios, key=lambda name: -series[0].ratios[name])
    powers = [math.log10(ratio) for one in series for ratio in one.ratios.values()]
    # The margin leaves room for the lowest label.
    axis = Axis(min(0, math.floor(min(powers) - 0.2)), max(1, math.ceil(max(powers))))
    bottom = PLOT_TOP + ROW_HEIGHT * len(names)
    parts = draw_axis(axis, bottom)
    for index, one in enumerate(series):
        x = PLOT_LEFT + 6 + index * (PLOT_RIGHT - PLOT_LEFT) / 2
        parts += [mark(x, 18, index), text(x + 12, 18, one.title, "start")]
    for row, name in enumerate(names):
        parts += draw_row(axis, PLOT_TOP + ROW_HEIGHT * row + ROW_HEIGHT // 2, name, series)
    height = bottom + 48
    head = (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">')
    return "\n".join([head, *parts, "</svg>\n"])
