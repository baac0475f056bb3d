"""A Python function as a shadow method."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _cost, _native
from ._arrays import Floats
from ._contents import Light
from ._cost import Cost
from ._errors import Error, warn
from ._frame import Frame

Visibility: TypeAlias = Callable[[Frame, Light], ArrayLike]


class Method:
    """A technique of your own, with a name and a cost. A bare function also serves wherever a method is taken.

    `function(frame, light)` is called on your own thread for each light that casts shadows on anything in view. It
    returns that light's visibility, which is 1 where lit and 0 in umbra: for each sample as (H, W, S) or (H, W, S, 3),
    or for each pixel as (H, W) or (H, W, 3).
    """

    def __init__(self, function: Visibility, name: str | None = None, cost: Cost | None = None) -> None:
        if not callable(function):
            raise TypeError(f"a method is a name such as 'colored', or a function, not {type(function).__name__}")
        self.function, self.cost = function, cost
        self.name = name or str(getattr(function, "__name__", type(function).__name__))
        if not self.name.isprintable():
            raise Error(f"the name {self.name!r} has a character that cannot be printed")

    def __repr__(self) -> str:
        return f"<shadowref.Method {self.name}>"


AnyMethod: TypeAlias = str | Method | Visibility


def to_native(method: AnyMethod) -> str | tuple[str, str, Callable[[_native.Frame, int], Floats]]:
    if isinstance(method, str):
        return method
    own = method if isinstance(method, Method) else Method(method)
    frame: Frame | None = None

    def call(native: _native.Frame, light: int) -> Floats:
        nonlocal frame
        # A frame's lights share its G-buffer.
        if frame is None or not frame._frame.is_same(native):
            frame = Frame(native)
        return per_sample(own.function(frame, frame.lights[light]), frame.shape, own.name)

    return own.name, json.dumps(_cost.to_json(own.cost)), call


def per_sample(visibility: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    array, pixels = _arrays.floats(visibility, f"what `{name}` returned"), shape[:2]
    warn(_arrays.range_warnings(array, f"what `{name}` returned"))
    # S is a power of two, so an axis of 3 is always RGB.
    if array.shape in (shape, (*pixels, 1)):
        array = array[..., None]
    elif array.shape in (pixels, (*pixels, 3)):
        array = array.reshape(*pixels, 1, -1)
    elif array.shape not in ((*shape, 3), (*shape, 1), ()):
        raise Error(
            f"`{name}` returned the shape {array.shape}, and must return {shape} or {pixels}, or either with 3 colours"
        )
    return np.ascontiguousarray(np.broadcast_to(array, (*shape, 3))).reshape(-1)
