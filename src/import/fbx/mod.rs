//! FBX, by ufbx. `docs/models.md` says what is read and assumed.

mod items;
mod materials;
mod math;

use super::assembly::{Sampled, assemble};
use super::context::ImportContext;
use crate::animation::Animation;
use crate::error::{Error, Result, listed};
use crate::scene::{Clip, Description};
use crate::{files, limits};
use items::{Notes, Plan};
use std::path::Path;
use std::sync::Arc;
use ufbx::{AllocatorOpts, CoordinateAxes, ErrorType, EvaluateOpts, LoadOpts, SceneRoot};

pub fn read(path: &Path, context: &mut ImportContext) -> Result<Description> {
    let bytes = files::read(path, limits::MODEL_FILE)?;
    let memory_limit = limits::MODEL_EXPANSION.0 + limits::MODEL_EXPANSION.1 * bytes.len();
    let scene = load(&bytes, memory_limit)?;
    drop(bytes);

    let mut model = Description { animations: clips(&scene), ..Description::default() };
    let wanted = context.playback.as_ref().and_then(|playback| playback.clip.as_ref());
    let take = wanted.or(model.animations.first().map(|clip| &clip.name)).filter(|_| context.playback.is_some());
    let take = take.and_then(|name| scene.anim_stacks.iter().position(|take| *take.element.name == **name));
    if wanted.is_none() && take.is_some() && model.animations.len() > 1 {
        let advice = "; to move all objects together, export it with \"All Actions\" and \"NLA Strips\" unticked";
        let advice = if items::is_from_blender(&scene) { advice } else { "" };
        model.notes.push(format!(
            "its takes are alternatives, so only `{}` plays unless --clip names another{advice}",
            model.animations[0].name
        ));
    }
    let mut notes = Notes::new();
    let plan = Plan::new(&scene, take, &mut notes);
    let items = plan.items(&scene, false)?;
    model.materials = materials::convert(&scene, &plan, &items, (path, &mut context.bitmaps, &mut model))?;
    for (note, names) in notes {
        model.notes.push(format!("{note}: {}", listed(names)));
    }
    if !scene.nurbs_surfaces.is_empty() {
        model.warnings.push("its NURBS surfaces are left out; export them as polygons".into());
    }
    let animation = take.map(|take| {
        Arc::new(Sampled(move |seconds| {
            let options = EvaluateOpts { evaluate_skinning: true, ..EvaluateOpts::default() };
            let posed = ufbx::evaluate_scene(&scene, &scene.anim_stacks[take].anim, seconds, options);
            plan.items(&*posed.map_err(|cause| failure(&cause, memory_limit))?, true)
        })) as Arc<dyn Animation>
    });
    assemble(items, animation, &mut model).map(|()| model)
}

fn load(bytes: &[u8], memory_limit: usize) -> Result<SceneRoot> {
    let limited = || AllocatorOpts { memory_limit, ..AllocatorOpts::default() };
    let options = LoadOpts {
        temp_allocator: limited(),
        result_allocator: limited(),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: limits::MODEL_NESTING as u32,
        evaluate_skinning: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_camera_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ..LoadOpts::default()
    };
    ufbx::load_memory(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), options)
        .map_err(|cause| failure(&cause, memory_limit))
}

fn failure(cause: &ufbx::Error, memory_limit: usize) -> Error {
    match cause.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            Error::limit(format!("it would expand past the limit of {} MiB for its size", memory_limit >> 20))
                .with_fix("export it again, in parts if it is large")
        }
        ErrorType::NodeDepthLimit => {
            Error::limit(format!("its nodes are nested over the limit of {}", limits::MODEL_NESTING))
        }
        _ => Error::damaged(cause.description.to_lowercase()),
    }
}

/// The takes that animate anything.
fn clips(scene: &ufbx::Scene) -> Vec<Clip> {
    let takes = (&scene.anim_stacks).into_iter().filter(|take| !items::animated_elements(take).is_empty());
    takes
        .map(|take| Clip { name: take.element.name.to_string(), seconds: take.time_end.max(0.0), is_path: false })
        .collect()
}
