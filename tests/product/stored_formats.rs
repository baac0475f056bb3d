//! Files that an earlier release wrote still open. See `tests/fixtures/stored/README.md`.

use crate::lattice::lattice;
use crate::render::attribute;
use crate::sandbox::{Exr, Run, Sandbox, assert_near, files_under};

const FOLDER: &str = "tests/fixtures/stored";
const TINT: [f32; 3] = [0.8, 0.4, 0.2];

fn samples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_shipped(FOLDER);
    sandbox
}

/// The scenes in `models`, and the stems of their samples.
const MODELS: [(&str, &str); 3] = [("medium.obj", "medium"), ("large.toml", "large"), ("card.gltf", "card")];

fn samples_with_models() -> Sandbox {
    let sandbox = samples();
    sandbox.write(&format!("{FOLDER}/models/medium.obj"), lattice(100));
    sandbox.write(&format!("{FOLDER}/models/large.obj"), lattice(200));
    sandbox
}

/// `@` stands for the folder of samples.
#[track_caller]
fn run(sandbox: &Sandbox, command: &str) -> Run {
    sandbox.ok(&command.replace('@', FOLDER).split(' ').collect::<Vec<_>>())
}

fn mean(sandbox: &Sandbox, name: &str) -> [f32; 3] {
    Exr::read(&sandbox.path(&name.replace('@', FOLDER))).mean(0..4, 0..4)
}

#[test]
fn a_blessed_suite_passes() {
    let checked = run(&samples(), "check @/suite.toml");
    assert!(checked.stdout.contains("3 passed") && checked.stderr.contains("--bless"), "{checked:?}");
}

#[test]
fn a_preset_that_was_corrected_since_it_was_blessed_passes_with_a_warning() {
    let sandbox = samples();
    assert!(run(&sandbox, "check @/presets/suite.toml").stderr.contains("corrected its preset"));
    run(&sandbox, "check @/presets/suite.toml --bless");
    assert!(!run(&sandbox, "check @/presets/suite.toml").stderr.contains("corrected"));
}

#[test]
fn a_suite_of_large_and_textured_models_passes_until_they_are_edited() {
    let sandbox = samples_with_models();
    let checked = run(&sandbox, "check @/models/suite.toml");
    // The card's lamp has a range, which the release that blessed it ignored.
    assert!(checked.stdout.contains("3 passed") && checked.stderr.contains("card: renewed"), "{checked:?}");
    assert_eq!(checked.stderr.matches("renewed").count(), 1);
    for (name, from, to) in [("medium.obj", "v 2.000000", "v 2.000001"), ("card.gltf", "[0.5, 1.5", "[0.6, 1.5")] {
        let name = format!("{FOLDER}/models/{name}");
        sandbox.write(&name, sandbox.text(&name).replacen(from, to, 1));
    }
    let checked = sandbox.run(&["check", &format!("{FOLDER}/models/suite.toml")]);
    assert_eq!((checked.status, checked.stdout.matches("stale: its scene").count()), (1, 2), "{checked:?}");
}

#[test]
fn blessing_again_upgrades_the_hash_and_renews_the_reference() {
    let sandbox = samples();
    run(&sandbox, "check @/suite.toml --bless");
    assert_eq!(attribute(&sandbox, &format!("{FOLDER}/colored.blessed.exr"), "scene_hash_version"), "2");
    let mut references = files_under(&sandbox.path(FOLDER));
    references
        .retain(|path| path.parent() == Some(&sandbox.path(FOLDER)) && path.to_string_lossy().contains(".reference."));
    assert_eq!(references.len(), 1);
    assert_eq!(attribute(&sandbox, references[0].to_str().unwrap(), "integrator_revision"), "2");
    // The third case is given its reference, which is not the suite's to renew.
    let stderr = run(&sandbox, "check @/suite.toml").stderr;
    assert!(stderr.matches("integrator revision").count() == 1 && stderr.contains("captured:"), "{stderr}");
}

#[test]
fn batches_of_two_integrator_revisions_are_not_mixed_silently() {
    let sandbox = samples_with_models();
    let old = run(&sandbox, "compare @/pane.toml --reference @/finished.exr --method none");
    assert!(old.stderr.contains("is from integrator revision 1") && old.stderr.contains("render it again"), "{old:?}");
    run(&sandbox, "render @/models/medium.obj --size 4x4 --pass shadow --spp 16 --shard 2/2 -o new2.exr");
    for command in [
        "merge @/models/medium.part1.exr new2.exr -o merged.exr",
        "compare @/models/medium.obj --size 4x4 --reference merged.exr --method none",
        "render @/pane.toml -o @/finished.exr --pass shadow --resume --spp 64",
    ] {
        assert!(run(&sandbox, command).stderr.contains("mixes batches of integrator revisions 1 and 2"), "{command}");
    }
}

