//! `live=true` and `engines`, with shell scripts in place of engines. `validation/engines` runs the real ones.
#![cfg(unix)]

use crate::casters::{AMBER, BLACK, at_noon, sheet};
use crate::compare::{command, named, number};
use crate::sandbox::{Exr, Run, Sandbox, assert_near};
use serde_json::{Value, json};
use std::process::Command;
use std::time::{Duration, Instant};

/// Keeps the job, and hands over the stored captures.
const COPYING: &str = "cp \"$1\" job.json; cp \"$2\" given.glb; cp on.exr \"$3\"; cp off.exr \"$4\"; echo >> runs";
/// Leaves a grandchild behind that would outlive it.
const FORKING: &str = "sleep 600 & echo $! > pid.part; mv pid.part pid; dirname \"$1\" > folder";

/// A black sheet, and captures in which its shadow passes `passed` of the light.
fn stage(passed: f32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", at_noon(&[sheet(BLACK, 1.0)]));
    for (name, shadow) in [("on.exr", passed), ("off.exr", 1.0)] {
        let light = |x, y| if (4..12).contains(&x) && (4..12).contains(&y) { 3.0 * shadow } else { 3.0 };
        exr::prelude::write_rgb_file(sandbox.path(name), 16, 16, |x, y| [light(x, y); 3].into()).unwrap();
    }
    sandbox
}

/// A command for which `script` is the engines `mine` and `godot`.
fn hooked(sandbox: &Sandbox, script: &str, args: &[&str]) -> Command {
    sandbox.write("my engine.sh", script);
    let (mut command, hook) = (sandbox.command(args), "sh 'my engine.sh' {job} {scene} {shadowed} {unshadowed}");
    command.env("SHADOWREF_ENGINE_MINE", hook).env("SHADOWREF_ENGINE_GODOT", hook);
    command
}

fn render(sandbox: &Sandbox, script: &str, method: &str) -> Run {
    Run::of(hooked(sandbox, script, &command("render", &format!("--pass shadow -o out.exr --method {method}"))))
}

fn job(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.text("job.json")).unwrap()
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
fn assert_nothing_is_left(sandbox: &Sandbox) {
    let status = format!("/proc/{}/stat", sandbox.text("pid").trim());
    wait_until(|| std::fs::read_to_string(&status).ok().is_none_or(|stat| stat.contains(") Z")));
    wait_until(|| !std::path::Path::new(sandbox.text("folder").trim()).exists());
}

#[test]
fn a_hook_is_given_the_view_and_its_captures_are_divided() {
    let sandbox = stage(0.25);
    let run = render(&sandbox, COPYING, "mine:live=true,quality=High,taps=5");
    assert_eq!(run.status, 0, "{run:?}");
    let pass = Exr::read(&sandbox.path("out.exr"));
    assert_near(pass.middle(), [0.25; 3], 1e-6);
    assert_near(pass.pixel(0, 0), [1.0; 3], 1e-6);
    let job = job(&sandbox);
    assert_eq!([&job["width"], &job["height"], &job["camera"]["ortho_height"]], [&json!(16), &json!(16), &json!(4.0)]);
    assert_eq!([&job["lights"][0]["type"], &job["lights"][0]["direction"]], [&json!("sun"), &json!([0.0, -1.0, 0.0])]);
    assert_eq!([&job["options"]["quality"], &job["options"]["taps"]], [&json!("high"), &json!(5)]);
    // The rotated grid.
    assert_eq!(job["jitter"], json!([[-0.375, -0.125], [-0.125, 0.375], [0.125, -0.375], [0.375, 0.125]]));
    let glb = std::fs::read(sandbox.path("given.glb")).unwrap();
    let document: Value = serde_json::from_slice(&gltf::Glb::from_slice(&glb).unwrap().json).unwrap();
    let names: Vec<_> = document["nodes"].as_array().unwrap().iter().filter_map(|node| node["name"].as_str()).collect();
    assert_eq!(names, ["caster_0", "receiver_0", "caster_1"]);
}

#[test]
fn an_engine_is_given_its_presets_settings() {
    let sandbox = stage(0.0);
    sandbox.write("scene.toml", at_noon(&[sheet(AMBER, 1.0)]));
    assert_eq!(render(&sandbox, COPYING, "godot:live=true,cascades=2,bias=0.05").status, 0);
    // Godot's own defaults, but for the two that were given.
    let options = &job(&sandbox)["options"];
    let found = ["cascades", "splits", "distance", "bias", "normal_offset"].map(|key| &options[key]);
    assert_eq!(json!(found), json!([2, [0.1], 100, 0.05, null]));
}

