use super::{info, png, shadow};
use crate::sandbox::{Exr, FLOOR, NOON, Sandbox, assert_near};
use image::{Rgb32FImage, RgbaImage};

/// A square 2 m wide, over the columns and rows 4 to 11, whose coordinates run to `(u, v)`.
fn sheet(sandbox: &Sandbox, statements: &str, [u, v]: [u8; 2]) -> Exr {
    let corners = format!("v -1 1 1\nv 1 1 1\nv 1 1 -1\nv -1 1 -1\nvt 0 0\nvt {u} 0\nvt {u} {v}\nvt 0 {v}\n");
    sandbox.write("a.obj", format!("mtllib a.mtl\n{corners}usemtl a\nf 1/1 2/2 3/3 4/4\n"));
    sandbox.write("a.mtl", format!("newmtl a\n{statements}\n"));
    shadow(sandbox, "a.obj", "", "--spp 64")
}

fn pane(sandbox: &Sandbox, texture: &str) -> [f32; 3] {
    let pane = format!("[material.a]\ntransmission = 1\nior = 1\ntexture = '{texture}'\n");
    let object = "[[object]]\nshape = 'quad'\nmaterial = 'a'\nscale = 2\nposition = [0, 1, 0]";
    sandbox.render(&format!("{FLOOR}{NOON}{pane}{object}"), "--pass shadow").middle()
}

#[test]
fn floats_are_linear_and_sixteen_bits_are_kept() {
    let sandbox = Sandbox::new();
    for name in ["a.hdr", "a.exr", "a.tiff"] {
        Rgb32FImage::from_pixel(1, 1, [1.0 / 1024.0; 3].into()).save(sandbox.path(name)).unwrap();
        assert_near(pane(&sandbox, name), [1.0 / 1024.0; 3], 2e-6);
    }
    for name in ["b.png", "b.tif"] {
        image::ImageBuffer::from_pixel(1, 1, image::Rgb([100u16; 3])).save(sandbox.path(name)).unwrap();
        assert_near(pane(&sandbox, name), [100.0 / 65535.0 / 12.92; 3], 2e-6);
    }
}

#[test]
fn a_dds_keeps_its_one_bit_of_alpha() {
    // One BC1 block. With its first colour not above its second, the index 3 is transparent: the left half.
    let mut words = [0u32; 34];
    words[..8].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x8_1007, 4, 4, 8, 0, 0]);
    words[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DXT1")]);
    (words[27], words[33]) = (0x1000, 0x0f0f_0f0f);
    let (sandbox, bytes) = (Sandbox::new(), words.map(u32::to_le_bytes).concat());
    sandbox.write("a.dds", &bytes);
    let image = sheet(&sandbox, "map_Kd -clamp on a.dds", [1, 1]);
    assert_eq!([image.pixel(5, 8), image.pixel(10, 8)], [[1.0; 3], [0.0; 3]]);
    sandbox.write("a.dds", &bytes[..bytes.len() - 1]);
    sandbox.refuses(&["info", "a.obj"], &["a.dds", "cut off"]);
}

#[test]
fn udim_tiles_cover_their_own_squares() {
    let sandbox = Sandbox::new();
    for (tile, side, alpha) in [(1001, 8, 51), (1002, 16, 102), (1011, 16, 204)] {
        RgbaImage::from_pixel(side, side, [0, 0, 0, alpha].into())
            .save(sandbox.path(&format!("a.{tile}.png")))
            .unwrap();
    }
    let image = sheet(&sandbox, "map_Kd a.<UDIM>.png", [2, 2]);
    for ([x, y], passed) in [([5, 10], 0.8), ([10, 10], 0.6), ([5, 5], 0.2), ([10, 5], 0.0)] {
        assert_near(image.pixel(x, y), [passed; 3], 1e-3);
    }
}

#[test]
fn an_alpha_of_zero_everywhere_is_not_opacity() {
    let sandbox = Sandbox::new();
    png(&sandbox, "a.png", &[[200, 200, 200, 0]]);
    assert_eq!(sheet(&sandbox, "map_Kd a.png", [1, 1]).middle(), [0.0; 3]);
}

