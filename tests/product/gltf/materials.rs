//! What each material passes of a hard sun straight down.

use super::model::{CUBE, Model, SHEET_UVS, SQUARE, cube_corners, image};
use crate::sandbox::{Exr, FLOOR, NOON, assert_near};
use glam::Vec3;
use serde_json::{Value, json};
use std::f64::consts::FRAC_PI_2;

const CLEAR: [u8; 4] = [0; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// The green of the top left, top right, bottom left and bottom right quarters.
#[track_caller]
fn assert_quarters(shadow: &Exr, expected: [f32; 4]) {
    let found = [(1, 1), (9, 1), (1, 9), (9, 9)].map(|(x, y)| shadow.mean(x..x + 6, y..y + 6)[1]);
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{found:?} is not {expected:?}");
}

/// A sheet whose base colour is `texture`.
fn card(mode: &str, texture: Value) -> Model {
    Model::sheet(json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorTexture": texture}}))
}

fn filter() -> Value {
    json!({
        "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0},
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_ior": {"ior": 1}},
    })
}

fn absorbing_cube(side: f32) -> Model {
    let volume = json!({"thicknessFactor": 0.1, "attenuationColor": [0.5, 0.5, 0.5], "attenuationDistance": 1});
    let cube = Model::mesh(&cube_corners(side), &CUBE).with_material(filter());
    cube.with("materials/0/extensions/KHR_materials_volume", volume).with("nodes/0/translation", json!([0, 2, 0]))
}

#[test]
fn each_alpha_mode_reads_the_textures_alpha_its_own_way() {
    let texels = [0, 102, 153, 255].map(|alpha| [0, 0, 0, alpha]);
    let card = |mode| card(mode, json!({"index": 0})).textured(2, &texels);
    assert_quarters(&card("OPAQUE").shadow(), [0.0; 4]);
    assert_quarters(&card("BLEND").shadow(), [1.0, 0.6, 0.4, 0.0]);
    assert_quarters(&card("MASK").shadow(), [1.0, 1.0, 0.0, 0.0]);
    assert_quarters(&card("MASK").with("materials/0/alphaCutoff", json!(0.3)).shadow(), [1.0, 0.0, 0.0, 0.0]);
    assert_quarters(&card("MASK").with("materials/0/alphaCutoff", json!(1.1)).shadow(), [1.0; 4]);
}

#[test]
fn vertex_alpha_counts_unless_the_material_is_opaque() {
    for (mode, passed) in [("OPAQUE", 0.0), ("BLEND", 0.75), ("MASK", 1.0)] {
        let mut model = Model::sheet(json!({"alphaMode": mode}));
        model.attribute("COLOR_0", &[[1.0, 1.0, 1.0, 0.25]; 4]);
        assert_quarters(&model.shadow(), [passed; 4]);
    }
}

#[test]
fn blending_by_vertex_alpha_is_warned_of_and_becomes_glass_leading_and_holes() {
    let squares = [(-2.0, -2.0, 0.5), (0.0, -2.0, 1.0), (-2.0, 0.0, 0.0), (0.0, 0.0, 0.25)];
    let corners = squares.map(|(x, z, _)| [[x, 1.0, z], [x, 1.0, z + 2.0], [x + 2.0, 1.0, z + 2.0], [x + 2.0, 1.0, z]]);
    let indices = [0, 4, 8, 12].map(|first| SQUARE.map(|index| first + index));
    let mut model = Model::mesh(corners.as_flattened(), indices.as_flattened());
    model.attribute("COLOR_0", squares.map(|(_, _, alpha)| [[0.8, 0.4, 0.1, alpha]; 4]).as_flattened());
    let model = model.with_material(json!({"name": "window", "alphaMode": "BLEND"}));
    let line = "override.\"window\" = { alpha_as_glass = true }";
    assert!(model.said().contains(line));
    let scene = format!("{FLOOR}{NOON}[[object]]\nmesh = 'model.glb'\n{line}");
    let pane = 0.4 * 0.96 / 1.04;
    assert_quarters(&model.saved().render(&scene, "--pass shadow --spp 64"), [pane, 0.0, 1.0, pane]);
}

#[test]
fn a_normal_map_has_red_along_u_and_green_up_the_image() {
    let texel = [204, 166, 230, 255];
    let [red, green, blue] = [0, 1, 2].map(|channel| f32::from(texel[channel]) / 127.5 - 1.0);
    let matte = json!({
        "pbrMetallicRoughness": {"metallicFactor": 0},
        "normalTexture": {"index": 0, "scale": 0.5},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
    });
    let to_sun = Vec3::new(2.0, 3.0, -1.0).normalize();
    let sun = NOON.replace("[0, -1, 0]", &(-to_sun).to_string());
    let scene = format!("{}{sun}[[object]]\nmesh = 'model.glb'\n", FLOOR.replace("0.01", "3"));
    // The sheet's u runs along +X, and the top of its image lies at −Z. The node or the coordinates may mirror them.
    for (node, u, v) in [(1.0, 1.0, 1.0), (-1.0, 1.0, 1.0), (1.0, -1.0, 1.0), (1.0, 1.0, -1.0)] {
        let mut model = Model::sheet(matte.clone()).textured(1, &[texel]).with("nodes/0/scale", json!([node, 1, 1]));
        model.attribute("TEXCOORD_0", &SHEET_UVS.map(|uv| [u * uv[0], v * uv[1]]));
        let normal = Vec3::new(0.5 * red * node * u, blue, -0.5 * green * v).normalize();
        model.saved().render(&scene, "--spp 256").assert_middle([normal.dot(to_sun); 3]);
    }
}

#[test]
fn a_pane_is_tinted_by_its_factor_its_srgb_texture_and_its_vertices() {
    let model = Model::sheet(filter()).textured(1, &[[188; 4]]);
    let mut model = model
        .with("materials/0/pbrMetallicRoughness/baseColorTexture/index", json!(0))
        .with("materials/0/pbrMetallicRoughness/baseColorFactor", json!([0.8, 0.8, 0.8, 0.1]));
    model.attribute("COLOR_0", &[[0.5; 3]; 4]);
    assert_near(model.shadow().middle(), [0.8 * 0.503 * 0.5; 3], 0.01);
}

#[test]
fn the_transmission_and_metallic_textures_decide_what_is_glass() {
    let model =
        Model::sheet(filter()).textured(2, &[[255, 0, 0, 0], [128, 0, 0, 0], [255, 0, 255, 0], [255, 0, 51, 0]]);
    let model =
        model.with("materials/0/extensions/KHR_materials_transmission/transmissionTexture/index", json!(0)).with(
            "materials/0/pbrMetallicRoughness",
            json!({"roughnessFactor": 0, "metallicRoughnessTexture": {"index": 0}}),
        );
    assert_quarters(&model.shadow(), [1.0, 0.502, 0.0, 0.8]);
}

#[test]
fn transmission_on_the_default_metal_is_opaque_and_warned_of() {
    let model = Model::sheet(filter()).with("materials/0/pbrMetallicRoughness", json!({}));
    assert_quarters(&model.shadow(), [0.0; 4]);
    assert!(model.said().contains("has transmission but is metal"));
}

#[test]
fn a_pane_of_the_default_ior_loses_its_fresnel_reflection() {
    let model = Model::sheet(filter()).with("materials/0/extensions/KHR_materials_ior", json!({}));
    assert_quarters(&model.shadow(), [0.9231; 4]);
}

#[test]
fn absorption_is_per_metre_of_the_world_however_a_cube_is_sized() {
    let scaled = |scale: [i32; 3]| absorbing_cube(1.0).with("nodes/0/scale", json!(scale));
    for model in [absorbing_cube(2.0), scaled([2, 2, 2]), scaled([-2, 2, 2])] {
        assert_near(model.shadow().middle(), [0.25; 3], 0.005);
    }
}

#[test]
fn a_volume_needs_a_thickness_and_a_distance_to_absorb() {
    for (key, value) in [("thicknessFactor", json!(0)), ("attenuationDistance", Value::Null)] {
        let model = absorbing_cube(2.0).with(&format!("materials/0/extensions/KHR_materials_volume/{key}"), value);
        assert_near(model.shadow().middle(), [1.0; 3], 0.005);
        assert!(model.said().contains(&format!("no {key}")));
    }
}

#[test]
fn a_volume_that_is_taken_as_thin_is_warned_of() {
    let blended = absorbing_cube(2.0).with("materials/0/alphaMode", json!("BLEND"));
    let mut faded = blended.clone();
    faded.attribute("COLOR_0", &[[1.0, 1.0, 1.0, 0.5]; 8]);
    for model in [blended.with("materials/0/pbrMetallicRoughness/baseColorFactor", json!([1, 1, 1, 0.5])), faded] {
        let said = model.said();
        assert!(said.contains("taken as thin") && said.contains(" pane "), "{said}");
    }
    let wax = absorbing_cube(2.0)
        .with("materials/0/extensions/KHR_materials_transmission", json!({}))
        .with("materials/0/extensions/KHR_materials_diffuse_transmission/diffuseTransmissionFactor", json!(1));
    assert!(wax.said().contains("its volume absorbs nothing"));
}

#[test]
fn a_solid_in_two_primitives_with_a_mask_that_never_cuts_is_one_solid() {
    let mut model = absorbing_cube(2.0).textured(1, &[[255, 255, 255, 200]]);
    model.attribute("TEXCOORD_0", &[[0.0; 2]; 8]);
    let mut halves = [model.primitive().clone(), model.primitive().clone()];
    (halves[0]["indices"], halves[1]["indices"]) =
        (model.indices(&CUBE[..18]).into(), model.indices(&CUBE[18..]).into());
    let model = model
        .with("meshes/0/primitives", json!(halves))
        .with("materials/0/alphaMode", json!("MASK"))
        .with("materials/0/pbrMetallicRoughness/baseColorTexture/index", json!(0));
    assert_near(model.shadow().middle(), [0.25; 3], 0.005);
}

#[test]
fn a_texture_is_scaled_then_turned_then_offset_and_wraps_as_its_sampler_says() {
    let placed = |transform: Value| {
        let texture = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
        card("BLEND", texture).textured(2, &[CLEAR, BLACK, BLACK, BLACK])
    };
    assert_quarters(&placed(json!({"offset": [0.5, 0]})).shadow(), [0.0, 1.0, 0.0, 0.0]);
    // A quarter turn takes (u, v) to (v, −u).
    assert_quarters(&placed(json!({"rotation": FRAC_PI_2})).shadow(), [0.0, 1.0, 0.0, 0.0]);
    assert_quarters(&placed(json!({"rotation": FRAC_PI_2, "scale": [1, 0.5]})).shadow(), [0.0, 1.0, 0.0, 1.0]);
    for (wrap, left, right) in [(10497, 1.0, 0.0), (33071, 0.0, 0.0), (33648, 0.0, 1.0)] {
        let model = placed(json!({"offset": [1, 0]})).with("samplers/0/wrapS", json!(wrap));
        assert_quarters(&model.shadow(), [left, right, 0.0, 0.0]);
    }
}

#[test]
fn a_texture_may_use_any_set_of_coordinates() {
    for set in [1, 3] {
        let mut model = card("BLEND", json!({"index": 0, "texCoord": set})).textured(2, &[CLEAR, BLACK, BLACK, BLACK]);
        model.attribute(&format!("TEXCOORD_{set}"), &SHEET_UVS.map(|uv| uv.map(|value| 1.0 - value)));
        assert_quarters(&model.with("materials/0/normalTexture/index", json!(0)).shadow(), [0.0, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn webp_is_preferred_and_an_image_that_nothing_uses_is_not_decoded() {
    let mut model = card("BLEND", json!({"index": 0}));
    for bytes in [b"not an image".to_vec(), image(1, &[[0, 0, 0, 51]], image::ImageFormat::WebP)] {
        let view = model.view(&bytes);
        model.push("images", json!({"bufferView": view}));
    }
    model.push("textures", json!({"source": 0, "extensions": {"EXT_texture_webp": {"source": 1}}}));
    assert_quarters(&model.shadow(), [0.8; 4]);
}

#[test]
fn specular_glossiness_replaces_the_core_material() {
    let retired = json!({"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [1, 1, 1, 0.25]}});
    assert_quarters(&Model::sheet(json!({"alphaMode": "BLEND", "extensions": retired})).shadow(), [0.75; 4]);
}

#[test]
fn a_specular_colour_is_the_face_on_reflectance_in_the_retired_model() {
    let mirror = json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.5, 0.5, 0.5], "glossinessFactor": 1});
    let model = Model::sheet(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": mirror}}));
    let scene = FLOOR.replace("0.01", "3") + "[sky]\nintensity = 1\n[[object]]\nmesh = \"model.glb\"\n";
    assert_near(model.saved().render(&scene, "--spp 64").middle(), [0.5; 3], 0.02);
}

#[test]
fn what_is_ignored_or_missing_is_named() {
    let model = card("MASK", json!({"index": 0})).textured(1, &[BLACK]).with("images/0", json!({"uri": "leaf.png"}));
    let said = model.with("extensionsUsed", json!(["KHR_materials_sheen", "KHR_materials_ior"])).said();
    assert!(said.contains("ignored: KHR_materials_sheen\n") && said.contains("leaf.png is missing"), "{said}");
}
