//! Scene files, spectra and OBJ models, from the file to the pixels.

use crate::sandbox::{FLOOR, NOON, Sandbox, assert_near, shipped};

const SHADOW: &str = "--pass shadow --spp 64";
const SHEET: &str = "mtllib sheet.mtl\nv -2 1 -2\nv -2 1 2\nv 2 1 2\nv 2 1 -2\nusemtl tinted \"pane\"\nf 1 2 3 4\n";

/// A folder that holds `sheet.obj`, a level sheet 1 m up, in the material whose statements are `entry`.
fn with_sheet(entry: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sheet.obj", SHEET);
    sandbox.write("sheet.mtl", format!("newmtl tinted \"pane\"\n{entry}\n"));
    sandbox
}

fn under_sheet(sandbox: &Sandbox, keys: &str) -> [f32; 3] {
    sandbox.render(&format!("{FLOOR}{NOON}[[object]]\nmesh = 'sheet.obj'\n{keys}\n"), SHADOW).middle()
}

/// The indented lines of a warning.
fn pasted(stderr: &str) -> String {
    stderr.lines().filter(|line| line.starts_with("    ")).collect::<Vec<_>>().join("\n")
}

#[test]
fn d_outranks_tr_and_a_lone_tr_is_transparency() {
    for (entry, passed) in [
        ("d 1\nTr 0", 0.0),
        ("Tr 0\nd 1", 0.0),
        ("d 0.75\nTr 0.5", 0.25),
        ("Tr 0.5\nd 0.75", 0.25),
        ("Tr 0.25", 0.25),
        ("Tr 1", 0.0),
    ] {
        let sandbox = with_sheet(&format!("Kd 0 0 0\n{entry}"));
        assert_near(under_sheet(&sandbox, ""), [passed; 3], 1e-4);
        assert_eq!(sandbox.ok(&["info", "sheet.obj"]).stderr.contains("warning"), entry == "Tr 1");
    }
}

#[test]
fn transparency_that_is_not_read_is_warned_of() {
    for form in ["Tf spectral", "Tf xyz", "map_Tr"] {
        let said = with_sheet(&format!("{form} 0.5")).ok(&["info", "sheet.obj"]).stderr;
        assert!(said.contains(&format!("has a `{form}`, which is not read")), "{said}");
    }
}

#[test]
fn the_override_that_a_warning_prints_makes_blending_into_glass() {
    let sandbox = with_sheet("Kd 0.8 0.4 0.1\nd 0.5");
    assert_near(under_sheet(&sandbox, ""), [0.5; 3], 1e-4);
    let line = pasted(&sandbox.ok(&["info", "scene.toml"]).stderr);
    assert_near(under_sheet(&sandbox, &line), [0.8, 0.4, 0.1].map(|tint| tint * 0.96 / 1.04), 0.005);

    sandbox.write("pasted.toml", pasted(&sandbox.ok(&["info", "sheet.obj"]).stderr));
    let info = sandbox.ok(&["info", "pasted.toml", "--json"]).json();
    assert_eq!(info["material_details"][0]["kind"], "pane");
    assert_eq!(info["warnings"], serde_json::json!([]));
}

#[test]
fn a_filter_passes_what_was_measured_as_a_pane_or_a_slab() {
    let sandbox = with_sheet("Kd 1 0 0\nd 0.3");
    sandbox.write("grey.csv", "nm;T (%)\n400;60,0\n700;60,0\n");
    let pane = "override.'tinted \"pane\"' = { filter = { spectrum = 'grey.csv' } }";
    assert_near(under_sheet(&sandbox, pane), [0.6; 3], 0.002);
    let slab = "[material.slab]\nthin = false\nfilter = { spectrum = 'grey.csv', thickness = 0.1 }\n\
                [[object]]\nshape = 'box'\nmaterial = 'slab'\nscale = [3, 0.1, 3]\nposition = [0, 1, 0]\n";
    assert_near(sandbox.render(&format!("{FLOOR}{NOON}{slab}"), "--pass shadow --spp 2048").middle(), [0.6; 3], 0.015);
}

