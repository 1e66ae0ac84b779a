"""Where an output may go, so that it replaces nothing by accident."""

from collections.abc import Collection, Iterable
from os.path import realpath
from pathlib import Path

from fuzzyseg.io._paths import is_zarr_array, suffix_of


def identities(paths: Iterable[Path]) -> set[tuple[int, int]]:
    """Of files under any name, and of the folders above them, since a store is a folder."""
    places = {place for path in paths for place in (path, *Path(realpath(path)).parents)}
    return {_identity(place) for place in places if place.exists()}


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def check_destination(
    path: Path, suffixes: Collection[str], overwrite: bool, inputs: Collection[object] = ()
) -> None:
    """`inputs` are `identities`."""
    if suffix_of(path) not in suffixes:
        raise ValueError(f"the output must end in one of {', '.join(suffixes)}, got {path}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"the folder of {path} does not exist")
    if path.exists() and _identity(path) in inputs:
        raise ValueError(f"the output must not be an input, got {path}")
    if path.is_dir() and not is_zarr_array(path):
        raise IsADirectoryError(f"{path} is a folder or a Zarr group, which is never replaced")
    if (path.exists() or path.is_symlink()) and not overwrite:
        raise FileExistsError(f"{path} exists: pass `overwrite` to replace it")
