"""Runs shadowref for the study. Each result is kept in a folder, so an interrupted study resumes."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SIZE, SPP = "320x180", 256
LIVE_SECONDS = 300

Result = dict[str, Any]


@dataclass(frozen=True)
class Shot:
    scene: str
    camera: str = "scene"

    @property
    def name(self) -> str:
        return self.scene if self.camera == "scene" else f"{self.scene}-{self.camera}"

    @property
    def arguments(self) -> list[str]:
        return [f"scenes/{self.scene}.toml", "--camera", self.camera, "--size", SIZE, "--quiet"]


@dataclass(frozen=True)
class Runner:
    binary: Path
    folder: Path

    def run(self, *arguments: str | Path) -> str:
        return subprocess.run([self.binary, *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout

    def reference(self, shot: Shot) -> Path:
        path = self.folder / f"{shot.name}.exr"
        if not path.exists():
            self.run("render", *shot.arguments, "--pass", "shadow", "--spp", str(SPP), "-o", path)
        return path

    def scored(self, shot: Shot, key: str, command: str, *flags: str | Path) -> Result:
        path = self.folder / f"{shot.name}.{key}.json"
        if not path.exists():
            print(f"{shot.name}: {key}", file=sys.stderr)
            path.write_text(self.run(command, *shot.arguments, "--reference", self.reference(shot), "--json", *flags))
        return json.loads(path.read_text())

    def compare(self, shot: Shot, key: str, methods: list[str]) -> Result:
        flags = [flag for method in methods for flag in ("--method", method)]
        return self.scored(shot, key, "compare", "--out", self.folder / f"{shot.name}.{key}", *flags)

    def live(self, shot: Shot, engine: str) -> Result | None:
        """None if the engine fails or runs out of time. Its error is printed."""
        try:
            methods = self.compare(shot, engine, [f"{engine}:live=true,timeout={LIVE_SECONDS}"])["methods"]
        except subprocess.CalledProcessError:
            (self.folder / f"{shot.name}.{engine}.json").write_text('{"methods": []}')
            return None
        return next(iter(methods), None)

    def tune(self, shot: Shot, target: str) -> Result:
        return self.scored(shot, target, "tune", "--target", target)
