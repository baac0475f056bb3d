"""Writes the race's scenes into a folder."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import scenefile
from numpy.random import Generator
from PIL import Image
from scenefile import Array

STAGE = """format = 1

[camera]
position = {eye}
look_at = {target}
fov = {fov}
size = [320, 240]

[material.floor]
color = 0.7

[[object]]
shape = "quad"
material = "floor"
scale = 30
"""
SUN = """
[sky]
intensity = 0.08

[[light]]
type = "sun"
direction = [0.35, -1, 0.55]
angle = {angle}
intensity = 3.14159
"""


def panes(folder: Path, rng: Generator) -> str:
    """Three layers of tinted filters over some blocks: coloured soft shadows."""
    text = STAGE.format(eye=[1, 4, 8], target=[0, 0.8, 0.5], fov=40) + SUN.format(angle=4)
    for i in range(108):
        layer, x, z = i // 36, i % 6, i // 6 % 6
        color = (0.25 + 0.7 * rng.random(3)).round(2).tolist()
        position = np.round([x - 3 + 0.3 * layer, 1.4 + 0.5 * layer, z - 4 + 0.2 * layer], 2).tolist()
        text += f"\n[material.p{i}]\ntransmission = 1\nior = 1\ncolor = {color}\n"
        text += f'\n[[object]]\nshape = "quad"\nmaterial = "p{i}"\nscale = 0.8\nrotate = [20, 0, 0]\nposition = {position}\n'
    for x in (-2, 0, 2):
        text += f'\n[[object]]\nshape = "box"\nmaterial = "floor"\nscale = 0.7\nposition = [{x}, 0.36, 1]\n'
    return text


def canopy(folder: Path, rng: Generator) -> str:
    """100,000 alpha-textured leaves: deep stacks of partial coverage."""
    count = 100_000
    clumps = rng.normal(0, 1, (60, 3)) * [1.7, 0.5, 1.7] + [-1, 3.6, -2]
    centres = clumps[rng.integers(0, 60, count)] + rng.normal(0, 0.25, (count, 3))
    u = scenefile.unit(rng.normal(0, 1, (count, 3)))
    v = scenefile.unit(np.cross(u, rng.normal(0, 1, (count, 3))))
    corners = np.stack([centres + 0.035 * (a * u + b * v) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))], 1)
    faces = (4 * np.arange(count)[:, None, None] + [[0, 1, 2], [0, 2, 3]]).reshape(-1, 3)
    scenefile.write_obj(
        folder / "canopy.obj", corners.reshape(-1, 3), faces, np.tile([[0, 0], [1, 0], [1, 1], [0, 1]], (count, 1))
    )
    x, y = np.meshgrid(*[np.linspace(-1, 1, 64)] * 2)
    alpha = 0.75 * np.clip((0.8 * (1 - y * y) - np.abs(x)) * 8, 0, 1)
    Image.fromarray((255 * np.dstack([np.ones((64, 64, 3)), alpha])).astype(np.uint8)).save(folder / "leaf.png")
    return (
        STAGE.format(eye=[2, 2.5, 10], target=[0, 1.4, 0], fov=42)
        + SUN.format(angle=2)
        + '\n[material.leaf]\ncolor = [0.15, 0.4, 0.08]\ntexture = "leaf.png"\n'
        + '\n[[object]]\nmesh = "canopy.obj"\nmaterial = "leaf"\n'
    )


def caustic(folder: Path, rng: Generator) -> str:
    """A rippled ball of tinted glass, out of view, under a small bulb."""
    v, f = scenefile.sphere(64)
    scenefile.write_obj(folder / "ball.obj", v * (1 + 0.04 * np.sin(19 * v[:, :1]) * np.sin(23 * v[:, 2:])), f)
    return (
        STAGE.format(eye=[0.8, 1.6, 2.2], target=[0.8, 0, 0.1], fov=40)
        + """
[[light]]
type = "point"
position = [-1.5, 6, 0]
radius = 0.08
intensity = 60

[material.glass]
transmission = 1
thin = false
color = [0.95, 0.8, 0.5]

[[object]]
mesh = "ball.obj"
material = "glass"
scale = 1.2
position = [0, 2.1, 0]
"""
    )


def fog(folder: Path, rng: Generator) -> str:
    """A block of coloured smoke that scatters many times."""
    return (
        STAGE.format(eye=[2, 3, 6], target=[0.3, 0.6, 0.5], fov=35)
        + SUN.format(angle=2)
        + """
[material.smoke]
transmission = 1
thin = false
ior = 1
attenuation_color = [0.9, 0.6, 0.3]
scattering = 1.5
anisotropy = 0.4

