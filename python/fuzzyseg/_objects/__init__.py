"""FKR and FKE on images, their FCRE merge, and split_objects."""

from fuzzyseg._objects.fcre import MergedObjects, fcre, fcre_merge
from fuzzyseg._objects.shells import EllipseObjects, RingObjects, fke, fkr
from fuzzyseg._objects.split import SplitObjects, split_objects

__all__ = [
    "EllipseObjects",
    "MergedObjects",
    "RingObjects",
    "SplitObjects",
    "fcre",
    "fcre_merge",
    "fke",
    "fkr",
    "split_objects",
]
