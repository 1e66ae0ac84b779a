"""`fuzzyseg.io` and the command line."""

import imagecodecs
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import tifffile
from click.testing import CliRunner
from numpy.testing import assert_array_equal

import fuzzyseg as fs
from fuzzyseg.cli import main
from fuzzyseg.cli._methods import METHODS
from samples import discs, photo
from scoring import f1

PHOTO = photo()


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PIL.Image.fromarray(PHOTO).save("photo.png")


def run(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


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


@pytest.mark.parametrize(("name", "top"), [("a.png", 255), ("a.png", 65535), ("a.tif", 70000)])
def test_labels_come_back(name, top):
    labels = np.array([[0, 1, top]] * 2, np.int32)
    fs.io.write_labels(name, labels)
    assert_array_equal(fs.io.read_image(name).data, labels)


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
