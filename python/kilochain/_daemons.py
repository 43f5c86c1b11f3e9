"""Ends the calls of daemon threads before Python exits.

Python before 3.14 kills such a thread when it next wants the GIL, by unwinding its stack. In the
midst of C++, that aborts the process.
"""

import atexit
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_exiting = threading.Event()
_callers: list[threading.Thread] = []


def in_daemon() -> bool:
    return threading.current_thread().daemon


def leave_if_exiting() -> None:
    """SystemExit ends a thread without a word."""
    if _exiting.is_set() and in_daemon():
        raise SystemExit


@contextmanager
def delaying_exit() -> Iterator[None]:
    _callers.append(threading.current_thread())
    try:
        leave_if_exiting()
        yield
    finally:
        _callers.remove(threading.current_thread())


@atexit.register
def _wait_for_callers() -> None:
    _exiting.set()
    # A forked child lists its parent's threads, but they are not alive.
    while any(thread.daemon and thread.is_alive() for thread in _callers.copy()):
        time.sleep(0.001)
