"""Telling a front end how far long work has come."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Called now and then with how many are done, and of how many."""
WATCHER: ContextVar[Callable[[str], AbstractContextManager[Progress | None]]] = ContextVar(
    "WATCHER"
)
"""A front end's progress bar, for long work that lies deep inside a command."""


def watching(doing: str) -> AbstractContextManager[Progress | None]:
    return WATCHER.get(lambda _: nullcontext())(doing)


def tracked(items: Iterable[T], total: int, progress: Progress | None) -> Iterator[T]:
    return _reporting(items, total, progress) if progress else iter(items)


def _reporting(items: Iterable[T], total: int, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        if not done % 500:
            progress(done, total)
        yield item


def part(progress: Progress | None, start: float, end: float) -> Progress | None:
    """For one of several passes, which fills that share of the bar."""
    if progress is None:
        return None
    return lambda done, total: progress(round(start * total + (end - start) * done), total)
