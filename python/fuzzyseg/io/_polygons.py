"""Regions as GeoJSON polygons."""

from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._extras import extra
from fuzzyseg._image import Image
from fuzzyseg._overlap import compact
from fuzzyseg.io._drafts import drafted
from fuzzyseg.io._stored import StoredImage, checked_like, georeferenced

POLYGON_SUFFIXES = (".geojson", ".json")
LONGEST_EDGE = 32  # in pixels: a straight edge on the map is a curve in longitude and latitude

Ring: TypeAlias = list[tuple[float, float]]
Polygons: TypeAlias = list[list[Ring]]


def polygons(labels: ArrayLike, *, like: Image | None = None) -> dict[str, Any]:
    """Outline each region along its pixels' edges, holes included. Label 0 is left out.

    Returns a GeoJSON FeatureCollection with one feature for each `label`. If `like` is
    georeferenced, points are WGS84 longitude and latitude. Otherwise they are column and row,
    from the picture's top left corner.
    """
    like = checked_like(like)
    array = _checks.label_image("labels", labels, like.spatial_shape if like else None)
    scene = check_mappable(array.ndim, like)
    from rasterio.features import shapes

    regions, values = compact(array)
    pieces: dict[int, Polygons] = {}
    for outline, region in shapes(regions, regions > 0):
        pieces.setdefault(int(region), []).append(outline["coordinates"])
    numbers = sorted(pieces)
    outlines = [pieces[number] for number in numbers]
    features = [
        {"type": "Feature", "properties": {"label": int(values[n - 1])}, "geometry": _geometry(of)}
        for n, of in zip(numbers, _in_wgs84(outlines, scene) if scene else outlines, strict=True)
    ]
    return {"type": "FeatureCollection", "features": features}


def write_polygons(
    path: str | PathLike[str],
    labels: ArrayLike,
    *,
    like: Image | None = None,
    overwrite: bool = False,
) -> None:
    """Write `polygons` to a .geojson file."""
    import json

    with drafted(Path(path), POLYGON_SUFFIXES, overwrite, like) as draft:
        draft.write_text(json.dumps(polygons(labels, like=like), separators=(",", ":")), "utf-8")


def check_mappable(ndim: int, like: Image | None) -> StoredImage | None:
    """Returns the scene whose map the polygons go on, if there is one."""
    with extra("geo", "outlining regions"):
        import rasterio  # noqa: F401

    if ndim != 2:
        raise ValueError(f"polygons need labels of 2 dimensions, got {ndim}")
    scene = georeferenced(like)
    if scene is not None and not (scene.crs and scene.transform):
        raise ValueError(f"polygons in WGS84 need a CRS and a transform, which {scene.path} lacks")
    return scene


def _in_wgs84(outlines: list[Polygons], scene: StoredImage) -> list[Polygons]:
    from rasterio.warp import transform_geom

    a, b, c, d, e, f = scene.transform[:6]

    def on_map(ring: Ring) -> Ring:
        return [(a * x + b * y + c, d * x + e * y + f) for x, y in _with_short_edges(ring)]

    placed = [
        {"type": "MultiPolygon", "coordinates": [list(map(on_map, rings)) for rings in pieces]}
        for pieces in outlines
    ]
    return [
        [shape["coordinates"]] if shape["type"] == "Polygon" else shape["coordinates"]
        for shape in transform_geom(scene.crs, "OGC:CRS84", placed)
    ]


def _with_short_edges(ring: Ring) -> Ring:
    points = ring[:1]
    for (x0, y0), (x1, y1) in pairwise(ring):
        n = int(abs(x1 - x0) + abs(y1 - y0)) // LONGEST_EDGE + 1
        if n > 1:
            points += [(x0 + (x1 - x0) * i / n, y0 + (y1 - y0) * i / n) for i in range(1, n)]
        points.append((x1, y1))
    return points


def _geometry(pieces: Polygons) -> dict[str, Any]:
    """RFC 7946 wants outer rings to turn counterclockwise, and holes clockwise."""
    wound = [
        [ring if (_area(ring) > 0) == (i == 0) else ring[::-1] for i, ring in enumerate(rings)]
        for rings in pieces
    ]
    if len(wound) == 1:
        return {"type": "Polygon", "coordinates": wound[0]}
    return {"type": "MultiPolygon", "coordinates": wound}


def _area(ring: Ring) -> float:
    base = ring[0][1]  # small areas far from the origin would drown in rounding
    return sum((x0 - x1) * (y0 - base + (y1 - base)) for (x0, y0), (x1, y1) in pairwise(ring)) / 2
