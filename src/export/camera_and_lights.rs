//! The camera, lights and sky. What glTF has no key for is kept in `extras`, where our importer finds it.

use super::glb::GlbBuilder;
use super::materials::emissive_factor;
use crate::camera::Lens;
use crate::error::Result;
use crate::light::{Beam, LightKind, Sky};
use crate::scene::Scene;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DMat3, DQuat, DVec3};
use serde_json::{Value, json};
use std::f64::consts::FRAC_PI_2;

pub fn add(glb: &mut GlbBuilder, scene: &Scene) -> Result<()> {
    add_camera(glb, scene);
    (0..scene.lights().len()).try_for_each(|index| add_light(glb, scene, index))?;
    if let Some(sky) = &scene.description().sky {
        add_sky(glb, sky);
    }
    Ok(())
}

fn add_camera(glb: &mut GlbBuilder, scene: &Scene) {
    let camera = scene.camera();
    let (forward, aspect) = (camera.look_at - camera.position, camera.size[0] as f64 / camera.size[1] as f64);
    let [near, far] = scene.clip_range();
    let mut entry = match camera.lens {
        Lens::Perspective { fov } => json!({
            "type": "perspective",
            "perspective": {"yfov": fov.to_radians(), "aspectRatio": aspect, "znear": near, "zfar": far},
        }),
        Lens::Orthographic { height } => json!({
            "type": "orthographic",
            "orthographic": {"xmag": height * aspect / 2.0, "ymag": height / 2.0, "znear": 0, "zfar": far},
        }),
    };
    entry["extras"]["shadowref"] =
        json!({"size": camera.size, "exposure": camera.exposure, "distance": forward.length()});
    let mut node = node("camera", camera.position, forward, Some(camera.up));
    node["camera"] = glb.push("cameras", entry).into();
    glb.push("nodes", node);
}

fn add_light(glb: &mut GlbBuilder, scene: &Scene, index: usize) -> Result<()> {
    let (light, shape, name) = (&scene.lights()[index], scene.engine_light(index), &format!("light_{index}"));
    let (color, intensity) = emissive_factor(glb, &light.color, light.intensity * shape.gain, name);
    let cone = |inner: f64, outer: f64| {
        // glTF wants the inner angle strictly inside the outer.
        let outer = outer.min(FRAC_PI_2);
        json!({"innerConeAngle": inner.min(outer * (1.0 - 1e-6)), "outerConeAngle": outer})
    };
    let up = light.beam.as_ref().map(|beam| beam.up);
    let (kind, mut node, spot, mut extras) = match light.kind {
        LightKind::Sun { direction, angle } => {
            ("directional", node(name, shape.position, direction, None), None, json!({"angle": angle}))
        }
        LightKind::Point { position, radius } => (
            "point",
            node(name, position, light.direction().unwrap_or(DVec3::NEG_Z), up),
            None,
            json!({"radius": radius}),
        ),
        LightKind::Spot { position, radius, direction, inner_angle, outer_angle } => {
            let spot = cone(inner_angle.to_radians(), outer_angle.to_radians());
            ("spot", node(name, position, direction, up), Some(spot), json!({"radius": radius}))
        }
        LightKind::Rect { position, direction, up, size } => {
            glb.unsupported("rect lights: engines see wide spots, as bright on their axes", name);
            (
                "spot",
                node(name, position, direction, Some(up)),
                Some(cone(0.0, shape.outer_angle.to_radians())),
                json!({"rect": size}),
            )
        }
    };
    if ["angle", "radius"].iter().any(|size| extras[size].as_f64().is_some_and(|size| size > 0.0)) {
        glb.unsupported("the size of a sun or bulb: engines see hard lights", name);
    }
    if !light.cast_shadows {
        glb.unsupported("a light that casts no shadows: turn them off in the engine", name);
        extras["cast_shadows"] = false.into();
    }
    if let Some(Beam { ies, cookie, .. }) = &light.beam {
        glb.unsupported("IES profiles and cookies: engines see a uniform beam, as bright as the peak", name);
        extras["ies"] = json!(ies.as_ref().map(|ies| &ies.source));
        extras["cookie"] =
            json!(cookie.as_ref().map(|it| it.to_png()).transpose()?.map(|png| BASE64_STANDARD.encode(png)));
    }
    glb.lights.push(json!({
        "name": name, "type": kind, "color": color, "intensity": intensity, "spot": spot, "range": light.range,
        "extras": {"shadowref": extras},
    }));
    glb.extend(&mut node, "KHR_lights_punctual", json!({"light": index}));
    glb.push("nodes", node);
    Ok(())
}

fn add_sky(glb: &mut GlbBuilder, sky: &Sky) {
    if sky.map.is_some() {
        return glb.unsupported("an environment map: the sky is left out", "");
    }
    glb.unsupported("a sky: engines see none", "");
    let (color, intensity) = emissive_factor(glb, &sky.color, sky.intensity, "sky");
    glb.sky = Some(json!({"color": color, "intensity": intensity}));
}

/// A node whose −Z is `forward`.
fn node(name: &str, position: DVec3, forward: DVec3, up: Option<DVec3>) -> Value {
    let back = -forward.normalize();
    let right = up.unwrap_or(DVec3::Y).cross(back).normalize_or(DVec3::X);
    let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize();
    json!({"name": name, "translation": position.to_array(), "rotation": rotation.to_array()})
}
