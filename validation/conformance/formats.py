#!/usr/bin/env python3
"""Checks poses, textures and volumes against other readers' answers: formats.py BINARY DIR

DIR holds third-party files, with `expected.json` and `other.json`. See validation/README.md.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from run import Array, read_exr

FROM_ABOVE = """format = 1
camera = {{ position = [{x}, {floor} , {z}], look_at = [{x}, -1e3, {z}], up = [0, 0, -1], ortho_height = {side}, size = [128, 128] }}
light = [{{ type = "sun", direction = [0, -1, 0], angle = 0 }}]
[[object]]
shape = "quad"
scale = {ground}
position = [{x}, {under}, {z}]
"""


class Checker:
    def __init__(self, binary: str, folder: Path, scratch: Path) -> None:
        self.binary, self.folder, self.scratch = binary, folder, scratch

    def call(self, *words: object) -> str:
        return subprocess.run(
            [self.binary, *map(str, words), "-q"], stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def bounds(self, name: str, expected: Any, slack: float, *flags: object) -> tuple[bool, str]:
        found = json.loads(self.call("info", self.folder / name, "--json", *flags))["bounds"]
        off = np.abs(np.subtract(found, expected)).max() / np.abs(expected).max()
        return off <= slack, f"bounds off by {off:.1e} of the largest"

    def shadow(self, low: Array, high: Array, objects: str) -> tuple[Array, float]:
        """The shadow of `objects` on a square under that box, and the square's area."""
        (x, _, z), side = (low + high) / 2, (high - low)[[0, 2]].max()
        stage = FROM_ABOVE.format(
            x=x, z=z, side=side, ground=2 * side, floor=low[1] - side / 4, under=low[1] - side / 2
        )
        (self.scratch / "scene.toml").write_text(stage + objects)
        out = self.scratch / "shadow.exr"
        self.call("render", self.scratch / "scene.toml", "-o", out, "--pass=shadow", "--spp=128")
        return read_exr(out)[..., 1], side * side

    def texture(self, name: str, mean_alpha: float) -> tuple[bool, str]:
        card = f'[[object]]\nshape = "quad"\nmaterial = "card"\n[material.card]\ntexture = {json.dumps(str(self.folder / name))}\n'
        found = 1 - self.shadow(np.array([-0.5, 0, -0.5]), np.array([0.5, 0, 0.5]), card)[0].mean()
        return abs(found - mean_alpha) <= 0.002, f"mean alpha {found:.4f} for {mean_alpha}"

    def volume(self, name: str, grids: list[Any]) -> Iterator[tuple[bool, str]]:
        """The optical depth of a thin absorber, summed over the ground, is its integral."""
        grids = [grid for grid in grids if grid["name"] == "density"]
        corners, integral = np.array([grid["bounds"] for grid in grids]), sum(grid["integral"] for grid in grids)
        low, high = corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)
        yield self.bounds(name, [low, high], 1e-5)
        free_path = 2 * max(grid["max"] for grid in grids) * (high - low)[1] / 4
        keys = f"scattering = 0, attenuation_color = {np.exp(-1)}, attenuation_distance = {free_path}"
        smoke = f"[[object]]\nmesh = {json.dumps(str(self.folder / name))}\noverride.density = {{ {keys} }}\n"
        passed, area = self.shadow(low, high, smoke)
        found = -np.log(passed).mean() * area * free_path
        yield abs(found / integral - 1) <= 0.01, f"integral {found:.5g} for {integral:.5g}"

    def all(self) -> Iterator[tuple[str, tuple[bool, str]]]:
        rest, other = (json.loads((self.folder / name).read_text()) for name in ("expected.json", "other.json"))
        for name, known in (rest | other["disputed"]).items():
            if "bounds" in known:
                yield name, self.bounds(name, known["bounds"], 1e-5)
        for name, poses in other["animated"].items():
            for pose in poses:
                yield f"{name} at {pose['seconds']}", self.bounds(name, pose["bounds"], 1e-4, "--at", pose["seconds"])
        for name, known in other["textures"].items():
            if "#" not in name:
                yield name, self.texture(name, known["mean_alpha"])
        for name, grids in other["vdb"].items():
            yield from ((name, result) for result in self.volume(name, grids))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        passes = []
        for name, (holds, figures) in Checker(sys.argv[1], Path(sys.argv[2]).resolve(), Path(scratch)).all():
            print(f"{'ok  ' if holds else 'FAIL'}  {name}: {figures}", flush=True)
            passes.append(holds)
    print(f"{sum(passes)} of {len(passes)} pass")
    sys.exit(not all(passes))


if __name__ == "__main__":
    main()
