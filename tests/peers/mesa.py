"""Draws one scene's shadow maps with Mesa's software OpenGL, and counts the texels in which ours differ.

usage: mesa.py SHADOWREF        needs: libosmesa6, and numpy, OpenEXR and pillow
"""

import ctypes
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float64]

SIDE = 1024
MOST_THAT_MAY_DIFFER = 0.001
# The biases that move vertices are ours to apply, so they are left out; the rasteriser's own are compared.
METHOD = f"urp:glass=colored,resolution={SIDE},distance=fitted,depth_bias=0,normal_bias=0,mips=off,snap=false"
SCENE = """format = 1
camera = { position = [0, 9, 0], look_at = [0, 0, 0], up = [0, 0, -1], ortho_height = 6, size = [64, 64] }
[[light]]
type = "sun"
direction = [0.4, -1, 0.25]
intensity = 3
[[light]]
type = "spot"
position = [0.3, 3.2, 0.2]
direction = [0, -1, 0.1]
inner_angle = 40
outer_angle = 55
intensity = 20
"""

GL_TRIANGLES, GL_GEQUAL, GL_GREATER, GL_ZERO, GL_SRC_COLOR = 0x4, 0x206, 0x204, 0, 0x300
GL_DEPTH_TEST, GL_ALPHA_TEST, GL_DITHER, GL_BLEND, GL_TEXTURE_2D = 0xB71, 0xBC0, 0xBD0, 0xBE2, 0xDE1
GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_PROJECTION, GL_DEPTH_COMPONENT = 0x1401, 0x1403, 0x1701, 0x1902
GL_RGBA, GL_RENDERER, GL_VERSION, GL_LINEAR, GL_TEXTURE_MIN_FILTER = 0x1908, 0x1F01, 0x1F02, 0x2601, 0x2801
GL_POLYGON_OFFSET_FILL, GL_COLOR_AND_DEPTH = 0x8037, 0x4100


@dataclass
class Part:
    """Triangles in one material: a pane if it has a tint, else opaque or cut out by the leaf texture."""

    triangles: Floats
    tint: tuple[float, float, float] | None = None
    masked: bool = False


UVS = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)]


def make_parts() -> list[Part]:
    random = np.random.default_rng(1)

    def scatter(count: int, size: float) -> Floats:
        centres = random.uniform([-2.5, 0.5, -2.5], [2.5, 2.2, 2.5], (count, 1, 3))
        return np.round(centres + random.uniform(-size, size, (count, 3, 3)), 4)

    floor = np.array([[[-50, 0, -50], [-50, 0, 50], [50, 0, 50]], [[-50, 0, -50], [50, 0, 50], [50, 0, -50]]], float)
    # Whole 8-bit codes, since a driver may round a fragment before it blends it.
    tints = [(r / 255, g / 255, b / 255) for r, g, b in [(230, 77, 51), (77, 204, 102), (64, 115, 242)]]
    panes = [Part(scatter(40, 0.45), tint) for tint in tints]
    return [
        Part(floor),
        Part(scatter(150, 0.4)),
        Part(scatter(3000, 0.03)),
        Part(scatter(60, 0.45), masked=True),
        *panes,
    ]


def make_leaf() -> NDArray[np.uint8]:
    y, x = np.mgrid[:64, :64] / 64 * 4 * np.pi
    leaf = np.full((64, 64, 4), 255, np.uint8)
    leaf[..., 3] = 127.5 + 127 * np.sin(x + 0.3) * np.cos(y + 0.2)
    return leaf


def write_scene(folder: Path, parts: list[Part]) -> None:
    Image.fromarray(make_leaf()).save(folder / "leaf.png")
    scene = SCENE
    for number, part in enumerate(parts):
        lines = [f"v {x} {y} {z}" for x, y, z in part.triangles.reshape(-1, 3)] + [f"vt {u} {1 - v}" for u, v in UVS]
        lines += [f"f {3 * i + 1}/1 {3 * i + 2}/2 {3 * i + 3}/3" for i in range(len(part.triangles))]
        (folder / f"{number}.obj").write_text("\n".join(lines))
        scene += f'[[object]]\nmesh = "{number}.obj"\nmaterial = "m{number}"\n[material.m{number}]\n'
        scene += f"transmission = 1\ncolor = {list(part.tint)}\n" if part.tint else ""
        scene += 'texture = "leaf.png"\nalpha_cutoff = 0.5\n' if part.masked else ""
    (folder / "scene.toml").write_text(scene)


def matrix(info: dict[str, Any]) -> Floats:
    """From the world to OpenGL's clip space, with the map's top row first and its near plane at depth 1."""
    view = np.eye(4)
    view[:3, :3] = info["axes"]
    view[:3, 3] = -view[:3, :3] @ info["origin"]
    near, far, scale = info["near"], info["far"], 2 / info["width"]
    w = np.array([0, 0, 1, 0] if info["perspective"] else [0, 0, 0, 1])
    depth = np.array([0, 0, -1, far]) * (near if info["perspective"] else 1) / (far - near)
    return np.array([[scale, 0, 0, 0], [0, scale, 0, 0], 2 * depth - w, w]) @ view


