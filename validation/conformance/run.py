#!/usr/bin/env python3
"""Checks a shadowref binary against answers that come from outside it.

usage: run.py BINARY [GROUP or CASE…] [--files DIR]    needs: pip install -r requirements.txt

Groups of images: direct, maps, methods, transport. Other checks: stderr, threads, metrics, and with --files
also files and spectra.
An image passes when no 4×4 block is off by more than `worst` (relative where the truth is above 1)
and no channel's mean is off by more than `bias`. Only pixels with A = 1 in the truth are checked.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray

Array = NDArray[Any]

HERE = Path(__file__).resolve().parent
THIRD_PARTY_GROUPS = ("files", "spectra")
FILTER = """format = 1
camera = {{ position = [0, 0.01, 0], look_at = [0, 0, 0], up = [0, 0, -1], ortho_height = 0.5, size = [4, 4] }}
light = [{{ type = "sun", direction = [0, -1, 0], angle = 0, intensity = 1, color = {{ spectrum = {band} }} }}]
material.filter = {{ transmission = 1, ior = 1, color = {{ spectrum = {file} }} }}
object = [{{ shape = "quad", scale = 9 }}, {{ shape = "quad", material = "filter", position = [0, 1, 0] }}]
"""


class Failed(Exception):
    """A check did not hold; the message has its figures."""


def require(holds: object, figures: str) -> str:
    if not holds:
        raise Failed(figures)
    return figures


def read_exr(path: Path, names: Sequence[str] = ("R", "G", "B")) -> Array:
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    require(set(names) <= set(channels), f"{path.name} has the channels {sorted(channels)}, not {names}")
    return np.dstack([channels[name].pixels for name in names]).astype(float)


def write_exr(path: Path, rgb: Array) -> None:
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, {"RGB": np.ascontiguousarray(rgb, np.float32)}).write(str(path))


def blocks(image: Array) -> Array:
    height, width = image.shape[:2]
    return image.reshape(height // 4, 4, width // 4, 4, -1).sum((1, 3))


def errors(image: Array, truth: Array) -> tuple[float, tuple[int, int], float]:
    """The worst block's error, that block's corner, and the worst channel's bias."""
    expected, scored = truth[..., :3], truth[..., 3:]
    count = blocks(scored)
    off, level = (blocks(x * scored) / np.maximum(count, 1) for x in (image - expected, expected))
    error = (np.abs(off) / np.maximum(1, np.abs(level).max(2, keepdims=True)) * (count >= 8)).max(2)
    y, x = np.unravel_index(error.argmax(), error.shape)
    return error.max(), (4 * int(x), 4 * int(y)), np.abs(((image - expected) * scored).sum((0, 1)) / scored.sum()).max()


