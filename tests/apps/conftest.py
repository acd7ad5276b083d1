import pytest
from programs import BLOCK


@pytest.fixture
def block(tmp_path):
    case = tmp_path / "block.yaml"
    case.write_text(BLOCK)
    return case
