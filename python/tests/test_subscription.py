import gc
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path

from footage import Case, cut_short, film, printed
from processes import children, running, wait_until

import kinesix


def places(messages: Iterable[kinesix.Message]) -> list[object]:
    return [m.get("frame", m["type"]) for m in messages]


WHOLE_CLIP = ["start", *range(30), "end"]


class Camera(BaseHTTPRequestHandler):
    """Serves the pictures of the current folder as MJPEG, round and round."""

    def do_GET(self) -> None:
        pictures = [path.read_bytes() for path in sorted(Path().glob("*.jpg"))]
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=next\r\n\r\n")
        try:
            for picture in pictures * 100:
                head = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(picture)
                self.wfile.write(head + picture + b"\r\n")
                time.sleep(1 / 30)
        except OSError:
            pass


class Subscribing(Case):
    def setUp(self) -> None:
        super().setUp()
        signal.alarm(120)
        self.addCleanup(signal.alarm, 0)

    def test_stored_messages_are_those_of_the_command(self) -> None:
        kinesix.ingest([film("007.mkv"), film("other.mkv")])
        got = list(kinesix.subscribe(source=["007"], follow=False, since=datetime.now() - timedelta(minutes=5)))
        self.assertEqual(places(got), WHOLE_CLIP)
        self.assertEqual(got, printed("reduce", "tail", "--no-follow", "--source=007"))
        self.assertEqual(children(), [])

    def test_new_messages_of_clips_and_cameras(self) -> None:
        film("%02d.jpg", codec="mjpeg")
        with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server, kinesix.subscribe(new=True) as messages:
            threading.Thread(target=server.serve_forever).start()
            self.addCleanup(server.shutdown)
            inputs = [str(film("fresh.mkv")), f"http://127.0.0.1:{server.server_port}/door"]
            got: dict[bool, list[kinesix.Message]] = {False: [], True: []}
            with subprocess.Popen(["ingest", "--quiet", *inputs]) as ingest:
                try:
                    while len(got[False]) < len(WHOLE_CLIP) or len(got[True]) <= 10:
                        message = next(messages)
                        got[message.get("live", False)].append(message)
                finally:
                    ingest.terminate()
        self.assertEqual(places(got[False]), WHOLE_CLIP)
        numbers = [m["frame"] for m in got[True][1:]]
        self.assertEqual(numbers, sorted(set(numbers)))
        printed("reduce", "tail", "--no-follow", f"--source={got[True][0]['source']}", "--out=saved.jsonl")
        self.assertAlmostEqual(kinesix.frames("saved.jsonl")["wall"][0].timestamp(), time.time(), delta=120)

    def test_a_durable_subscription_resumes_exactly(self) -> None:
        kinesix.ingest(film("resumed.mkv"))

        def resume(follow: bool = True) -> kinesix.Subscription:
            return kinesix.subscribe(source="resumed", durable="test", follow=follow)

        got = list(islice(resume(), 5))  # dropped
        with resume(follow=False) as messages:
            got += islice(messages, 5)
        resume().close()
        with self.assertRaises(ZeroDivisionError), resume() as messages:
            got.append(next(messages))
            next(messages)
            raise ZeroDivisionError  # so that message comes again
        got += resume(follow=False)
        self.assertEqual(places(got), WHOLE_CLIP)
        self.assertEqual(list(resume(follow=False)), [])

    def test_stopping_ends_the_process(self) -> None:
        kinesix.ingest(film("wide.mkv"), samples=300, channels=True)  # more than a pipe holds
        for _ in kinesix.subscribe(source="wide"):
            self.assertEqual(len(children()), 1)
            break
        gc.collect()
        self.assertEqual(children(), [])

        idle = kinesix.subscribe(source="nobody")
        closer = threading.Timer(0.1, idle.close)
        closer.start()
        self.assertEqual(list(idle), [])
        closer.join()
        self.assertEqual(children(), [])

    def test_the_process_does_not_outlive_python(self) -> None:
        script = "import kinesix; kept = kinesix.subscribe(source='nobody'); print(flush=True); input()"
        for killed in True, False:
            pipe = subprocess.PIPE
            with subprocess.Popen([sys.executable, "-c", script], stdin=pipe, stdout=pipe, stderr=pipe) as python:
                assert python.stdout
                python.stdout.readline()
                [tail] = children(python.pid)
                if killed:
                    python.kill()
                self.assertEqual(python.communicate(b"\n")[1], b"")
            wait_until(lambda: not running(tail))

    def test_a_subscriber_does_not_import_pandas(self) -> None:
        script = "import kinesix, sys; kinesix.subscribe().close(); assert 'pandas' not in sys.modules"
        subprocess.run([sys.executable, "-c", script], check=True)

    def test_damage_is_logged(self) -> None:
        self.assertRaises(kinesix.Error, kinesix.ingest, cut_short("bad.mkv"))
        with self.assertLogs("kinesix") as log:
            *_, end = kinesix.subscribe(source="bad", follow=False)
        self.assertEqual(end["status"], "damaged")
        self.assertIn(f"WARNING:kinesix:bad: {end['error']}", log.output)

    def test_errors_have_the_programs_words(self) -> None:
        with self.assertLogs("kinesix"), self.assertRaisesRegex(kinesix.UsageError, "--shard"):
            kinesix.subscribe(shard="3/2")
        with self.assertLogs("kinesix"), self.assertRaisesRegex(kinesix.Error, "127.0.0.1"):
            with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as gone:
                address = f"nats://127.0.0.1:{gone.server_port}"
            kinesix.subscribe(nats=address)
        messages = kinesix.subscribe(source="nobody")
        os.kill(int(children()[0]), signal.SIGKILL)
        self.assertRaisesRegex(kinesix.Error, "signal 9", next, messages)
