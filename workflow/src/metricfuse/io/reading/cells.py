"""What the text of a cell or a heading means."""

import re
import unicodedata
from collections.abc import Iterable

from metricfuse._core.errors import InputError
from metricfuse.data.ids import shown

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".", "?"})
_TRUTH = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_MINUS = "\N{MINUS SIGN}"
_NUMBER = re.compile(rf"[-+{_MINUS}]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.I)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_BELOW_THOUSAND = re.compile(r"[-+]?\d{1,3}")
_FULL_WIDTH = re.compile("[\\uff01-\\uff5e]+")

_SAMPLE_WORDS = r"samples?|patients?|subjects?|participants?|specimens?|cells?|barcodes?|cases?"
_FEATURE_WORDS = r"genes?|features?|probes?|proteins?|mirnas?|symbols?|otus?|terms?|variables?"
_SUFFIX = r"([ _.-]?(ids?|names?|no|nr|number|symbol|barcode))?"
_SAMPLE_HEADING = re.compile(rf"#? ?({_SAMPLE_WORDS}){_SUFFIX}", re.I)
_FEATURE_HEADING = re.compile(rf"#? ?({_FEATURE_WORDS}){_SUFFIX}", re.I)
# Singular only: "cells" and "cases" head counts, not names.
_ID_HEADING = re.compile(
    r"(?i:#? ?(ids?|name|index|key|row[ _.]?names?|unnamed: 0|file(name)?|query|gene|probe|"
    rf"feature|sample|patient|subject|participant|specimen|barcode){_SUFFIX}|.*[ _.-]id)"
    r"|.*[a-z](ID|Id)"
)
_LABEL_HEADING = re.compile(
    r"y|gnd|gt|truth|(true|ground)[ _]?(labels?|truth)|labels?|class(es)?|targets?|clusters?|"
    r"groups?|subtypes?|(cell[ _]?)?types?|category",
    re.I,
)
_ANNOTATION_HEADING = re.compile(
    r"chr|chrom(osome)?|strand|description|(gene[ _.]?)?biotype|remarks?|comments?|notes?", re.I
)


def is_gap(cell: str) -> bool:
    """Among words, "none" is a category, such as no treatment."""
    return is_missing(cell) and cell.lower() != "none"


def heads_annotation(heading: str) -> bool:
    return bool(_ANNOTATION_HEADING.fullmatch(heading))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in _TRUTH


def is_text(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def heads_ids(heading: str) -> bool:
    return bool(_ID_HEADING.fullmatch(heading))


def heads_samples(heading: str) -> bool:
    return bool(_SAMPLE_HEADING.fullmatch(heading))


def heads_features(heading: str) -> bool:
    return bool(_FEATURE_HEADING.fullmatch(heading))


def heads_labels(heading: str) -> bool:
    return bool(_LABEL_HEADING.fullmatch(heading))


def heads_known_classes(heading: str) -> bool:
    """The few headings that mean labels even above numbers. They must not reach the fusion."""
    return heading.lower() in ("label", "labels", "class", "target")


def uses_decimal_comma(cells: Iterable[tuple[int, str]], separator: str | None) -> bool:
    """Whether numbers, given with their lines, have decimal commas. 1,234 alone cannot tell."""
    numbers = [(line, cell) for line, cell in cells if _NUMBER.fullmatch(cell)]
    marked = with_comma = [(line, cell) for line, cell in numbers if "," in cell]
    if separator == ";" and not with_comma:
        # Where semicolons are the custom, 12 and 1.234 may both be whole numbers.
        large = [(line, cell) for line, cell in numbers if not _BELOW_THOUSAND.fullmatch(cell)]
        marked = large if len(large) < len(numbers) else []
    if marked and all(_MAYBE_THOUSANDS.fullmatch(cell) for _, cell in marked):
        line, cell = marked[0]
        raise InputError(
            f"line {line}: the {'comma' if with_comma else 'point'} in {shown(cell)} could mark "
            "decimals or thousands; save the table with commas between the cells, decimal "
            "points and no thousands separator"
        )
    return bool(with_comma)


def number_in(cell: str, decimal_comma: bool) -> float:
    """The value of a cell, or NaN if it is marked as missing."""
    if is_missing(cell):
        return float("nan")
    if cell.lower() in _TRUTH:
        return _TRUTH[cell.lower()]
    if _FULL_WIDTH.fullmatch(cell):
        cell = unicodedata.normalize("NFKC", cell)
    if not _NUMBER.fullmatch(cell):
        raise InputError(
            f"{shown(cell)} is not a plain number; remove any unit or thousands separator, "
            "and leave a cell empty if its value is missing"
        )
    if ("." if decimal_comma else ",") in cell:
        raise InputError(
            f"{shown(cell)} does not fit the decimal {'commas' if decimal_comma else 'points'} "
            "of the other numbers; use one decimal mark and no thousands separator"
        )
    return float(cell.replace(",", ".").replace(_MINUS, "-"))


def as_text(value: object) -> str:
    """A typed value as a user would write it: 3.0 is the label or ID "3"."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()