#[test]
fn shards_and_checkpoints_of_large_and_textured_models_are_taken_up() {
    let sandbox = samples_with_models();
    for (scene, stem) in MODELS {
        let (scene, stem) = (format!("@/models/{scene} --size 4x4"), format!("{FOLDER}/models/{stem}"));
        run(&sandbox, &format!("merge {stem}.part1.exr {stem}.part2.exr -o merged.exr"));
        let compared = run(&sandbox, &format!("compare {scene} --reference merged.exr --method none"));
        assert_eq!(compared.stderr.contains("ignored something"), scene.contains("card"), "{compared:?}");
        // Resuming gives one shard a hash of the newer version.
        run(&sandbox, &format!("render {scene} --pass shadow --spp 16 --shard 2/2 --resume -o {stem}.part2.exr"));
        run(&sandbox, &format!("merge {stem}.part1.exr {stem}.part2.exr -o mixed.exr"));
        assert_eq!(Exr::read(&sandbox.path("mixed.exr")), Exr::read(&sandbox.path("merged.exr")));

        let done: u32 = attribute(&sandbox, &format!("{stem}.stopped.exr.checkpoint"), "spp").parse().unwrap();
        let resumed = run(&sandbox, &format!("render {scene} -o {stem}.stopped.exr --resume --spp {}", done + 64));
        assert!(resumed.stderr.contains(&format!("from the {done} spp")));
    }
}

#[test]
fn shards_merge() {
    let sandbox = samples();
    run(&sandbox, "merge @/part2.exr @/part1.exr -o merged.exr");
    assert_eq!(Exr::read(&sandbox.path("merged.exr")), Exr::read(&sandbox.path(&format!("{FOLDER}/finished.exr"))));
}

#[test]
fn a_checkpoint_resumes() {
    let sandbox = samples();
    let done: u32 = attribute(&sandbox, &format!("{FOLDER}/stopped.exr.checkpoint"), "spp").parse().unwrap();
    let resumed = run(&sandbox, &format!("render @/pane.toml -o @/stopped.exr --resume --spp {}", done + 64));
    assert!(resumed.stderr.contains(&format!("from the {done} spp")));
    assert_near(mean(&sandbox, "@/stopped.exr"), TINT, 0.01);
}

#[test]
fn a_finished_image_takes_more_samples() {
    let sandbox = samples();
    let resumed = run(&sandbox, "render @/pane.toml -o @/finished.exr --pass shadow --resume --spp 64");
    assert!(resumed.stderr.contains("from the 16 spp"));
    assert_near(mean(&sandbox, "@/finished.exr"), TINT, 0.01);
}

#[test]
fn a_scene_keeps_its_hash_and_each_of_its_values_counts() {
    let sandbox = samples();
    let hash = |scene: &str| {
        sandbox.write(&format!("{FOLDER}/edited.toml"), scene);
        run(&sandbox, "render @/edited.toml -o out.exr --shard 2/2 --spp 1");
        ["scene_hash_v1", "scene_hash"].map(|name| attribute(&sandbox, "out.exr", name))
    };
    let stored = ["varied", "varied-v2"].map(|name| attribute(&sandbox, &format!("{FOLDER}/{name}.exr"), "scene_hash"));
    let scene = sandbox.text(&format!("{FOLDER}/varied.toml"));
    assert_eq!(hash(&scene), stored);
    let edits = [
        ("#80a0ff", "#80a1ff"),
        ("5000", "5001"),
        ("radius = 0.1", "radius = 0.2"),
        ("outer_angle = 30", "outer_angle = 31"),
        ("size = [1, 2]", "size = [2, 1]"),
        ("alpha_cutoff = 0.5", "alpha_cutoff = 0.4"),
        ("[700, 0.8]", "[700, 0.801]"),
        ("abbe = 30", "abbe = 31"),
        ("noise = 2", "noise = 2, seed = 1"),
        ("camera_visible", "cast_shadows"),
        ("priority = 1", "priority = 2"),
        ("leaf.png", "other.png"),
        ("sheet.obj", "other.obj"),
    ];
    let mut leaf = image::open(sandbox.path(&format!("{FOLDER}/leaf.png"))).unwrap().to_rgba8();
    leaf.get_pixel_mut(1, 1)[3] -= 1;
    leaf.save(sandbox.path(&format!("{FOLDER}/other.png"))).unwrap();
    let sheet = sandbox.text(&format!("{FOLDER}/sheet.obj"));
    sandbox.write(&format!("{FOLDER}/other.obj"), sheet.replace("v 1 0 0", "v 1.000001 0 0"));
    for (from, to) in edits {
        assert!(hash(&scene.replace(from, to)).iter().all(|hash| !stored.contains(hash)), "{to}");
    }
}

#[test]
fn a_later_format_is_refused() {
    let sandbox = samples();
    let name = format!("{FOLDER}/part1.exr");
    let mut bytes = std::fs::read(sandbox.path(&name)).unwrap();
    let attribute = b"shadowref.format\0string\0\x01\0\0\0";
    let at = bytes.windows(attribute.len()).position(|window| window == attribute).unwrap();
    bytes[at + attribute.len()] = b'9';
    sandbox.write(&name, bytes);
    sandbox.refuses(&["merge", &name, "-o", "out.exr"], &["format 9", "update"]);
}
