"""The pins and the bounds, on the systems whose newest releases have no wheels."""

import tomllib

import pytest
from packaging.requirements import Requirement

from running import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SYSTEMS = [("linux", "x86_64"), ("darwin", "x86_64"), ("darwin", "arm64"), ("win32", "AMD64")]


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize(("system", "machine"), SYSTEMS)
def test_each_system_has_one_pin_within_each_bound(system, machine, python):
    environment = {
        "sys_platform": system,
        "platform_machine": machine,
        "python_version": python,
        "python_full_version": f"{python}.0",
    }

    def applying(lines):
        requirements = map(Requirement, lines)
        return [r for r in requirements if not r.marker or r.marker.evaluate(environment)]

    pins = applying((ROOT / "requirements.txt").read_text().splitlines())
    bounds = PROJECT["project"]["dependencies"] + PROJECT["tool"]["uv"]["constraint-dependencies"]
    for bound in applying(bounds):
        ((pin,),) = (pin.specifier for pin in pins if pin.name == bound.name)
        assert pin.version in bound.specifier, bound
