//! What all shadow-map methods share: bias, filters, cascades, lamps, mips, culling, cost and debug views.

use crate::casters::*;
use crate::sandbox::{Exr, FLOOR, NOON, Run, Sandbox, assert_near};
use serde_json::{Value, json};

const NO_BIAS: &str = "depth_bias=0,normal_bias=0,slope_bias=0";
const BULB: &str = "[[light]]\ntype = \"point\"\nposition = [0, 2, 0]\nintensity = 10\n";
const MIB: u64 = 1 << 20;

fn darkest(image: &Exr) -> f32 {
    image.channels["G"].iter().copied().fold(1.0, f32::min)
}

/// A long floor under a long roof, seen from just above the floor. Only a shadow's absence lights it.
fn avenue() -> String {
    let camera = "format = 1\n[camera]\nposition = [0, 2, 0]\nlook_at = [0, 0, -20]\nfov = 20\nsize = [32, 64]\n";
    let floor = thing("color = 1", "shape = \"quad\"\nscale = 200");
    format!(
        "{camera}{NOON}{floor}{}",
        thing(BLACK, "shape = \"quad\"\nscale = 220\nposition = [0, 3, 0]\ncamera_visible = false")
    )
}

fn maps(sandbox: &Sandbox, scene: &str, method: &str) -> Run {
    sandbox.write("scene.toml", scene);
    sandbox.ok(&["maps", "scene.toml", "--method", method, "--format", "exr", "--json"])
}

fn cost(scene: &str, method: &str) -> Value {
    maps(&Sandbox::new(), scene, method).json()["cost"].clone()
}

#[test]
fn a_bare_floor_has_acne_without_bias_and_none_with_it() {
    let floor = format!("{FLOOR}{SLANTED}");
    assert_near(shadow(&floor, &format!("none:{NO_BIAS} --spp 64")).middle(), [0.5; 3], 0.1);
    for options in
        ["filter=hard", "kernel=3", "kernel=5", "kernel=7", "cascades=3", "depth_format=d32f", "resolution=8"]
    {
        assert_eq!(darkest(&shadow(&floor, &format!("none:{options}"))), 1.0, "{options}");
    }
}

#[test]
fn too_much_bias_detaches_a_shadow() {
    // A wall 1 m high on x = 0 shades the floor from there to x = 0.5. Texels are 2 cm, so 30 of them
    // push it 0.6 m along the light, and its shadow then begins past x = 0.27.
    let wall = thing(BLACK, "shape = \"quad\"\nscale = [1, 1, 3]\nrotate = [0, 0, 90]\nposition = [0, 0.5, 0]");
    let scene = format!("{FLOOR}{SLANTED}{wall}");
    let render = |bias| shadow(&scene, &format!("opaque:extent=10.24,resolution=512,depth_bias={bias} --size 64x64"));
    let (attached, detached) = (render(1), render(30));
    assert_eq!([34, 38].map(|x| attached.pixel(x, 32)[0]), [0.0, 0.0]);
    assert_eq!([34, 38].map(|x| detached.pixel(x, 32)[0]), [1.0, 0.0]);
}

#[test]
fn normal_bias_shrinks_a_round_caster() {
    // At its outline a ball of radius 1 moves in by the whole bias, here 20 texels of 2 cm.
    let scene = at_noon(&[thing(BLACK, "shape = \"sphere\"\nscale = 2\nposition = [0, 3, 0]")]);
    let radius = |bias| {
        let image = shadow(&scene, &format!("opaque:extent=10.24,resolution=512,normal_bias={bias} --size 64x64"));
        ((1.0 - image.mean(0..64, 0..64)[0]) * 16.0 / std::f32::consts::PI).sqrt()
    };
    // The widest point is where (0.6 + 0.4 cos θ) sin θ peaks.
    assert_near([radius(0), radius(20), 0.0], [1.0, 0.696, 0.0], 0.01);
}

#[test]
fn sixteen_bits_lose_a_small_gap_in_a_deep_map() {
    // A speck 4 km up makes a step of d16 6 cm, and the card is 3 cm above the floor.
    let scene =
        at_noon(&[sheet(BLACK, 0.03), thing(BLACK, "shape = \"quad\"\nscale = 0.01\nposition = [1.9, 4000, 0]")]);
    let passed = |format| shadow(&scene, &format!("opaque:depth_format={format}")).middle()[0];
    assert_eq!(["d16", "d24", "d32f"].map(passed), [1.0, 0.0, 0.0]);
}

