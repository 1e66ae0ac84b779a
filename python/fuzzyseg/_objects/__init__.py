"""FKR and FKE on images, and their FCRE merge."""

from fuzzyseg._objects.fcre import MergedObjects, fcre, fcre_merge
from fuzzyseg._objects.shells import EllipseObjects, RingObjects, fke, fkr

__all__ = ["EllipseObjects", "MergedObjects", "RingObjects", "fcre", "fcre_merge", "fke", "fkr"]
