import pytest

from tests.evaluation.made_up import portraits


@pytest.fixture(scope="session")
def labels(tmp_path_factory, model, portrait):
    return portraits(tmp_path_factory.mktemp("portraits"), model, portrait, 8)
