"""Cut stored samples into blocks that separate jobs describe, and join their features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.errors import InputError
from metricfuse.io.store import Stored


def sample_block(samples: Stored, block: int, n_blocks: int) -> Stored:
    start, stop = (len(samples.ids) * edge // n_blocks for edge in (block, block + 1))
    if "pixels" in samples.arrays:
        arrays = {"pixels": samples["pixels"][start:stop]}
    else:
        arrays = {"encoded": samples["encoded"], "offsets": samples["offsets"][start : stop + 1]}
    return replace(samples, ids=samples.ids[start:stop], arrays=arrays)


def merged_features(blocks: Sequence[Stored]) -> tuple[list[str], Any]:
    """The IDs and the features of all blocks, some of which may be empty."""
    first, *others = filled = [block for block in blocks if block.ids]
    for block in others:
        if block["features"].shape[1:] != first["features"].shape[1:]:
            samples = f"{first.ids[0]!r} and {block.ids[0]!r}"
            raise InputError(f"the images {samples} differ in size; set `size`")
    ids = [sample for block in filled for sample in block.ids]
    parts = [block["features"] for block in filled]
    if sparse.issparse(parts[0]):
        return ids, sparse.vstack(parts, format="csr")
    return ids, np.concatenate(parts)
