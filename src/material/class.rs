//! The one material classifier, for the integrator, the rasteriser, `info` and `tune`.

use super::Material;

/// How a material lets light through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MaterialClass {
    Opaque,
    /// Alpha-tested against the material's own cutoff.
    Masked,
    /// Alpha-blended.
    Blended,
    /// Thin-walled glass, or a solid whose alpha makes it thin.
    Pane,
    /// Thin-walled glass in which an alpha cutoff cuts holes.
    MaskedPane,
    /// The boundary of a volume.
    Solid,
}

impl MaterialClass {
    /// As `info` prints it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Opaque => "opaque",
            Self::Masked => "masked",
            Self::Blended => "blended",
            Self::Pane | Self::MaskedPane => "pane",
            Self::Solid => "solid",
        }
    }
}

impl Material {
    /// Its class on a mesh, whose vertex colours may add alpha.
    pub fn class(&self, has_vertex_alpha: bool) -> MaterialClass {
        let has_alpha = self.has_alpha() || has_vertex_alpha;
        // A cutoff has no effect where alpha is 1 everywhere.
        let is_masked = has_alpha && self.alpha_cutoff.is_some();
        match (self.has_glass(), is_masked) {
            (true, _) if self.is_solid() && !has_vertex_alpha => MaterialClass::Solid,
            (true, true) => MaterialClass::MaskedPane,
            (true, false) => MaterialClass::Pane,
            (false, true) => MaterialClass::Masked,
            (false, false) if has_alpha => MaterialClass::Blended,
            (false, false) => MaterialClass::Opaque,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::MaterialClass::*;
    use crate::material::{FloatTexture, Material};

    #[test]
    fn a_cutoff_masks_only_where_there_is_alpha() {
        for (transmission, thin, alpha, alpha_cutoff, class, with_vertex_alpha) in [
            (0.0, true, 1.0, None, Opaque, Blended),
            (0.0, true, 1.0, Some(0.5), Opaque, Masked),
            (0.0, true, 0.5, None, Blended, Blended),
            (0.0, true, 0.5, Some(0.5), Masked, Masked),
            (1.0, true, 1.0, Some(0.5), Pane, MaskedPane),
            (1.0, true, 0.5, None, Pane, Pane),
            (1.0, false, 1.0, None, Solid, Pane),
            (1.0, false, 1.0, Some(0.5), Solid, MaskedPane),
            (1.0, false, 0.5, Some(0.5), MaskedPane, MaskedPane),
        ] {
            let [transmission, alpha] = [transmission, alpha].map(FloatTexture::constant);
            let material = Material { transmission, thin, alpha, alpha_cutoff, ..Material::default() };
            assert_eq!([material.class(false), material.class(true)], [class, with_vertex_alpha], "{material:?}");
        }
    }
}
