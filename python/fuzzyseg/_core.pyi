from collections.abc import Sequence
from enum import Enum
from typing import TypeAlias, final

from fuzzyseg._types import Array, Floats, Labels, Mask

compiler: str
simd_tier: str
openmp_version: int
shell_starts: int
max_shell_features: int
max_adaptive_features: int
max_picture_radius: float
max_volume_radius: float
travel_radii: int

def default_threads() -> int: ...
def cpu_quota(root: str, /) -> int: ...

class Kind(Enum):
    center = 0
    paper_ring = 1
    paper_ellipse = 2
    geometric_ring = 3
    geometric_ellipse = 4
    adaptive_center = 5
    __pybind11_native_enum__: object

_Model: TypeAlias = tuple[Kind, float, float, float, float]

def fit(
    points: Floats,
    weights: Floats | None,
    model: _Model,
    n_clusters: int,
    n_init: int,
    seed: int,
    max_iter: int,
    tol: float,
    n_threads: int,
    /,
) -> tuple[Floats, float, int, bool, Floats]: ...
def fit_from(
    points: Floats,
    weights: Floats | None,
    model: _Model,
    rows: Floats,
    momentum: bool,
    max_iter: int,
    tol: float,
    n_threads: int,
    /,
) -> tuple[Floats, float, int, bool, Floats]: ...
def assign(
    points: Floats,
    weights: Floats | None,
    model: _Model,
    rows: Floats,
    with_memberships: bool,
    n_threads: int,
    /,
) -> tuple[Labels, Floats, float]: ...
def accumulate(
    points: Floats, weights: Floats | None, model: _Model, rows: Floats, n_threads: int, /
) -> Floats: ...
def update(model: _Model, features: int, rows: Floats, sums: Floats, /) -> Floats: ...
def describe_shells(
    points: Floats, model: _Model, rows: Floats, n_threads: int, /
) -> tuple[Floats, Floats]: ...
def count_values(values: Floats, limit: int, n_threads: int, /) -> tuple[Floats, Floats]: ...
def find_modes(
    points: Floats, bandwidth: float, max_iter: int, tol: float, n_threads: int, /
) -> tuple[Floats, float, int, bool, Floats]: ...

class ColorSpace(Enum):
    raw = 0
    lab = 1
    luv = 2
    __pybind11_native_enum__: object

class _BoundType(type): ...

@final
class MeanShiftOptions(metaclass=_BoundType):
    def __init__(
        self,
        spatial_radius: float,
        range_radius: float,
        spacing: Sequence[float] = ...,
        gaussian: bool = ...,
        max_iter: int = ...,
        tol: float = ...,
        samples: int = ...,
        step: int = ...,
    ) -> None: ...

@final
class Recipe(metaclass=_BoundType):
    def __init__(
        self,
        channels: Sequence[int],
        space: ColorSpace,
        white: float,
        offsets: Sequence[float],
        gains: Sequence[float],
        /,
    ) -> None: ...

def survey(
    image: Array, valid: Mask | None, n_threads: int, /
) -> tuple[int, bool, list[list[float]]]: ...
def to_features(image: Array, valid: Mask | None, recipe: Recipe, n_threads: int, /) -> Floats: ...
def from_features(
    features: Floats,
    recipe: Recipe,
    bounds: Sequence[Sequence[float]],
    image: Array,
    n_threads: int,
    /,
) -> None: ...
def mean_shift_filter(features: Floats, options: MeanShiftOptions, n_threads: int, /) -> Floats: ...
def label_samples(
    features: Floats, modes: Floats, tolerance: float, min_size: int, n_threads: int, /
) -> tuple[Labels, int]: ...
def label_pieces(values: Array, diagonal: bool, n_threads: int, /) -> tuple[Labels, int]: ...
def label_regions(
    modes: Floats, tolerance: float, min_size: int, n_threads: int, /
) -> tuple[Labels, int]: ...
def label_tile(
    modes: Floats,
    tolerance: float,
    min_size: int,
    neighbors: Sequence[Sequence[bool]],
    n_threads: int,
    /,
) -> tuple[Labels, Array, Array]: ...
def seam_contrasts(first: Floats, second: Floats, /) -> Floats: ...
def stitch_tiles(regions: Array, edges: Array, tolerance: float, min_size: int, /) -> Labels: ...
def region_shapes(labels: Labels, count: int, /) -> Array: ...
def band_means(
    image: Array, valid: Mask | None, labels: Labels, count: int, n_threads: int, /
) -> Floats: ...
def paint(
    image: Array, valid: Mask | None, labels: Labels, count: int, n_threads: int, /
) -> None: ...
def relabel(labels: Labels, table: Labels, n_threads: int, /) -> Labels: ...
def region_means(
    features: Floats, labels: Labels, count: int, n_threads: int, /
) -> tuple[Floats, Floats]: ...
def region_borders(
    features: Floats,
    maps: Floats | None,
    labels: Labels,
    count: int,
    spacing: Sequence[float],
    n_threads: int,
    /,
) -> tuple[Labels, Labels, Floats, Floats]: ...
def best_matching(rows: Labels, columns: Labels, gains: Floats, /) -> Array: ...
def normalized_cut(
    first: Labels,
    second: Labels,
    weights: Floats,
    self_weights: Floats,
    max_segments: int,
    max_cost: float,
    n_threads: int,
    /,
) -> Labels: ...
def fiedler_vector(
    first: Labels, second: Labels, weights: Floats, self_weights: Floats, /
) -> Floats: ...
def resample(planes: Floats, grid: Sequence[int], n_threads: int, /) -> Floats: ...
def enlarge_labels(
    coarse: Floats, labels: Labels, fine: Floats, tolerance: float, n_threads: int, /
) -> Labels: ...
def smooth_labels(
    features: Floats, labels: Labels, radius: float, tolerance: float, n_threads: int, /
) -> Labels: ...
def find_boundaries(picture: Floats, networks: Floats, n_threads: int, /) -> Floats: ...

_Regions: TypeAlias = tuple[Floats, int, Sequence[int], Sequence[int]]
_Borders: TypeAlias = tuple[Labels, Labels, Floats]
_Network: TypeAlias = tuple[Floats, Sequence[int], Floats]

def merge_regions(
    regions: _Regions, borders: _Borders, network: _Network, traced: bool, /
) -> tuple[Labels, Labels, Floats, Labels, Floats]: ...
def order_leaves(
    first: Labels, second: Labels, areas: Floats, /
) -> tuple[Labels, Labels, Floats]: ...

n_cut_cues: int

_Scene: TypeAlias = tuple[Labels, int, Sequence[float], Floats | None]

def split_objects(
    scene: _Scene,
    network: _Network,
    n_objects: int,
    threshold: float,
    min_size: int,
    n_threads: int,
    /,
) -> tuple[Labels, Labels, Floats]: ...
def propose_cuts(
    scene: _Scene, network: _Network, pieces: Sequence[Labels], /
) -> list[tuple[Floats, Array]]: ...
