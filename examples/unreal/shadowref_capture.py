"""Renders a shadowref capture job in the Unreal Engine 5 editor. Untried: it has not been run in Unreal.

Enable the Python Editor Script Plugin. With the job's path in SHADOWREF_JOB:

    UnrealEditor-Cmd PROJECT.uproject -ExecutePythonScript=/path/to/shadowref_capture.py -RenderOffscreen -unattended

The shadows are the project's own, virtual shadow maps or not. Of the job's options, only a hard `filter` is used.
"""

import array
import json
import math
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import unreal

CM = 100
# Virtual shadow maps fill their pages over several frames.
WARM_UP_FRAMES = 16
SHOW_FLAGS_OFF = (
    "AntiAliasing",
    "TemporalAA",
    "EyeAdaptation",
    "Specular",
    "AmbientOcclusion",
    "GlobalIllumination",
    "LumenGlobalIllumination",
    "LumenReflections",
    "ScreenSpaceReflections",
    "ReflectionEnvironment",
    "SkyLighting",
    "Atmosphere",
    "Fog",
)


def vector(v: list[float], scale: float = 1) -> Any:
    """A glTF vector in Unreal's axes."""
    return unreal.Vector(v[0] * scale, v[2] * scale, v[1] * scale)


def spawn(kind: Any, position: list[float], rotation: Any) -> Any:
    actor = unreal.get_editor_subsystem(unreal.EditorActorSubsystem).spawn_actor_from_class(kind, vector(position, CM))
    actor.root_component.set_mobility(unreal.ComponentMobility.MOVABLE)
    actor.set_actor_rotation(rotation, False)
    return actor


def add_meshes(path: str) -> None:
    manager = unreal.InterchangeManager.get_interchange_manager_scripted()
    parameters = unreal.ImportAssetParameters()
    parameters.is_automated = True
    if not manager.import_scene("/Game/Shadowref", manager.create_source_data(path), parameters):
        raise RuntimeError(f"cannot import {path}")
    for actor in unreal.get_editor_subsystem(unreal.EditorActorSubsystem).get_all_level_actors():
        casts = actor.get_actor_label().startswith("caster_")
        for mesh in actor.get_components_by_class(unreal.StaticMeshComponent):
            mesh.set_editor_properties({"cast_shadow": casts, "cast_hidden_shadow": casts, "visible": not casts})


def add_light(source: dict[str, Any], hard: bool) -> Any:
    kind = {"sun": unreal.DirectionalLight, "spot": unreal.SpotLight, "point": unreal.PointLight}[source["type"]]
    rotation = unreal.MathLibrary.make_rot_from_x(vector(source["direction"]))
    light = spawn(kind, source["position"], rotation).light_component
    if source["type"] == "sun":
        light.set_editor_property("light_source_angle", 0 if hard else source["angle"])
    else:
        light.set_editor_property("intensity_units", unreal.LightUnits.CANDELAS)
        light.set_editor_property("source_radius", 0 if hard else source["radius"] * CM)
        if source["range"] is not None:
            light.set_editor_property("attenuation_radius", source["range"] * CM)
    if source["type"] == "spot":
        light.set_outer_cone_angle(source["outer_angle"])
        light.set_inner_cone_angle(source["inner_angle"])
    light.set_light_color(unreal.LinearColor(*source["color"], 1))
    light.set_intensity(source["intensity"])
    light.set_cast_shadows(source["cast_shadows"])
    return light


def add_camera(world: Any, job: dict[str, Any]) -> Any:
    view = job["camera"]
    rotation = unreal.MathLibrary.make_rot_from_xz(vector(view["forward"]), vector(view["up"]))
    camera = spawn(unreal.SceneCapture2D, view["position"], rotation).capture_component2d
    camera.texture_target = unreal.RenderingLibrary.create_render_target2d(
        world, job["width"], job["height"], unreal.TextureRenderTargetFormat.RTF_RGBA16F
    )
    camera.capture_source = unreal.SceneCaptureSource.SCS_SCENE_COLOR_HDR
    camera.capture_every_frame = camera.capture_on_movement = False
    camera.always_persist_rendering_state = True
    flags = [unreal.EngineShowFlagsSetting(show_flag_name=name, enabled=False) for name in SHOW_FLAGS_OFF]
    camera.set_editor_property("show_flag_settings", flags)
    return camera


