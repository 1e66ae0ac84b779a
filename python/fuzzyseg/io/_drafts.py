"""Output that appears whole or not at all."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from fuzzyseg.io._destination import check_destination, identities
from fuzzyseg.io._paths import suffix_of
from fuzzyseg.io._sidecars import stale_after_writing
from fuzzyseg.io._stored import StoredImage


@contextmanager
def drafted(
    path: Path, suffixes: Collection[str], overwrite: bool, like: object = None
) -> Iterator[Path]:
    """A draft in a folder of its own, which takes the place of `path` if the block succeeds."""
    import shutil

    inputs = identities([like.path] if isinstance(like, StoredImage) else [])
    check_destination(path, suffixes, overwrite, inputs)
    folder = path.absolute().with_name(f".fuzzyseg-{os.urandom(6).hex()}")
    folder.mkdir()  # on Windows, a file from one of tempfile's folders would stay its owner's alone
    try:
        draft = folder / f"draft{suffix_of(path)}"
        yield draft
        check_destination(path, suffixes, overwrite, inputs)  # the work may have taken long
        sidecars = stale_after_writing(path)
        if path.exists() and path.is_dir() == draft.is_dir():
            shutil.copymode(path, draft)  # a private file stays private
        if draft.is_dir() and path.exists():
            _swap(draft, path)
        else:
            draft.replace(path)
        for sidecar in sidecars:
            sidecar.unlink(missing_ok=True)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _swap(draft: Path, path: Path) -> None:
    """A folder takes two steps. The old one joins the discarded files only after the second."""
    old = draft.parent.with_suffix(".old")
    try:
        path.replace(old)
        draft.replace(path)
    finally:
        if os.path.lexists(old):
            old.replace(draft.with_name("old") if path.exists() else path)
