//! Run-time dispatch to the CPU's vector instructions, and cache hints.
//!
//! Each dispatched kernel is compiled once per back end, so there are only two on x86-64: the baseline and AVX2.

use crate::error::{Error, Result};
use fearless_simd::Level;
use std::sync::LazyLock;

/// An instruction set that the CPU is known to have.
#[derive(Debug, Clone, Copy)]
pub enum Backend {
    #[cfg(target_arch = "x86_64")]
    Sse2(fearless_simd::Sse2),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// NEON on AArch64, and scalar code elsewhere.
    #[cfg(not(target_arch = "x86_64"))]
    Baseline(Level),
}

impl Backend {
    /// The one that `SHADOWREF_SIMD` names, or else the widest available.
    #[inline]
    pub fn current() -> Self {
        static CURRENT: LazyLock<Backend> = LazyLock::new(|| {
            Backend::requested().ok().flatten().or(Backend::available().pop()).expect("the baseline runs")
        });
        *CURRENT
    }

    /// The one that `SHADOWREF_SIMD` names, if it is set.
    pub fn requested() -> Result<Option<Self>> {
        let name = std::env::var("SHADOWREF_SIMD").unwrap_or_default();
        let named = Self::available().into_iter().find(|backend| backend.name().eq_ignore_ascii_case(name.trim()));
        if named.is_some() || name.is_empty() {
            return Ok(named);
        }
        let names: Vec<_> = Self::available().into_iter().map(Self::name).collect();
        Err(Error::new(format!("SHADOWREF_SIMD is `{name}`, which is not a back end of this CPU"))
            .with_fix(format!("unset it, or use {}", names.join(" or "))))
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Sse2(_) => "sse2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(not(target_arch = "x86_64"))]
            Self::Baseline(_) => {
                if cfg!(target_arch = "aarch64") {
                    "neon"
                } else {
                    "scalar"
                }
            }
        }
    }

    /// Every back end that runs here, narrowest first.
    pub fn available() -> Vec<Self> {
        let level = Level::new();
        #[cfg(target_arch = "x86_64")]
        return [level.as_sse2().map(Self::Sse2), level.as_avx2().map(Self::Avx2)].into_iter().flatten().collect();
        #[cfg(not(target_arch = "x86_64"))]
        vec![Self::Baseline(level)]
    }
}

/// Evaluates `$body` with `$simd` bound to the token of `$backend`, compiled for its instructions.
/// Only what is inlined into the body uses them.
macro_rules! dispatch {
    ($simd:pat => $body:expr) => {
        $crate::simd::dispatch!($crate::simd::Backend::current(), $simd => $body)
    };
    ($backend:expr, $simd:pat => $body:expr) => {
        match $backend {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Sse2(token) => {
                let $simd = token;
                fearless_simd::Simd::vectorize(token, #[inline(always)] || $body)
            }
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx2(token) => {
                let $simd = token;
                fearless_simd::Simd::vectorize(token, #[inline(always)] || $body)
            }
            #[cfg(not(target_arch = "x86_64"))]
            $crate::simd::Backend::Baseline(level) => fearless_simd::dispatch!(level, $simd => $body),
        }
    };
}
pub(crate) use dispatch;

/// Starts loading `value` into the cache.
#[inline(always)]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code))]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads and changes nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset)) }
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
