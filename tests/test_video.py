"""Pinned settings, warm starts, matched labels and output in place."""

import runpy
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment

import fuzzyseg as fs
from samples import blobs, ellipse, patches, photo, same_partition

PHOTO = photo()
VIDEO = runpy.run_path(Path(__file__).parents[1] / "examples/video.py")


def test_a_static_scene_does_not_flicker():
    first, *others = (labels for labels, _ in VIDEO["segmented"](VIDEO["film"](5, 0)))
    assert max(np.mean(labels != first) for labels in others) < 0.001


def test_a_moving_ball_keeps_its_label_and_leaves_the_rest():
    frames = [labels for labels, _ in VIDEO["segmented"](VIDEO["film"](5, 9))]
    assert len({labels[340, 40 + 9 * time] for time, labels in enumerate(frames)}) == 1
    assert np.mean(frames[0][:200] != frames[-1][:200]) < 0.001


def test_clear_regions_are_steady_by_themselves():
    frames = [patches(seed=seed)[0] for seed in range(5)]
    settings = fs.pin_settings(frames[0])
    for frame in frames:
        assert_array_equal(fs.mean_shift(frame, **settings), patches()[1])


@pytest.mark.parametrize(
    "frame", [PHOTO, PHOTO[..., 0], PHOTO[..., :2] * -1e-3], ids=["color", "grey", "bands"]
)
def test_pinned_settings_are_the_automatic_ones(frame):
    frame = frame.copy()
    frame[:2, :2] = 255 if frame.dtype == np.uint8 else 0  # then both ways have the same white
    assert (
        fs.metrics.rand_index(fs.mean_shift(frame), fs.mean_shift(frame, **fs.pin_settings(frame)))
        > 0.999
    )


def test_a_grey_first_frame_does_not_pin_grey():
    assert fs.pin_settings(np.dstack([PHOTO[..., 0]] * 3))["color_space"] == "lab"


@pytest.mark.parametrize("seed", range(5))
def test_matching_keeps_the_most_pixels(seed):
    rng = np.random.default_rng(seed)
    previous, labels = 3 * rng.integers(0, 5, (9, 11)), rng.integers(0, 8, (9, 11)) ** 9
    matched = fs.match_labels(previous, labels)
    table = [
        [np.sum((previous == 3 * a) & (labels == b**9)) for b in range(1, 8)] for a in range(1, 5)
    ]
    best = np.array(table)[linear_sum_assignment(table, maximize=True)].sum()
    assert np.sum((matched == previous) & (previous > 0)) == best
    assert same_partition(matched, labels)
    assert_array_equal(matched == 0, labels == 0)


def test_matching_many_regions():
    previous, labels = (fs.mean_shift(PHOTO, radius, min_size=3) for radius in (2, 5))
    table = np.zeros((previous.max(), labels.max()))
    np.add.at(table, (previous - 1, labels - 1), 1)
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    assert np.sum(fs.match_labels(previous, labels) == previous) == best


@pytest.mark.parametrize(
    ("fit", "data"),
    [
        (fs.cluster.fcm, blobs(2, 3, 99, apart=2)[0]),
        (fs.cluster.kmeans, blobs(2, 3, 99, apart=2)[0]),
        *(
            (fit, np.vstack([ellipse((40 * i, 0), (12, 9), i, noise=0.2) for i in (0, 1)]))
            for fit in (fs.cluster.fkr, fs.cluster.fke)
        ),
        (lambda *a, **k: fs.fcm(*a, full_output=True, **k), PHOTO),
        (lambda *a, **k: fs.kmeans(*a, full_output=True, **k), PHOTO),
    ],
)
def test_a_result_is_a_warm_start(fit, data):
    first = fit(data, 2)
    again = fit(data, 2, init=first)
    assert again.n_iter <= 2
    assert np.mean(again.labels == first.labels) > 0.99
    assert_allclose(again.centers, first.centers, atol=0.05)


def test_a_warm_start_keeps_the_classes_places():
    first = fs.fcm(PHOTO, 5, location_weight=1, full_output=True)
    assert np.mean(fs.fcm(PHOTO, 5, location_weight=1, init=first) == first.labels) > 0.99


def test_a_warm_start_with_too_few_classes_starts_afresh():
    with pytest.warns(UserWarning, match="fewer"):
        black = fs.kmeans(0 * PHOTO, 3, full_output=True)
    assert_array_equal(fs.kmeans(PHOTO, 3, init=black), fs.kmeans(PHOTO, 3))


def test_filtering_in_place_allocates_only_the_features_and_modes():
    frame = np.tile(PHOTO, (12, 12, 1)).astype(np.float32)
    expected = fs.mean_shift_filter(frame, 2)
    tracemalloc.start()
    assert fs.mean_shift_filter(frame, 2, out=frame) is frame
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.1 * frame.nbytes
    assert_array_equal(frame, expected)
