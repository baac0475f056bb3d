#!/usr/bin/env python3
"""Checks the reference on views whose every pixel has one known value: values.py BINARY [CASE…] [--cases DIR]

A case passes when the image's mean and its median pixel are both near that value, the spread of its pixels is what
its `stderr` channels state, and it is not far noisier than the samples allow. `index.json` gives each value's source.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from run import Failed, read_exr, require


def check(binary: str, folder: Path, name: str, case: dict[str, Any]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out.exr"
        words: list[str | Path] = [
            binary,
            "render",
            folder / f"{name}.toml",
            "-o",
            out,
            "--pass",
            case["pass"],
            "--spp",
            "1024",
        ]
        done = subprocess.run(words, capture_output=True, text=True, timeout=600, check=False)
        require(done.returncode == 0, f"exit {done.returncode}: {' '.join(done.stderr.split())[-160:]}")
        pixels, stated = read_exr(out, ("G",)), np.sqrt((read_exr(out, ("stderr.G",)) ** 2).mean())
    value, slack, spread = case["value"], case["slack"], pixels.std()
    figures = f"mean {pixels.mean():.4f}, median {np.median(pixels):.4f} for {value:.4f}; spread {spread:.4f}, stated {stated:.4f}"
    require(abs(pixels.mean() - value) <= slack and abs(np.median(pixels) - value) <= 2 * slack, figures)
    require(case.get("uneven") or spread <= 1.5 * stated + 0.002, figures + ": the error bars are too small")
    require(stated <= 0.05, figures + ": too noisy")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--cases", type=Path, default=Path(__file__).resolve().parent / "values")
    args = parser.parse_intermixed_args()
    cases = json.loads((args.cases / "index.json").read_text())
    names, failed = args.names or list(cases), []
    for name in names:
        try:
            print(f"ok    {name}: {check(args.binary, args.cases, name, cases[name])}", flush=True)
        except (Failed, subprocess.TimeoutExpired) as error:
            failed.append(name)
            print(f"FAIL  {name}: {error}", flush=True)
    print(f"{len(names) - len(failed)} of {len(names)} pass", *failed)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
