"""One browser and one JupyterLab for all browser tests. Nothing may leave 127.0.0.1."""

import shutil
from pathlib import Path

import pytest
from harness import Notebook, Server, Tab
from playwright.sync_api import sync_playwright

SETUP = f"""
import gc, sys, threading
gc.set_threshold(50_000, 20, 20)
from unittest import mock
sys.path += [{str(Path(__file__).parent)!r}, {str(Path(__file__).parents[2])!r}]
import cases
import synthwidget as sw
from synthwidget import demo

original, synthetic = demo.tables(1500)
report = sw.compare(original, synthetic)
"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # With --dist loadgroup, each of these is then set up in one worker only.
    for item in items:
        for shared in {"server", "exported"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(shared))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # The full browser also draws a window's own controls for each page, which nearly doubles the time.
        path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server.jupyter(tmp_path_factory.mktemp("jupyter")) as server:
        yield server


@pytest.fixture(scope="session")
def _notebook(browser, server):
    with Tab(browser) as tab:
        notebook = Notebook(tab, server, "shared.ipynb")
        notebook.do(SETUP)
        yield notebook


@pytest.fixture
def lab(_notebook):
    """The shared notebook in JupyterLab. A test fails if the widget logs an error or asks the network."""
    yield _notebook
    _notebook.tab.check()


@pytest.fixture
def tab(browser):
    with Tab(browser) as tab:
        yield tab
        tab.check()
