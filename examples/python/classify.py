"""Take a folder of labelled clips to a scikit-learn classifier.

    python3 classify.py clips/     # clips/waving/1.mp4, clips/walking/2.mp4, ...
    python3 classify.py kth/       # kth/person01_boxing_d1.mp4, ...

Needs pandas and scikit-learn, and ingest and reduce on the PATH.
"""

import re
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

sys.path.append(str(Path(__file__).resolve().parent / "../../python"))  # so that it runs in a clone without pip
import kinesix  # noqa: E402

WINDOW = 1  # seconds


def label_and_group(folder: Path, clip: Path) -> tuple[str, str]:
    """Return what a clip shows, and who is in it. Failing a name, each clip counts as another person."""
    if named := re.match(r"(person\d+)_([a-z]+)", clip.name):
        return named[2], named[1]
    return clip.relative_to(folder).parts[0], str(clip)


def main(folder: Path) -> None:
    windows, vectors = kinesix.vectors(folder, window=WINDOW, context=True)
    labels, groups = np.transpose([label_and_group(folder, Path(path)) for path in windows["path"]])

    # One person's windows are alike, so a model is tested only on people that it has not seen.
    answers = cross_val_predict(RidgeClassifier(), vectors, labels, groups=groups, cv=StratifiedGroupKFold(3))
    right = answers == labels
    print(f"{right.mean():.0%} of {len(right)} held-out windows are labelled right")
    for label in np.unique(labels):
        chosen = labels == label
        note = "  (of one person or clip, so never learned)" if len(set(groups[chosen])) == 1 else ""
        print(f"{right[chosen].mean():5.0%} of {chosen.sum():4} {label}{note}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(Path(sys.argv[1]))
    except kinesix.Error as error:
        sys.exit(str(error))
