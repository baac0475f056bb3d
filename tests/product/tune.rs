//! `tune`: the Pareto front within a budget.

use crate::compare::{AMBER, HALF, command, compare, methods, named, number, sheet};
use crate::gltf::model::Model;
use crate::sandbox::{FLOOR, NOON, Sandbox, shipped};
use serde_json::{Value, json};

const SMALL: &str = "--size 24x24 --spp 16";

fn tune(scene: &str, flags: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene);
    sandbox.ok(&command("tune", &format!("{SMALL} --json {flags}"))).json()
}

#[test]
fn answers_keep_to_the_budget_and_each_buys_less_error_with_more_memory() {
    let tuned = tune(&sheet(AMBER), "--max-memory 1MiB --max-taps 8 --max-rays 0 --max-passes 2");
    for cost in methods(&tuned).iter().map(|method| &method["cost"]) {
        assert!(number(&cost["bytes"]) <= 1_048_576.0 && number(&cost["taps_per_pixel"]) <= 8.0, "{cost}");
        assert!(number(&cost["rays_per_pixel"]) == 0.0 && number(&cost["passes"]) <= 2.0, "{cost}");
    }
    assert!(methods(&tuned).is_sorted_by(|a, b| {
        number(&a["cost"]["bytes"]) < number(&b["cost"]["bytes"]) && number(&a["error"]) > number(&b["error"])
    }));
    // Only a method with colour can come this close to a tinted shadow.
    assert!(number(&methods(&tuned).last().unwrap()["error"]) < 0.1, "{tuned}");
}

#[test]
fn the_printed_flags_give_the_same_scores_in_compare() {
    let (sandbox, views) = (Sandbox::new(), "--sun scene --sun 0.3,-1,0.2");
    sandbox.write("scene.toml", sheet(HALF));
    let table = sandbox.ok(&command("tune", &format!("{SMALL} {views} --max-memory 256KiB"))).stdout;
    let line = table.lines().rfind(|line| line.contains("--method")).unwrap();
    let (figures, name) = line.split_once("--method ").unwrap();
    let record = compare(&sandbox, &sheet(HALF), &format!("{SMALL} {views} --method {name}"));
    let scores = ["error", "worst_error"].map(|key| format!("{:.3}", number(&named(&record, name)[key])));
    assert_eq!(figures.split_whitespace().take(2).collect::<Vec<_>>(), scores);
}

#[test]
fn an_engine_s_answers_are_marked_stock_or_custom() {
    let tuned = tune(&sheet(AMBER), "--engine urp --max-memory 2MiB");
    let (stock, custom): (Vec<_>, Vec<_>) = methods(&tuned).iter().partition(|it| it["custom_code"][0].is_null());
    let least = |answers: &[&Value]| answers.iter().map(|it| number(&it["error"])).fold(f64::INFINITY, f64::min);
    assert!(methods(&tuned).iter().all(|it| it["name"].as_str().unwrap().starts_with("urp")));
    // URP has no setting that tints a shadow.
    assert!(least(&stock).is_finite() && least(&custom) < least(&stock) / 3.0, "{tuned}");
    assert!(custom.iter().all(|it| it["custom_code"].to_string().contains("glass=")), "{tuned}");
    assert_eq!(tuned["engine"]["name"], "urp");
}

#[test]
fn an_engine_s_methods_are_tried_on_the_class_that_the_rasteriser_draws() {
    let sandbox = Sandbox::new();
    let mut faded = Model::sheet(json!({"alphaMode": "BLEND"}));
    faded.attribute("COLOR_0", &[[0.0, 0.0, 0.0, 0.5]; 4]);
    sandbox.write("faded.glb", faded.glb());
    for (scene, class) in [
        // A cutoff does not make a material masked unless its alpha is below 1 somewhere.
        (sheet(&format!("{AMBER}\nalpha_cutoff = 0.5")), "glass="),
        (sheet(&format!("{AMBER}\nalpha = 0.9\nalpha_cutoff = 0.5")), "masked="),
        (format!("{FLOOR}{NOON}[[object]]\nmesh = 'faded.glb'"), "blended="),
    ] {
        sandbox.write("scene.toml", scene);
        let tuned = sandbox.ok(&command("tune", &format!("{SMALL} --json --engine urp --max-memory 512KiB"))).json();
        let best = methods(&tuned).iter().find(|method| method["rank"] == 1).unwrap();
        assert!(best["name"].as_str().unwrap().contains(class) && number(&best["error"]) < 0.15, "{class} {best}");
    }
}

#[test]
fn an_engine_is_tried_with_every_method_that_its_preset_can_pick() {
    let listing = Sandbox::new().ok(&["methods", "--json"]).json();
    let stand_ins: Vec<_> = listing["preset_options"][0]["values"].as_str().unwrap().split('|').collect();
    assert!(stand_ins.contains(&"fourier") && stand_ins.contains(&"deep"));
    assert_eq!(tune(&sheet(AMBER), "--engine urp --max-memory 128KiB")["methods_tried"], json!(stand_ins));
}

#[test]
fn a_target_sets_every_limit_and_a_flag_overrides_it() {
    let tuned = tune(&sheet(HALF), "--target mobile --max-memory 512KiB --max-shimmer 0.025");
    assert_eq!(tuned["limits"]["bytes"], 512 << 10);
    assert_eq!(tuned["limits"]["rays"], 0);
    assert!(methods(&tuned).iter().all(|method| number(&method["shimmer"]) <= 0.025), "{tuned}");
}

