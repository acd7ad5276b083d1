import sys

from tutorial import check_tutorial


def test_the_tutorial_runs_from_another_folder(tmp_path):
    check_tutorial(sys.executable, tmp_path)