#[test]
fn a_bump_slot_holds_normals_or_heights() {
    let sandbox = Sandbox::new();
    png(&sandbox, "normal.png", &[[204, 128, 230, 255]]);
    // From black to white across the texture: a slope of 0.005, times 150.
    png(&sandbox, "height.png", &Vec::from_iter((0..=255).map(|code| [code, code, code, 255])));
    for (map, expected) in [("map_Bump normal.png", [0.6, 0.8, 0.0]), ("bump -bm 150 height.png", [-0.6, 0.8, 0.0])] {
        sheet(&sandbox, map, [1, 1]);
        let scene = sandbox.text("scene.toml").replacen("0.01", "5", 1);
        assert_near(sandbox.render(&scene, "--pass normal").pixel(8, 8), expected, 0.01);
    }
}

#[test]
fn bark_that_came_in_blended_is_warned_of() {
    let sandbox = Sandbox::new();
    for (name, is_warned) in [("Oak_Bark.001", true), ("veil", false)] {
        sandbox.write("a.mtl", format!("newmtl {name}\nd 0.6"));
        sandbox.write("a.obj", format!("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl {name}\nf 1 2 3"));
        assert_eq!(info(&sandbox, "a.obj", &[])["warnings"].to_string().contains("looks solid"), is_warned);
    }
}

#[test]
fn ordinary_faults_are_read_through() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -1.#IND00 1.#QNAN 1.#INF\nvn -nan(ind) nan(ind) 0\nf 1//1 2//1 3//1",
    );
    assert_eq!(info(&sandbox, "a.obj", &[])["triangles"], 1);
    Rgb32FImage::from_pixel(2, 1, [f32::INFINITY; 3].into()).save(sandbox.path("sky.exr")).unwrap();
    let scene = format!("{FLOOR}[sky]\nmap = 'sky.exr'\nintensity = {}", 1.0 / 65504.0).replace('\n', "\r");
    assert_near(sandbox.render(&scene, "--spp 256").middle(), [1.0; 3], 0.02);
}

/// A TIFF of one row of two pixels, with more `tags`.
fn tiff(tags: &[(u16, u32)], data: &[u8]) -> Vec<u8> {
    let mut tags = [tags, &[(256, 2), (257, 1), (273, 8), (278, 1), (279, data.len() as u32)]].concat();
    tags.sort();
    let entry = |&(tag, value): &(u16, u32)| [u32::from(tag) | 4 << 16, 1, value].map(u32::to_le_bytes).concat();
    let (directory, entries) = ((8 + data.len() as u32).to_le_bytes(), Vec::from_iter(tags.iter().flat_map(entry)));
    [b"II*\0", &directory[..], data, &[tags.len() as u8, 0], &entries, &[0; 4]].concat()
}

#[test]
fn a_grey_tiff_may_hold_floats_or_alpha_and_other_kinds_are_named() {
    let (sandbox, floats, alpha) =
        (Sandbox::new(), [(258, 32), (262, 1), (339, 3)], [(258, 8), (262, 1), (277, 2), (338, 2)]);
    // 0.25 is 0x3e800000. The predictor takes differences of its bytes, in planes.
    for (predictor, data) in [(1, [0, 0, 0x80, 0x3e, 0, 0, 0x80, 0x3e]), (3, [0x3e, 0, 0x42, 0, 0x80, 0, 0, 0])] {
        sandbox.write("a.tif", tiff(&[&floats[..], &[(317, predictor)]].concat(), &data));
        assert_near(pane(&sandbox, "a.tif"), [0.25; 3], 1e-4);
    }
    for (predictor, data) in [(1, [9, 102, 9, 102]), (2, [9, 102, 0, 0])] {
        sandbox.write("a.tif", tiff(&[&alpha[..], &[(317, predictor)]].concat(), &data));
        assert_near(sheet(&sandbox, "map_Kd a.tif", [1, 1]).middle(), [0.6; 3], 1e-3);
    }
    for (tags, word) in [([(258, 8), (262, 6), (277, 3)], "YCbCr"), ([(258, 8), (262, 1), (259, 50000)], "Zstandard")] {
        sandbox.write("a.tif", tiff(&tags, &[0; 6]));
        sandbox.refuses(&["info", "a.obj"], &["a.tif", word, "not supported"]);
    }
}

#[test]
fn a_typeless_dds_is_read() {
    // One block of `DXGI_FORMAT_BC3_TYPELESS`, all at its first alpha.
    let mut words = [0u32; 41];
    words[..8].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x8_1007, 4, 4, 16, 0, 0]);
    words[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DX10")]);
    words[27] = 0x1000;
    words[32..38].copy_from_slice(&[76, 3, 0, 1, 0, 102]);
    let sandbox = Sandbox::new();
    sandbox.write("a.dds", words.map(u32::to_le_bytes).concat());
    assert_near(sheet(&sandbox, "map_Kd a.dds", [1, 1]).middle(), [0.6; 3], 1e-3);
    words[32] = 24;
    sandbox.write("a.dds", words.map(u32::to_le_bytes).concat());
    sandbox.refuses(&["info", "a.obj"], &["format R10G10B10A2_UNorm is not supported"]);
}

