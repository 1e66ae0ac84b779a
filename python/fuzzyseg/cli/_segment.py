"""`fuzzyseg segment`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from fuzzyseg._image import Image
from fuzzyseg._objects import split_objects
from fuzzyseg._types import Mask
from fuzzyseg.cli._messages import plain_messages
from fuzzyseg.cli._methods import DEFAULT_COUNT, METHODS, count_option, takes
from fuzzyseg.io import read_image, write_labels
from fuzzyseg.io._write import LABEL_SUFFIXES, check_destination

EXAMPLES = """\b
Examples:
  fuzzyseg segment photo.jpg -o labels.png
  fuzzyseg segment scan.tif --method fcm -n 3 -o classes.tif
  fuzzyseg segment cells.png --method split_objects -o cells.npy
"""

InputFile = click.Path(exists=True, dir_okay=False, path_type=Path)


class MethodName(click.Choice[str]):
    """Accepts hyphens for underscores."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).replace("-", "_")


@click.command(epilog=EXAMPLES)
@click.argument("picture", type=InputFile)
@click.option("--method", default="segment", show_default=True, type=MethodName(METHODS))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The labels: .png, .tif or .npy.",
)
@click.option(
    "-n",
    "--count",
    type=int,
    help=f"Classes, segments or objects. {DEFAULT_COUNT} if the method cannot work it out.",
)
@click.option(
    "--foreground",
    type=InputFile,
    help="A picture that is non-zero on the objects. By default, it is found.",
)
@click.option("--overwrite", is_flag=True, help="Replace an existing output.")
def segment(
    picture: Path,
    method: str,
    output: Path,
    count: int | None,
    foreground: Path | None,
    overwrite: bool,
) -> None:
    """Segment a PNG, JPEG or TIFF picture and write its labels."""
    with plain_messages():
        if output.exists() and any(
            path and output.samefile(path) for path in (picture, foreground)
        ):
            raise ValueError(f"the output must not be an input, got {output}")
        check_destination(output, LABEL_SUFFIXES, overwrite)
        options: dict[str, Any] = count_option(method, count)
        image = read_image(picture)
        if foreground is not None:
            if not takes(method, "foreground"):
                raise ValueError(f"{method} takes no --foreground")
            options["foreground"] = _nonzero(read_image(foreground))
        elif takes(method, "foreground") and method != "split_objects":
            options["foreground"] = split_objects(image) > 0
        labels = METHODS[method](image, **options)
        write_labels(output, labels, overwrite=overwrite)
    click.echo(f"{output}: {labels.max()} labels")


def _nonzero(image: Image) -> Mask:
    nonzero: Mask = np.any(image.channels_last(image.data) != 0, axis=-1)
    return nonzero if image.mask is None else nonzero & image.mask
