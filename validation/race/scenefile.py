"""Reads the part of the scene format that the race uses into plain arrays, for the peer renderers."""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Table = dict[str, Any]
# Vertices, triangles and texture coordinates.
Mesh = tuple[Array, Array, Array | None]

MATERIAL = {
    "color": 1.0,
    "alpha": 1.0,
    "transmission": 0.0,
    "thin": True,
    "ior": 1.5,
    "attenuation_color": 1.0,
    "attenuation_distance": 1.0,
    "scattering": 0.0,
    "anisotropy": 0.0,
}


def unit(v: ArrayLike) -> Array:
    v = np.asarray(v, float)
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def load(file: Path) -> Table:
    """The TOML as a dict; each object gains `mat` (defaults filled in) and world-space `v`, `f`, `uv`."""
    path = file.resolve()
    scene = tomllib.loads(path.read_text())
    scene["dir"] = path.parent
    for obj in scene.get("object", []):
        named = scene["material"][obj["material"]] if "material" in obj else {"color": 0.8}
        obj["mat"] = MATERIAL | named
        v, obj["f"], obj["uv"] = read_obj(path.parent / obj["mesh"]) if "mesh" in obj else shape(obj["shape"])
        obj["v"] = (v * obj.get("scale", 1)) @ rotation(obj.get("rotate", [0, 0, 0])).T + obj.get("position", 0)
    return scene


def rotation(degrees: ArrayLike) -> Array:
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    return z @ y @ x


def shape(name: str) -> Mesh:
    """Vertices, outward triangles and per-vertex (u, v), with v = 0 on the texture's bottom row as in OBJ."""
    if name == "quad":
        v = np.array([[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1]]) / 2
        return v, np.array([[0, 1, 2], [0, 2, 3]]), np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)
    if name == "box":
        v = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
        sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
        return v, np.array([t for a, b, c, d in sides for t in ((a, b, c), (a, c, d))]), None
    return *sphere(96), None


def sphere(rings: int) -> tuple[Array, Array]:
    """A closed sphere of diameter 1, with about 4 × rings² triangles."""
    around = 2 * rings
    theta, phi = np.meshgrid(np.arange(1, rings) * np.pi / rings, np.arange(around) * np.pi / rings, indexing="ij")
    band = np.stack([np.sin(theta) * np.cos(phi), np.cos(theta), np.sin(theta) * np.sin(phi)], -1).reshape(-1, 3)
    a = np.arange(len(band)).reshape(rings - 1, around)
    b, north, south = np.roll(a, -1, axis=1), np.full(around, len(band)), np.full(around, len(band) + 1)
    faces = [(a[:-1], b[:-1], b[1:]), (a[:-1], b[1:], a[1:]), (north, b[0], a[0]), (south, a[-1], b[-1])]
    return np.vstack([band, [0, 1, 0], [0, -1, 0]]) / 2, np.vstack([np.stack(f, -1).reshape(-1, 3) for f in faces])


def read_obj(path: Path) -> Mesh:
    """Only the plain triangle OBJs that these tools write: `vt` n belongs to `v` n."""
    rows: dict[str, list[list[str]]] = {"v": [], "vt": [], "f": []}
    for line in path.read_text().splitlines():
        key, *words = line.split() or [""]
        if key in rows:
            rows[key].append([w.split("/")[0] for w in words])
    uv = np.array(rows["vt"], float) if rows["vt"] else None
    return np.array(rows["v"], float), np.array(rows["f"], int) - 1, uv


def write_obj(path: Path, v: Array, f: Array, uv: Array | None = None) -> None:
    with open(path, "w") as out:
        np.savetxt(out, v, "v %.6f %.6f %.6f")
        if uv is None:
            np.savetxt(out, f + 1, "f %d %d %d")
        else:
            np.savetxt(out, uv, "vt %g %g")
            np.savetxt(out, np.repeat(f + 1, 2, axis=1), "f %d/%d %d/%d %d/%d")


def table(color: Any, folder: Path) -> Array | None:
    """The (nm, value) rows of a spectral colour; None for a number or RGB."""
    if not isinstance(color, dict):
        return None
    rows = color["spectrum"]
    return np.loadtxt(folder / rows, delimiter=",", skiprows=1) if isinstance(rows, str) else np.array(rows, float)


def frame(forward: ArrayLike, up: ArrayLike) -> tuple[Array, Array, Array]:
    """Unit right, up and forward vectors."""
    forward = unit(forward)
    right = unit(np.cross(forward, np.asarray(up)))
    return right, np.cross(right, forward), forward
