"""Cut a group of the shipped config down to a few samples and runs."""

import json

import yaml

from running import ROOT

CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())


def slice_config(group, mirror, classes, per_class):
    """Each kind of run and figure stays, with the last set of fused views and two sweep points."""
    config = {"mirror": str(mirror), "datasets": {}, "experiments": {}}
    for name in CONFIG["groups"][group]["experiments"]:
        experiment = CONFIG["experiments"][name]
        subset = {"classes": classes, "per_class": per_class}
        config["datasets"][experiment["dataset"]] = {"subset": subset}
        config["experiments"][name] = {
            "rounds": 2,
            "runs": [_thinned(runs) for runs in experiment["runs"]],
            "figures": [
                figure | ({"values": figure["values"][:2]} if "values" in figure else {})
                for figure in experiment.get("figures", [])
            ],
        }
    return json.loads(json.dumps(config))  # A copy in which no two entries are one object.


def _thinned(runs):
    return runs | {"views": runs["views"][-1:]} if "+" in runs["views"][0] else runs
