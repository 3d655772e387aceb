"""Among the named arrays of one file, find the views, the IDs and the labels."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.errors import InputError, naming
from metricfuse.data.ids import examples, tidy
from metricfuse.data.view import Kind
from metricfuse.io.reading.cells import as_text, heads_ids, heads_labels
from metricfuse.io.reading.table import Labels, Table

_KINDS: dict[str, Kind] = {
    "features": "features",
    "distances": "distance",
    "affinity": "similarity",
    "neighbors": "neighbors",
}
_SAMPLE_NAMES = re.compile(
    r"(sample|obs|row|cell|patient|file|image)?_?(id|name)s?|samples|files|paths", re.I
)
_FEATURE_NAMES = re.compile(r"(feature|var|col|column|gene|protein|term)_?(id|name)?s?", re.I)

Arrays = Mapping[str, Any]


def tables_in(arrays: Arrays, key: str | None) -> list[Table]:
    """The arrays that `key` selects, or else every matrix that is not labels."""
    chosen = _selected(arrays, key)
    numeric = [
        name for name in chosen if chosen[name].dtype.kind in "biufc" and _size(chosen[name])
    ]
    names = [n for n in numeric if not _is_vector(chosen[n]) and not _is_one_hot(n, chosen[n])]
    vectors = [n for n in numeric if n not in names and not _describes_samples(n)]
    if not names:
        # Arrays of a single sample, or a single measurement of each.
        names = numeric if len(chosen) == 1 else [n for n in vectors if chosen[n].ndim == 2]
    if not names:
        raise InputError(f"it holds no matrix of numbers; it holds {_listing(chosen)}")
    ids, features = _ids(arrays), _names_like(arrays, _FEATURE_NAMES)
    counts = [len(ids)] if ids else [len(labels) for labels in _label_vectors(arrays).values()]
    shapes = [chosen[name].shape for name in names]
    is_cell = len({name.rpartition(".")[0] for name in names if name[-1].isdigit()} - {""}) == 1
    if is_cell and len({shape[0] for shape in shapes}) > 1:
        counts += [shapes[0][-1]] * (len({shape[-1] for shape in shapes}) == 1)

    tables = []
    for name in names:
        with naming(f"array {name!r}"):
            tables.append(_table(name, chosen[name], counts, ids, features))
    if left_out := [name for name in vectors if name not in names]:
        tables[0] = tables[0].noting(f"Vectors were left out: {examples(left_out, 10)}.")
    return tables


def labels_in(arrays: Arrays, key: str | None) -> Labels:
    if key is not None or len(arrays) == 1:
        candidates = {n: _vector(n, array) for n, array in _selected(arrays, key).items()}
        vectors = {name: vector for name, vector in candidates.items() if vector is not None}
    else:
        vectors = _label_vectors(arrays)
    # Multi-view files often repeat the labels for each view.
    if len(set(map(tuple, vectors.values()))) != 1:
        raise InputError(f"choose a vector of labels with FILE:KEY, from {_listing(arrays)}")
    name, values = next(iter(vectors.items()))
    ids = _ids(arrays)
    if ids and len(ids) != len(values):
        raise InputError(f"it has {len(ids):,} IDs and {len(values):,} labels")
    is_guess = key is None and len(arrays) > 1
    return Labels(ids, values, (f"Labels were read from {name!r}.",) if is_guess else ())


def _table(
    name: str, array: Any, counts: list[int], ids: list[str] | None, features: list[str] | None
) -> Table:
    if array.dtype.kind == "c":
        raise InputError("its values are complex, and must be real")
    notes: tuple[str, ...] = ()
    if sparse.issparse(array):
        if array.format in ("csr", "csc"):
            try:
                array.check_format()
            except ValueError as error:
                raise InputError(f"it is damaged: {error}") from None
        array = sparse.csr_array(array)
    elif array.ndim > 2:
        notes = (f"Each sample's {' x '.join(map(str, array.shape[1:]))} values form one row.",)
        array = array.reshape(len(array), -1)
    elif array.ndim < 2:
        array = array.reshape(-1, 1)
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float64)

    kind = _KINDS.get(name) if ids else None
    table = Table(array, key=name, notes=notes, kind=kind)
    n, width = array.shape
    if n not in counts and width in counts:
        table = table.transposed(f"as the file describes {width:,} samples")
        n, width = width, n
    if ids and len(ids) != n:
        raise InputError(f"it is {n:,} x {width:,}, but the file has {len(ids):,} IDs")
    columns = features if features and len(features) == width else None
    return Table(table.matrix, ids, columns, name, table.notes, kind, oriented=n in counts)


def _selected(arrays: Arrays, key: str | None) -> Arrays:
    if key is None:
        return arrays
    dotted = re.sub(r"[/{]", ".", key).strip(".}")
    chosen = {n: a for n, a in arrays.items() if n in (key, dotted) or n.startswith(f"{dotted}.")}
    if not chosen:
        raise InputError(f"it has no array {key!r}; it holds {_listing(arrays)}")
    return chosen


def _listing(arrays: Arrays) -> str:
    return examples([f"{name} {array.shape}" for name, array in arrays.items()], 12)


def _size(array: Any) -> int:
    return int(np.prod(array.shape))


def _is_vector(array: Any) -> bool:
    return _size(array) == max(array.shape, default=1)


def _last_word(name: str) -> str:
    return next((part for part in reversed(name.split(".")) if not part.isdigit()), name)


def _describes_samples(name: str) -> bool:
    word = _last_word(name)
    return heads_labels(word) or heads_ids(word) or bool(_SAMPLE_NAMES.fullmatch(word))


def _is_one_hot(name: str, array: Any) -> bool:
    if not heads_labels(_last_word(name)) or array.ndim != 2 or array.dtype.kind not in "biuf":
        return False
    return bool(((array != 0).sum(axis=1) == 1).all() and array.max() == 1)


def _vector(name: str, array: Any) -> list[str] | None:
    if not _is_vector(array):
        if not _is_one_hot(name, array):
            return None
        array = np.asarray(array.argmax(axis=1))
    values = (array.toarray() if sparse.issparse(array) else array).ravel().tolist()
    # A lone number called "samples" or "classes" is a count.
    is_list = len(values) > 1 or (len(values) == 1 and name.lower() in ("id", "ids"))
    return [tidy(as_text(value)) for value in values] if is_list else None


def _label_vectors(arrays: Arrays) -> dict[str, list[str]]:
    vectors = {n: _vector(n, array) for n, array in arrays.items() if heads_labels(_last_word(n))}
    return {name: vector for name, vector in vectors.items() if vector is not None}


def _names_like(arrays: Arrays, pattern: re.Pattern[str]) -> list[str] | None:
    vectors = (_vector(n, a) for n, a in arrays.items() if pattern.fullmatch(_last_word(n)))
    return next(filter(None, vectors), None)


def _ids(arrays: Arrays) -> list[str] | None:
    words = {name: _last_word(name) for name in arrays}
    names = [
        name
        for name, word in words.items()
        if not _FEATURE_NAMES.fullmatch(word) and (_SAMPLE_NAMES.fullmatch(word) or heads_ids(word))
    ]
    names.sort(key=lambda name: words[name].lower() not in ("id", "ids"))
    return next(filter(None, (_vector(name, arrays[name]) for name in names)), None)
