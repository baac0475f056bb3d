//! Ctrl-C, `--resume`, `--shard` and `merge`.

use crate::render::{attribute, penumbra};
use crate::sandbox::{Exr, Run, Sandbox};
use std::collections::BTreeMap;
use std::process::{Child, Stdio};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", penumbra());
    sandbox
}

fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}

#[track_caller]
fn render(sandbox: &Sandbox, output: &str, flags: &str) -> Run {
    sandbox.ok(&words(&format!("render scene.toml -o {output} {flags}")))
}

fn bytes(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    std::fs::read(sandbox.path(name)).unwrap()
}

/// Every bit of every channel, and the samples that the header claims.
fn bits(sandbox: &Sandbox, name: &str) -> (BTreeMap<String, Vec<u32>>, String) {
    let channels = Exr::read(&sandbox.path(name)).channels.into_iter();
    let channels = channels.map(|(name, samples)| (name, samples.into_iter().map(f32::to_bits).collect()));
    (channels.collect(), attribute(sandbox, name, "spp"))
}

/// A render that would take hours, once it has saved its first checkpoint.
pub fn start_endless(sandbox: &Sandbox, flags: &str) -> Child {
    let command = format!("render scene.toml -o out.exr --spp 16000000 --checkpoint 0 {flags}");
    let mut child = sandbox.command(&words(&command)).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.path("out.exr.checkpoint").exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child
}

pub fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

fn checkpoint_spp(sandbox: &Sandbox) -> u32 {
    attribute(sandbox, "out.exr.checkpoint", "spp").parse().unwrap()
}

