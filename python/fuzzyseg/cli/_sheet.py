"""Contact sheets: captioned pictures in a grid."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fuzzyseg._types import Array, Labels
from fuzzyseg.io._write import replacing

CELL_WIDTH = 320
GAP = 10
CAPTION_HEIGHT = 24
OBJECT_COLORS = np.array(
    [(230, 159, 0), (86, 180, 233), (0, 158, 115), (240, 228, 66), (0, 114, 178), (213, 94, 0)]
)


class Panel(NamedTuple):
    caption: str
    pixels: Array  # uint8 RGB


def in_mean_colors(rgb: Array, labels: Labels) -> Array:
    flat = labels.ravel()
    sums = [np.bincount(flat, channel.ravel()) for channel in np.moveaxis(rgb, -1, 0)]
    means: Array = np.transpose(sums / np.maximum(np.bincount(flat), 1)).round().astype(np.uint8)
    return means.take(labels, axis=0)


def outlined(rgb: Array, labels: Labels) -> Array:
    from skimage.segmentation import find_boundaries

    return np.where(find_boundaries(labels, mode="outer")[..., np.newaxis], np.uint8(255), rgb)


def tinted(rgb: Array, labels: Labels) -> Array:
    blend = (0.35 * rgb + 0.65 * OBJECT_COLORS[labels % len(OBJECT_COLORS)]).astype(np.uint8)
    return np.where(labels[..., np.newaxis] > 0, blend, rgb)


def write_sheet(path: Path, rows: Sequence[Sequence[Panel]]) -> None:
    import PIL.Image
    import PIL.ImageDraw

    heights = [round(CELL_WIDTH * row[0].pixels.shape[0] / row[0].pixels.shape[1]) for row in rows]
    width = GAP + max(map(len, rows)) * (CELL_WIDTH + GAP)
    height = GAP + sum(heights) + len(rows) * (CAPTION_HEIGHT + GAP)
    sheet = PIL.Image.new("RGB", (width, height), "white")
    draw = PIL.ImageDraw.Draw(sheet)
    top = GAP
    for row, row_height in zip(rows, heights, strict=True):
        for column, (caption, pixels) in enumerate(row):
            left = GAP + column * (CELL_WIDTH + GAP)
            draw.text((left, top + 3), caption, fill="black", font_size=14)
            picture = PIL.Image.fromarray(pixels).resize((CELL_WIDTH, row_height))
            sheet.paste(picture, (left, top + CAPTION_HEIGHT))
        top += CAPTION_HEIGHT + row_height + GAP
    with replacing(path) as draft:
        sheet.save(draft)
