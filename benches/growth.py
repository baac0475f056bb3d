"""How CPU time grows on scenes that are hard in one way. Linux only; run it on an idle machine.

usage: growth.py SHADOWREF

Each figure is the CPU time of the whole process, for the shadow pass at 96×54 and 16 spp on one thread.
"""

import os
import random
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

STAGE = """format = 1
camera = { position = [0, 5, 7], look_at = [0, 0.5, 0], fov = 40, size = [96, 54] }
[material.floor]
color = 0.7
[[object]]
shape = "quad"
material = "floor"
scale = 30
"""
SUN = '[[light]]\ntype = "sun"\ndirection = [0.2, -1, 0.3]\n'
SOLID = "transmission = 1\nthin = false\n"


def placed(shape: str, material: str, scale: float, position: list[float]) -> str:
    return f'[[object]]\nshape = "{shape}"\nmaterial = "{material}"\nscale = {scale}\nposition = {position}\n'


def lamps(count: int, folder: Path) -> str:
    rng, text = random.Random(1), f"[material.glass]\n{SOLID}" + placed("sphere", "glass", 2, [0, 1.2, 0])
    for _ in range(count):
        position = [rng.uniform(-4, 4), rng.uniform(3, 5), rng.uniform(-4, 4)]
        text += f'[[light]]\ntype = "point"\nposition = {position}\nintensity = {50 / count}\n'
    return text


def cards(count: int, folder: Path) -> str:
    sheets = (placed("quad", "card", 4, [0, 0.5 + index / count, 0]) for index in range(count))
    return f"{SUN}[material.card]\nalpha = {1 / count}\n" + "".join(sheets)


def nested_solids(count: int, folder: Path) -> str:
    text = SUN
    for index in range(count):
        text += f"[material.m{index}]\n{SOLID}ior = {1.3 + 0.2 * (index % 2)}\n"
        text += placed("sphere", f"m{index}", 3 - 2.5 * index / count, [0, 1.6, 0])
    return text


def dense_voxel(density: int, folder: Path) -> str:
    values = [0.3] * 32**3
    values[16 * (32 * 32 + 32 + 1)] = max(density, 0.3)
    header = "{'descr': '<f4', 'fortran_order': False, 'shape': (32, 32, 32), }".ljust(117) + "\n"
    (folder / "grid.npy").write_bytes(b"\x93NUMPY\x01\x00\x76\x00" + header.encode() + struct.pack("32768f", *values))
    smoke = f'[material.smoke]\n{SOLID}ior = 1\nscattering = 1\ndensity = {{ file = "grid.npy" }}\n'
    return SUN + smoke + placed("box", "smoke", 3, [0, 1.6, 0])


def tinted_solids(count: int, folder: Path) -> str:
    rng, text = random.Random(1), SUN
    for index in range(count):
        text += f"[material.m{index}]\n{SOLID}attenuation_color = {[rng.uniform(0.1, 1) for _ in range(3)]}\n"
        text += placed("box", f"m{index}", 0.1, [rng.uniform(-3, 3), rng.uniform(0.1, 2), rng.uniform(-3, 3)])
    return text


def cpu_seconds(command: list[str]) -> float:
    """The least of three runs."""
    times = []
    for _ in range(3):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"RAYON_NUM_THREADS": "1"})
        _, status, used = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{command} failed")
        times.append(used.ru_utime + used.ru_stime)
    return min(times)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        binary, scene = sys.argv[1], Path(name) / "scene.toml"

        def render(make: Callable[[int, Path], str], size: int) -> float:
            scene.write_text(STAGE + make(size, scene.parent))
            flags = ["--pass", "shadow", "--spp", "16", "--threads", "1", "-o", f"{name}/out.exr"]
            return cpu_seconds([binary, "render", str(scene), "-q", *flags])

        for make, *sizes in (lamps, 800, 8000), (cards, 800, 8000), (nested_solids, 10, 100), (dense_voxel, 0, 3000):
            small, large = (render(make, size) for size in sizes)
            print(f"{make.__name__}, {sizes[0]} to {sizes[1]}: × {large / small:.1f} ({large:.2f} s)", flush=True)
        rendering = render(tinted_solids, 1000)
        info = cpu_seconds([binary, "info", str(scene), "-q"])
        print(f"info on 1000 tinted solids: {info / rendering:.2f} of a render")


if __name__ == "__main__":
    main()
