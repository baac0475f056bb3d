"""Renders the true coloured soft shadow of glass, leaves and smoke, and scores real-time shadow methods against it.

>>> scene = shadowref.Scene.load("level.toml").with_size(320, 180)
>>> truth = shadowref.Reference.render(scene, spp=64)
>>> truth.score(scene.render("colored", "shadow").pixels).error
"""

from ._builder import Mesh, SceneBuilder
from ._commands import Comparison, Figure, compare, figure
from ._contents import Camera, Light, Material, Object, Triangles
from ._cost import Cost
from ._errors import Error, FileError, NotFoundError, RenderWarning
from ._frame import Frame, GBuffer
from ._image import Image
from ._method import Method
from ._native import VERSION as __version__
from ._reference import Reference, Score
from ._scene import Scene
from ._shadow_map import ShadowMap

__all__ = [
    "Camera",
    "Comparison",
    "Cost",
    "Error",
    "Figure",
    "FileError",
    "Frame",
    "GBuffer",
    "Image",
    "Light",
    "Material",
    "Mesh",
    "Method",
    "NotFoundError",
    "Object",
    "Reference",
    "RenderWarning",
    "Scene",
    "SceneBuilder",
    "Score",
    "ShadowMap",
    "Triangles",
    "__version__",
    "compare",
    "figure",
]
