"""Files read as viewers show them."""

import logging
import os
import struct
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import imagecodecs
import nibabel
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import rasterio
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

import datasets
import fuzzyseg as fs
from geotiffs import PLACE, write_scene
from samples import photo

PHOTO = photo()
NOT_ON_WINDOWS = pytest.mark.skipif(
    os.name == "nt", reason="needs symlinks or any letter in a name"
)
pytestmark = pytest.mark.usefixtures("in_a_folder_with_a_photo")


@pytest.mark.parametrize("name", ["deep.png", "deep.TIF"])
def test_sixteen_bits_and_transparency(name):
    deep, visible = PHOTO.astype(np.uint16) * 251, PHOTO[..., 0] > 30
    imagecodecs.imwrite(name, np.dstack([deep, visible * np.uint16(65535)]), codec=name[5:].lower())
    image = fs.io.read_image(name)
    assert_array_equal(image.data, deep)
    assert_array_equal(image.mask, visible)


@pytest.mark.parametrize("name", ["palette.png", "palette.tif", "palette.gif"])
def test_palettes(name):
    picture = PIL.Image.fromarray(PHOTO).quantize(16)
    picture.save(name)
    assert_array_equal(fs.io.read_image(name).data, picture.convert("RGB"))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation(orientation):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    PIL.Image.fromarray(PHOTO).save("turned.jpg", exif=exif)
    with PIL.Image.open("turned.jpg") as picture:
        assert_array_equal(
            fs.io.read_image("turned.jpg").data, PIL.ImageOps.exif_transpose(picture)
        )


@pytest.mark.parametrize("kind", ["palette", "miniswhite", "minisblack"])
def test_tiff_orientation_and_polarity(kind):
    grey = PHOTO[..., 1]
    options = (
        {"colormap": np.tile(np.arange(256, dtype="u2") * 257, (3, 1))} if kind == "palette" else {}
    )
    stored = np.rot90(255 - grey if kind == "miniswhite" else grey)
    tifffile.imwrite(
        "a.tif", stored[None], photometric=kind, extratags=[(274, "H", 1, 6, True)], **options
    )
    assert_array_equal(np.atleast_3d(fs.io.read_image("a.tif").data)[..., 0], grey)


def shown(image):
    """At 8 bits, with three channels."""
    top = {"b": 1, "f": 1}.get(image.data.dtype.kind) or 2 ** (
        image.bit_depth or 8 * image.data.itemsize
    ) - 1
    return np.broadcast_to(
        np.atleast_3d(image.data)[..., :3] * (255 / top), (*image.spatial_shape, 3)
    )


@pytest.mark.data("formats")
def test_the_sample_files_agree_with_pillow():
    folder = datasets.folder("formats")
    twins = {"hopper.Lab.tif": "misc/hopper.bmp", "pil_sample_cmyk.jpg": "misc/pil_sample_rgb.jpg"}
    twins |= dict.fromkeys(
        ["shapes_lzw_12bps.tif", "shapes_hyper.tif", "shapes_zstd.tif"],
        "tiff/shapes_uncompressed.tif",
    )
    paths = [path for path in folder.glob("*/*.*") if "4D" not in path.name]
    assert len(paths) > 35
    for path in paths:
        image = fs.io.read_image(path)
        with PIL.Image.open(folder / twins.get(path.name, path)) as picture:
            if picture.mode.startswith("I"):
                assert_array_equal(image.data, picture)
                continue
            rgba = np.array(PIL.ImageOps.exif_transpose(picture).convert("RGBA"))
        errors = np.abs(shown(image) - rgba[..., :3])
        assert errors.mean() < 9 if path.name in twins else errors.max() <= 1, path
        visible = np.ones(rgba.shape[:2], bool) if image.mask is None else image.mask
        assert_array_equal(visible, rgba[..., 3] > 0, str(path))
    for name in ("png/basn2c16.png", "png/basn6a16.png", "misc/tiff_16bit_RGB.tiff"):
        assert (fs.io.read_image(folder / name).data % 257 != 0).any()


