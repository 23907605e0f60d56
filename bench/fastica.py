"""Times scikit-learn's FastICA on a .npy table, for BenchmarkFit."""

import sys
import time
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import FastICA


def fit(samples: NDArray[Any], tolerance: float, seed: int) -> float:
    """Return the seconds that one fit takes."""
    ica = FastICA(6, whiten="unit-variance", whiten_solver="eigh", tol=tolerance, random_state=seed)
    began = time.perf_counter()
    ica.fit(samples)
    return time.perf_counter() - began


def main() -> None:
    """Print the median over five seeds, in whichever precision is faster."""
    warnings.simplefilter("ignore")
    table, tolerance = np.load(sys.argv[1]), float(sys.argv[2])
    medians = []
    for samples in (table, table.astype(np.float64)):
        fit(samples, tolerance, 0)
        medians.append(np.median([fit(samples, tolerance, seed) for seed in range(5)]))
    print(min(medians))


if __name__ == "__main__":
    main()
