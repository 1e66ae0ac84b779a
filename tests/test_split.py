"""`split_objects` and `measure`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter
from skimage import data, draw
from skimage.measure import label, regionprops

import datasets
import fuzzyseg as fs
from samples import discs
from scoring import f1
from twins import by_first_pixel

FOUR = discs((110, 130), (35, 35, 25), (38, 68, 20), (70, 50, 22), (62, 90, 15))


def filled(shape, *places):
    image = np.zeros(shape, bool)
    for place in places:
        image[place] = True
    return image


def lit(objects, sign, seed=0):
    """Under light that varies more than the objects stand out."""
    rows, columns = np.indices(objects.shape) / np.reshape(objects.shape, (2, 1, 1))
    light = 100 + 70 * columns - 120 * (rows - 0.5) ** 2
    return (
        light + sign * 35 * (objects > 0) + np.random.default_rng(seed).normal(0, 3, objects.shape)
    )


@pytest.mark.parametrize("count", ["auto", 4])
def test_four_overlapping_discs(count):
    result = fs.split_objects(FOUR > 0, count, full_output=True)
    assert f1(FOUR, result.labels, 0.8) == 1
    assert_array_equal(result.labels, by_first_pixel(result.labels))
    assert_allclose(
        result.centers, [r.centroid for r in regionprops(by_first_pixel(FOUR))], atol=2.5
    )
    assert [1, 2] in result.splits.tolist()
    assert result.confidences.min() > 0.5


TURNS = np.linspace(0, 2 * np.pi, 200)
SINGLE = {
    **{f"long {k}": draw.ellipse(50, 50, 40, 10, rotation=k / 2) for k in range(4)},
    "cut by the border": draw.ellipse(8, 50, 25, 40, (100, 100), 0.3),
    "in a corner": draw.disk((3, 5), 40, shape=(100, 100)),
    "bar": np.s_[40:58, 10:90],
    "square": np.s_[20:80, 20:80],
    "frame-filling": np.s_[:, :],
    "triangle": draw.polygon([10, 90, 80], [30, 10, 90]),
    "L": draw.polygon([10, 90, 90, 62, 62, 10], [10, 10, 90, 90, 38, 38]),
    "star": draw.polygon(*(50 + (35 + 9 * np.cos(5 * TURNS)) * [np.cos(TURNS), np.sin(TURNS)])),
    "ring": np.abs(np.hypot(*np.indices((100, 100)) - 50) - 27) < 11,
    "holed": discs((100, 100), (50, 50, 40)) > discs((100, 100), (35, 40, 6), (62, 60, 9)),
}


@pytest.mark.parametrize("place", SINGLE.values(), ids=SINGLE)
def test_one_object_is_not_shredded(place):
    image = filled((100, 100), place)
    assert_array_equal(fs.split_objects(image), image)


@pytest.mark.parametrize("count", [1, 2, 3, 5, 6, 12])
def test_a_count_is_met_with_connected_objects(count):
    foreground = (FOUR > 0) | filled(FOUR.shape, np.s_[100:108, 5:20])
    labels = fs.split_objects(foreground, count)
    assert_array_equal(labels > 0, foreground)
    assert labels.max() == count
    assert label(labels, connectivity=2).max() == max(count, 2)


def test_the_seam_follows_the_image():
    rows, columns = np.indices((60, 90))
    left = columns < 45 + 4 * np.sin(rows / 5)
    foreground = discs(rows.shape, (30, 28, 22), (30, 62, 22)) > 0
    image = foreground * np.where(np.abs(columns + 0.5 - 45 - 4 * np.sin(rows / 5)) < 1.2, 60, 200)
    assert ((fs.split_objects(image, foreground=foreground) == 1) != (left & foreground)).sum() < 30


@pytest.mark.parametrize("sign", [1, -1])
def test_objects_are_found_under_uneven_light(sign):
    truth = np.pad(FOUR, 40)
    image = lit(truth, sign)
    image[70:75, 70:75] -= sign * 35  # a hole
    image[10:13, 10:13] += sign * 35  # a speck
    assert f1(truth, fs.split_objects(image), 0.85) == 1
    assert fs.split_objects(image, fill_holes=False)[72, 72] == 0
    assert fs.split_objects(image, min_size=2)[11, 11] > 0
    wrong = "dark" if sign > 0 else "bright"
    assert (fs.split_objects(image, polarity=wrong, fill_holes=False)[truth > 0] > 0).mean() < 0.05
    assert f1(truth, fs.split_objects(image, flatten=False), 0.85) < 1


@pytest.mark.parametrize("seed", range(4))
def test_a_blank_field_has_no_objects(seed):
    rng = np.random.default_rng(seed)
    blank = np.zeros((300, 400))
    for image in (
        blank,
        lit(blank, 1, seed),
        rng.poisson(3, blank.shape),
        rng.integers(0, 256, (99, 99, 3)),
    ):
        assert not fs.split_objects(image).any()


def test_the_coins():
    assert fs.split_objects(data.coins()).max() == 24


def test_a_thousand_objects_in_one_clump():
    rows, columns = np.indices((640, 640))
    foreground = np.hypot(rows % 20 - 9.5, columns % 20 - 9.5) < 11
    truth = (rows // 20 * 32 + columns // 20 + 1) * foreground
    labels = fs.split_objects(foreground, n_threads=2)
    assert f1(truth, labels, 0.8) > 0.99


def test_a_volume_with_spacing():
    z, y, x = np.indices((14, 40, 60)) * np.reshape([2.5, 1, 1], (3, 1, 1, 1))
    depths = [12 - np.sqrt((z - 16) ** 2 + (y - 20) ** 2 + (x - c) ** 2) for c in (20, 39)]
    truth = (np.argmax(depths, axis=0) + 1) * (np.max(depths, axis=0) > 0)
    noisy = 50 * (truth > 0) + np.random.default_rng(0).normal(0, 4, truth.shape)
    result = fs.split_objects(
        fs.Image(noisy, channel_axis=None, spacing=(5, 2, 2)), full_output=True
    )
    assert f1(truth, result.labels, 0.8) == 1
    assert_allclose(result.centers, [[32, 40, 40], [32, 40, 78]], atol=1.5)


@pytest.mark.data("nuclei")
def test_error_on_the_nuclei_clumps():
    errors = [
        fs.metrics.misclassification(
            truth, fs.split_objects(image, int(truth.max()), foreground=truth > 0)
        ).mean
        for scene in datasets.nuclei()
        for image, truth in datasets.clumps(scene)
    ]
    assert np.mean(errors) <= 4


@pytest.mark.parametrize("shape", [(30, 40), (6, 7, 8)])
def test_measure_matches_regionprops(shape):
    rng = np.random.default_rng(0)
    labels, spacing = rng.choice([0, 3, 900], shape), (2, 0.5, 1.5)[: len(shape)]
    labels[(slice(2, 5),) * len(shape)] = 8
    image = rng.random((*shape, 2))
    table = fs.measure(labels, fs.Image(image, channel_axis=-1, spacing=spacing))
    assert table["touches_border"].tolist() == [True, False, True]
    for row, region in enumerate(regionprops(labels, image, spacing=spacing)):
        found = {name: column[row] for name, column in table.items()}
        assert (found["label"], found["size"]) == (region.label, region.num_pixels)
        assert_allclose(
            [found[name] for name in ("physical_size", "centroid_1", "mean_1", "semi_axis_0")],
            [
                region.area,
                region.centroid[1],
                region.intensity_mean[1],
                region.axis_major_length / 2,
            ],
        )


def test_measure_angle_gaps_and_nothing():
    labels = filled((99, 99), draw.ellipse(49, 49, 40, 10, rotation=0.5))
    table = fs.measure(labels, np.where(np.indices(labels.shape)[0] < 49, np.nan, 7))
    assert_allclose(
        [table[k][0] for k in ("angle", "semi_axis_1", "mean_0")], [0.5, 10, 7], rtol=0.02
    )
    assert all(len(column) == 0 for column in fs.measure(0 * labels, labels).values())
    with pytest.raises(ValueError, match="labels must have shape"):
        fs.measure(labels, labels[1:])


def grid_of_discs(side, pitch, radius):
    rows, columns = np.indices((side, side)) % pitch - (pitch - 1) / 2
    return np.hypot(rows, columns) < radius


def noisy(image):
    return np.random.default_rng(0).normal(20 + 100.0 * image, 5)


@pytest.mark.parametrize("radius", [15, 20, 25])
@pytest.mark.parametrize(
    "places", [[0, 1, 2, 3], [0, 1, 1j, 1 + 1j], [0, 1, 0.5 + 0.87j, 1.5 + 0.87j]]
)
def test_discs_whose_centres_are_closer_by_30_percent(radius, places):
    centers = 30 + 30j + 1.4 * radius * np.array(places)
    truth = discs((170, 100), *((c.real, c.imag, radius) for c in centers))
    assert f1(truth, fs.split_objects(truth > 0), 0.75) == 1


def test_packed_objects():
    assert fs.split_objects(noisy(grid_of_discs(200, 20, 9.3))).max() == 100
    # These gaps could as well be dark squares on a bright ground.
    assert fs.split_objects(noisy(grid_of_discs(200, 20, 10.5)), polarity="bright").max() == 100


def test_objects_of_two_colours():
    colors = np.where(np.indices((300, 300))[1, ..., None] < 150, [1, 0, 0], [0, 1, 0])
    assert fs.split_objects(noisy(grid_of_discs(300, 50, 12)[..., None] * colors)).max() == 36


def test_small_objects_beside_large_ones():
    truth = discs(
        (200, 260), (50, 60, 40), (50, 180, 40), *((150, 20 + 24 * k, 5) for k in range(10))
    )
    assert fs.split_objects(noisy(truth > 0)).max() == 12


def test_a_count_far_below_the_natural_one():
    assert fs.split_objects(grid_of_discs(300, 18, 10), 2).max() == 2


def test_pieces_beyond_the_count_join_the_nearest_outline():
    """The speck is nearer to the small disc's centre, but to the large one's outline."""
    truth = discs((100, 190), (50, 45, 40), (50, 101, 3), (50, 140, 15), (50, 175, 4))
    assert_array_equal(fs.split_objects(truth > 0, 2), np.array([0, 1, 1, 2, 2])[truth])


@pytest.mark.parametrize("name", ["flatten", "fill_holes"])
def test_a_word_is_no_flag(name):
    with pytest.raises(TypeError, match=name):
        fs.split_objects(np.eye(9), **{name: "no"})


def test_pinholes_and_thin_volumes():
    disc = (discs((140, 140), (70, 70, 50)) > 0) & (
        np.random.default_rng(0).random((140, 140)) > 0.01
    )
    assert_array_equal(fs.split_objects(disc), disc)
    pair = discs((60, 90), (30, 28, 20), (30, 60, 20)) > 0
    assert fs.split_objects(np.stack([pair] * 3), channel_axis=None).max() == 2


def test_sparse_clipped_and_smooth_noise_have_no_objects():
    rng, shape = np.random.default_rng(0), (256, 256)
    smooth = gaussian_filter(rng.normal(100, 5, shape), 1.5)
    for image in (
        rng.poisson(0.02, shape),
        rng.normal(-5, 5, shape).clip(0),
        smooth,
        np.indices(shape)[0],
    ):
        assert not fs.split_objects(image).any()
