//! MTL files, as they are written. `material` says what the values mean.

use super::statement::{Statement, statements};
use crate::error::Result;
use crate::import::bitmaps::{ALPHA, GREY};
use glam::{Vec2, Vec3};
use std::collections::BTreeSet;

/// The largest magnitude that is accepted.
const LARGEST: f64 = 1e9;
/// Statements that a path tracer has no use for.
const IRRELEVANT: [&str; 4] = ["ka", "map_ka", "sharpness", "map_aat"];
const MOST_IGNORED: usize = 16;

/// What follows one `newmtl`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MtlEntry {
    pub name: String,
    pub diffuse: Option<Vec3>,
    pub specular: Option<Vec3>,
    pub emission: Option<Vec3>,
    /// `Tf` or `Kt`.
    pub filter: Option<Vec3>,
    /// `d`.
    pub dissolve: Option<f32>,
    /// `Tr`.
    pub transparency: Option<f32>,
    pub ior: Option<f32>,
    pub shininess: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub illumination: Option<u8>,
    pub diffuse_map: Option<MtlTexture>,
    pub dissolve_map: Option<MtlTexture>,
    pub emission_map: Option<MtlTexture>,
    pub normal_map: Option<MtlTexture>,
    pub bump_map: Option<MtlTexture>,
    /// The keywords that were skipped.
    pub ignored: BTreeSet<String>,
}

/// A texture's file and options.
#[derive(Debug, Clone, PartialEq)]
pub struct MtlTexture {
    pub file: String,
    pub offset: Vec2,
    pub scale: Vec2,
    pub clamp: bool,
    /// The channel that `-imfchan` picks.
    pub channel: Option<usize>,
    /// `-bm`.
    pub strength: f32,
}

pub fn parse(text: &str) -> Result<Vec<MtlEntry>> {
    let mut entries = Vec::new();
    for statement in statements(text) {
        let keyword = statement.keyword().to_ascii_lowercase();
        if keyword == "newmtl" {
            entries.push(MtlEntry { name: statement.name().to_owned(), ..MtlEntry::default() });
        } else if let Some(entry) = entries.last_mut() {
            entry.set(&keyword, &statement)?;
        }
    }
    Ok(entries)
}

impl MtlEntry {
    fn set(&mut self, keyword: &str, statement: &Statement) -> Result<()> {
        let form = statement.words().next();
        match keyword {
            _ if IRRELEVANT.contains(&keyword) => {}
            "kd" | "ks" | "ke" | "tf" | "kt" if matches!(form, Some("spectral" | "xyz")) => {
                self.ignore(&format!("{} {}", statement.keyword(), form.unwrap_or_default()));
            }
            "kd" => self.diffuse = Some(color(statement)?),
            "ks" => self.specular = Some(color(statement)?),
            "ke" => self.emission = Some(color(statement)?),
            "tf" | "kt" => self.filter = Some(color(statement)?),
            "d" => {
                self.dissolve = Some(scalar(statement)?);
                if form == Some("-halo") {
                    self.ignore("-halo");
                }
            }
            "tr" => self.transparency = Some(scalar(statement)?),
            "ni" => self.ior = Some(scalar(statement)?),
            "ns" => self.shininess = Some(scalar(statement)?),
            "pr" => self.roughness = Some(scalar(statement)?),
            "pm" => self.metallic = Some(scalar(statement)?),
            "illum" => self.illumination = Some(scalar(statement)? as u8),
            "map_kd" => self.diffuse_map = self.map(statement),
            "map_d" | "map_opacity" => self.dissolve_map = self.map(statement),
            "map_ke" => self.emission_map = self.map(statement),
            "norm" => self.normal_map = self.map(statement),
            "map_bump" | "bump" | "map_kn" | "map_normal" => self.bump_map = self.map(statement),
            _ => self.ignore(statement.keyword()),
        }
        Ok(())
    }

