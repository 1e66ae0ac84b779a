"""`fuzzyseg demo`."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np

from fuzzyseg._types import Array, Labels
from fuzzyseg.cli._messages import plain_messages
from fuzzyseg.cli._methods import METHODS, count_option
from fuzzyseg.cli._sheet import Panel, in_mean_colors, outlined, tinted, write_sheet
from fuzzyseg.io._write import check_destination


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The sheet. By default fuzzyseg-demo.png, numbered if that exists.",
)
@click.option("--overwrite", is_flag=True, help="Replace an existing output.")
def demo(output: Path | None, overwrite: bool) -> None:
    """Segment pictures that scikit-image ships with every method, and write a contact sheet."""
    from skimage import data

    if output is None:
        names = (f"fuzzyseg-demo{f'-{n}' if n > 1 else ''}.png" for n in itertools.count(1))
        output = next(Path(name) for name in names if overwrite or not Path(name).exists())
    with plain_messages():
        check_destination(output, (".png", ".jpg", ".jpeg"), overwrite)
        rows = [*_photo_rows("coffee", data.coffee()), *_photo_rows("cat", data.chelsea())]
        write_sheet(output, [*rows, _object_row(data.horse())])
    click.echo(f"Wrote {output}")


def _photo_rows(name: str, photo: Array) -> list[list[Panel]]:
    def with_outlines(rgb: Array, labels: Labels) -> Array:
        return outlined(in_mean_colors(rgb, labels), labels)

    regions = [("segment", None), ("mean_shift_ncut", None), ("ncut", 12)]
    classes = ["kmeans", "fcm", "mean_shift_kmeans"]
    return [
        [Panel(name, photo), *(_panel(photo, *choice, with_outlines) for choice in regions)],
        [
            _panel(photo, "mean_shift", None, in_mean_colors),
            *(_panel(photo, method, 5, in_mean_colors) for method in classes),
        ],
    ]


def _object_row(horse: Array) -> list[Panel]:
    """A scene like the first paper's: objects of any shape on a zero background."""
    from skimage import data, draw

    scene = np.pad(np.where(horse[::2, ::2], 0, 110).astype(np.uint8), ((70, 6), (6, 154)))
    for (row, column), (top, left) in {(54, 155): (66, 246), (186, 347): (172, 290)}.items():
        rows, columns = draw.disk((0, 0), 58)
        scene[rows + top, columns + left] = data.coins()[rows // 3 + row, columns // 3 + column]
    rgb = np.dstack([scene] * 3)
    return [_panel(rgb, name, 3, tinted) for name in ("split_objects", "fkr", "fke", "fcre")]


def _panel(
    rgb: Array, method: str, count: int | None, draw: Callable[[Array, Labels], Array]
) -> Panel:
    options: dict[str, Any] = count_option(method, count)
    METHODS[method](rgb[::8, ::8], **options)  # so that no import is timed
    start = time.perf_counter()
    labels = METHODS[method](rgb, **options)
    milliseconds = 1e3 * (time.perf_counter() - start)
    return Panel(f"{method}: {labels.max()} labels, {milliseconds:.0f} ms", draw(rgb, labels))
