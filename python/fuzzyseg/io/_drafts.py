"""Output that appears whole or not at all, and replaces nothing by accident."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from os.path import realpath
from pathlib import Path

from fuzzyseg.io._stored import StoredImage


def suffix_of(path: Path) -> str:
    """In lower case. Any array inside a Zarr store counts as one."""
    if path.name.lower().endswith(".nii.gz"):
        return ".nii.gz"
    return ".zarr" if is_zarr_array(path) else path.suffix.lower()


def is_zarr_array(path: Path) -> bool:
    import json

    if not (path / "zarr.json").is_file():
        return (path / ".zarray").is_file()
    try:
        return bool(json.loads((path / "zarr.json").read_bytes())["node_type"] == "array")
    except (ValueError, LookupError, TypeError):
        return False


@contextmanager
def aliased(path: Path, name: str) -> Iterator[Path]:
    """The file under a plain name, for a library that stumbles over its own."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, name)
        link.symlink_to(path.absolute())
        yield link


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


@contextmanager
def drafted(
    path: Path, suffixes: Collection[str], overwrite: bool, like: object = None
) -> Iterator[Path]:
    """A draft in a folder of its own, which takes the place of `path` if the block succeeds."""
    import tempfile

    inputs = identities([like.path] if isinstance(like, StoredImage) else [])
    check_destination(path, suffixes, overwrite, inputs)
    with tempfile.TemporaryDirectory(prefix=".fuzzyseg-", dir=path.absolute().parent) as folder:
        draft = Path(folder, "draft" + suffix_of(path))
        yield draft
        check_destination(path, suffixes, overwrite, inputs)  # the work may have taken long
        if draft.is_dir() and path.exists():
            path.replace(draft.with_name("replaced"))
        draft.replace(path)
