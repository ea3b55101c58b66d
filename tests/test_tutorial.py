"""The tutorial's own commands, run from a built wheel, away from the checkout."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.projects import BIN

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial") / "a path with spaces"
    [wheel] = WheelBuilder(str(CHECKOUT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder / "installed")
    env = os.environ | {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(folder / "installed"),
    }

    def run(script):
        result = subprocess.run(
            ["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


def test_the_wheel_carries_the_examples_and_nothing_of_a_run(shell):
    assert "/installed/" in shell("python -c 'import pii_assets; print(pii_assets.__file__)'")
    files = shell("pii-assets init examples --examples; find examples installed -type f")
    assert "examples/landing/active_users/2026-12-07/active_users.json" in files
    assert "examples/dbt_project/models/datamarts/customer_segments.sql" in files
    assert not re.search(r"^installed/.*(/target/|/generated/|profiles\.yml)", files, re.M)


def test_the_tutorial_does_what_it_says(shell):
    blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/tutorial.md").read_text(), re.S)
    script = re.sub(r"(.*?) +# exits with (\d)", r"\1 && exit 9 || [ $? = \2 ]", "".join(blocks))
    output = shell(script)
    assert re.search(r"^C1 +\*\*\* +36 +[0-9a-f]{64}$", output, re.M)
    assert re.search(r"^north +5 +157.74$", output, re.M)
    assert "south" not in output
    assert "2026-12-09: validate_no_pii_in_export blocked: EMAIL" in output
    assert "by mail to [EMAIL]" in output
    assert "ann@example.com" not in output
