"""Mean shift, and what works on its regions: K-means, Ncut and the merge hierarchy."""

from fuzzyseg._regions.hierarchy import hierarchy, segment
from fuzzyseg._regions.hybrids import mean_shift_kmeans, mean_shift_ncut
from fuzzyseg._regions.mean_shift import mean_shift, mean_shift_filter
from fuzzyseg._regions.pinning import pin_settings
from fuzzyseg._regions.tree import Hierarchy

__all__ = [
    "Hierarchy",
    "hierarchy",
    "mean_shift",
    "mean_shift_filter",
    "mean_shift_kmeans",
    "mean_shift_ncut",
    "pin_settings",
    "segment",
]
