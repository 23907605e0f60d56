"""What Linux says of processes."""

import os
import time
from collections.abc import Callable
from pathlib import Path


def children(parent: int = os.getpid()) -> list[str]:
    return [pid for pid in os.listdir("/proc") if pid.isdigit() and f"PPid:\t{parent}\n" in _status(pid)]


def running(pid: str) -> bool:
    status = _status(pid)
    return bool(status) and "zombie" not in status


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)


def _status(pid: str) -> str:
    try:
        return Path("/proc", pid, "status").read_text()
    except OSError:
        return ""
