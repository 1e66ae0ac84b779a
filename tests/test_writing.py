"""Labels, images, tables and polygons in files."""

import json
import os
from pathlib import Path

import nibabel
import numpy as np
import pandas
import pytest
import rasterio
import rasterio.features
import rasterio.warp
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from skimage.measure import regionprops_table

import datasets
import fuzzyseg as fs
from geotiffs import PLACE, write_scene
from samples import discs, photo

PHOTO = photo()
NEEDS_SYMLINKS = pytest.mark.skipif(os.name == "nt", reason="symlinks need a privilege")
pytestmark = pytest.mark.usefixtures("in_a_folder_with_a_photo")


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("a.png", 255),
        ("a.png", 65535),
        *((f"a.{kind}", 70000) for kind in ("tif", "npy", "nii.gz", "zarr")),
    ],
)
def test_labels_come_back(name, top):
    labels = np.array([[0, 1, top]] * 2, np.int32)
    fs.io.write_labels(name, labels)
    assert_array_equal(fs.io.read_image(name).data, labels)


@pytest.mark.parametrize("kind", ["npy", "tif", "nii", "zarr"])
@pytest.mark.parametrize("shape", [(5, 6, 3), (5, 6, 7), (3, 6, 7), (5, 6, 1)], ids=str)
def test_label_volumes_come_back(kind, shape):
    labels = np.arange(np.prod(shape)).reshape(shape)
    fs.io.write_labels(f"a.{kind}", labels)
    assert_array_equal(fs.io.read_labels(f"a.{kind}"), labels)


@pytest.mark.parametrize(
    ("name", "labels", "error"),
    [
        ("a.jpg", [[1]], ValueError),
        ("a.png", [[70000]], ValueError),
        ("a.npy", [[-1]], ValueError),
        ("photo.png", [[1]], FileExistsError),
    ],
)
def test_writes_that_would_lose_data_are_refused(name, labels, error, tmp_path):
    with pytest.raises(error):
        fs.io.write_labels(name, labels)
    assert [path.name for path in tmp_path.iterdir()] == ["photo.png"]
    assert_array_equal(fs.io.read_image("photo.png").data, PHOTO)


@pytest.mark.parametrize("name", ["photo.png", pytest.param("link.png", marks=NEEDS_SYMLINKS)])
def test_the_input_is_never_replaced(name):
    if name == "link.png":
        Path(name).symlink_to("photo.png")
    with pytest.raises(ValueError, match="must not be an input"):
        fs.io.write_labels(name, PHOTO[..., 0], like=fs.io.read_image("photo.png"), overwrite=True)


def test_a_failed_write_keeps_the_old_file(monkeypatch, tmp_path):
    def fill_the_disk(path, _):
        path.write_bytes(b"half")
        raise OSError("No space left on device")

    fs.io.write_labels("a.npy", [[1]])
    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        fs.io.write_labels("a.npy", [[2]], overwrite=True)
    assert np.load("a.npy") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.npy", "photo.png"]


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("channels", [0, slice(None)])
def test_images_keep_their_depth_and_mask(name, channels):
    image = fs.Image(PHOTO[..., channels] * np.uint16(251), mask=PHOTO[..., 0] > 30)
    fs.io.write_image(name, image)
    assert_array_equal(fs.io.read_image(name).data, image.data)
    assert_array_equal(fs.io.read_image(name).mask, image.mask)
    with pytest.raises(ValueError, match="cannot hold"):
        fs.io.write_image("a.jpg", image)


def test_anisotropic_nifti_round_trip():
    affine = np.array([[0, -0.5, 0, 9], [0.8, 0, 0, -4], [0, 0, 3, 1], [0, 0, 0, 1]])
    volume = np.random.default_rng(0).normal(size=(12, 10, 3)).astype(np.float32)
    volume[2:5] += 20
    nibabel.save(nibabel.Nifti1Image(volume, affine), "in.nii.gz")
    image = fs.io.read_image("in.nii.gz")
    assert_allclose(image.spacing, (0.8, 0.5, 3))
    labels = fs.kmeans(image, 2)
    fs.io.write_labels("out.NII.GZ", labels, like=image)
    Path("out.NII.GZ").rename("out.nii.gz")
    back = nibabel.load("out.nii.gz")
    assert_array_equal(back.dataobj, 1 + (volume > 10))
    assert_allclose(back.affine, affine)
    assert_allclose(back.header.get_zooms(), (0.8, 0.5, 3))
    fs.io.write_table("a.csv", labels, image)
    assert_allclose(
        pandas.read_csv("a.csv").loc[1, ["x", "y", "z"]].tolist(),
        (affine @ (3, 4.5, 1, 1))[:3],
        1e-6,
    )
    fs.io.write_labels("out.tif", labels, like=image)
    assert_array_equal(fs.io.read_image("out.tif").data, labels)
    assert_allclose(fs.io.read_image("out.tif").spacing, image.spacing, 1e-6)


