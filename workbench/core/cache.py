"""The one kind of cache: it keeps what was used last."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Cache(Generic[K, V]):
    """Holds values up to a total `weight`, and always the latest. Threads may share it."""

    def __init__(self, capacity: float = 1, weight: Callable[[V], float] | None = None) -> None:
        self._capacity, self._weight = capacity, weight
        self._values: dict[K, V] = {}

    def __contains__(self, key: K) -> bool:
        return key in self._values

    def get(self, key: K) -> V | None:
        try:
            value = self._values[key] = self._values.pop(key)
        except KeyError:
            return None
        return value

    def put(self, key: K, value: V) -> V:
        self._values.pop(key, None)
        self._values[key] = value
        while len(self._values) > 1 and self._total() > self._capacity:
            self._values.pop([*self._values][0], None)  # noqa: RUF015 (a copy, for other threads)
        return value

    def obtain(self, key: K, make: Callable[[], V]) -> V:
        known = self.get(key)
        return self.put(key, make()) if known is None else known

    def clear(self) -> None:
        self._values.clear()

    def _total(self) -> float:
        return (
            sum(map(self._weight, [*self._values.values()])) if self._weight else len(self._values)
        )
