"""Nearly all that a run or a command allocates lives until its end."""

import gc
from collections.abc import Callable
from functools import partial


def collect_seldom() -> Callable[[], None]:
    """Looking for garbage would find none. What it returns undoes this."""
    undo = partial(gc.set_threshold, *gc.get_threshold())
    gc.set_threshold(100_000, 50, 100)
    return undo