@pytest.mark.data("satellite")
@pytest.mark.parametrize("name", ["l8_B2-B7_stack.tif", "RGB.byte.tif", "RGBA.uint16.tif"])
def test_labels_keep_a_scenes_georeferencing(name):
    path = datasets.folder("satellite") / name
    image = fs.io.read_image(path)
    labels = fs.mean_shift(image)
    fs.io.write_labels("a.tif", labels, like=image)
    with rasterio.open(path) as scene, rasterio.open("a.tif") as back:
        assert (back.crs, back.transform, back.nodata) == (scene.crs, scene.transform, 0)
        assert_array_equal(back.read(1), labels)
        assert (labels > 0).any()
        # One empty band leaves a spectrum unknown, but is an ordinary value in a colour.
        in_all_bands = scene.read_masks().all(axis=0)
        assert_array_equal(labels > 0, in_all_bands if "l8" in name else scene.dataset_mask() > 0)


def test_the_table_agrees_with_regionprops():
    labels = fs.mean_shift(PHOTO)
    write_scene("in.tif", np.moveaxis(PHOTO, -1, 0))
    fs.io.write_table("a.csv", labels, fs.io.read_image("in.tif"))
    table = pandas.read_csv("a.csv")
    expected = regionprops_table(labels, PHOTO, ["area", "centroid", "intensity_mean"])
    assert_array_equal(table["size"], expected["area"])
    assert_allclose(table["physical_size"], 600 * expected["area"])
    assert_allclose(table["mean_2"], expected["intensity_mean-2"])
    places = rasterio.transform.xy(PLACE, expected["centroid-0"], expected["centroid-1"])
    assert_allclose([table["x"], table["y"]], places)


@pytest.mark.parametrize("on_a_map", [False, True])
def test_polygons_draw_back_to_the_labels(on_a_map):
    labels = 7 * discs(PHOTO.shape[:2], (30, 30, 25))
    labels[25:35, 25:35], labels[28:30, 28:30], labels[0], labels[59, 66] = 0, 3, 900, 3
    write_scene("in.tif", np.moveaxis(PHOTO, -1, 0))
    fs.io.write_polygons("a.geojson", labels, like=fs.io.read_image("in.tif") if on_a_map else None)
    features = json.loads(Path("a.geojson").read_text())["features"]
    outlines = {item["properties"]["label"]: item["geometry"] for item in features}
    assert (list(outlines), len(outlines[7]["coordinates"])) == ([3, 7, 900], 2)
    place = PLACE if on_a_map else rasterio.Affine(1, 0, 0, 0, 1, 1e-9)
    if on_a_map:
        assert_allclose(outlines[7]["coordinates"][0][0], (15.0, 45.1), atol=0.1)
        outlines = {n: rasterio.warp.transform_geom(4326, 32633, of) for n, of in outlines.items()}
    pairs = [(outline, label) for label, outline in outlines.items()]
    assert_array_equal(rasterio.features.rasterize(pairs, labels.shape, transform=place), labels)


@pytest.mark.parametrize("name", ["a.tif", "a.zarr"])
@pytest.mark.parametrize("dtype", ["i2", "f4"])
def test_nodata_marks_just_the_mask(name, dtype):
    write_scene("in.tif", np.array([[[0, 5, 7, 9]]] * 2, dtype), nodata=0)
    scene = fs.io.read_image("in.tif", nodata=9)
    fs.io.write_image(name, np.array([[[0, 0, 7, 9]], [[0, 5, 7, 9]]], dtype), like=scene)
    back = fs.io.read_image(name)
    assert back.mask.tolist() == [[False, True, True, False]]
    assert_allclose(back.data[:, 0, 1:3], [[0, 7], [5, 7]], atol=1)


def test_a_zarr_group_is_never_replaced():
    zarr.create_group("a.zarr").create_array("raw", data=PHOTO)
    with pytest.raises(IsADirectoryError, match="group"):
        fs.io.write_labels("a.zarr", [[1]], overwrite=True)
    assert_array_equal(fs.io.read_image("a.zarr/raw").data, PHOTO)


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_failed_swap_keeps_the_old_store(failure, monkeypatch, tmp_path):
    def replace(source, target):
        if source.name == "draft.zarr":
            raise failure
        source.rename(target)

    fs.io.write_labels("a.zarr", [[1]])
    fs.io.write_labels("a.zarr", [[2]], overwrite=True)
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(failure):
        fs.io.write_labels("a.zarr", [[3]], overwrite=True)
    assert fs.io.read_labels("a.zarr") == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.zarr", "photo.png"]


def test_a_replaced_tiff_loses_its_sidecars(tmp_path):
    write_scene("a.tif", np.moveaxis(PHOTO, -1, 0))
    outside = rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False, TIFF_USE_OVR=True)
    with outside, rasterio.open("a.tif", "r+") as dataset:
        dataset.write_mask(PHOTO[..., 0] > 30)
        dataset.build_overviews([2])
    Path("a.tif.aux.xml").write_text("<PAMDataset><SRS>EPSG:4326</SRS></PAMDataset>")
    Path("a.tfw").write_text("2\n0\n0\n-2\n7\n7\n")
    fs.io.write_image("a.tif", PHOTO, overwrite=True)
    back = fs.io.read_image("a.tif")
    assert (back.crs, back.transform, back.mask) == (None, None, None)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tif", "photo.png"]


