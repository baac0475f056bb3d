"""The progress bar of a long call."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

Reporter: TypeAlias = Callable[[str, int, int], object]
Progress: TypeAlias = bool | Reporter | None
"""None shows a bar in a terminal or a notebook. A function is called with the stage, the units done and their total."""

# A call that takes less than this many seconds shows nothing.
DELAY = 0.5


class Bar:
    def __init__(self) -> None:
        self.start = time.monotonic()
        self.stage = ""
        self.bar: Any = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self.start < DELAY or not stage:
            return
        if self.bar is None or stage != self.stage or done < self.bar.n:
            from tqdm import tqdm

            self.close()
            layout = "{desc:24.24} {bar} {percentage:3.0f}%  {remaining} left"
            self.stage, self.bar = stage, tqdm(desc=stage, total=total, initial=done, leave=False, bar_format=layout)
        self.bar.total = max(total, done)
        self.bar.update(done - self.bar.n)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


@contextmanager
def reporter(progress: Progress) -> Iterator[Reporter | None]:
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    bar = Bar()
    try:
        yield progress if callable(progress) else bar if progress else None
    finally:
        bar.close()
