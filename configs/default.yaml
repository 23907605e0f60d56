# The default preset. A config file of your own needs only the keys that it
# changes. Command-line flags override both.

# Points drawn from each frame: 1 to 1000.
samples: 10

# With the frame's number, this decides which points are drawn.
seed: 1

# What reduces the 24 channels: orthonormal, laguerre, mean, ica or a bank file.
bank: orthonormal

# Frames are area-averaged until their shorter side has this many cells: 32 to 1080.
grid: 120

motion:
  # default: the velocity at each scale. paper: iLab's Reichardt detectors.
  model: default

  # The default model reads less than the true speed where a scale's gradient is
  # near this or below. Brightness runs from 0 to 1, and a dim picture gets a lower floor.
  contrast_floor: 0.001

  # How much the default model holds back where a change is not motion.
  change_damping: 0.05

saliency:
  # Each feature's share of the map. Only the ratios matter. Where motion weighs five
  # times the rest together, it alone decides in any frame that has some.
  weights:
    intensity: 1
    colour: 1
    orientation: 1
    flicker: 1
    motion: 40

  # Contrast is taken between each centre level (0 to 2, where 0 is the grid) and
  # each surround, which lies this many levels coarser (1 to 4).
  centres: [2]
  surrounds: [2, 3]

  # The map is raised to this power, 1 to 8. Higher draws points to its peaks.
  sharpness: 3

# Parts of the picture to ignore, in shares of its width and height from the top left:
#   masks:
#     - {x: 0, y: 0, width: 0.3, height: 0.08}
#     - polygon: [[0.7, 0], [1, 0], [1, 0.4]]
#     - image: trees.png   # its white part
masks: []

# Parts of the picture whose motion is reported on its own. They have the same shapes,
# and a name. "cells: 4x3" adds a grid of them.
#   regions:
#     - {name: door, x: 0.1, y: 0.2, width: 0.25, height: 0.7}
regions: []
