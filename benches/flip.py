"""Times `shadowref diff` against NVIDIA's flip-evaluator on a 1920x1080 pair, as PNG and as EXR.

    pip install flip-evaluator numpy OpenEXR pillow
    python benches/flip.py target/release/shadowref

The two take turns, and each reads both files. shadowref's time is that of its whole process, which also works out
SSIM and the other metrics; flip-evaluator's is one call, with Python already started and no colour map made.
The images differ at every pixel, so that shadowref can skip nothing.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import flip_evaluator
import numpy as np
import OpenEXR
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.float32]

WIDTH, HEIGHT = 1920, 1080
AGREEMENT = 5e-4


def generate() -> tuple[Pixels, Pixels]:
    """Dappled coloured light with a few bright spots, and a shifted, tinted, noisy copy."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    waves = [np.sin(x / (23 + 9 * c) + 3 * np.sin(y / 71)) * np.cos(y / (31 - 7 * c)) for c in range(3)]
    dapple = 0.5 + 0.45 * np.stack(waves, axis=-1)
    reference = dapple**2 + 30 * dapple**40
    noise = np.random.default_rng(1).normal(1, 0.05, reference.shape)
    test = np.roll(reference, 2, axis=1) * noise * [1.05, 1, 0.9]
    return reference.astype(np.float32), test.astype(np.float32)


def save(path: Path, pixels: Pixels) -> None:
    if path.suffix == ".png":
        Image.fromarray((pixels.clip(0, 1) ** (1 / 2.2) * 255).round().astype(np.uint8)).save(path)
    else:
        OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, {"RGB": pixels}).write(str(path))


def race(binary: Path, paths: list[Path], dynamic_range: str, rounds: int) -> bool:
    """Prints the median times and their ratio. Returns whether the two agree on the mean."""
    ours, theirs = [], []
    for _ in range(rounds):
        start = time.perf_counter()
        printed = subprocess.run([binary, "diff", *paths, "--json"], check=True, capture_output=True).stdout
        middle = time.perf_counter()
        errors = flip_evaluator.evaluate(*map(str, paths), dynamic_range, applyMagma=False)[0]
        ours.append(middle - start)
        theirs.append(time.perf_counter() - middle)
    our_flip, their_flip = json.loads(printed)["flip"], float(errors.mean(dtype=np.float64))
    our_time, their_time = statistics.median(ours), statistics.median(theirs)
    print(
        f"{dynamic_range}: shadowref {our_time:.3f} s, flip-evaluator {their_time:.3f} s, "
        f"ratio {their_time / our_time:.1f}x; flip {our_flip:.6f} and {their_flip:.6f}"
    )
    return bool(abs(our_flip - their_flip) <= AGREEMENT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path, help="a release build of shadowref")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    pair = generate()
    agreed = []
    with tempfile.TemporaryDirectory() as folder:
        for dynamic_range, extension in ("LDR", "png"), ("HDR", "exr"):
            paths = [Path(folder, f"{name}.{extension}") for name in ("reference", "test")]
            for path, pixels in zip(paths, pair, strict=True):
                save(path, pixels)
            agreed.append(race(args.binary.resolve(), paths, dynamic_range, args.rounds))
    if not all(agreed):
        print(f"the means differ by more than {AGREEMENT}", file=sys.stderr)
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