#[test]
fn filters_spread_an_edge_over_their_kernels() {
    // Texels are 8 pixels wide. From 10% to 90% a bilinear edge takes 0.8 texel, the four-tap one 1.6,
    // and a tent of half-width h about 1.1 h.
    let scene = at_noon(&[sheet(BLACK, 1.0)]);
    for (filter, texels) in [("filter=hard", 0.8), ("kernel=3", 1.6), ("kernel=5", 2.9), ("kernel=7", 4.0)] {
        let image = shadow(&scene, &format!("opaque:extent=8,resolution=64,{filter} --size 256x256 --spp 1"));
        let width = penumbra_pixels(&image, 0.0) as f32 / 8.0;
        assert!((width - texels).abs() <= 0.25, "{filter}: {width}");
    }
}

#[test]
fn pcss_widens_with_the_gap_but_a_map_without_depth_stays_sharp() {
    // From 10% to 90% of a disc is 0.687 of its diameter, which is 2 × height × tan 5°; a metre is 32 pixels.
    let edge = |material, height, method: &str, dark| {
        let scene = at_noon(&[sheet(material, height)]).replacen("angle = 0", "angle = 10", 1);
        penumbra_pixels(&shadow(&scene, &format!("{method},filter=pcss,resolution=512 --size 128x128 --spp 1")), dark)
    };
    assert!(edge(BLACK, 2.0, "opaque:", 0.0).abs_diff(8) <= 1);
    assert!(edge(BLACK, 4.0, "opaque:", 0.0).abs_diff(15) <= 1);
    assert!(edge(VEIL, 4.0, "colored:depth=true", 0.5).abs_diff(15) <= 1);
    assert!(edge(VEIL, 4.0, "colored:depth=false", 0.5) <= 1);
}

#[test]
fn pcss_gives_one_width_where_blockers_overlap() {
    // The low card's edge lies under a high slat, so it takes a width between theirs. Alone, it is sharp.
    let slat = thing(BLACK, "shape = \"quad\"\nscale = [0.3, 1, 3]\nposition = [-0.9, 4, 0]");
    let passed = |objects: &[String], method| {
        let scene = at_noon(objects).replacen("angle = 0", "angle = 10", 1);
        shadow(&scene, &format!("{method} --size 128x128 --spp 1")).mean(33..35, 56..72)[0]
    };
    let (both, pcss) = ([sheet(BLACK, 0.1), slat], "opaque:filter=pcss,resolution=512");
    assert_eq!([passed(&both[..1], pcss), passed(&both, "ray-traced")], [0.0; 2]);
    assert!(passed(&both, pcss) > 0.05, "light leaks under the low card");
}

#[test]
fn shadows_fade_toward_the_distance_and_the_run_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", avenue());
    let render = |method| {
        let run =
            sandbox.ok(&["render", "scene.toml", "-o", "a.exr", "--pass", "shadow", "--spp", "64", "--method", method]);
        (Exr::read(&sandbox.path("a.exr")), run.stderr)
    };
    let (image, warnings) = render("none:distance=22,cascades=2");
    assert!(warnings.contains("past the shadow distance of 22 m"), "{warnings}");
    // The middle of the view is 20.1 m away, and the fade runs from 17.6 m, in the distance squared.
    assert_near(image.mean(15..17, 31..33), [(404.0 - 309.76) / (484.0 - 309.76); 3], 0.03);
    assert_eq!([image.pixel(16, 60)[0], image.pixel(16, 22)[0]], [0.0, 1.0]);
    for fitted in ["none", "none:cascades=4"] {
        let (image, warnings) = render(fitted);
        assert!(!warnings.contains("shadow distance") && image.mean(0..32, 20..64) == [0.0; 3], "{fitted}");
    }
}