#[test]
fn an_impossible_budget_fails_and_a_malformed_one_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", sheet(HALF));
    let run = sandbox.run(&command("tune", "--max-memory 1B --spp 2"));
    assert!(run.status == 1 && run.stdout.contains("fits within 1 B"), "{run:?}");
    sandbox.refuses(&command("tune", "--max-memory 16"), &["16MiB"]);
    sandbox.refuses(&command("tune", "--engine godto"), &["godot"]);
}

#[test]
fn the_table_and_the_report_say_what_needs_custom_code() {
    let sandbox = Sandbox::new();
    compare(&sandbox, &sheet(AMBER), "--spp 2 --method urp --method urp:glass=colored");
    let page = sandbox.text("shadowref-out/report.html");
    assert!(page.contains("stock settings") && page.contains("code for glass"));
    let table = sandbox.ok(&command("tune", "--spp 4 --engine urp --max-memory 512KiB")).stdout;
    let rows: Vec<_> = table.lines().filter_map(|line| line.split_once("--method ")).collect();
    assert!(rows.iter().any(|(cells, _)| cells.contains("stock settings")), "{table}");
    assert!(rows.iter().all(|(_, method)| !method.contains(' ')), "a line ends in its flag: {table}");
}

#[test]
fn when_nothing_fits_the_broken_limit_and_the_nearest_miss_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", sheet(AMBER));
    let flags = format!("{SMALL} --engine urp --max-passes 0");
    let run = sandbox.run(&command("tune", &format!("{flags} --json")));
    let miss = &run.json()["nearest_miss"];
    assert_eq!((run.status, &miss["broken"]), (1, &json!([{"name": "passes", "value": 1.0, "limit": 0.0}])));
    let said = sandbox.run(&command("tune", &flags)).stdout;
    assert!(said.contains("--max-passes: it needs 1") && said.contains(miss["name"].as_str().unwrap()), "{said}");
}

#[test]
fn fewer_lamps_cast_when_all_do_not_fit() {
    let lamp = |(x, intensity)| format!("[[light]]\ntype = 'point'\nposition = [{x}, 3, 0]\nintensity = {intensity}\n");
    let lamps: String = [(-2, 1), (-1, 1), (0, 50), (1, 1), (2, 1)].map(lamp).concat();
    let scene = format!("{FLOOR}{lamps}[[object]]\nshape = 'quad'\nposition = [0, 1, 0]\n");
    let tuned = tune(&scene, "--max-passes 6 --max-rays 0 --max-memory 2MiB");
    let best = methods(&tuned).last().unwrap();
    assert!(best["name"].as_str().unwrap().contains("max_lamps=1") && number(&best["error"]) < 0.2, "{best}");
}

#[test]
fn winners_have_no_acne_and_do_not_paint_glass_on_what_is_above_it() {
    let scene = "format = 1\ncamera = { position = [0, 5, 5], look_at = [0, 0.5, 0] }\n\
        light = [{ type = 'sun', direction = [0.6, -1, 0.3] }]\n\
        material.amber = { transmission = 1, ior = 1, color = [0.8, 0.4, 0.1] }\n\
        object = [{ shape = 'quad', scale = 8 }, { shape = 'sphere', position = [-0.6, 1.8, -0.3] },\
        { shape = 'quad', material = 'amber', scale = 2.5, position = [0, 0.8, 0] }]";
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene);
    sandbox.ok(&command("render", "--size 96x64 --pass shadow --spp 16 -o truth.exr"));
    let flags = "--size 96x64 --spp 16 --reference truth.exr --max-rays 0 --max-memory 2MiB --out winners --json";
    let tuned = sandbox.ok(&command("tune", flags)).json();
    assert!(methods(&tuned).iter().all(|it| number(&it["artefacts"]["acne"]) <= 0.001), "{tuned}");
    let best = methods(&tuned).last().unwrap();
    assert!(number(&best["artefacts"]["tint"]) < 0.002, "{best}");
    assert!(sandbox.text("winners/report.html").contains(best["name"].as_str().unwrap()));
}

#[test]
fn a_small_leak_is_preferred_to_a_black_shadow_under_water() {
    let (sandbox, pool) = (Sandbox::new(), shipped("scenes/pool.toml"));
    let flags = "--size 160x90 --spp 16 --max-rays 0 --max-taps 2 --max-memory 12KiB --json".split(' ');
    let tuned = sandbox.ok(&["tune", pool.to_str().unwrap()].into_iter().chain(flags).collect::<Vec<_>>()).json();
    assert!(!methods(&tuned).last().unwrap()["name"].as_str().unwrap().starts_with("opaque"), "{tuned}");
    assert!(tuned["notes"].to_string().contains("visible leaks are listed"), "{tuned}");
}

#[test]
fn at_eye_height_the_winners_stay_put_as_the_camera_turns() {
    let scene = "format = 1\ncamera = { position = [0, 1.7, 5], look_at = [0, 0.5, 0], fov = 60 }\n\
        light = [{ type = 'sun', direction = [0.6, -1, 0.3] }]\n\
        object = [{ shape = 'quad', scale = 200 }, { shape = 'sphere', position = [-0.6, 1, 1] },\
        { shape = 'box', position = [1, 1, -3] }]";
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene);
    let tuned = sandbox.ok(&command("tune", "--size 96x64 --spp 16 --max-rays 0 --max-memory 2MiB --json")).json();
    assert!(methods(&tuned).iter().all(|it| it["name"].as_str().unwrap().contains("snap=true")), "{tuned}");
}
