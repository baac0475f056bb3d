"""What a scene holds, in world space: metres, with +Y up. Angles are in degrees, and colours in linear sRGB."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Floats
from ._errors import Error

Vector: TypeAlias = tuple[float, float, float]

# Ctrl-C is heeded between batches of this many rays.
RAY_BATCH = 1 << 19


@dataclass(frozen=True)
class Camera:
    """A pinhole camera if it has a vertical `fov`, or else an orthographic one."""

    position: Vector
    forward: Vector
    up: Vector
    fov: float | None
    ortho_height: float | None
    size: tuple[int, int]
    """The width and height in pixels."""
    exposure: float

    @property
    def view(self) -> NDArray[np.float64]:
        """(4, 4), from the world to x right, y down and z ahead."""
        axes = np.array([np.cross(self.forward, self.up), np.negative(self.up), self.forward])
        return np.vstack([np.column_stack([axes, -axes @ self.position]), [0, 0, 0, 1]])

    @property
    def matrix(self) -> NDArray[np.float64]:
        """(3, 4), from the world to a homogeneous column and row. The top left pixel's centre is at (0.5, 0.5)."""
        (width, height), view = self.size, self.view
        span = self.ortho_height or 2 * math.tan(math.radians(self.fov or 0) / 2)
        w = view[3 if self.ortho_height else 2]
        return np.array([view[0] * height / span + w * width / 2, view[1] * height / span + w * height / 2, w])


@dataclass(frozen=True)
class Light:
    """A light, with the keys of its `[[light]]` table. Those that its type lacks are None."""

    index: int
    type: Literal["sun", "point", "spot", "rect"]
    color: Vector
    intensity: float
    """Lux for a sun, candela for a point or a spot, and nits for a rect."""
    position: Vector | None
    direction: Vector | None
    """The way that its light travels."""
    range: float | None
    cast_shadows: bool
    angle: float | None = None
    """A sun's angular diameter."""
    radius: float | None = None
    inner_angle: float | None = None
    outer_angle: float | None = None
    up: Vector | None = None
    size: tuple[float, float] | None = None


@dataclass(frozen=True)
class Material:
    """The part of a material that a real-time shadow depends on."""

    index: int
    name: str
    color: Vector
    alpha: float
    alpha_cutoff: float | None
    transmission: float
    thin: bool
    ior: float
    double_sided: bool
    wrap: tuple[str, str] | None
    """How its texture continues in u and v: `repeat`, `clamp` or `mirror`. None if it has no texture."""


@dataclass(frozen=True)
class Object:
    """One shape in one material."""

    name: str
    material: int
    kind: Literal["opaque", "masked", "blended", "glass"]
    cast_shadows: bool
    camera_visible: bool


@dataclass(frozen=True, eq=False, repr=False)
class Triangles:
    """All T triangles, counter-clockwise from the front. Instances are expanded, and spheres tessellated."""

    positions: Floats
    """(T, 3, 3)."""
    uvs: Floats
    """(T, 3, 2), in the material's `texture`, with v = 0 at the top."""
    colors: Floats
    """(T, 3, 4): RGBA that multiplies the material's."""
    object: NDArray[np.int32]
    """(T,): an index into `objects`."""
    material: NDArray[np.int32]
    """(T,): an index into `materials`."""
    cast_shadows: NDArray[np.bool_]
    """(T,)."""


def _frozen(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in keys.items()}


class Contents:
    """What a `Scene` and a `Frame` both tell of the world."""

    def __init__(self, scene: _native.Scene) -> None:
        self._scene = scene

    @cached_property
    def _inventory(self) -> dict[str, Any]:
        return dict(json.loads(self._scene.inventory()))

    @cached_property
    def camera(self) -> Camera:
        """The present camera."""
        return Camera(**_frozen(self._inventory["camera"]))

    @cached_property
    def lights(self) -> tuple[Light, ...]:
        """The suns and lamps."""
        return tuple(Light(**_frozen(keys)) for keys in self._inventory["lights"])

    @cached_property
    def materials(self) -> tuple[Material, ...]:
        """Every material, whether it is used or not."""
        return tuple(Material(**_frozen(keys)) for keys in self._inventory["materials"])

    @cached_property
    def objects(self) -> tuple[Object, ...]:
        """Every object and instance."""
        return tuple(Object(**keys) for keys in self._inventory["objects"])

    def triangles(self) -> Triangles:
        """The geometry, ready for a vertex buffer."""
        positions, uvs, colors, objects = self._scene.triangles()
        materials = np.array([it.material for it in self.objects], np.int32)[objects]
        casts = np.array([it.cast_shadows for it in self.objects], np.bool_)[objects]
        return Triangles(
            positions.reshape(-1, 3, 3), uvs.reshape(-1, 3, 2), colors.reshape(-1, 3, 4), objects, materials, casts
        )

    def texture(self, material: Material | int) -> Floats | None:
        """(H, W, 4): the linear RGBA that multiplies a material's `color` and `alpha`, if it has a texture."""
        found = self._scene.texture((material if isinstance(material, Material) else self.materials[material]).index)
        return None if found is None else found[1].reshape(*found[0], 4)

    def transmittance(self, origins: ArrayLike, directions: ArrayLike, distances: ArrayLike = math.inf) -> Floats:
        """(…, 3): the share of light that passes along straight rays, as the method `ray-traced` finds it.

        `origins` and `directions` are (…, 3), and `distances` (…) in metres; they broadcast. A G-buffer's positions
        are already clear of their surfaces.
        """
        starts, ways = _arrays.floats(origins, "`origins`"), _arrays.floats(directions, "`directions`")
        lengths = _arrays.floats(distances, "`distances`")
        for name, array in (("`origins`", starts), ("`directions`", ways)):
            if _arrays.finite(array, name).shape[-1:] != (3,):
                raise Error(f"{name} has the shape {array.shape}, and must be (…, 3)")
        if not ways.any(axis=-1).all() or not (lengths >= 0).all():
            raise Error("a ray's direction must not be zero, nor its distance negative or NaN")
        try:
            shape = np.broadcast_shapes(starts.shape[:-1], ways.shape[:-1], lengths.shape)
        except ValueError:
            raise Error(f"the rays' shapes {starts.shape}, {ways.shape} and {lengths.shape} do not broadcast") from None
        rays = np.empty((*shape, 7), np.float32)
        rays[..., :3], rays[..., 3:6], rays[..., 6] = starts, ways, lengths
        batches = np.array_split(rays.reshape(-1, 7), rays.size // (7 * RAY_BATCH) + 1)
        return np.concatenate([self._scene.transmittance(batch) for batch in batches]).reshape(*shape, 3)
