"""The files beside a TIFF from which GDAL takes its place, mask and overviews."""

from os.path import exists
from pathlib import Path

from fuzzyseg.io._paths import TIFF_SUFFIXES, suffix_of

ENDINGS = (".aux.xml", ".msk", ".ovr", ".msk.ovr")  # these follow the whole name
WORLD_SUFFIXES = (".tfw", ".TFW", ".tifw", ".wld")  # and these the stem


def has_place_or_mask(path: Path) -> bool:
    return bool(_own(path, (".aux.xml", ".msk")) or _world_files(path))


def stale_after_writing(path: Path) -> list[Path]:
    """Those that describe an earlier file of this name, and would be taken for the new one's."""
    if suffix_of(path) not in TIFF_SUFFIXES:
        return []
    world = _world_files(path) if path.exists() else []
    return _own(path, ENDINGS) + [file for file in world if not _is_shared(file)]


def _own(path: Path, endings: tuple[str, ...]) -> list[Path]:
    return list(filter(exists, (Path(f"{path}{ending}") for ending in endings)))


def _world_files(path: Path) -> list[Path]:
    return list(filter(exists, map(path.with_suffix, WORLD_SUFFIXES)))


def _is_shared(world: Path) -> bool:
    """NAME.tfw places both NAME.tif and NAME.tiff, and NAME.wld a picture of any format."""
    namesakes = [suffix_of(path) for path in world.parent.iterdir() if path.stem == world.stem]
    if world.suffix == ".wld":
        return sum(suffix not in WORLD_SUFFIXES for suffix in namesakes) > 1
    return sum(suffix in TIFF_SUFFIXES for suffix in namesakes) > 1
