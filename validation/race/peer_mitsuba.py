"""Renders a scene file's beauty pass with Mitsuba 3 (pip install mitsuba), spectrally."""

import time
from pathlib import Path
from typing import Any, cast

import mitsuba as mi
import numpy as np
import scenefile
from scenefile import Array, Table

NM = np.arange(360.0, 831.0, 5.0)
SUN_DISTANCE = 10_000  # metres: far enough that its light does not fall off across a scene


def sampled(color: Any, folder: Path) -> Array:
    """A colour's values at NM."""
    rows = scenefile.table(color, folder)
    if rows is not None:
        return np.interp(NM, rows[:, 0], rows[:, 1])
    if np.isscalar(color):
        return np.full_like(NM, color)
    values = []
    with mi.variant_context("scalar_spectral"):
        texture, hit = mi.load_dict({"type": "rgb", "value": color}), mi.SurfaceInteraction3f()
        for nm in NM:
            hit.wavelengths = cast(Any, [nm] * 4)
            values.append(texture.eval(hit)[0])
    return np.array(values)


def tabulated(values: Array) -> Table:
    return {
        "type": "regular",
        "wavelength_min": NM[0],
        "wavelength_max": NM[-1],
        "values": ", ".join(f"{v:.7g}" for v in values),
    }


def spectrum(color: Any, folder: Path) -> Table:
    if isinstance(color, dict):
        return tabulated(sampled(color, folder))
    return {"type": "rgb", "value": color} if isinstance(color, list) else {"type": "uniform", "value": float(color)}


def bsdf(mat: Table, folder: Path) -> Table:
    color = spectrum(mat["color"], folder)
    alpha: Any = float(mat["alpha"])
    surface: Table
    if "texture" in mat:
        pixels = np.array(mi.Bitmap(str(folder / mat["texture"]))).astype(np.float32) / 255
        alpha = {"type": "bitmap", "raw": True, "bitmap": mi.Bitmap(pixels[::-1, :, 3:].copy() * alpha)}
    if mat["transmission"] == 0:
        surface = {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": color}}
    elif not mat["thin"] and mat["ior"] == 1:
        surface = {"type": "null"}
    else:
        surface = {
            "type": "thindielectric" if mat["thin"] else "dielectric",
            "specular_transmittance": color,
            "int_ior": max(float(mat["ior"]), 1.00001),
            "ext_ior": 1.0,
        }
    return surface if alpha == 1.0 else {"type": "mask", "opacity": alpha, "bsdf": surface}


def medium(mat: Table, folder: Path) -> Table:
    absorption = -np.log(np.maximum(sampled(mat["attenuation_color"], folder), 1e-9)) / mat["attenuation_distance"]
    scattering = np.maximum(sampled(mat["scattering"], folder), 1e-9)  # Mitsuba refuses an all-zero spectrum
    extinction = np.maximum(absorption + scattering, 1e-6)
    return {
        "type": "homogeneous",
        "sigma_t": tabulated(extinction),
        "albedo": tabulated(scattering / extinction),
        "phase": {"type": "hg", "g": float(mat["anisotropy"])},
    }


def mesh(name: str, obj: Table, folder: Path) -> Any:
    props = mi.Properties()
    props["bsdf"] = mi.load_dict(bsdf(obj["mat"], folder))
    props["face_normals"] = True
    if obj["mat"]["attenuation_color"] != 1 or obj["mat"]["scattering"]:
        props["interior"] = mi.load_dict(medium(obj["mat"], folder))
    shape = mi.Mesh(name, len(obj["v"]), len(obj["f"]), props=props, has_vertex_texcoords=obj["uv"] is not None)
    buffers = mi.traverse(shape)
    buffers["vertex_positions"] = obj["v"].astype(np.float32).ravel()
    buffers["faces"] = obj["f"].astype(np.uint32).ravel()
    if obj["uv"] is not None:
        buffers["vertex_texcoords"] = obj["uv"].astype(np.float32).ravel()
    buffers.update()
    return shape


def emitter(light: Table) -> Table:
    """White lights only. A soft sun is a far sphere, which Mitsuba samples by its cone."""
    power = float(light["intensity"])

    def white(scale: float) -> Table:
        return {"type": "d65", "scale": float(scale)}

    def glowing(shape: Table, radiance: float) -> Table:
        black = {"type": "diffuse", "reflectance": {"type": "uniform", "value": 0.0}}
        return shape | {"bsdf": black, "emitter": {"type": "area", "radiance": white(radiance)}}

    if light["type"] == "sun":
        way, sine = scenefile.unit(light["direction"]), np.sin(np.radians(light.get("angle", 0.53) / 2))
        if sine == 0:
            return {"type": "directional", "direction": way.tolist(), "irradiance": white(power)}
        ball = {"type": "sphere", "center": (-SUN_DISTANCE * way).tolist(), "radius": float(SUN_DISTANCE * sine)}
        return glowing(ball, power / (np.pi * sine**2))
    if light["type"] == "point":
        radius = float(light.get("radius", 0))
        if radius == 0:
            return {"type": "point", "position": light["position"], "intensity": white(power)}
        return glowing({"type": "sphere", "center": light["position"], "radius": radius}, power / (np.pi * radius**2))
    target = np.add(light["position"], light["direction"]).tolist()
    place = mi.ScalarTransform4f().look_at(light["position"], target, light["up"])
    return glowing({"type": "rectangle", "to_world": place.scale([*np.divide(light["size"], 2).tolist(), 1])}, power)


def sensor(camera: Table) -> Table:
    place = mi.ScalarTransform4f().look_at(camera["position"], camera["look_at"], camera.get("up", [0, 1, 0]))
    width, height = camera["size"]
    film = {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}}
    common = {"film": film, "near_clip": 1e-4}
    if "fov" in camera:
        return common | {"type": "perspective", "fov": float(camera["fov"]), "fov_axis": "y", "to_world": place}
    half = camera["ortho_height"] / 2 * width / height
    return common | {"type": "orthographic", "to_world": place.scale([half, half, 1])}


def build(
    scene: Table, integrator: str, variant: str = "llvm_ad_spectral", sampler: str = "multijitter", **options: Any
) -> Any:
    mi.set_variant(variant)
    parts = {
        "type": "scene",
        "integrator": {"type": integrator, "max_depth": -1} | options,
        "sensor": sensor(scene["camera"]) | {"sampler": {"type": sampler}},
    }
    parts |= {f"light{i}": emitter(light) for i, light in enumerate(scene.get("light", []))}
    parts |= {f"object{i}": mesh(f"object{i}", obj, scene["dir"]) for i, obj in enumerate(scene["object"])}
    if "sky" in scene:
        parts["sky"] = {"type": "constant", "radiance": {"type": "d65", "scale": float(scene["sky"]["intensity"])}}
    return mi.load_dict(parts)


def render(built: Any, spp: int, seed: int) -> tuple[Array, float]:
    """The image and the seconds that it took, without loading."""
    start = time.perf_counter()
    image = np.array(mi.render(built, spp=spp, seed=cast(Any, seed)))
    return image[..., :3], time.perf_counter() - start
