"""Georeferenced files with a known place."""

import rasterio

PLACE = rasterio.Affine(20, 0, 500_000, 0, -30, 5_000_000)


def write_scene(path, bands, **profile):
    count, height, width = bands.shape
    profile = {"crs": "EPSG:32633", "transform": PLACE, "photometric": "minisblack"} | profile
    with rasterio.open(
        path, "w", "GTiff", width, height, count, dtype=bands.dtype, **profile
    ) as file:
        file.write(bands)
