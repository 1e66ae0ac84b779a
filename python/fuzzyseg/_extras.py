"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def extra(name: str, purpose: str) -> Iterator[None]:
    """Around the imports of an extra, so that a missing one is named."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f'{purpose} needs the "{name}" extra ({error}): '
            f'run pip install ".[{name}]" in a clone of fuzzyseg'
        ) from error
