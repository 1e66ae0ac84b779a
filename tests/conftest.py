import PIL.Image
import pytest
from hypothesis import settings

import datasets
from samples import photo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "data(folder): needs that folder of FUZZYSEG_DATA")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("data"):
        if datasets.folder(mark.args[0]) is None:
            pytest.skip(f"FUZZYSEG_DATA has no {mark.args[0]}")


@pytest.fixture
def in_a_folder_with_a_photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PIL.Image.fromarray(photo()).save("photo.png")
