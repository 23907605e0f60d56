"""Take a folder of labelled clips to a scikit-learn classifier.

    python3 classify.py clips/     # clips/waving/1.mp4, clips/walking/2.mp4, ...

Needs pandas and scikit-learn, and ingest on the PATH.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

WINDOW = 30  # frames


def samples(folder: Path) -> pd.DataFrame:
    """Return a row for each sample of the folder's clips, labelled by its name."""
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "features.csv")
        subprocess.run(["ingest", folder.resolve(), "--out", table], check=True)
        return pd.read_csv(table, dtype={"source": str}).assign(label=folder.name)


def main(clips: Path) -> None:
    folders = sorted(folder for folder in clips.iterdir() if folder.is_dir())
    rows = pd.concat(map(samples, folders), ignore_index=True)
    rows["right"] = rows["feature_3"] - rows["feature_4"]
    rows["up"] = rows["feature_3"] + rows["feature_4"]
    by_window = rows.groupby(["label", "source", rows["frame"] // WINDOW])
    windows = by_window[["right", "up"]].agg(["mean", "std"]).dropna()

    # A clip's windows are alike, so whole clips are held out.
    labels = windows.index.get_level_values("label")
    clip = labels + "/" + windows.index.get_level_values("source")
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    inputs = np.arcsinh(windows.to_numpy() / 0.01)
    scores = cross_val_score(model, inputs, labels, groups=clip, cv=StratifiedGroupKFold(3))
    print(f"{scores.mean():.0%} of {len(windows)} held-out windows are labelled right")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
