//! Naming a method.

use crate::error::{Error, Result};
use crate::raster::{MethodSpec, ShadowMethod};
use crate::render::{self, ReferenceSpec};
use std::fmt;
use std::str::FromStr;

/// A way to render a shadow. It parses from what `--method` takes, and displays as that.
///
/// ```
/// let method: shadowref::Method = "colored:filter=pcf,resolution=1024".parse()?;
/// assert!("coloured-ish".parse::<shadowref::Method>().is_err());
/// # Ok::<(), shadowref::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Method(pub(crate) render::Method);

impl Method {
    /// The spectral path tracer.
    pub fn reference() -> Self {
        Self(render::Method::Reference(ReferenceSpec::default()))
    }

    /// A shadow-map method of your own. `text` is its name and any of the options that all maps share.
    ///
    /// ```
    /// use shadowref::{Casting, Method, Reference, Scene, Settings, ShadowMethod, Translucency};
    ///
    /// /// Glass casts nothing, and all else a full shadow.
    /// struct ClearGlass;
    ///
    /// impl ShadowMethod for ClearGlass {
    ///     type Value = ();
    ///
    ///     fn casting(&self, kind: Translucency) -> Casting {
    ///         if kind == Translucency::Glass { Casting::Nothing } else { Casting::Whole }
    ///     }
    /// }
    ///
    /// let scene = Scene::load("scenes/starter.toml")?.with_size(64, 36)?;
    /// let truth = Reference::render(&scene, Settings::default().spp(16))?;
    /// let mine = truth.score_method(&Method::custom("clear-glass:resolution=512", ClearGlass)?)?;
    /// assert!(mine.error > truth.score_method(&"colored".parse()?)?.error);
    /// # Ok::<(), shadowref::Error>(())
    /// ```
    pub fn custom(text: &str, method: impl ShadowMethod + 'static) -> Result<Self> {
        MethodSpec::custom(text, method).map(|spec| Self(render::Method::RealTime(spec)))
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
