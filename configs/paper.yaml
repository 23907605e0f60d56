# The paper preset: the iLab model on which "Linear Dimensionality Reduction of
# Motion Information" was measured. Other keys are as in the default preset.

motion:
  # Opponent Reichardt products, as centre-surround differences at six scales.
  model: paper

saliency:
  # Itti and Koch weigh all features the same.
  weights:
    intensity: 1
    colour: 1
    orientation: 1
    flicker: 1
    motion: 1

  # Their six scales.
  centres: [0, 1, 2]
  surrounds: [3, 4]

  # Points are drawn in proportion to the plain sum.
  sharpness: 1
