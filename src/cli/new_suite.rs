//! `shadowref new --suite`: a suite to start from, for a given scene.

use super::Outcome;
use super::console::Console;
use crate::compare::{EvalSettings, Evaluator};
use crate::error::{Error, Result};
use crate::scene::{Scene, Shot};
use crate::{files, import};
use std::path::{Component, Path};

/// The longer side of the suite's images, which keeps the stored files small and a blessing quick.
const SIDE: usize = 320;

pub fn run(suite: &Path, scene_path: &Path, console: &Console) -> Result<Outcome> {
    if suite.symlink_metadata().is_ok() {
        return Err(Error::new("it already exists").with_fix("choose another name or folder").in_file(suite));
    }
    let camera = import::load(scene_path, None)?.camera().size;
    let longer = camera[0].max(camera[1]).max(SIDE);
    let size @ [width, height] = camera.map(|side| (side * SIDE / longer).max(1));
    let views = scorable_views(&import::load(scene_path, Some(size))?, console)?;
    files::check_writable(suite)?;
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let scene = quoted(&relative(scene_path, suite)?);
    let cameras = match views.iter().map(|view| quoted(view)).collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => "# camera = [\"turn:0\", \"turn:120\", \"turn:240\"]".to_owned(),
        list => format!("camera = [{list}]"),
    };
    files::write(
        suite,
        format!(include_str!("new_suite.toml"), scene = scene, width = width, height = height, cameras = cameras),
    )?;
    console.print(suite.display());
    if let Ok(word) = shlex::try_quote(&suite.to_string_lossy()) {
        console.note(format_args!("next: shadowref check {word} --bless"));
    }
    Ok(Outcome::Passed)
}

/// The names of the views that show a receiver.
fn scorable_views(scene: &Scene, console: &Console) -> Result<Vec<String>> {
    let mut names = Vec::<String>::new();
    for view in &scene.description().views {
        let camera = view.name.parse().ok().filter(|_| !names.iter().any(|name| name.eq_ignore_ascii_case(&view.name)));
        let shot = camera.and_then(|camera| scene.in_shot(&Shot { camera: Some(camera), ..Shot::default() }).ok());
        match shot {
            Some(shot) if Evaluator::check_view(&shot, &EvalSettings::default())? => names.push(view.name.clone()),
            _ => console.note(format_args!("the view `{}` has nothing to score, and is left out", view.name)),
        }
    }
    Ok(names)
}

/// `path` as seen from the folder of `suite`, which exists, with forward slashes.
fn relative(path: &Path, suite: &Path) -> Result<String> {
    let folder_of = |file: &Path| {
        let folder = files::folder_of(file);
        folder.canonicalize().map_err(|cause| Error::read(folder, cause))
    };
    let (target, base) = (folder_of(path)?.join(path.file_name().unwrap_or_default()), folder_of(suite)?);
    let shared = target.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    // On Windows, another drive shares nothing.
    let up = base.components().skip(shared).filter(|_| shared > 0).map(|_| Component::ParentDir);
    let steps = std::path::PathBuf::from_iter(up.chain(target.components().skip(shared)));
    Ok(steps.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}
