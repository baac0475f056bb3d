//! A model as a flat list of placed things. FBX and USD give one at rest, and another for any time.

use super::defaults::{DEFAULT_SIZE, size_of_aspect};
use crate::animation::{Animation, Motion, NodeMotion, RigPose};
use crate::camera::{Camera, Lens};
use crate::error::{Error, Result};
use crate::light::{Light, LightKind};
use crate::limits;
use crate::scene::{Description, NamedView, Object, Shape};
use glam::{DAffine3, DVec3};
use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

#[derive(Clone)]
pub struct Item {
    pub name: Arc<str>,
    pub transform: DAffine3,
    /// Whether its transform may change with time.
    pub moves: bool,
    pub content: Content,
}

/// In the item's own space and units. A light or a camera faces −Z, with +Y up.
#[derive(Clone)]
pub enum Content {
    Surface { shape: Shape, material: usize, deforms: bool, cast_shadows: bool, camera_visible: bool },
    Light(Box<Light>),
    Camera { lens: Lens, aspect: f64 },
}

/// Gives the same items in the same order, at a time in seconds. Only those that deform need their meshes.
pub struct Sampled<F>(pub F);

impl<F> fmt::Debug for Sampled<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Sampled")
    }
}

impl<F: Fn(f64) -> Result<Vec<Item>> + Send + Sync> Animation for Sampled<F> {
    fn pose(&self, seconds: f64) -> Result<RigPose> {
        let items = (self.0)(seconds)?;
        let mesh = |(index, item): (usize, &Item)| match &item.content {
            Content::Surface { shape: Shape::Mesh(mesh), deforms: true, .. } => Some((index, mesh.clone())),
            _ => None,
        };
        let (world, meshes) =
            (items.iter().map(|it| it.transform).collect(), items.iter().enumerate().filter_map(mesh));
        Ok(RigPose { world, meshes: meshes.collect(), ..RigPose::default() })
    }
}

impl Item {
    pub fn is_animated(&self) -> bool {
        self.moves || matches!(self.content, Content::Surface { deforms: true, .. })
    }
}

/// Adds `items` to `model`, tied to `animation` if there is one.
pub fn assemble(items: Vec<Item>, animation: Option<Arc<dyn Animation>>, model: &mut Description) -> Result<()> {
    let mut view_names = HashSet::new();
    for (node, item) in items.into_iter().enumerate() {
        let rig = animation.as_ref().filter(|_| item.is_animated());
        let Item { name, transform, content, .. } = item;
        let motion = |inner| {
            rig.map(|rig| {
                Arc::new(NodeMotion { rig: rig.clone(), node, outer: DAffine3::IDENTITY, inner, deformer: None })
            })
        };
        if !transform.is_finite() || transform.translation.abs().max_element() > limits::COORDINATE {
            let error = Error::new(format!("`{name}` is placed at NaN, or past {:e} m", limits::COORDINATE));
            return Err(error.with_fix("fix its transform"));
        }
        let (scale, is_flat) = (transform.matrix3.determinant().abs().cbrt(), !transform.inverse().is_finite());
        match content {
            Content::Surface { shape: Shape::Mesh(mesh), .. } if mesh.triangles.is_empty() => {}
            Content::Surface { shape, material, cast_shadows, camera_visible, .. } => {
                let (motion, object) = (motion(DAffine3::IDENTITY), Object::new(shape, material, transform));
                model.objects.push(Object {
                    name,
                    cast_shadows,
                    camera_visible,
                    has_single_sided_faces: true,
                    motion,
                    ..object
                });
            }
            _ if is_flat => model.warnings.push(format!("`{name}` has a scale of 0, so it is left out")),
            Content::Light(light) => {
                let light = scaled(light.transformed(transform), scale)
                    .map_err(|error| error.within(format_args!("`{name}`")))?;
                model.lights.push(Light { motion: motion(transform.inverse()).map(Motion::Node), ..light });
            }
            Content::Camera { lens, aspect } => match camera(lens, aspect, transform, scale) {
                Some(camera) => {
                    let mut names = [name.to_string()]
                        .into_iter()
                        .chain((model.views.len() + 1..).map(|it| format!("camera {it}")));
                    let name =
                        names.find(|name| !name.is_empty() && view_names.insert(name.clone())).unwrap_or_default();
                    let motion = motion(transform.inverse()).map(Motion::Node);
                    model.views.push(NamedView { name, alias: None, camera, sun: None, motion });
                }
                None => model.warnings.push(format!("the camera `{name}` has no field of view, so it is left out")),
            },
        }
    }
    limits::check(model.lights.len(), limits::LIGHTS, "lights")?;
    model.views.truncate(limits::NAMED_VIEWS);
    (model.camera, model.camera_motion) =
        model.views.first().map_or((None, None), |it| (Some(it.camera), it.motion.clone()));
    Ok(())
}

/// `light` with its lengths in metres.
fn scaled(mut light: Light, scale: f64) -> Result<Light> {
    let has_nan = matches!(light.kind, LightKind::Sun { angle, .. } | LightKind::Spot { inner_angle: angle, .. } if angle.is_nan());
    let mut lengths = match &mut light.kind {
        LightKind::Sun { .. } => Vec::new(),
        LightKind::Point { radius, .. } | LightKind::Spot { radius, .. } => vec![radius],
        LightKind::Rect { size, .. } => size.iter_mut().collect(),
    };
    lengths.iter_mut().for_each(|length| **length *= scale);
    let is_sound = !has_nan
        && lengths.iter().all(|length| (0.0..=limits::COORDINATE).contains(*length))
        && (0.0..=1e12).contains(&light.intensity)
        && light.color.emission_rgb().is_finite();
    is_sound.then_some(light).ok_or_else(|| Error::new("the light's size, colour or intensity is out of range"))
}

fn camera(lens: Lens, aspect: f64, transform: DAffine3, scale: f64) -> Option<Camera> {
    let lens = match lens {
        Lens::Perspective { fov } => (1e-4..179.9).contains(&fov).then_some(lens)?,
        Lens::Orthographic { height } => Some(height * scale)
            .filter(|it| (1e-9..=limits::COORDINATE).contains(it))
            .map(|height| Lens::Orthographic { height })?,
    };
    let size = if aspect.is_normal() && aspect > 0.0 { size_of_aspect(aspect) } else { DEFAULT_SIZE };
    Some(
        Camera { position: DVec3::ZERO, look_at: DVec3::NEG_Z, up: DVec3::Y, lens, size, exposure: 0.0 }
            .transformed(transform),
    )
}
