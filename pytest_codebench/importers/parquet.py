"""Read a parquet file one row at a time."""

from collections.abc import Collection
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.rows import Rows

# Without a buffer, pyarrow reads a column of a whole row group at once, which may be gigabytes.
_BUFFER_BYTES = 1 << 20


def parquet_rows(path: Path, wanted: Collection[str]) -> Rows:
    """Each row with its number, from 1, as a dict of those `wanted` columns that the file has.

    A null is left out, since it is how parquet writes a key that a row lacks.
    """
    # Imported late, since it is slow to load and only this needs it.
    import pyarrow
    import pyarrow.parquet

    try:
        with (
            path.open("rb") as stream,
            pyarrow.parquet.ParquetFile(
                stream, buffer_size=_BUFFER_BYTES, pre_buffer=False
            ) as file,
        ):
            columns = [name for name in file.schema_arrow.names if name in wanted]
            batches = file.iter_batches(batch_size=1, columns=columns or None, use_threads=False)
            for number, batch in enumerate(batches, 1):
                [row] = batch.to_pylist()
                yield number, {key: value for key, value in row.items() if value is not None}
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        why = " ".join(str(error).split())
        raise CodebenchError(f"{path}: cannot be read as parquet: {why}") from None
