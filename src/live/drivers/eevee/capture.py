"""Renders a shadowref capture job in EEVEE (Blender 4.2 or later).

blender --background --factory-startup --python capture.py -- JOB.json
python capture.py -- JOB.json, where the `bpy` module is installed
"""

import json
import math
import sys
import traceback
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

SAMPLES = 16


def z_up(v: list[float]) -> Any:
    """A glTF vector in Blender's axes."""
    return Vector((v[0], -v[2], v[1]))


def add_object(data: Any, position: list[float], rotation: Any) -> Any:
    item = bpy.data.objects.new(data.name, data)
    item.matrix_world = Matrix.LocRotScale(z_up(position), rotation, None)
    bpy.context.scene.collection.objects.link(item)
    return item


def set_up_render(job: dict[str, Any]) -> None:
    scene = bpy.context.scene
    render = scene.render
    render.engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    render.resolution_x, render.resolution_y = job["width"], job["height"]
    render.resolution_percentage = 100
    # EEVEE jitters by itself. At this size its Gaussian has the variance of a one-pixel box.
    render.filter_size = 1
    render.image_settings.file_format = "OPEN_EXR"
    render.image_settings.color_mode = "RGB"
    render.image_settings.color_depth = "32"
    render.use_file_extension = False
    scene.eevee.taa_render_samples = SAMPLES
    scene.eevee.shadow_resolution_scale = job["options"].get("resolution_scale", 1)


def add_meshes(path: str) -> None:
    bpy.ops.import_scene.gltf(filepath=path)
    for item in bpy.context.scene.objects:
        item.visible_shadow = item.name.startswith("caster_")
        item.visible_camera = not item.visible_shadow


def add_camera(view: dict[str, Any]) -> None:
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit = "VERTICAL"
    camera.clip_start, camera.clip_end = view["near"], view["far"]
    if view.get("ortho_height"):
        camera.type = "ORTHO"
        camera.ortho_scale = view["ortho_height"]
    else:
        camera.angle_y = math.radians(view["fov"])
    back = -z_up(view["forward"]).normalized()
    right = z_up(view["up"]).cross(back).normalized()
    rotation = Matrix((right, back.cross(right), back)).transposed()
    bpy.context.scene.camera = add_object(camera, view["position"], rotation)


def add_light(source: dict[str, Any], hard: bool) -> None:
    light = bpy.data.lights.new("light", source["type"].upper())
    light.color = source["color"]
    light.specular_factor = 0
    light.use_shadow = source["cast_shadows"]
    if hard:
        light.shadow_filter_radius = 0
    if light.type == "SUN":
        light.energy = source["intensity"]
        light.angle = 0 if hard else math.radians(source["angle"])
    else:
        light.energy = 4 * math.pi * source["intensity"]
        light.shadow_soft_size = 0 if hard else source["radius"]
        if source["range"] is not None:
            light.use_custom_distance = True
            light.cutoff_distance = source["range"]
    if light.type == "SPOT":
        inner, outer = math.radians(source["inner_angle"]), math.radians(source["outer_angle"])
        light.spot_size = 2 * outer
        light.spot_blend = (math.cos(inner) - math.cos(outer)) / (1 - math.cos(outer))
    add_object(light, source["position"], z_up(source["direction"]).to_track_quat("-Z", "Y"))


def render_to(path: str) -> None:
    bpy.context.scene.render.filepath = path
    bpy.ops.render.render(write_still=True)


def capture(job: dict[str, Any]) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    set_up_render(job)
    add_meshes(job["scene"])
    add_camera(job["camera"])
    for light in job["lights"]:
        add_light(light, hard=job["options"]["filter"] == "hard")
    render_to(job["shadowed"])
    for light in bpy.data.lights:
        light.use_shadow = False
    render_to(job["unshadowed"])


if __name__ == "__main__":
    # Blender exits with 0 after an uncaught exception.
    try:
        capture(json.loads(Path(sys.argv[-1]).read_text(encoding="utf-8")))
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        sys.exit(1)
