"""How time and memory grow with the job, and with cores. Linux only; run it on an idle machine.

usage: scaling.py SHADOWREF [SCENE…]

With scenes, it gives each one's gain from a second thread and its serial share. Without, it makes
scenes with ten times the triangles, pixels, layers and lights, and gives their cost over the usual.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STAGE = """format = 1
camera = { position = [0, 5, 7], look_at = [0, 0.5, 0], fov = 40 }
material.floor.color = 0.7
material.leaf.alpha = 0.5
material.filter = { transmission = 1, ior = 1, color = [0.99, 0.98, 0.97] }
[[object]]
shape = "quad"
material = "floor"
scale = 30
"""
USUAL = {"triangles": 100_000, "pixels": 320 * 180, "layers": 10, "lights": 10}


def write_scene(folder: Path, triangles: int, layers: int, lights: int) -> Path:
    """Leaves of the same area in all, under filters and a ring of bulbs."""
    rng, size = random.Random(1), 3 / triangles**0.5
    with open(folder / "leaves.obj", "w") as model:
        for _ in range(triangles):
            x, y, z = rng.uniform(-2, 2), rng.uniform(0.5, 1.5), rng.uniform(-2, 2)
            model.write(f"v {x:.5f} {y:.5f} {z:.5f}\nv {x + size:.5f} {y:.5f} {z:.5f}\n")
            model.write(f"v {x:.5f} {y + size:.5f} {z + size:.5f}\nf -3 -2 -1\n")
    text = STAGE + '[[object]]\nmesh = "leaves.obj"\nmaterial = "leaf"\n'
    for layer in range(layers):
        text += f'[[object]]\nshape = "quad"\nmaterial = "filter"\nscale = 3\nposition = [0, {2 + layer / layers}, 0]\n'
    for light in range(lights):
        text += f'[[light]]\ntype = "point"\nposition = [{4 * light / lights - 2}, 6, 0]\nintensity = {60 / lights}\n'
    (folder / "scene.toml").write_text(text)
    return folder / "scene.toml"


def start(binary: str, scene: Path, folder: Path, flags: str) -> subprocess.Popen[bytes]:
    command = [binary, "render", str(scene), "-q", "-o", str(folder / "out.exr"), *flags.split()]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


def usage(process: subprocess.Popen[bytes]) -> tuple[float, float]:
    """Its processor seconds and peak memory, once it has ended."""
    _, status, used = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit("a render failed")
    return used.ru_utime + used.ru_stime, used.ru_maxrss


def growth(binary: str, folder: Path) -> None:
    def cost(job: dict[str, int]) -> tuple[float, float]:
        scene, height = (
            write_scene(folder, job["triangles"], job["layers"], job["lights"]),
            (job["pixels"] * 9 / 16) ** 0.5,
        )
        return usage(start(binary, scene, folder, f"--spp 8 --size {round(height * 16 / 9)}x{round(height)}"))

    seconds, memory = cost(USUAL)
    for name, count in USUAL.items():
        more_seconds, more_memory = cost(USUAL | {name: 10 * count})
        print(
            f"{10 * count} {name}: time × {more_seconds / seconds:.1f}, memory × {more_memory / memory:.1f}", flush=True
        )


def wall_seconds(binary: str, scene: Path, folder: Path, threads: int) -> float:
    """With both cores busy, since those of a shared or hyperthreaded machine slow each other."""
    began, flags = time.perf_counter(), f"--spp 16 --threads {threads}"
    for process in [start(binary, scene, folder, flags) for _ in range(2 // threads)]:
        usage(process)
    return time.perf_counter() - began


def serial_share(binary: str, scene: Path, folder: Path) -> float:
    """The time for which at most one of 64 threads has work, over the time of all the work."""
    process, serial, last = start(binary, scene, folder, "--spp 64 --threads 64"), 0.0, time.perf_counter()
    while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        time.sleep(0.001)
        runnable, now = int(Path("/proc/loadavg").read_text().split()[3].split("/")[0]), time.perf_counter()
        # One of them is this script.
        serial, last = serial + (now - last) * (runnable <= 2), now
    return serial / usage(process)[0]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    binary, scenes = sys.argv[1], [Path(name) for name in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not scenes:
            growth(binary, folder)
        for scene in scenes:
            gains = [wall_seconds(binary, scene, folder, 1) / wall_seconds(binary, scene, folder, 2) for _ in range(3)]
            share = serial_share(binary, scene, folder)
            print(f"{scene.stem}: two threads × {statistics.median(gains):.2f}, serial share {share:.1%}", flush=True)


if __name__ == "__main__":
    main()