#[test]
fn a_bom_crlf_blank_rows_or_utf_16_give_the_same_pixels() {
    let scene = format!("{FLOOR}{NOON}[material.gel]\nfilter.spectrum = 'gel.csv'\n[[object]]\nmesh = 'sheet.obj'\n")
        + "[[object]]\nshape = 'quad'\nmaterial = 'gel'\nposition = [0, 2, 0]\n";
    let files = [
        ("scene.toml", scene.as_str()),
        ("gel.csv", "400,0.1\n550,0.8\n700,0.3\n"),
        ("sheet.obj", "v -1 1 -1\nv -1 1 1\nv 1 1 1\nmtllib sheet.mtl\nusemtl veil\nf 1 2 3\n"),
        ("sheet.mtl", "newmtl veil\nKd 0\nd 0.5\n"),
    ];
    let savers: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\n{}", text.replace('\n', "\n \n\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let images = savers.map(|save| {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, text)| sandbox.write(name, save(text)));
        sandbox.ok(&["render", "scene.toml", "-o", "out.exr", "--pass", "shadow", "--spp", "4"]);
        crate::sandbox::Exr::read(&sandbox.path("out.exr"))
    });
    assert_near(images[0].pixel(5, 10), [0.5; 3], 1e-4);
    assert!(images.iter().all(|image| *image == images[0]));
}

#[test]
fn a_density_grid_multiplies_absorption_along_its_own_axes() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.npy", std::fs::read(shipped("tests/fixtures/density.npy")).unwrap());
    let smoke = "[material.smoke]\ntransmission = 1\nthin = false\nior = 1\nattenuation_color = 0.5\n\
                 attenuation_distance = 100\ndensity.file = 'grid.npy'\n\
                 [[object]]\nshape = 'box'\nmaterial = 'smoke'\nscale = [4, 1, 4]\nposition = [0, 1, 0]\n";
    let image = sandbox.render(&format!("{FLOOR}{NOON}{smoke}"), "--pass shadow --spp 512");
    // The grid holds 100 x + 10 y + z, so the mean over y and z is 11.5 on the left and 111.5 on the right.
    assert_near(image.mean(0..4, 0..16), [0.5f32.powf(0.115); 3], 0.01);
    assert_near(image.mean(12..16, 0..16), [0.5f32.powf(1.115); 3], 0.01);
}

#[test]
fn a_flat_bare_model_shows_its_shadow_inside_the_frame() {
    let sandbox = with_sheet("Kd 0\nd 0.25");
    sandbox.ok(&["render", "sheet.obj", "-o", "out.exr", "--pass", "shadow", "--spp", "4", "--size", "64x48"]);
    let red = &crate::sandbox::Exr::read(&sandbox.path("out.exr")).channels["R"];
    assert!(red.iter().filter(|value| (*value - 0.75).abs() < 1e-3).count() > red.len() / 10);
    let on_border = |index: usize| matches!(index % 64, 0 | 63) || matches!(index / 64, 0 | 47);
    assert!(red.iter().enumerate().all(|(index, value)| !on_border(index) || *value == 1.0));
}

#[test]
fn bad_input_names_its_own_file_and_line_and_leaves_earlier_output() {
    let sandbox = with_sheet("Kd 1 0");
    sandbox.write("out.exr", "earlier");
    sandbox.write("gel.csv", "400,0.1\n550,x\n700,0.3\n");
    for (text, words) in [
        ("[[object]]\nmesh = 'sheet.obj'", ["sheet.mtl:2", "Kd 1 0"]),
        ("material.a.color.spectrum = 'gel.csv'", ["gel.csv:2", "550,x"]),
        ("[sky]\nintensty = 1", ["scene.toml:3", "did you mean `intensity`?"]),
        ("[[object]]\nmesh = 'scene.toml'", ["scene.toml", "not a model"]),
        ("[[object]]\nshape = 'box'\nscale = 1e9\nposition = [1e9, 0, 0]", ["scene.toml", "limit"]),
        ("", ["scene.toml", "nothing to render"]),
    ] {
        sandbox.write("scene.toml", format!("format = 1\n{text}\n"));
        sandbox.refuses(&["render", "scene.toml", "-o", "out.exr"], &words);
    }
    std::fs::File::create(sandbox.path("huge.obj")).unwrap().set_len((1 << 30) + 1).unwrap();
    sandbox.refuses(&["render", "huge.obj", "-o", "out.exr"], &["huge.obj", "limit"]);
    assert_eq!(sandbox.text("out.exr"), "earlier");
}
