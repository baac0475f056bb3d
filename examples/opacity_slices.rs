//! Scores a method of your own: opacity shadow maps (Kim and Neumann 2001), beside two built-in methods.
//!
//! `cargo run --release --example opacity_slices -- scenes/smoke.toml`

use shadowref::{Fragment, Lookup, Method, Reference, Scene, Settings, ShadowMethod};

/// Each texel holds the RGB absorbance in front of a few evenly spaced depths.
struct OpacitySlices {
    count: usize,
}

impl ShadowMethod for OpacitySlices {
    type Value = [f32; 3];

    fn clear(&self) -> Vec<[f32; 3]> {
        vec![[0.0; 3]; self.count]
    }

    fn blend(&self, texel: &mut [[f32; 3]], fragment: &Fragment) {
        let absorbance = fragment.transmittance().map(|transmittance| -transmittance.max(0.001).ln());
        let first_behind = (fragment.depth() * self.count as f32) as usize;
        for slice in &mut texel[first_behind..] {
            slice.iter_mut().zip(absorbance).for_each(|(sum, layer)| *sum += layer);
        }
    }

    /// Interpolating between slices lets a layer shadow what is just in front of it, which is this method's artefact.
    fn visibility(&self, lookup: &Lookup<[f32; 3]>) -> [f32; 3] {
        lookup.attenuate(|texel, depth| {
            let position = depth * self.count as f32;
            let index = (position as usize).min(self.count - 1);
            let (before, after) = (texel[..index].last().unwrap_or(&[0.0; 3]), texel[index]);
            [0, 1, 2].map(|c| (-(before[c] + (after[c] - before[c]) * (position - index as f32))).exp())
        })
    }
}

fn main() -> shadowref::Result<()> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "scenes/starter.toml".into());
    let scene = Scene::load(path)?.with_size(480, 270)?;
    let reference = Reference::render(&scene, Settings::default().spp(64))?;
    for method in [
        Method::custom("opacity-slices:resolution=512", OpacitySlices { count: 8 })?,
        "colored:resolution=512".parse()?,
        "deep:resolution=512".parse()?,
    ] {
        println!("{:.4}  {method}", reference.score_method(&method)?.error);
    }
    Ok(())
}