#[cfg(unix)]
fn send_interrupt(child: &Child) {
    let kill = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[cfg(unix)]
fn interrupt(mut child: Child) {
    send_interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[track_caller]
fn assert_resumes_as_if_unbroken(sandbox: &Sandbox, flags: &str) {
    let done = checkpoint_spp(sandbox);
    let flags = format!("{flags} --spp {}", done + 515);
    assert!(render(sandbox, "out.exr", &format!("{flags} --resume")).stderr.contains(&format!("the {done} spp")));
    render(sandbox, "unbroken.exr", &flags);
    assert!(bits(sandbox, "out.exr") == bits(sandbox, "unbroken.exr"));
    assert!(!sandbox.path("out.exr.checkpoint").exists());
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_an_image_and_a_checkpoint() {
    let sandbox = sandbox();
    interrupt(start_endless(&sandbox, "--pass shadow --refresh 0"));
    let image = Exr::read(&sandbox.path("out.exr"));
    assert!(!sandbox.path("out.exr.progress.png").exists());
    assert!(image.pixel(0, 0) == [1.0; 3] && image.middle()[1] < 0.7);
    assert_resumes_as_if_unbroken(&sandbox, "--pass shadow");
}

#[test]
fn a_killed_render_resumes_to_the_same_bits() {
    let sandbox = sandbox();
    kill(start_endless(&sandbox, ""));
    sandbox.refuses(&words("render scene.toml -o out.exr --resume --seed 1"), &["out.exr.checkpoint", "seed is 0"]);
    sandbox.refuses(&words("render scene.toml -o out.exr --resume --size 8x8"), &["size is 16x16"]);
    assert_resumes_as_if_unbroken(&sandbox, "");
}

#[test]
fn a_checkpoint_or_shard_with_a_zeroed_block_is_damaged() {
    let sandbox = sandbox();
    kill(start_endless(&sandbox, "--size 32x32"));
    render(&sandbox, "1.exr", "--size 32x32 --spp 8 --shard 1/1");
    for (name, command) in [
        ("out.exr.checkpoint", "render scene.toml -o out.exr --resume --size 32x32"),
        ("1.exr", "merge 1.exr -o 2.exr"),
    ] {
        let whole = bytes(&sandbox, name);
        for (start, length) in [(whole.len() / 2, 4096), (whole.len() / 2 + 300, 600)] {
            let mut zeroed = whole.clone();
            zeroed[start..].iter_mut().take(length).for_each(|byte| *byte = 0);
            sandbox.write(name, zeroed);
            sandbox.refuses(&words(command), &[name, "damaged"]);
        }
    }
}

#[test]
fn a_checkpoint_that_cannot_be_written_is_one_warning() {
    let sandbox = sandbox();
    sandbox.write("out.exr.checkpoint/in-the-way", "");
    let run = render(&sandbox, "out.exr", "--spp 2048 --checkpoint 0");
    assert_eq!(run.stderr.matches("without a new checkpoint").count(), 1, "{run:?}");
    assert_eq!(attribute(&sandbox, "out.exr", "spp"), "2048");
}

#[test]
fn the_same_render_has_the_same_bytes() {
    let sandbox = sandbox();
    for flags in ["--spp 4", "--spp 4 --pass shadow --shard 1/2", "--pass shadow --method colored"] {
        render(&sandbox, "a.exr", flags);
        render(&sandbox, "b.exr", &format!("{flags} --threads 1"));
        assert!(bytes(&sandbox, "a.exr") == bytes(&sandbox, "b.exr"), "{flags}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_in_a_blessing_leaves_no_temporary_file() {
    let sandbox = sandbox();
    sandbox
        .write("suite.toml", "format = 1\n[[case]]\nname = 'a'\nscene = 'scene.toml'\nmethod = 'none'\nspp = 16000000");
    let temporary = sandbox.path("tmp");
    std::fs::create_dir(&temporary).unwrap();
    let mut child = sandbox.command(&words("check suite.toml --bless")).env("TMPDIR", &temporary).spawn().unwrap();
    while temporary.read_dir().unwrap().count() == 0 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    send_interrupt(&child);
    assert!(!child.wait().unwrap().success());
    assert_eq!((temporary.read_dir().unwrap().count(), sandbox.path("").read_dir().unwrap().count()), (0, 3));
}

#[test]
fn a_finished_render_takes_more_samples() {
    let sandbox = sandbox();
    let green = |name| Exr::read(&sandbox.path(name)).channels.remove("G").unwrap();
    let flags = "--pass shadow --size 48x48";
    render(&sandbox, "truth.exr", &format!("{flags} --spp 1024 --seed 9"));
    let error = || green("out.exr").iter().zip(green("truth.exr")).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    render(&sandbox, "out.exr", &format!("{flags} --spp 8"));
    let before = error();
    assert!(render(&sandbox, "out.exr", &format!("{flags} --spp 16 --resume")).stderr.contains("from the 8 spp"));
    assert_eq!(attribute(&sandbox, "out.exr", "spp"), "16");
    // Twice the independent samples halve the squared error; the same ones again would leave it.
    assert!((0.35..0.65).contains(&(error() / before)), "{}", error() / before);
    let stated = Exr::read(&sandbox.path("out.exr")).channels["stderr.G"].iter().map(|e| e * e).sum::<f32>();
    assert!((0.75..1.33).contains(&(stated / error())), "{}", stated / error());

    let first = green("out.exr");
    kill(start_endless(&sandbox, &format!("{flags} --resume")));
    render(&sandbox, "out.exr", &format!("{flags} --spp 16 --resume"));
    assert!(attribute(&sandbox, "out.exr", "spp").parse::<u32>().unwrap() >= 16 + 64 && green("out.exr") != first);
}

#[test]
fn shards_in_any_order_give_the_pixels_of_one_render() {
    let sandbox = sandbox();
    for (flags, count) in [("--spp 37", 3), ("--spp 37 --pass shadow", 4), ("--spp 3 --pass shadow", 5)] {
        let mut parts: Vec<_> = (1..=count).map(|number| format!("{number}.exr")).collect();
        for (number, part) in (1..).zip(&parts) {
            render(&sandbox, part, &format!("{flags} --shard {number}/{count}"));
        }
        render(&sandbox, "whole.exr", flags);
        parts.rotate_right(1);
        sandbox.ok(&words(&format!("merge {} -o merged.exr", parts.join(" "))));
        assert!(bits(&sandbox, "merged.exr") == bits(&sandbox, "whole.exr"), "{flags}");
    }
}

#[test]
fn a_wrong_shard_is_refused_by_name() {
    let sandbox = sandbox();
    render(&sandbox, "a.exr", "--spp 8 --shard 1/2");
    render(&sandbox, "b.exr", "--spp 8 --shard 2/2");
    let refuses = |parts: &str, says: &[&str]| sandbox.refuses(&words(&format!("merge {parts} -o out.exr")), says);
    refuses("a.exr", &["missing: 2/2"]);
    sandbox.write("twin.exr", bytes(&sandbox, "b.exr"));
    refuses("a.exr b.exr twin.exr", &["twin.exr", "2/2", "b.exr"]);
    sandbox.write("cut.exr", bytes(&sandbox, "b.exr").split_last_chunk::<40>().unwrap().0);
    refuses("a.exr cut.exr", &["cut.exr", "cut off"]);
    let strangers = [
        ("--spp 8 --shard 2/2 --seed 1", "seed"),
        ("--spp 9 --shard 2/2", "--spp"),
        ("--spp 8 --shard 2/3", "number of shards"),
        ("--spp 8 --shard 2/2 --pass shadow", "pass"),
        ("--spp 8 --shard 2/2 --size 8x8", "size"),
        ("--spp 8 --shard 2/2 --method reference:spectral=false", "method"),
        ("--spp 8", "not a shard"),
    ];
    for (flags, reason) in strangers {
        render(&sandbox, "stranger.exr", flags);
        refuses("a.exr stranger.exr", &["stranger.exr", reason]);
    }
    sandbox.write("scene.toml", penumbra().replace("= 30", "= 20"));
    render(&sandbox, "stranger.exr", "--spp 8 --shard 2/2");
    refuses("a.exr stranger.exr", &["stranger.exr", "scene"]);
    assert!(!sandbox.path("out.exr").exists());
}

#[cfg(unix)]
#[test]
fn an_interrupted_shard_is_refused() {
    let sandbox = sandbox();
    interrupt(start_endless(&sandbox, "--shard 1/1"));
    sandbox.refuses(&words("merge out.exr -o merged.exr"), &["out.exr", "cut off", "--resume"]);
}

#[test]
fn resuming_a_finished_shard_changes_nothing() {
    let sandbox = sandbox();
    render(&sandbox, "a.exr", "--spp 20 --shard 2/3 --resume");
    let before = bits(&sandbox, "a.exr");
    assert!(render(&sandbox, "a.exr", "--spp 20 --shard 2/3 --resume").stderr.contains("from the 8 spp"));
    assert!(bits(&sandbox, "a.exr") == before);
    sandbox.refuses(&words("render scene.toml -o a.exr --spp 20 --shard 1/3 --resume"), &["shard 2/3"]);
}
