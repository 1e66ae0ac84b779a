"""`fuzzyseg segment`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from fuzzyseg._image import Image
from fuzzyseg._types import Mask
from fuzzyseg.cli._messages import plain_messages
from fuzzyseg.cli._methods import DEFAULT_COUNT, METHODS, count_option, takes
from fuzzyseg.io import read_image, write_labels
from fuzzyseg.io._write import LABEL_SUFFIXES, check_destination

EXAMPLES = """\b
Examples:
  fuzzyseg segment photo.jpg -o labels.png
  fuzzyseg segment scan.tif --method fcm -n 3 -o classes.tif
  fuzzyseg segment cells.png --method fcre -n 2 --foreground mask.png -o cells.npy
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
    help="A picture that is non-zero on the objects. By default, the non-zero pixels, "
    "or Otsu's threshold if the background is not zero.",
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
        if takes(method, "foreground"):
            options["foreground"] = (
                _guess_foreground(image, picture.suffix.lower() in (".jpg", ".jpeg"))
                if foreground is None
                else _nonzero(read_image(foreground))
            )
        elif foreground is not None:
            raise ValueError(f"{method} takes no --foreground")
        labels = METHODS[method](image, **options)
        write_labels(output, labels, overwrite=overwrite)
    click.echo(f"{output}: {labels.max()} labels")


def _nonzero(image: Image) -> Mask:
    nonzero: Mask = np.any(image.channels_last(image.data) != 0, axis=-1)
    return nonzero if image.mask is None else nonzero & image.mask


def _border(mask: Mask) -> Mask:
    return np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])


def _guess_foreground(image: Image, is_lossy: bool) -> Mask:
    nonzero = _nonzero(image)
    if _border(nonzero).mean() < 0.5 and not is_lossy:
        return nonzero
    from skimage.filters import threshold_otsu

    grey = image.channels_last(image.data).mean(axis=-1)
    bright: Mask = grey > threshold_otsu(grey[np.isfinite(grey)])
    on_dark = _border(bright).mean() < 0.5
    side = "bright" if on_dark else "dark"
    click.echo(f"Taking the {side} pixels as objects; see --foreground.", err=True)
    return bright if on_dark else ~bright
