"""`fuzzyseg demo`."""

import itertools
from pathlib import Path

import click
import numpy as np

from fuzzyseg._image import Image
from fuzzyseg._types import Array
from fuzzyseg.cli import _options
from fuzzyseg.cli._messages import plain_messages, printable
from fuzzyseg.cli._methods import OBJECT_METHODS, Call
from fuzzyseg.cli._sheet import Panel, trial_of, write_sheet
from fuzzyseg.io._destination import check_destination
from fuzzyseg.io._write import PICTURE_SUFFIXES


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The sheet. By default fuzzyseg-demo.png, numbered if that exists.",
)
@_options.overwrite
def demo(output: Path | None, overwrite: bool) -> None:
    """Segment pictures that scikit-image ships with every method, and write a contact sheet."""
    from skimage import data

    if output is None:
        names = (f"fuzzyseg-demo{f'-{n}' if n > 1 else ''}.png" for n in itertools.count(1))
        output = next(Path(name) for name in names if overwrite or not Path(name).exists())
    with plain_messages():
        check_destination(output, PICTURE_SUFFIXES, overwrite)
        rows = [*_photo_rows("coffee", data.coffee()), *_photo_rows("cat", data.chelsea())]
        write_sheet(output, [*rows, _object_row(data.horse())], overwrite)
    click.echo(printable(f"Wrote {output}"))


def _photo_rows(name: str, photo: Array) -> list[list[Panel]]:
    regions = [("segment", None), ("mean_shift_ncut", None), ("ncut", 12)]
    classes = [("mean_shift", None), ("kmeans", 5), ("fcm", 5), ("mean_shift_kmeans", 5)]
    return [
        [Panel(name, photo), *(_panel(photo, *choice) for choice in regions)],
        [_panel(photo, *choice) for choice in classes],
    ]


def _object_row(horse: Array) -> list[Panel]:
    """A scene like the first paper's: objects of any shape on a zero background."""
    from skimage import data, draw

    scene = np.pad(np.where(horse[::2, ::2], 0, 110).astype(np.uint8), ((70, 6), (6, 154)))
    for (row, column), (top, left) in {(54, 155): (66, 246), (186, 347): (172, 290)}.items():
        rows, columns = draw.disk((0, 0), 58)
        scene[rows + top, columns + left] = data.coins()[rows // 3 + row, columns // 3 + column]
    rgb = np.dstack([scene] * 3)
    return [_panel(rgb, name, 3) for name in OBJECT_METHODS]


def _panel(rgb: Array, method: str, count: int | None) -> Panel:
    return trial_of(Call.of(method, {"count": count}), Image(rgb)).panel(rgb)
