"""A pytest that guards a shadow technique: it fails if a change makes the shadow worse."""

from pathlib import Path

import numpy as np
import pytest

import shadowref

SCENE = Path(__file__).parents[2] / "scenes" / "tree.toml"


def hard_rays(frame: shadowref.Frame, light: shadowref.Light) -> np.ndarray:
    """The technique under test: one ray to the middle of the light."""
    return frame.transmittance(frame.gbuffer.position, *frame.to_light(light))


@pytest.fixture(scope="session")
def truth() -> shadowref.Reference:
    return shadowref.Reference.render(shadowref.Scene.load(SCENE).with_size(320, 180), spp=64)


def test_the_shadow_is_near_the_truth(truth: shadowref.Reference) -> None:
    score = truth.assert_shadow(hard_rays, max_error=0.2)
    assert score.artefacts["acne"] < 0.001


def test_a_lost_shadow_would_be_caught(truth: shadowref.Reference) -> None:
    with pytest.raises(AssertionError, match="over its max_error"):
        truth.assert_shadow(np.ones_like(truth.pixels), max_error=0.2)
