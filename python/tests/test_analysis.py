import contextlib
import io
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from footage import Case, cut_short, film, printed, square
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from processes import children, running, wait_until

import kinesix
from kinesix._tables import read_table

TABLES: list[Callable[..., pd.DataFrame]] = [kinesix.samples, kinesix.frames, kinesix.events]


class Tables(Case):
    def test_samples_hold_exactly_what_the_messages_do(self) -> None:
        table = kinesix.samples(film("clip.mkv"), fps=29.97, channels=True)
        messages = printed("ingest", "clip.mkv", "--fps=29.97", "--channels", "--out=-")
        want = [(m, s) for m in messages for s in m.get("samples", [])]
        self.assertGreater(len(want), 200)
        numbers = table.filter(regex=r"^(x|vx|feature_\d|(right|up|left|down)_\d)$")
        self.assertEqual(set(numbers.dtypes), {np.dtype("float32")})
        rows = [[s["x"], *s["features"], *s["channels"], s["vx"]] for _, s in want]
        assert_array_equal(numbers, np.array(rows, np.float32))
        self.assertEqual(table["time"].tolist(), [m["time"] for m, _ in want])
        self.assertEqual(table["frame"].dtype, "int64")

    def test_any_float32_is_read_back_exactly(self) -> None:
        numbers = np.random.default_rng(1).integers(0, 2**32, 100_000, np.uint32).view(np.float32)
        numbers = numbers[np.isfinite(numbers)]
        Path("numbers.csv").write_text("wall,x\n" + "".join(f",{number!s}\n" for number in numbers))
        assert_array_equal(read_table(Path("numbers.csv"))["x"], numbers)

    def test_frames_and_bins(self) -> None:
        table = kinesix.frames(film("clip.mkv"), region={"NA": (0, 0, 1, 0.1), "all": [0, 0, 1, 1]})
        self.assertEqual(table["frame"].tolist(), list(range(30)))
        self.assertEqual(table["flags"].tolist()[:2], ["first", ""])
        self.assertTrue(np.isnan(table["motion_speed"][0]))
        self.assertGreater(table["region_all_vx"].mean(), 10 * abs(table["region_NA_vx"].mean()))
        self.assertEqual(str(table["wall"].dt.tz), "UTC")
        bins = kinesix.frames("clip.mkv", every=0.25, start=timedelta(milliseconds=500))
        self.assertEqual(bins["time"].tolist(), [0.5, 0.75])

    def test_names_stay_text_and_files_stay_files(self) -> None:
        names = ["007", "NA", "1e3", "--help", "-x", "serve", "-", "null", "é"]
        clip = film("clip.mkv")
        for name in names:
            shutil.copy(clip, name)
        self.assertEqual(kinesix.frames(names)["source"].unique().tolist(), names)
        self.assertEqual(set(kinesix.samples("007")["source"]), {"007"})
        self.assertEqual(set(kinesix.events(np.array(["NA", "-x"]))["source"]), {"NA", "-x"})

    def test_events(self) -> None:
        events = kinesix.events(film("clip.mkv", square(still=30)), region={"007": (0, 0, 1, 1)})
        self.assertEqual(sorted(events["region"]), ["", "007"])
        self.assertAlmostEqual(events["start"][0], 1, delta=0.1)
        self.assertAlmostEqual(events["vx"][0], 30, delta=10)
        none = kinesix.events("clip.mkv", shortest=5)
        self.assertEqual(len(none), 0)
        self.assertEqual(none.dtypes.astype(str).to_dict()["start"], "float64")

    def test_saved_results_give_the_same_tables(self) -> None:
        film("clip.mkv")
        kinesix.ingest("clip.mkv", "-saved.jsonl")
        for read in TABLES:
            assert_frame_equal(read("-saved.jsonl").drop(columns="run"), read("clip.mkv").drop(columns="run"))
        with self.assertRaisesRegex(kinesix.UsageError, "--fps"):
            kinesix.events("-saved.jsonl", fps=3)

    def test_a_folder_of_results_is_told_from_one_of_clips(self) -> None:
        film("clips/clip.mkv")
        Path("clips/labels.csv").write_text("path,label\n")
        for form in "jsonl", "parquet":
            kinesix.ingest("clips", f"{form}/", format=form)
            saved, fresh = kinesix.samples(Path(form)), kinesix.samples("clips")
            assert_frame_equal(saved.drop(columns="run"), fresh.drop(columns="run"))

    def test_shapes_as_python_writes_them(self) -> None:
        corners = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]
        shapes = {"box": (0, 0, 0.5, 1), "corners": corners, "array": np.array(corners), "text": "0,0,0.5,1"}
        masks = [(0, 0, 1, 0.1), [(0, 0.9), (1, 0.9), (1, 1)]]
        speeds = kinesix.frames(square(), fps=30, region=shapes, mask=masks).filter(regex="region_.*_speed").mean()
        self.assertEqual((len(speeds), speeds.nunique()), (4, 1))
        self.assertGreater(speeds.min(), 0)


