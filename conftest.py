import os

import pytest

from tests.support import missing


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.path.name == "09-the-papers-figures.ipynb" and not os.environ.get("STRATWIDGETS_DATA"):
        missing("STRATWIDGETS_DATA does not name a folder with the papers' data")
