"""What a path says about its format, and other names for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TIFF_SUFFIXES = (".tif", ".tiff")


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
