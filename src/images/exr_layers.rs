//! Chooses which part and channels of another program's EXR are the image.

use crate::error::{Error, Result};
use std::collections::HashMap;

/// From the names of channels in a file to the names that they are read under. A grey image is read as `Y`.
pub type ChannelNames = HashMap<String, String>;

/// The layers that renderers and compositors give the finished image.
const MAIN_LAYERS: [&str; 6] = ["combined", "beauty", "rgba", "rgb", "color", "finalimage"];

/// One part of a file.
pub struct PartNames {
    pub name: String,
    pub channels: Vec<String>,
}

struct Layer {
    part: usize,
    /// The part's name and the channels' prefix, joined by a dot.
    name: String,
    has_prefix: bool,
    channels: ChannelNames,
}

impl Layer {
    fn has(&self, role: &str) -> bool {
        self.channels.values().any(|own| own == role)
    }

    fn is_color(&self) -> bool {
        ["R", "G", "B"].into_iter().all(|role| self.has(role))
    }

    /// Its only channel beside alpha, or else its luminance.
    fn grey(&self) -> Option<&String> {
        let own: Vec<_> = self.channels.iter().filter(|(_, role)| *role != "A" || self.channels.len() == 1).collect();
        let is_luminance = |role: &str| role == "Y" && !self.has("X");
        own.iter().find(|(_, role)| own.len() == 1 || is_luminance(role)).map(|(name, _)| *name)
    }

    fn is_called(&self, wanted: &str) -> bool {
        let (name, wanted) = (format!(".{}.", self.name.to_lowercase()), wanted.to_lowercase());
        name.contains(&format!(".{wanted}.")) || wanted == (self.part + 1).to_string()
    }
}

/// The part and channels of the layer that is `wanted`, by its name or its part's number; or else of the main one.
pub fn choose(parts: &[PartNames], wanted: Option<&str>, notes: &mut Vec<String>) -> Result<(usize, ChannelNames)> {
    let layers = layers(parts);
    let (candidates, usable) = (layers.iter(), |layer: &&Layer| layer.is_color() || layer.grey().is_some());
    let candidates = candidates.filter(usable).filter(|layer| wanted.is_none_or(|name| layer.is_called(name)));
    let is_main = |layer: &Layer| MAIN_LAYERS.iter().any(|name| layer.is_called(name));
    let best = candidates.min_by_key(|it| (!it.is_color(), it.has_prefix, !is_main(it), it.part));
    let Some(layer) = best else {
        let found: Vec<_> = parts[0].channels.iter().take(8).collect();
        return Err(match wanted {
            Some(name) => Error::unknown("layer", name, layers.iter().filter(usable).map(|layer| layer.name.as_str())),
            None => Error::new(format!("it has neither R, G and B channels nor a grey one, but {found:?}"))
                .with_fix("save it as RGB"),
        });
    };
    if layer.has("RY") || layer.has("BY") {
        return Err(Error::new("it stores luminance and chroma (Y, RY, BY), which is not supported")
            .with_fix("save it with R, G and B channels"));
    }
    // What `render` writes beside its plain R, G and B needs no remark.
    let is_auxiliary = |it: &&Layer| it.name.ends_with("stderr") || (layer.name.is_empty() && it.name == "albedo");
    if wanted.is_none() && layers.iter().filter(usable).filter(|it| !is_auxiliary(it)).count() > 1 {
        let (name, part) = (&layer.name, layer.part + 1);
        notes.push(format!("of its layers, `{name}` in part {part} was read; FILE#LAYER chooses another"));
    }
    let mut channels = layer.channels.clone();
    match layer.grey().filter(|_| !layer.is_color()) {
        Some(grey) => {
            notes.push(format!("it holds only the channel `{grey}`, which was read as grey"));
            channels.retain(|_, role| role == "A");
            channels.insert(grey.clone(), "Y".into());
        }
        None => {
            channels.retain(|_, role| ["R", "G", "B", "A"].contains(&role.as_str()));
            let errors = ["stderr.R", "stderr.G", "stderr.B"].into_iter().filter(|_| !layer.has_prefix);
            channels.extend(errors.map(|name| (name.into(), name.into())));
        }
    }
    Ok((layer.part, channels))
}

fn layers(parts: &[PartNames]) -> Vec<Layer> {
    let mut layers = indexmap::IndexMap::new();
    for (part, PartNames { name, channels }) in parts.iter().enumerate() {
        for channel in channels {
            let (prefix, last) = channel.rsplit_once('.').unwrap_or(("", channel));
            let role = match last.to_uppercase().as_str() {
                word @ ("RED" | "GREEN" | "BLUE" | "ALPHA") => word[..1].to_owned(),
                other => other.to_owned(),
            };
            let layer = layers.entry((part, prefix)).or_insert_with(|| {
                let name = if prefix.starts_with(name) { prefix.to_owned() } else { format!("{name}.{prefix}") };
                let name = name.trim_matches('.').to_owned();
                Layer { part, name, has_prefix: !prefix.is_empty(), channels: ChannelNames::new() }
            });
            layer.channels.insert(channel.clone(), role);
        }
    }
    layers.into_values().collect()
}
