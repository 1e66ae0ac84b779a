"""Where the chunks are computed."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from fuzzyseg import _checks, _core
from fuzzyseg._extras import extra


def scheduler_for(
    chunks: int | None, address: str | None, n_threads: int | None
) -> AbstractContextManager[Any]:
    if chunks is None:
        if address is not None:
            raise ValueError("--scheduler needs --chunks")
        return nullcontext()
    with extra("dask", "--chunks"):
        import dask

        if address is not None:
            from distributed import Client

            return Client(address)
    workers = _checks.threads(n_threads) or _core.default_threads()
    return dask.config.set(scheduler="threads", num_workers=workers)