#[test]
fn cascades_shrink_the_texels_near_the_camera() {
    let sandbox = Sandbox::new();
    let shown = maps(&sandbox, &avenue(), "none:distance=100,splits=0.1/0.4,resolution=64").json();
    // The least sphere around a slice from n to f has r² = (f − n)²/4 + k²(f² + n²)/2 + k⁴(f + n)²/4.
    let k2 = 1.25 * 10_f64.to_radians().tan().powi(2);
    for (map, (n, f)) in shown["maps"].as_array().unwrap().iter().zip([(0.0, 10.0), (10.0, 40.0), (40.0, 100.0_f64)]) {
        let diameter = ((f - n).powi(2) + 2.0 * k2 * (f * f + n * n) + (k2 * (f + n)).powi(2)).sqrt();
        let padded = diameter * (64.0 + 10.0) / 64.0;
        assert!((map["width"].as_f64().unwrap() / padded - 1.0).abs() < 1e-3, "{map}");
    }
    let view = Exr::read(&sandbox.path("maps/light1-view.exr"));
    let strongest = |y| (0..3).max_by(|&a, &b| view.pixel(16, y)[a].total_cmp(&view.pixel(16, y)[b]));
    assert_eq!([63, 32, 20].map(strongest), [Some(0), Some(1), Some(2)], "red, green and blue, outward");
}

#[test]
fn snapping_holds_texels_still_when_the_camera_moves() {
    // The camera moves by one pixel, which is 0.4 texel.
    let scene = at_noon(&[thing(BLACK, "shape = \"quad\"\nscale = 2\nrotate = [0, 20, 0]\nposition = [0, 1, 0]")]);
    let moved =
        scene.replacen("[0, 0.01, 0]", "[0.0625, 0.01, 0]", 1).replacen("look_at = [0,", "look_at = [0.0625,", 1);
    let change = |snap| {
        let flags = format!("opaque:distance=6,resolution=64,snap={snap} --size 64x64 --spp 64");
        let (before, after) = (shadow(&scene, &flags), shadow(&moved, &flags));
        let pixels = (0..64).flat_map(|y| (0..63).map(move |x| (x, y)));
        pixels.map(|(x, y)| (before.pixel(x + 1, y)[0] - after.pixel(x, y)[0]).abs()).fold(0.0, f32::max)
    };
    assert!(change(true) < 0.02 && change(false) > 0.2, "{} and {}", change(true), change(false));
}

#[test]
fn lamps_project_a_sheet_by_similar_triangles() {
    // Half way to the lamp, a sheet 1.5 m wide shades 3 m, which is the 12 middle pixels.
    let pane = thing(AMBER, "shape = \"quad\"\nscale = 1.5\nposition = [0, 0.5, 0]");
    let spot = "type = \"spot\"\ndirection = [0, -1, 0]\ninner_angle = 60\nouter_angle = 72";
    let rect = "type = \"rect\"\ndirection = [0, -1, 0]\nup = [0, 0, 1]\nsize = [0.1, 0.1]";
    for kind in ["type = \"point\"", spot, &spot.replace("72", "89"), rect] {
        let scene = format!("{FLOOR}[[light]]\n{kind}\nposition = [0, 1, 0]\nintensity = 9\n{pane}");
        for method in ["colored:depth=true", "colored:filter=pcf", "moments", "urp:glass=deep"] {
            let image = shadow(&scene, method);
            for (x, y) in (0..16).flat_map(|y| (0..16).map(move |x| (x, y))) {
                let inside = (2..14).contains(&x) && (2..14).contains(&y);
                let edge = [x, y].iter().any(|at| [1, 2, 13, 14].contains(at));
                assert_near(
                    image.pixel(x, y),
                    if inside { AMBER_RGB } else { [1.0; 3] },
                    if edge { 0.25 } else { 0.004 },
                );
            }
        }
    }
}

#[test]
fn lights_combine_by_what_each_would_give() {
    // Only the noon sun, which gives π, is blocked. Each of the six others gives 3 × cos, which is 2.683.
    let scene = format!("{}{}", at_noon(&[sheet(BLACK, 5.0)]), SLANTED.repeat(6));
    let expected = 6.0 * 2.6833 / (6.0 * 2.6833 + std::f32::consts::PI);
    for method in ["opaque:resolution=64", "ray-traced"] {
        assert_near(shadow(&scene, method).middle(), [expected; 3], 1e-4);
    }
}

