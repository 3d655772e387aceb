"""What release 98b2202 promised. The folder beside this file holds what that release wrote.

Never adapt those files to new code.
"""

import inspect
import re
import shutil
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
import yaml

import metricfuse
from metricfuse.cli import main
from running import metricfuse_run, planned_jobs

STORED = Path(__file__).with_name("98b2202")
INTERFACE = yaml.safe_load((STORED / "interface.yaml").read_text())
FILES = ["genes.csv", "apart.csv", "ranked.csv"]
SPELT_OUT = "-k 8 --top 3 --clusters 3 --metric euclidean,auto,auto --scaling zscore,auto,auto"


@pytest.fixture
def study(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def table(path):
    return pd.read_csv(path, sep="\t")


def assert_same_table(found, stored):
    pd.testing.assert_frame_equal(table(found), table(stored), rtol=1e-3)


@pytest.mark.parametrize("name", INTERFACE["calls"])
def test_calls_keep_their_arguments_and_defaults(name):
    now = inspect.signature(resolve_name(name)).parameters
    for place, (argument, kind, *default) in enumerate(INTERFACE["calls"][name]):
        assert now[argument].kind.name == kind
        assert kind != "POSITIONAL_OR_KEYWORD" or list(now)[place] == argument
        # See the changelog.
        is_changed = name == "metricfuse:MetricFusion" and argument in ("metric", "denoise")
        assert not default or is_changed or repr(now[argument].default) == default[0]
    added = now.keys() - {argument for argument, *_ in INTERFACE["calls"][name]}
    assert all(now[argument].default is not inspect.Parameter.empty for argument in added)


@pytest.mark.parametrize("name", INTERFACE["attributes"])
def test_estimators_keep_their_attributes(name):
    X, estimator = pd.read_csv(STORED / FILES[0], index_col=0).to_numpy(), getattr(metricfuse, name)
    fitted = estimator(3).fit(X) if hasattr(estimator, "transform") else estimator().fit([X, X])
    assert [key for key in INTERFACE["attributes"][name] if not hasattr(fitted, key)] == []


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_commands_keep_their_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(INTERFACE["flags"][command]) <= set(
        re.findall(r"--?[\w-]+", capsys.readouterr().out)
    )


def test_the_workflow_keeps_its_targets(tmp_path):
    listed = metricfuse_run(tmp_path, "--list-target-rules").split()
    assert set(INTERFACE["targets"]) <= set(listed)


def test_every_config_key_and_setting_is_still_taken(study):
    words = {"of": "distances", "engine": "exact", "rule": "identity", "reading": "literal"}
    words |= {"node_weights": "uniform", "metrics": ["l1"], "weights": [1], "affinity_weight": 1}
    words |= {"denoise": True, "sqrt": True}
    config = yaml.safe_load(Path("workflow_config.yaml").read_text())
    config["methods"] = {
        method: {key: words.get(key, 16) for key in keys}
        for method, keys in INTERFACE["methods"].items()
    }
    config["datasets"]["digits"]["features"] |= {
        f"all_{name}": {"descriptor": name, "blocks": 2} | {key: words.get(key, 16) for key in keys}
        for name, keys in INTERFACE["descriptors"].items()
    }
    starter = re.sub(r"(?m)^( +)# ([a-z_]+: )", r"\1\2", Path("starter/config.yaml").read_text())
    config["fusions"] |= yaml.safe_load(starter)["fusions"]
    Path("config.yaml").write_text(yaml.safe_dump(config))
    run = "results/digits/runs/crdp/pixels+hog+profiles/standard"
    files = ["affinity.npz", "embedding.npz", "clusters.tsv", "neighbors.tsv"]
    assert planned_jobs(study, "digits", *(f"{run}/{name}" for name in files))


@pytest.mark.parametrize("method", ["crdp", "snf", "sum", "dm", "cot", "bco"])
def test_settings_that_are_spelt_out_give_the_same_neighbours(study, method):
    main(["fuse", *FILES, "--method", method, *SPELT_OUT.split(), "--out", "out"])
    assert_same_table("out/neighbors.tsv", f"{method}/neighbors.tsv")


@pytest.mark.parametrize("method", ["auto", "crdp"])
def test_a_stored_model_opens_whole_and_places_samples_with_their_class(study, method):
    loaded = metricfuse.load(method)
    assert loaded.clusters.tolist() == table(f"{method}/clusters.tsv")["cluster"].tolist()
    assert loaded.neighbors["neighbor"].equals(table(f"{method}/neighbors.tsv")["neighbor"])
    assert list(loaded.views["view"]) == loaded.summary["views"] == ["genes", "apart", "ranked"]
    assert loaded.samples.notna().all(axis=None)
    loaded.save("migrated")
    for folder in (method, "migrated"):
        main(["query", folder, *(f"new_{file}" for file in FILES), "--out", f"by_{folder}"])
        # The samples, old and new, run through the three classes in turn.
        assert (
            table(f"by_{folder}/clusters.tsv")["cluster"].tolist() == loaded.clusters[:6].tolist()
        )
    assert_same_table(f"by_{method}/samples.tsv", "by_migrated/samples.tsv")


def test_a_stored_model_fills_gaps_and_flags_what_is_far(study):
    new = pd.read_csv("new_genes.csv", index_col=0)
    new.iloc[0, 0], new.iloc[1] = np.nan, 1000
    placed = metricfuse.load("auto").query({"genes": new})
    assert placed.samples.loc[new.index[:2], "novel"].tolist() == [False, True]


def test_a_stored_config_runs_and_the_tables_keep_their_columns(study):
    stored = Path("crdp/config.yaml").read_text()
    Path("config.yaml").write_text(stored.replace("/study", str(study)))
    metricfuse_run(study, "fusion")
    for name in ("neighbors.tsv", "clusters.tsv", "views.tsv"):
        assert list(table(f"results/fusion/{name}")) == list(table(f"crdp/{name}"))
    assert_same_table("results/fusion/neighbors.tsv", "crdp/neighbors.tsv")
    found, before = (table(f"{run}/clusters.tsv")["cluster"] for run in ("results/fusion", "crdp"))
    assert np.count_nonzero(pd.crosstab(found, before)) == 3
    assert found.min() == 1


def test_a_stored_folder_can_be_written_over_and_its_files_are_kept(study):
    main(["fuse", *FILES, "--top", "5", "--out", "auto"])
    assert table("auto/neighbors.tsv")["rank"].max() == 5
    kept = Path("auto/earlier-run/clusters.tsv").read_bytes()
    assert kept == (STORED / "auto/clusters.tsv").read_bytes()
