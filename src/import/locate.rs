//! Finds the files that a model names, as they were written on another machine.

use std::path::{Path, PathBuf};

/// The file `name`, seen from `folder`: as written, or in another letter case, or else by its last part alone.
pub fn locate(folder: &Path, name: &str) -> Option<PathBuf> {
    let name = name.trim_matches('"').replace('\\', "/");
    let exact = folder.join(&name);
    if exact.is_file() {
        return Some(exact);
    }
    let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let last = *parts.last()?;
    [&parts[..], &[last], &["textures", last]].into_iter().find_map(|parts| {
        parts.iter().try_fold(folder.to_owned(), |folder, part| entry(&folder, part)).filter(|path| path.is_file())
    })
}

/// Where else the texture `name` may be, seen from the folder of the file `model`.
#[cfg(any(feature = "fbx", feature = "usd"))]
pub fn pack_layouts(model: &Path, name: &str) -> Vec<String> {
    const FOLDERS: [&str; 5] = ["textures", "texture", "tex", "maps", "images"];
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    // The FBX SDK unpacks embedded media there.
    let media = format!("{}.fbm/{last}", model.file_stem().unwrap_or_default().to_string_lossy());
    let near = ["", "../"].into_iter().flat_map(|up| FOLDERS.map(|folder| format!("{up}{folder}/{last}")));
    [media].into_iter().chain(near).collect()
}

/// The entry of `folder` that is called `name`, in any letter case.
fn entry(folder: &Path, name: &str) -> Option<PathBuf> {
    if folder.join(name).exists() {
        return Some(folder.join(name));
    }
    let wanted = name.to_lowercase();
    let names = folder.join(".").read_dir().ok()?.flatten().map(|entry| entry.file_name());
    Some(folder.join(names.filter(|other| other.to_string_lossy().to_lowercase() == wanted).min()?))
}

/// The libraries that the text after `mtllib` names: one whose name has spaces, or several.
pub fn library_names(folder: &Path, text: &str) -> Vec<String> {
    if folder.join(text).is_file() {
        return vec![text.to_owned()];
    }
    let (mut names, mut words) = (Vec::new(), Vec::new());
    for word in text.split_whitespace() {
        words.push(word.trim_end_matches('\\').trim_matches('"'));
        if word.trim_matches('"').to_lowercase().ends_with(".mtl") {
            names.push(std::mem::take(&mut words).join(" "));
        }
    }
    names.extend((!words.is_empty()).then(|| words.join(" ")));
    names
}
