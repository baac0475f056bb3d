"""The true shadow, and scores against it."""

from __future__ import annotations

import json
import math
import os
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from . import _arrays, _cost, _image, _method, _native, _progress, _tables
from ._arrays import Floats
from ._cost import Cost
from ._errors import warn
from ._image import Image
from ._method import AnyMethod, Method
from ._progress import Progress
from ._scene import Scene


@dataclass(frozen=True)
class Score:
    """The error of a shadow pass against the reference."""

    error: float
    """FLIP per unit of true shadow. Methods are ranked by it: 0 is right, and no shadow at all is about 1."""
    flip: float
    ssim: float
    rmse: float
    psnr: float
    max_abs: float
    visible: float
    """The share of the image whose FLIP is over 0.2."""
    worst_flip: float
    """The mean FLIP of the worst patch."""
    artefacts: dict[str, float]
    """The shares of the scored pixels with `acne`, a `leak`, a `detached` shadow, the wrong `tint` or a `stepped` edge."""
    cost: Cost | None
    """That of a method."""
    error_map: Floats = field(repr=False, compare=False)
    """(H, W): each pixel's FLIP, or 0 where it is not scored."""

    def _repr_html_(self) -> str:
        return _tables.html([vars(self) | {"cost": _cost.to_json(self.cost)}])


class Reference:
    """The true shadow pass of a scene: the share of the lights' irradiance that reaches each receiver."""

    scene: Scene
    image: Image
    _spp: int | None = None

    def __init__(self, reference: _native.Reference, scene: Scene) -> None:
        """Use `Reference.render` or `Reference.load`."""
        planes, spp, warnings = reference.image()
        warn(warnings, depth=2)
        self._reference, self.scene, self.image = reference, scene, _image.from_planes(planes)
        self.image.spp = spp

    @staticmethod
    def render(
        scene: Scene,
        spp: int | None = None,
        *,
        noise: float | None = None,
        time: float | None = None,
        seed: int = 0,
        progress: Progress = None,
    ) -> Reference:
        """Path-traces it, with the budget of `Scene.render`. Fails if no lit receiver is in view."""
        with _progress.reporter(progress) as reporter:
            reference = _native.Reference.render(scene._scene, _arrays.budget(spp, noise, time, seed), reporter)
        truth = Reference(reference, scene)
        truth._spp = spp
        return truth

    @staticmethod
    def load(scene: Scene, path: str | os.PathLike[str]) -> Reference:
        """Reads an EXR of `save` or of `shadowref render --pass shadow`. One of another scene or size is refused."""
        return Reference(_native.Reference.load(scene._scene, path), scene)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an EXR for `load`, or for the command's `--reference`."""
        self._reference.save(path)

    @property
    def pixels(self) -> Floats:
        """(H, W, 3)."""
        return self.image.pixels

    def score(self, shadow: ArrayLike | AnyMethod, *, progress: Progress = None) -> Score:
        """Scores a shadow pass of shape (H, W, 3) or (H, W), or renders and scores a method.

        A method takes the `spp` that the reference was given, up to 64, or else 4, as in `compare`.
        """
        return self._assess(shadow, math.inf, progress)[0]

    def assert_shadow(self, shadow: ArrayLike | AnyMethod, max_error: float) -> Score:
        """As `score`, but raises an AssertionError that says where it is worst if its `error` is over `max_error`."""
        __tracebackhide__ = True
        score, complaint = self._assess(shadow, max_error, False)
        if complaint:
            raise AssertionError(f"the shadow's {complaint}")
        return score

    def _assess(self, shadow: ArrayLike | AnyMethod, max_error: float, progress: Progress) -> tuple[Score, str | None]:
        height, width = self.image.alpha.shape
        if isinstance(shadow, (str, Method)) or callable(shadow):
            with _progress.reporter(progress) as reporter:
                text, errors = self._reference.assess_method(_method.to_native(shadow), max_error, reporter)
        else:
            pixels = _arrays.pixels(shadow, (height, width))
            warn(_arrays.range_warnings(pixels, "the shadow pass"), depth=2)
            text, errors = self._reference.assess_pixels(pixels, max_error)
        figures = json.loads(text)
        warn(figures.pop("warnings"), depth=2)
        complaint, cost = figures.pop("over_limit"), _cost.from_json(figures.pop("cost"))
        return Score(**figures, cost=cost, error_map=errors.reshape(height, width)), complaint

    def __repr__(self) -> str:
        return f"<shadowref.Reference of {self.scene.name}, {self.image.spp} spp>"

    def _repr_png_(self) -> bytes:
        return self.image._repr_png_()