#[test]
fn a_pixel_that_no_light_faces_is_one_with_no_alpha() {
    let image = shadow(&format!("{FLOOR}{}", NOON.replace("-1", "1")), "colored");
    assert!(image.middle() == [1.0; 3] && image.channels["A"].iter().all(|&alpha| alpha == 0.0));
}

#[test]
fn objects_and_lights_can_be_kept_from_casting() {
    let ghost = thing(BLACK, "shape = \"quad\"\nscale = 2\nposition = [0, 1, 0]\ncast_shadows = false");
    let ghostly_glass = thing(AMBER, "shape = \"quad\"\nscale = 2\nposition = [0, 2, 0]\ncast_shadows = false");
    for method in ["opaque", "colored", "voxel", "ray-traced"] {
        assert_eq!(darkest(&shadow(&at_noon(&[ghost.clone(), ghostly_glass.clone()]), method)), 1.0, "{method}");
    }
    let scene = at_noon(&[sheet(BLACK, 1.0)]);
    let passed = |lights| shadow(&scene, &format!("urp:shadows={lights}")).middle()[0];
    assert_eq!(["all", "sun", "lamps", "off"].map(passed), [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn sparse_leaves_thin_out_in_a_small_map_unless_mips_keep_coverage() {
    // Leaves of 2×2 texels cover a fifth of a card on which a texel of the map spans about 8×8.
    let sandbox = Sandbox::new();
    let scatter =
        |x: u32, y: u32| (x / 2 * 7919 + y / 2).wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b);
    write_mask(&sandbox, "leaves.png", 1024, |x, y| if scatter(x, y) < u32::MAX / 5 { 255 } else { 0 });
    let scene = at_noon(&[sheet("texture = \"leaves.png\"\nalpha_cutoff = 0.5", 1.0)]);
    let cover = |options| {
        let flags = format!("--pass shadow --size 64x64 --method alpha-test:resolution=256,{options}");
        1.0 - sandbox.render(&scene, &flags).mean(18..46, 18..46)[0]
    };
    assert!(
        (cover("mips=off") - 0.2).abs() < 0.04 && (cover("mips=box,mip_bias=-16") - cover("mips=off")).abs() < 1e-6
    );
    assert!(cover("mips=box") < 0.02, "{}", cover("mips=box"));
    assert!(cover("mips=coverage") > 0.12, "{}", cover("mips=coverage"));
}

#[test]
fn culling_goes_by_the_side_that_the_light_sees() {
    // A mirror swaps the winding, and with it which winding is the front.
    for (placing, faces_up) in
        [("scale = 2", true), ("scale = [-2, 1, 2]", true), ("scale = 2\nrotate = [180, 0, 0]", false)]
    {
        let scene = at_noon(&[thing(BLACK, &format!("shape = \"quad\"\n{placing}\nposition = [0, 1, 0]"))]);
        let casts = |cull| shadow(&scene, &format!("opaque:cull={cull}")).middle()[0] == 0.0;
        assert_eq!(["none", "back", "front", "material"].map(casts), [true, faces_up, !faces_up, true], "{placing}");
    }
}

#[test]
fn more_triangles_than_one_batch_are_each_drawn_once() {
    // 3 × 2 × 160² triangles, in three instances of one sheet.
    let sandbox = Sandbox::new();
    let vertices =
        (0..161 * 161).map(|i| format!("v {} 0 {}\n", (i % 161) as f32 / 80.0 - 1.0, (i / 161) as f32 / 80.0 - 1.0));
    let faces = (0..160 * 160)
        .map(|i| i / 160 * 161 + i % 160 + 1)
        .map(|a| format!("f {a} {} {} {}\n", a + 161, a + 162, a + 1));
    sandbox.write("grid.obj", vertices.chain(faces).collect::<String>());
    let sheets = [1, 2, 3].map(|height| thing(VEIL, &format!("mesh = \"grid.obj\"\nposition = [0, {height}, 0]")));
    let fragments = &maps(&sandbox, &at_noon(&sheets), "deep:extent=4,resolution=256").json()["cost"]["fragments"];
    assert_eq!(*fragments, json!({ "depth_only": 256 * 256, "discarding": 0, "blended": 3 * 128 * 128 }));
    let map = Exr::read(&sandbox.path("maps/light1-cascade1-transmittance.exr"));
    assert!((64..192).all(|y| (64..192).all(|x| map.pixel(x, y) == [0.125; 3])) && map.pixel(63, 128) == [1.0; 3]);
    let depth = Exr::read(&sandbox.path("maps/light1-cascade1-translucent-depth.exr"));
    assert!(depth.pixel(128, 128)[0] > 0.9 && depth.pixel(0, 0)[0] == 0.0);
}

#[test]
fn cost_counts_bytes_passes_taps_and_texels() {
    let scene = at_noon(&[sheet(AMBER, 1.0)]);
    for (method, bytes_per_texel, passes, taps) in [
        ("opaque:", 2, 1, 1),
        ("alpha-test:coverage=4", 8, 1, 2),
        ("dither:depth_format=d24,kernel=3", 4, 1, 4),
        ("transmittance:kernel=7", 2 + 1, 2, 2 * 16),
        ("colored:depth=true,filter=pcss", 2 + 6, 2, 2 * 48),
        ("stochastic:", 2 + 6, 2, 2 * 9),
        ("fourier:", 2 + 90, 2, 7),
        ("moments:", 2 + 60, 2, 5),
        ("deep:", 2 + 80, 2, 6),
    ] {
        let cost = cost(&scene, &format!("{method},resolution=64,extent=8"));
        let got = json!([cost["bytes"], cost["passes"], cost["taps_per_pixel"], cost["texel_cm"]]);
        assert_eq!(got, json!([64 * 64 * bytes_per_texel, passes, f64::from(taps), 12.5]), "{method}");
    }
    assert_eq!(cost(&scene, "colored")["translucent_bytes"], 16 * MIB);
    assert_eq!(cost(&scene, "dither:resolution=64,extent=8")["fragments"]["discarding"], 16 * 16);
}

#[test]
fn memory_counts_every_cascade_and_face_or_urps_atlases() {
    let scene = format!("{FLOOR}{NOON}{BULB}");
    let (own, atlases) = (cost(&scene, "none:cascades=4,resolution=64"), cost(&scene, "urp:cascades=4,resolution=64"));
    assert_eq!(json!([own["bytes"], own["passes"]]), json!([10 * 64 * 64 * 2, 10]));
    assert_eq!(json!([atlases["bytes"], atlases["passes"]]), json!([2 * 64 * 64 * 2, 10]));
}

#[test]
fn beauty_is_direct_light_under_the_shadow_with_sky_and_layers() {
    let sky = "[sky]\nintensity = 0.25\n";
    let scene = format!("{}{sky}", at_noon(&[thing(AMBER, "shape = \"quad\"\nscale = 2\nposition = [0, 1, 0]")]));
    let beauty = |scene: &str| Sandbox::new().render(scene, "--pass beauty --method deep");
    let under = beauty(&scene);
    assert_near(under.pixel(0, 0), [1.25; 3], 1e-3);
    assert_near(under.middle(), AMBER_RGB.map(|t| t + 0.25), 1e-3);
    assert_near(beauty(&from_above(&scene)).middle(), AMBER_RGB.map(|t| t * (t + 0.25)), 1e-3);
    assert_near(
        beauty(&scene.replacen("look_at = [0, 0, 0]", "look_at = [0, 9, 0]", 1)).middle(),
        AMBER_RGB.map(|t| t / 4.0),
        1e-3,
    );
}

#[test]
fn glowing_layers_add_their_light_through_what_is_in_front_of_them() {
    // From the camera down: a quarter veil that glows with 2, amber glass that glows with 1, a floor that gives 1.
    let layer = |material: &str, height: u8| {
        thing(material, &format!("shape = \"quad\"\nscale = 2\nposition = [0, {height}, 0]\ncast_shadows = false"))
    };
    let veil = layer("color = 0\nalpha = 0.25\nemission = 1\nemission_strength = 2", 2);
    let glass = layer(&format!("{AMBER}\nemission = 1"), 1);
    for layers in [[veil.clone(), glass.clone()], [glass, veil]] {
        let image = Sandbox::new().render(&from_above(&at_noon(&layers)), "--method none:resolution=64");
        assert_near(image.middle(), AMBER_RGB.map(|t| 0.25 * 2.0 + 0.75 * (1.0 + t)), 1e-4);
    }
}

#[test]
fn the_references_beauty_has_no_specks_where_its_samples_miss_a_receiver() {
    // A turned floor, all under a roof, against a black sky.
    let sandbox = Sandbox::new();
    sandbox.write(
        "scene.toml",
        at_noon(&[sheet(BLACK, 1.0)]).replacen("scale = 12", "scale = 1.2\nrotate = [0, 20, 0]", 1),
    );
    sandbox.ok(&["compare", "scene.toml", "--size", "64x64", "--spp", "2", "--method", "none", "--out", "out"]);
    let beauty = image::open(sandbox.path("out/reference.beauty.png")).unwrap().into_rgb8();
    assert_eq!(beauty.iter().max(), Some(&0));
}

#[test]
fn the_thread_count_changes_no_bit() {
    let ball = thing(AMBER, "shape = \"sphere\"\nscale = 2\nposition = [0.3, 1.2, 0]");
    let scene = format!("{FLOOR}{SLANTED}{BULB}radius = 0.1\n{ball}{}", sheet(VEIL, 0.7));
    for method in ["deep:nodes=2,resolution=128,filter=pcss", "voxel:grid=32,resolution=64", "ray-traced"] {
        let render = |threads| shadow(&scene, &format!("{method} --size 48x48 --threads {threads}"));
        assert_eq!(render(1), render(5), "{method}");
    }
}

#[test]
fn every_listed_name_and_default_parses() {
    let sandbox = Sandbox::new();
    let (listing, text) = (sandbox.ok(&["methods", "--json"]).json(), sandbox.ok(&["methods"]).stdout);
    let list = |value: &Value| value.as_array().unwrap().clone();
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let typed = |options: &Value| {
        list(options).iter().map(|o| format!("{}={},", word(&o["name"]), word(&o["default"]))).collect::<String>()
    };
    assert!(list(&listing["methods"]).len() >= 12 && list(&listing["presets"]).len() >= 10);
    let scene = at_noon(&[sheet(AMBER, 1.0)]);
    for entry in [list(&listing["methods"]), list(&listing["presets"])].concat() {
        let options = match entry["draws_maps"].as_bool() {
            Some(true) => typed(&listing["shared_options"]) + &typed(&entry["options"]),
            Some(false) => typed(&entry["options"]),
            None => word(&entry["defaults"]),
        };
        let name = word(&entry["name"]);
        assert_eq!(shadow(&scene, &format!("{name}:{options}")), shadow(&scene, &name), "{name}");
        assert!(text.contains(&name));
    }
}

#[test]
fn a_wrong_method_or_option_is_refused_with_the_nearest_right_one() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", at_noon(&[]));
    for (method, words) in [
        ("coloured", &["did you mean `colored`"][..]),
        ("colored:resolutoin=64", &["did you mean `resolution`"]),
        ("colored:filter=pfc", &["did you mean `pcf`", "hard|pcf|pcss"]),
        ("colored:depth=on", &["did you mean `true`"]),
        ("colored:cutoff=0.3", &["option of alpha-test"]),
        ("alpha-test:cutoff=0,3", &["decimal point"]),
        ("alpha-test:cutoff=nan", &["0 to 1"]),
        ("opaque:resolution=100000", &["16384"]),
        ("fourier:resolution=8192", &["limit", "4831"]),
        ("urp:cascades=5", &["1 to 4"]),
        ("urp:splits=0.3/0.1", &["ascending"]),
        ("urp:cascades=2,splits=0.1,0.3", &["3 cascades"]),
        ("urp:blended=deep,glass=colored", &["a map of their own"]),
    ] {
        sandbox.refuses(&["render", "scene.toml", "-o", "a.exr", "--method", method], words);
    }
    sandbox.ok(&["render", "scene.toml", "-o", "a.exr", "--method", " Alpha_Test: Filter = PCF, depth-bias=2 ,"]);
    sandbox.refuses(&["maps", "scene.toml", "--method", "ray-traced"], &["draws no maps"]);
}
