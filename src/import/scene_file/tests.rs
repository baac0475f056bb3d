use super::*;
use crate::camera::Lens;
use crate::geometry::{Attributes, Closure};
use crate::import::read_toml;
use crate::import::tests::{CUBE_CORNERS, CUBE_FACES, assert_sound, png, read_files, seeded};
use crate::light::LightKind;
use crate::spectrum::Color;
use glam::{DVec3, Vec2, Vec3};
use proptest::prelude::*;
use std::sync::Arc;

fn scene(text: &str) -> Result<Description> {
    read_toml(&format!("format = 1\n{text}"), Path::new("absent"))
}

/// A scene beside `cube.obj`, whose one side is in the material `lid` and the rest in `body`.
fn with_cube(text: &str) -> Result<Description> {
    let obj = format!(
        "mtllib cube.mtl\n{CUBE_CORNERS}usemtl lid\n{}usemtl body\n{}",
        CUBE_FACES[0],
        CUBE_FACES[1..].concat()
    );
    read_files(&[
        ("scene.toml", format!("format = 1\n{text}").as_bytes()),
        ("cube.obj", obj.as_bytes()),
        ("cube.mtl", b"newmtl lid\nKd 1 0 0\nnewmtl body\nKd 0 0 1\n"),
        ("lead.png", &png(&[[255, 0, 0, 0], [255, 0, 0, 128], [0, 0, 0, 255]])),
        ("sheet.csv", b"400,0.5\n700,0.5\n"),
    ])
}

#[test]
fn an_object_is_scaled_then_turned_about_x_y_and_z_then_moved() {
    let scene =
        scene("object = [{ shape = 'box', scale = [1, 2, 3], rotate = [90, 90, 0], position = [5, 0, 0] }]").unwrap();
    assert!(scene.objects[0].transform.transform_point3(DVec3::Y).abs_diff_eq(DVec3::new(7.0, 0.0, 0.0), 1e-12));
    assert_eq!(scene.materials[0].color.color, Color::flat(0.8));
}

#[test]
fn defaults_are_as_documented() {
    let text =
        "camera = { position = [0, 1, 0], look_at = [0, 0, 0] }\n[[light]]\ntype = 'sun'\ndirection = [0, -2, 0]";
    let scene = scene(text).unwrap();
    let camera = scene.camera.unwrap();
    assert_eq!((camera.lens, camera.size, camera.up), (Lens::Perspective { fov: 40.0 }, [960, 540], DVec3::NEG_Z));
    assert_eq!(scene.lights[0].kind, LightKind::Sun { direction: DVec3::NEG_Y, angle: 0.53 });
}

#[test]
fn a_hex_colour_is_srgb_encoded() {
    let color = scene("material.a.color = '#FF8000'").unwrap().materials[0].color.color.rgb();
    assert!(color.abs_diff_eq(Vec3::new(1.0, 0.215_86, 0.0), 1e-5));
}

