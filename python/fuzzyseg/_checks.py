"""Argument checks. Each error names the argument, the rule and the value given."""

import math
import sys
import warnings
from collections.abc import Collection
from numbers import Integral, Real
from os import PathLike
from types import FrameType
from typing import Any, TypeGuard

import numpy as np

from fuzzyseg._types import Array, Auto, Mask, Rng

MAX_PIXELS = 2**31 - 2
MAX_CLUSTERS = 4096
MAX_SHELLS = 256
MAX_FUZZIFIER = 20
MAX_THREADS = 1024


def is_auto(value: object) -> TypeGuard[Auto]:
    return isinstance(value, str) and value == "auto"


def integer(name: str, value: object, low: int = 1, high: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be at least {low} and at most {high}, got {value}")
    return int(value)


def _finite(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, got {value}")
    return float(value)


def above(name: str, value: object, low: float = 0, high: float = math.inf) -> float:
    number = _finite(name, value)
    if not low < number <= high:
        limit = f" and at most {high:g}" if high < math.inf else ""
        raise ValueError(f"{name} must be above {low:g}{limit}, got {value}")
    return number


def non_negative(name: str, value: object) -> float:
    number = _finite(name, value)
    if number < 0:
        raise ValueError(f"{name} must be 0 or more, got {value}")
    return number


def one_of(name: str, value: object, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def fuzzifier(m: object) -> float:
    return above("m", m, 1, MAX_FUZZIFIER)


def threads(n_threads: object) -> int:
    """The count as kernels take it, where 0 is the default."""
    return 0 if n_threads is None else integer("n_threads", n_threads, 1, MAX_THREADS)


def seed(rng: Rng) -> int:
    if isinstance(rng, Integral):
        return integer("rng", rng, 0, 2**64 - 1)
    if rng is not None and not isinstance(rng, np.random.Generator):
        raise TypeError(f"rng must be an integer, a numpy.random.Generator or None, got {rng!r}")
    return int(np.random.default_rng(rng).integers(2**63))


def real_array(name: str, value: Any) -> Array:
    """The plain array: of a `numpy.ma` array, the data without its mask."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array: {error}") from None
    if array.dtype.kind not in "buif":
        given = f"dtype {array.dtype}" if array.ndim else type(value).__name__
        if isinstance(value, str | PathLike):
            given += "; fs.io.read_image reads a file"
        raise TypeError(f"{name} must be an array of real numbers or booleans, got {given}")
    return array


def is_lazy(value: object) -> bool:
    """Whether it is a Dask array. Does not import Dask."""
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(value, module.Array)


def lazy_array(name: str, value: Any) -> Any:
    """A Dask array as it is, but for the checks of `real_array`."""
    real_array(name, np.empty(0, value.dtype))
    if math.isnan(value.size):
        raise ValueError(f"{name} must have known chunk sizes: call compute_chunk_sizes()")
    return value


def hidden_entries(value: object) -> Mask | None:
    """The mask of a `numpy.ma` array, if it hides anything. Does not import that module."""
    module = sys.modules.get("numpy.ma")
    if module is None or not module.is_masked(value):
        return None
    hidden: Mask = module.getmaskarray(value)
    return hidden


def finite_array(name: str, value: object) -> Array:
    array = real_array(name, value)
    if hidden_entries(value) is not None:
        raise ValueError(f"{name} must have no masked entries")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        place = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise ValueError(f"{name} must be finite, got {array[place]} at index {place}")
    return array


def has_shape(name: str, array: Array, shape: tuple[int, ...] | None) -> None:
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, got {array.shape}")


def _filled(name: str, value: object, shape: tuple[int, ...] | None) -> Array:
    array = real_array(name, value)
    has_shape(name, array, shape)
    hidden = hidden_entries(value)
    return array if hidden is None else np.where(hidden, False, array)


def boolean_image(name: str, value: object, shape: tuple[int, ...] | None = None) -> Mask:
    """True where the array is non-zero, so that masks of 0 and 255 work."""
    array = _filled(name, value, shape)
    return array if array.dtype == bool else (array > 0) | (array < 0)


def label_image(name: str, value: object, shape: tuple[int, ...] | None = None) -> Array:
    """Labels as people store them: integers, booleans, or floats that are whole numbers."""
    array = _filled(name, value, shape)
    if array.size == 0:
        raise ValueError(f"{name} must not be empty, got shape {array.shape}")
    if array.dtype.kind == "f":
        whole = (array == np.rint(array)) & (np.abs(array, dtype=np.float64) < 2.0**63)
        if not whole.all():
            raise ValueError(f"{name} must hold whole numbers, got {array[~whole][0]}")
        return array.astype(np.int64)
    return array.astype(np.uint8) if array.dtype == bool else array


def warn(message: str | Warning) -> None:
    """Warn at the first caller outside the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "fuzzyseg":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def warn_if_fewer(name: str, asked: int, found: int) -> None:
    if found < asked:
        warn(f"{name} is {asked}, but the data has only {found} distinct; returning fewer")


def warn_unless_count(name: str, asked: int, found: int) -> None:
    """For connected regions, of which a mask can force more than were asked for."""
    warn_if_fewer(name, asked, found)
    if found > asked:
        warn(f"{name} is {asked}, but the valid pixels are {found} separate pieces")
