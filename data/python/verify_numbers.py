"""The inputs of the verification, and the plain Python that works out its answers."""

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401


def filled(shape, seed):
    # type: (list[int], int) -> Any
    """Nested lists of numbers from -3 to 3, in no pattern that would hide swapped axes."""
    if not shape:
        return float((seed * seed // 7 + seed) % 7 - 3)
    return [filled(shape[1:], seed * 31 + i + 1) for i in range(shape[0])]


def flat(values):
    # type: (Any) -> list[float]
    return [number for part in values for number in flat(part)] if isinstance(values, list) else [float(values)]


def product(a, b):
    # type: (Any, Any) -> list[list[float]]
    return [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]
