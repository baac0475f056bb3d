"""Runs `shadow.wgsl` with wgpu, and scores it: wgsl_shadow.py SCENE

It needs `pip install wgpu`, and a GPU or Mesa's lavapipe (`apt install mesa-vulkan-drivers`).
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import wgpu

import shadowref

RESOLUTION, SLOPE_BIAS = 1024, 2
# The built-in method that the shader matches. Only its matrices are used.
BUILT_IN = f"alpha-test:test=alpha,resolution={RESOLUTION},depth_format=d32f,slope_bias={SLOPE_BIAS},depth_bias=0,normal_bias=0"
TEXELS_TO_CLIP = np.array([[2 / RESOLUTION, 0, 0, -1], [0, -2 / RESOLUTION, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]])
ADDRESS_MODES = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}


class WgslShadow:
    """A method: it draws each of a light's maps on the GPU, and reads it there."""

    def __init__(self) -> None:
        self.device: Any = wgpu.gpu.request_adapter_sync().request_device_sync()
        module = self.device.create_shader_module(code=Path(__file__).with_name("shadow.wgsl").read_text())
        attributes = [("float32x3", 0), ("float32x2", 12), ("float32x2", 20)]
        vertices = [
            {"format": kind, "offset": at, "shader_location": slot} for slot, (kind, at) in enumerate(attributes)
        ]
        self.casting = self.device.create_render_pipeline(
            layout="auto",
            vertex={
                "module": module,
                "entry_point": "place_caster",
                "buffers": [{"array_stride": 28, "attributes": vertices}],
            },
            fragment={"module": module, "entry_point": "test_alpha", "targets": []},
            # Depth is reversed, so the biases are negative.
            depth_stencil={
                "format": "depth32float",
                "depth_write_enabled": True,
                "depth_compare": "greater",
                "depth_bias": -1,
                "depth_bias_slope_scale": -SLOPE_BIAS,
            },
        )
        self.shading = self.device.create_compute_pipeline(
            layout="auto", compute={"module": module, "entry_point": "shade"}
        )
        self.depth = self.texture(RESOLUTION, RESOLUTION, "depth32float", "RENDER_ATTACHMENT").create_view()
        self.comparison = self.device.create_sampler(compare="greater-equal", min_filter="linear", mag_filter="linear")

    def __call__(self, frame: shadowref.Frame, light: shadowref.Light) -> np.ndarray:
        visibility, triangles = np.ones(frame.shape, np.float32), frame.triangles()
        used = np.unique(triangles.material[triangles.cast_shadows])
        draws = [self.upload(frame, triangles, frame.materials[index]) for index in used]
        for view in frame.shadow_maps(light, BUILT_IN):
            if view.selected.any():
                matrix = self.buffer((TEXELS_TO_CLIP @ view.matrix).T, "UNIFORM")
                self.draw(matrix, draws)
                visibility[view.selected] = self.look_up(matrix, frame.gbuffer.position[view.selected])
        return visibility

    def upload(
        self, frame: shadowref.Frame, triangles: shadowref.Triangles, material: shadowref.Material
    ) -> tuple[Any, Any]:
        """One material's vertex buffer and bind group."""
        own = triangles.cast_shadows & (triangles.material == material.index)
        alpha = triangles.colors[own, :, 3:] * material.alpha
        cutoff = np.full_like(alpha, 0.5 if material.alpha_cutoff is None else material.alpha_cutoff)
        vertices = np.concatenate([triangles.positions[own], triangles.uvs[own], alpha, cutoff], axis=-1)

        rgba = frame.texture(material)
        codes = np.round(255 * (np.ones((1, 1)) if rgba is None else rgba[..., 3])).astype(np.uint8)
        texture = self.texture(codes.shape[1], codes.shape[0], "r8unorm", "COPY_DST")
        self.device.queue.write_texture({"texture": texture}, codes, {"bytes_per_row": codes.shape[1]}, texture.size)
        u, v = (ADDRESS_MODES[wrap] for wrap in material.wrap or ("repeat", "repeat"))
        sampler = self.device.create_sampler(
            address_mode_u=u, address_mode_v=v, min_filter="linear", mag_filter="linear"
        )
        return self.buffer(vertices, "VERTEX"), self.bind(self.casting, 1, {0: texture.create_view(), 1: sampler})

    def draw(self, matrix: Any, draws: list[tuple[Any, Any]]) -> None:
        encoder = self.device.create_command_encoder()
        target = {"view": self.depth, "depth_clear_value": 0, "depth_load_op": "clear", "depth_store_op": "store"}
        casters = encoder.begin_render_pass(color_attachments=[], depth_stencil_attachment=target)
        casters.set_pipeline(self.casting)
        casters.set_bind_group(0, self.bind(self.casting, 0, {0: matrix}))
        for vertices, material in draws:
            casters.set_bind_group(1, material)
            casters.set_vertex_buffer(0, vertices)
            casters.draw(vertices.size // 28)
        casters.end()
        self.device.queue.submit([encoder.finish()])

    def look_up(self, matrix: Any, positions: np.ndarray) -> np.ndarray:
        receivers = self.buffer(np.pad(positions, [(0, 0), (0, 1)]), "STORAGE|COPY_SRC")
        encoder = self.device.create_command_encoder()
        lookup = encoder.begin_compute_pass()
        lookup.set_pipeline(self.shading)
        lookup.set_bind_group(0, self.bind(self.shading, 0, {0: matrix}))
        lookup.set_bind_group(1, self.bind(self.shading, 1, {2: self.depth, 3: self.comparison, 4: receivers}))
        lookup.dispatch_workgroups(-(-len(positions) // 256))
        lookup.end()
        self.device.queue.submit([encoder.finish()])
        return np.frombuffer(self.device.queue.read_buffer(receivers), np.float32)[3::4]

    def buffer(self, values: np.ndarray, usage: str) -> Any:
        return self.device.create_buffer_with_data(data=np.ascontiguousarray(values, np.float32), usage=usage)

    def texture(self, width: int, height: int, kind: str, usage: str) -> Any:
        return self.device.create_texture(size=(width, height, 1), format=kind, usage=f"TEXTURE_BINDING|{usage}")

    def bind(self, pipeline: Any, group: int, resources: dict[int, Any]) -> Any:
        entries = [{"binding": slot, "resource": resource} for slot, resource in resources.items()]
        return self.device.create_bind_group(layout=pipeline.get_bind_group_layout(group), entries=entries)


def compare(path: str | Path) -> shadowref.Comparison:
    cost = shadowref.Cost(bytes=4 * RESOLUTION**2, passes=1, taps_per_pixel=1)
    return shadowref.compare(path, [shadowref.Method(WgslShadow(), "WGSL", cost), BUILT_IN], size=(480, 270), spp=16)


if __name__ == "__main__":
    print(compare(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
