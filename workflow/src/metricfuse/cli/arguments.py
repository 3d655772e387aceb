"""The arguments of `fuse`, `query` and `init`. Nothing slow is imported until they are valid."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from metricfuse._core.errors import InputError
from metricfuse.distances.metrics import lp_exponent
from metricfuse.model.job import (
    ENGINES,
    KINDS,
    ORIENTATIONS,
    SCALINGS,
    SNF_RULES,
    FusionJob,
    Source,
)
from metricfuse.own.methods import FIXED_NEIGHBORS, METHODS

_CHOICES = {"--kind": KINDS, "--scaling": SCALINGS, "--samples-in": ORIENTATIONS}
_LARGEST_SEED = 2**32 - 1

_FUSE_EXAMPLES = """\
examples:
  metricfuse fuse mrna.csv mirna.csv protein.csv --clusters 3 --out out
  metricfuse fuse embeddings.npy --metric cosine,manhattan --out out
  metricfuse fuse genes.csv distances.tsv --kind features,distance --out out
  metricfuse fuse photos/ --out out

DIR receives neighbors.tsv, clusters.tsv, views.tsv, report.html, model.npz (for
`metricfuse query`) and config.yaml (which repeats the run in the workflow).
The methods auto and crdp take up to millions of samples; the others need about 2 GB
at 10,000. A job that cannot fit is refused before it starts."""


def add_fuse(commands: Any) -> None:
    parser = commands.add_parser(
        "fuse",
        help="fuse your own files into neighbours, clusters and a report",
        usage="metricfuse fuse VIEW... --out DIR [options]",
        description="Fuse several views of the same samples. Views are joined by sample ID, and\n"
        "a sample that lacks some views is kept.",
        epilog=_FUSE_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "views",
        nargs="+",
        metavar="VIEW",
        help="a table (CSV, TSV, xlsx, Parquet), an .npy, .npz, .mat or .h5ad file, or a folder "
        "of images; FILE:KEY takes one sheet, array or layer",
    )
    add("--out", required=True, type=_folder, metavar="DIR", help="the folder for the results")
    add("--labels", metavar="FILE", help="known classes, used only to score the result")
    add(
        "--clusters",
        type=lambda text: None if text == "auto" else _number(1)(text),
        metavar="N|auto",
        help="the number of clusters (default: auto, the number that the data suggest)",
    )
    add("--top", **_setting("top", 1, "N", "neighbours to list for each sample"))

    add = parser.add_argument_group(
        "reading the views",
        "The first four take one value, or one for each view, separated by commas.\n"
        "Their default, auto, chooses from the data and says what it chose.",
    ).add_argument
    add("--kind", **_per_view("--kind", "KIND", f"what a view holds: {', '.join(KINDS)}"))
    add(
        "--metric",
        **_per_view(
            "--metric",
            "METRIC",
            "euclidean, manhattan, cosine, chi2, or l<p> such as l0.5; with several metrics, "
            "a single table gives one view for each",
        ),
    )
    add("--scaling", **_per_view("--scaling", "SCALING", f"of features: {', '.join(SCALINGS)}"))
    add("--samples-in", **_per_view("--samples-in", "SIDE", "rows or columns"))
    add("--impute", action="store_true", help="fill empty cells with their feature's median")
    add(
        "--descriptors",
        type=lambda text: text.split(","),
        metavar="NAME,...",
        help="how to describe a folder of images; each descriptor gives a view",
    )

    add = parser.add_argument_group("fusing").add_argument
    titles = "; ".join(f"{name}: {method.title}" for name, method in METHODS.items())
    add(
        "--method",
        choices=METHODS,
        default=FusionJob.method,
        metavar="NAME",
        help=f"{titles} (default: %(default)s)",
    )
    add(
        "--neighbors",
        "-k",
        dest="n_neighbors",
        type=lambda text: None if text == "auto" else _number(2)(text),
        metavar="K",
        help="how many neighbours each sample trusts (default: chosen from the data by the method "
        f"auto, and {FIXED_NEIGHBORS} for the others)",
    )
    add(
        "--snf-rule",
        choices=SNF_RULES,
        metavar="RULE",
        help=f"for --method snf: {SNF_RULES[0]} (default; as in SNFtool 2.3 and snf2) or "
        f"{SNF_RULES[1]} (as in snfpy)",
    )
    add(
        "--engine",
        choices=ENGINES,
        default=FusionJob.engine,
        metavar="NAME",
        help="for the methods auto and crdp: exact, which scores all pairs, or sparse, whose "
        "memory is linear (default: auto, which chooses by the samples and the free memory)",
    )
    add("--seed", **_setting("seed", 0, "N", "fixes ties and every random choice", _LARGEST_SEED))


def add_query(commands: Any) -> None:
    parser = commands.add_parser(
        "query",
        help="place new samples in a finished fusion",
        usage="metricfuse query DIR VIEW... --out DIR2 [options]",
        description="Give new samples their neighbours among the fitted ones and a cluster, "
        "without refitting. The new samples may lack views.",
        epilog="A file is matched to a fitted view by its name, its place or its features. If "
        "that is not enough, give the files in the order of the fusion, with - for each one that "
        "you lack. Distances, similarities and neighbour lists run from new to fitted samples.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("run", type=_folder, metavar="DIR", help="the results of `metricfuse fuse`")
    add("views", nargs="+", metavar="VIEW", help="a view of the new samples")
    add(
        "--out",
        required=True,
        type=_folder,
        metavar="DIR2",
        help="the folder for neighbors.tsv and clusters.tsv",
    )
    add("--top", type=_number(1), metavar="N", help="neighbours to list (default: as fitted)")
    add("--samples-in", **_per_view("--samples-in", "SIDE", "rows or columns, for all or each"))


def add_init(commands: Any) -> None:
    parser = commands.add_parser(
        "init",
        help="write a commented config.yaml for your own files",
        description="Write DIR/config.yaml, which describes a fusion for `metricfuse run`.",
    )
    parser.add_argument("folder", type=_folder, metavar="DIR", help="made if it does not exist")


def with_lists_joined(arguments: Sequence[str]) -> list[str]:
    """Read `--metric l1 l2` as `--metric l1,l2`, without swallowing the files that may follow."""
    joined: list[str] = []
    for argument in arguments:
        flag = joined[-2] if len(joined) > 1 else ""
        if _is_value(flag, argument.rstrip(",")) and not Path(argument).exists():
            joined[-1] = f"{joined[-1].rstrip(',')},{argument}"
        else:
            joined.append(argument)
    return joined


def fusion_job(given: argparse.Namespace) -> FusionJob:
    if given.snf_rule and given.method != "snf":
        raise InputError("--snf-rule needs --method snf")
    files = given.views
    kinds = for_each(files, given.kind, "--kind")
    sides = for_each(files, given.samples_in, "--samples-in")
    # A single file may hold several views, or be used with several metrics.
    metrics, scalings = (
        [values] if values and len(values) > len(files) == 1 else for_each(files, values, flag)
        for values, flag in ((given.metric, "--metric"), (given.scaling, "--scaling"))
    )
    return FusionJob(
        views=tuple(map(Source, files, kinds, metrics, scalings, sides)),
        method=given.method,
        n_neighbors=given.n_neighbors,
        snf_rule=given.snf_rule or FusionJob.snf_rule,
        clusters=given.clusters,
        top=given.top,
        impute=given.impute,
        descriptors=given.descriptors,
        seed=given.seed,
        engine=given.engine,
    )


def for_each(files: Sequence[str], values: list[str | None] | None, flag: str) -> list[Any]:
    values = values or [None]
    if len(values) not in (1, len(files)):
        raise InputError(
            f"{flag} has {len(values)} values for {len(files)} input{'s' * (len(files) > 1)}; "
            "give one, or one for each"
        )
    return values * (len(files) // len(values))


def _is_value(flag: str, value: str) -> bool:
    if flag == "--metric" and value != "auto":
        try:
            lp_exponent(value)
        except InputError:
            return False
        return True
    return flag in (*_CHOICES, "--metric") and value in ("auto", *_CHOICES.get(flag, ()))


def _per_view(flag: str, metavar: str, text: str) -> dict[str, Any]:
    def values(argument: str) -> list[str | None]:
        items = [item.strip() for item in argument.split(",")]
        for item in items:
            if not _is_value(flag, item):
                known = ", ".join(_CHOICES[flag]) if flag in _CHOICES else text.partition(";")[0]
                raise argparse.ArgumentTypeError(f"{item!r} is not one of: auto, {known}")
        return [None if item == "auto" else item for item in items]

    return {"type": values, "action": "extend", "metavar": metavar, "help": text}


def _setting(name: str, least: int, metavar: str, text: str, most: int = 10**9) -> dict[str, Any]:
    return {
        "type": _number(least, most),
        "default": getattr(FusionJob, name),
        "metavar": metavar,
        "help": f"{text} (default: %(default)s)",
    }


def _number(least: int, most: int = 10**9) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
        if int(text) > most:
            raise argparse.ArgumentTypeError(f"{text} is above the limit of {most:,}")
        return int(text)

    return number


def _folder(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the name is empty")
    return Path(text).expanduser()
