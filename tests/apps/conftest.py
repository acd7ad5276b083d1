import pytest
from programs import BLOCK, DUCT, contents


@pytest.fixture
def block(tmp_path):
    case = tmp_path / "block.yaml"
    case.write_text(BLOCK)
    return case


@pytest.fixture
def duct(tmp_path):
    case = tmp_path / "duct.yaml"
    case.write_text(DUCT)
    return case


@pytest.fixture
def earlier(tmp_path):
    """The options that replace an earlier run, which must then still be there."""
    folder = tmp_path / "earlier"
    folder.mkdir()
    for name in ("summary.json", "history.csv", "fields_00000001.hdf"):
        (folder / name).write_text("precious")
    before = contents(folder)
    yield ["--output", folder, "--overwrite"]
    assert contents(folder) == before
