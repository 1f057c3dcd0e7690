import os

import pytest


def missing(reason):
    """Skip for want of something optional. CI has everything, so there it is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
