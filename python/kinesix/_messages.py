"""The types of a message's JSON. docs/subscribing.md says what each field means."""

from typing import Literal, TypedDict


class Motion(TypedDict):
    """How an area moved, in pixels a second, and the share of it that did."""

    speed: float
    vx: float
    vy: float
    moving: float


class Background(TypedDict):
    """How the scene behind the moving things moved."""

    vx: float
    vy: float
    zoom: float
    roll: float


class Sample(TypedDict, total=False):
    """One salient point. Those from channels on are there only if ingest was asked for them."""

    x: float
    y: float
    saliency: float
    vx: float
    vy: float
    features: list[float]
    channels: list[float]
    colour: list[float]
    texture: list[float]
    context: str


class Message(TypedDict, total=False):
    """The start of a run, one of its frames, or its end."""

    schema: int
    type: Literal["start", "frame", "end"]
    source: str
    run: str
    live: bool
    bank: str
    model: str
    context_bank: str

    # In a start
    path: str
    texture: str
    has_channels: bool

    # In a frame
    frame: int
    time: float
    wall: str
    width: int
    height: int
    flags: list[str]
    samples: list[Sample]
    motion: Motion
    background: Background
    regions: dict[str, Motion]

    # In an end
    frames: int
    status: Literal["complete", "damaged", "interrupted", "failed"]
    error: str
