"""A shadow map that the built-in rasteriser drew."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats


@dataclass(frozen=True, eq=False)
class ShadowMap:
    """One cascade, spot map or cube face of R×R texels. Distances are along its axis, in metres."""

    name: str
    resolution: int
    perspective: bool
    near: float
    far: float
    view: NDArray[np.float64] = field(repr=False)
    """(4, 4), from the world to x right, y down and the distance z."""
    matrix: NDArray[np.float64] = field(repr=False)
    """(4, 4), from the world to a homogeneous column, row and `depth`. The first texel's centre is at (0.5, 0.5)."""
    depth: Floats = field(repr=False)
    """(R, R): the biased opaque casters' reversed device depth, which is 1 at `near`, and 0 at `far` or if there is none."""
    selected: NDArray[np.bool_] = field(repr=False)
    """(H, W, S): the frame's samples that read this map."""
    strength: Floats = field(repr=False)
    """(H, W, S): 1, fading to 0 at the method's shadow `distance`."""
    offsets: NDArray[np.uint32] = field(repr=False)
    """(R × R + 1,): the fragments of texel i = row × R + column are those from `offsets[i]` up to `offsets[i + 1]`."""
    fragment_distance: Floats = field(repr=False)
    """(F,): that of every translucent fragment that the method blends, nearest first within a texel."""
    fragment_transmittance: Floats = field(repr=False)
    """(F, 3)."""

    @cached_property
    def distance(self) -> Floats:
        """(R, R): `depth` as a distance, which is `far` where there is no caster."""
        scaled = self.depth * np.float32(self.far - self.near)
        return np.asarray(self.far * self.near / (self.near + scaled) if self.perspective else self.far - scaled)

    def project(self, positions: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The column and row (…, 2), and the distance (…), of world `positions` (…, 3)."""
        points = np.asarray(positions, np.float64)
        clip = points @ self.matrix[:, :3].T + self.matrix[:, 3]
        return clip[..., :2] / clip[..., 3:], points @ self.view[2, :3] + self.view[2, 3]

    def fragments(self, row: int, column: int) -> tuple[Floats, Floats]:
        """The distances and transmittances of one texel's fragments, nearest first."""
        texel = np.ravel_multi_index((row, column), self.depth.shape)
        own = slice(self.offsets[texel], self.offsets[texel + 1])
        return self.fragment_distance[own], self.fragment_transmittance[own]
