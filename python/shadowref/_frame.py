"""What a shadow technique is given."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Floats
from ._contents import Contents, Light
from ._shadow_map import ShadowMap


@dataclass(frozen=True, eq=False, repr=False)
class GBuffer:
    """The receivers: the first surfaces in view that are not glass and are at least half covered.

    A scene's is (H, W), at the pixels' centres. A frame's is (H, W, S), at its samples. Vectors add an axis of 3, and
    are zero where there is no receiver.
    """

    position: Floats
    """In the world, and just clear of the surface, so that a ray can start there."""
    normal: Floats
    """The shading normal, on the camera's side."""
    geometric_normal: Floats
    albedo: Floats
    object: NDArray[np.int32]
    """An index into `objects`, or -1."""
    valid: NDArray[np.bool_]
    """Whether there is a receiver."""


def gbuffer_of(parts: tuple[list[Floats], NDArray[np.int32]], shape: Sequence[int]) -> GBuffer:
    position, normal, geometric_normal, albedo = (plane.reshape(*shape, 3) for plane in parts[0])
    objects = parts[1].reshape(shape)
    return GBuffer(position, normal, geometric_normal, albedo, objects, objects >= 0)


class Frame(Contents):
    """One frame to shadow: S samples in each of H×W pixels, at the same places as the built-in methods'.

    To measure shimmer and flicker, `camera` moves while `gbuffer` stays that of the still camera. So fit your maps to
    `camera`, or use `shadow_maps`, which does so.
    """

    shape: tuple[int, ...]
    """(H, W, S)."""
    seed: int
    """For a method's random numbers."""

    def __init__(self, frame: _native.Frame) -> None:
        super().__init__(frame.scene())
        self._frame, self.shape, self.seed = frame, tuple(frame.shape()), frame.seed()

    @cached_property
    def gbuffer(self) -> GBuffer:
        """The receiver of each sample. All lights share it, so its arrays are read-only."""
        gbuffer = gbuffer_of(self._frame.gbuffer(), self.shape)
        for array in vars(gbuffer).values():
            array.flags.writeable = False
        return gbuffer

    def irradiance(self, light: Light | int) -> Floats:
        """(H, W, S, 3): the light's unshadowed irradiance, by which its visibility is weighted."""
        return self._frame.irradiance(self._index(light)).reshape(*self.shape, 3)

    def to_light(self, light: Light | int) -> tuple[Floats, Floats]:
        """The unit direction (H, W, S, 3) and the distance (H, W, S) of the light's centre. A sun's is infinite."""
        both = self._frame.to_light(self._index(light)).reshape(*self.shape, 4)
        return both[..., :3], both[..., 3]

    def shadow_maps(self, light: Light | int, method: str = "colored") -> list[ShadowMap]:
        """The light's maps, as a built-in `method` with its options fits, biases and draws them.

        Under `opaque` everything is in the depth map, under `alpha-test` what passes the test, and under `colored` only
        opaque casters, with the others as fragments.
        """
        drawn, selection, strength = self._frame.shadow_maps(self._index(light), method)
        maps = []
        for index, (text, matrix, depth, offsets, fragments) in enumerate(drawn):
            info, fragments = json.loads(text), fragments.reshape(-1, 4)
            axes, side = np.array(info["axes"]), info["resolution"]
            maps.append(
                ShadowMap(
                    **{key: info[key] for key in ("name", "resolution", "perspective", "near", "far")},
                    view=np.vstack([np.column_stack([axes, -axes @ info["origin"]]), [0, 0, 0, 1]]),
                    matrix=np.array(matrix),
                    depth=depth.reshape(side, side),
                    selected=selection.reshape(self.shape) == index,
                    strength=strength.reshape(self.shape),
                    offsets=offsets,
                    fragment_distance=fragments[:, 0],
                    fragment_transmittance=fragments[:, 1:],
                )
            )
        return maps

    def _index(self, light: Light | int) -> int:
        return (light if isinstance(light, Light) else self.lights[light]).index
