"""The command line."""

import inspect
import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import rasterio
import tifffile
from click.testing import CliRunner
from numpy.testing import assert_array_equal

import fuzzyseg as fs
from fuzzyseg.cli import main
from fuzzyseg.cli._methods import COUNTS, METHODS
from geotiffs import PLACE, write_scene
from samples import discs, photo
from scoring import f1

PHOTO = photo()
pytestmark = pytest.mark.usefixtures("in_a_folder_with_a_photo")


def run(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


def read(path):
    return fs.io.read_image(path).data


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["in.jpg", "in.png", "in.tif"])
def test_every_method_runs_on_a_photo(method, name):
    PIL.Image.fromarray(PHOTO // 2 + 9).save(name)
    assert run(f"segment {name} --method {method} -o labels.png").exit_code == 0
    labels = fs.io.read_image("labels.png").data
    assert labels.shape == PHOTO.shape[:2]
    assert labels.max() > 1


def test_the_command_gives_the_functions_result():
    run("segment photo.png --method mean-shift-kmeans -n 3 -o a.npy")
    assert_array_equal(np.load("a.npy"), fs.mean_shift_kmeans(PHOTO, 3))
    truth = discs(PHOTO.shape[:2], (14, 14, 10), (45, 50, 10))
    fs.io.write_labels("mask.png", truth)
    tifffile.imwrite("dark.tif", np.where(truth, 0, 200).astype(np.uint8))
    for source in ("photo.png --foreground mask.png", "dark.tif"):
        run(f"segment {source} --method fcre -n 2 -o a.npy --overwrite")
        assert f1(truth, np.load("a.npy"), 0.85) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("photo.png -o photo.png --overwrite", "must not be an input"),
        ("photo.png -o cut.png", "--overwrite"),
        ("photo.png -o a.jpg", "must end in"),
        ("photo.png -o a.png -n 0", "at least 1"),
        ("cut.png -o a.png", "cannot read cut.png"),
        ("gone.png -o a.png", "gone.png: No such file"),
        ("photo.png -o a.png --overlay a.png", "same name"),
        ("photo.png -o a.png --smoothing 2", "kmeans takes no --smoothing"),
        ("photo.png -o a.tif --chunks 32", "--chunks works with"),
        ("photo.png -o a.tif --max-bytes 9", "--max-bytes"),
        ("photo.png cut.png -o a.png", "need a folder"),
        ("photo.png --mask cut.png -o cut.png --overwrite", "must not be an input"),
    ],
)
def test_user_errors_are_one_line(arguments, message, tmp_path):
    (tmp_path / "cut.png").write_bytes((tmp_path / "photo.png").read_bytes()[:500])
    result = run(f"segment {arguments} --method kmeans")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert message in result.output


def test_demo_writes_a_sheet_and_replaces_nothing(tmp_path):
    (tmp_path / "fuzzyseg-demo.png").write_text("mine")
    assert run("demo").exit_code == 0
    assert (tmp_path / "fuzzyseg-demo.png").read_text() == "mine"
    assert fs.io.read_image("fuzzyseg-demo-2.png").data.std() > 30


def test_every_option_of_every_method_is_offered():
    offered = {option.name for option in main.commands["segment"].params}
    for function in METHODS.values():
        missing = set(inspect.signature(function).parameters) - offered - set(COUNTS)
        assert missing <= {"image", "channel_axis", "full_output"}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--threshold 0.1 --min-size 30", lambda: fs.segment(PHOTO, threshold=0.1, min_size=30)),
        (
            "--method fcm -n 2-4 -m 1.5 --smoothing auto",
            lambda: fs.fcm(PHOTO, range(2, 5), m=1.5, smoothing="auto"),
        ),
        (
            "--method kmeans -n 2 --init 0,0,0 --init 9,9,200",
            lambda: fs.kmeans(PHOTO, 2, init=[[0, 0, 0], [9, 9, 200]]),
        ),
        (
            "--method mean_shift --range-radius 9 --spacing 2,1 --channel-order bgr",
            lambda: fs.mean_shift(
                fs.Image(PHOTO, spacing=(2, 1), channel_order="bgr"), range_radius=9
            ),
        ),
        (
            "--method split_objects --polarity dark --no-flatten",
            lambda: fs.split_objects(PHOTO, polarity="dark", flatten=False),
        ),
    ],
)
def test_options_reach_the_method(arguments, expected):
    assert run(f"segment photo.png {arguments}").exit_code == 0
    assert_array_equal(read("photo-labels.tif"), expected())


