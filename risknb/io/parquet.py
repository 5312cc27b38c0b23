"""A Parquet file's table, whose columns have their types already."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from risknb.core.errors import FileError
from risknb.core.meanings import declare, storage
from risknb.io.files import require_modest_packing
from risknb.io.grid import require_few_cells


def parquet_table(path: Path, data: bytes) -> pd.DataFrame:
    """The table, with its index and with what was stated about its columns."""
    try:
        about = pyarrow.parquet.read_metadata(pa.BufferReader(data))
        require_few_cells(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        require_modest_packing(path, len(data), sum(group.total_byte_size for group in groups))
        table = pd.read_parquet(
            pa.BufferReader(data), "pyarrow", to_pandas_kwargs={"date_as_object": False}
        )
        stated = json.loads(table.attrs.pop(storage.KEY, "{}")).items()
    except (pa.ArrowException, OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise FileError("It is a damaged Parquet file. Fetch or save it again.") from error
    return declare(table, {name: parts for name, parts in stated if name in table.columns})
