"""The methods by name, and the options that each takes."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import click

from fuzzyseg._image import Image
from fuzzyseg._objects import fcre, fke, fkr, split_objects
from fuzzyseg._pixels import fcm, kmeans, ncut
from fuzzyseg._regions import (
    mean_shift,
    mean_shift_filter,
    mean_shift_kmeans,
    mean_shift_ncut,
    segment,
)
from fuzzyseg._types import Array

DEFAULT_COUNT = 4
COUNTS = ("n_clusters", "n_segments", "n_objects")
FINDING = ("polarity", "flatten", "fill_holes", "min_size")  # how a foreground is found
SHAPE_METHODS = ("fkr", "fke", "fcre")
OBJECT_METHODS = ("split_objects", *SHAPE_METHODS)
STREAMING = ("mean_shift", "mean_shift_kmeans", "fcm", "mean_shift_filter")

_FUNCTIONS: list[Callable[..., Any]] = [
    *(segment, mean_shift, mean_shift_kmeans, mean_shift_ncut),
    *(kmeans, fcm, ncut),
    *(split_objects, fkr, fke, fcre),
]
METHODS = {function.__name__: function for function in _FUNCTIONS}


class MethodName(click.Choice[str]):
    """Accepts hyphens for underscores."""

    def __init__(self) -> None:
        super().__init__(METHODS)

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).replace("-", "_")

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "NAME"


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    keywords: dict[str, Any]
    finding: dict[str, Any] | None  # for `split_objects`, if that is to find the foreground

    @classmethod
    def of(cls, method: str, options: Mapping[str, Any], streams: bool = False) -> Self:
        """An option that is None was not given. One that the method lacks is an error."""
        function = _streaming(method) if streams else METHODS.get(method, mean_shift_filter)
        parameters = inspect.signature(function).parameters
        keywords = {name: value for name, value in options.items() if value not in (None, ())}
        if streams:
            keywords.pop("n_threads", None)  # those are the scheduler's
        if "init" in keywords and "init" in parameters:
            keywords.setdefault("count", len(keywords["init"]))
        for name in set(COUNTS) & set(parameters):
            if "count" in keywords or parameters[name].default is inspect.Parameter.empty:
                keywords[name] = keywords.pop("count", DEFAULT_COUNT)
        finding = None
        if method in SHAPE_METHODS and "foreground" not in keywords:
            finding = {name: keywords.pop(name) for name in FINDING if name in keywords}
            finding["n_threads"] = keywords.get("n_threads")
        for name in keywords:
            if name not in parameters:
                flag = {"rng": "seed"}.get(name, name).replace("_", "-")
                raise ValueError(f"{method} takes no --{flag}{' with --chunks' * streams}")
        return cls(function, keywords, finding)

    def __call__(self, image: Image, **arrays: Array) -> Array:
        if self.finding is not None:
            arrays["foreground"] = split_objects(image, **self.finding) > 0
        result: Array = self.function(image, **(self.keywords | arrays))
        return result


def _streaming(method: str) -> Callable[..., Any]:
    if method not in STREAMING:
        raise ValueError(f"--chunks works with {', '.join(STREAMING[:3])}, got {method}")
    function: Callable[..., Any] = getattr(importlib.import_module("fuzzyseg.dask"), method)
    return function
