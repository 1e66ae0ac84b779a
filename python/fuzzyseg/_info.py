"""What this build is and how it runs."""

from pathlib import Path
from typing import TypedDict

from fuzzyseg import _core
from fuzzyseg._version import __version__


class Info(TypedDict):
    version: str
    compiler: str
    simd: str
    openmp: bool
    threads: int


def get_include() -> str:
    """The folder of fuzzyseg_api.h, for building an extension that does `cimport fuzzyseg`."""
    return str(Path(__file__).with_name("include"))


def info() -> Info:
    """Report the version, compiler, SIMD tier in use, OpenMP support and default thread count.

    Examples
    --------
    >>> fs.info()["simd"] in ("baseline", "avx2", "avx512")
    True
    """
    return {
        "version": __version__,
        "compiler": _core.compiler,
        "simd": _core.simd_tier,
        "openmp": _core.openmp_version > 0,
        "threads": _core.default_threads(),
    }
