//! What `--method` and `--image` name, in the commands that score several things.

use crate::compare::{Candidate, Capture};
use crate::error::{Error, Result};
use crate::render::Method;
use crate::{limits, raster};
use std::path::PathBuf;
use std::str::FromStr;

/// The five basic methods, and the main alternatives at resolutions that games can afford.
const DEFAULT_METHODS: [&str; 10] = [
    "none",
    "opaque",
    "alpha-test",
    "transmittance",
    "colored",
    "colored:depth=true,filter=pcf,resolution=1024",
    "dither:filter=pcf",
    "stochastic:resolution=1024",
    "moments:resolution=512",
    "ray-traced",
];

/// What one `--method` names.
#[derive(Clone)]
pub struct MethodList(pub Vec<Method>);

impl FromStr for MethodList {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names = match text.trim().to_lowercase().as_str() {
            "all" => raster::names().collect(),
            "default" => DEFAULT_METHODS.to_vec(),
            _ => vec![text],
        };
        names.into_iter().map(str::parse).collect::<Result<_>>().map(Self)
    }
}

/// What one `--image` names.
#[derive(Clone)]
pub struct ImageArg {
    name: String,
    pub capture: Capture,
}

impl FromStr for ImageArg {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::new("expected NAME=FILE[,UNSHADOWED[,UNLIT]], such as game=on.png,off.png");
        // The name has at least one character, which may be `=`.
        let (at, _) = text.match_indices('=').find(|(at, _)| *at > 0).ok_or_else(malformed)?;
        let (name, files) = (&text[..at], text[at + 1..].split(',').map(str::trim).collect::<Vec<_>>());
        if files.len() > 3 || files.contains(&"") || name.trim().is_empty() || name.contains(char::is_control) {
            return Err(malformed());
        }
        let file = |index: usize| files.get(index).map(PathBuf::from);
        let capture = Capture { image: files[0].into(), unshadowed: file(1), unlit: file(2) };
        Ok(Self { name: name.to_owned(), capture })
    }
}

/// The methods, each once, and then the images.
pub fn candidates(methods: &[MethodList], images: &[ImageArg], size: [usize; 2]) -> Result<Vec<Candidate>> {
    let methods = || methods.iter().flat_map(|methods| &methods.0);
    let count = methods().count() + images.len();
    if count > limits::METHODS {
        return Err(Error::limit(format!(
            "there are {count} methods and images, and the limit is {}",
            limits::METHODS
        )));
    }
    let mut candidates: Vec<Candidate> = Vec::new();
    let is_taken = |name: &str, candidates: &[Candidate]| candidates.iter().any(|candidate| candidate.name() == name);
    for method in methods() {
        if !is_taken(&method.to_string(), &candidates) {
            candidates.push(Candidate::Method(method.clone()));
        }
    }
    for ImageArg { name, capture } in images {
        if is_taken(name, &candidates) {
            let error = Error::new(format!("two methods or images are called `{name}`"));
            return Err(error.with_fix("give the image a name of its own"));
        }
        let captured = Box::new(capture.read(size)?);
        candidates.push(Candidate::Capture { name: name.clone(), captured });
    }
    Ok(candidates)
}
