"""A series as a small PNG."""

import io
import math
from collections.abc import Sequence

lazy from PIL import Image as Picture
lazy from PIL import ImageDraw, ImageFont

from linestamp.insight.envelope import Image
from linestamp.insight.times import iso
from linestamp.meter.source import Window

_WIDTH, _HEIGHT = 720, 240
_LEFT, _TOP, _RIGHT, _BOTTOM = 60, 32, 704, 212
_PAPER, _INK, _RULE, _BAR, _MARK, _UNWATCHED = (
    "#ffffff",
    "#333a45",
    "#dfe3e8",
    "#3b74c4",
    "#d9542b",
    "#f0f1f3",
)


def bar_chart(title: str, window: Window, values: Sequence[float | None], marked: Sequence[bool]) -> Image:
    """A value of None is time that nobody watched."""
    picture = Picture.new("RGB", (_WIDTH, _HEIGHT), _PAPER)
    draw = ImageDraw.Draw(picture)
    font = ImageFont.load_default(12)
    draw.text((_LEFT, 8), " ".join(title.split())[:100], _INK, font)
    ceiling = _round_up(max((value or 0 for value in values), default=0))
    width = (_RIGHT - _LEFT) / len(values)
    for index, value in enumerate(values):
        if value is None:
            draw.rectangle((_LEFT + index * width, _TOP, _LEFT + (index + 1) * width, _BOTTOM), _UNWATCHED)
    for share in (0, 0.5, 1):
        y = _BOTTOM - share * (_BOTTOM - _TOP)
        draw.line((_LEFT, y, _RIGHT, y), _RULE)
        draw.text((_LEFT - 6, y), f"{ceiling * share:,g}", _INK, font, "rm")
        moment = iso(round(window.start + share * window.seconds)).replace("T", " ")
        draw.text(
            (_LEFT + share * (_RIGHT - _LEFT), _BOTTOM + 7), moment, _INK, font, "lmr"[int(2 * share)] + "t"
        )
    for index, value in enumerate(values):
        if value:
            left, top = _LEFT + index * width, _BOTTOM - value / ceiling * (_BOTTOM - _TOP)
            draw.rectangle((left, top, left + max(0, width - 2), _BOTTOM), _MARK if marked[index] else _BAR)
    file = io.BytesIO()
    picture.quantize(32).save(file, "PNG", optimize=True)
    return Image(alt=title, data=file.getvalue())


def _round_up(value: float) -> float:
    if value <= 0:
        return 1
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * factor for factor in (1, 2, 3, 4, 6, 8, 10, 20) if power * factor >= value)
