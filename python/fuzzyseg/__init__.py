"""Fast image segmentation by fuzzy clustering and mean shift."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from fuzzyseg import cluster, metrics
from fuzzyseg._image import Image
from fuzzyseg._info import get_include, info
from fuzzyseg._measure import measure, paint
from fuzzyseg._objects import (
    EllipseObjects,
    MergedObjects,
    RingObjects,
    SplitObjects,
    fcre,
    fcre_merge,
    fke,
    fkr,
    split_objects,
)
from fuzzyseg._pixels import Classes, FuzzyClasses, fcm, kmeans, ncut
from fuzzyseg._regions import (
    Hierarchy,
    hierarchy,
    mean_shift,
    mean_shift_filter,
    mean_shift_kmeans,
    mean_shift_ncut,
    pin_settings,
    segment,
)
from fuzzyseg._tracking import match_labels
from fuzzyseg._version import __version__

if TYPE_CHECKING:
    from fuzzyseg import io

__all__ = [
    "Classes",
    "EllipseObjects",
    "FuzzyClasses",
    "Hierarchy",
    "Image",
    "MergedObjects",
    "RingObjects",
    "SplitObjects",
    "__version__",
    "cluster",
    "fcm",
    "fcre",
    "fcre_merge",
    "fke",
    "fkr",
    "get_include",
    "hierarchy",
    "info",
    "io",
    "kmeans",
    "match_labels",
    "mean_shift",
    "mean_shift_filter",
    "mean_shift_kmeans",
    "mean_shift_ncut",
    "measure",
    "metrics",
    "ncut",
    "paint",
    "pin_settings",
    "segment",
    "split_objects",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("dask", "estimators", "io", "plot"):  # these load on first use
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
