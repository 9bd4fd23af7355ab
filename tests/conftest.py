import os
import shutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from browser import Opened
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("REPLAYCM_REFERENCE_DATA")
    if not folder:
        pytest.skip("REPLAYCM_REFERENCE_DATA does not name a folder of reference data")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def open_report(chromium, tmp_path):
    """Takes files by their names, with report.html among them, and gives a `browser.Opened`."""
    with chromium.new_context() as context:
        yield lambda files: Opened(context, tmp_path / "opened", files)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """librosa compiles on its first import. Two workers at it at once leave a cache that crashes."""
    import_module("librosa.feature.spectral")


def pytest_runtest_setup(item):
    if item.get_closest_marker("neural") and not find_spec("torch"):
        pytest.skip("PyTorch is not installed: pip install '.[neural]'")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report