#[test]
fn faults_are_refused_on_their_line_with_a_fix() {
    for (text, line, words) in [
        ("[material.a]\n\ncolour = 1", 4, "did you mean `color`?"),
        ("[sky]\nbrightness = 1", 3, "use one of `color`, `intensity`, `map`, `rotate`"),
        ("[sky]\nintensity = 2026-01-01", 3, "date or time"),
        ("[[objects]]", 2, "did you mean `object`?"),
        ("[object]\nshape = 'box'", 2, "double brackets"),
        ("[[object]]\nshape = 'spere'", 3, "did you mean `sphere`?"),
        ("material.a = { color = { spectra = 'x' } }", 2, "did you mean `spectrum`?"),
        ("material.glass = {}\n[[object]]\nshape = 'box'\nmaterial = 'glas'", 5, "did you mean `glass`?"),
        ("[material.a]\nalpha = 1.5", 3, "from 0 to 1, but found 1.5"),
        ("[material.a]\nior = nan", 3, "found NaN"),
        ("[material.a]\ncolor = [255, 0, 0]", 3, "#rrggbb"),
        ("[material.a]\ncolor = [1, 0, 0, 1]", 3, "3 numbers, but found 4"),
        ("[material.a]\ncolor = 'red'", 3, "a colour"),
        ("[material.a]\ncolor.spectrum = []", 3, "empty"),
        ("[material.a]\ntexture = 'gone.png'", 3, "there is no file"),
        ("[material.a]\ntexture = \"C:\\maps\\a.png\"", 3, "single quotes"),
        ("[material.a]\ndensity = {}", 3, "either `file`"),
        ("[material.a]\nthin = false\nfilter.spectrum = [[500, 0.5]]", 4, "thickness"),
        ("[[light]]\ntype = 'sun'\ndirection = [0, 0, 0]", 4, "zero"),
        ("[[light]]\ntype = 'point'\nposition = [0, 1, 0]\nangle = 3", 5, "a point light has no key `angle`"),
        ("[[light]]\ntype = 'rect'\nposition = [0, 1, 0]", 2, "needs the key `size`"),
        ("[[light]]\ntype = 'spot'\ninner_angle = 50", 4, "at least `inner_angle`"),
        ("[camera]\nposition = [0, 1, 0]", 2, "needs the key `look_at`"),
        ("[camera]\nposition = [0, 1, 0]\nlook_at = [0, 0, 0]\nup = [0, 1, 0]", 5, "`up`"),
        ("[camera]\nposition = [0, 1, 1]\nlook_at = [0, 0, 0]\nsize = [16384, 16384]", 5, "limit"),
        ("[render]\nspp = 0", 3, "from 1"),
        ("[[object]]\nshape = 'box'\nscale = 0", 4, "scale of 0"),
        ("[[object]]\nposition = [0, 0, 0]", 2, "neither"),
    ] {
        let error = scene(text).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(words), "{text}\n{error}");
    }
    assert!(read_toml("format = 2\nnew_key = 1", Path::new("")).unwrap_err().to_string().contains("upgrade"));
    assert!(scene(&format!("a = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn doubtful_materials_are_warned_of() {
    for (keys, words) in [
        ("transmission = 1, thin = false, alpha = 0.5", "taken as thin"),
        ("transmission = 1, scattering = 1", "is thin"),
        ("thin = false", "add `transmission = 1`"),
        ("transmission = 1, color.spectrum = 'sheet.csv'", "charged twice"),
        ("filter.spectrum = [[500, 0.99]]", "internal = true"),
    ] {
        let warnings = with_cube(&format!("material.a = {{ {keys} }}")).unwrap().warnings;
        assert!(warnings.len() == 1 && warnings[0].contains(words), "{keys}: {warnings:?}");
    }
    assert!(
        with_cube("material.a = { transmission = 1, ior = 1, color.spectrum = 'sheet.csv' }")
            .unwrap()
            .warnings
            .is_empty()
    );
}

#[test]
fn instances_share_meshes_materials_and_textures() {
    let object = |path: &str| format!("[[object]]\nmesh = '{path}'\noverride.lid = {{ texture = 'lead.png' }}\n");
    let scene =
        with_cube(&format!("material.a.texture = './lead.png'\n{}{}", object("cube.obj"), object("./cube.obj")))
            .unwrap();
    assert_eq!((scene.objects.len(), scene.materials.len(), scene.sources.len()), (4, 3, 4));
    assert!(Arc::ptr_eq(scene.objects[1].mesh().unwrap(), scene.objects[3].mesh().unwrap()));
    let bitmap = |material: usize| &scene.materials[material].color.map.as_ref().unwrap().bitmap;
    assert!(Arc::ptr_eq(bitmap(0), bitmap(1)));
}

#[test]
fn parts_that_end_up_in_one_solid_are_joined() {
    for keys in ["material = 'glass'", "override = { lid = 'glass', body = 'glass' }"] {
        let text =
            format!("material.glass = {{ transmission = 1, thin = false }}\n[[object]]\nmesh = 'cube.obj'\n{keys}");
        let objects = with_cube(&text).unwrap().objects;
        assert_eq!((objects.len(), objects[0].mesh().unwrap().closure()), (1, Closure::Closed));
    }
}

#[test]
fn an_override_changes_one_material_and_keeps_the_rest() {
    let scene = with_cube("[[object]]\nmesh = 'cube.obj'\n[object.override.lid]\ntransmission = 1").unwrap();
    let look = |part: usize| &scene.materials[scene.objects[part].material];
    assert_eq!((look(0).has_glass(), look(0).color.color.rgb()), (true, Vec3::X));
    assert_eq!((look(1).has_glass(), look(1).color.color.rgb()), (false, Vec3::Z));
    let error = with_cube("[[object]]\nmesh = 'cube.obj'\noverride.lit = {}").unwrap_err();
    assert!(error.line() == Some(4) && error.to_string().contains("did you mean `lid`?"), "{error}");
}

#[test]
fn alpha_as_glass_sorts_texels_into_holes_glass_and_leading() {
    let scene = with_cube("material.a = { texture = 'lead.png', alpha_as_glass = true }").unwrap();
    let at = |texel: f32| Attributes { uvs: [Vec2::new((texel + 0.5) / 3.0, 0.5); 2], ..Attributes::default() };
    assert_eq!([0.0, 1.0, 2.0].map(|texel| scene.materials[0].coverage(&at(texel))), [0.0, 1.0, 1.0]);
    assert_eq!([1.0, 2.0].map(|texel| scene.materials[0].glass_share(&at(texel))), [1.0, 0.0]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_filter_passes_what_was_measured(passed in 0f32..0.75, ior in 1f32..2.0, thin: bool) {
        let text = format!("material.a = {{ ior = {ior:?}, thin = {thin}, filter = {{ spectrum = [[500, {passed:?}]], thickness = 0.003 }} }}");
        let glass = &scene(&text).unwrap().materials[0];
        let (reflected, inner) = (((ior - 1.0) / (ior + 1.0)).powi(2), glass.attenuation_color.at(500.0));
        let bounces: f32 = (0..20).map(|round_trips| (reflected * inner).powi(2 * round_trips)).sum();
        prop_assert!((glass.color.color.at(500.0) * (1.0 - reflected).powi(2) * inner * bounces - passed).abs() < 1e-5);
    }

    #[test]
    fn whatever_is_accepted_is_sound_and_the_rest_has_a_line(
        material in "((color|alpha|ior|transmission|thin|filter\\.spectrum) = (0|1|0\\.5|-1|inf|false|\\[1, 0, 2\\]|\\[\\[500, 80\\]\\])\n){0,2}",
        object in "((scale|rotate|position|priority|material) = (0|1e9|'a'|\\[1e9, -1, 0\\]|\\[nan, 0, 0\\])\n){0,2}",
    ) {
        match scene(&format!("[material.a]\n{material}[[object]]\nshape = 'box'\n{object}")) {
            Ok(scene) => assert_sound(&scene),
            Err(error) => prop_assert!(error.line().is_some(), "{error}"),
        }
    }
}
