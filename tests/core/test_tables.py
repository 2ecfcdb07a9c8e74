import numpy as np
import pytest
from pyarrow import parquet

from marketloom.core.tables import write_table


@pytest.mark.parametrize("kind", ["f8", "f4", "i8", "u1", "M8[us]", "M8[D]"])
def test_a_column_is_written_as_it_is(kind, tmp_path):
    column = np.arange(1, 9).astype(kind)[::2]
    write_table(tmp_path / "table.parquet", [{"column": column}])
    written = parquet.read_table(tmp_path / "table.parquet")["column"].to_numpy()
    np.testing.assert_array_equal(written, column)
