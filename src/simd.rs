//! The vector instructions that this processor has, found at run time, and hints to its caches.
//! All of the library's `unsafe` is here.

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

/// An empty vector with room for `capacity` items, on huge pages where the system offers them:
/// rays jump about a large tree, and with small pages most jumps miss the TLB.
#[cfg_attr(target_os = "linux", expect(unsafe_code))]
pub fn vec_on_huge_pages<T>(capacity: usize) -> Vec<T> {
    let items = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let first = items.as_ptr().cast::<u8>();
        let skipped = first.addr().next_multiple_of(HUGE_PAGE) - first.addr();
        let length = (capacity * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies within the vector's allocation, and the advice changes no contents.
            unsafe { libc::madvise(first.wrapping_add(skipped).cast_mut().cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
    items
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
