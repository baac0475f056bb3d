//! What the importers' tests share.

use crate::error::Result;
use crate::scene::Description;
use proptest::test_runner::{Config, RngSeed};

/// The unit cube's corners, and its faces wound outwards.
pub const CUBE_CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n";
pub const CUBE_FACES: [&str; 6] =
    ["f 1 4 3 2\n", "f 5 6 7 8\n", "f 1 2 6 5\n", "f 4 8 7 3\n", "f 1 5 8 4\n", "f 2 3 7 6\n"];

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Writes `files` to a scratch folder, and reads the first.
pub fn read_files(files: &[(&str, &[u8])]) -> Result<Description> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| crate::files::write(&folder.path().join(name), bytes).unwrap());
    super::read(&folder.path().join(files[0].0))
}

/// A PNG of one row.
pub fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Asserts what the renderer takes for granted.
pub fn assert_sound(scene: &Description) {
    for object in &scene.objects {
        assert!(object.transform.is_finite() && object.material < scene.materials.len());
        let Some(mesh) = object.mesh() else { continue };
        let count = mesh.positions.len();
        assert!(mesh.triangles.as_flattened().iter().all(|&index| (index as usize) < count));
        assert!([mesh.normals.len(), mesh.uvs[0].len(), mesh.colors.len()].iter().all(|&len| len == 0 || len == count));
        assert!(mesh.positions.iter().chain(&mesh.normals).all(|vector| vector.is_finite()));
    }
    for material in &scene.materials {
        let shares =
            [&material.alpha, &material.transmission, &material.roughness, &material.metallic, &material.specular];
        assert!(shares.iter().all(|share| (0.0..=1.0).contains(&share.value)) && material.ior >= 1.0);
        assert!((0.0..=1.0).contains(&material.color.color.at(550.0)));
    }
}
