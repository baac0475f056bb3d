//! Where a stage's files are found, on disk and in a `.usdz`.

use super::usd::{RAISED, SQUARE, material, stage};
use super::{png, shadow};
use crate::sandbox::{Exr, Sandbox, assert_near};
use std::io::{Cursor, Write};

/// Moves the files `names` into an archive.
fn pack(sandbox: &Sandbox, archive: &str, names: &[&str]) {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        writer.start_file(*name, options).unwrap();
        writer.write_all(&std::fs::read(sandbox.path(name)).unwrap()).unwrap();
        std::fs::remove_file(sandbox.path(name)).unwrap();
    }
    sandbox.write(archive, writer.finish().unwrap().into_inner());
}

#[test]
fn a_texture_is_anchored_to_the_layer_that_names_it() {
    for texture in ["./tex/u.<UDIM>.png", "./tex/u.1001.png"] {
        let sandbox =
            stage("def \"b\" (references = @b/b.usda@</x>) {}\ndef \"c\" (references = @c [2]/c.usda@</x>) {}");
        let node = format!(
            "def Shader \"t\" {{\nuniform token info:id = \"UsdUVTexture\"\nasset inputs:file = @{texture}@\n}}"
        );
        let leaf = material("leaf", "float inputs:opacity.connect = </leaf/t.outputs:a>", &node).replace("</", "</x/");
        let mesh = format!("def Mesh \"m\" {{\n{SQUARE}\n{RAISED}\nrel material:binding = </x/leaf>\n}}");
        let names = ["a.usda", "b/b.usda", "b/tex/u.1001.png", "c [2]/c.usda", "c [2]/tex/u.1001.png"];
        for (at, alpha) in [(1, 51), (3, 153)] {
            sandbox.write(names[at], format!("#usda 1.0\ndef \"x\" {{\n{leaf}{mesh}\n}}"));
            png(&sandbox, names[at + 1], &[[0, 0, 0, alpha]]);
        }
        let check = |name| assert_near(shadow(&sandbox, name, "", "").pixel(5, 8), [0.8 * 0.4; 3], 0.005);
        check("a.usda");
        pack(&sandbox, "d [old]/tree [v2].usdz", &names);
        check("d [old]/tree [v2].usdz");
        sandbox.write("e.usda", "#usda 1.0\n(\nmetersPerUnit = 1\nsubLayers = [@d [old]/tree [v2].usdz@]\n)");
        check("e.usda");
    }
}

#[test]
fn a_dome_s_map_is_read_from_the_archive() {
    let camera = "def Camera \"c\" {\ndouble3 xformOp:translate = (0, 0, -9)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n}";
    let sandbox = stage(&format!(
        "def DomeLight \"d\" {{\nasset inputs:texture:file = @sky.hdr@\n}}\ndef Cube \"box\" {{}}\n{camera}"
    ));
    image::Rgb32FImage::from_pixel(2, 1, [0.25; 3].into()).save(sandbox.path("sky.hdr")).unwrap();
    pack(&sandbox, "a.usdz", &["a.usda", "sky.hdr"]);
    sandbox.ok(&["render", "a.usdz", "-o", "out.exr", "--size", "16x16", "--spp", "1"]);
    assert_near(Exr::read(&sandbox.path("out.exr")).pixel(8, 1), [0.25; 3], 0.005);
}