class Mesa:
    def __init__(self) -> None:
        self.gl = gl = ctypes.CDLL("libOSMesa.so.8")
        gl.OSMesaCreateContextExt.restype = ctypes.c_void_p
        gl.glGetString.restype = ctypes.c_char_p
        self.context = ctypes.c_void_p(gl.OSMesaCreateContextExt(GL_RGBA, 16, 0, 0, None))
        self.target = np.zeros((SIDE, SIDE, 4), np.uint8)
        if not gl.OSMesaMakeCurrent(self.context, self.target.ctypes, GL_UNSIGNED_BYTE, SIDE, SIDE):
            sys.exit("Mesa gave no context")
        gl.glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 64, 64, 0, GL_RGBA, GL_UNSIGNED_BYTE, make_leaf().ctypes)
        gl.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR)
        gl.glAlphaFunc(GL_GEQUAL, ctypes.c_float(0.5))
        gl.glBlendFunc(GL_ZERO, GL_SRC_COLOR)
        gl.glDepthFunc(GL_GREATER)
        # OpenGL leaves the unit to the driver, and llvmpipe's is two steps of the depth format.
        gl.glPolygonOffset(ctypes.c_float(-2.5), ctypes.c_float(-0.5))
        gl.glEnable(GL_POLYGON_OFFSET_FILL)
        gl.glDisable(GL_DITHER)
        gl.glClearDepth(ctypes.c_double(0))
        gl.glClearColor(*[ctypes.c_float(1)] * 4)

    def name(self) -> str:
        return ", ".join(self.gl.glGetString(which).decode() for which in (GL_RENDERER, GL_VERSION))

    def draw(self, parts: list[Part], info: dict[str, Any]) -> tuple[Floats, Floats]:
        """The 16-bit depths and the 8-bit colours of one map."""
        gl, side = self.gl, info["resolution"]
        gl.glViewport(0, 0, side, side)
        gl.glColorMask(1, 1, 1, 1)
        gl.glClear(GL_COLOR_AND_DEPTH)
        gl.glMatrixMode(GL_PROJECTION)
        gl.glLoadMatrixd(matrix(info).T.copy().ctypes)
        for part in parts:
            self.draw_part(part)
        depth, color = np.zeros((side, side), np.uint16), np.zeros((side, side, 4), np.uint8)
        gl.glReadPixels(0, 0, side, side, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, depth.ctypes)
        gl.glReadPixels(0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, color.ctypes)
        return depth.astype(float), color[..., :3].astype(float)

    def draw_part(self, part: Part) -> None:
        gl, blends = self.gl, part.tint is not None
        switches = {GL_BLEND: blends, GL_DEPTH_TEST: not blends, GL_TEXTURE_2D: part.masked, GL_ALPHA_TEST: part.masked}
        for switch, on in switches.items():
            (gl.glEnable if on else gl.glDisable)(switch)
        gl.glColorMask(*[int(blends)] * 4)
        gl.glColor3d(*map(ctypes.c_double, part.tint or (1, 1, 1)))
        gl.glBegin(GL_TRIANGLES)
        for triangle in part.triangles:
            for corner, uv in zip(triangle, UVS, strict=True):
                gl.glTexCoord2d(*map(ctypes.c_double, uv))
                gl.glVertex3d(*map(ctypes.c_double, corner))
        gl.glEnd()


def read_exr(path: Path, steps: int) -> Floats:
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return np.round(np.dstack([channels[name].pixels for name in "RGB"]).astype(float) * steps)


def main() -> int:
    binary = str(Path(sys.argv[1]).resolve())
    mesa, parts, worst = Mesa(), make_parts(), 0.0
    print(mesa.name())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_scene(folder, parts)
        command = [binary, "maps", "scene.toml", "--method", METHOD, "--format", "exr", "--json"]
        shown = json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)
        for info in shown["maps"]:
            depth, color = mesa.draw(parts, info)
            depth_gap = abs(read_exr(folder / "maps" / f"{info['name']}-depth.exr", 65535)[..., 0] - depth)
            color_gap = abs(read_exr(folder / "maps" / f"{info['name']}-transmittance.exr", 255) - color).max(axis=2)
            for kind, gap in [("depth", depth_gap), ("colour", color_gap)]:
                at_all, by_more = float((gap > 0).mean()), float((gap > 1).mean())
                worst = max(worst, by_more)
                print(f"{info['name']} {kind}: {at_all:.4%} of texels differ, {by_more:.4%} by more than one step")
    return int(worst > MOST_THAT_MAY_DIFFER)


if __name__ == "__main__":
    sys.exit(main())
