//! USD, composed by the `openusd` crate. `docs/models.md` says what is read and assumed.

mod assets;
mod binding;
mod instancing;
mod layers;
mod lights;
mod materials;
mod mesh;
mod network;
mod primvars;
mod shapes;
mod skeleton;
mod text;
mod values;
mod walk;

use super::assembly::{Item, Sampled, assemble};
use super::context::ImportContext;
use super::sky_map;
use crate::animation::Animation;
use crate::error::{Error, Result, listed};
use crate::guard;
use crate::light::Sky;
use crate::material::{ColorTexture, FloatTexture, Material};
use crate::scene::{Clip, Description};
use crate::spectrum::Color;
use assets::Location;
use glam::{DAffine3, DVec3, Vec4};
use layers::Requests;
use lights::LightReader;
use openusd::usd::{Prim, Stage};
use std::path::Path;
use std::sync::Arc;
use values::{Reader, failure, numbers, texts};
use walk::{Look, Walker};

/// The crate recurses on nested prims and references, with large frames.
const STACK_BYTES: usize = 256 << 20;
/// A stage has one timeline, which has no name of its own.
const CLIP: &str = "timeline";

pub fn read(path: &Path, context: &mut ImportContext) -> Result<Description> {
    let (mut model, items) = guard::catch_with_stack(STACK_BYTES, || at_rest(path, &mut context.bitmaps))?;
    let plays = context.playback.as_ref().is_some_and(|it| it.clip.as_deref().is_none_or(|clip| clip == CLIP));
    let path = path.to_owned();
    // A stage cannot be shared between threads, so each pose opens it again.
    let sample = move |seconds: f64| {
        guard::catch_with_stack(STACK_BYTES, || {
            let (stage, _) = layers::open(&path)?;
            let (metres, to_world) = conventions(&stage, &mut Vec::new())?;
            let reader = Reader::new(&stage, seconds * stage.time_codes_per_second());
            Ok(placed(Walker::new(&reader, metres, true).stage()?, to_world))
        })
        .map_err(|error| error.in_file(&path))
    };
    assemble(items, plays.then(|| Arc::new(Sampled(sample)) as Arc<dyn Animation>), &mut model).map(|()| model)
}

/// The stage at its first time code.
fn at_rest(path: &Path, bitmaps: &mut super::bitmaps::BitmapCache) -> Result<(Description, Vec<Item>)> {
    let ((stage, requests), mut model) = (layers::open(path)?, Description::default());
    let (metres, to_world) = conventions(&stage, &mut model.notes)?;
    let reader = Reader::at_start(&stage);
    let mut walker = Walker::new(&reader, metres, false);
    let items = walker.stage();
    check_composition(&stage, &requests, &mut model)?;
    let items = placed(items?, to_world);

    let root = &stage.root_layer().identifier().to_owned();
    model.sources.extend(requests.files().into_iter().skip(1));
    for (look, surface) in &walker.looks {
        let material = match (look, surface) {
            (_, Some(surface)) => materials::Converter { surface, root, bitmaps, model: &mut model }.material()?,
            (Look::Flat(bits), _) => {
                let rgba = Vec4::from_array(bits.map(f32::from_bits)).max(Vec4::ZERO).min(Vec4::ONE);
                let (color, alpha) =
                    (ColorTexture::constant(Color::Rgb(rgba.truncate())), FloatTexture::constant(rgba.w));
                Material { name: "default".into(), color, alpha, ..Material::default() }
            }
            _ => Material { name: "default".into(), ..Material::default() },
        };
        model.materials.push(material);
    }
    if let [prim, others @ ..] = &walker.domes[..] {
        if !others.is_empty() {
            let others = listed(others.iter().map(Prim::path));
            model.warnings.push(format!("only the first dome light is read, so these are left out: {others}"));
        }
        model.sky = Some(sky(&LightReader { reader: &reader, prim }, to_world, &mut model)?);
    }
    model.notes.extend(walker.notes.iter().map(|(note, prims)| format!("{note}: {}", listed(prims))));
    model.warnings.extend(walker.warnings.iter().map(|(warning, prims)| format!("{warning}: {}", listed(prims))));
    let splines = reader.splines.take();
    if !splines.is_empty() {
        model.warnings.push(format!("splines are ignored; bake them to time samples: {}", listed(splines)));
    }
    if items.iter().any(Item::is_animated) {
        let seconds = Some(reader.end() / stage.time_codes_per_second()).filter(|it| it.is_finite());
        model.animations.push(Clip {
            name: CLIP.into(),
            seconds: seconds.unwrap_or_default().max(0.0),
            is_path: false,
        });
    }
    Ok((model, items))
}

