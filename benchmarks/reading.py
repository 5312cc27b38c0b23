"""The readers. pandas only splits the same file into cells, so it is a floor and not a peer."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import risknb as rn
from benchmarks.scale import NATION, STATES, write_inventory
from benchmarks.timing import SHARED, Line, in_new_process, race

FLOOR = "`read_csv`, cells only"
REAL = {
    "Arizona": ("nbi/AZ22.txt.gz", rn.read_nbi),
    "Ontario": ("ontario/bridge_condition_open_data_2020_en.csv.gz", rn.read_table),
}


def write_clean_table(file: Path, size: int) -> Path:
    """Generated: an identifier, two other texts, two whole numbers and five with decimals."""
    random = np.random.default_rng(0)
    columns = {
        "id": [f"A{number:07}" for number in range(size)],
        "material": random.choice(["Steel", "Concrete", "Timber"], size),
        "road": random.choice([f"Road {number}" for number in range(2000)], size),
        "year_built": random.integers(1900, 2020, size),
        "adt": random.integers(0, 90_000, size),
    }
    for decimals in (1, 2, 3, 4, 6):
        columns[f"measure_{decimals}"] = random.lognormal(2, 1, size).round(decimals)
    pd.DataFrame(columns).to_csv(file, index=False)
    return file


def beside_pandas(subject: str, file: Path, read: Callable[[Path], pd.DataFrame]) -> Line:
    """The two readers in turn, in this process."""
    floor = partial(pd.read_csv, file, low_memory=False)
    seconds, tables = race({"ours": partial(read, file), "floor": floor}, rounds=9)
    task = f"`{read.__name__}`, {subject}, {len(tables['ours']):,} rows"
    check = f"{seconds['ours'] / seconds['floor']:.1f}× its time"
    return Line(task, seconds["ours"], FLOOR, seconds["floor"], check)


def with_memory(subject: str, file: Path, reader: str) -> Line:
    """Each reader in a process of its own, whose peak includes Python and pandas."""
    setup = "import warnings; warnings.simplefilter('ignore')\nfrom {} import {} as read"
    (ours, our_peak), (floor, its_peak) = (
        in_new_process(setup.format(*names), f"read({str(file)!r})")
        for names in (("risknb", reader), ("pandas", "read_csv"))
    )
    task = f"`{reader}`, {subject}, {file.stat().st_size / 1e6:.0f} MB"
    return Line(task, ours, FLOOR, floor, f"peak {our_peak:,.0f} MB, beside {its_peak:,.0f}")


def lines() -> Iterator[Line]:
    """The measurements."""
    for subject, (name, read) in REAL.items():
        if (file := SHARED / "data" / name).exists():
            yield beside_pandas(subject, file, read)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        yield beside_pandas("10 generated columns", write_clean_table(file, 100_000), rn.read_table)
        yield with_memory("1,250,000 such rows", write_clean_table(file, 1_250_000), "read_table")
        if STATES:
            write_inventory(file, NATION)
            yield with_memory(f"{NATION:,} resampled rows", file, "read_nbi")
