"""Regions as a CSV table."""

from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from fuzzyseg._image import ImageLike
from fuzzyseg._measure import measure
from fuzzyseg.io._drafts import drafted
from fuzzyseg.io._stored import StoredImage

TABLE_SUFFIXES = (".csv",)


def write_table(
    path: str | PathLike[str],
    labels: ArrayLike,
    image: ImageLike | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Write the columns of `measure` to a .csv file, with a row for each region.

    If the image is from a GeoTIFF or a NIfTI file, `x`, `y` and `z` give each centroid in its CRS
    or its world coordinates.
    """
    import csv

    with drafted(Path(path), TABLE_SUFFIXES, overwrite, image) as draft:
        table = measure(labels, image)
        if isinstance(image, StoredImage) and image.spacing is not None:
            at = [table[f"centroid_{axis}"] / size for axis, size in enumerate(image.spacing)]
            if image.transform is not None:
                a, b, c, d, e, f = image.transform[:6]
                x, y = at[1] + 0.5, at[0] + 0.5  # a transform starts at the pixel's corner
                table |= {"x": a * x + b * y + c, "y": d * x + e * y + f}
            elif image.affine is not None:
                world = image.affine[:3, : len(at)] @ at + image.affine[:3, 3:]
                table |= dict(zip("xyz", world, strict=True))
        with draft.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(table)
            writer.writerows(zip(*(column.tolist() for column in table.values()), strict=True))
