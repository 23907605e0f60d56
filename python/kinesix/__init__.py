"""Motion features from video, as DataFrames and arrays.

    import kinesix

    kinesix.frames("clip.mp4").plot(x="time", y="motion_speed")

Each function runs the programs ingest and reduce. A keyword that it does not name is a flag
of the program, with _ for -: max_fps=5 is --max-fps 5. The manual is docs/python.md.
"""

from ._analysis import Clips, Training, Vectors, classify, events, frames, ingest, samples, train, vectors
from ._messages import Background, Message, Motion, Sample
from ._programs import Error, Notice, UsageError
from ._subscription import Subscription, subscribe

__all__ = [
    "Background",
    "Clips",
    "Error",
    "Message",
    "Motion",
    "Notice",
    "Sample",
    "Subscription",
    "Training",
    "UsageError",
    "Vectors",
    "classify",
    "events",
    "frames",
    "ingest",
    "samples",
    "subscribe",
    "train",
    "vectors",
]
