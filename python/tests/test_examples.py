"""The notebook, the WGSL shader and the manual's code run. `SHADOWREF_SCENE` adds a scene to the first two."""

import os
import re
import runpy
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "python"
SCENES = [ROOT / "scenes" / "tree.toml", *filter(None, [os.environ.get("SHADOWREF_SCENE")])]


@pytest.mark.parametrize("scene", SCENES)
def test_the_notebook_agrees_with_the_built_in_variance_map(scene, monkeypatch):
    monkeypatch.setenv("SHADOWREF_SCENE", str(scene))
    notebook = nbformat.read(EXAMPLES / "variance_shadow_map.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(EXAMPLES))
    shown = [kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})]
    assert (shown.count("image/png"), shown.count("text/html")) == (3, 1)


@pytest.mark.filterwarnings("ignore::shadowref.RenderWarning")
@pytest.mark.parametrize("scene", [*SCENES, ROOT / "scenes" / "courtyard.toml"])
def test_the_shader_agrees_with_the_built_in_method(scene):
    first, second = runpy.run_path(str(EXAMPLES / "wgsl_shadow.py"))["compare"](scene)
    assert first["error"] == pytest.approx(second["error"], rel=0.02)


def test_the_manual_s_code_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scenes").symlink_to(ROOT / "scenes")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    (tmp_path / "manual.py").write_text("\n".join(blocks))
    runpy.run_path("manual.py")
    assert (tmp_path / "out" / "report.html").exists()
