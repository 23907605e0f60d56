"""Reading the broker through reduce tail. cmd/reduce/supervisor.go describes the other end of the pipes."""

import contextlib
import json
import logging
import os
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import IO, cast

from ._messages import Message
from ._programs import command, failure

_log = logging.getLogger(__package__)

_CONFIRM, _STOP = b"\n", b"q"
_SECONDS_TO_STOP = 10


def subscribe(
    *,
    source: str | Iterable[str] | None = None,
    new: bool = False,
    since: datetime | timedelta | str | None = None,
    follow: bool = True,
    durable: str | None = None,
    nats: str | None = None,
    **options: object,
) -> "Subscription":
    """Return the broker's messages, of clips and cameras alike, each run's once and in order.

    They begin with the oldest that is stored, or with new=True the next to arrive, and go on
    until you stop, or with follow=False to the end of what is stored. With a durable name they
    resume where the last subscription of that name stopped.
    """
    output = dict(supervised=True, out="-", format="jsonl", rows=None, every=None)  # which no option may change
    selection = dict(source=source, new=new or None, since=since, follow=follow, durable=durable)
    line = command("reduce", "tail", **output, **selection, **options)
    # The address may hold a token, and other users can see a command's arguments.
    environment = {**os.environ, "NATS_URL": nats} if nats else None
    return Subscription(_Tail(line, environment, confirms=bool(durable)))


class Subscription(Iterator[Message]):
    """An iterator of messages. Its process ends when it is closed or dropped, or with your program."""

    def __init__(self, tail: "_Tail") -> None:
        self._tail = tail
        weakref.finalize(self, tail.stop)
        if not tail.read():  # the empty line, after which nothing that is published can be missed
            self.close()

    def __next__(self) -> Message:
        line = self._tail.read()
        if not line:
            self.close()
            raise StopIteration
        message: Message = json.loads(line)
        if "error" in message and message["status"] in ("damaged", "failed"):
            _log.warning("%s: %s", message["source"], message["error"])
        return message

    def close(self) -> None:
        """Stop, from any thread. Raise Error if reduce failed, or could not get messages that were published."""
        status, words = self._tail.stop(), self._tail.last_words()
        if status != 0:
            raise failure(status, words)

    def __enter__(self) -> "Subscription":
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        if exception_type is None:
            self.close()
        else:
            self._tail.stop(handled=False)


class _Tail:
    """The process. It knows nothing of its Subscription, so that dropping that can stop it."""

    def __init__(self, line: list[str], environment: dict[str, str] | None, confirms: bool) -> None:
        self._confirms, self._unconfirmed, self._stopped = confirms, False, False
        self._ordering = threading.RLock()
        self._last_words: deque[str] = deque(maxlen=20)
        log_output, log_input = os.pipe()
        self._relay = threading.Thread(target=self._relay_log, args=[log_output], daemon=True)
        self._relay.start()
        with open(log_input, "wb") as log:
            # In a session of its own, it outlasts a Ctrl-C that the caller catches.
            self._process = subprocess.Popen(
                line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment, start_new_session=True
            )
        self._orders, self._lines = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)

    def read(self) -> bytes:
        """Confirm the last line and return the next, or nothing at the end."""
        if self._unconfirmed:
            self._confirm()
        try:
            line = self._lines.readline()
        except ValueError:  # stop has closed it
            return b""
        if self._stopped or not line.endswith(b"\n"):
            return b""
        self._unconfirmed = self._confirms and line != b"\n"
        return line

    def stop(self, handled: bool = True) -> int:
        """End the process, and return its exit status the first time and 0 after that."""
        with self._ordering:
            if self._stopped:
                return 0
            if handled:
                self._confirm()
            self._stopped = True
        try:
            # Closing its input is not enough, since a forked child may hold that pipe too.
            self._process.communicate(_STOP, _SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.communicate()
        return self._process.returncode

    def last_words(self) -> str:
        """Return the end of what the stopped process printed on standard error."""
        self._relay.join()
        return "\n".join(self._last_words)

    def _confirm(self) -> None:
        with self._ordering, contextlib.suppress(BrokenPipeError):
            if self._unconfirmed and not self._stopped:
                self._unconfirmed = False
                os.write(self._orders.fileno(), _CONFIRM)

    def _relay_log(self, descriptor: int) -> None:
        with open(descriptor, encoding="utf-8", errors="replace") as log:
            for line in log:
                self._last_words.append(line.rstrip())
                _log.warning("%s", line.rstrip())
