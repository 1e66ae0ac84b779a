"""One job on many files: where the outputs go, progress, and the exit status."""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from os.path import realpath
from pathlib import Path
from typing import NamedTuple

import click

from fuzzyseg.cli._inputs import files_in, is_folder
from fuzzyseg.cli._messages import plain_messages, printable, report
from fuzzyseg.io._destination import check_destination, identities
from fuzzyseg.io._paths import TIFF_SUFFIXES, suffix_of

Outputs = dict[str, Path]
STREAMED_SUFFIXES = (*TIFF_SUFFIXES, ".zarr")
KEPT_FORMATS = (".nii", ".nii.gz", ".npy", ".zarr")


class Wanted(NamedTuple):
    """A kind of output."""

    given: str  # a file or a folder
    suffixes: Collection[str]
    tag: str  # in a folder, this follows the input's stem
    suffix: str | None  # and then this; by default the input's own, or .tif for a picture

    @property
    def path(self) -> Path:
        return Path(self.given)


def main_output(
    given: str | None, suffixes: Collection[str], tag: str, suffix: str | None, streams: bool
) -> Wanted:
    """What -o asks for. Without it, a tagged file in the current folder."""
    return Wanted(
        given or ".", STREAMED_SUFFIXES if streams else suffixes, "" if given else tag, suffix
    )


class Batch:
    def __init__(
        self,
        inputs: Sequence[Path],
        others: Iterable[Path | None],
        wanted: Mapping[str, Wanted],
        overwrite: bool,
    ) -> None:
        """`others` are further files that are read."""
        self.wanted, self.overwrite = wanted, overwrite
        found = files_in(inputs)
        many = len(found) > 1 or is_folder(inputs[0])
        self.folders = {of.path for name, of in wanted.items() if _is_folder_for(name, of, many)}
        earlier = _made_from_another(self._plan(found))
        self.sources = [path for path in found if path in inputs or realpath(path) not in earlier]
        self.outputs = self._plan(self.sources)
        for path in found:
            if path not in self.outputs:
                click.echo(printable(f"Skipped {path}: it has the name of an output"), err=True)
        self.protected = identities([*self.sources, *filter(None, others)])
        _check_distinct(path for outputs in self.outputs.values() for path in outputs.values())

    def run(self, job: Callable[[Path, Outputs], dict[str, object]], as_json: bool) -> None:
        """`job` returns facts to print. The exit status is 1 if any file failed."""
        n_failed = 0
        for source, printing in _with_progress(self.sources):
            start, outputs = time.perf_counter(), self.outputs[source]
            try:
                with plain_messages(source):
                    source.stat()
                    self._check(outputs)
                    facts = job(source, outputs)
            except click.ClickException as error:
                n_failed += 1
                with printing():
                    error.show()
                    if as_json:
                        report("", {"input": source, "error": error.message}, as_json)
                continue
            seconds = round(time.perf_counter() - start, 3)
            count = f": {facts['n_labels']} labels" if "n_labels" in facts else ""
            line = ", ".join(map(str, outputs.values())) + count
            with printing():
                report(line, {"input": source, **outputs, **facts, "seconds": seconds}, as_json)
        if n_failed and len(self.sources) > 1:
            raise click.ClickException(f"{n_failed} of {len(self.sources)} files failed")
        if n_failed:
            raise click.exceptions.Exit(1)

    def _plan(self, sources: list[Path]) -> dict[Path, Outputs]:
        stems = Counter(_stem(source).casefold() for source in sources)
        return {
            source: self._outputs_of(source, stems[_stem(source).casefold()] > 1)
            for source in sources
        }

    def _outputs_of(self, source: Path, shares_stem: bool) -> Outputs:
        stem = source.name if shares_stem else _stem(source)
        own = suffix_of(source) if suffix_of(source) in KEPT_FORMATS else ".tif"
        return {
            name: kind.path / f"{stem}{kind.tag}{kind.suffix or own}"
            if kind.path in self.folders
            else kind.path
            for name, kind in self.wanted.items()
        }

    def _check(self, outputs: Outputs) -> None:
        for folder in self.folders:
            folder.mkdir(parents=True, exist_ok=True)
        for name, path in outputs.items():
            check_destination(path, self.wanted[name].suffixes, self.overwrite, self.protected)


def _made_from_another(plan: Mapping[Path, Outputs]) -> set[str]:
    """Where an earlier run of the same command has left its outputs."""
    return {
        realpath(path)
        for source, outputs in plan.items()
        for path in outputs.values()
        if realpath(path) != realpath(source)
    }


def _check_distinct(outputs: Iterable[Path]) -> None:
    for place, uses in Counter(realpath(path).casefold() for path in outputs).items():
        if uses > 1:
            raise ValueError(f"{uses} outputs would have the same name, {Path(place).name}")


def _is_folder_for(name: str, kind: Wanted, many: bool) -> bool:
    if is_folder(kind.path) or kind.given.endswith(("/", os.sep)) or not suffix_of(kind.path):
        return True
    if many:
        raise ValueError(f"several inputs need a folder for their outputs, got {kind.path}")
    if kind.suffix not in (None, suffix_of(kind.path)) and name == "output":
        raise ValueError(f"--format is {kind.suffix}, but the output is {kind.path}")
    return False


def _stem(path: Path) -> str:
    return path.name[: -len(".nii.gz")] if suffix_of(path) == ".nii.gz" else path.stem


def _with_progress(
    sources: list[Path],
) -> Iterator[tuple[Path, Callable[[], AbstractContextManager[object]]]]:
    """Each source, and a context in which to print."""
    if len(sources) == 1:
        yield sources[0], nullcontext
        return
    from tqdm import tqdm

    for source in tqdm(sources, unit="file", disable=None, leave=False):
        yield source, lambda: tqdm.external_write_mode(sys.stderr)
