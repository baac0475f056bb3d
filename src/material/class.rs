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
            Self::Pane => "pane",
            Self::Solid => "solid",
        }
    }
}

impl Material {
    /// Its class on a mesh, whose vertex colours may add alpha.
    pub fn class(&self, has_vertex_alpha: bool) -> MaterialClass {
        match self.alpha_cutoff {
            _ if self.is_solid() && !has_vertex_alpha => MaterialClass::Solid,
            _ if self.has_glass() => MaterialClass::Pane,
            _ if !self.has_alpha() && !has_vertex_alpha => MaterialClass::Opaque,
            Some(_) => MaterialClass::Masked,
            None => MaterialClass::Blended,
        }
    }
}
