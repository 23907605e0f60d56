"""Finding and running ingest and reduce."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from numbers import Real
from pathlib import Path
from types import FrameType

StrPath = str | os.PathLike[str]

_EXIT_USAGE = 2


class Error(RuntimeError):
    """A program failed, or an input was damaged. The text is the program's own."""


class UsageError(Error, ValueError):
    """A program refused an option."""


class Notice(UserWarning):
    """What a program had to say about a result that it still gave."""


def failure(status: int, words: str) -> Error:
    """Return the exception for a program's exit status and what it printed."""
    if status < 0:
        words = f"{words}\nthe program was ended by signal {-status}".lstrip()
    return UsageError(words) if status == _EXIT_USAGE else Error(words)


def warn(words: str) -> None:
    """Give a Notice for each line, at the place that called this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for line in words.splitlines():
        warnings.warn(line, Notice, stacklevel=level)


def command(program: str, verb: str, paths: Sequence[StrPath] = (), /, **options: object) -> list[str]:
    """Return a command line in which no path or value can be taken for a flag."""
    line = [_find(program), verb]
    for name, option in options.items():
        line += [f"--{name.replace('_', '-')}={value}" for value in _values(option)]
    names = [file_name(path) for path in paths]
    return [*line, "--", *names] if names else line


def file_name(path: StrPath) -> str:
    """Return a path as an argument. To the programs, - alone would be standard input or output."""
    name = os.fspath(path)
    return "./-" if name == "-" else name


def run(line: list[str], stdin: Iterable[bytes | memoryview] = ()) -> str:
    """Run a command to its end. Return what it printed on standard error, or raise that."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=log)
        assert process.stdin
        try:
            with _if_python_dies('kill "$1"', str(process.pid)):
                # A program that stops reading early has either read enough, or says what is wrong.
                with contextlib.suppress(BrokenPipeError), process.stdin:
                    process.stdin.writelines(stdin)
                process.wait()
        finally:
            process.terminate()  # after a KeyboardInterrupt; unlike kill, this leaves no half-written file
            status = process.wait()
        log.seek(0)
        words = log.read().decode(errors="replace").strip()
    if status != 0:
        raise failure(status, words)
    return words


@contextlib.contextmanager
def scratch(name: str) -> Iterator[Path]:
    """Return a path in a folder that lasts as long as the with block."""
    remove = 'rm -rf -- "$1" || rm -rf -- "$1"'  # a program that is stopping may rename its file meanwhile
    with tempfile.TemporaryDirectory(prefix="kinesix-") as folder, _if_python_dies(remove, folder):
        yield Path(folder, name)


@contextlib.contextmanager
def _if_python_dies(script: str, argument: str) -> Iterator[None]:
    """Have a shell clean up if Python is killed in the with block, as when a notebook is restarted."""
    guard = subprocess.Popen(
        ["/bin/sh", "-c", f"read -r dismissed || {{ {script}; }}", "kinesix", argument],
        stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath}, start_new_session=True,
    )
    try:
        yield
    finally:
        guard.communicate(b"\n")


def _find(program: str) -> str:
    # Other software has a reduce too, so the one beside ingest comes first.
    ingest = shutil.which("ingest")
    found = ingest and shutil.which(program, path=os.path.dirname(os.path.realpath(ingest))) or shutil.which(program)
    if not found:
        raise Error(f"{program} is not on the PATH: install Kinesix's programs with make install, or from the .deb")
    return found


def _values(option: object) -> Iterator[str]:
    """Yield an option as text, once for each time that its flag is given."""
    match option:
        case None:
            pass
        case str() | os.PathLike():
            yield os.fsdecode(option)
        case bool():
            yield str(option).lower()
        case datetime():
            yield option.astimezone().isoformat()
        case timedelta():
            yield f"{option.total_seconds():f}s"
        case Mapping():
            yield from (f"{name}={value}" for name, item in option.items() for value in _values(item))
        case Iterable():
            items = list(option)
            if items and all(map(_is_point, items)):  # a polygon's corners
                items = [number for point in items for number in point]
            if items and all(isinstance(item, Real) for item in items):  # a shape's coordinates
                yield ",".join(map(str, items))
            else:
                yield from (value for item in items for value in _values(item))
        case _:
            yield str(option)


def _is_point(item: object) -> bool:
    return isinstance(item, Collection) and len(item) == 2 and all(isinstance(number, Real) for number in item)
