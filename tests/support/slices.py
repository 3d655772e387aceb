"""Cut the shipped experiments down to a few samples and jobs."""

import json

import yaml

from running import ROOT

# Through JSON, so that no two entries are one object.
CONFIG = json.loads(json.dumps(yaml.safe_load((ROOT / "config.yaml").read_text())))


def slice_config(group, kept, mirror, classes, per_class):
    """`kept` gives each experiment's methods and the positions of its figures.

    A fusion keeps its last set of views, and a sweep its first two points.
    """
    config = {"mirror": str(mirror), "datasets": {}, "experiments": {}}
    assert set(kept) <= set(CONFIG["groups"][group]["experiments"])
    config["groups"] = {group: {"experiments": list(kept)}}
    for name, (methods, places) in kept.items():
        experiment = CONFIG["experiments"][name]
        subset = {"classes": classes, "per_class": per_class}
        config["datasets"][experiment["dataset"]] = {"subset": subset}
        figures = [dict(experiment["figures"][place]) for place in places]
        for figure in figures:
            if "runs" in figure:
                figure["runs"] = _thinned(figure["runs"], methods.split())
            if "values" in figure:
                figure["values"] = figure["values"][:2]
        runs = _thinned(experiment["runs"], methods.split())
        config["experiments"][name] = {"rounds": 2, "runs": runs, "figures": figures}
    return config


def _thinned(groups, methods):
    thinned = [
        runs
        | {
            "methods": [method for method in runs["methods"] if method in methods],
            "views": runs["views"][-1:] if "+" in runs["views"][0] else runs["views"],
        }
        for runs in groups
    ]
    return [runs for runs in thinned if runs["methods"]]