def test_a_world_file_that_is_not_stale_stays():
    Path("a.tfw").write_text("2\n0\n0\n-2\n7\n7\n")
    for name in ("a.tif", "a.tiff", "a.tiff"):
        fs.io.write_image(name, PHOTO, overwrite=True)
    assert fs.io.read_image("a.tif").spacing == (2, 2)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize(
    "described", [{"channel_order": "bands"}, {"mask": PHOTO[..., 0] > 30}], ids=["bands", "mask"]
)
def test_png_refuses_a_band_that_would_be_alpha(count, described):
    image = fs.Image(np.tile(PHOTO, 2)[..., :count], **described)
    with pytest.raises(ValueError, match=r"cannot hold.*transparency: use \.tif"):
        fs.io.write_image("a.png", image)
    fs.io.write_image("a.tif", image)
    assert_array_equal(fs.io.read_image("a.tif").data, image.data)


def test_png_says_which_types_it_holds():
    with pytest.raises(ValueError, match="cast it to uint8 or uint16"):
        fs.io.write_image("a.png", PHOTO.astype(np.int64))


def test_scales_follow_their_bands():
    write_scene("in.tif", np.moveaxis(PHOTO, -1, 0))
    with rasterio.open("in.tif", "r+") as dataset:
        dataset.colorinterp = [rasterio.enums.ColorInterp[of] for of in ("blue", "green", "red")]
        dataset.scales = (1, 2, 3)
    scene = fs.io.read_image("in.tif")
    fs.io.write_image("rgb.tif", scene)
    fs.io.write_image("physical.tif", scene.data * 0.5, like=scene)
    fs.io.write_image("derived.tif", scene.with_data(scene.data * 0.5))
    assert [band.scale for band in fs.io.read_image("rgb.tif").bands] == [3, 2, 1]
    assert fs.io.read_image("physical.tif").bands is fs.io.read_image("derived.tif").bands is None


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_twelve_bits_stay_as_bright(name):
    write_scene("in.tif", np.uint16([[[0, 1365, 4095]]] * 3), photometric="rgb", nbits=12)
    scene = fs.io.read_image("in.tif")
    fs.io.write_image("scene.tif", scene)
    assert_array_equal(fs.io.read_image("scene.tif").data, scene.data)
    scene.crs = scene.transform = None
    fs.io.write_image(name, scene)
    assert fs.io.read_image(name).data[0, :, 0].tolist() == [0, 21845, 65535]
    for scaled in (scene.data << 4, np.uint8(scene.data >> 4)):
        fs.io.write_image(name, scaled, like=scene, overwrite=True)
        assert_array_equal(fs.io.read_image(name).data, np.moveaxis(scaled, 0, -1))


def test_scales_survive_without_a_place():
    fs.io.write_image("in.tif", PHOTO)
    with fs.io._geotiff.opened(Path("in.tif"), "r+") as dataset:
        dataset.scales = (0.1, 0.2, 0.3)
    fs.io.write_image("out.tif", fs.io.read_image("in.tif"))
    assert [band.scale for band in fs.io.read_image("out.tif").bands] == [0.1, 0.2, 0.3]


@pytest.mark.parametrize("name", ["a.tif", "a.zarr"])
def test_floats_made_from_integers_keep_the_mask_as_nan(name):
    write_scene("in.tif", np.uint8([[[0, 5, 9]]] * 2), nodata=0)
    scene = fs.io.read_image("in.tif")
    fs.io.write_image(name, scene.data - np.float32(5), like=scene)
    assert_array_equal(fs.io.read_image(name).data, [[[np.nan, 0, 4]]] * 2)


def test_zarr_keeps_the_order_of_colours():
    fs.io.write_image("a.zarr", fs.Image(PHOTO, channel_order="bgr"))
    assert fs.io.read_image("a.zarr").channel_order == "bgr"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
@pytest.mark.parametrize("name", ["a.png", "a.zarr"])
def test_a_private_output_stays_private(name):
    fs.io.write_image(name, PHOTO)
    Path(name).chmod(0o700)
    fs.io.write_image(name, PHOTO, overwrite=True)
    assert Path(name).stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("world", ["a.tfw", "a.tifw", "a.wld"])
def test_any_world_file_is_read_and_goes_with_its_tiff(world):
    fs.io.write_image("a.tif", PHOTO)
    Path(world).write_text("2\n0\n0\n-2\n101\n499\n")
    assert fs.io.read_image("a.tif").transform == rasterio.Affine(2, 0, 100, 0, -2, 500)
    fs.io.write_image("a.tif", PHOTO, overwrite=True)
    assert not Path(world).exists()
