//! The reference finds light that is hard to find, or says that it has not.

use crate::render::attribute;
use crate::sandbox::{Exr, FLOOR, NOON, Sandbox};

fn close_view(height: &str) -> String {
    FLOOR.replace("ortho_height = 4", &format!("ortho_height = {height}"))
}

fn sheet(name: &str, material: &str, height: f32, side: f32) -> String {
    format!(
        "[material.{name}]\n{material}\n[[object]]\nshape = 'quad'\nmaterial = '{name}'\nscale = {side}\nposition = [0, {height}, 0]\n"
    )
}

#[test]
fn a_millimetre_of_floor_takes_the_light_of_a_wide_awning() {
    // The form factor of a square of side 2h, from h under its middle.
    let form_factor = 2.0 * 2f32.sqrt() / std::f32::consts::PI * 0.5f32.sqrt().atan();
    let awning = sheet("awning", "color = 1\ndiffuse_transmission = 1", 3.0, 6.0);
    Sandbox::new()
        .render(&format!("{}{NOON}{awning}", close_view("0.001")), "--pass shadow --spp 256")
        .assert_mean([form_factor; 3]);
}

#[test]
fn a_millimetre_of_floor_takes_a_sun_of_any_width_through_a_wide_slab() {
    let slab = "[material.glass]\ntransmission = 1\nthin = false\n\
                [[object]]\nshape = 'box'\nmaterial = 'glass'\nscale = [200, 0.1, 200]\nposition = [0, 1, 0]\n";
    for angle in [0.0, 0.05, 0.53, 5.0] {
        let sun = NOON.replace("angle = 0", &format!("angle = {angle}"));
        let image = Sandbox::new().render(&format!("{}{sun}{slab}", close_view("0.001")), "--pass shadow --spp 1024");
        image.assert_mean([0.96 / 1.04; 3]);
    }
}

#[test]
fn umbra_finishes_at_once_even_beside_scattered_light() {
    let sandbox = Sandbox::new();
    let frosted = sheet("frosted", "transmission = 1\nroughness = 0.3", 3.0, 12.0);
    let lid = "[[object]]\nshape = 'box'\nscale = 0.2\n";
    for more in [String::new(), frosted] {
        sandbox.write("scene.toml", format!("{}{NOON}{lid}{more}", close_view("0.01")));
        let run = sandbox.ok(&["render", "scene.toml", "-o", "out.exr", "--pass", "shadow", "--noise", "0.01"]);
        assert!(!run.stderr.contains("converged"), "{run:?}");
        assert_eq!(
            (Exr::read(&sandbox.path("out.exr")).middle(), &*attribute(&sandbox, "out.exr", "spp")),
            ([0.0; 3], "16")
        );
    }
}

#[test]
fn every_command_warns_when_a_few_samples_carry_the_light() {
    let sandbox = Sandbox::new();
    // Light gets under the roof only through rare holes, each far smaller than a pixel's view of the sun.
    let hole = |x: u32, y: u32| image::Rgba([0, 0, 0, if x % 16 == 3 && y % 16 == 5 { 0 } else { 255 }]);
    image::RgbaImage::from_fn(512, 512, hole).save(sandbox.path("roof.png")).unwrap();
    let roof = sheet("roof", "texture = 'roof.png'\nalpha_cutoff = 0.5", 3.0, 12.0);
    sandbox.write("scene.toml", format!("{FLOOR}{}{roof}", NOON.replace("angle = 0", "angle = 20")));
    sandbox.write("suite.toml", "format = 1\n[[case]]\nname = 'a'\nscene = 'scene.toml'\nmethod = 'none'\n");
    for command in [
        "render scene.toml -o out.exr --pass shadow",
        "compare scene.toml -m none",
        "tune scene.toml --max-memory 64KiB",
        "figure scene.toml -m none -o out.png",
        "check suite.toml --bless",
        "check suite.toml",
    ] {
        let run = sandbox.ok(&format!("{command} --spp 8").split(' ').collect::<Vec<_>>());
        assert!(run.stderr.contains("has not converged at 8 spp"), "{command}: {run:?}");
    }
    // The noise is under 0.1 from the start.
    let run = sandbox.ok(&["render", "scene.toml", "-o", "out.exr", "--pass", "shadow", "--noise", "0.1"]);
    assert!(!run.stderr.contains("converged") && attribute(&sandbox, "out.exr", "spp") != "16", "{run:?}");
}

#[test]
fn photons_give_the_same_bits_on_any_threads_shards_and_back_end() {
    let sandbox = Sandbox::new();
    let objects = "material.milk = { transmission = 1, thin = false, scattering = [1, 2, 3], roughness = 0.1 }\n\
                   material.leaf = { diffuse_transmission = 0.5, alpha = 0.7, specular = 1, roughness = 0.5 }\n\
                   object = [{ shape = 'quad', scale = 9 }, { shape = 'box', material = 'milk', scale = 2 },\n\
                   { shape = 'sphere', material = 'leaf', position = [1, 2, 0] }]";
    let view = "camera = { position = [0, 4, 5], look_at = [0, 0, 0], fov = 40, size = [24, 16] }";
    sandbox.write("scene.toml", format!("format = 1\n{view}\n{objects}\n{NOON}"));
    let baseline = if cfg!(target_arch = "x86_64") { "sse2" } else { "" };
    for pass in ["beauty", "shadow"] {
        let render = |output: &str, flags: &str, backend: &str| {
            let command = format!("render scene.toml -q --pass {pass} --spp 16 -o {output} {flags}");
            let words: Vec<_> = command.split(' ').collect();
            assert!(sandbox.command(&words).env("SHADOWREF_SIMD", backend).output().unwrap().status.success());
        };
        render("whole.exr", "--threads 1", "");
        render("1.exr", "--threads 5 --shard 1/2", "");
        render("2.exr", "--threads 2 --shard 2/2", baseline);
        sandbox.refuses(&["merge", "1.exr", "2.exr", "-o", "2.exr"], &["not replaced"]);
        sandbox.ok(&["merge", "1.exr", "2.exr", "-o", "merged.exr"]);
        assert!(Exr::read(&sandbox.path("whole.exr")) == Exr::read(&sandbox.path("merged.exr")), "{pass}");
    }
    let output = |backend, word| sandbox.command(&[word]).env("SHADOWREF_SIMD", backend).output().unwrap();
    assert!(String::from_utf8_lossy(&output(baseline, "--version").stdout).contains(&format!("({baseline}")));
    assert_eq!(output("mmx", "methods").status.code(), Some(2));
}
