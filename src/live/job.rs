//! The files that a driver is given, and those that it writes.

use super::spec::LiveSpec;
use super::stage;
use crate::camera::Lens;
use crate::error::{Error, Result};
use crate::files::Temporary;
use crate::light::LightKind;
use crate::raster::{GBuffer, MethodSpec};
use crate::scene::Scene;
use crate::{export, files};
use glam::Vec3;
use serde_json::{Value, json};
use std::f32::consts::PI;
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;
pub const OUTPUTS: [&str; 2] = ["shadowed", "unshadowed"];

pub struct JobFiles {
    folder: tempfile::TempDir,
    _temporary: Temporary,
}

impl JobFiles {
    pub fn write(scene: &Scene, spec: &LiveSpec, gbuffer: &GBuffer) -> Result<Self> {
        let (folder, _temporary) = Temporary::of(|| {
            let folder = tempfile::Builder::new().prefix("shadowref-").rand_bytes(12).tempdir();
            folder.map_err(|cause| Error::io("write to", &std::env::temp_dir(), cause))
        })?;
        let job = Self { folder, _temporary };
        export::write_objects(&stage::split(scene, spec.preset.as_ref()), &job.scene())?;
        let ([width, height], [near, far]) = (scene.camera().size, scene.clip_range());
        let (fov, ortho_height) = match scene.camera().lens {
            Lens::Perspective { fov } => (Some(fov), None),
            Lens::Orthographic { height } => (None, Some(height)),
        };
        let [forward, up] = [scene.sensor().forward, scene.sensor().up].map(|axis| axis.to_array());
        let json = json!({
            "format": FORMAT,
            "scene": job.scene().to_string_lossy(),
            "width": width,
            "height": height,
            "camera": {
                "position": scene.camera().position.to_array(), "forward": forward, "up": up,
                "fov": fov, "ortho_height": ortho_height, "near": near, "far": far,
            },
            "jitter": gbuffer.sample_offsets(),
            "lights": lights(scene, spec.preset.as_ref(), gbuffer),
            "options": options(spec),
            OUTPUTS[0]: job.output(OUTPUTS[0]).to_string_lossy(),
            OUTPUTS[1]: job.output(OUTPUTS[1]).to_string_lossy(),
        });
        files::write(&job.json(), format!("{json:#}")).map(|()| job)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn json(&self) -> PathBuf {
        self.folder().join("job.json")
    }

    pub fn scene(&self) -> PathBuf {
        self.folder().join("scene.glb")
    }

    /// One of [`OUTPUTS`]. It is known by its content, whatever its name.
    pub fn output(&self, name: &str) -> PathBuf {
        self.folder().join(format!("{name}.npy"))
    }
}

/// Those that reach the view, scaled so that the mean lit pixel is near 1/4.
fn lights(scene: &Scene, preset: Option<&MethodSpec>, gbuffer: &GBuffer) -> Vec<Value> {
    let lit: Vec<_> = gbuffer.weights().into_iter().filter(|&weight| weight > 0.0).map(f64::from).collect();
    let exposure = PI / 4.0 * (lit.len() as f64 / lit.iter().sum::<f64>()) as f32;
    let casting = preset.map(|preset| preset.casting_lights(scene, gbuffer));
    let describe = |index: usize| {
        let (light, shape) = (&scene.lights()[index], scene.engine_light(index));
        let color = light.color.emission_rgb().max(Vec3::ZERO);
        let (radius, angle) = match light.kind {
            LightKind::Sun { angle, .. } => (0.0, angle),
            LightKind::Point { radius, .. } | LightKind::Spot { radius, .. } => (radius, 0.0),
            LightKind::Rect { size, .. } => ((size[0] * size[1] / std::f64::consts::PI).sqrt(), 0.0),
        };
        json!({
            "type": shape.kind,
            "position": shape.position.to_array(),
            "direction": shape.direction.to_array(),
            "color": (color / color.max_element()).to_array(),
            "intensity": light.intensity * shape.gain * color.max_element() * exposure,
            "range": preset.map_or(light.range.map(|it| it as f32), |it| it.settings().lamps.range_of(scene, index)),
            "radius": radius,
            "angle": angle,
            "inner_angle": shape.inner_angle.min(0.999 * shape.outer_angle),
            "outer_angle": shape.outer_angle,
            "cast_shadows": casting.as_ref().map_or(light.cast_shadows, |casting| casting[index]),
        })
    };
    (0..scene.lights().len()).filter(|&index| gbuffer.is_lit_by(index)).map(describe).collect()
}

/// Every option of a preset, or those that were typed for another engine, as JSON's own types.
fn options(spec: &LiveSpec) -> Value {
    let resolved = spec.preset.as_ref().map(MethodSpec::resolved_options);
    let mut options = json!({"preset": spec.name});
    for (key, text) in resolved.as_ref().unwrap_or(&spec.options).pairs() {
        let is_unset =
            resolved.is_some() && ["auto", "default", "fitted", "view", "material"].contains(&text) && key != "cull";
        options[key] = match key {
            _ if is_unset => Value::Null,
            "splits" => text.split('/').map(|split| split.parse::<f64>().ok()).collect(),
            _ => serde_json::from_str(text)
                .ok()
                .filter(|it: &Value| it.is_number() || it.is_boolean())
                .unwrap_or(text.into()),
        };
    }
    options
}
