//! Which material a prim is bound to, by the rules of `UsdShadeMaterialBindingAPI::ComputeBoundMaterial`.

use super::values::{Reader, failure, targets, token};
use crate::error::Result;
use openusd::sdf::Path;
use openusd::tf::Token;
use openusd::usd::{Collection, MembershipQuery, Prim, is_collection_api_path};
use std::rc::Rc;

/// In falling order of preference.
const PURPOSES: [&str; 3] = ["preview", "", "full"];

/// For each purpose, a material and whether it is stronger than descendants'. Instances of one prototype with the same
/// key look the same.
pub type BindingKey = [Option<(Path, bool)>; 3];

struct Rule {
    purpose: String,
    /// `None` for a direct binding.
    members: Option<MembershipQuery>,
    material: Path,
    is_stronger_than_descendants: bool,
}

/// What a prim passes on to its children.
#[derive(Clone, Default)]
pub struct Binding {
    pub key: BindingKey,
    /// The rules of each prim from the root down that has any, with its collections' first.
    levels: Vec<Rc<[Rule]>>,
}

impl Binding {
    /// That of `prim`, which has the properties `names`, and is a child of the prim that has this one.
    pub fn of_child(&self, reader: &Reader, prim: &Prim, names: &[Token]) -> Result<Self> {
        let rules = names.iter().filter_map(|name| rule(reader, prim, name.as_str()).transpose());
        let (mut rules, mut levels) = (rules.collect::<Result<Vec<_>>>()?, self.levels.clone());
        rules.sort_by_key(|rule| rule.members.is_none());
        levels.extend((!rules.is_empty()).then(|| rules.into()));
        let key = PURPOSES.map(|purpose| {
            let applies = |rule: &&Rule| {
                rule.purpose == purpose && rule.members.as_ref().is_none_or(|it| it.is_path_included(prim.path()))
            };
            let candidates = levels.iter().filter_map(|rules| rules.iter().find(applies));
            let winner =
                candidates.reduce(|outer, inner| if outer.is_stronger_than_descendants { outer } else { inner });
            winner.map(|rule| (rule.material.clone(), rule.is_stronger_than_descendants))
        });
        Ok(Self { key, levels })
    }

    pub fn material(&self) -> Option<&Path> {
        self.key.iter().flatten().next().map(|(material, _)| material)
    }
}

/// `None` unless the property `name` binds a material.
fn rule(reader: &Reader, prim: &Prim, name: &str) -> Result<Option<Rule>> {
    let Some(suffix) = name.strip_prefix("material:binding") else { return Ok(None) };
    let (parts, mut targets) = (Vec::from_iter(suffix.split(':')), targets(prim, name)?);
    let (purpose, members) = match (&parts[..], &targets[..]) {
        (["", "collection", purpose @ .., _], [collection, _]) => {
            let Some((owner, collection)) = is_collection_api_path(collection) else { return Ok(None) };
            let members = Collection::new(owner, collection).compute_membership_query(reader.stage).map_err(failure)?;
            (purpose.concat(), Some(members))
        }
        (["", purpose @ ..], _) => (purpose.concat(), None),
        _ => return Ok(None),
    };
    let is_stronger_than_descendants =
        token(prim, name, "bindMaterialAs")?.is_some_and(|it| it == "strongerThanDescendants");
    Ok(targets.pop().map(|material| Rule { purpose, members, material, is_stronger_than_descendants }))
}
