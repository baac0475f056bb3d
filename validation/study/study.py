"""Scores every method and engine on the shipped scenes, and writes docs/study.md and its figures.

usage: study.py SHADOWREF [FOLDER]

FOLDER (default target/study) keeps each result and report. Delete it to measure again.
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

from measure import ROOT, SIZE, SPP, Result, Runner, Shot

SCENES = [
    Shot(name) for name in ["tree", "window", "filters", "glassware", "prism", "smoke", "pool", "courtyard", "cloister"]
]
CASTERS = {
    "Foliage": Shot("cloister", "foliage"),
    "Glass": Shot("cloister", "glass"),
    "Smoke": Shot("smoke"),
    "Water": Shot("pool"),
}
# Each device's `tune --target`, and the stock preset that it is compared with.
DEVICES = {"phone": ("mobile", "urp-mobile"), "desktop": ("desktop", "urp-pc")}
STRAIGHT = "reference:refraction=false"
ARTEFACTS = ["acne", "leak", "detached", "tint", "stepped"]
# A cheaper setting is advised if its error is within this factor of the least.
NEARLY_BEST = 1.1


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|" + "-|" * len(header), *lines[1:]])


def by_name(result: Result) -> dict[str, Result]:
    return {method["name"]: method for method in result["methods"]}


def memory(method: Result) -> str:
    size = method["cost"]["bytes"]
    return f"{size / 2**10:.0f} KiB" if size < 2**20 else f"{round(size / 2**20, 1):g} MiB"


def advised(front: list[Result]) -> Result:
    least = min(method["error"] for method in front)
    return min((one for one in front if one["error"] <= NEARLY_BEST * least), key=lambda one: one["cost"]["bytes"])


def advice(runner: Runner, caster: str, shot: Shot) -> str:
    baseline = runner.compare(shot, "stock", [STRAIGHT, *(preset for _, preset in DEVICES.values())])
    stock, rows, sentences, panels = by_name(baseline), [], [], []
    for device, (target, preset) in DEVICES.items():
        tuned = advised(runner.tune(shot, target)["methods"])
        choice = tuned if NEARLY_BEST * tuned["error"] < stock[preset]["error"] else stock[preset]
        for role, method in (f"{device}, stock", stock[preset]), (f"{device}, **advised**", choice):
            worst, cost = max(ARTEFACTS, key=method["artefacts"].get), method["cost"]
            share = method["artefacts"][worst]
            figures = [f"{method['error']:.3f}", f"{worst} {share:.1%}" if share >= 0.0005 else "none", memory(method)]
            work = (
                f"rays: {cost['rays_per_pixel']:.3g}"
                if cost["rays_per_pixel"]
                else f"taps: {cost['taps_per_pixel']:.3g}"
            )
            rows.append([role, f"`{method['name']}`", *figures, work])
        family, gain = choice["name"].split(":")[0], 1 - choice["error"] / stock[preset]["error"]
        sentences.append(
            f"On a {device}, use `{family}`: its error is {gain:.0%} below `{preset}`'s."
            if choice is tuned
            else f"On a {device}, keep `{preset}`: `tune` found nothing clearly more accurate within the budget."
        )
        panels += ["--method", choice["name"], "--label", f"{device}:{family}"]
    straight, noise = stock[STRAIGHT]["error"], baseline["noise_floor"]
    if straight > 2 * noise:
        sentences.append(
            f"Exact straight rays still have an error of {straight:.3f}, against a noise floor of {noise:.3f}. That part is"
            " refracted, mirrored or scattered light, which no method here renders."
        )
    image = f"figures/study-{caster.lower()}.png"
    layout = ["--show", "beauty,error,scores", "--beauty-tone-map", "aces", "--width", "1400", "-o", f"docs/{image}"]
    stock_panel = ["--method", DEVICES["phone"][1], "--label", f"stock:{DEVICES['phone'][1]}"]
    runner.run("figure", *shot.arguments, "--reference", runner.reference(shot), *stock_panel, *panels, *layout)
    view = f"`scenes/{shot.scene}.toml`" + ("" if shot.camera == "scene" else f", view `{shot.camera}`")
    rows_table = table(["Device", "`--method`", "`error`", "Main artefact", "Memory", "Per pixel"], rows)
    picture = f"![{caster}: the reference, a stock preset and the two advised settings]({image})"
    return "\n\n".join([f"### {caster}", "\n".join([f"Measured on {view}.", *sentences]), picture, rows_table])


def errors(names: list[str], results: list[dict[str, Result]]) -> str:
    least = [min(result[name]["error"] for name in names if name in result) for result in results]

    def cell(method: Result | None, best: float) -> str:
        text = f"{method['error']:.2f}" if method else "–"
        return f"**{text}**" if text == f"{best:.2f}" else text

    rows = ([f"`{name}`", *(cell(one.get(name), best) for one, best in zip(results, least))] for name in names)
    return table(["`--method`", *(shot.name for shot in SCENES)], rows)


def artefacts_and_costs(names: list[str], results: list[dict[str, Result]]) -> str:
    def row(name: str) -> list[str]:
        found = [result[name]["artefacts"] for result in results if name in result]
        shares = [f"{mean(one[kind] for one in found):.2%}" if found else "–" for kind in ARTEFACTS]
        modelled = results[-1][name.removesuffix(":live=true")]
        cost = modelled["cost"]
        counts = [str(cost["passes"]), f"{cost['taps_per_pixel']:.3g}", f"{cost['rays_per_pixel']:.3g}"]
        return [f"`{name}`", *shares, memory(modelled), *counts]

    return table(["`--method`", *ARTEFACTS, "Memory", "Passes", "Taps", "Rays"], map(row, names))


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    runner = Runner(Path(sys.argv[1]).resolve(), Path(sys.argv[2] if sys.argv[2:] else ROOT / "target/study").resolve())
    runner.folder.mkdir(parents=True, exist_ok=True)
    listing, engines = (
        json.loads(runner.run("methods", "--json")),
        json.loads(runner.run("engines", "--json"))["engines"],
    )
    methods, presets = ([entry["name"] for entry in listing[kind]] for kind in ("methods", "presets"))
    versions = {engine["preset"]: engine["version"] for engine in engines if engine["found"]}
    results, floors = [], []
    for shot in SCENES:
        rasterised = runner.compare(shot, "methods", methods + presets)
        results.append(by_name(rasterised))
        floors.append(rasterised["noise_floor"])
        for engine in versions:
            if result := runner.live(shot, engine):
                results[-1][f"{engine}:live=true"] = result
    presets = [f"{preset}:live=true" if preset in versions else preset for preset in presets]
    page = (
        (Path(__file__).parent / "template.md")
        .read_text()
        .format(
            size=SIZE.replace("x", "×"),
            spp=SPP,
            nearly_best=NEARLY_BEST - 1,
            noise_floor=max(floors),
            versions=", ".join(f"`{engine}` {version}" for engine, version in versions.items()) or "none",
            advice="\n\n".join(advice(runner, caster, shot) for caster, shot in CASTERS.items()),
            methods=errors(methods, results),
            engines=errors(presets, results),
            costs=artefacts_and_costs(methods + presets, results),
        )
    )
    (ROOT / "docs/study.md").write_text(page)


if __name__ == "__main__":
    main()
