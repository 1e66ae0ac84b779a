"""Finding that a TIFF is cut short. tifffile only logs it, and goes on with what it has."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tifffile import TiffFile

DAMAGED = "it is truncated or damaged"


def check_file(file: "TiffFile") -> None:
    """That it has all its pages, and all the pixels of its first series."""
    if not (file.pages and _chain_ends(file) and file.series) or _claims_more_pages(file):
        raise ValueError(f"{DAMAGED}: pages are missing")
    check_pages(file, file.series[0].pages)


def check_pages(file: "TiffFile", pages: Iterable[Any]) -> None:
    for page in pages:
        if page is None:
            raise ValueError(f"{DAMAGED}: pages are missing")
        ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
        if page.parent is file and max(ends, default=0) > file.filehandle.size:
            raise ValueError(f"{DAMAGED}: its pixels run past the end of the file")


def _chain_ends(file: "TiffFile") -> bool:
    """Each page points to the next, and the last holds 0 there."""
    if file.is_scanimage and not file.is_bigtiff:  # tifffile counts these pages by the file's size
        return True
    file.filehandle.seek(file.pages.next_page_offset or 0)
    return file.filehandle.read(file.tiff.offsetsize) == bytes(file.tiff.offsetsize)


def _claims_more_pages(file: "TiffFile") -> bool:
    """The description may be all that tells of the other slices."""
    series, page = file.series[0], file.series[0].keyframe
    if file.is_imagej and series.kind == "generic":  # tifffile found too few bytes for the stack
        return True
    if not file.shaped_metadata or page.is_contiguous:  # reading that in one piece will fail
        return False
    shape = tuple(file.shaped_metadata[0]["shape"])
    # A tool that crops a picture leaves its description, which then fits no page.
    return shape[-page.ndim :] == page.shape and math.prod(shape) > len(file.pages) * page.size