class Checks:
    def __init__(self, binary: str, cases: Path, scratch: Path) -> None:
        self.binary, self.cases, self.scratch = binary, cases, scratch
        self.index = json.loads((cases / "index.json").read_text())

    def call(self, *words: object) -> str:
        done = subprocess.run([self.binary, *map(str, words)], capture_output=True, text=True, timeout=600, check=False)
        require(done.returncode == 0, f"exit {done.returncode}: {' '.join(done.stderr.split())[-200:]}")
        return done.stdout

    def render(self, name: str, *flags: object) -> Path:
        case, out = self.index[name], self.scratch / "out.exr"
        out.unlink(missing_ok=True)
        self.call(
            "render", self.cases / f"{name}.toml", "-o", out, "--pass", case["pass"], "--method", case["method"], *flags
        )
        return out

    def image(self, name: str) -> str:
        case, truth = self.index[name], read_exr(self.cases / f"{name}.exr", "RGBA")
        image = read_exr(self.render(name, "--spp", case["spp"]))
        require(image.shape == truth[..., :3].shape, f"size {image.shape}, not {truth[..., :3].shape}")
        require(np.isfinite(image).all(), "NaN or infinite pixels")
        worst, where, bias = errors(image, truth)
        return require(
            worst <= case["worst"] and bias <= case["bias"],
            f"worst {worst:.4f} of {case['worst']} at {where}, bias {bias:.4f} of {case['bias']}",
        )

    def stderr(self, name: str) -> str:
        """The stated standard error against the real spread between seeds."""
        names = ("R", "G", "B", "stderr.R", "stderr.G", "stderr.B")
        runs = np.array([read_exr(self.render(name, "--spp", 256, "--seed", seed), names) for seed in range(1, 7)])
        real, stated = runs[..., :3].var(0, ddof=1).mean(), (runs[..., 3:] ** 2).mean()
        require(real > 0, "--seed changes nothing")
        ratio = np.sqrt(stated / real)
        return require(0.8 <= ratio <= 1.5, f"stated / real error {ratio:.2f}, of 0.8 to 1.5")

    def threads(self, name: str) -> str:
        one, many = (read_exr(self.render(name, "--spp", 32, "--threads", n)) for n in (1, 5))
        return require(
            np.array_equal(one, many), f"{np.count_nonzero(one != many)} values differ between 1 and 5 threads"
        )

    def metrics(self, kind: str) -> str:
        """`diff` against NVIDIA's FLIP and scikit-image's SSIM."""
        import flip_evaluator
        from PIL import Image
        from scipy import ndimage
        from skimage.metrics import structural_similarity

        clean = ndimage.zoom(read_exr(self.cases / "room.exr").clip(0), (3, 3, 1), order=1) * (
            1 if kind == "png" else 9
        )
        noise = np.random.default_rng(1).normal(1, 0.08, clean.shape)
        pair = [clean, (np.roll(clean, 2, axis=1) * noise * [1.1, 1, 0.85]).clip(0)]
        paths = [self.scratch / f"{name}.{kind}" for name in "ab"]
        expected = {}
        if kind == "png":
            pair = [(image.clip(0, 1) ** 0.45 * 255).round() / 255 for image in pair]
            expected["ssim"] = structural_similarity(
                *pair, channel_axis=2, data_range=1, gaussian_weights=True, sigma=1.5, use_sample_covariance=False
            )
        for image, path in zip(pair, paths, strict=True):
            if kind == "png":
                Image.fromarray((image * 255).round().astype(np.uint8)).save(path)
            else:
                write_exr(path, image)
        expected["flip"] = flip_evaluator.evaluate(*map(str, paths), "LDR" if kind == "png" else "HDR")[1]
        expected["rmse"] = np.sqrt(np.mean((pair[0] - pair[1]) ** 2))
        got = json.loads(self.call("diff", *paths, "--json"))
        return require(
            all(abs(got[key] - value) <= 5e-4 for key, value in expected.items()),
            ", ".join(f"{key} {got[key]:.5f} for {value:.5f}" for key, value in expected.items()),
        )

    def model(self, path: Path, expected: dict[str, Any]) -> str:
        """A file from a real exporter loads whole and renders."""
        info = json.loads(self.call("info", path, "--json"))
        require(
            info["triangles"] == expected["triangles"], f"{info['triangles']} triangles, not {expected['triangles']}"
        )
        if "bounds" in expected:
            slack = 2e-3 * np.ptp(expected["bounds"], axis=0).max()
            require(
                np.allclose(info["bounds"], expected["bounds"], 0, slack),
                f"bounds {info['bounds']}, not {expected['bounds']}",
            )
        self.call("render", path, "-o", self.scratch / "model.exr", "--spp", 4, "--size", "64x48")
        image = read_exr(self.scratch / "model.exr")
        return require(
            np.isfinite(image).all() and image.std() > 0, f"{info['triangles']} triangles, spread {image.std():.3g}"
        )

    def spectrum(self, path: Path, expected: dict[str, float]) -> str:
        """A measured filter, under light of nearly one wavelength, passes what its file says."""
        scene, out, got = self.scratch / "filter.toml", self.scratch / "filter.exr", {}
        for nm, channel in zip((450, 550, 650), "BGR", strict=True):
            scene.write_text(FILTER.format(band=[[nm - 2, 0], [nm, 1], [nm + 2, 0]], file=json.dumps(str(path))))
            self.call("render", scene, "-o", out, "--pass", "shadow", "--spp", 1024)
            got[str(nm)] = round(float(read_exr(out, channel).mean()), 4)
        return require(all(abs(got[nm] - expected[nm]) <= 0.02 for nm in got), f"{got} for {expected}")

    def all(self, files: Path | None) -> Iterator[tuple[str, str, Callable[[], str]]]:
        """(group, name, check) for everything."""
        for name, case in self.index.items():
            yield case["group"], name, partial(self.image, name)
        for name in ("sun_penumbra", "gem_point_light", "room"):
            yield "stderr", f"stderr:{name}", partial(self.stderr, name)
        for name in ("rect_penumbra", "gem_point_light", "smoke", "method_colored"):
            yield "threads", f"threads:{name}", partial(self.threads, name)
        yield "methods", "threads:method_stochastic", partial(self.threads, "method_stochastic")
        for kind in ("png", "exr"):
            yield "metrics", f"metrics:{kind}", partial(self.metrics, kind)
        if files is None:
            return
        for name, expected in json.loads((files / "expected.json").read_text()).items():
            yield "files", name, partial(self.model, files / name, expected)
        spectra = files / "spectra/expected.json"
        for name, expected in json.loads(spectra.read_text() if spectra.exists() else "{}").items():
            yield "spectra", name, partial(self.spectrum, files / "spectra" / name, expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("only", nargs="*", help="groups or cases to run (default: all)")
    parser.add_argument("--cases", type=Path, default=HERE / "cases")
    parser.add_argument(
        "--files", type=Path, metavar="DIR", help="a folder of third-party files; see validation/README.md"
    )
    args = parser.parse_intermixed_args()
    ran, failed = 0, []
    with tempfile.TemporaryDirectory() as scratch:
        for group, name, check in Checks(args.binary, args.cases, Path(scratch)).all(
            args.files and args.files.resolve()
        ):
            if args.only and not {group, name} & set(args.only):
                continue
            ran += 1
            try:
                print(f"ok    {name}: {check()}", flush=True)
            except (Failed, OSError, KeyError, ValueError, RuntimeError, subprocess.TimeoutExpired) as why:
                failed.append(name)
                print(f"FAIL  {name}: {why}", flush=True)
    skipped = [group for group in THIRD_PARTY_GROUPS if not args.files and (not args.only or group in args.only)]
    for group in skipped:
        print(f"skip  {group}: it needs third-party files, which --files DIR names")
    print(f"{ran - len(failed)} of {ran} pass", *failed)
    sys.exit(bool(failed) or not (ran or skipped))


if __name__ == "__main__":
    main()
