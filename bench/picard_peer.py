"""Times python-picard on patches, for BenchmarkGaborLearn."""

import sys
import time
import warnings

import numpy as np
from picard import picard


def main() -> None:
    """Save the unmixing matrix after some iterations, and print the seconds they took."""
    warnings.simplefilter("ignore")
    patches, whitening, out, iterations = sys.argv[1:]
    samples = np.load(patches).astype(np.float64)
    white = np.load(whitening) @ (samples - samples.mean(axis=0)).T
    start = 2 * np.eye(len(white))
    began = time.perf_counter()
    _, unmixing, _ = picard(white, ortho=False, extended=False, whiten=False, w_init=start, max_iter=int(iterations))
    print(time.perf_counter() - began)
    np.save(out, unmixing)


if __name__ == "__main__":
    main()
