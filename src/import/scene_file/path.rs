//! `path = […]`: the keys of a camera or a light over time.

use super::keys::{InterpolationName, PathKeys};
use super::reader::SceneReader;
use super::value::Vector;
use crate::animation::{Interpolation, KeyedPath, Motion, Track};
use crate::error::{Error, Result};
use crate::import::deserializer::Spanned;
use crate::scene::Clip;
use std::sync::Arc;

pub type Path<'k> = (Option<&'k Spanned<Vec<Spanned<PathKeys>>>>, Option<&'k Spanned<InterpolationName>>);

impl SceneReader<'_> {
    /// The motion of `owner`, whose keys may state the `allowed` properties.
    pub(super) fn path(
        &mut self,
        (keys, interpolation): Path,
        owner: &str,
        allowed: &[&str],
    ) -> Result<Option<Motion>> {
        let Some(keys) = keys else {
            let error = || Error::new("`interpolation` is for a `path`, and there is none");
            return interpolation.map_or(Ok(None), |place| Err(self.at(place, error())));
        };
        if keys.is_empty() {
            return Err(self.at(keys, Error::new("`path` has no keys").with_fix("leave it out")));
        }
        if let Some(pair) = keys.windows(2).find(|pair| pair[1].at.0 <= pair[0].at.0) {
            let message =
                format!("this key is at {} s, and must come after the one at {} s", pair[1].at.0, pair[0].at.0);
            return Err(self.at(&pair[1], Error::new(message).with_fix("list the keys in the order of their times")));
        }
        for key in keys.iter() {
            self.check_key(key, owner, allowed)?;
        }
        let interpolation = match interpolation.map_or(InterpolationName::Linear, |name| **name) {
            InterpolationName::Step => Interpolation::Step,
            InterpolationName::Linear => Interpolation::Linear,
            InterpolationName::Cubic => Interpolation::Cubic,
        };
        let track = |value: &dyn Fn(&PathKeys) -> Option<Vec<f64>>| {
            let stated: Vec<_> = keys.iter().filter_map(|key| Some((key.at.0, value(key)?))).collect();
            Track::through(&stated, interpolation)
        };
        let numbers = |vector: Option<Vector>| vector.map(|vector| vector.numbers().to_vec());
        let path = KeyedPath {
            position: track(&|key| numbers(key.position)),
            look_at: track(&|key| numbers(key.look_at)),
            fov: track(&|key| key.fov.map(|fov| vec![fov.0])),
            direction: track(&|key| key.direction.map(|direction| direction.vector().normalize().to_array().to_vec())),
            intensity: track(&|key| key.intensity.map(|intensity| vec![intensity.0])),
        };
        self.scene.animations.push(Clip { name: owner.to_owned(), seconds: path.end(), is_path: true });
        Ok(Some(Motion::Path(Arc::new(path))))
    }

    fn check_key(&self, key: &Spanned<PathKeys>, owner: &str, allowed: &[&str]) -> Result<()> {
        let stated = [
            ("position", key.position.is_some()),
            ("look_at", key.look_at.is_some()),
            ("fov", key.fov.is_some()),
            ("direction", key.direction.is_some()),
            ("intensity", key.intensity.is_some()),
        ];
        let fix = format!("beside `at`, it takes `{}`", allowed.join("`, `"));
        let error = match stated.into_iter().find(|(name, is_stated)| *is_stated && !allowed.contains(name)) {
            Some((name, _)) => Error::new(format!("a key of {owner} has no `{name}`")).with_fix(fix),
            None if !stated.iter().any(|(_, is_stated)| *is_stated) => {
                Error::new("this key sets nothing").with_fix(fix)
            }
            None if key.direction.is_some_and(|it| it.vector().try_normalize().is_none()) => {
                Error::new("`direction` is zero").with_fix("straight down is [0, -1, 0]")
            }
            None => return Ok(()),
        };
        Err(self.at(key, error))
    }
}

/// The first value that any key of `path` states.
pub fn first<T>(path: Option<&Spanned<Vec<Spanned<PathKeys>>>>, value: fn(&PathKeys) -> Option<T>) -> Option<T> {
    path?.iter().find_map(|key| value(key))
}
