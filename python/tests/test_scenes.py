"""Building, loading, rendering and scoring."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import shadowref

SCENES = Path(__file__).parents[2] / "scenes"
COMMAND = Path(sys.executable).with_name("shadowref")


@pytest.mark.parametrize("method", ["reference", "ray-traced"])
def test_a_built_scene_casts_its_closed_form(veils, veiled, method):
    image = veils.render(method, "shadow", spp=4)
    assert image.pixels.dtype == np.float32 and image.spp == 4
    np.testing.assert_allclose(image, veiled, atol=1e-3)


def test_the_command_renders_the_same_pixels(tmp_path):
    flags = ["--size", "32x18", "--spp", "4", "--seed", "3", "--pass", "shadow", "--sun", "1,-2,0"]
    subprocess.run([COMMAND, "render", SCENES / "tree.toml", "-o", tmp_path / "a.exr", *flags], check=True)
    scene = shadowref.Scene.load(SCENES / "tree.toml").with_size(32, 18).with_sun([1, -2, 0])
    own = shadowref.Reference.render(scene, spp=4, seed=3)
    assert np.array_equal(shadowref.Reference.load(scene, tmp_path / "a.exr").pixels, own.pixels)
    assert subprocess.run([COMMAND, "info", tmp_path / "absent.toml"], check=False).returncode == 2


def test_size_view_and_time_combine_in_any_order(builder):
    path = [{"at": 0, "position": [0, 2, 0]}, {"at": 2, "position": [4, 2, 0]}]
    scene = builder.light("point", path=path).view("far", position=[0, 5, 1]).build()
    for posed in [scene.with_size(6, 4).with_view("far").at(1), scene.at(1).with_view("far").with_size(6, 4)]:
        assert (posed.camera.size, posed.camera.position, posed.lights[0].position) == ((6, 4), (0, 5, 1), (2, 2, 0))
        assert shadowref.compare(posed, "none", spp=4).metrics["size"] == [6, 4]


def test_any_dtype_and_stride_scores_alike(veils, veiled):
    truth = shadowref.Reference.render(veils, spp=4)
    wrong = np.ascontiguousarray(veiled[:, ::-1]) * 0.5
    expected = truth.score(wrong)
    assert truth.score(veiled).error < 1e-3 and expected.error_map.shape == (8, 16)
    assert expected.max_abs == pytest.approx(0.5, abs=1e-3)
    strided = np.repeat(wrong, 2, axis=1)[:, ::2]
    for same in [
        wrong.astype(">f8"),
        np.asfortranarray(wrong),
        strided,
        wrong[..., 0],
        wrong.tolist(),
        shadowref.Image(wrong),
    ]:
        assert truth.score(same) == expected
    assert truth.score(np.ones((8, 16), bool)) == truth.score(np.ones((8, 16, 4), np.uint8))


def test_bad_images_are_named(veils, veiled):
    truth = shadowref.Reference.render(veils, spp=2)
    with pytest.raises(shadowref.Error, match=r"shape \(16, 8, 3\), and must be \(8, 16, 3\)"):
        truth.score(veiled.transpose(1, 0, 2))
    veiled[2, 5, 1] = np.nan
    with pytest.raises(ValueError, match=r"NaN .* first at \(2, 5, 1\)"):
        truth.score(veiled)
    with pytest.raises(shadowref.Error, match="real numbers"):
        truth.score(veiled.astype(complex))


def test_bad_scenes_are_named(builder, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.toml"):
        shadowref.Scene.load(tmp_path / "absent.toml")
    with pytest.raises(shadowref.Error, match="did you mean `camera`") as raised:
        shadowref.Scene.from_toml("format = 1\n[camra]")
    assert raised.value.line == 2
    with pytest.warns(shadowref.RenderWarning, match="no light"):
        builder.build()
    with pytest.raises(shadowref.Error, match="did you mean `color`"):
        builder.material("red", colour=[1, 0, 0]).build()
    with pytest.raises(shadowref.Error, match="NaN"):
        builder.light("sun", direction=[0, np.nan, 0])


@pytest.mark.parametrize(
    ("positions", "triangles", "words"),
    [
        (np.eye(3), [[0, 1, 3]], "index 3"),
        (np.eye(3), [[0, 1, -1]], "whole numbers"),
        (np.eye(3), [[0, 1, 1.5]], "whole numbers"),
        (np.eye(3), [0, 1, 2], r"\(T, 3\)"),
        (np.eye(2), [[0, 1, 1]], r"\(N, 3\)"),
        (np.eye(3) * 1e60, [[0, 1, 2]], "infinity"),
    ],
)
def test_bad_meshes_are_named(positions, triangles, words):
    with pytest.raises(shadowref.Error, match=words):
        shadowref.Mesh(positions, triangles)


def test_vertex_alpha_thins_a_mesh(builder):
    sail = shadowref.Mesh([[-9, 1, 9], [9, 1, 9], [0, 1, -9]], [[0, 1, 2]], colors=[[0, 0, 0, 0.25]] * 3)
    scene = builder.light("sun", direction=[0, -1, 0]).material("plain").object(sail, material="plain").build()
    np.testing.assert_allclose(scene.render("reference", "shadow", spp=2), 0.75, atol=1e-3)


def test_ctrl_c_stops_a_render_that_would_take_days(veils):
    stages = []

    def interrupt_from_another_thread(stage, done, total):
        # That thread can only run if the render has released the GIL.
        if not stages:
            threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
        stages.append(stage)

    with pytest.raises(KeyboardInterrupt):
        veils.with_size(1024, 512).render(spp=1 << 24, progress=interrupt_from_another_thread)
    assert stages


def test_images_are_written_and_shown(veiled, tmp_path):
    image = shadowref.Image(veiled)
    image.write(tmp_path / "a.exr")
    (tmp_path / "b.png").write_bytes(image._repr_png_())
    assert np.array_equal(shadowref.Image.read(tmp_path / "a.exr"), veiled)
    np.testing.assert_allclose(shadowref.Image.read(tmp_path / "b.png"), veiled, atol=0.005)
