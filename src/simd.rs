//! The vector instructions that this processor has, found at run time.

use fearless_simd::Level;

/// A set of vector instructions that the processor is known to have.
#[derive(Debug, Clone, Copy)]
pub struct Backend(pub Level);

impl Backend {
    /// The widest: AVX-512, AVX2, SSE4.2, SSE2 or NEON.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Every one that runs here, with its name, from the portable one to the widest.
    #[cfg(any(test, feature = "internals"))]
    pub fn available() -> Vec<(&'static str, Self)> {
        let best = Level::new();
        let levels = [
            ("portable", Some(Level::fallback())),
            #[cfg(target_arch = "aarch64")]
            ("NEON", best.as_neon().map(Level::Neon)),
            #[cfg(target_arch = "x86_64")]
            ("SSE2", best.as_sse2().map(Level::Sse2)),
            #[cfg(target_arch = "x86_64")]
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(target_arch = "x86_64")]
            ("AVX2", best.as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "x86_64")]
            ("AVX-512", best.as_avx512().map(Level::Avx512)),
        ];
        levels.into_iter().filter_map(|(name, level)| Some((name, Self(level?)))).collect()
    }
}

/// The positions of the set bits of `mask`, lowest first.
#[inline(always)]
pub fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
