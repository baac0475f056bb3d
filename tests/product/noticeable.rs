//! The scores for what a player would notice, and those that must hold indoors.

use crate::compare::{AMBER, command, compare, methods, named, number, sheet};
use crate::sandbox::{FLOOR, NOON, Sandbox};

#[test]
fn easy_umbra_dilutes_error_but_not_what_is_visible() {
    let pane =
        format!("[material.amber]\n{AMBER}\n[[object]]\nshape = 'quad'\nmaterial = 'amber'\nposition = [1, 1, 0]\n");
    let roof = "[[object]]\nshape = 'quad'\nscale = [4, 1, 8]\nposition = [-2, 1, 0]\n";
    let [open, roofed] = ["", roof].map(|roof| {
        let scene = format!("{FLOOR}{NOON}{pane}{roof}");
        compare(&Sandbox::new(), &scene, "--size 256x256 --spp 4 --method opaque")["methods"][0].clone()
    });
    // The roof makes the true shadow nine times as large.
    assert!((number(&open["error"]) / number(&roofed["error"]) - 9.0).abs() < 0.3, "{open} {roofed}");
    for score in [&open, &roofed] {
        // The pane has a sixteenth of the image, and FLIP's filters spread it by a few pixels.
        assert!((1.0..1.3).contains(&(16.0 * number(&score["visible"]))), "{score}");
    }
    assert!((number(&open["worst_flip"]) - number(&roofed["worst_flip"])).abs() < 1e-4);
}

#[test]
fn a_dither_shows_more_in_a_headset_than_on_a_phone() {
    let (sandbox, scene) = (Sandbox::new(), sheet("color = 0\nalpha = 0.5"));
    let [headset, monitor, phone, numeric] = ["headset", "monitor", "Phone", "95"].map(|display| {
        let flags = format!("--size 128x128 --spp 4 --method dither:resolution=96 --display {display}");
        compare(&sandbox, &scene, &flags)["methods"][0].clone()
    });
    assert!(number(&headset["visible"]) > number(&monitor["visible"]), "{headset} {monitor}");
    assert!(number(&monitor["visible"]) > number(&phone["visible"]), "{monitor} {phone}");
    assert_eq!((&phone, &headset["error"]), (&numeric, &phone["error"]));
    sandbox.refuses(&command("compare", "--display phnoe"), &["phone"]);
}

#[test]
fn methods_are_ranked_by_the_figure_asked_for() {
    for figure in ["visible", "worst_flip"] {
        let record = compare(&Sandbox::new(), &sheet(AMBER), &format!("--size 48x48 --spp 4 --rank-by {figure}"));
        assert!(methods(&record).iter().map(|method| number(&method[figure])).is_sorted(), "{record}");
        assert_eq!(record["metric"], figure);
    }
}

#[test]
fn stray_light_at_a_grazing_receiver_does_not_swamp_rmse() {
    // The sun meets the floor at a cosine of 0.001, and a translucent wall sends it hundreds of times as much.
    let scene = format!(
        "{FLOOR}[[light]]\ntype = 'sun'\ndirection = [1, -0.001, 0]\nangle = 0\n[material.paper]\ndiffuse_transmission = 1\n\
        [[object]]\nshape = 'quad'\nmaterial = 'paper'\nscale = 4\nrotate = [0, 0, 90]\nposition = [-2, 2, 0]\n"
    );
    let sandbox = Sandbox::new();
    assert!(sandbox.render(&scene, "--pass shadow --spp 64").middle()[1] > 50.0);
    let none = &compare(&sandbox, &scene, "--spp 64 --method none")["methods"][0];
    // The wall sends at most its albedo times half the sun's irradiance, which counts as if the cosine were 0.1.
    let most = 2.0 + 0.5 / 0.1 - 1.0;
    assert!(number(&none["rmse"]) < most && number(&none["max_abs"]) < 2.0 * most, "{none}");
}

#[test]
fn a_capture_s_score_does_not_move_with_spp_under_a_fixed_reference() {
    let scene = "format = 1\ncamera = { position = [0, 2, 4], look_at = [0, 0.3, 0], size = [48, 32] }\n\
        light = [{ type = 'point', position = [1, 3, 1], radius = 0.3 }]\n\
        object = [{ shape = 'quad', scale = 4 }, { shape = 'sphere', position = [0, 0.6, 0] }]";
    let sandbox = Sandbox::new();
    sandbox.render(scene, "--pass shadow --method opaque:resolution=32");
    sandbox.ok(&command("render", "--pass shadow --spp 64 -o truth.exr"));
    let [few, many] = [1, 64].map(|spp| {
        let flags = format!("--method none --image game=out.exr --reference truth.exr --spp {spp}");
        named(&compare(&sandbox, scene, &flags), "game").clone()
    });
    assert_eq!(few, many);
}
