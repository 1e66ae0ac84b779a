"""Ignoring a library's warning for a moment."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_FILTERS = threading.Lock()  # all threads share them, and one would restore what another had set


@contextmanager
def ignoring(category: type[Warning]) -> Iterator[None]:
    """Keep the block short: other readers wait for it."""
    with _FILTERS, warnings.catch_warnings(action="ignore", category=category):
        yield
