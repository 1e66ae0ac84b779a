"""Chunked scenes give what the whole array gives."""

import os
from pathlib import Path

import dask.array as da
import distributed
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fuzzyseg as fs
from fuzzyseg.cli import main
from geotiffs import write_scene
from samples import discs, patches, photo

PHOTO = photo()


def both(name, data, chunks, *arguments, described=None, **options):
    """The function's result in chunks, and in memory."""
    lazy, whole = (
        fs.Image(array, **(described or {})) for array in (da.from_array(data, chunks), data)
    )
    result = getattr(fs.dask, name)(lazy, *arguments, **options)
    assert isinstance(result, da.Array)
    return result.compute(), getattr(fs, name)(whole, *arguments, **options)


def chunkings(length):
    cuts = st.sets(st.integers(1, length - 1), max_size=3)
    return cuts.map(lambda places: tuple(np.diff([0, *sorted(places), length]).tolist()))


@settings(max_examples=15)
@given(
    rows=chunkings(PHOTO.shape[0]),
    columns=chunkings(PHOTO.shape[1]),
    radius=st.sampled_from([1, 2, 3.5]),
    min_size=st.sampled_from([0, 6, 50, 900]),
    dtype=st.sampled_from(["u1", "f4"]),
    kernel=st.sampled_from(["flat", "gaussian"]),
    masked=st.booleans(),
)
def test_any_chunking(rows, columns, radius, min_size, dtype, kernel, masked):
    arguments = PHOTO.astype(dtype), (rows, columns, 2), radius
    options = {"kernel": kernel, "mask": PHOTO[..., 2] > 40 if masked else None}
    assert_array_equal(*both("mean_shift_filter", *arguments, **options), strict=True)
    assert_array_equal(*both("mean_shift", *arguments, min_size=min_size, **options), strict=True)


@pytest.mark.parametrize("name", ["mean_shift_filter", "mean_shift"])
@pytest.mark.parametrize("kind", ["volume", "bands", "strays", "numpy.ma"])
def test_other_scenes(name, kind):
    data, described = patches((24, 30, 36) if kind == "volume" else (40, 54), noise=12)[0], {}
    if kind == "volume":
        described = {"channel_axis": None, "spacing": (2, 1, 1)}
    elif kind == "bands":
        data = np.stack([data, 99 * data[::-1, ::-1], data**2])
        described = {"channel_axis": 0, "channel_weights": "standardize"}
    elif kind == "strays":
        data[12:14, 12], data[30, 40] = 1e6, np.nan
    else:
        data = np.ma.masked_greater(data, 155)
    lazy, whole = both(name, data, 13, 1.5, described=described)
    assert type(lazy) is type(whole)
    assert_array_equal(np.asarray(lazy), np.asarray(whole))


def test_a_disc_on_the_corner_of_four_chunks():
    disc = discs((64, 64), (31.5, 31.5, 5))
    size = int(disc.sum())
    for min_size, expected in ((size, disc + 1), (size + 1, np.ones_like(disc))):
        labels = fs.dask.mean_shift(da.from_array(100 * disc, 32), 2, 10, min_size=min_size)
        assert_array_equal(labels, expected)


def test_a_snake_through_every_chunk():
    snake = np.zeros((81, 80), np.uint8)
    snake[::4] = snake[np.arange(81) % 8 < 4, -1] = snake[np.arange(81) % 8 >= 4, 0] = 200
    labels = fs.dask.mean_shift(da.from_array(snake, 16), 1, 10).compute()
    assert_array_equal(labels == 1, snake > 0)
    assert labels.max() == 21


@pytest.mark.parametrize(
    ("name", "arguments"), [("mean_shift", ()), ("mean_shift_kmeans", (3,)), ("fcm", (3,))]
)
def test_chunks_with_no_data_or_one_pixel(name, arguments):
    data = patches((60, 90))[0]
    data[:30, :60] = np.nan
    data[10, 40] = 30
    options = {} if name == "fcm" else {"spatial_radius": 2}
    lazy, whole = both(name, data, 30, *arguments, **options)
    assert_array_equal(lazy, whole)
    assert_array_equal(lazy == 0, np.isnan(data))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("name", "count"), [("mean_shift", 2), ("mean_shift_kmeans", 2), ("fcm", 2)]
)
def test_a_scene_with_no_data(name, count):
    assert not both(name, np.full((40, 40), np.nan), 20, count)[0].any()


def test_kmeans_on_a_photos_regions():
    assert_array_equal(*both("mean_shift_kmeans", PHOTO, 20, 4, spatial_radius=2, min_size=9))


@pytest.mark.parametrize(
    "options", [{}, {"m": 1.6, "tol": 0, "max_iter": 3, "init": [[9] * 3, [99] * 3, [200] * 3]}]
)
def test_fcm_reduces_to_the_whole_fit(options):
    lazy = fs.dask.fcm(da.from_array(PHOTO, 25), 3, full_output=True, **options)
    whole = fs.fcm(PHOTO, 3, full_output=True, **options)
    assert_allclose(lazy.centers, whole.centers, atol=0.01 if options else 0.5)
    assert_allclose(lazy.memberships, whole.memberships, atol=0.01)
    assert (lazy.labels.compute() == whole.labels).mean() > 0.998


def test_each_tile_is_segmented_once(monkeypatch, tmp_path):
    calls, label_tile = [], fs._core.label_tile
    monkeypatch.setattr(fs._core, "label_tile", lambda *a: calls.append(1) or label_tile(*a))
    fs.io.write_labels(tmp_path / "a.tif", fs.dask.mean_shift(da.from_array(PHOTO, 40), 2))
    assert len(calls) == 4


def die_once(block, flag):
    try:
        flag.unlink()  # only one worker can
    except FileNotFoundError:
        return block
    os._exit(1)


@pytest.mark.usefixtures("in_a_folder_with_a_photo")
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_cluster_that_loses_a_worker():
    write_scene("in.tif", np.moveaxis(PHOTO, -1, 0))
    expected, flag = fs.mean_shift(fs.io.read_image("in.tif"), 2), Path("flag").absolute()
    options = {"threads_per_worker": 1, "dashboard_address": None, "silence_logs": 60}
    with distributed.LocalCluster(n_workers=2, host="127.0.0.1", **options) as cluster:
        command = (
            f"segment in.tif --chunks 20 --spatial-radius 2 --scheduler {cluster.scheduler_address}"
        )
        assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
        assert_array_equal(fs.io.read_image("in-labels.tif").data, expected)
        with distributed.Client(cluster):
            scene = fs.io.read_image("in.tif", chunks=20)
            data = scene.data.map_blocks(die_once, flag, meta=scene.data._meta)
            labels = fs.dask.mean_shift(scene.with_data(data), 2)
            flag.touch()
            assert_array_equal(labels.compute(), expected)
            assert not flag.exists()