/// The length of the stage's unit, and the transform to metres with Y up.
fn conventions(stage: &Stage, notes: &mut Vec<String>) -> Result<(f64, DAffine3)> {
    let metadata = |key: &str| stage.stage_metadata(key).map_err(failure);
    let metres = metadata("metersPerUnit")?.and_then(|value| numbers(value).pop());
    notes.extend(
        metres.is_none().then(|| "it has no `metersPerUnit`, so it is in centimetres, as USD has it".to_owned()),
    );
    let metres = Some(metres.unwrap_or(0.01)).filter(|metres| metres.is_normal() && *metres > 0.0);
    let metres = metres.ok_or_else(|| Error::new("`metersPerUnit` must be above 0"))?;
    let axes = match metadata("upAxis")?.and_then(|value| texts(value).pop()).as_deref() {
        Some("Z" | "z") => DAffine3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y, DVec3::ZERO),
        _ => DAffine3::IDENTITY,
    };
    Ok((metres, DAffine3::from_scale(DVec3::splat(metres)) * axes))
}

fn placed(mut items: Vec<Item>, to_world: DAffine3) -> Vec<Item> {
    items.iter_mut().for_each(|item| item.transform = to_world * item.transform);
    items
}

/// Fails if anything could not be composed. A MaterialX document holds no geometry, so that only gets a warning,
/// as does a value clip, since a sequence may have gaps.
fn check_composition(stage: &Stage, requests: &Requests, model: &mut Description) -> Result<()> {
    let faults: indexmap::IndexSet<_> = stage
        .composition_errors()
        .iter()
        .map(|fault| format!("{:.400}", assets::unescaped(fault.to_string())))
        .collect();
    let (looks, others): (Vec<_>, Vec<_>) = faults.into_iter().partition(|fault| fault.contains(".mtlx"));
    model.warnings.extend(
        looks.first().map(|fault| format!("MaterialX files are not read, so some materials are missing: {fault}")),
    );
    match &others[..] {
        [] => {
            // Any other layer that is missing is a fault of composition.
            let missing = requests.missing.take();
            let warning = || format!("value clips were not found, so what they hold is left out: {}", listed(&missing));
            model.warnings.extend((!missing.is_empty()).then(warning));
            Ok(())
        }
        [first, more @ ..] => {
            if let Some(error) = requests.syntax_error(first) {
                return Err(error);
            }
            let more = if more.is_empty() { String::new() } else { format!(" (and {} more)", more.len()) };
            Err(Error::new(format!("it cannot be composed: {first}{more}"))
                .with_fix("bring the files that it refers to, or flatten it"))
        }
    }
}

fn sky(dome: &LightReader, to_world: DAffine3, model: &mut Description) -> Result<Sky> {
    let ((color, intensity), mut map) = (dome.emission(1.0)?, None);
    if let Some(file) = dome.file("texture:file")? {
        match file.resolved_path().map(Location::new).filter(Location::exists) {
            Some(Location { file: path, inner: None }) => {
                map = Some(Arc::new(sky_map::read(path, file.as_str(), model)?))
            }
            Some(packed) => map = Some(Arc::new(sky_map::embedded(&packed.read()?, file.as_str(), model)?)),
            None => model.warnings.push(format!(
                "its dome light's map `{}` is not a file that was found, so the sky is plain",
                file.as_str()
            )),
        }
    }
    if !(intensity <= 1e12 && color.emission_rgb().is_finite()) {
        return Err(Error::new("its dome light's colour or intensity is out of range"));
    }
    // The middle of USD's map is toward +Z, and of ours toward −Z. Only a turn about the vertical is kept.
    let right = (to_world * dome.reader.world(dome.prim.path())?).transform_vector3(DVec3::X).normalize_or(DVec3::X);
    Ok(Sky { color, intensity: intensity as f32, map, rotate: (180.0 + (-right.z).atan2(right.x).to_degrees()) as f32 })
}
