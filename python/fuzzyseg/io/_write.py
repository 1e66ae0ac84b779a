"""Writing labels. A file appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks

LABEL_SUFFIXES = (".png", ".tif", ".tiff", ".npy")


def write_labels(path: str | PathLike[str], labels: ArrayLike, *, overwrite: bool = False) -> None:
    """Write labels to a .png, .tif or .npy file, in an unsigned type that holds them all.

    PNG takes 2-D labels up to 65,535. Without `overwrite`, an existing file is an error.
    """
    path = Path(path)
    check_destination(path, LABEL_SUFFIXES, overwrite)
    array = _checks.label_image("labels", labels)
    if array.ndim not in (2, 3) or array.min() < 0:
        raise ValueError(
            "labels must be 2-D or 3-D and not negative, "
            f"got shape {array.shape} and minimum {array.min()}"
        )
    array = array.astype(np.min_scalar_type(int(array.max())))
    suffix = path.suffix.lower()
    if suffix == ".png" and (array.ndim != 2 or array.itemsize > 2):
        raise ValueError(
            f"PNG holds 2-D labels up to 65535, got shape {array.shape} and maximum {array.max()}: "
            "use .tif or .npy"
        )
    with replacing(path) as draft:
        if suffix == ".png":
            import PIL.Image

            PIL.Image.fromarray(array).save(draft)
        elif suffix == ".npy":
            np.save(draft, array)
        else:
            import tifffile

            tifffile.imwrite(draft, array, photometric="minisblack", compression="zlib")


def check_destination(path: Path, suffixes: tuple[str, ...], overwrite: bool) -> None:
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"the output must end in one of {', '.join(suffixes)}, got {path}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"the folder of {path} does not exist")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists, and overwrite was not asked for")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` if the block succeeds."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix=".fuzzyseg-", dir=path.parent) as folder:
        draft = Path(folder, "draft" + path.suffix.lower())
        yield draft
        draft.replace(path)