@pytest.mark.data("formats")
def test_a_time_series_needs_a_frame():
    path = datasets.folder("formats") / "tiff/4D-series.ome.tif"
    with pytest.raises(ValueError, match=r"TZYX are ambiguous.*frame"):
        fs.io.read_image(path)
    image = fs.io.read_image(path, frame=2)
    assert image.channel_axis is None
    assert_array_equal(image.data, tifffile.imread(path)[2])


def test_unnamed_pages_need_their_axes():
    pages = [PIL.Image.fromarray(PHOTO[..., i % 3]) for i in range(5)]
    pages[0].save("stack.tif", save_all=True, append_images=pages[1:])
    with pytest.raises(ValueError, match="ambiguous"):
        fs.io.read_image("stack.tif")
    assert_array_equal(fs.io.read_image("stack.tif", axes="ZYX").data, pages)
    assert fs.io.read_image("stack.tif", axes="CYX").spatial_shape == PHOTO.shape[:2]
    assert_array_equal(fs.io.read_image("stack.tif", frame=1).data, pages[1])


def test_imagej_spacing():
    volume = np.moveaxis(PHOTO, -1, 0)
    metadata = {"axes": "ZYX", "spacing": 3.0, "unit": "um"}
    tifffile.imwrite("a.tif", volume, imagej=True, resolution=(4, 2), metadata=metadata)
    image = fs.io.read_image("a.tif")
    assert (image.channel_axis, image.spacing) == (None, (3, 0.5, 0.25))


@pytest.mark.parametrize(
    "name",
    [
        "PHOTO.JPG",
        "no suffix",
        "é 写真 [1].png",
        "really-png.tif",
        pytest.param("a::b*.png", marks=NOT_ON_WINDOWS),
    ],
)
def test_any_name(name):
    Path("photo.png").rename(name)
    assert_array_equal(fs.io.read_image(name).data, PHOTO)


@pytest.mark.parametrize(
    "name",
    [
        "a.png",
        "a.jpg",
        "a.tif",
        "a.gif",
        "a.bmp",
        "a.webp",
        "a.ppm",
        "a.npy",
        "a.nii",
        "a.nii.gz",
        "geo.tif",
    ],
)
@pytest.mark.parametrize("share", [0, 0.02, 0.6])
def test_truncated_files(name, share):
    if name == "geo.tif":
        write_scene(name, np.moveaxis(PHOTO, -1, 0))
    elif name.startswith("a.n"):
        fs.io.write_image(name, PHOTO)
    else:
        PIL.Image.fromarray(PHOTO).save(name)
    whole = Path(name).read_bytes()
    Path(name).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(ValueError, match=rf"^cannot read {name}: [^\n]+$"):
        fs.io.read_image(name)


@pytest.mark.parametrize(
    "options",
    [{"metadata": None}, {}, {"bigtiff": True}, {"imagej": True}, {"ome": True}],
    ids=str,
)
@pytest.mark.parametrize("beyond", [0, 1, 20])
def test_a_stack_cut_between_pages(options, beyond, caplog):
    tifffile.imwrite("a.tif", np.ones((6, 8, 9), "u1"), compression="zlib", **options)
    with tifffile.TiffFile("a.tif") as file:
        end = file.pages[3].offset + beyond
    os.truncate("a.tif", end)
    caplog.set_level(logging.CRITICAL, "tifffile")
    with pytest.raises(ValueError, match="truncated"):
        fs.io.read_image("a.tif", axes="ZYX")


def test_a_stack_with_fewer_pages_than_it_claims(caplog):
    volume = np.ones((6, 8, 9), "u1")
    tifffile.imwrite("imagej.tif", volume, imagej=True, truncate=True)
    os.truncate("imagej.tif", Path("imagej.tif").stat().st_size - 2 * volume[0].size)
    tifffile.imwrite("shaped.tif", volume, compression="zlib")
    tifffile.tiffcomment("shaped.tif", '{"shape": [7, 8, 9]}')
    caplog.set_level(logging.CRITICAL, "tifffile")
    for name in ("imagej.tif", "shaped.tif"):
        with pytest.raises(ValueError, match="truncated"):
            fs.io.read_image(name)


