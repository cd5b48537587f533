import json
import subprocess
from pathlib import Path

import pytest

SKILLS = sorted(entry.parent for entry in Path("skills").glob("*/SKILL.md"))
each_skill = pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill.name)


def run(*args):
    done = subprocess.run(["skills-manager", *args, "--json"], capture_output=True, encoding="utf-8")
    return json.loads(done.stdout)


@each_skill
def test_lint(skill):
    assert [found for found in run("lint", skill) if found["severity"] == "error"] == []


@each_skill
def test_trigger(skill):
    cases = run("test", "cases", skill)
    assert cases["problems"] == []
    if not cases["trigger"]:
        pytest.skip("It has no trigger cases yet.")
    result = run("test", "trigger", skill)
    if result.get("verdict") == "inconclusive":
        pytest.skip("The offline matcher cannot judge these prompts.")
    assert result.get("verdict") == "pass", result
