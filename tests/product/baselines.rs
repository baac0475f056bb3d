//! Prefiltered shadow maps and contact shadows, with the artefacts that their papers describe.

use crate::casters::{BLACK, SLANTED, at_noon, from_above, shadow, sheet, thing};
use crate::compare::{compare, named};
use crate::sandbox::{FLOOR, Sandbox};

/// A map of 32 texels over 8 m, whose texels are the image's pixels.
const MAP: &str = "opaque:resolution=32,extent=8";

#[test]
fn each_prefilter_blurs_an_edge_by_its_kernel() {
    let scene = at_noon(&[sheet(BLACK, 3.0)]);
    for filter in ["vsm", "esm", "evsm", "msm"] {
        // The sheet begins between the columns 3 and 4, and a box of 5 texels makes a ramp over those from 2 to 5.
        let image = shadow(&scene, &format!("{MAP},filter={filter},kernel=5"));
        for (column, expected) in [(0, 1.0), (2, 0.8), (3, 0.6), (4, 0.4), (5, 0.2), (7, 0.0)] {
            let found = image.mean(column..column + 1, 7..9)[1];
            assert!((found - expected).abs() < 0.08, "{filter} has {found} in column {column}");
        }
    }
}

#[test]
fn a_variance_map_shows_a_hidden_edge_through_a_roof() {
    let roof = thing(BLACK, "shape = \"quad\"\nscale = 7\nposition = [0, 0.5, 0]");
    let scene = at_noon(&[roof, sheet(BLACK, 3.5)]);
    let brightest = |filter: &str| {
        let image = shadow(&scene, &format!("{MAP},filter={filter}"));
        (0..8).map(|column| image.pixel(column, 8)[1]).fold(0.0, f32::max)
    };
    // With a fifth of the filter on the upper sheet, the variance is 0.16 × 3², and the floor 1.1 m behind the mean.
    assert!((brightest("vsm") - 0.565).abs() < 0.03, "{}", brightest("vsm"));
    assert!(brightest("evsm") < 0.01 && brightest("msm") < 0.01 && brightest("pcf,depth_bias=0") == 0.0);
}

#[test]
fn a_prefiltered_map_costs_its_moments_and_two_blur_passes() {
    let methods = [("vsm", 8), ("esm", 4), ("evsm", 16), ("msm", 16)];
    let flags: String = methods.iter().map(|(filter, _)| format!("-m opaque:resolution=64,filter={filter} ")).collect();
    let record = compare(&Sandbox::new(), &at_noon(&[sheet(BLACK, 1.0)]), &format!("{flags} --spp 2"));
    for (filter, bytes) in methods {
        let cost = &named(&record, &format!("opaque:resolution=64,filter={filter}"))["cost"];
        assert_eq!([&cost["bytes"], &cost["passes"]], [64 * 64 * (2 + bytes), 3], "{filter}");
    }
}

#[test]
fn contact_shadows_restore_what_a_bias_detaches_but_only_from_what_is_in_view() {
    // A step 0.5 m high covers the left half of the view, and so shadows the next 0.25 m of floor: column 8.
    let step = "shape = \"box\"\nscale = [4, 0.5, 8]\nposition = [-2, 0.25, 0]";
    let passed = |object: &str, options: &str| {
        let scene = from_above(&format!("{FLOOR}{SLANTED}{}", thing(BLACK, object)));
        let image = shadow(&scene, &format!("opaque:resolution=64,depth_bias=30{options} --size 128x128"));
        [66..70, 74..120].map(|columns| image.mean(columns, 40..80)[1])
    };
    let contact = ",contact=1,contact_thickness=1";
    assert_eq!(passed(step, ""), [1.0, 1.0]);
    assert_eq!(passed(step, contact), [0.0, 1.0]);
    assert_eq!(passed(&format!("{step}\ncamera_visible = false"), contact), [1.0, 1.0]);
}
