//! Predicts the variant that a player draws for a request.
//!
//! Unity documents only that it takes the closest. The rule here is the observed one: of the variants whose
//! keywords are all requested, the largest wins, and the earliest on a tie.

use super::collection::{ShaderEntry, ShaderId, ShaderVariant, VariantCollection};
use super::names::{Keywords, PassType};
use super::request::VariantRequest;
use super::shadows::{self, ShadowFeatures};
use crate::error::Result;
use crate::sort;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;

const NEAR_MISSES: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchKind {
    Exact,
    Fallback,
    /// The pass has variants, but each holds a keyword that was not requested.
    NoMatch,
    /// The shader has no variant of this pass type.
    NoPass,
}

#[derive(Debug, Serialize)]
pub struct Prediction {
    pub shader: ShaderId,
    pub pass_type: PassType,
    pub requested: Keywords,
    pub verdict: MatchKind,
    /// `None` if nothing is drawn, which is not the same as the variant with no keywords.
    pub selected: Option<Keywords>,
    pub missing: Keywords,
    pub effects: Vec<String>,
    pub near_misses: Vec<NearMiss>,
    /// The lines to add to the shader's `variants:`.
    pub add: Option<String>,
    /// The method that draws the shadows of the request, and the one that draws those of the selected variant.
    pub requested_method: String,
    pub selected_method: String,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct NearMiss {
    pub keywords: Keywords,
    pub line: usize,
    pub reason: String,
}

impl Prediction {
    pub fn new(collection: &VariantCollection, request: &VariantRequest) -> Result<Self> {
        let (shader, requested) = (request.find_shader(collection)?, &request.keywords);
        let pass_type = request.pass_type.unwrap_or_else(|| colour_pass(shader));
        let variants: Vec<&ShaderVariant> = shader.variants_of(pass_type).collect();
        let eligible = variants.iter().filter(|variant| variant.keywords.is_within(requested));
        let winner = eligible.min_by_key(|variant| Reverse(variant.keywords.len())).copied();
        let selected = winner.map(|variant| variant.keywords.clone());
        let verdict = match &selected {
            Some(keywords) if keywords == requested => MatchKind::Exact,
            Some(_) => MatchKind::Fallback,
            None if variants.is_empty() => MatchKind::NoPass,
            None => MatchKind::NoMatch,
        };
        let effects = match &selected {
            Some(selected) => shadows::effects(pass_type, selected, requested),
            None if pass_type == PassType::SHADOW_CASTER => vec!["The object casts no shadow.".to_owned()],
            None => vec!["The surface is not drawn, so no shadow shows on it.".to_owned()],
        };
        let method = |drawn| ShadowFeatures::new(pass_type, drawn, requested).method();
        let is_exact = verdict == MatchKind::Exact;
        Ok(Self {
            shader: shader.id.clone(),
            pass_type,
            requested: requested.clone(),
            verdict,
            missing: requested.without(&selected.clone().unwrap_or_default()),
            effects,
            near_misses: if is_exact { Vec::new() } else { near_misses(&variants, winner, requested) },
            add: (!is_exact)
                .then(|| format!("      - keywords: {}\n        passType: {}", requested.joined(), pass_type.0)),
            requested_method: method(requested),
            selected_method: selected.as_ref().map_or_else(|| shadows::NO_SHADOWS.to_owned(), method),
            warnings: warnings(shader, verdict, requested),
            selected,
        })
    }
}

fn colour_pass(shader: &ShaderEntry) -> PassType {
    let listed = shader.pass_types();
    let colour = PassType::COLOUR.into_iter().find(|pass_type| listed.contains(pass_type));
    colour.or(listed.first().copied()).unwrap_or(PassType::COLOUR[0])
}

/// The variants that were not selected and differ least from the request.
fn near_misses(variants: &[&ShaderVariant], winner: Option<&ShaderVariant>, requested: &Keywords) -> Vec<NearMiss> {
    let is_loser = |variant: &&ShaderVariant| winner.is_none_or(|winner| winner.keywords != variant.keywords);
    let distance = |variant: &ShaderVariant| {
        let shared = variant.keywords.iter().filter(|keyword| requested.has(keyword)).count();
        (variant.keywords.len() + requested.len() - 2 * shared, Reverse(shared))
    };
    let mut losers: Vec<_> = variants.iter().copied().filter(is_loser).map(|it| (distance(it), it)).collect();
    sort::by_key(&mut losers, |(distance, _)| *distance);
    let explained = |ShaderVariant { keywords, line, .. }: &ShaderVariant| {
        let unwanted = keywords.without(requested);
        let reason = match winner {
            _ if !unwanted.is_empty() => format!("it holds {unwanted}, which the request does not"),
            Some(winner) if winner.keywords.len() == keywords.len() => {
                "it ties with the winner, but comes later".to_owned()
            }
            _ => "it holds fewer of the requested keywords than the winner".to_owned(),
        };
        NearMiss { keywords: keywords.clone(), line: *line, reason }
    };
    losers.into_iter().take(NEAR_MISSES).map(|(_, variant)| explained(variant)).collect()
}

fn warnings(shader: &ShaderEntry, verdict: MatchKind, requested: &Keywords) -> Vec<String> {
    let listed = || shader.pass_types().iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let unmatched = match verdict {
        MatchKind::NoMatch => {
            Some("no variant holds only requested keywords; what Unity draws then is not known".to_owned())
        }
        MatchKind::NoPass if shader.variants.is_empty() => {
            Some("the collection lists no variant of this shader".to_owned())
        }
        MatchKind::NoPass => Some(format!("this shader's variants are all of other pass types: {}", listed())),
        MatchKind::Fallback => None,
        MatchKind::Exact => return Vec::new(),
    };
    let known = shader.variants.iter().flat_map(|variant| variant.keywords.iter());
    let known: HashMap<String, &str> = known.map(|keyword| (keyword.to_lowercase(), keyword)).collect();
    let miscased = requested.iter().filter_map(|keyword| {
        let spelling = known.get(&keyword.to_lowercase()).filter(|&&spelling| !requested.has(spelling))?;
        Some(format!("letter case counts in keywords: the request has `{keyword}`, and the collection `{spelling}`"))
    });
    unmatched.into_iter().chain(miscased).collect()
}

impl fmt::Display for Prediction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Shader {}, pass type {}", self.shader, self.pass_type)?;
        writeln!(out, "Requested: {}", self.requested)?;
        match (&self.selected, self.verdict) {
            (Some(selected), MatchKind::Exact) => return write!(out, "Predicted: {selected} (an exact match)"),
            (Some(selected), _) if selected.is_empty() => {
                writeln!(out, "Predicted: the no-keyword variant (a fallback)")?
            }
            (Some(selected), _) => writeln!(out, "Predicted: {selected} (a fallback)")?,
            (None, MatchKind::NoPass) => {
                writeln!(out, "Predicted: nothing is drawn, as no variant has this pass type")?
            }
            (None, _) => {
                writeln!(out, "Predicted: nothing is drawn, as every variant holds a keyword that was not requested")?
            }
        }
        if !self.missing.is_empty() {
            writeln!(out, "Lost:      {}", self.missing)?;
        }
        writeln!(out, "\nShadows:")?;
        self.effects.iter().try_for_each(|effect| writeln!(out, "  {effect}"))?;
        if self.effects.is_empty() {
            writeln!(out, "  None of the lost keywords is known to change them.")?;
        }
        if !self.near_misses.is_empty() {
            writeln!(out, "\nNear misses:")?;
        }
        for NearMiss { keywords, line, reason } in &self.near_misses {
            writeln!(out, "  line {line}: {keywords}\n    lost because {reason}")?;
        }
        write!(out, "\nAdd this to the shader's `variants:`\n{}", self.add.as_deref().unwrap_or_default())
    }
}
