"""Ignoring a library's warning for a moment."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_FILTERS = threading.Lock()  # all threads share them, and one would restore what another had set
if hasattr(os, "register_at_fork"):  # a child must not inherit it from a thread that it lacks
    os.register_at_fork(
        before=_FILTERS.acquire, after_in_parent=_FILTERS.release, after_in_child=_FILTERS.release
    )


@contextmanager
def ignoring(category: type[Warning]) -> Iterator[None]:
    """Keep the block short: other readers wait for it."""
    with _FILTERS, warnings.catch_warnings(action="ignore", category=category):
        yield
