"""Contact sheets: captioned pictures in a grid."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fuzzyseg import _render
from fuzzyseg._image import Image
from fuzzyseg._types import Array
from fuzzyseg.cli._methods import OBJECT_METHODS, Call
from fuzzyseg.io import write_image

CELL_WIDTH = 320
GAP = 10
CAPTION_HEIGHT = 24
WARM_UP_SECONDS = 1
WHITE = np.full(3, 255, np.uint8)


class Panel(NamedTuple):
    caption: str
    pixels: Array  # uint8 RGB


class Trial(NamedTuple):
    method: str
    labels: Array
    n_labels: int
    seconds: float

    def panel(self, rgb: Array) -> Panel:
        caption = f"{self.method}: {self.n_labels} labels, {1e3 * self.seconds:.0f} ms"
        labels = _render.middle_slice(self.labels)
        if self.method in OBJECT_METHODS:
            return Panel(caption, _render.tinted(rgb, labels))
        means = _render.in_mean_colors(rgb, labels)
        if self.method in ("segment", "mean_shift_ncut", "ncut"):
            step = max(max(labels.shape) // CELL_WIDTH, 1)  # so that the outlines stay visible
            means = _render.outlined(means[::step, ::step], labels[::step, ::step], WHITE)
        return Panel(caption, means)


def trial_of(call: Call, image: Image) -> Trial:
    """A quick method runs twice, since its first time is mostly imports."""
    for _ in range(2):
        start = time.perf_counter()
        labels = call(image)
        seconds = time.perf_counter() - start
        if seconds > WARM_UP_SECONDS:
            break
    return Trial(call.function.__name__, labels, int(labels.max()), round(seconds, 4))


def write_sheet(path: Path, rows: Sequence[Sequence[Panel]], overwrite: bool) -> None:
    import PIL.Image
    import PIL.ImageDraw

    sizes = [_cell_size(*row[0].pixels.shape[:2]) for row in rows]
    width = GAP + max(map(len, rows)) * (CELL_WIDTH + GAP)
    height = GAP + sum(CAPTION_HEIGHT + size[1] + GAP for size in sizes)
    sheet = PIL.Image.new("RGB", (width, height), "white")
    draw = PIL.ImageDraw.Draw(sheet)
    top = GAP
    for row, size in zip(rows, sizes, strict=True):
        for column, (caption, pixels) in enumerate(row):
            left = GAP + column * (CELL_WIDTH + GAP)
            draw.text((left, top + 3), caption, fill="black", font_size=14)
            sheet.paste(PIL.Image.fromarray(pixels).resize(size), (left, top + CAPTION_HEIGHT))
        top += CAPTION_HEIGHT + size[1] + GAP
    write_image(path, np.asarray(sheet), overwrite=overwrite)


def _cell_size(height: int, width: int) -> tuple[int, int]:
    zoom = CELL_WIDTH / max(width, height / 2)
    return max(round(zoom * width), 1), max(round(zoom * height), 1)
