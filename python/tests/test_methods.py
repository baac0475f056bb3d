"""A Python function as a method."""

import threading

import numpy as np
import pytest

import shadowref


def rays(frame, light):
    return frame.transmittance(frame.gbuffer.position, *frame.to_light(light))


@pytest.mark.parametrize("shape", [(), (8, 16), (8, 16, 3), (8, 16, 4), (8, 16, 4, 3)])
def test_lights_are_weighted_by_their_irradiance(builder, shape):
    for intensity, casts in [(1, True), (3, True), (4, False)]:
        builder.light("sun", direction=[0, -1, 0], intensity=intensity, cast_shadows=casts)
    image = builder.build().render(lambda frame, light: np.full(shape, [0, 0.5][light.index]), "shadow")
    np.testing.assert_allclose(image, (1.5 + 4) / 8, atol=1e-5)


def test_a_lamp_with_a_range_reads_its_own_pixels(builder):
    builder.light("point", position=[1, 0.5, 0.5], range=0.8).light("sun", direction=[0, -1, 0], intensity=0.1)
    scene = builder.object("sphere", scale=0.2, position=[1.1, 0.3, 0.5]).build().with_size(128, 64)
    lamp_only = scene.render(rays, "shadow")
    assert lamp_only.pixels.min() < 0.2
    assert np.abs(lamp_only.pixels - scene.render("reference", "shadow", spp=64).pixels).mean() < 0.003


def test_it_is_ranked_with_its_cost_and_reported(veils, veiled, tmp_path):
    mine = shadowref.Method(rays, "<b>rays</b>", shadowref.Cost(bytes=np.int64(100), rays_per_pixel=1))
    ranking = shadowref.compare(veils, ["opaque", mine], images={"mine": veiled}, spp=4, why=True, out=tmp_path)
    assert ranking.methods[-1]["name"] == "opaque" and ranking["mine"]["error"] < 1e-3
    assert ranking[mine.name]["error"] < 1e-3 and ranking[mine.name]["cost"]["bytes"] == 100
    assert any(mine.name in note and "--why cannot apply" in note for note in ranking.notes)
    assert "<b>rays" not in ranking._repr_html_() + ranking.report.read_text()
    figure = shadowref.figure(shadowref.Reference.render(veils, 4), mine, out=tmp_path / "a.svg", width=400)
    assert figure.png.startswith(b"\x89PNG") and "&lt;b&gt;rays" in (tmp_path / "a.svg").read_text()


def test_only_what_follows_the_camera_shimmers(veils):
    def follower(frame, light):
        return frame.gbuffer.position[..., 0] > 30 * frame.camera.position[0]

    ranking = shadowref.compare(veils, [rays, follower], spp=4, shimmer=True)
    assert ranking["rays"]["shimmer"] < 0.01 and ranking["follower"]["shimmer"] > 0.03


def test_it_is_called_for_each_view_and_frame_on_the_caller_s_thread(builder):
    path = [{"at": 0, "position": [0, 2, 0]}, {"at": 1, "position": [1, 2, 0]}]
    scene, seen = builder.light("point", path=path).view("a", position=[0, 5, 1]).build(), set()

    def spy(frame, light):
        seen.add((round(frame.camera.position[1]), light.position[0], threading.get_ident()))
        return 1

    ranking = shadowref.compare(scene, spy, camera=["scene", "a"], frames=(0, 1, 3), spp=4, progress=False)
    assert seen == {(y, x, threading.get_ident()) for y in (0, 5) for x in (0, 0.5, 1)}
    assert len(ranking["spy"]["views"]) == 6 and ranking["spy"]["flicker"] == pytest.approx(0, abs=1e-3)


def test_its_faults_are_raised(veils):
    with pytest.raises(ZeroDivisionError):
        shadowref.compare(veils, lambda frame, light: 1 / 0, spp=1)
    for result, words in [
        (np.ones((16, 8)), r"shape \(16, 8\)"),
        (np.nan, "NaN .* row 0 and column 0"),
        (None, "not None"),
    ]:
        with pytest.raises(shadowref.Error, match=words):
            veils.render(lambda frame, light, result=result: result, "shadow")
    with pytest.raises(shadowref.Error, match="two methods are called `<lambda>`"):
        shadowref.compare(veils, [lambda frame, light: 0, lambda frame, light: 1])
    with pytest.raises(shadowref.Error, match="--shimmer"):
        shadowref.compare(veils, shimer=True)


def test_a_score_and_a_ranking_agree_and_a_reference_serves_other_views(veils):
    truth = shadowref.Reference.render(veils.with_size(15, 7), spp=16)
    assert truth.score("colored").error == shadowref.compare(truth, "colored")["colored"]["error"]
    assert shadowref.compare(truth, rays, size=(8, 4)).metrics["size"] == [8, 4]
    shot = shadowref.figure(truth, "none", show="scene", scene_size=(40, 10), beauty_tone_map="agx", width=900)
    # 864 of the page's 900 pixels are the picture's, and 32 are margins above and below it.
    assert int.from_bytes(shot.png[20:24], "big") == 864 // 4 + 32
    assert "resolution=128" in shadowref.figure(truth, "colored", sweep="resolution=64,128", width=400).text


def test_slips_that_would_change_a_score_are_caught(veils):
    def nudge(frame, light):
        frame.gbuffer.position[..., 1] += 0.01

    with pytest.raises(ValueError, match="read-only"):
        veils.render(nudge)
    with pytest.warns(shadowref.RenderWarning, match="divide them by 255"):
        veils.render(lambda frame, light: 255 * rays(frame, light))
    with pytest.raises(shadowref.Error, match="taps_per_pixel"):
        veils.render(shadowref.Method(rays, cost=shadowref.Cost(bytes=1e6, taps_per_pixel=-1)))
