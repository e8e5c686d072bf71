"""Loads and compiles every tool at start-up, before anyone is waiting for it."""

import threading
from importlib import import_module

from core.jobs.progress import Progress

# In the order that users reach them.
TOOLS = ("imputers", "neighborhood", "chained", "mixtures", "screening")

_running = threading.Event()


def warm_up(progress: Progress) -> None:
    _running.set()
    try:
        for tool in TOOLS:
            import_module(f"core.{tool}.warm_up").warm_up()
    finally:
        _running.clear()


def is_compiling() -> bool:
    return _running.is_set()
