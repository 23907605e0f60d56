"""Prints the correlation of each column of one .npy table with each of another."""

import sys

import numpy as np

first, second = np.load(sys.argv[1]), np.load(sys.argv[2])
width = first.shape[1]
print(np.corrcoef(first, second, rowvar=False)[:width, width:].round(2))