class Arrays(Case):
    def test_any_layout_reads_as_its_file_does(self) -> None:
        grey = square()
        colour = np.stack([grey, grey // 2, grey // 3], -1) / 255
        for stack in grey, np.asfortranarray(grey), grey[:, :, ::-1], (grey * 4.0).astype(">u2"), colour[..., ::-1]:
            np.save("stdin.npy", stack)
            got, want = kinesix.samples(stack, fps=30), kinesix.samples("stdin.npy", fps=30)
            self.assertGreater(len(got), 200)
            assert_frame_equal(got.drop(columns="run"), want.drop(columns="run"))

    def test_an_assumed_rate_is_noticed_at_the_caller(self) -> None:
        with self.assertWarnsRegex(kinesix.Notice, "30") as caught:
            kinesix.events(square())
        self.assertEqual(caught.filename, __file__)

    def test_ingest_may_stop_reading_early(self) -> None:
        self.assertEqual(len(kinesix.frames(np.broadcast_to(square()[0], (10**6, 72, 96)), fps=10, duration=1)), 10)

    def test_what_is_no_clip_is_refused(self) -> None:
        with self.assertRaisesRegex(kinesix.Error, "shape"):
            kinesix.samples(square()[0])
        with self.assertRaisesRegex(kinesix.Error, "not plain real numbers"):
            kinesix.samples(square() * 1j)
        with self.assertRaisesRegex(TypeError, "numpy.stack"):
            kinesix.samples(list(square()))
        with self.assertRaisesRegex(ValueError, "empty"):
            kinesix.samples(Path().glob("*.mp4"))


class Failures(Case):
    def test_errors_have_the_programs_words(self) -> None:
        with self.assertRaisesRegex(kinesix.Error, "^absent.mp4: no such file"):
            kinesix.samples("absent.mp4", strict=False)
        with self.assertRaisesRegex(kinesix.UsageError, "unknown flag --max-fsp"):
            kinesix.samples("absent.mp4", max_fsp=3, strict=False)
        with self.assertRaisesRegex(kinesix.UsageError, "sensitivity"):
            kinesix.events(square(), fps=30, sensitivity=-1)
        with mock.patch.dict(os.environ, PATH=""), self.assertRaisesRegex(kinesix.Error, "ingest is not on the PATH"):
            kinesix.samples("absent.mp4")

    def test_damage_never_passes_silently(self) -> None:
        clips = [film("good.mkv"), cut_short("bad.mkv")]
        with self.assertRaisesRegex(kinesix.Error, "^bad.mkv: ") as raised:
            kinesix.ingest(clips, "saved.jsonl")
        self.assertNotIn("good", str(raised.exception))
        for read in TABLES:
            with self.assertRaisesRegex(kinesix.Error, "^bad.mkv: "):
                read(clips)
            with self.assertWarnsRegex(kinesix.Notice, "^bad.mkv: "):
                self.assertEqual(set(read(clips, strict=False)["source"]), {"good", "bad"})
            with self.assertWarnsRegex(kinesix.Notice, "bad .* damaged"):
                read("saved.jsonl")

    def test_no_scratch_files_are_left(self) -> None:
        os.mkdir("scratch")
        with mock.patch.object(tempfile, "tempdir", os.path.abspath("scratch")):
            kinesix.events(square(), fps=30)
            self.assertRaises(kinesix.Error, kinesix.events, cut_short("bad.mkv"))
        self.assertEqual(os.listdir("scratch"), [])

    def test_nothing_outlives_an_interrupted_or_killed_python(self) -> None:
        endless = "import kinesix, numpy; kinesix.frames(numpy.broadcast_to(numpy.uint8(0), (10**9, 72, 96)), fps=30)"
        os.mkfifo("stalled.mkv")  # ingest waits for a writer, and has no pipe to Python whose closing would stop it
        stalled = "import kinesix; kinesix.frames('stalled.mkv')"
        os.mkdir("scratch")
        environment = {**os.environ, "TMPDIR": os.path.abspath("scratch")}
        for script, ending in (endless, signal.SIGINT), (stalled, signal.SIGKILL):
            with subprocess.Popen([sys.executable, "-c", script], env=environment, stderr=subprocess.PIPE) as python:
                wait_until(lambda: len(children(python.pid)) == 3)  # ingest, and a guard for it and for its folder
                started = children(python.pid)
                python.send_signal(ending)
                python.communicate()
            wait_until(lambda: not any(map(running, started)))
            self.assertEqual(os.listdir("scratch"), [])


class Recognition(Case):
    def test_the_manuals_examples_run(self) -> None:
        manual = Path(__file__).parents[2] / "docs" / "python.md"
        for seed in range(2):
            film(f"clips/left/{seed}.mkv", square(-1, seed=seed))
            film(f"clips/right/{seed}.mkv", square(1, seed=seed))
        film("clip.mp4", square(-1, seed=9), codec="mpeg4")
        tables, recognition, _ = re.findall(r"```python\n(.*?)```", manual.read_text(), re.DOTALL)
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(tables + recognition, {})
        self.assertRegex(output.getvalue(), r"(?s)region_left_speed.*start.*\(4, \d+\) 1.*clip.mp4 +left")

    def test_vectors_are_those_of_the_command(self) -> None:
        kinesix.ingest([film("-1.mkv"), film("NA.mkv", square(0, 1))], "saved.jsonl", context=True)
        rows, values = kinesix.vectors(["-1.mkv", "NA.mkv"], context=True)
        self.assertEqual(rows[["source", "path"]].to_numpy().tolist(), [["-1", "-1.mkv"], ["NA", "NA.mkv"]])
        printed("reduce", "embed", "saved.jsonl", "--out=vectors.npy")
        self.assertEqual(values.dtype, "float32")
        assert_array_equal(values, np.load("vectors.npy"))
        self.assertEqual(len(kinesix.vectors(square(), fps=30, window=0.5).values), 2)
        self.assertRaisesRegex(kinesix.Error, "^bad.mkv: ", kinesix.vectors, cut_short("bad.mkv"))

    def test_train_and_classify(self) -> None:
        ways = {"007": (1, 0), "-1": (-1, 0), "NA": (0, 1)}
        labels = pd.DataFrame(
            [(film(f"{label}/{seed}.mkv", square(*way, seed=seed)), label, f"scene {seed}")
             for label, way in ways.items() for seed in range(3)],
            columns=["path", "label", "group"],
        )
        kinesix.ingest(labels["path"], "saved.parquet")
        training = kinesix.train("saved.parquet", "-model.json", labels=labels, report="report.html")
        self.assertEqual((training["clips"], training["accuracy"]), (dict.fromkeys(ways, 3), 1))
        self.assertTrue(Path("report.html").exists())
        answers = kinesix.classify([film(f"{n}.mkv", square(*way, seed=9)) for n, way in enumerate(ways.values())],
                                   "-model.json", all_scores=True)
        self.assertEqual(answers["label"].tolist(), list(ways))
        self.assertEqual(answers["score_NA"][2], answers["score"][2])
        with self.assertRaisesRegex(kinesix.Error, "bank"):
            kinesix.classify(square(), "-model.json", fps=30, bank="mean")