#[test]
fn a_live_engine_is_taken_wherever_a_method_is() {
    let sandbox = stage(0.0);
    let ok = |args: &[&str]| {
        let run = Run::of(hooked(&sandbox, COPYING, args));
        assert_eq!(run.status, 0, "{run:?}");
        run
    };
    let record = ok(&command("compare", "-m mine:live=true -m urp --spp 4 --sun scene --sun 0,-1,0.001 --json")).json();
    assert!(number(&named(&record, "mine:live=true")["error"]) < 0.02, "{record}");
    assert_eq!(["mine:live=true", "urp"].map(|name| &named(&record, name)["basis"]), ["live", "from_source"]);
    assert_eq!(sandbox.text("runs").len(), 2);
    ok(&command("figure", "-m mine:live=true --spp 4 -o figure.svg"));
    assert_eq!(sandbox.text("runs").len(), 3);

    sandbox.write("suite.toml", "format = 1\n[[case]]\nname = 'a'\nscene = 'scene.toml'\nmethod = 'mine:live=true'\n");
    ok(&["check", "suite.toml", "--bless"]);
    ok(&["check", "suite.toml"]);
    std::fs::copy(sandbox.path("off.exr"), sandbox.path("on.exr")).unwrap();
    assert_eq!(Run::of(hooked(&sandbox, COPYING, &["check", "suite.toml"])).status, 1);
}

#[test]
fn a_crash_a_hang_and_a_missing_image_are_errors_that_leave_nothing_behind() {
    for (ending, said) in [
        ("echo out of memory >&2; exit 3", "out of memory"),
        ("kill -SEGV $$", "SIGSEGV"),
        ("wait", "timeout=SECONDS"),
        ("exit 0", "without writing the job's `shadowed` image"),
        ("echo junk > \"$3\"; echo junk > \"$4\"", "shadowed"),
    ] {
        let sandbox = stage(0.0);
        let timeout = if ending == "wait" { 2 } else { 60 };
        let run = render(&sandbox, &format!("{FORKING}; {ending}"), &format!("mine:live=true,timeout={timeout}"));
        assert!(run.status == 2 && run.stderr.contains(said) && !sandbox.path("out.exr").exists(), "{run:?}");
        assert_nothing_is_left(&sandbox);
    }
}

#[test]
fn an_engine_ends_when_we_are_killed() {
    let sandbox = stage(0.0);
    let args = command("render", "--pass shadow -o out.exr --method mine:live=true");
    let mut running = hooked(&sandbox, &format!("{FORKING}; touch began; wait"), &args).spawn().unwrap();
    wait_until(|| sandbox.path("began").exists());
    running.kill().unwrap();
    running.wait().unwrap();
    assert_nothing_is_left(&sandbox);
}

#[test]
fn a_missing_engine_says_how_to_install_it() {
    let sandbox = stage(0.0);
    let bare = |args: &[&str]| {
        let mut command = sandbox.command(args);
        command.env_clear().env("PATH", sandbox.path("")).env("SHADOWREF_ENGINES", sandbox.path(""));
        Run::of(command)
    };
    let run = bare(&command("render", "-o out.exr --method playcanvas:live=true"));
    assert!(run.status == 2 && run.stderr.contains("npm install") && run.stderr.contains("playcanvas@"), "{run:?}");
    let listed = bare(&["engines", "--json"]).json();
    let bevy = listed["engines"].as_array().unwrap().iter().find(|engine| engine["preset"] == "bevy").unwrap();
    assert!(bevy["found"] == false && bevy["install"].as_str().unwrap().contains("cargo install"), "{listed}");
    sandbox.ok(&["engines", "--write", "drivers"]);
    assert!(sandbox.path("drivers/bevy/Cargo.toml").exists() && sandbox.path("drivers/godot/capture.gd").exists());
}

#[test]
fn what_an_engine_cannot_do_is_refused() {
    let sandbox = stage(0.0);
    for (method, said) in [
        ("threejs:live=true,cascades=4", "no setting for cascades=4"),
        ("godot:live=true,glass=colored", "no setting for glass=colored"),
        ("babylon:live=true,depth_bias=2", "the engine's own units"),
        ("unreal:live=true", "SHADOWREF_ENGINE_UNREAL"),
        ("godot:live=true,timeout=soon", "seconds"),
        ("godot:live=yes", "live"),
    ] {
        sandbox.refuses(&command("render", &format!("-o out.exr --method {method}")), &[said]);
    }
}
