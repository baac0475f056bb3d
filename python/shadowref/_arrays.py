"""Checks the arrays and numbers that users give, and converts them to what the native half reads."""

import operator
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import Error

Floats: TypeAlias = NDArray[np.float32]


def floats(values: ArrayLike, name: str) -> Floats:
    """Contiguous float32, with no copy if it is that already."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise Error(f"{name} must hold real numbers, not {'None' if values is None else array.dtype}")
    with np.errstate(over="ignore"):
        return np.require(array, np.float32, ["C", "A"])


def finite(array: Floats, name: str) -> Floats:
    broken = ~np.isfinite(array)
    if broken.any():
        first = tuple(int(index) for index in np.unravel_index(broken.argmax(), broken.shape))
        raise Error(f"{name} has NaN or infinity in {broken.sum()} of its values, first at {first}")
    return array


def rows(values: ArrayLike, name: str, widths: Sequence[int]) -> Floats:
    """An array of shape (N, width)."""
    array = floats(values, name)
    if array.ndim != 2 or array.shape[1] not in widths:
        raise Error(f"{name} has the shape {array.shape}, and must be {' or '.join(f'(N, {it})' for it in widths)}")
    return finite(array, name)


def pixels(values: ArrayLike, size: tuple[int, int] | None = None) -> Floats:
    """An image of shape (H, W, 3), from grey, RGB or RGBA. `size` is the (H, W) that it must have."""
    array = floats(values, "the image")
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4) or array.shape[:2] != (size or array.shape[:2]):
        height, width = size or ("H", "W")
        raise Error(
            f"the image has the shape {np.shape(values)}, and must be ({height}, {width}, 3) or ({height}, {width})"
        )
    return finite(floats(np.broadcast_to(array[..., :3], (*array.shape[:2], 3)), "the image"), "the image")


def range_warnings(shadow: Floats, name: str) -> list[str]:
    """Warns if much of a shadow pass is far above 1. Only caustics are, and they cover few pixels."""
    if shadow.size and np.count_nonzero(shadow > 16) > shadow.size / 10:
        return [f"{name} reaches {np.nanmax(shadow):g}, and 1 is lit; if it holds 8-bit codes, divide them by 255"]
    return []


def whole(value: int, name: str, least: int, bits: int = 32) -> int:
    if not least <= operator.index(value) < 1 << bits:
        raise Error(f"`{name}` must be a whole number from {least} to {(1 << bits) - 1}, not {value}")
    return operator.index(value)


def budget(
    spp: int | None, noise: float | None, time: float | None, seed: int
) -> tuple[int | None, float | None, float | None, int]:
    return None if spp is None else whole(spp, "spp", 1), noise, time, whole(seed, "seed", 0, 64)
