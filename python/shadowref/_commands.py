"""`shadowref compare` and `shadowref figure`, with scenes and methods from Python."""

from __future__ import annotations

import html
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _method, _native, _progress, _tables
from ._errors import Error, warn
from ._method import AnyMethod
from ._progress import Progress
from ._reference import Reference
from ._scene import Scene

StrPath: TypeAlias = str | os.PathLike[str]

# What joins the numbers of one value, where it is not a comma.
SEPARATORS = {"frames": ":", "scene_size": "x"}
# With these flags a reference is of no use, and its scene is rendered again.
OTHER_VIEWS = ("camera", "sun", "at", "frames", "size")


@dataclass(frozen=True, repr=False)
class Comparison:
    """A ranking. It prints as the command's table, and `comparison[name]` is one method's record."""

    metrics: dict[str, Any]
    """All of `metrics.json`."""
    text: str
    notes: list[str]
    """What was assumed, and what could not be measured."""
    report: Path | None
    """`report.html`, if there was an `out`."""

    @property
    def methods(self) -> list[dict[str, Any]]:
        """Each method's record, best first: its `name`, `error`, `artefacts`, `cost`, `shimmer` and so on."""
        return list(self.metrics["methods"])

    def __getitem__(self, name: str) -> dict[str, Any]:
        return {method["name"]: method for method in self.methods}[name]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.methods)

    def __repr__(self) -> str:
        return "\n".join([self.text, *(f"note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        return _tables.html(self.methods) + "".join(f"<p>Note: {html.escape(note)}</p>" for note in self.notes)


@dataclass(frozen=True, repr=False)
class Figure:
    """A figure, which a notebook shows. It prints as a Markdown table of its scores."""

    png: bytes
    """With `frames`, the first."""
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_png_(self) -> bytes:
        return self.png


def compare(
    scene: Scene | Reference | StrPath,
    methods: AnyMethod | Sequence[AnyMethod] = (),
    *,
    images: Mapping[str, ArrayLike] | None = None,
    out: StrPath | None = None,
    progress: Progress = None,
    **flags: Any,
) -> Comparison:
    """Ranks `methods`, and any shadow passes in `images`, and writes a report to the folder `out`.

    A `Reference` is not rendered again, unless for other views. Other keywords are the flags of `shadowref compare`, such as
    `spp=64`, `camera=["nave", "arcade"]`, `frames=(0, 1, 25)`, `shimmer=True` or `rank_by="visible"`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch if out is None else out)
        text, notes = _run("compare", scene, (methods, images), flags | {"out": folder}, Path(scratch), progress)
        metrics = json.loads((folder / "metrics.json").read_text(encoding="utf-8"))
    if out is None:
        return Comparison(metrics, text.rpartition("\nreport: ")[0], notes, None)
    return Comparison(metrics, text, notes, folder / "report.html")


def figure(
    scene: Scene | Reference | StrPath,
    methods: AnyMethod | Sequence[AnyMethod] = (),
    *,
    images: Mapping[str, ArrayLike] | None = None,
    out: StrPath | Sequence[StrPath] = (),
    progress: Progress = None,
    **flags: Any,
) -> Figure:
    """Lays out the reference beside `methods` and `images`, and writes it or its scores to each file of `out`.

    Other keywords are the flags of `shadowref figure`, such as `show="shadow,error"`, `title="Foliage"`,
    `scene_size=(1600, 900)` or `beauty_tone_map="agx"`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, "figure.png"), *([out] if isinstance(out, (str, os.PathLike)) else out)]
        text, _ = _run("figure", scene, (methods, images), flags | {"out": files}, Path(scratch), progress)
        return Figure(min(Path(scratch).glob("figure*.png")).read_bytes(), text)


def _run(
    command: str,
    scene: Scene | Reference | StrPath,
    entries: tuple[AnyMethod | Sequence[AnyMethod], Mapping[str, ArrayLike] | None],
    flags: dict[str, Any],
    scratch: Path,
    progress: Progress,
) -> tuple[str, list[str]]:
    flags = {key: value for key, value in flags.items() if value is not None and key not in ("json", "quiet")}
    if isinstance(scene, Reference):
        if not any(key in flags for key in OTHER_VIEWS):
            scene.save(scratch / "truth.exr")
            flags.setdefault("reference", scratch / "truth.exr")
        flags = {"spp": scene._spp} | flags
        scene = scene.scene
    if not isinstance(scene, Scene):
        is_posed = "at" in flags or "frames" in flags
        scene = Scene(_native.Scene.load(scene, is_posed, flags.pop("clip", None)), os.fspath(scene))
    if flags.get("clip") is not None:
        raise Error("a loaded scene already has its animations\n  fix: give `clip` to Scene.load")
    if (size := flags.pop("size", None)) is not None:
        scene = scene.with_size(*(map(int, size.lower().split("x")) if isinstance(size, str) else size))

    given, images = entries
    given = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    methods = [_method.to_native(method) for method in [*given, *_values("method", flags.pop("method", None))]]
    names = [method if isinstance(method, str) else method[0] for method in methods]
    for name in (method[0] for method in methods if not isinstance(method, str) and names.count(method[0]) > 1):
        raise Error(f"two methods are called `{name}`\n  fix: give it as shadowref.Method(function, name)")

    words = [command, *(word for key, value in flags.items() for word in _words(key, value))]
    for index, (name, image) in enumerate((images or {}).items()):
        if "=" in name:
            raise Error(f"the image `{name}` cannot have `=` in its name")
        np.save(scratch / f"{index}.npy", _arrays.pixels(image, scene.camera.size[::-1]))
        words.append(f"--image={name}={scratch / f'{index}.npy'}")
    with _progress.reporter(progress) as reporter:
        printed, notes, warnings = _native.run_command([*words, "--", scene.name], scene._scene, methods, reporter)
    warn(warnings, depth=2)
    return "\n".join(printed), notes


def _words(key: str, value: Any) -> list[str]:
    flag = f"--{key.replace('_', '-')}"
    return [flag] if value is True else [f"{flag}={text}" for text in _values(key, value)]


def _values(key: str, value: Any) -> list[Any]:
    """A sequence repeats its flag, unless it holds only numbers."""
    if value is None or value is False:
        return []
    if isinstance(value, str) or not isinstance(value, (Sequence, np.ndarray)):
        return [value]
    if len(value) and all(isinstance(item, (int, float, np.number)) for item in value):
        return [SEPARATORS.get(key, ",").join(map(str, value))]
    return [text for item in value for text in _values(key, item)]
