"""The coarse versions of `./dev validate`."""

import pytest
from programs import BUILD, PATIENCE
from runs import Runner
from studies import STUDIES


@pytest.mark.parametrize("name", STUDIES)
def test_study(tmp_path, name):
    study = STUDIES[name](Runner(BUILD, tmp_path, ranks=2, timeout=800 * PATIENCE), False)
    assert study.checks
    assert [check for check in study.checks if not check.holds()] == []