def test_overviews_added_to_our_output_are_no_damage():
    write_scene("in.tif", np.moveaxis(PHOTO, -1, 0))
    fs.io.write_labels("a.tif", PHOTO[..., 0], like=fs.io.read_image("in.tif"))
    with rasterio.open("a.tif", "r+") as dataset:
        dataset.build_overviews([2])
    assert_array_equal(fs.io.read_labels("a.tif"), PHOTO[..., 0])


def test_absurd_sizes_are_refused_before_decoding():
    png = bytearray(Path("photo.png").read_bytes())
    png[16:24] = struct.pack(">II", 2**30, 2**30)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    Path("a.png").write_bytes(png)
    tifffile.imwrite("a.tif", PHOTO, compression="zlib", metadata=None)
    with tifffile.TiffFile("a.tif", mode="r+") as file:
        file.pages[0].tags["ImageWidth"].overwrite(2**30, dtype=4)
    header = nibabel.Nifti1Header()
    header.set_data_shape((30000,) * 3)
    Path("a.nii").write_bytes(header.binaryblock + bytes(99))
    for name in ("a.png", "a.tif", "a.nii"):
        with pytest.raises(ValueError, match="limit"):
            fs.io.read_image(name)
    with pytest.raises(ValueError, match="max_bytes"):
        fs.io.read_image("photo.png", max_bytes=PHOTO.size - 1)


@pytest.mark.parametrize(
    ("name", "module", "extra"), [("a.tif", "rasterio", "geo"), ("a.nii", "nibabel", "medical")]
)
def test_a_missing_extra_is_named(name, module, extra, monkeypatch):
    write_scene(name, np.moveaxis(PHOTO, -1, 0))
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f'needs the "{extra}" extra'):
        fs.io.read_image(name)


@pytest.mark.parametrize("order", ["rgb", "bgr", "grb"])
def test_band_tags_say_which_colour_is_where(order):
    kinds = {
        kind: rasterio.enums.ColorInterp[name]
        for kind, name in zip("rgb", ("red", "green", "blue"), strict=True)
    }
    write_scene(
        "a.tif",
        np.stack([PHOTO[..., "rgb".index(kind)] for kind in order]),
        photometric="minisblack",
    )
    assert fs.io.read_image("a.tif").channel_order == "bands"
    with rasterio.open("a.tif", "r+") as dataset:
        dataset.colorinterp = [kinds[kind] for kind in order]
    assert_array_equal(fs.fcm(fs.io.read_image("a.tif"), 4), fs.fcm(PHOTO, 4))


@pytest.mark.parametrize(("dtype", "nodata"), [("i2", -9999), ("f4", np.nan), ("f4", -3.4e38)])
def test_nodata_gets_no_label(dtype, nodata):
    bands = np.tile(PHOTO[..., 0], (5, 1, 1)).astype(dtype)
    bands[:, :9], bands[2, 20, 20] = nodata, nodata
    write_scene("a.tif", bands, nodata=nodata)
    expected = np.zeros(PHOTO.shape[:2], bool)
    expected[:9] = expected[20, 20] = True
    image = fs.io.read_image("a.tif")
    assert_array_equal(fs.kmeans(image, 2) == 0, expected)
    assert_allclose(image.spacing, (30, 20))


