//! The cameras, sun directions and times at which a scene is scored.

use crate::camera::Camera;
use crate::error::Result;
use crate::limits;
use crate::scene::{CameraPose, OWN, Scene, Shot, SunDirection, ViewOverride};
use glam::Vec2;

/// The `--camera` that stands for every named view, unless one has that name.
const ALL: &str = "all";

/// A scene from one camera, under one sun, at one time.
#[derive(Clone)]
pub struct View {
    pub name: String,
    pub scene: Scene,
    /// Whether it is one of several frames, and then the frame before it.
    pub is_frame: bool,
    pub previous: Option<Scene>,
}

/// Every camera under every sun at every time. An empty list stands for the scene's own, at rest.
/// All have the image size of the first.
pub fn views(
    scene: &Scene,
    cameras: &[ViewOverride<CameraPose>],
    suns: &[ViewOverride<SunDirection>],
    times: &[f64],
) -> Result<Vec<View>> {
    let (cameras, is_frame) = (with_all_expanded(scene, cameras), times.len() > 1);
    let count = cameras.len().max(1) * suns.len().max(1);
    limits::check(count, limits::VIEWS, "views of these cameras and suns")?;
    limits::check(count * times.len(), limits::FRAMES, "frames in all views")?;
    let mut views: Vec<View> = Vec::new();
    for (camera, sun) in or_none(&cameras).flat_map(|camera| or_none(suns).map(move |sun| (camera, sun))) {
        for (frame, time) in or_none(times).enumerate() {
            let mut scene = scene.in_shot(&Shot { camera: camera.cloned(), sun: sun.cloned(), time: time.copied() })?;
            if let Some(first) = views.first() {
                scene = scene.with_camera(Camera { size: first.scene.camera().size, ..*scene.camera() });
            }
            let names = [
                camera.map(|it| it.name().map_or_else(|| format!("camera {}", it.text), str::to_owned)),
                sun.map(|it| format!("sun {}", it.text)),
                time.map(|time| format!("{} s", (time * 1e4).round() / 1e4)),
            ];
            let name = names.into_iter().flatten().reduce(|all, next| format!("{all}; {next}"));
            let previous = views.last().filter(|_| frame > 0).map(|view| view.scene.clone());
            views.push(View { name: name.unwrap_or_else(|| OWN.to_owned()), scene, is_frame, previous });
        }
    }
    Ok(views)
}

fn with_all_expanded(scene: &Scene, cameras: &[ViewOverride<CameraPose>]) -> Vec<ViewOverride<CameraPose>> {
    let names = || scene.description().views.iter().map(|view| view.name.as_str());
    let is_free = names().next().is_some() && !names().any(|name| name.eq_ignore_ascii_case(ALL));
    let expand = |camera: &ViewOverride<CameraPose>| match camera.name() {
        Some(name) if is_free && name.eq_ignore_ascii_case(ALL) => names().map(ViewOverride::named).collect(),
        _ => vec![camera.clone()],
    };
    cameras.iter().flat_map(expand).collect()
}

fn or_none<T>(choices: &[T]) -> impl Iterator<Item = Option<&T>> {
    (0..choices.len().max(1)).map(|index| choices.get(index))
}

/// The centre of `pixel`, which is a row-major index into an image of `width`.
pub fn pixel_centre(pixel: usize, width: usize) -> Vec2 {
    Vec2::new((pixel % width) as f32, (pixel / width) as f32) + 0.5
}
