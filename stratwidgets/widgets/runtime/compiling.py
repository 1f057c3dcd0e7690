"""Tell users that numba is compiling, which takes seconds and happens once an installation."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

MESSAGE = "Compiling, which happens only once"


class _Compilation(event.Listener):
    def __init__(self) -> None:
        self.depth = 0
        self._was_collecting: list[bool] = []
        self.observers: set[Callable[[], None]] = set()

    def on_start(self, _: Any) -> None:
        # Collecting takes a sixth of the compiler's time. numba's lock guards this list.
        self._was_collecting.append(gc.isenabled())
        gc.disable()
        self._step(1)

    def on_end(self, _: Any) -> None:
        if self._was_collecting and self._was_collecting.pop():
            gc.enable()
        self._step(-1)

    @contextmanager
    def elsewhere(self) -> Iterator[None]:
        """This block waits for a compiler in another process."""
        self._step(1)
        try:
            yield
        finally:
            self._step(-1)

    def _step(self, by: int) -> None:
        self.depth += by
        if self.depth == (by > 0):
            for observer in tuple(self.observers):
                observer()


compilation = _Compilation()
event.register("numba:compile", compilation)