[[object]]
shape = "box"
material = "smoke"
scale = [2.4, 1.4, 1.8]
position = [0, 1, 0]
"""
    )


def box(material: str, scale: Any, position: Any) -> str:
    scale, position = (np.round(x, 3).tolist() for x in (scale, position))
    return f'\n[[object]]\nshape = "box"\nmaterial = "{material}"\nscale = {scale}\nposition = {position}\n'


def tinted(name: str, rng: Generator) -> str:
    return f"\n[material.{name}]\ntransmission = 1\nior = 1\ncolor = {(0.25 + 0.7 * rng.random(3)).round(2).tolist()}\n"


def haze(folder: Path, rng: Generator) -> str:
    """The same smoke with things inside it, which throw shafts of shadow."""
    text = fog(folder, rng)
    for _ in range(12):
        text += box("floor", 0.1 + 0.2 * rng.random(3), [0, 1, 0] + (rng.random(3) - 0.5) * [2, 1, 1.4])
    return text


def room(folder: Path, rng: Generator) -> str:
    """A closed room, lit by the sun and sky through one tinted window: most of its light has bounced."""
    text = STAGE.format(eye=[2.4, 1.6, 2.7], target=[-0.3, 0.9, -1], fov=60) + SUN.format(angle=1).replace(
        "0.08", "0.5"
    )
    for scale, position in (
        ([6.4, 0.2, 6.4], [0, 3.1, 0]),
        ([0.2, 3.2, 6.4], [-3.1, 1.5, 0]),
        ([0.2, 3.2, 6.4], [3.1, 1.5, 0]),
        ([6.4, 3.2, 0.2], [0, 1.5, 3.1]),
        ([6.4, 1.1, 0.2], [0, 0.45, -3.1]),
        ([6.4, 0.3, 0.2], [0, 2.95, -3.1]),
        ([1.7, 3.2, 0.19], [-2.35, 1.5, -3.1]),
        ([1.7, 3.2, 0.19], [2.35, 1.5, -3.1]),
    ):
        text += box("floor", scale, position)
    for i in range(15):
        position = np.round([0.6 * (i % 5) - 1.2, 0.6 * (i // 5) + 1.3, -3.1], 2).tolist()
        text += tinted(f"p{i}", rng)
        text += f'\n[[object]]\nshape = "quad"\nmaterial = "p{i}"\nscale = 0.58\nrotate = [90, 0, 0]\nposition = {position}\n'
    for _ in range(5):
        size = 0.3 + 0.6 * rng.random()
        text += box("floor", [size] * 3, [4 * rng.random() - 2.5, size / 2 + 0.01, 3 * rng.random() - 2])
    return text


def lanterns(folder: Path, rng: Generator) -> str:
    """Forty small bulbs, each over a tinted filter, among posts."""
    text = STAGE.format(eye=[0, 7, 11], target=[0, 0, 1], fov=45)
    for i in range(40):
        x, y, z = ((rng.random(3) - [0.5, 0, 0.5]) * [14, 0.8, 12] + [0, 1.2, 0]).round(2).tolist()
        text += f'\n[[light]]\ntype = "point"\nposition = [{x}, {y}, {z}]\nintensity = 1.5\n' + tinted(f"p{i}", rng)
        text += f'\n[[object]]\nshape = "quad"\nmaterial = "p{i}"\nscale = 0.4\nposition = [{x}, {y - 0.25:.2f}, {z}]\n'
        text += box("floor", [0.15, 0.9, 0.15], [x + 0.6, 0.46, z + 0.3])
    return text


def atrium(folder: Path, rng: Generator, files: Path) -> str:
    """Sponza's 262,000 triangles in plain grey from eye height, under a tinted skylight."""
    source = files / "levels/sponza"
    model, data = json.loads((source / "sponza.gltf").read_text()), (source / "sponza.bin").read_bytes()

    def triples(index: int, kind: str) -> Array:
        view = model["bufferViews"][model["accessors"][index]["bufferView"]]
        return np.frombuffer(data[view["byteOffset"] :][: view["byteLength"]], kind).reshape(-1, 3)

    points: list[Array] = []
    faces: list[Array] = []
    for part in (mesh["primitives"][0] for mesh in model["meshes"]):
        faces.append(triples(part["indices"], "<u2").astype(int) + sum(map(len, points)))
        points.append(triples(part["attributes"]["POSITION"], "<f4"))
    scenefile.write_obj(folder / "atrium.obj", np.vstack(points) + [0, 0.05, 0], np.vstack(faces))
    text = STAGE.format(eye=[-7.5, 1.7, -0.3], target=[0, 1, -0.3], fov=60).replace("color = 0.7", "color = 0.5")
    text += SUN.format(angle=1).replace("0.08", "1").replace("0.35, -1, 0.55", "0.2, -1, 0.12")
    for i in range(8):
        text += (
            tinted(f"p{i}", rng)
            + f'\n[[object]]\nshape = "quad"\nmaterial = "p{i}"\nscale = 0.95\nposition = [{i // 2 - 5.5}, 4.5, {i % 2 - 1.1:.1f}]\n'
        )
    return text + '\n[[object]]\nmesh = "atrium.obj"\nmaterial = "floor"\n'


GENERATED = {scene.__name__: scene for scene in (panes, canopy, caustic, fog, haze, room, lanterns)}
NAMES = [*GENERATED, "atrium"]


def write(name: str, folder: Path, seed: int, files: Path | None) -> Path | None:
    """Writes the scene `name`. Returns None, and says so, if it needs third-party `files` and there are none."""
    rng, path = np.random.default_rng(seed), folder / f"{name}.toml"
    if name in GENERATED:
        path.write_text(GENERATED[name](folder, rng))
    elif files:
        path.write_text(atrium(folder, rng, files))
    else:
        print(f"skip {name}: it needs third-party files, which --files DIR names", flush=True)
        return None
    return path


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--layout", type=int, default=1, help="the seed of the scenes' random layout")
    parser.add_argument(
        "--files", type=Path, metavar="DIR", help="a folder of third-party files; see validation/README.md"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    add_options(parser)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in NAMES:
        if path := write(name, args.folder, args.layout, args.files):
            print(path)


if __name__ == "__main__":
    main()
