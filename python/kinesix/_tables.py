"""Reading the programs' CSV with the types that their Parquet has, which pandas alone cannot read."""

import csv
from pathlib import Path

import pandas as pd

_TEXT = {"source", "run", "bank", "model", "context_bank", "flags", "status", "path", "region", "label"}
_SECONDS = {"time", "start", "end"}
_INTEGERS = dict(schema="int32", frame="int64", bin="int64", width="int32", height="int32", frames="int64")


def read_table(path: Path) -> pd.DataFrame:
    """Return a table that a program wrote. Any column that is not named above holds float32."""
    with path.open(encoding="utf-8", newline="") as file:
        names = next(csv.reader(file))
    # pandas is quick with floats but drops the last bits of a float64, so seconds are read as text too.
    as_text = _TEXT | _SECONDS | {"wall"}
    table = pd.read_csv(
        path,
        dtype={name: "object" if name in as_text else _INTEGERS.get(name, "float32") for name in names},
        keep_default_na=False,
        na_values={name: [""] for name in names if name not in _TEXT},
    )
    for name in _TEXT.intersection(names):
        # The programs put ' before text that a spreadsheet would run.
        table[name] = table[name].map(lambda text: text.removeprefix("'")).astype(str)
    for name in _SECONDS.intersection(names):
        table[name] = table[name].astype("float64")
    table["wall"] = pd.to_datetime(table["wall"], utc=True)
    return table
