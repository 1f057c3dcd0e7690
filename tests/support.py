import os
import time

import pytest

PATIENCE = 120  # Seconds. It has to cover the first compilation on a busy machine.


def missing(reason):
    """Skip for want of something optional. CI has everything, so there it is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def eventually(check):
    """The first truthy value of `check`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value
