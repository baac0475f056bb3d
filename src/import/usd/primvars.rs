//! The constant primvars that a prim inherits.

use super::values::{Reader, failure, token};
use crate::error::Result;
use openusd::sdf::Path;
use openusd::tf::Token;
use openusd::usd::Prim;
use std::collections::HashMap;
use std::rc::Rc;

/// For the name of each, the nearest prim that gives it a value.
#[derive(Clone, Default)]
pub struct Primvars(Rc<HashMap<String, Prim>>);

impl Primvars {
    /// What `prim`, which has the properties `names` and inherits these, passes on.
    pub fn of_child(&self, reader: &Reader, prim: &Prim, names: &[Token]) -> Result<Self> {
        let mut own = self.clone();
        // UsdSkel inherits the order of the joints along with their indices.
        let is_inherited = |name: &&str| is_primvar(name) || *name == "skel:joints";
        for name in names.iter().map(Token::as_str).filter(is_inherited) {
            if !is_constant(prim, name)? {
                own.0.contains_key(name).then(|| Rc::make_mut(&mut own.0).remove(name));
            } else if reader.watching(|| reader.value(&prim.attribute(name)))?.0.is_some() {
                Rc::make_mut(&mut own.0).insert(name.to_owned(), prim.clone());
            }
        }
        Ok(own)
    }

    /// The prim to read `name` from, for the `prim` that passes these on.
    pub fn owner<'a>(&'a self, prim: &'a Prim, name: &str) -> &'a Prim {
        self.0.get(name).unwrap_or(prim)
    }

    /// The bits of the value of `name`, which are none if it is not passed on.
    pub fn bits(&self, reader: &Reader, name: &str) -> Result<Vec<u64>> {
        let values = self.0.get(name).map(|owner| reader.numbers(owner, name)).transpose()?;
        Ok(values.into_iter().flatten().map(f64::to_bits).collect())
    }
}

/// The primvars of `prim` that are not constant. Those of a point instancer have a value for each instance.
pub fn non_constant(prim: &Prim) -> Result<Vec<Path>> {
    let mut paths = Vec::new();
    for name in prim.property_names().map_err(failure)?.iter().map(Token::as_str) {
        if is_primvar(name) && !is_constant(prim, name)? {
            paths.push(prim.attribute(name).path().clone());
        }
    }
    Ok(paths)
}

fn is_primvar(name: &str) -> bool {
    name.starts_with("primvars:") && !name.ends_with(":indices")
}

fn is_constant(prim: &Prim, name: &str) -> Result<bool> {
    Ok(token(prim, name, "interpolation")?.is_none_or(|it| it == "constant"))
}
