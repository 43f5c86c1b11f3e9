"""The manual's Python runs as it is printed."""

import re

import pytest
from conftest import ROOT


@pytest.mark.parametrize("page", ["groups.md", "libraries.md", "pymc.md"])
def test_each_example_runs(page, capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
        assert capsys.readouterr().out
