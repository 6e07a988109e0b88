"""A bar chart of the kernels' times over hand-written C++, as SVG."""

import math
from collections.abc import Sequence
from xml.sax.saxutils import escape

from bench.harness.contenders import BY_HAND, OURS, POCL
from bench.harness.rows import Result

COLOURS = {OURS: "#1565c0", POCL: "#b0b7bd"}
LABELS_WIDTH, PLOT_WIDTH, MARGIN = 370, 430, 50
TOP, ROW_HEIGHT, BAR_HEIGHT = 66, 27, 10


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def _bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{BAR_HEIGHT}" fill="{colour}"/>'


def _over_hand(result: Result) -> dict[str, float]:
    """By colour."""
    hand = result.timings[BY_HAND].minimum
    timed = [contender for contender in COLOURS if contender in result.timings]
    return {COLOURS[contender]: result.timings[contender].minimum / hand for contender in timed}


def time_over_hand(results: Sequence[Result]) -> str:
    """The scale is logarithmic, and each bar starts at the hand-written code's time."""
    ratios = [ratio for result in results for ratio in _over_hand(result).values()]
    low = math.floor(math.log2(min(1, *ratios))) - 1
    high = math.ceil(math.log2(max(2, *ratios)))
    width, height = LABELS_WIDTH + PLOT_WIDTH + MARGIN, TOP + ROW_HEIGHT * len(results) + 8

    def place(ratio: float) -> float:
        return LABELS_WIDTH + PLOT_WIDTH * (math.log2(ratio) - low) / (high - low)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#222">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(12, 24, "Time over hand-written C++ (less is better)", ' font-size="15"'),
    ]
    for index, (contender, colour) in enumerate(COLOURS.items()):
        left = place(1) + 110 * index
        parts += [_bar(left, 15, 20, colour), _text(left + 26, 24, contender.title)]
    for power in range(low + 1, high + 1):
        x, colour = place(2**power), "#222" if power == 0 else "#e4e4e4"
        parts.append(f'<path d="M{x:.1f} {TOP - 8}V{height - 8}" stroke="{colour}"/>')
        parts.append(_text(x, TOP - 14, f"{2**power:g}×", ' text-anchor="middle"'))
    ordered = sorted(results, key=lambda result: _over_hand(result)[COLOURS[OURS]])
    for row, result in enumerate(ordered):
        top, title = TOP + ROW_HEIGHT * row, result.row.title.replace("`", "")
        parts.append(_text(LABELS_WIDTH, top + BAR_HEIGHT + 4, title, ' text-anchor="end"'))
        for index, (colour, ratio) in enumerate(_over_hand(result).items()):
            start, end = sorted([place(1), place(ratio)])
            y = top + BAR_HEIGHT * index
            parts.append(_bar(start, y, end - start, colour))
            parts.append(_text(end + 4, y + BAR_HEIGHT - 1, f"{ratio:.1f}", ' font-size="10"'))
    return "\n".join([*parts, "</svg>\n"])
