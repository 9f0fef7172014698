"""Just enough SVG. The page shows through, so every colour is a mid-tone."""

import math
from html import escape

INK = "#747e89"
BLUE, ORANGE, GREEN, PURPLE, PINK = "#2f81f7", "#d9730d", "#2a9d68", "#9a6ee0", "#db5a94"
WHISKER = "#57606a"
WIDTH = 760


class Drawing:
    def __init__(self, title: str, subtitle: str) -> None:
        self._parts = [f"<title>{escape(title)}</title>"]
        self.text(10, 22, title, size=17, bold=True)
        self.text(10, 42, subtitle)

    def text(self, x: float, y: float, words: str, anchor: str = "start", colour: str = INK,
             size: int = 13, bold: bool = False) -> None:
        weight = ' font-weight="bold"' if bold else ""
        self._parts.append(f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}" '
                           f'font-size="{size}"{weight}>{escape(words)}</text>')

    def bar(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self._parts.append(f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" '
                           f'height="{height:.1f}" rx="2" fill="{colour}"/>')

    def line(self, points: list[tuple[float, float]], colour: str, width: float = 2) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self._parts.append(
            f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>')

    def dot(self, x: float, y: float, colour: str, hollow: bool = False) -> None:
        self._parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" stroke="{colour}" '
                           f'stroke-width="1.5" fill="{"none" if hollow else colour}"/>')

    def whisker(self, left: float, right: float, y: float) -> None:
        self._parts.append(f'<path d="M{left:.1f},{y - 4:.1f}v8m0,-4H{right:.1f}m0,-4v8" '
                           f'fill="none" stroke="{WHISKER}" stroke-width="1.5"/>')

    def finish(self, height: float) -> str:
        head = (f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" '
                f'height="{height:.0f}" viewBox="0 0 {WIDTH} {height:.0f}" '
                'font-family="Helvetica, Arial, sans-serif">')
        return "\n".join([head, *self._parts, "</svg>\n"])


def ticks(highest: float) -> list[float]:
    """Round numbers, from 0 to at least `highest`."""
    power = 10.0 ** math.floor(math.log10(highest / 6))
    step = next(power * n for n in (1, 2, 5, 10) if 6 * power * n >= highest)
    return [step * n for n in range(math.ceil(highest / step) + 1)]
