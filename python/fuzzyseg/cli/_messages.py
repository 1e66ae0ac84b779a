"""Errors, warnings and results as single lines."""

import json
import logging
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import click

from fuzzyseg._pixels.padding import PaddingWarning
from fuzzyseg.io._request import CHUNKS_ADVICE

OPTION_NAMES = re.compile(r"`(axes|chunks|frame|max_bytes|overwrite)`")


def silence_decoders() -> None:
    """They log what is then raised as an error."""
    for name in ("PIL.TiffImagePlugin", "nibabel.global", "tifffile"):
        logging.getLogger(name).disabled = True


@contextmanager
def plain_messages(source: Path | None = None) -> Iterator[None]:
    """What goes wrong is told of `source`, with no traceback."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            yield
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:  # codecs and clusters raise every kind
            raise click.ClickException(_line(error, source)) from error
    for line in dict.fromkeys(_line(warning.message, source) for warning in caught):
        click.echo(f"Warning: {line}", err=True)


def report(line: str, facts: Mapping[str, object], as_json: bool) -> None:
    click.echo(json.dumps(facts, default=str) if as_json else printable(line))


def printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _line(problem: BaseException | str, source: Path | None) -> str:
    text = _text(problem)
    if "chunks" not in click.get_current_context().params:
        text = text.removesuffix(CHUNKS_ADVICE)
    text = OPTION_NAMES.sub(lambda name: "--" + name[1].replace("_", "-"), text)
    return printable(text if source is None or str(source) in text else f"{source}: {text}")


def _text(problem: BaseException | str) -> str:
    match problem:
        case MemoryError():
            return "out of memory"
        case OSError() if problem.filename:
            return f"{problem.filename}: {problem.strerror}"
        case PaddingWarning(value=list()):
            return problem.advising(f"a --mask that is 0 where the colour is {problem.value}")
        case PaddingWarning():
            return problem.advising(f"--nodata {problem.value}")
    return str(problem) or repr(problem)
