"""Motion features from video, as DataFrames and arrays.

    import kinesix

    kinesix.frames("clip.mp4").plot(x="time", y="motion_speed")

Each function runs the programs ingest and reduce. A keyword that it does not name is a flag
of the program, with _ for -: max_fps=5 is --max-fps 5. The manual is docs/python.md.
"""

from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from ._analysis import Clips, Training, Vectors, classify, events, frames, ingest, samples, train, vectors
else:
    # pandas takes longer to import than the rest takes to start, and a subscriber has no use for it.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _analysis

        return getattr(_analysis, name)

    def __dir__() -> list[str]:
        return __all__
