"""Clips for the tests, and a test case that runs in a folder of its own."""

import json
import os
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import kinesix


def square(vx: int = 1, vy: int = 0, still: int = 0, seed: int = 0) -> NDArray[np.uint8]:
    """Return 96x72 frames in which a textured square rests for a while, then moves vx, vy pixels a frame for 30."""
    random = np.random.default_rng(seed)
    scene = random.integers(60, 120, (18, 24), np.uint8).repeat(4, 0).repeat(4, 1)
    patch = random.integers(130, 255, (5, 5), np.uint8).repeat(4, 0).repeat(4, 1)
    stack: NDArray[np.uint8] = np.stack([scene] * (still + 30))
    for number, frame in enumerate(stack):
        step = max(number - still, 0) - 15
        x, y = 38 + vx * step, 26 + vy * step
        frame[y:y + 20, x:x + 20] = patch
    return stack


def film(name: str, stack: NDArray[np.uint8] | None = None, codec: str = "ffv1") -> Path:
    """Encode a clip at 30 frames a second."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    raw = "ffmpeg -v error -f rawvideo -pix_fmt gray -s 96x72 -r 30 -i - -c:v".split()
    subprocess.run([*raw, codec, path.resolve()], input=(square() if stack is None else stack).tobytes(), check=True)
    return path


def cut_short(name: str) -> Path:
    """Write a clip whose last third is missing."""
    path = film(name)
    os.truncate(path, path.stat().st_size * 2 // 3)
    return path


def printed(*line: str) -> list[dict[str, Any]]:
    """Return the JSON Lines of a command."""
    return [json.loads(text) for text in subprocess.run(line, capture_output=True, check=True).stdout.splitlines()]


class Case(unittest.TestCase):
    """Fails on a Notice that it does not expect."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        warnings.simplefilter("error", kinesix.Notice)