def test_nodata_and_mask():
    grey, mask = PHOTO[..., 0].copy(), discs(PHOTO.shape[:2], (30, 30, 25)) > 0
    grey[:20] = 7
    fs.io.write_image("grey.png", grey)
    fs.io.write_image("mask.png", mask)
    run("segment grey.png --nodata 7 --mask mask.png -o a.npy")
    assert_array_equal(np.load("a.npy"), fs.segment(grey, mask=mask & (grey != 7)))


def test_a_bad_file_does_not_stop_the_others():
    Path("in").mkdir()
    Path("in/a\x9b2J.png").write_text("no picture")  # the one-letter ESC [, which Windows allows
    Path("in/notes.txt").write_text("not an image")
    for name in ("b.png", "b.TIF", "c.v2.png"):
        PIL.Image.fromarray(PHOTO).save(f"in/{name}")
    result = run("segment in -o out --table out --json")
    assert result.exit_code == 1
    assert "\x9b" not in result.output
    assert "1 of 4 files failed" in result.stderr
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert ["error" in record for record in records] == [True, False, False, False]
    assert [Path(r["output"]).name for r in records[1:]] == ["b.TIF.tif", "b.png.tif", "c.v2.tif"]
    for record in records[1:]:
        assert_array_equal(read(record["output"]), fs.segment(PHOTO))
        assert len(Path(record["table"]).read_text().splitlines()) == record["n_labels"] + 1


def test_pictures_for_people():
    run("segment photo.png -n 4 --overlay a.png --mean-color b.png --polygons c.geojson")
    labels = fs.segment(PHOTO, 4)
    changed = (read("a.png") != PHOTO).any(axis=-1)
    assert changed[:-1][np.diff(labels, axis=0) != 0].all()
    assert changed.mean() < 0.2
    assert np.abs(read("b.png")[labels == 2] - PHOTO[labels == 2].mean(axis=0)).max() <= 0.5
    assert len(json.loads(Path("c.geojson").read_text())["features"]) == 4


def test_a_volume_keeps_its_format():
    volume = fs.Image(np.tile(PHOTO, 2).astype(np.int16), channel_axis=None, spacing=(1, 1, 4))
    fs.io.write_image("head.nii.gz", volume)
    assert run("segment head.nii.gz --method kmeans -o out --overlay out").exit_code == 0
    assert_array_equal(read("out/head.nii.gz"), fs.kmeans(volume, 4))
    assert read("out/head-overlay.png").shape == (*volume.data.shape[1:], 3)


@pytest.mark.parametrize("command", ["filter", "segment --method mean_shift"])
@pytest.mark.parametrize("streaming", ["", "--chunks 25"])
@pytest.mark.parametrize(
    "names", [("in.tif", "out.tif"), ("in.tif", "out.zarr"), ("in.zarr", "out.tif")], ids=str
)
def test_scenes_keep_their_place(command, streaming, names):
    bands = np.moveaxis(np.dstack([PHOTO, PHOTO[::-1]])[..., :4], -1, 0) * np.uint16(40) + 1
    bands[:, :25, :25] = 0
    write_scene("in.tif", bands, nodata=0)
    fs.io.write_image("in.zarr", fs.io.read_image("in.tif"))
    result = run(f"{command} {names[0]} -o {names[1]} --spatial-radius 2 {streaming}")
    assert result.exit_code == 0, result.output
    image = fs.Image(
        bands, mask=bands[0] > 0, channel_axis=0, channel_order="bands", spacing=(30, 20)
    )
    back = fs.io.read_image(names[1])
    assert_array_equal(
        back.data, (fs.mean_shift_filter if command == "filter" else fs.mean_shift)(image, 2)
    )
    assert (back.crs, back.transform, back.nodata) == (rasterio.CRS.from_epsg(32633), PLACE, 0)


def test_score():
    fs.io.write_labels("a.png", [[1, 1, 2, 2]] * 2)
    fs.io.write_image("b.png", np.uint8([[(9, 0, 0)] * 3 + [(0, 9, 0)]] * 2))
    scores = json.loads(run("score a.png b.png --json").stdout)
    assert scores["covering"] == pytest.approx((3 * 2 / 3 + 1 / 2) / 4)
    assert scores["rand_index"] == pytest.approx(16 / 28)
    assert "has shape" in run("score a.png photo.png").stderr


def test_compare():
    result = run("compare photo.png -n 3 --method fcm --method mean_shift --json")
    fcm, regions, sheet = map(json.loads, result.stdout.splitlines())
    assert (fcm["n_labels"], regions["n_labels"]) == (3, fs.mean_shift(PHOTO).max())
    assert read(sheet["output"]).shape[1] > 3 * 320


def test_info():
    assert json.loads(run("info --json").stdout) == fs.info()
    assert f"shape: {PHOTO.shape}" in run("info photo.png").stdout