@pytest.mark.parametrize("chunks", [None, 32])
@pytest.mark.parametrize("name", ["a.tif", pytest.param("caf\udce9.tif", marks=NOT_ON_WINDOWS)])
def test_a_scene_with_a_mask_and_overviews(chunks, name):
    write_scene("b.tif", np.moveaxis(PHOTO, -1, 0))
    with rasterio.open("b.tif", "r+") as dataset:
        dataset.write_mask(PHOTO[..., 0] > 30)
        dataset.build_overviews([5, 10])
    image = fs.io.read_image(Path("b.tif").rename(name), chunks=chunks)
    assert (image.crs, image.transform) == ("EPSG:32633", PLACE)
    assert_array_equal(image.mask, PHOTO[..., 0] > 30)


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (PHOTO, {}),
        (PHOTO[..., 0], {"imagej": True, "resolution": (2, 1)}),
        (PHOTO[..., 0] > 99, {}),
        (np.dstack([PHOTO // 2, PHOTO[..., 0] // 2 + 128]), {"extrasamples": [1]}),
        (np.dstack([PHOTO, PHOTO[..., 0]]), {"extrasamples": [2]}),
    ],
)
def test_chunks_change_nothing(pixels, options):
    tifffile.imwrite("a.tif", pixels, **options)
    whole, lazy = fs.io.read_image("a.tif"), fs.io.read_image("a.tif", chunks=25)
    assert_array_equal(lazy.data, whole.data)
    assert_array_equal(lazy.mask, whole.mask)
    assert (lazy.spacing, lazy.channel_order) == (whole.spacing, whole.channel_order)


def test_labels_are_the_stored_numbers():
    labels = PHOTO[..., 0] // 64
    tifffile.imwrite("bool.tif", labels > 1)
    assert_array_equal(fs.io.read_labels("bool.tif"), labels > 1)
    picture = PIL.Image.fromarray(labels)
    picture.putpalette([255, 255, 255, 0, 0, 0, 9, 0, 0, 9, 0, 0])
    for name in ("a.png", "a.tif"):
        picture.save(name)
        assert_array_equal(fs.io.read_labels(name), labels)
    picture.putpalette([255] * 3 + [0] * 3 + [7] * 3 + [3] * 3)
    picture.save("grey.png")
    assert_array_equal(fs.io.read_labels("grey.png"), np.take([255, 0, 7, 3], labels))


def test_rarer_kinds():
    PIL.Image.fromarray(PHOTO).convert("CMYK").save("a.jp2")
    assert_array_equal(fs.io.read_image("a.jp2").data, PHOTO)
    Path("a.ppm").write_text("P3 2 1 65535\n1 2 3 40000 50000 60000\n")
    assert_array_equal(fs.io.read_image("a.ppm").data, [[[1, 2, 3], [40000, 50000, 60000]]])
    pages = [PIL.Image.fromarray(page) for page in (PHOTO, PHOTO[::2], PHOTO[::-1])]
    pages[0].save("a.tif", save_all=True, append_images=pages[1:])
    for frame, page in enumerate(pages):
        assert_array_equal(fs.io.read_image("a.tif", frame=frame).data, page)


@NOT_ON_WINDOWS
def test_nifti_in_mixed_case():
    fs.io.write_image("a.nii", PHOTO[..., 0])
    assert_array_equal(fs.io.read_image(Path("a.nii").rename("b.Nii")).data, PHOTO[..., 0])


def test_unnamed_axes_of_an_array():
    stack = np.arange(2 * 3 * 5, dtype="u1").reshape(2, 3, 5)
    np.save("a.npy", stack)
    with pytest.raises(ValueError, match=r"axes \?YX are ambiguous"):
        fs.io.read_image("a.npy")
    assert_array_equal(fs.io.read_labels("a.npy", frame=1), stack[1])
    np.save("colors.npy", np.uint16([[(1, 0, 0), (1, 0, 2)]]))
    assert fs.io.read_labels("colors.npy", axes="YXC").tolist() == [[1, 1 + 2 * 2**32]]


def test_threads_leave_no_warning_filter():
    fs.io.read_image("photo.png")  # imports may add filters
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fs.io.read_image, ["photo.png"] * 60))
    assert warnings.filters == before


def test_pillows_own_limit(monkeypatch):
    monkeypatch.setattr(PIL.Image, "MAX_IMAGE_PIXELS", PHOTO[..., 0].size - 1)
    assert_array_equal(fs.io.read_image("photo.png").data, PHOTO)
    monkeypatch.setattr(PIL.Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(ValueError, match=r"limit of 2,000 pixels.*MAX_IMAGE_PIXELS"):
        fs.io.read_image("photo.png")