def aim(camera: Any, job: dict[str, Any], dx: float, dy: float) -> None:
    view, width, height = job["camera"], job["width"], job["height"]
    if view.get("ortho_height"):
        pixel = view["ortho_height"] * CM / height
        camera.projection_type = unreal.CameraProjectionMode.ORTHOGRAPHIC
        camera.ortho_width = pixel * width
        shift = (camera.get_right_vector() * dx - camera.get_up_vector() * dy) * pixel
        camera.set_world_location(vector(view["position"], CM) + shift, False, False)
    else:
        y_scale = 1 / math.tan(math.radians(view["fov"]) / 2)
        x_scale = y_scale * height / width
        camera.fov_angle = math.degrees(2 * math.atan(1 / x_scale))
        camera.use_custom_projection_matrix = True
        # Row vectors, reversed depth and no far plane, as in Unreal's own projection.
        camera.custom_projection_matrix = unreal.Matrix(
            unreal.Plane(x_scale, 0, 0, 0),
            unreal.Plane(0, y_scale, 0, 0),
            unreal.Plane(-2 * dx / width, 2 * dy / height, 0, 1),
            unreal.Plane(0, 0, view["near"] * CM, 0),
        )


def render(world: Any, camera: Any, job: dict[str, Any], path: str) -> Iterator[None]:
    """Yields whenever the editor must tick."""
    mean = array.array("f", [0]) * (3 * job["width"] * job["height"])
    for dx, dy in job["jitter"]:
        aim(camera, job, dx, dy)
        for _ in range(WARM_UP_FRAMES):
            camera.capture_scene()
            yield
        for i, pixel in enumerate(unreal.RenderingLibrary.read_render_target_raw(world, camera.texture_target, False)):
            for channel, value in enumerate((pixel.r, pixel.g, pixel.b)):
                mean[3 * i + channel] += value / len(job["jitter"])
    header = str({"descr": "<f4", "fortran_order": False, "shape": (job["height"], job["width"], 3)})
    Path(path).write_bytes(b"\x93NUMPY\x01\x00\x76\x00" + f"{header:117}\n".encode() + mean.tobytes())


def capture(job: dict[str, Any]) -> Iterator[None]:
    world = unreal.EditorLoadingAndSavingUtils.new_blank_map(False)
    add_meshes(job["scene"])
    lights = [add_light(light, hard=job["options"]["filter"] == "hard") for light in job["lights"]]
    camera = add_camera(world, job)
    unreal.AutomationLibrary.finish_loading_before_screenshot()
    yield from render(world, camera, job, job["shadowed"])
    for light in lights:
        light.set_cast_shadows(False)
    yield from render(world, camera, job, job["unshadowed"])


def fail() -> NoReturn:
    # The editor sends sys.stderr to its log, and would exit with 0.
    print(traceback.format_exc(), file=sys.__stderr__, flush=True)
    os._exit(1)


def tick(_seconds: float) -> None:
    try:
        next(steps)
    except StopIteration:
        unreal.unregister_slate_post_tick_callback(callback)
        unreal.SystemLibrary.quit_editor()
    except Exception:  # noqa: BLE001
        fail()


try:
    steps = capture(json.loads(Path(os.environ["SHADOWREF_JOB"]).read_text(encoding="utf-8")))
    # Importing ticks the editor, so it must end before the callback is registered.
    next(steps)
    unreal.EditorPythonScripting.set_keep_python_script_alive(True)
    callback = unreal.register_slate_post_tick_callback(tick)
except Exception:  # noqa: BLE001
    fail()
