"""Renders a race scene with Blender's Cycles (pip install bpy): RGB, with every biased shortcut off."""

import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import OpenEXR
import scenefile
from mathutils import Matrix
from numpy.typing import ArrayLike
from scenefile import Array, Table


def rgba(color: Any) -> tuple[float, ...]:
    return (*np.broadcast_to(color, 3), 1)


def material(mat: Table, folder: Path) -> Any:
    made = bpy.data.materials.new("material")
    made.use_nodes = True
    tree = made.node_tree
    tree.nodes.clear()

    def connect(value: Any, socket: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        else:
            socket.default_value = value

    def node(kind: str, *in_order: Any, **by_name: Any) -> Any:
        new = tree.nodes.new("ShaderNode" + kind)
        for key, value in [*enumerate(in_order), *by_name.items()]:
            connect(value, new.inputs[key])
        return new

    def shader(kind: str, *in_order: Any, **by_name: Any) -> Any:
        return node(kind, *in_order, **by_name).outputs[0]

    color = rgba(mat["color"])
    if mat["transmission"] == 0:
        surface = shader("BsdfDiffuse", Color=color)
    elif mat["ior"] == 1:
        surface = shader("BsdfTransparent", Color=color)
    else:
        surface = shader("BsdfGlass", Color=color, Roughness=0, IOR=mat["ior"])
    if "texture" in mat:
        texture = node("TexImage")
        texture.image = bpy.data.images.load(str(folder / mat["texture"]))
        surface = shader("MixShader", texture.outputs["Alpha"], shader("BsdfTransparent"), surface)
    if mat["scattering"]:
        sigma = -np.log(mat["attenuation_color"]) / mat["attenuation_distance"]
        absorb = shader("VolumeAbsorption", Color=rgba(1 - sigma / sigma.max()), Density=sigma.max())
        scatter = shader("VolumeScatter", Color=rgba(1), Density=mat["scattering"], Anisotropy=mat["anisotropy"])
        node("OutputMaterial", Volume=shader("AddShader", absorb, scatter))
        made.cycles.homogeneous_volume = True
    else:
        node("OutputMaterial", Surface=surface)
    return made


def place(data: Any, position: ArrayLike = (0, 0, 0), forward: ArrayLike | None = None) -> Any:
    obj = bpy.data.objects.new("object", data)
    bpy.context.scene.collection.objects.link(obj)
    if forward is not None:
        right, up, forward = scenefile.frame(forward, [0, 1, 0])
        obj.rotation_euler = Matrix(np.array([right, up, -forward]).T.tolist()).to_euler()
    obj.location = position
    return obj


def build(scene: Table) -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    stage, camera = bpy.context.scene, scene["camera"]
    for obj in scene["object"]:
        mesh = bpy.data.meshes.new("mesh")
        mesh.from_pydata(obj["v"].tolist(), [], obj["f"].tolist())
        mesh.shade_flat()
        if obj["uv"] is not None:
            mesh.uv_layers.new().data.foreach_set("uv", obj["uv"][obj["f"]].ravel())
        mesh.materials.append(material(obj["mat"], scene["dir"]))
        place(mesh)
    for light in scene["light"]:
        lamp = bpy.data.lights.new("light", light["type"].upper())
        if light["type"] == "sun":
            lamp.energy, lamp.angle = light["intensity"], np.radians(light["angle"])
        else:
            lamp.energy, lamp.shadow_soft_size, lamp.use_soft_falloff = (
                4 * np.pi * light["intensity"],
                light.get("radius", 0),
                False,
            )
        place(lamp, light.get("position", (0, 0, 0)), light.get("direction"))
    stage.world = bpy.data.worlds.new("sky")
    stage.world.color = [scene.get("sky", {}).get("intensity", 0)] * 3
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit = "VERTICAL"
    lens.angle_y = np.radians(camera["fov"])
    stage.camera = place(lens, camera["position"], np.subtract(camera["look_at"], camera["position"]))
    stage.render.engine, stage.render.use_persistent_data = "CYCLES", True
    stage.render.resolution_x, stage.render.resolution_y = camera["size"]
    stage.render.image_settings.file_format, stage.render.filepath = "OPEN_EXR", str(scene["dir"] / "cycles.exr")
    settings = {
        "use_denoising": False,
        "use_adaptive_sampling": False,
        "sample_clamp_indirect": 0,
        "blur_glossy": 0,
        "pixel_filter_type": "BOX",
        "light_sampling_threshold": 0,
        "use_light_tree": len(scene["light"]) > 4,
    }
    for kind in ("max", "diffuse", "glossy", "transmission", "volume", "transparent_max"):
        settings[f"{kind}_bounces"] = 256
    for key, value in settings.items():
        setattr(stage.cycles, key, value)
    return stage


def render(stage: Any, spp: int, seed: int) -> tuple[Array, float]:
    """The image and the seconds that it took; the scene stays loaded between calls."""
    stage.cycles.samples, stage.cycles.seed = spp, seed
    stage.update_tag()
    start = time.perf_counter()
    bpy.ops.render.render(write_still=True)
    seconds = time.perf_counter() - start
    channels = OpenEXR.File(stage.render.filepath, separate_channels=True).channels()
    return np.dstack([channels[name].pixels for name in "RGB"]), seconds
