import numpy as np

from metricfuse.io import neighbor_table
from metricfuse.io.tables import read_table


def test_the_table_reads_back_as_if_written_row_by_row(tmp_path, monkeypatch):
    monkeypatch.setattr(neighbor_table, "_SAMPLES_PER_BLOCK", 1)
    ids, others = ['say "a"', "é, b", "none"], ['"', "x y"]
    scores = (10 ** np.random.default_rng(0).uniform(-12, 3, (3, 50))).astype(np.float32)
    scores[0, :2] = 0, 1

    def columns_of(samples):
        rows, ranks = np.nonzero(np.tile(samples[:, None] < 2, 50))
        return samples[rows], ranks + 1, ranks % 2, scores[samples[rows], ranks]

    path = tmp_path / "neighbors.tsv"
    neighbor_table.write_neighbor_table(path, ids, others, np.array([1, 2, 0]), columns_of)
    found = [(*list(row.values())[:3], float(row["score"])) for row in read_table(path)]
    assert found == [
        (ids[row], str(rank + 1), others[rank % 2], float(f"{scores[row, rank]:.6g}"))
        for row in (1, 0)
        for rank in range(50)
    ]
    assert path.read_text(encoding="utf-8").count("\n") == 101
