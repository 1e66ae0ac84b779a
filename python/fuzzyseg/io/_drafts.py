"""Output that appears whole or not at all."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from fuzzyseg.io._destination import check_destination, identities
from fuzzyseg.io._paths import suffix_of
from fuzzyseg.io._stored import StoredImage


@contextmanager
def drafted(
    path: Path, suffixes: Collection[str], overwrite: bool, like: object = None
) -> Iterator[Path]:
    """A draft in a folder of its own, which takes the place of `path` if the block succeeds."""
    import tempfile

    inputs = identities([like.path] if isinstance(like, StoredImage) else [])
    check_destination(path, suffixes, overwrite, inputs)
    with tempfile.TemporaryDirectory(prefix=".fuzzyseg-", dir=path.absolute().parent) as folder:
        draft = Path(folder, "draft" + suffix_of(path))
        yield draft
        check_destination(path, suffixes, overwrite, inputs)  # the work may have taken long
        if draft.is_dir() and path.exists():
            path.replace(draft.with_name("replaced"))
        draft.replace(path)
