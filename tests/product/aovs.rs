//! The albedo and normal layers of a beauty EXR.

use crate::compare::command;
use crate::sandbox::{Exr, FLOOR, NOON, Sandbox, assert_near};

/// A coloured floor whose edges cut pixels 3 and 12 in half.
fn scene() -> String {
    FLOOR.replace("color = 1", "color = [0.6, 0.4, 0.2]").replace("scale = 12", "scale = 2.25") + NOON
}

#[test]
fn the_layers_are_anti_aliased_and_change_nothing_else() {
    let sandbox = Sandbox::new();
    let (plain, mut layered) = (sandbox.render(&scene(), "--spp 8"), sandbox.render(&scene(), "--spp 8 --aovs"));
    for (names, value) in [
        (["albedo.R", "albedo.G", "albedo.B"], [0.6, 0.4, 0.2]),
        (["normal.X", "normal.Y", "normal.Z"], [0.0, 1.0, 0.0]),
    ] {
        let planes = names.map(|name| layered.channels.remove(name).unwrap());
        for (x, coverage) in [(8, 1.0), (3, 0.5), (0, 0.0)] {
            assert_near(planes.each_ref().map(|plane| plane[8 * 16 + x]), value.map(|it| it * coverage), 1e-3);
        }
    }
    assert!(layered == plain);
}

#[test]
fn the_layers_outlast_merge_resume_and_diff() {
    let sandbox = Sandbox::new();
    let whole = sandbox.render(&scene(), "--spp 16 --aovs");
    sandbox.ok(&command("render", "--spp 16 --shard 1/2 -o 1.exr"));
    sandbox.ok(&command("render", "--spp 16 --shard 2/2 -o 2.exr --aovs"));
    sandbox.ok(&["merge", "1.exr", "2.exr", "-o", "merged.exr"]);
    assert!(Exr::read(&sandbox.path("merged.exr")) == whole);
    assert!(!sandbox.ok(&["diff", "merged.exr", "out.exr"]).stderr.contains("layers"));
    let resumed = sandbox.render(&scene(), "--spp 32 --resume");
    assert!(["albedo.G", "normal.Y"].iter().all(|name| resumed.channels[*name] == whole.channels[*name]));
}

#[test]
fn only_the_references_beauty_exr_takes_them() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene());
    for flags in ["-o a.png", "-o a.exr --pass shadow", "-o a.exr --method opaque"] {
        sandbox.refuses(&command("render", &format!("--aovs {flags}")), &["--aovs", "beauty"]);
    }
}
