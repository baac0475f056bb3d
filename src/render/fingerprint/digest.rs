//! 128-bit XXH3 digests of values, and records of named fields.

use glam::DVec3;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128, xxh3_128_with_seed};

pub type Digest = u128;

/// A value that can be a field of a [`FieldHasher`].
pub trait Digestible {
    fn digest(&self) -> Digest;
}

/// Named fields in any order. A field that is left out adds nothing, so new ones do not change old digests.
#[derive(Default)]
#[must_use]
pub struct FieldHasher(Digest);

impl FieldHasher {
    /// `name` is part of the digest: it stays when the Rust field is renamed.
    pub fn field(self, name: &str, value: impl Digestible) -> Self {
        self.add(name, value.digest())
    }

    /// A field that is left out if it is `None`.
    pub fn optional(self, name: &str, value: Option<impl Digestible>) -> Self {
        match value {
            Some(value) => self.field(name, value),
            None => self,
        }
    }

    /// A field that is left out if it is `default`, which must be a literal that never changes.
    pub fn unless<T: Digestible + PartialEq>(self, name: &str, value: T, default: T) -> Self {
        self.optional(name, (value != default).then_some(value))
    }

    fn add(self, name: &str, digest: Digest) -> Self {
        Self(self.0.wrapping_add(xxh3_128_with_seed(&digest.to_le_bytes(), xxh3_64(name.as_bytes()))))
    }

    pub fn finish(self) -> Digest {
        xxh3_128(&self.0.to_le_bytes())
    }
}

/// The digest of a multiset: it ignores order, and that of a union is the sum of its parts' (Clarke et al. 2003).
pub fn unordered(digests: impl IntoIterator<Item = Digest>) -> Digest {
    digests.into_iter().fold(0, Digest::wrapping_add)
}

pub fn ordered(digests: impl IntoIterator<Item = Digest>) -> Digest {
    digests.into_iter().fold(0, |before, next| xxh3_128([before, next].map(Digest::to_le_bytes).as_flattened()))
}

/// The bits of `value`, with −0 as 0.
pub fn exact_bits(value: f32) -> u32 {
    (value + 0.0).to_bits()
}

/// Without the last 8 bits, in which powers and sines differ between platforms.
pub fn rounded_bits(value: f32) -> u32 {
    exact_bits(value).wrapping_add(1 << 7) >> 8
}

/// A direction or a matrix column. A component that is only rounding error, such as cos 90°, counts as 0.
pub struct Direction(pub DVec3);

impl Digestible for Direction {
    fn digest(&self) -> Digest {
        let negligible = 1e-12 * self.0.abs().max_element();
        self.0.map(|component| if component.abs() < negligible { 0.0 } else { component }).digest()
    }
}

impl Digestible for DVec3 {
    fn digest(&self) -> Digest {
        xxh3_128(self.to_array().map(|component| (component.digest() as u64).to_le_bytes()).as_flattened())
    }
}

impl Digestible for [f32] {
    fn digest(&self) -> Digest {
        let words: Vec<_> = self.iter().map(|&value| rounded_bits(value).to_le_bytes()).collect();
        xxh3_128(words.as_flattened())
    }
}

impl Digestible for f64 {
    /// Without the last 20 bits.
    fn digest(&self) -> Digest {
        ((self + 0.0).to_bits().wrapping_add(1 << 19) >> 20).into()
    }
}

impl Digestible for f32 {
    fn digest(&self) -> Digest {
        rounded_bits(*self).into()
    }
}

impl Digestible for str {
    fn digest(&self) -> Digest {
        xxh3_128(self.as_bytes())
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Digestible for $integer {
            fn digest(&self) -> Digest {
                *self as Digest
            }
        }
    )*};
}

integers!(bool, i32, usize, Digest);

impl<T: Digestible + ?Sized> Digestible for &T {
    fn digest(&self) -> Digest {
        T::digest(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_field_counts_only_when_it_is_set() {
        let old = || FieldHasher::default().field("intensity", 2.0f32);
        let new = |range: Option<f64>, casts| old().optional("range", range).unless("casts", casts, true).finish();
        assert_eq!(new(None, true), old().finish());
        assert!([new(Some(0.0), true), new(None, false)].iter().all(|&digest| digest != old().finish()));
    }

    #[test]
    fn values_belong_to_their_names() {
        let pair = |a: usize, b: usize| FieldHasher::default().field("a", a).field("b", b).finish();
        assert_ne!(pair(1, 2), pair(2, 1));
    }
}
