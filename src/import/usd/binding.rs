//! Which material a prim is bound to, by the rules of `UsdShadeMaterialBindingAPI::ComputeBoundMaterial`.

use super::values::{Reader, failure, targets, token};
use crate::error::Result;
use openusd::sdf::Path;
use openusd::tf::Token;
use openusd::usd::{Collection, MembershipQuery, Prim, is_collection_api_path};
use std::collections::HashSet;
use std::iter::successors;
use std::rc::Rc;

/// In falling order of preference.
const PURPOSES: [&str; 3] = ["preview", "", "full"];

/// For each purpose, a material and whether it is stronger than descendants'.
type Materials = [Option<(Path, bool)>; 3];

/// Instances of one prototype with the same key look the same. It has the instance's path if a collection names a part.
pub type BindingKey = (Materials, Option<Path>);

struct Rule {
    purpose: String,
    /// `None` for a direct binding.
    members: Option<MembershipQuery>,
    /// The ancestors of what its collection includes or excludes.
    partly_bound: HashSet<Path>,
    material: Path,
    is_stronger_than_descendants: bool,
}

/// What a prim passes on to its children.
#[derive(Clone, Default)]
pub struct Binding {
    materials: Materials,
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
        let materials = PURPOSES.map(|purpose| {
            let applies = |rule: &&Rule| {
                rule.purpose == purpose && rule.members.as_ref().is_none_or(|it| it.is_path_included(prim.path()))
            };
            let candidates = levels.iter().filter_map(|rules| rules.iter().find(applies));
            let winner =
                candidates.reduce(|outer, inner| if outer.is_stronger_than_descendants { outer } else { inner });
            winner.map(|rule| (rule.material.clone(), rule.is_stronger_than_descendants))
        });
        Ok(Self { materials, levels })
    }

    /// `instance` is the prim that has this binding.
    pub fn key(&self, instance: &Path) -> BindingKey {
        let is_unique = self.levels.iter().flat_map(|rules| &**rules).any(|rule| rule.partly_bound.contains(instance));
        (self.materials.clone(), is_unique.then(|| instance.clone()))
    }

    pub fn material(&self) -> Option<&Path> {
        self.materials.iter().flatten().next().map(|(material, _)| material)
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
    let named = members.iter().flat_map(|members| members.rule_map().keys());
    let partly_bound = named.flat_map(|path| successors(path.parent(), Path::parent)).collect();
    Ok(targets.pop().map(|material| Rule { purpose, members, partly_bound, material, is_stronger_than_descendants }))
}
