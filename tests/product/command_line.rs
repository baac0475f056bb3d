//! What all commands share, and `new` and `completions`.

use crate::compare::sheet;
use crate::sandbox::{FLOOR, NOON, Sandbox, files_under, shipped};

fn commands(sandbox: &Sandbox) -> Vec<String> {
    let help = sandbox.ok(&["--help"]).stdout;
    let list = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let names = list.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

#[test]
fn every_command_has_an_example_and_completes() {
    let sandbox = Sandbox::new();
    let scripts = ["bash", "zsh", "fish", "PowerShell"].map(|shell| sandbox.ok(&["completions", shell]).stdout);
    assert!(commands(&sandbox).contains(&"render".to_owned()));
    for command in commands(&sandbox) {
        let help = sandbox.ok(&[&command, "--help"]).stdout;
        let examples = help.split_once("Example").unwrap_or_else(|| panic!("{command} has no example")).1;
        assert!(examples.contains(&format!("shadowref {command}")), "{help}");
        assert!(scripts.iter().all(|script| script.contains(&command)), "{command}");
    }
}

#[test]
fn a_closed_pipe_ends_calmly() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", FLOOR);
    for command in ["--help", "completions bash", "methods", "info scene.toml --json", "render scene.toml -o out.png"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut process = sandbox.command(&command.split(' ').collect::<Vec<_>>());
        let status = process.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_is_lost_on_a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = Sandbox::new().command(&["schema", "scene"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot print the result"));
}

#[test]
fn no_color_wins_over_forced_colour() {
    let coloured = |variables: &[(&str, &str)]| {
        let output = Sandbox::new().command(&["--help"]).env_clear().envs(variables.iter().copied()).output().unwrap();
        output.stdout.contains(&0x1b)
    };
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn quiet_leaves_only_the_result() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", FLOOR);
    let args = ["render", "scene.toml", "--spp", "1", "--resume", "-o", "out.png", "--quiet"];
    assert_ne!(sandbox.ok(&args[..7]).stderr, "");
    let run = sandbox.ok(&args);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("out.png: 16x16, 1 spp\n", ""));
}

#[test]
fn new_writes_every_shipped_scene_with_its_files() {
    let scenes = files_under(&shipped("scenes")).into_iter().filter(|path| path.parent() == Some(&shipped("scenes")));
    for path in scenes.filter(|path| path.extension().is_some_and(|end| end == "toml")) {
        let (sandbox, name) = (Sandbox::new(), path.file_stem().unwrap().to_str().unwrap());
        sandbox.ok(&["new", name]);
        let info = |scene: &str| sandbox.ok(&["info", scene]).stderr.lines().count();
        assert_eq!(sandbox.text(&format!("{name}.toml")), std::fs::read_to_string(&path).unwrap());
        assert_eq!(info(&format!("{name}.toml")), info(path.to_str().unwrap()), "no warning of a missing file");
    }
}

#[test]
fn new_writes_a_starter_that_renders_and_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["new", "art/v1.2"]);
    assert_eq!(sandbox.ok(&["render", "art/v1.2.toml", "-o", "out.png", "--size", "32x18", "--spp", "2"]).stderr, "");
    sandbox.write("mine.toml", "precious");
    sandbox.refuses(&["new", "mine.toml"], &["mine.toml", "already exists"]);
    sandbox.refuses(&["new", "mine", "--example", "startr"], &["starter"]);
    sandbox.refuses(&["new", "art/"], &["folder"]);
    assert_eq!(sandbox.text("mine.toml"), "precious");
}

#[test]
fn no_output_replaces_an_input() {
    let sandbox = Sandbox::new();
    for name in ["leaf.png", "shot.png"] {
        image::RgbImage::from_pixel(16, 16, image::Rgb([200; 3])).save(sandbox.path(name)).unwrap();
    }
    sandbox.write("gel.csv", "400,0.2\n700,0.8\n");
    sandbox.write("scene.toml", sheet("texture = 'leaf.png'\ncolor = { spectrum = 'gel.csv' }"));
    sandbox.write("suite.toml", "format = 1\n");
    let contents = || files_under(&sandbox.path("")).into_iter().map(|path| std::fs::read(path).unwrap());
    let before: Vec<_> = contents().collect();
    for command in [
        "render scene.toml -o leaf.png",
        "figure scene.toml -o new.png -o ./gel.csv",
        "figure scene.toml --image game=shot.png -o shot.png",
        "diff leaf.png shot.png --heatmap shot.png",
        "check suite.toml --junit suite.toml",
    ] {
        sandbox.refuses(&command.split(' ').collect::<Vec<_>>(), &["not replaced"]);
    }
    assert!(contents().eq(before));
}

#[test]
fn the_output_and_the_method_are_named_alike_in_every_command() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", format!("{FLOOR}{NOON}"));
    for (command, end) in [("render", ".png"), ("figure", ".md"), ("compare", ""), ("maps", "")] {
        for flag in ["-o", "--out", "--output"] {
            let name = format!("{command}{flag}{end}");
            sandbox.ok(&[command, "scene.toml", "-m", "opaque:resolution=16", "--spp", "2", flag, &name]);
            assert!(sandbox.path(&name).exists(), "{name}");
        }
    }
}

#[test]
fn the_command_that_new_suggests_keeps_the_name_one_word() {
    let note = Sandbox::new().ok(&["new", "a b&c"]).stderr;
    let words = shlex::split(note.split_once("next: ").unwrap().1).unwrap();
    assert_eq!(words, ["shadowref", "compare", "a b&c.toml", "--open"]);
}
