"""Segment a stream of OpenCV's BGR frames without flicker: python video.py [FILE]

Without a file it films a photo, with sensor noise and a passing ball. It draws video.jpg.
"""

import sys
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from skimage import data

import fuzzyseg as fs

LEAST_CHANGE = 8  # in grey levels, over a 5 × 5 patch: more than the sensor's noise


def segmented(frames: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each frame's labels, and the frame in their mean colours, in an array that is reused."""
    labels, is_pinned = None, False
    for frame in frames:
        if labels is None:
            held, painted = frame.copy(), np.empty_like(frame)
            image, settings = fs.Image(held, channel_order="bgr"), {}  # a view of `held`
        if not is_pinned and frame.std() > LEAST_CHANGE:  # a film may fade in from black
            settings, is_pinned = fs.pin_settings(image.with_data(frame)), True
        # Noise would move any outline that is a close call, so still pixels keep their values.
        change = cv2.absdiff(cv2.blur(frame, (5, 5)), cv2.blur(held, (5, 5)))
        moved = cv2.dilate(
            cv2.inRange(change, (0,) * 3, (LEAST_CHANGE,) * 3) ^ 255, np.ones((7, 7))
        )
        cv2.copyTo(frame, moved, held)
        regions = fs.mean_shift(image, quality="fast", **settings)
        labels = regions if labels is None else fs.match_labels(labels, regions)
        yield labels, fs.paint(labels, image, out=painted)


def read(path: str) -> Iterator[np.ndarray]:
    capture = cv2.VideoCapture(path)
    while (frame := capture.read()[1]) is not None:
        yield frame


def film(n_frames: int, speed: int) -> Iterator[np.ndarray]:
    scene, rng = cv2.cvtColor(data.coffee(), cv2.COLOR_RGB2BGR), np.random.default_rng(0)
    for time in range(n_frames):
        frame = cv2.circle(scene.copy(), (40 + speed * time, 340), 30, (200, 160, 40), -1)
        yield rng.normal(frame, 3).clip(0, 255).astype(np.uint8)


if __name__ == "__main__":
    painted = None
    for labels, painted in segmented(read(sys.argv[1]) if sys.argv[1:] else film(8, 9)):  # noqa: B007
        print(f"{len(np.unique(labels))} regions")
    if painted is None:
        sys.exit("the file has no frames")
    cv2.imwrite("video.jpg", painted)
