#!/usr/bin/env python3
"""Checks each preset against its running engine: agreement.py BINARY [PRESET…] [--quick] [--table FILE.md]

A case is one light, one kind of caster and one setting. It passes when the preset's `error` is within 10% of the
engine's, and the mean FLIP between their shadow passes is under 0.02. `shadowref engines` says what is installed.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR

HERE = Path(__file__).resolve().parent
MAX_GAP, MAX_FLIP = 0.1, 0.02
LIGHTS = {
    "sun": "direction = [0.45, -1, -0.15]",
    "spot": "position = [-0.3, 4.2, 0.5]\ndirection = [0.06, -1, -0.1]\nouter_angle = 50\ninner_angle = 45\nradius = 0.03",
    "point": "position = [-0.2, 2.9, 0.4]\nradius = 0.03",
}
# The column and row of each caster's quarter of the image.
CASTERS = {"opaque": (0, 0), "masked": (1, 0), "blended": (0, 1), "glass": (1, 1)}
# The defaults, and two other settings.
SETTINGS = {
    "threejs": ["", "resolution=2048,kernel=5,normal_offset=0.02", "resolution=256,filter=hard,extent=14"],
    "threejs-webgpu": ["", "resolution=2048,kernel=5,normal_offset=0.02", "resolution=256,filter=hard,extent=14"],
    "babylon": ["", "resolution=512,filter=pcf,blended=dither", "cascades=3,distance=20,filter=pcf,kernel=3"],
    "playcanvas": ["", "resolution=2048,kernel=5,cascades=3,distance=20", "lamp_resolution=1024,filter=hard"],
    "filament": ["", "resolution=256,normal_offset=2", "resolution=512,cascades=3,distance=20"],
    "godot": ["", "resolution=512,lamp_resolution=512,filter=hard", "cascades=2,distance=30,kernel=7"],
    "bevy": ["", "resolution=512,lamp_resolution=256,filter=hard", "cascades=2,distance=30"],
    "eevee": [""],
}
IN_CI = ["threejs", "babylon", "playcanvas", "filament", "godot"]
SHIPPED = ["tree", "window", "courtyard"]


@dataclass
class Case:
    name: str
    preset_error: float
    live_error: float
    flip: float

    @property
    def gap(self) -> float:
        return abs(self.preset_error / self.live_error - 1)

    @property
    def passes(self) -> bool:
        return self.gap <= MAX_GAP and self.flip < MAX_FLIP


class Bench:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder

    def run(self, *words: str | Path) -> str:
        done = subprocess.run([self.binary, *words, "--quiet"], capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def scene(self, light: str) -> Path:
        text = (HERE / "casters.toml").read_text().replace('"../', f'"{HERE.as_posix()}/../')
        path = self.folder / f"{light}.toml"
        path.write_text(f'{text}\n[[light]]\ntype = "{light}"\nintensity = 20\n{LIGHTS[light]}\n')
        return path

    def render(self, scene: Path, method: str, spp: int) -> Path:
        out = self.folder / (re.sub(r"\W", "-", f"{scene.stem} {method}") + ".exr")
        if not out.exists():
            self.run("render", scene, "--pass", "shadow", "-m", method, "--size", "320x180", f"--spp={spp}", "-o", out)
        return out

    def cases(self, scene: Path, preset: str, setting: str, casters: dict[str, Any]) -> Iterator[Case]:
        """A caster with no quarter stands for the whole image."""
        truth = self.render(scene, "reference", 256)
        passes = [self.render(scene, f"{preset}:{live}{setting}".rstrip(":,"), 4) for live in ("", "live=true,")]
        images = ["--image", f"preset={passes[0]}", "--image", f"live={passes[1]}", "--reference", str(truth)]
        for caster, quarter in casters.items():
            region = [f"--region={50 * quarter[0]}%,{50 * quarter[1]}%,50%,50%"] if quarter else []
            scores = self.run("compare", scene, *images, *region, "--size=320x180", "-o", self.folder / "out", "--json")
            error = {method["name"]: method["error"] for method in json.loads(scores)["methods"]}
            flip = json.loads(self.run("diff", *(crop(path, quarter) for path in passes), "--json"))["flip"]
            yield Case(f"{preset} {scene.stem} {caster} {setting}", error["preset"], error["live"], flip)


def crop(path: Path, quarter: tuple[int, int] | None) -> Path:
    if quarter is None:
        return path
    with OpenEXR.File(str(path), separate_channels=True) as file:
        pixels = np.stack([file.channels()[name].pixels for name in "RGB"], axis=-1)
    np.save(path.with_suffix(".npy"), np.hsplit(np.vsplit(pixels, 2)[quarter[1]], 2)[quarter[0]])
    return path.with_suffix(".npy")


def report(cases: Iterator[Case]) -> Iterator[Case]:
    for case in cases:
        figures = f"error {case.preset_error:.3f} against {case.live_error:.3f}, FLIP {case.flip:.4f}"
        print(f"{'ok  ' if case.passes else 'FAIL'}  {case.name.strip()}: {figures}", flush=True)
        yield case


def write_table(bench: Bench, results: dict[str, list[Case]], document: Path) -> None:
    versions = {it["preset"]: it["version"] for it in json.loads(bench.run("engines", "--json"))["engines"]}
    rows = []
    for preset, cases in results.items():
        scenes = [HERE.parents[1] / "scenes" / f"{name}.toml" for name in SHIPPED]
        shipped = [case for scene in scenes for case in report(bench.cases(scene, preset, "", {"all": None}))]
        cells = [f"`{preset}`", versions[preset], *(f"{it.live_error:.3f} ({it.preset_error:.3f})" for it in shipped)]
        cells += [f"{sum(case.passes for case in cases)} of {len(cases)}"]
        cells += [f"{max(case.gap for case in cases):.1%}", f"{max(case.flip for case in cases):.3f}"]
        rows.append((sum(case.live_error for case in shipped), cells))
    head = ["Engine", "Version", *(f"`{name}`" for name in SHIPPED), "Cases that agree", "Worst gap", "Worst FLIP"]
    lines = [f"| {' | '.join(cells)} |\n" for cells in [head, ["---"] * len(head), *(row[1] for row in sorted(rows))]]
    text, count = re.subn(r"(?m)^\| Engine \| Version .*\n(\|.*\n)*", "".join(lines), document.read_text())
    document.write_text(text if count else text + "".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("presets", nargs="*", help=f"any of {', '.join(SETTINGS)} (default: {', '.join(IN_CI)})")
    parser.add_argument("--quick", action="store_true", help="take one setting under each light")
    parser.add_argument("--table", type=Path, help="also score the shipped scenes, and renew the table in this file")
    parser.add_argument("--keep", type=Path, help="keep the images in this folder, and reuse those that are there")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary.resolve(), args.keep or Path(scratch))
        bench.folder.mkdir(parents=True, exist_ok=True)
        results: dict[str, list[Case]] = {}
        for preset in args.presets or IN_CI:
            every = [(light, setting) for setting in SETTINGS[preset] for light in LIGHTS]
            for light, setting in zip(LIGHTS, SETTINGS[preset]) if args.quick else every:
                results.setdefault(preset, []).extend(report(bench.cases(bench.scene(light), preset, setting, CASTERS)))
        if args.table:
            write_table(bench, results, args.table)
    passed = [case.passes for cases in results.values() for case in cases]
    print(f"{sum(passed)} of {len(passed)} agree")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
