//! Which prototype an instance has, and which of a point instancer's instances are left out.

use super::text::LIST_EDITS;
use super::values::{failure, numbers};
use crate::error::Result;
use openusd::pcp::{ArcType, LayerId, Node, PrimIndex};
use openusd::sdf::{Path, Value};
use openusd::usd::Prim;
use std::collections::{HashMap, HashSet};

/// An arc's type, its target, and the bits of its time offset and scale.
type ArcKey = (ArcType, LayerId, Path, [u64; 2]);

/// The crate searches all the instances that it knows of whenever it is asked for a prototype, which takes quadratic
/// time. So it is asked only once for each set of composition arcs.
#[derive(Default)]
pub struct Prototypes(HashMap<Vec<ArcKey>, Option<Path>>);

impl Prototypes {
    /// `None` unless `prim` is an instance.
    pub fn of(&mut self, prim: &Prim) -> Result<Option<Path>> {
        if !prim.is_instance().map_err(failure)? {
            return Ok(None);
        }
        if prim.is_instance_proxy().map_err(failure)? {
            return prim.prototype().map_err(failure);
        }
        let index = prim.prim_index().graph().map_err(failure)?;
        let key = |node: &Node| {
            let time = node.map_to_root().time_offset();
            (node.arc(), node.layer_id(), node.path().clone(), [time.offset, time.scale].map(f64::to_bits))
        };
        let arcs: Vec<_> = index.nodes().filter(|node| !is_local(&index, node)).map(key).collect();
        if !self.0.contains_key(&arcs) {
            self.0.insert(arcs.clone(), prim.prototype().map_err(failure)?);
        }
        Ok(self.0[&arcs].clone())
    }
}

/// Whether `node` is the instance itself, in its own layers or in those that an ancestor refers to.
fn is_local(index: &PrimIndex, node: &Node) -> bool {
    let is_ancestral = |parent: &Node| {
        let depth = parent.path().strip_all_variant_selections().ancestors_below_root().count();
        depth > usize::from(node.namespace_depth()) && is_local(index, parent)
    };
    match node.arc() {
        ArcType::Root => true,
        ArcType::Reference | ArcType::Payload => node.parent().is_some_and(|parent| is_ancestral(index.node(parent))),
        _ => false,
    }
}

/// A point instancer's `inactiveIds`, which each layer may edit.
pub fn inactive_ids(prim: &Prim) -> Result<HashSet<i64>> {
    let mut ids = HashSet::new();
    let integers = |value: Value| numbers(value).into_iter().map(|id| id as i64);
    for (layer, path) in prim.prim_stack().map_err(failure)?.into_iter().rev() {
        let Some(layer) = prim.stage().layer(&layer) else { continue };
        let field =
            |name: &str| layer.data().try_field(&path, name).map(|it| it.map(|it| it.into_owned())).map_err(failure);
        match field("inactiveIds")? {
            Some(Value::Int64ListOp(edits)) => ids = HashSet::from_iter(edits.compose_over(&Vec::from_iter(ids))),
            Some(list) => ids = integers(list).collect(),
            None => {}
        }
        // A text layer's edits were respelled.
        for edit in LIST_EDITS {
            for id in field(&format!("{edit}:inactiveIds"))?.into_iter().flat_map(integers) {
                if edit == "delete" {
                    ids.remove(&id)
                } else {
                    ids.insert(id)
                };
            }
        }
    }
    Ok(ids)
}