#[test]
fn a_dds_of_bit_masks_is_read_by_them() {
    let sandbox = Sandbox::new();
    let write = |flags: u32, bits: u32, masks: [u32; 4], texel: u32| {
        let mut words = [0u32; 33];
        words[..8].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x100f, 1, 1, bits / 8, 0, 0]);
        words[19..27].copy_from_slice(&[[32, flags, 0, bits], masks].concat());
        (words[27], words[32]) = (0x1000, texel);
        sandbox.write("a.dds", &words.map(u32::to_le_bytes).concat()[..128 + bits as usize / 8]);
    };
    // X8R8G8B8, R5G6B5, L8 and L16. The code 188 is 0.5029 in sRGB.
    for (flags, bits, masks, texel, expected) in [
        (0x40, 32, [0xff_0000, 0xff00, 0xff, 0], 0xbc_bcbc, 0.5029),
        (0x40, 16, [0xf800, 0x7e0, 0x1f, 0], 0xffff, 1.0),
        (0x2_0000, 8, [0xff, 0, 0, 0], 188, 0.5029),
        (0x2_0000, 16, [0xffff, 0, 0, 0], 188 * 257, 0.5029),
    ] {
        write(flags, bits, masks, texel);
        assert_near(pane(&sandbox, "a.dds"), [expected; 3], 1e-3);
    }
    // A8, A8L8, and that as Pillow writes it.
    for (flags, bits, masks, texel) in [
        (0x2, 8, [0, 0, 0, 0xff], 102),
        (0x2_0001, 16, [0xff, 0, 0, 0xff00], 102 << 8),
        (0x2_0001, 16, [0xff, 0xff, 0xff, 0xff00_0000], 102 << 8),
    ] {
        write(flags, bits, masks, texel);
        assert_near(sheet(&sandbox, "map_Kd a.dds", [1, 1]).middle(), [0.6; 3], 1e-3);
    }
}

#[test]
fn a_ktx2_may_hold_a_vulkan_format_and_be_supercompressed() {
    let sandbox = Sandbox::new();
    let write = |format: u32, scheme: u32, level: &[u8]| {
        let (mut words, length) = ([0u32; 23], level.len() as u32);
        words[..9].copy_from_slice(&[format, 1, 1, 1, 0, 0, 1, 1, scheme]);
        words[17..].copy_from_slice(&[104, 0, length, 0, length, 0]);
        sandbox
            .write("a.ktx2", [b"\xabKTX 20\xbb\r\n\x1a\n", &words.map(u32::to_le_bytes).concat()[..], level].concat());
    };
    let (rgba, bc3) = ([9, 9, 9, 102], 102u128.to_le_bytes());
    // A Zstandard frame of one raw block.
    let zstd = [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, 4, 4 << 3 | 1, 0, 0][..], &rgba].concat();
    let zlib = miniz_oxide::deflate::compress_to_vec_zlib(&rgba, 6);
    for (format, scheme, level) in [(43, 0, &rgba[..]), (43, 2, &zstd), (43, 3, &zlib), (138, 0, &bc3)] {
        write(format, scheme, level);
        assert_near(sheet(&sandbox, "map_Kd a.ktx2", [1, 1]).middle(), [0.6; 3], 1e-3);
    }
    write(29, 0, &[188, 137, 99]);
    assert_near(pane(&sandbox, "a.ktx2"), [0.5029, 0.2502, 0.1248], 5e-3);
    for (format, level, word) in [(43, &rgba[..3], "too short"), (157, &bc3, "Vulkan format 157")] {
        write(format, 0, level);
        sandbox.refuses(&["info", "a.obj"], &["a.ktx2", word]);
    }
}

#[test]
fn a_jpeg_in_a_tiff_is_converted_from_ycbcr() {
    let (sandbox, mut jpeg) = (Sandbox::new(), Vec::new());
    let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 100);
    image::RgbImage::from_pixel(2, 1, [188, 137, 99].into()).write_with_encoder(encoder).unwrap();
    sandbox.write("a.tif", tiff(&[(258, 8), (259, 7), (262, 6), (277, 3)], &jpeg));
    assert_near(pane(&sandbox, "a.tif"), [0.5029, 0.2502, 0.1248], 0.01);
}
