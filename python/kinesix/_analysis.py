"""Clips in, tables out: a function for each of the programs' results."""

import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypedDict, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._programs import Error, StrPath, command, file_name, run, scratch, warn
from ._tables import read_table

Clips: TypeAlias = StrPath | Iterable[StrPath] | NDArray[Any]
"""Anything that ingest takes, or several such; one clip as an array; or what ingest saved."""

_SAVED = (".jsonl", ".ndjson", ".csv", ".parquet")


class Vectors(NamedTuple):
    """A vector for each clip or window, and a table that says in the same order whose it is."""

    rows: pd.DataFrame
    values: NDArray[np.float32]


class Training(TypedDict):
    """What a model was learned from, and how it did on clips that were held out."""

    clips: dict[str, int]
    held_out: str
    tested: int
    accuracy: float
    chance: float


def ingest(clips: Clips, out: StrPath | None = None, **options: object) -> None:
    """Analyse clips, and save the results in a file or folder for later calls. Without one, publish them."""
    out = out and file_name(out)
    if _is_stack(clips):
        warn(run([*command("ingest", "run", out=out, quiet=True, **options), "-"], _npy(clips)))
    else:
        warn(run(command("ingest", "run", _paths(clips), out=out, quiet=True, **options)))


def samples(clips: Clips, *, strict: bool = True, **options: object) -> pd.DataFrame:
    """Return a row for each sample: its frame, place, velocity and features.

    A clip that is damaged or cannot be read raises Error. With strict=False it gives a Notice
    instead, and the result has all that could be read. The other functions do the same.
    """
    return _table(clips, strict, rows="samples", **options)


def frames(clips: Clips, *, every: float | str | None = None, strict: bool = True, **options: object) -> pd.DataFrame:
    """Return a row for each frame, or for every so many seconds: its motion, regions and mean features."""
    return _table(clips, strict, rows="frames", every=every, **options)


def events(
    clips: Clips,
    *,
    sensitivity: float | None = None,
    shortest: float | None = None,
    gap: float | None = None,
    strict: bool = True,
    **options: object,
) -> pd.DataFrame:
    """Return a row for each stretch of time in which something moved, in the picture or in a region."""
    with scratch("events.csv") as out:
        _reduce("events", clips, strict, options, out=out, sensitivity=sensitivity, shortest=shortest, gap=gap)
        return read_table(out)


def vectors(clips: Clips, *, window: float | None = None, strict: bool = True, **options: object) -> Vectors:
    """Return a vector for each clip, or for each window of so many seconds. context=True gives better ones."""
    with scratch("vectors.npy") as out:
        _reduce("embed", clips, strict, options, out=out, window=window)
        return Vectors(read_table(out.with_suffix(".rows.csv")), np.load(out))


def train(
    clips: Clips,
    model: StrPath,
    *,
    labels: StrPath | pd.DataFrame | None = None,
    report: StrPath | None = None,
    window: float | None = None,
    strict: bool = True,
    **options: object,
) -> Training:
    """Learn to label clips, and save that in the file model.

    labels has the columns path and label, and perhaps start, end and group. Without it, a clip's
    label is the name of its folder.
    """
    with scratch("labels.csv") as table:
        if isinstance(labels, pd.DataFrame):
            labels.to_csv(table, index=False)
            labels = table
        _reduce("train", clips, strict, options, out=model, labels=labels, report=report, window=window)
    training: Training = json.loads(Path(model).read_bytes())["training"]
    return training


def classify(
    clips: Clips,
    model: StrPath,
    *,
    window: float | None = None,
    all_scores: bool = False,
    strict: bool = True,
    **options: object,
) -> pd.DataFrame:
    """Return a label and its probability for each clip, or for each window of so many seconds."""
    with scratch("answers.csv") as out:
        _reduce("classify", clips, strict, options, out=out, model=model, window=window, all_scores=all_scores)
        return read_table(out)


def _table(clips: Clips, strict: bool, **options: object) -> pd.DataFrame:
    clips, saved = _sort_out(clips)
    with scratch("table.csv") as out:
        if saved:
            _run_reduce("apply", saved, out=out, **options)
        else:
            _save(clips, out, strict, options)
        return read_table(out)


def _reduce(verb: str, clips: Clips, strict: bool, options: Mapping[str, object], **flags: object) -> None:
    """Run a command of reduce, with the flags, on what ingest gives with the options."""
    clips, saved = _sort_out(clips)
    if saved:
        _run_reduce(verb, saved, **flags, **options)
        return
    with scratch("features.jsonl") as features:
        _save(clips, features, strict, options)
        _run_reduce(verb, [features], **flags)


def _run_reduce(verb: str, paths: list[StrPath], **flags: object) -> None:
    said = run(command("reduce", verb, paths, **flags))
    warn("\n".join(line for line in said.splitlines() if line.startswith("reduce: ")))  # the rest is a summary


def _save(clips: Clips, out: Path, strict: bool, options: Mapping[str, object]) -> None:
    try:
        ingest(clips, out, **options)
    except Error as error:
        if strict or not out.exists():
            raise
        warn(str(error))


def _sort_out(clips: Clips) -> tuple[Clips, list[StrPath]]:
    """Return the clips in a form that can be read again, and their paths if ingest saved them all."""
    if _is_stack(clips):
        return clips, []
    paths = _paths(clips)
    return paths, paths if all(_is_saved(Path(path)) for path in paths) else []


def _is_saved(path: Path) -> bool:
    """Say whether a path names results, or a folder with nothing else. Clips may lie beside a labels.csv."""
    names = [name for name in os.listdir(path) if name[0] != "."] if path.is_dir() else [path.name]
    return bool(names) and all(name.lower().removesuffix(".partial").endswith(_SAVED) for name in names)


def _is_stack(clips: Clips) -> TypeGuard[NDArray[Any]]:
    # An array of text, such as table["path"].unique(), holds paths.
    return isinstance(clips, np.ndarray) and clips.dtype.kind not in "OUT"


def _paths(clips: StrPath | Iterable[StrPath]) -> list[StrPath]:
    paths = [clips] if isinstance(clips, (str, os.PathLike)) else list(clips)
    if not all(isinstance(path, (str, os.PathLike)) for path in paths):
        raise TypeError("clips must be a path, several paths, or one array of frames such as numpy.stack makes")
    if not paths:
        raise ValueError("the list of clips is empty")
    return paths


def _npy(stack: NDArray[Any]) -> Iterator[bytes]:
    """Yield a .npy file a frame at a time, so that a view or a memory map is never copied whole."""
    header, layout = io.BytesIO(), {"descr": stack.dtype.str, "fortran_order": False, "shape": stack.shape}
    write_header: Callable[..., None] = np.lib.format.write_array_header_1_0  # which older NumPy leaves untyped
    write_header(header, layout)
    yield header.getvalue()
    for frame in stack:
        yield frame.tobytes()
