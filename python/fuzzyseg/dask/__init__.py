"""Scenes larger than memory, as Dask arrays. Dask does the scheduling.

Each function takes a Dask array, a Zarr array or an `Image` of either. When called, it reads the
scene to settle the colours and the scale for all chunks; `fcm` also fits its centres then. The
array that it returns is lazy, and has the input's chunks. Each task uses one thread.
"""

from fuzzyseg._extras import extra

with extra("dask", "fuzzyseg.dask"):
    import dask.array  # noqa: F401

from fuzzyseg.dask._classes import LazyClasses, fcm
from fuzzyseg.dask._mean_shift import mean_shift, mean_shift_filter, mean_shift_kmeans

__all__ = ["LazyClasses", "fcm", "mean_shift", "mean_shift_filter", "mean_shift_kmeans"]
