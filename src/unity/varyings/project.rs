//! Finds an included file where Unity does: beside its includer, under the project's root, or in a package.

use crate::{files, limits, sort};
use serde_json::Value;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The folder of each package, by its name.
type Packages = HashMap<String, PathBuf>;

pub struct Project {
    /// The folders above the shader, nearest first. Any of them may be the project's root.
    roots: Vec<PathBuf>,
    packages: OnceCell<Packages>,
}

impl Project {
    pub fn around(shader: &Path) -> Self {
        // A link may lead into the project or out of it, so both ways up are tried.
        let paths = [shader.canonicalize(), std::path::absolute(shader)];
        let mut roots = Vec::new();
        for folder in paths.iter().flatten().flat_map(|path| path.ancestors().skip(1)) {
            if !roots.iter().any(|root| root == folder) {
                roots.push(folder.to_owned());
            }
        }
        Self { roots, packages: OnceCell::new() }
    }

    pub fn find(&self, name: &str, includer: &Path) -> Option<PathBuf> {
        let from_root = name.starts_with("Assets/") || name.starts_with("Packages/");
        let includer = includer.canonicalize().ok()?;
        let roots = self.roots.iter().map(PathBuf::as_path).filter(|_| from_root);
        includer.parent().into_iter().chain(roots).find_map(|folder| file_in(folder, name)).or_else(|| {
            let (package, inner) = name.strip_prefix("Packages/")?.split_once('/')?;
            file_in(self.packages.get_or_init(|| packages(&self.roots)).get(package)?, inner)
        })
    }
}

pub fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    folder.join(name).canonicalize().ok().filter(|path| path.is_file())
}

/// As in Unity, an embedded package hides a local one, and that hides a cached one.
fn packages(roots: &[PathBuf]) -> Packages {
    let mut packages = Packages::new();
    for root in roots {
        let folder = root.join("Packages");
        let (manifest, lock) = (json(&folder.join("manifest.json")), json(&folder.join("packages-lock.json")));
        // The shader may lie in a package that is checked out by itself.
        let embedded = [root.clone()].into_iter().chain(subfolders(&folder)).filter_map(named);
        let local = manifest["dependencies"].as_object().into_iter().flatten().filter_map(|(name, source)| {
            let path = folder.join(source.as_str()?.strip_prefix("file:")?);
            path.is_dir().then(|| (name.clone(), path))
        });
        for (name, path) in embedded.chain(local).chain(cached(root, &manifest, &lock)) {
            packages.entry(name).or_insert(path);
        }
    }
    packages
}

/// A package's name is in its `package.json`; its folder may be called anything.
fn named(folder: PathBuf) -> Option<(String, PathBuf)> {
    Some((json(&folder.join("package.json"))["name"].as_str()?.to_owned(), folder))
}

/// The folders `NAME@VERSION`, `NAME@HASH` or `NAME` of the cache. Stale copies can stay behind, so the version that
/// the project asks for comes first, and then the newest.
fn cached(root: &Path, manifest: &Value, lock: &Value) -> Vec<(String, PathBuf)> {
    let mut found = Vec::new();
    for path in subfolders(&root.join("Library/PackageCache")) {
        let folder = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (name, suffix) = folder.split_once('@').unwrap_or((&folder, ""));
        let locked = &lock["dependencies"][name];
        let is_commit = !suffix.is_empty() && locked["hash"].as_str().is_some_and(|hash| hash.starts_with(suffix));
        let is_wanted = is_commit || {
            let wanted = locked["version"].as_str().or(manifest["dependencies"][name].as_str());
            wanted.is_some_and(|wanted| wanted == suffix || json(&path.join("package.json"))["version"] == wanted)
        };
        let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
        found.push(((is_wanted, modified), name.to_owned(), path));
    }
    sort::unique(found).into_iter().rev().map(|(_, name, path)| (name, path)).collect()
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    sort::unique(entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect())
}

/// Null if it cannot be read: a folder above the shader need not be Unity's, and a pass that lacks a file says so.
fn json(path: &Path) -> Value {
    let text = files::read_text(path, limits::SHADER_BYTES).ok();
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}
