import numpy as np

from metricfuse.clustering.held_back import with_held_back
from metricfuse.evaluation.misalignment import misaligned_ids


def test_misalignment_reads_alphabetical_order_as_numeric_within_each_class():
    ids = ["bat-2", "cup-01", "bat-10", "bat-1", "cup-10", "cup-02"]
    taken_for = misaligned_ids(ids, [sample[:3] for sample in ids])
    assert taken_for == ["bat-10", "cup-01", "bat-2", "bat-1", "cup-10", "cup-02"]


def test_held_back_samples_join_the_nearest_centre_and_do_not_move_it():
    points = np.array([[0], [2], [10], [5.4], [5.6], [100]])
    rounds = with_held_back(np.array([[0, 0, 2], [1, 0, 0]]), points)
    assert rounds.tolist() == [[0, 0, 2, 0, 2, 2], [1, 0, 0, 0, 0, 0]]
