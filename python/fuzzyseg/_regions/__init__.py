"""Mean shift, and the K-means and Ncut stages that work on its regions."""

from fuzzyseg._regions.hybrids import mean_shift_kmeans, mean_shift_ncut
from fuzzyseg._regions.mean_shift import mean_shift, mean_shift_filter

__all__ = ["mean_shift", "mean_shift_filter", "mean_shift_kmeans", "mean_shift_ncut"]
