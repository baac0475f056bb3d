"""What a technique is given, against geometry that is worked out by hand."""

import numpy as np
import pytest

import shadowref


def test_the_gbuffer_is_at_the_pixels_centres(veils):
    g = veils.gbuffer()
    x, z = np.meshgrid(np.arange(16) / 4 - 1.875, np.arange(8) / 4 - 0.875)
    np.testing.assert_allclose(g.position, np.stack([x, 0 * x, z], axis=-1), atol=1e-4)
    np.testing.assert_allclose(g.normal, np.broadcast_to([0, 1, 0], (8, 16, 3)), atol=1e-6)
    np.testing.assert_allclose(g.albedo, np.broadcast_to([0.2, 0.4, 0.6], (8, 16, 3)), atol=1e-3)
    assert g.valid.shape == (8, 16) and g.valid.all() and g.position.dtype == np.float32


@pytest.mark.parametrize("lens", [{"fov": 70}, {"ortho_height": 5}])
def test_each_sample_projects_into_its_own_pixel(builder, lens):
    builder.camera(position=[1, 2, 3], look_at=[0, 1.5, 0], size=[12, 10], **lens).light("sun", direction=[1, -1, 0])
    frame = builder.build().frame(spp=8)
    g, matrix = frame.gbuffer, frame.camera.matrix
    assert frame.shape == (10, 12, 8) and 0 < g.valid.mean() < 1 and not g.normal[~g.valid].any()
    projected = g.position[g.valid] @ matrix[:, :3].T + matrix[:, 3]
    centres = np.argwhere(g.valid)[:, [1, 0]] + 0.5
    assert 0.4 < np.abs(projected[:, :2] / projected[:, 2:] - centres).max() < 0.501


def test_irradiance_follows_the_inverse_square_and_the_cosine(builder):
    frame = builder.light("point", position=[0.5, 2, 0], intensity=7, radius=0).build().frame()
    offset = np.array([0.5, 2, 0]) - frame.gbuffer.position
    distance = np.linalg.norm(offset, axis=-1)
    np.testing.assert_allclose(frame.irradiance(0)[..., 1], 7 * offset[..., 1] / distance**3, rtol=2e-3)
    direction, length = frame.to_light(frame.lights[0])
    np.testing.assert_allclose(direction * length[..., None], offset, atol=1e-4)


def test_a_texel_s_fragments_are_sorted(veils):
    (view,) = veils.frame().shadow_maps(0, "colored:resolution=64,depth_bias=0,normal_bias=0,slope_bias=0")
    texels, distances = view.project([[0.3, 2, 0.1], [0.3, 1, 0.1], [0.3, 0, 0.1], [1.6, 0, 0]])
    column, row = texels[0].astype(int)
    found, transmittance = view.fragments(row, column)
    np.testing.assert_allclose(found, distances[:2], atol=1e-3)
    np.testing.assert_allclose(transmittance, [[0.5] * 3, [0.75] * 3], atol=1e-3)
    assert view.distance[row, column] == pytest.approx(distances[2], abs=1e-3)
    assert len(view.fragments(*texels[3, ::-1].astype(int))[0]) == 0


def test_a_lamp_s_matrices_find_each_receiver_in_its_depth_map(builder):
    frame = builder.light("point", position=[0.2, 0.6, 0]).build().frame()
    views = frame.shadow_maps(0, "opaque:resolution=1024,depth_bias=0,slope_bias=0,depth_format=d32f")
    assert len(views) == 6 and (sum(view.selected for view in views) == 1).all()
    for view in views:
        points = frame.gbuffer.position[view.selected]
        texels, distances = view.project(points)
        columns, rows = texels.astype(int).T
        clip = points @ view.matrix[:, :3].T + view.matrix[:, 3]
        np.testing.assert_allclose(view.distance[rows, columns], distances, rtol=0.01)
        np.testing.assert_allclose(view.depth[rows, columns], clip[:, 2] / clip[:, 3], atol=0.005)
    with pytest.raises(shadowref.Error, match="no plain shadow maps"):
        frame.shadow_maps(0, "ray-traced")


def test_rays_broadcast_and_stop_at_their_distance(veils):
    found = veils.transmittance([0.3, 0.01, 0.1], [0, 5, 0], [0.5, 1.5, np.inf])
    np.testing.assert_allclose(found[:, 0], [1, 0.75, 0.375], atol=1e-3)
    assert veils.transmittance(np.empty((0, 3)), [0, 1, 0]).shape == (0, 3)
    with pytest.raises(shadowref.Error, match="zero"):
        veils.transmittance([0, 1, 0], [0, 0, 0])


def test_rays_from_a_gbuffer_far_from_the_origin_do_not_hit_their_own_surface():
    centre = np.array([5000, 300, -4000])
    builder = shadowref.SceneBuilder().camera(position=centre + [0, 3, 3], look_at=centre, size=[32, 32])
    scene = (
        builder.light("sun", direction=[0.3, -1, 0]).object("quad", scale=30, rotate=[9, 0, 7], position=centre).build()
    )
    g = scene.gbuffer()
    assert g.valid.all() and (scene.transmittance(g.position, [-0.3, 1, 0]) == 1).all()


def test_triangles_are_in_the_world_and_face_out(builder):
    builder.light("sun", direction=[0, -1, 0]).material("leaf", alpha=0.4, alpha_cutoff=0.3)
    scene = builder.object("box", material="leaf", scale=[-1, 2, 3], position=[9, 2, 0], cast_shadows=False).build()
    triangles = scene.triangles()
    box = triangles.positions[~triangles.cast_shadows]
    assert {scene.materials[index].name for index in triangles.material[~triangles.cast_shadows]} == {"leaf"}
    assert np.linalg.det(box).sum() / 6 == pytest.approx(6, rel=1e-4)
    assert np.array_equal(box.max(axis=(0, 1)), [9.5, 3, 1.5]) and scene.texture(0) is None