def test_a_damaged_chunk_does_not_stop_the_others():
    fs.io.write_image("bad.zarr", PHOTO)
    Path("bad.zarr/c/0/0/0").write_text("damaged")
    result = run("segment bad.zarr photo.png --chunks 32 -o run.v2/")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 2)
    assert_array_equal(read("run.v2/photo.tif"), fs.mean_shift(PHOTO))


def test_an_overlay_of_a_scene_with_nodata():
    write_scene("in.tif", np.moveaxis(PHOTO, -1, 0).astype(np.int16), nodata=-9999)
    assert run("segment in.tif --overlay a.tif").exit_code == 0
    assert fs.io.read_image("a.tif").transform == PLACE
    write_scene("far.tif", np.ones((1, *PHOTO.shape[:2]), "u1"), transform=rasterio.Affine.scale(9))
    assert "elsewhere" in run("segment in.tif --mask far.tif").stderr


@pytest.mark.parametrize("streaming", ["", "--chunks 40"])
def test_filtering_keeps_what_the_bands_mean(streaming):
    meaning = {
        "scales": (0.1, 0.2, 0.3),
        "offsets": (-1, 0, 1),
        "descriptions": ("blue", None, "red"),
        "units": ("K", None, "m"),
    }
    write_scene("in.tif", np.moveaxis(PHOTO, -1, 0))
    with rasterio.open("in.tif", "r+") as dataset:
        dataset.scales, dataset.offsets, dataset.descriptions, dataset.units = meaning.values()
    for arguments in ("in.tif -o a.zarr", "a.zarr -o a.tif"):
        run(f"filter {arguments} --spatial-radius 1 {streaming}")
    run("segment in.tif --method kmeans -o labels.tif")
    with rasterio.open("a.tif") as filtered, rasterio.open("labels.tif") as labels:
        assert {name: getattr(filtered, name) for name in meaning} == meaning
        assert labels.scales == (1,)


@pytest.mark.parametrize(
    "arguments", ["in.png -o a.png", "in.tif -o a.tif", "in.png --chunks 40 -o a.tif"]
)
@pytest.mark.parametrize("least", [0, 9])
def test_filtering_keeps_graded_alpha(arguments, least):
    alpha = np.where(PHOTO[..., 1] > 60, PHOTO[..., 1], least)
    source, *_, output = arguments.split()
    PIL.Image.fromarray(np.dstack([PHOTO, alpha])).save(source)
    run(f"filter {arguments} --spatial-radius 1")
    with PIL.Image.open(output) as picture:
        assert_array_equal(picture.getchannel("A"), alpha)


@pytest.mark.parametrize(
    ("command", "helps"),
    [
        ("segment a.tif", True),
        ("filter a.npy", True),
        ("segment photo.png", False),
        ("info a.tif", False),
        ("score a.tif a.tif", False),
    ],
)
def test_chunks_are_suggested_only_where_they_help(command, helps):
    for name in ("a.tif", "a.npy"):
        fs.io.write_image(name, PHOTO)
    message = run(f"{command} --max-bytes 9").stderr
    assert "raise --max-bytes" in message
    assert ("chunks" in message) == helps


@pytest.mark.parametrize(
    ("pixels", "fill", "advice"),
    [(PHOTO[..., 0], 7, "--nodata 7"), (PHOTO, 7, "--nodata 7"), (PHOTO, (0, 0, 9), "a --mask")],
)
def test_padding_advice_names_an_option(pixels, fill, advice):
    padded = np.full((120, 120, *pixels.shape[2:]), fill, np.uint8)
    padded[9 : 9 + pixels.shape[0], 9 : 9 + pixels.shape[1]] = pixels
    fs.io.write_image("a.png", padded)
    assert f"If it is no data, pass {advice}" in run("segment a.png --method fcm").stderr


@pytest.mark.parametrize("command", ["segment .", "segment . --overlay . -o out", "filter ."])
def test_a_second_run_skips_its_own_outputs(command):
    first, second = (run(f"{command} --overwrite") for _ in range(2))
    assert (second.exit_code, second.stdout) == (0, first.stdout)
    assert second.stderr.startswith("Skipped photo-")


def test_an_input_that_only_looks_like_an_output_is_kept():
    fs.io.write_image("photo.tif", PHOTO)
    fs.io.write_image("photo-labels.tif", PHOTO)
    run("segment . -o . --method kmeans --overwrite")
    run("segment photo.png photo-labels.tif --method kmeans --overwrite")
    for name in ("photo.tif", "photo-labels.tif"):
        assert_array_equal(read(name), PHOTO)
