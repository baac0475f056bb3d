//! The file's own cameras, lights and sky.

use super::diagnostics::Diagnostics;
use super::nodes::{SceneGraph, SceneNode};
use super::schema::Root;
use super::schema::scene::{self as schema, CameraKind, LightExtras};
use super::values::{color, not_negative};
use crate::animation::Motion;
use crate::camera::{Camera, Lens};
use crate::error::{Error, Result};
use crate::images::{Bitmap, check_size};
use crate::import::context::ImportContext;
use crate::import::defaults::{DEFAULT_SIZE, SUN_ANGLE, size_of_aspect};
use crate::import::ies;
use crate::light::{Beam, Light, LightKind, Sky};
use crate::limits;
use crate::scene::NamedView;
use crate::spectrum::Color;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DAffine3, DVec3};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::ops::RangeInclusive;
use std::sync::Arc;

const LENGTHS: RangeInclusive<f64> = 1e-9..=limits::COORDINATE;
/// The version of what `export` writes in `extras`.
const EXTRAS_FORMAT: usize = 1;

/// How the light or camera at a node moves.
type MotionOf<'a> = &'a dyn Fn(&SceneNode) -> Option<Motion>;

/// The scene's cameras, each under the name of its node.
pub fn views(
    root: &Root,
    graph: &SceneGraph,
    motion: MotionOf,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<NamedView>> {
    let (mut views, mut taken) = (Vec::new(), HashSet::new());
    let cameras = graph.nodes.iter().filter_map(|visit| Some((root.nodes[visit.node].camera?, visit)));
    for (index, visit) in cameras.take(limits::NAMED_VIEWS) {
        let converted = index.of(&root.cameras, "camera").and_then(|source| {
            let camera =
                convert_camera(source, visit.world).map_err(|error| error.within(format!("camera {}", index.0)))?;
            Ok((camera, source.name.clone()))
        });
        match converted {
            Ok((camera, alias)) => {
                let names =
                    root.nodes[visit.node].name.iter().chain(&alias).map(|name| format!("{:.200}", name.trim()));
                let mut names = names.chain([format!("camera {}", views.len() + 1)]);
                let name = names.find(|name| !name.is_empty() && taken.insert(name.clone())).unwrap_or_default();
                views.push(NamedView { name, alias, camera, sun: None, motion: motion(visit) });
            }
            Err(error) if views.is_empty() => return Err(error),
            Err(error) => diagnostics.warn(format!("{error}; it is left out")),
        }
    }
    if views.len() > 1 {
        diagnostics.note(format!(
            "of its {} cameras, the first in the scene is used unless --camera names another",
            views.len()
        ));
    }
    Ok(views)
}

fn convert_camera(source: &schema::Camera, world: DAffine3) -> Result<Camera> {
    let (lens, aspect) = match (&source.kind, &source.perspective, &source.orthographic) {
        (CameraKind::Perspective, Some(lens), _) if (1e-6..PI).contains(&lens.yfov) => {
            (Lens::Perspective { fov: lens.yfov.to_degrees() }, lens.aspect_ratio.filter(|&aspect| aspect > 0.0))
        }
        (CameraKind::Orthographic, _, Some(lens)) if lens.xmag != 0.0 && LENGTHS.contains(&lens.ymag.abs()) => {
            (Lens::Orthographic { height: 2.0 * lens.ymag.abs() }, Some((lens.xmag / lens.ymag).abs()))
        }
        _ => return Err(Error::new("it needs a yfov between 0 and π, or an xmag and ymag other than 0")),
    };
    let size = aspect.map_or(DEFAULT_SIZE, size_of_aspect);
    let (size, exposure, distance) = match &source.extras.0 {
        Some(extras) => (extras.size.map(|side| side.0), extras.exposure, extras.distance),
        None => (size, 0.0, 1.0),
    };
    check_size(size).map_err(|error| error.within("the size in its extras"))?;
    if !exposure.is_finite() || !distance.is_normal() {
        return Err(Error::new("the exposure or distance in its extras is out of range"));
    }
    let (position, [forward, up]) = (world.translation, axes(world)?);
    let look_at = position + forward * f64::from(distance.max(1e-3));
    Ok(Camera { position, look_at, up, lens, size, exposure })
}

/// The forward and up vectors of a camera or light.
fn axes(world: DAffine3) -> Result<[DVec3; 2]> {
    let forward = (-world.matrix3.z_axis).try_normalize();
    let up = forward.and_then(|forward| world.matrix3.y_axis.reject_from_normalized(forward).try_normalize());
    forward.zip(up).map(Into::into).ok_or_else(|| Error::new("its node has a scale of 0, so it has no direction"))
}

pub fn lights(
    root: &Root,
    graph: &SceneGraph,
    (context, motion): (&ImportContext, MotionOf),
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Light>> {
    let visible = graph.nodes.iter().filter(|visit| visit.visible);
    let lit = visible.filter_map(|visit| Some((root.nodes[visit.node].extensions.light.as_ref()?.light, visit)));
    limits::check(lit.clone().count(), limits::LIGHTS, "lights")?;
    let mut beams = HashMap::new();
    lit.map(|(index, visit)| {
        let source = index.of(&root.extensions.punctual.lights, "light")?;
        let mut convert = || {
            let mut light = convert_light(source, visit.world, diagnostics)?;
            light.range = light.range.filter(|_| context.options.reads_light_range);
            let beam = match beams.entry(index) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(beam(source, context)?),
            };
            if let (Some(beam), LightKind::Point { .. } | LightKind::Spot { .. }) = (beam, light.kind) {
                let [direction, up] = axes(visit.world)?;
                // `export` states the peak, for engines.
                light.intensity /= beam.ies.as_ref().map_or(1.0, |ies| ies.peak());
                light.beam = Some(Beam { direction, up, ..beam.clone() });
            }
            Ok(Light { motion: motion(visit), ..light })
        };
        convert().map_err(|error: Error| error.within(format!("light {}", index.0)))
    })
    .collect()
}

/// The IES profile and the cookie that `export` stored in `extras`, as yet with no direction.
fn beam(source: &schema::Light, context: &ImportContext) -> Result<Option<Beam>> {
    let Some(extras) = source.extras.0.as_ref().filter(|it| it.ies.is_some() || it.cookie.is_some()) else {
        return Ok(None);
    };
    let ies = extras.ies.as_ref().map(|text| ies::parse(text, &mut Vec::new()).map(Arc::new)).transpose()?;
    let decode = |text: &String| {
        let png = BASE64_STANDARD.decode(text).map_err(|_| Error::new("the cookie in its extras is not Base64"))?;
        context.budgets.textures.spend(4 * Bitmap::measure(&png, "".as_ref())?.iter().product::<usize>() as u64)?;
        Bitmap::decode(&png, "".as_ref()).map(Arc::new)
    };
    let cookie = extras.cookie.as_ref().map(decode).transpose()?;
    Ok(Some(Beam { direction: DVec3::ZERO, up: DVec3::ZERO, ies, cookie }))
}

fn convert_light(source: &schema::Light, world: DAffine3, diagnostics: &mut Diagnostics) -> Result<Light> {
    let mut intensity = not_negative("intensity", source.intensity.unwrap_or(1.0))?;
    let kind = light_kind(source, world, diagnostics)?;
    if let LightKind::Rect { size: [width, height], .. } = kind {
        intensity = not_negative("radiance", intensity / (width * height) as f32)?;
    }
    let range = source.range.filter(|_| matches!(kind, LightKind::Point { .. } | LightKind::Spot { .. }));
    if range.is_some_and(|range| range <= 0.0) {
        diagnostics.warn("a light's range is not above 0, so it is taken to have none");
    }
    Ok(Light {
        range: range.filter(|&range| range > 0.0).map(|range| range.clamp(*LENGTHS.start(), *LENGTHS.end())),
        cast_shadows: source.extras.0.as_ref().and_then(|extras| extras.cast_shadows).unwrap_or(true),
        ..Light::new(kind, Color::Rgb(color("color", source.color, not_negative)?), intensity)
    })
}

fn light_kind(source: &schema::Light, world: DAffine3, diagnostics: &mut Diagnostics) -> Result<LightKind> {
    let &LightExtras { angle, radius, rect, .. } = source.extras.0.as_ref().unwrap_or(const { &LightExtras::NONE });
    let mut lengths = rect.into_iter().flatten().chain((radius != 0.0).then_some(radius));
    if !(0.0..180.0).contains(&angle.unwrap_or(0.0)) || !lengths.all(|length| LENGTHS.contains(&length)) {
        return Err(Error::new("the angle, radius or rect in its extras is out of range"));
    }
    let position = world.translation;
    Ok(match (&source.kind, rect) {
        (schema::LightKind::Point, _) => LightKind::Point { position, radius },
        (schema::LightKind::Directional, _) => {
            if angle.is_none() {
                diagnostics.note(format!("a directional light is taken as the sun, with a disc {SUN_ANGLE}° wide"));
            }
            LightKind::Sun { direction: axes(world)?[0], angle: angle.unwrap_or(SUN_ANGLE) }
        }
        (schema::LightKind::Spot, Some(size)) => {
            let [direction, up] = axes(world)?;
            LightKind::Rect { position, direction, up, size }
        }
        (schema::LightKind::Spot, None) => {
            let (inner, outer) = (source.spot.inner_cone_angle, source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4));
            // π/2 rounds up in single precision.
            if !(0.0..=outer).contains(&inner) || outer == 0.0 || outer > FRAC_PI_2 + 1e-3 {
                return Err(Error::new(format!(
                    "its cone angles are {inner} and {outer}, and must rise from 0 to π/2"
                )));
            }
            let [inner_angle, outer_angle] = [inner, outer].map(|angle| angle.min(FRAC_PI_2).to_degrees());
            LightKind::Spot { position, radius, direction: axes(world)?[0], inner_angle, outer_angle }
        }
    })
}

/// The sky that `export` stored in `extras`; glTF has none of its own.
pub fn sky(root: &Root) -> Result<Option<Sky>> {
    let Some(extras) = &root.extras.0 else { return Ok(None) };
    if extras.format.0 != EXTRAS_FORMAT {
        return Err(Error::new(format!(
            "it was exported in format {}, and only {EXTRAS_FORMAT} is known",
            extras.format.0
        ))
        .with_fix("use a newer shadowref"));
    }
    let Some(sky) = &extras.sky else { return Ok(None) };
    let color = Color::Rgb(color("the sky's color", Some(sky.color), not_negative)?);
    Ok(Some(Sky { color, intensity: not_negative("the sky's intensity", sky.intensity)?, map: None, rotate: 0.0 }))
}
