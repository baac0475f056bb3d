#!/usr/bin/env python3
"""Checks poses, textures, volumes and lights against other readers' answers: formats.py BINARY DIR

DIR holds third-party files, with `expected.json` and `other.json`. See validation/README.md.
"""

import json
import struct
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
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
TREE = "../gltf/Tree/tree.glb"
# FBX has nowhere to store the GLB's alpha cutoff.
TREE_EXPORTS = {"usd/tree.usdz": "", "fbx/tree.fbx": "override.mat_leaves_1.alpha_cutoff = 0.3"}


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

    def shadow(self, low: Array, high: Array, objects: str, seed: int = 0) -> tuple[Array, float]:
        """The shadow of `objects` on a square under that box, and the square's area."""
        (x, _, z), side = (low + high) / 2, (high - low)[[0, 2]].max()
        stage = FROM_ABOVE.format(
            x=x, z=z, side=side, ground=2 * side, floor=low[1] - side / 4, under=low[1] - side / 2
        )
        (self.scratch / "scene.toml").write_text(stage + objects)
        out = self.scratch / "shadow.exr"
        self.call("render", self.scratch / "scene.toml", "-o", out, "--pass=shadow", "--spp=128", f"--seed={seed}")
        return read_exr(out)[..., 1], side * side

    def image_file(self, name: str) -> Path:
        """`model.glb#images/0` is written out from its model."""
        model, _, index = name.partition("#images/")
        if not index:
            return self.folder / name
        glb, file = (self.folder / model).read_bytes(), self.scratch / "embedded.ktx2"
        (length,) = struct.unpack_from("<I", glb, 12)
        document = json.loads(glb[20 : 20 + length])
        view = document["bufferViews"][document["images"][int(index)]["bufferView"]]
        file.write_bytes(glb[28 + length + view.get("byteOffset", 0) :][: view["byteLength"]])
        return file

    def texture(self, name: str, mean_alpha: float) -> tuple[bool, str]:
        card = f'[[object]]\nshape = "quad"\nmaterial = "card"\n[material.card]\ntexture = {json.dumps(str(self.image_file(name)))}\n'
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

    def light(self, keys: str) -> tuple[Any, Array]:
        """What `info` says of the light that `keys` give, and its irradiance on a floor 1 m under the origin."""
        scene, out = self.scratch / "scene.toml", self.scratch / "floor.exr"
        stage = FROM_ABOVE.format(x=0, z=0, side=1e-3, ground=1, floor=-0.5, under=-1)
        stage = "".join(line for line in stage.splitlines(keepends=True) if not line.startswith("light"))
        scene.write_text(f'{stage}material = "white"\n[material.white]\n{keys}')
        self.call("render", scene, "-o", out, "--size=16x16", "--spp=256")
        return json.loads(self.call("info", scene, "--json"))["light_details"][0], np.pi * read_exr(out)[..., :3]

    def profile(self, name: str, known: Any) -> tuple[bool, str]:
        keys = f'type = "point"\nposition = [0, 0, 0]\nintensity = 1\nies = {json.dumps(str(self.folder / name))}'
        light, irradiance = self.light(f"[[light]]\n{keys}")
        found = np.array([light["ies_peak"], irradiance.mean()])
        holds = np.allclose(found, [known["peak_candela"], known["down_candela"]], rtol=0.01)
        return holds, f"peak and downward candela {found.round(1)}"

    def sky(self, name: str, known: Any) -> tuple[bool, str]:
        """The stored sun includes the sky within 3°, and moves by up to 4% with that radius."""
        sun, irradiance = self.light(f"[sky]\nsun = true\nmap = {json.dumps(str(self.folder / name))}")
        off, upward = np.linalg.norm(np.subtract(sun["direction"], known["direction"])), (irradiance @ LUMINANCE).mean()
        shares = sun["intensity"] / known["sun_irradiance"], upward / known["up_irradiance"]
        holds = off < 0.002 and abs(shares[0] - 1) <= 0.04 and abs(shares[1] - 1) <= 0.01
        return bool(holds), f"sun off by {np.degrees(off):.3f}°; sun × {shares[0]:.3f}, whole sky × {shares[1]:.3f}"

    def same_tree(self, name: str, keys: str, bounds: Any) -> tuple[bool, str]:
        """Its shadow may differ from the GLB's as much as that does between seeds, with 10% for the spread of that."""
        low, high = np.array(bounds)

        def shadow(model: Path, keys: str, seed: int) -> Array:
            return self.shadow(low, high, f"[[object]]\nmesh = {json.dumps(str(model))}\n{keys}", seed)[0]

        first, second = (shadow(self.folder / TREE, "", seed) for seed in (1, 2))
        noise, off = (np.sqrt(np.mean((other - first) ** 2)) for other in (second, shadow(self.folder / name, keys, 2)))
        return off <= 1.1 * noise, f"RMS difference from the GLB {off:.4f}, and between seeds {noise:.4f}"

    def all(self) -> Iterator[tuple[str, tuple[bool, str]]]:
        rest, other = (json.loads((self.folder / name).read_text()) for name in ("expected.json", "other.json"))
        for name, known in (rest | other["disputed"]).items():
            if "bounds" in known:
                yield name, self.bounds(name, known["bounds"], 1e-5)
        for name, poses in other["animated"].items():
            for pose in poses:
                yield f"{name} at {pose['seconds']}", self.bounds(name, pose["bounds"], 1e-4, "--at", pose["seconds"])
        for name, known in other["textures"].items():
            yield name, self.texture(name, known["mean_alpha"])
        for name, grids in other["vdb"].items():
            yield from ((name, result) for result in self.volume(name, grids))
        yield from ((name, self.profile(name, known)) for name, known in other["ies"].items())
        yield from ((name, self.sky(name, known)) for name, known in other["hdri"].items())
        for name, keys in TREE_EXPORTS.items():
            yield name, self.same_tree(name, keys, rest[name]["bounds"])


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
