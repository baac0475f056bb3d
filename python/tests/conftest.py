"""Small scenes whose shadows have closed forms."""

import numpy as np
import pytest

import shadowref

SAIL = np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]])


@pytest.fixture
def builder():
    """16×8 pixels of a floor, each 0.25 m wide, seen from just above it. +X is right, and +Z down."""
    camera = {"position": [0, 0.1, 0], "look_at": [0, 0, 0], "up": [0, 0, -1], "ortho_height": 2, "size": [16, 8]}
    builder = shadowref.SceneBuilder().camera(**camera).material("floor", color=[0.2, 0.4, 0.6])
    return builder.object("quad", material="floor", scale=20)


@pytest.fixture
def veils(builder):
    """At noon, two veils over the columns 4 to 11 pass 0.5 and 0.75 of the light."""
    mesh = shadowref.Mesh(SAIL, [[0, 1, 2], [0, 2, 3]])
    builder.light("sun", direction=[0, -1, 0], angle=0, intensity=3)
    for name, alpha, height in [("low", 0.25, 1), ("high", 0.5, 2)]:
        builder.material(name, color=0, alpha=alpha).object(mesh, material=name, position=np.array([0, height, 0]))
    return builder.build()


@pytest.fixture
def veiled():
    """The true shadow pass of `veils`."""
    shadow = np.ones((8, 16, 3), np.float32)
    shadow[:, 4:12] = 0.375
    return shadow
