"""Scenes from code."""

from __future__ import annotations

import json
import os
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._errors import Error, warn
from ._scene import Scene


class Mesh:
    """Indexed triangles, counter-clockwise from the front. Objects of one mesh are instances, and share its memory."""

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        """`positions` and `normals` are (N, 3), `triangles` (T, 3), `uvs` (N, 2), and `colors` linear RGB or RGBA."""
        indices = np.asarray(triangles)
        if indices.ndim != 2 or indices.shape[1] != 3:
            raise Error(f"`triangles` has the shape {indices.shape}, and must be (T, 3)")
        with np.errstate(invalid="ignore"):
            unsigned = np.require(indices, np.uint32, ["C", "A"])
        if not np.array_equal(unsigned, indices):
            raise Error("`triangles` must hold whole numbers from 0 up")
        rgba = None if colors is None else _arrays.rows(colors, "`colors`", [3, 4])
        self._mesh = _native.Mesh(
            _arrays.rows(positions, "`positions`", [3]),
            unsigned,
            None if normals is None else _arrays.rows(normals, "`normals`", [3]),
            None if uvs is None else _arrays.rows(uvs, "`uvs`", [2]),
            None if rgba is None else np.pad(rgba, [(0, 0), (0, 4 - rgba.shape[1])], constant_values=1),
        )


class SceneBuilder:
    """Builds a `Scene`. Each call takes the keys of its table in a scene file, and returns the builder.

    >>> builder = SceneBuilder().camera(position=[0, 2, 4], look_at=[0, 0, 0]).light("sun", direction=[1, -2, 0])
    >>> builder.material("amber", transmission=1, color=[0.9, 0.5, 0.1]).object("quad", scale=8)
    >>> scene = builder.object(Mesh(positions, triangles), material="amber").build()
    """

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        """Paths are relative to `folder`."""
        self._folder = folder
        self._parts: list[tuple[str, str, str, _native.Mesh | None]] = []

    def camera(self, **keys: Any) -> SceneBuilder:
        """Sets `[camera]`. A scene with none is auto-framed, as a bare model is."""
        return self._add("camera", keys)

    def view(self, name: str, **keys: Any) -> SceneBuilder:
        """Adds a `[[view]]`."""
        return self._add("view", keys, name)

    def sky(self, **keys: Any) -> SceneBuilder:
        """Sets `[sky]`."""
        return self._add("sky", keys)

    def light(self, type: Literal["sun", "point", "spot", "rect"], **keys: Any) -> SceneBuilder:
        """Adds a `[[light]]`."""
        return self._add("light", keys | {"type": type})

    def material(self, name: str, **keys: Any) -> SceneBuilder:
        """Adds a `[material.NAME]`."""
        return self._add("material", keys, name)

    def object(self, shape: Mesh | str | os.PathLike[str], **keys: Any) -> SceneBuilder:
        """Adds an `[[object]]`: a `Mesh`, `"quad"`, `"box"`, `"sphere"`, or a model's path."""
        if isinstance(shape, Mesh):
            return self._add("object", keys, mesh=shape._mesh)
        return self._add("object", keys | {"mesh" if os.path.splitext(shape)[1] else "shape": shape})

    def build(self) -> Scene:
        """Checks every part, and builds the BVH."""
        scene = Scene(_native.Scene.build(self._parts, self._folder))
        warn(scene.warnings)
        return scene

    def _add(self, table: str, keys: dict[str, Any], name: str = "", mesh: _native.Mesh | None = None) -> SceneBuilder:
        stated = {key: value for key, value in keys.items() if value is not None}
        try:
            self._parts.append((table, name, json.dumps(stated, allow_nan=False, default=_plain), mesh))
        except ValueError:
            raise Error(f"this {table} has NaN or infinity in it: {stated}") from None
        return self


def _plain(value: object) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    raise TypeError(f"a scene's key cannot be a {type(value).__name__}")