    /// Options may come before or after the file's name, which may hold spaces.
    fn map(&mut self, statement: &Statement) -> Option<MtlTexture> {
        let mut map = MtlTexture {
            file: String::new(),
            offset: Vec2::ZERO,
            scale: Vec2::ONE,
            clamp: false,
            channel: None,
            strength: 1.0,
        };
        let mut words = statement.name().split_inclusive([' ', '\t']).peekable();
        while let Some(spaced) = words.next() {
            let option = spaced.trim();
            let mut pair = |most: usize, usual: f32| {
                let value =
                    |word: &str| word.trim().parse::<f32>().ok().filter(|value| f64::from(value.abs()) <= LARGEST);
                let taken =
                    std::iter::from_fn(|| words.next_if(|word| word.trim().is_empty() || value(word).is_some()));
                let numbers: Vec<f32> = taken.filter_map(value).take(most).collect();
                Vec2::from([0, 1].map(|index| numbers.get(index).copied().unwrap_or(usual)))
            };
            match option {
                "-o" => map.offset = pair(3, 0.0),
                "-s" => map.scale = pair(3, 1.0),
                "-bm" => map.strength = pair(1, 1.0).x,
                "-t" | "-mm" => {
                    pair(3, 0.0);
                    self.ignore(option);
                }
                "-clamp" | "-imfchan" | "-blendu" | "-blendv" | "-boost" | "-cc" | "-texres" | "-type"
                | "-colorspace" => {
                    let value = words.by_ref().map(str::trim).find(|word| !word.is_empty()).unwrap_or_default();
                    match option {
                        "-clamp" => map.clamp = value.eq_ignore_ascii_case("on"),
                        "-imfchan" => map.channel = channel(value),
                        _ => {}
                    }
                }
                _ => map.file.push_str(spaced),
            }
        }
        map.file = map.file.trim().to_owned();
        (!map.file.is_empty()).then_some(map)
    }

    fn ignore(&mut self, keyword: &str) {
        if self.ignored.len() < MOST_IGNORED {
            self.ignored.insert(keyword.chars().filter(|c| !c.is_control()).take(24).collect());
        }
    }
}

fn channel(name: &str) -> Option<usize> {
    match name {
        "r" => Some(0),
        "g" | "l" => Some(GREY),
        "b" => Some(2),
        "m" => Some(ALPHA),
        _ => None,
    }
}

fn numbers(statement: &Statement) -> Result<Vec<f32>> {
    let words = statement.words().filter(|word| *word != "-halo");
    words.take(3).map(|word| Ok(statement.number(word, LARGEST)? as f32)).collect()
}

fn scalar(statement: &Statement) -> Result<f32> {
    numbers(statement)?.first().copied().ok_or_else(|| statement.error("its value is missing"))
}

fn color(statement: &Statement) -> Result<Vec3> {
    match numbers(statement)?[..] {
        [grey] => Ok(Vec3::splat(grey)),
        [red, green, blue] => Ok(Vec3::new(red, green, blue)),
        _ => Err(statement.error("a colour is one number or three")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const OPTIONS: [&str; 6] = ["-o 0.5 0.25", "-s 2 3 1", "-clamp ON", "-imfchan l", "-bm 4", "-blendu off"];

    proptest! {
        #![proptest_config(crate::import::tests::seeded())]

        #[test]
        fn a_texture_s_name_and_options_may_come_in_any_order(
            file in "[a-z]{1,4}( [a-z0-9#]{2,4})?\\.png",
            options in Just(OPTIONS).prop_shuffle(),
            place in 0..=OPTIONS.len(),
            space in "[ \t]{1,2}",
        ) {
            let words = [&options[..place], &[file.as_str()], &options[place..]].concat();
            let found = parse(&format!("newmtl a\nmap_d {}", words.join(&space))).unwrap().remove(0).dissolve_map;
            let (offset, scale) = (Vec2::new(0.5, 0.25), Vec2::new(2.0, 3.0));
            prop_assert_eq!(found, Some(MtlTexture { file, offset, scale, clamp: true, channel: Some(1), strength: 4.0 }));
        }
    }
}
