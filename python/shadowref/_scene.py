"""Loading, viewing and rendering a scene."""

from __future__ import annotations

import json
import os
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _cost, _image, _method, _native, _progress
from ._contents import Contents
from ._errors import warn
from ._frame import Frame, GBuffer, gbuffer_of
from ._image import Image
from ._method import AnyMethod
from ._progress import Progress


class Scene(Contents):
    """A scene that is ready to render. It never changes: `with_size` and the like return another, which shares its BVH."""

    def __init__(self, scene: _native.Scene, name: str = "scene") -> None:
        """Use `Scene.load`, `Scene.from_toml` or a `SceneBuilder`."""
        if not isinstance(scene, _native.Scene):
            raise TypeError("make a scene with Scene.load(path), Scene.from_toml(text) or a SceneBuilder")
        super().__init__(scene)
        self.name = name

    @staticmethod
    def load(path: str | os.PathLike[str], *, animated: bool = False, clip: str | None = None) -> Scene:
        """Loads a scene file, or a model, to which auto-framing adds the floor, sun and camera that it lacks.

        With `animated` or a `clip`, the models' animations are read too, for `at` and for `frames`.
        """
        scene = Scene(_native.Scene.load(path, animated or clip is not None, clip), os.fspath(path))
        warn(scene.warnings)
        return scene

    @staticmethod
    def from_toml(text: str, folder: str | os.PathLike[str] = ".") -> Scene:
        """Builds the scene whose TOML is `text`. The paths in it are relative to `folder`."""
        scene = Scene(_native.Scene.from_toml(text, folder))
        warn(scene.warnings)
        return scene

    def with_size(self, width: int, height: int) -> Scene:
        """At another image size, with the same vertical field of view."""
        return Scene(
            self._scene.with_size(_arrays.whole(width, "width", 1), _arrays.whole(height, "height", 1)), self.name
        )

    def with_view(self, camera: str) -> Scene:
        """From one of its `views`, from `"turn:DEGREES"`, or from `"X,Y,Z:X,Y,Z[:FOV]"`: a position and a target."""
        return Scene(self._scene.with_view(camera), self.name)

    def with_sun(self, sun: str | ArrayLike) -> Scene:
        """With its sun's light travelling along a direction, or after `"turn:DEGREES"`."""
        return Scene(
            self._scene.with_sun(sun if isinstance(sun, str) else ",".join(map(str, np.ravel(sun)))), self.name
        )

    def at(self, seconds: float) -> Scene:
        """Posed at a time."""
        return Scene(self._scene.at(seconds), self.name)

    @property
    def views(self) -> list[str]:
        """The names of its `[[view]]`s and of its models' cameras."""
        return list(self._inventory["views"])

    @property
    def notes(self) -> list[str]:
        """What the importers assumed or ignored."""
        return list(self._inventory["notes"])

    @property
    def warnings(self) -> list[str]:
        """What may spoil its images."""
        return self._scene.warnings()

    def gbuffer(self) -> GBuffer:
        """The receivers at the pixels' centres."""
        return gbuffer_of(self._scene.gbuffer(), self.camera.size[::-1])

    def frame(self, spp: int | None = None, seed: int = 0) -> Frame:
        """What a `Method` is given. `spp` is 4 by default, and is rounded down to a power of two of at most 64."""
        spp, _, _, seed = _arrays.budget(spp, None, None, seed)
        return Frame(_native.Frame(self._scene, spp, seed))

    def render(
        self,
        method: AnyMethod = "reference",
        pass_name: Literal["beauty", "shadow"] = "beauty",
        *,
        spp: int | None = None,
        noise: float | None = None,
        time: float | None = None,
        seed: int = 0,
        progress: Progress = None,
    ) -> Image:
        """Renders a pass by the path tracer, by a method that `shadowref methods` lists, or by your own.

        The reference stops at the first of `spp` samples a pixel, an RMS standard error of `noise`, and `time` seconds.
        `progress` is False, True, or a function of the stage, the units done and their total.
        """
        budget = _arrays.budget(spp, noise, time, seed)
        with _progress.reporter(progress) as reporter:
            planes, taken, cost, warnings = _native.render(
                self._scene, _method.to_native(method), pass_name, budget, reporter
            )
        warn(warnings)
        image = _image.from_planes(planes)
        image.spp, image.cost = taken, _cost.from_json(json.loads(cost))
        image.exposure = self.camera.exposure if pass_name.lower() == "beauty" else 0.0
        return image

    def __repr__(self) -> str:
        width, height = self.camera.size
        return (
            f"<shadowref.Scene {self.name}: {width}x{height}, {len(self.objects)} objects, {len(self.lights)} lights>"
        )
