//! Which material a prim is bound to.

use super::values::{Reader, failure, targets, texts};
use crate::error::Result;
use openusd::sdf::Path;
use openusd::usd::{Collection, MembershipQuery, Prim, is_collection_api_path};
use std::rc::Rc;

/// In falling order of preference.
const DIRECT: [&str; 3] = ["material:binding:preview", "material:binding", "material:binding:full"];

/// Instances of one prototype with the same key look the same.
pub type BindingKey = (Option<Path>, bool);

/// What a prim passes on to its children.
#[derive(Clone, Default)]
pub struct Binding {
    pub material: Option<Path>,
    is_stronger_than_descendants: bool,
    /// Those of its ancestors, the nearest first.
    collections: Vec<Rc<(MembershipQuery, Path)>>,
}

impl Binding {
    /// That of `prim`, which is a child of the prim that has this one.
    pub fn of_child(&self, reader: &Reader, prim: &Prim) -> Result<Self> {
        let mut own = self.clone();
        if self.is_stronger_than_descendants {
            return Ok(own);
        }
        let names = prim.property_names().map_err(failure)?;
        for name in names.iter().rev().filter(|name| name.as_str().starts_with("material:binding:collection:")) {
            if let [collection, material] = &targets(prim, name.as_str())?[..]
                && let Some((owner, collection)) = is_collection_api_path(collection)
            {
                let members =
                    Collection::new(owner, collection).compute_membership_query(reader.stage).map_err(failure)?;
                own.collections.insert(0, Rc::new((members, material.clone())));
            }
        }
        let is_new =
            |members: &MembershipQuery| !prim.path().parent().is_some_and(|parent| members.is_path_included(&parent));
        let added = own.collections.len() - self.collections.len();
        let joined = own
            .collections
            .iter()
            .enumerate()
            .find(|(index, it)| it.0.is_path_included(prim.path()) && (*index < added || is_new(&it.0)));
        own.material = joined.map(|(_, it)| it.1.clone()).or(own.material);
        if let Some(name) = DIRECT.into_iter().find(|name| names.iter().any(|own| own.as_str() == *name)) {
            own.material = targets(prim, name)?.pop().or(own.material);
            let strength =
                prim.attribute(name).get_metadata("bindMaterialAs").map_err(failure)?.and_then(|it| texts(it).pop());
            own.is_stronger_than_descendants = strength.as_deref() == Some("strongerThanDescendants");
        }
        Ok(own)
    }

    pub fn key(&self) -> BindingKey {
        (self.material.clone(), self.is_stronger_than_descendants)
    }
}
