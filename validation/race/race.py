#!/usr/bin/env python3
"""Races a shadowref binary against Mitsuba 3 and Cycles: same scene, same cores, about the same time.

usage: race.py BINARY [SCENE…] [--seconds 3] [--need RATIO] [--files DIR] ("-" for BINARY races the peers alone)
       A SCENE is a name from scenes.py, or a 320×240 .toml that keeps to the keys that those use.
needs: Python 3.11, pip install -r requirements.txt, and Debian's libllvm19 libxi6 libxkbcommon0 libxrender1
       libxxf86vm1 libxfixes3 libsm6 libgl1

Efficiency is 1 / (pixel variance between seeds × seconds), so twice the efficiency is the same noise in half
the time. The peers are timed warm, without loading; the binary is timed as a whole process. A result counts
only if its mean image is within 3% of Mitsuba's.
"""

import argparse
import glob
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import OpenEXR
import scenefile
from scenefile import Array, Table

import scenes

# Mitsuba's best integrator and sampler, where they are not `volpath` and `ldsampler`. Its mean image is the check on
# the others. Its light tracer needs independent samples: with `ldsampler` its own image is off by a third in places.
MITSUBA = {
    "caustic": ("ptracer", "independent"),
    "fog": ("volpathmis", "ldsampler"),
    "haze": ("volpathmis", "ldsampler"),
}
SEEDS = 4


def measure(render: Callable[[int, int], tuple[Array, float]], seconds: float) -> Table:
    """Images of about `seconds` each, at a power-of-two spp; their median time; that spp."""
    render(1, 0)
    spp = 4
    while render(spp, 0)[1] * 1.4 < seconds:
        spp *= 2
    images, times = zip(*(render(spp, seed) for seed in range(1, SEEDS + 1)), strict=True)
    return {"images": np.array(images, float), "seconds": np.median(times), "spp": spp}


def render_with_binary(binary: str, path: Path, spp: int, seed: int) -> tuple[Array, float]:
    out, start = path.with_suffix(".exr"), time.perf_counter()
    subprocess.run(
        [binary, "render", path, "-o", out, "--spp", str(spp), "--seed", str(seed)], check=True, capture_output=True
    )
    seconds = time.perf_counter() - start
    channels = OpenEXR.File(str(out), separate_channels=True).channels()
    return np.dstack([channels[name].pixels for name in "RGB"]), seconds


def run_peer(peer: str, path: Path, seconds: float) -> Table:
    """Each peer gets a process of its own: their bundled libraries clash."""
    found = glob.glob("/usr/lib/*/libLLVM-19.so")
    llvm = {"DRJIT_LIBLLVM_PATH": found[-1]} if found else {}
    command = [sys.executable, __file__, "--peer", peer, str(path), str(seconds)]
    subprocess.run(command, env=llvm | os.environ, stdout=subprocess.DEVNULL, check=True)
    return dict(np.load(path.with_suffix(".npz")))


def be_peer(peer: str, scene: str, seconds: str) -> None:
    module, path = importlib.import_module(f"peer_{peer}"), Path(scene)
    integrator, sampler = MITSUBA.get(path.stem.split("-")[0], ("volpath", "ldsampler"))
    options = {"integrator": integrator, "sampler": sampler} if peer == "mitsuba" else {}
    built = module.build(scenefile.load(path), **options)
    np.savez(path.with_suffix(".npz"), **measure(partial(module.render, built), float(seconds)))


def disagreement(images: Array, truth: Array) -> float:
    """The worst relative gap between 40×40 block means, beyond their noise."""
    a, b = (x.reshape(SEEDS, 6, 40, 8, 40, 3).mean((2, 4)) for x in (images, truth))
    noise = sum(np.sqrt(x.var(0, ddof=1).reshape(6, 40, 8, 40, 3).mean((1, 3)) / SEEDS) / 40 for x in (images, truth))
    return ((np.abs(a.mean(0) - b.mean(0)) - 5 * noise).clip(0) / (b.mean((0, 3))[..., None] + 0.02)).max()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("scenes", nargs="*", default=scenes.NAMES)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--need", type=float, default=0, help="fail below this ratio to the better peer")
    scenes.add_options(parser)
    parser.add_argument("--keep", type=Path, help="a folder for each renderer's mean image")
    args = parser.parse_intermixed_args()
    ratios = {}
    for name in args.scenes:
        with tempfile.TemporaryDirectory() as folder:
            path = scenes.write(name, Path(folder), args.layout, args.files) if name in scenes.NAMES else Path(name)
            if path is None:
                continue
            name = path.stem
            runs = {peer: run_peer(peer, path, args.seconds) for peer in ("mitsuba", "cycles")}
            if args.binary != "-":
                runs["shadowref"] = measure(partial(render_with_binary, args.binary, path), args.seconds)
        for who, run in runs.items():
            variance = run["images"].var(0, ddof=1).mean()
            run["efficiency"], run["off"] = (
                1 / (variance * run["seconds"]),
                disagreement(run["images"], runs["mitsuba"]["images"]),
            )
            print(
                f"{name:8} {who:10} {run['spp']:5} spp {run['seconds']:5.2f} s  noise {np.sqrt(variance):.4f}  "
                f"efficiency {run['efficiency']:9.1f}  off Mitsuba's image by {run['off']:.1%}",
                flush=True,
            )
            if args.keep:
                np.save(args.keep / f"{name}.{who}.npy", run["images"].mean(0))
        if ours := runs.pop("shadowref", None):
            counts = ours["off"] <= 0.03 and np.isfinite(ours["efficiency"])
            ratios[name] = ours["efficiency"] / max(run["efficiency"] for run in runs.values()) if counts else 0
    print(
        "ratio to the better peer (0: wrong image):", ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
    )
    sys.exit(any(ratio < args.need for ratio in ratios.values()))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        be_peer(*sys.argv[2:])
    else:
        main()
