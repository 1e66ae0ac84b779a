"""Arrays as Dask arrays."""

from collections.abc import Collection
from typing import Any

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._extras import extra


def chunked(array: Any, size: int, whole_axes: Collection[int | None] = ()) -> Any:
    """In chunks of `size` a side. Whatever can be sliced will do, and none of it is read yet."""
    with extra("dask", "reading in chunks"):
        import dask.array as da

    chunks = tuple(-1 if axis in whole_axes else size for axis in range(array.ndim))
    if _checks.is_lazy(array):
        return array.rechunk(chunks)
    meta = np.empty((0,) * array.ndim, array.dtype)
    return da.from_array(array, chunks, name=False, fancy=False, meta=meta)
