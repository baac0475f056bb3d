//! `diff`, and through it the image files that users bring.

use crate::sandbox::Sandbox;
use exr::meta::attribute::Chromaticities;
use exr::prelude::*;
use image::{GrayImage, ImageBuffer, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::Value;

type Flat = Image<Layer<AnyChannels<FlatSamples>>>;

/// An EXR with the `channels`, whose samples `paint(x, y, channel)` gives.
fn exr(size: (usize, usize), channels: &[&str], paint: impl Fn(usize, usize, usize) -> f32) -> Flat {
    let channel = |(index, name): (usize, &&str)| {
        let samples = (0..size.0 * size.1).map(|at| paint(at % size.0, at / size.0, index));
        AnyChannel::new(*name, FlatSamples::F32(samples.collect()))
    };
    let channels = AnyChannels::sort(channels.iter().enumerate().map(channel).collect());
    Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels)
}

const RGB: &[&str] = &["R", "G", "B"];

/// Values that a half holds exactly.
fn ramp(x: usize, y: usize, channel: usize) -> f32 {
    (x + 2 * y + 3 * channel) as f32 / 16.0 - 0.25
}

impl Sandbox {
    fn save_exr(&self, name: &str, image: &Flat) {
        image.write().non_parallel().to_file(self.path(name)).unwrap();
    }

    #[track_caller]
    fn diff(&self, reference: &str, test: &str) -> Value {
        self.ok(&["diff", reference, test, "--json"]).json()
    }

    #[track_caller]
    fn largest_difference(&self, reference: &str, test: &str) -> f64 {
        self.diff(reference, test)["max_abs"].as_f64().unwrap()
    }
}

#[test]
fn a_mostly_black_exr_is_scored() {
    let sandbox = Sandbox::new();
    for (name, white) in [("a.exr", 1.0), ("b.exr", 0.5)] {
        sandbox.save_exr(name, &exr((50, 40), RGB, |x, _, _| if x < 30 { 0.0 } else { white }));
    }
    let result = sandbox.diff("a.exr", "b.exr");
    // NVIDIA's flip-evaluator 1.7 gives this.
    assert!((result["flip"].as_f64().unwrap() - 0.120_609).abs() < 5e-5, "{result}");
    assert!((result["rmse"].as_f64().unwrap() - 0.1f64.sqrt()).abs() < 1e-9, "{result}");
    assert!((result["psnr"].as_f64().unwrap() - 10.0).abs() < 1e-6, "{result}");
}

#[test]
fn black_matches_itself_and_not_white() {
    let sandbox = Sandbox::new();
    for (name, value) in [("black", 0), ("white", 255)] {
        sandbox.save_exr(&format!("{name}.exr"), &exr((24, 16), RGB, |_, _, _| f32::from(value) / 255.0));
        GrayImage::from_pixel(24, 16, Luma([value])).save(sandbox.path(&format!("{name}.png"))).unwrap();
    }
    for (black, white) in [("black.exr", "white.exr"), ("black.png", "white.png"), ("black.exr", "white.png")] {
        assert_eq!(sandbox.diff(black, black)["flip"], 0.0);
        sandbox.ok(&["diff", black, black, "--max-flip", "0"]);
        let run = sandbox.run(&["diff", black, white, "--max-flip", "0.05"]);
        assert!(run.status == 1 && run.stdout.contains("FAILED"), "{run:?}");
    }
    for limit in ["NaN", "-1", "5"] {
        sandbox.refuses(&["diff", "black.png", "white.png", "--max-flip", limit], &["from 0 to 1"]);
    }
}

#[test]
fn the_heat_map_and_the_worst_patch_show_where() {
    let sandbox = Sandbox::new();
    let mut pixels = RgbImage::from_pixel(96, 64, Rgb([200; 3]));
    pixels.save(sandbox.path("a.png")).unwrap();
    image::imageops::replace(&mut pixels, &RgbImage::new(16, 16), 60, 30);
    pixels.save(sandbox.path("b.png")).unwrap();
    let patch = &sandbox.ok(&["diff", "a.png", "b.png", "--heatmap", "heat.png", "--json"]).json()["worst_patch"];
    assert_eq!([&patch["x"], &patch["y"]], [60, 30]);
    let heat = image::open(sandbox.path("heat.png")).unwrap().into_luma8();
    assert!(heat[(68, 38)][0] > 200 && heat[(5, 5)][0] < 12);
    sandbox.refuses(&["diff", "a.png", "b.png", "--heatmap", "heat.txt"], &["heat.txt", ".png"]);
}

#[test]
fn every_kind_of_low_range_file_gives_its_codes() {
    let sandbox = Sandbox::new();
    let code = |x: u32, y: u32| (x * 4 + y * 3) as u8;
    RgbImage::from_fn(32, 24, |x, y| Rgb([code(x, y); 3])).save(sandbox.path("rgb.png")).unwrap();
    for name in ["grey.png", "grey.jpg", "GREY.TGA"] {
        GrayImage::from_fn(32, 24, |x, y| Luma([code(x, y)])).save(sandbox.path(name)).unwrap();
    }
    RgbaImage::from_fn(32, 24, |x, y| Rgba([code(x, y); 4])).save(sandbox.path("alpha.png")).unwrap();
    ImageBuffer::from_fn(32, 24, |x, y| Rgb([u16::from(code(x, y)) * 257 + 50; 3]))
        .save(sandbox.path("16.png"))
        .unwrap();
    std::fs::copy(sandbox.path("grey.png"), sandbox.path("misnamed.exr")).unwrap();

    for name in ["grey.png", "GREY.TGA", "alpha.png", "misnamed.exr"] {
        assert_eq!(sandbox.largest_difference("rgb.png", name), 0.0, "{name}");
    }
    assert!((sandbox.largest_difference("rgb.png", "16.png") - 50.0 / 65535.0).abs() < 2e-6);
    assert!(sandbox.largest_difference("rgb.png", "grey.jpg") < 4.0 / 255.0);
    assert!(sandbox.ok(&["diff", "rgb.png", "alpha.png"]).stderr.contains("alpha"));
}

#[test]
fn radiance_files_are_linear() {
    let sandbox = Sandbox::new();
    // A mantissa of 128 under the exponent 131 is 4.
    sandbox.write("sky.hdr", [&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n"[..], &[128, 64, 32, 131]].concat());
    sandbox.save_exr("sky.exr", &exr((1, 1), RGB, |_, _, channel| [4.0, 2.0, 1.0][channel]));
    let result = sandbox.diff("sky.exr", "sky.hdr");
    assert!(result["range"] == "hdr" && result["max_abs"] == 0.0, "{result}");
}

#[test]
fn halves_tiles_layers_and_luminance_give_the_same_pixels() {
    let sandbox = Sandbox::new();
    sandbox.save_exr("plain.exr", &exr((37, 21), RGB, ramp));
    let mut tiled = exr((37, 21), RGB, ramp);
    tiled.layer_data.encoding = Encoding { blocks: Blocks::Tiles(Vec2(16, 8)), ..Encoding::SMALL_FAST_LOSSLESS };
    let green = &mut tiled.layer_data.channel_data.list[1].sample_data;
    *green = FlatSamples::F16(green.values_as_f32().map(f16::from_f32).collect());
    sandbox.save_exr("tiled.exr", &tiled);
    let layers = ["View.Combined.R", "View.Combined.G", "View.Combined.B", "View.AO.R", "View.AO.G", "View.AO.B"];
    sandbox.save_exr("layers.exr", &exr((37, 21), &layers, ramp));
    for name in ["tiled.exr", "layers.exr"] {
        assert_eq!(sandbox.largest_difference("plain.exr", name), 0.0, "{name}");
    }

    sandbox.save_exr("grey.exr", &exr((37, 21), RGB, |x, y, _| ramp(x, y, 0)));
    sandbox.save_exr("y.exr", &exr((37, 21), &["Y"], ramp));
    assert_eq!(sandbox.largest_difference("grey.exr", "y.exr"), 0.0);
    sandbox.save_exr("chroma.exr", &exr((37, 21), &["Y", "RY", "BY"], ramp));
    sandbox.refuses(&["diff", "grey.exr", "chroma.exr"], &["chroma.exr", "RY", "R, G and B"]);
    sandbox.save_exr("motion.exr", &exr((37, 21), &["U", "V"], ramp));
    sandbox.refuses(&["diff", "grey.exr", "motion.exr"], &["motion.exr", "U"]);
}

#[test]
fn a_data_window_is_put_in_its_place() {
    let sandbox = Sandbox::new();
    let windowed = |name, size, (left, top): (i32, i32)| {
        let mut image = exr(size, RGB, |x, y, _| (x as i32 + left + 100 * (y as i32 + top)) as f32);
        image.layer_data.attributes.layer_position = Vec2(left, top);
        image.attributes.display_window = IntegerBounds::from_dimensions((20, 10));
        sandbox.save_exr(name, &image);
    };
    windowed("whole.exr", (20, 10), (0, 0));
    windowed("overscan.exr", (26, 14), (-3, -2));
    assert_eq!(sandbox.largest_difference("whole.exr", "overscan.exr"), 0.0);
    // The left column is missing, and the largest value in it is 900.
    windowed("crop.exr", (19, 10), (1, 0));
    assert_eq!(sandbox.largest_difference("whole.exr", "crop.exr"), 900.0);
    // Pixels wholly beside the frame are not taken for a black image.
    windowed("beside.exr", (20, 10), (40, 0));
    assert_eq!(sandbox.largest_difference("whole.exr", "beside.exr"), 40.0);
}

#[test]
fn other_primaries_become_srgb() {
    let sandbox = Sandbox::new();
    let mut aces = exr((3, 1), RGB, |x, _, channel| f32::from(x == channel));
    aces.attributes.chromaticities = Some(Chromaticities {
        red: Vec2(0.7347, 0.2653),
        green: Vec2(0.0, 1.0),
        blue: Vec2(0.0001, -0.077),
        white: Vec2(0.32168, 0.33767),
    });
    sandbox.save_exr("aces.exr", &aces);
    // The usual matrix from ACES 2065-1 to Rec. 709, with Bradford's adaptation.
    let matrix = [[2.52169, -1.13413, -0.38756], [-0.27648, 1.37272, -0.09624], [-0.01538, -0.15298, 1.16835]];
    sandbox.save_exr("srgb.exr", &exr((3, 1), RGB, |x, _, channel| matrix[channel][x]));
    assert!(sandbox.largest_difference("srgb.exr", "aces.exr") < 2e-5);
}

#[test]
fn nan_infinity_and_other_sizes_never_match() {
    let sandbox = Sandbox::new();
    sandbox.save_exr("good.exr", &exr((8, 6), RGB, ramp));
    for bad in [f32::NAN, f32::INFINITY] {
        sandbox.save_exr("bad.exr", &exr((8, 6), RGB, |x, y, c| if (x, y, c) == (5, 2, 1) { bad } else { 1.0 }));
        for [reference, test] in [["bad.exr", "bad.exr"], ["good.exr", "bad.exr"], ["bad.exr", "good.exr"]] {
            sandbox.refuses(&["diff", reference, test, "--max-flip", "1"], &["bad.exr", "NaN", "(5, 2)"]);
        }
    }
    sandbox.save_exr("turned.exr", &exr((6, 8), RGB, ramp));
    sandbox.refuses(&["diff", "good.exr", "turned.exr"], &["8x6", "6x8"]);
}

#[test]
fn cut_off_files_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.save_exr("a.exr", &exr((64, 64), RGB, ramp));
    let noise = RgbImage::from_fn(64, 64, |x, y| Rgb([(x * x * 31 + y * y * 17) as u8; 3]));
    ["a.png", "a.jpg"].into_iter().for_each(|name| noise.save(sandbox.path(name)).unwrap());
    for name in ["a.exr", "a.png", "a.jpg"] {
        let bytes = std::fs::read(sandbox.path(name)).unwrap();
        for length in [0, 5, bytes.len() / 2, bytes.len() - 20] {
            sandbox.write(&format!("cut-{name}"), &bytes[..length]);
            sandbox.refuses(&["diff", name, &format!("cut-{name}")], &["cut-a.", "fix:"]);
        }
    }
    sandbox.refuses(&["diff", "a.png", "absent.png"], &["absent.png"]);
}

#[test]
fn a_small_file_that_claims_a_huge_size_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("huge.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n");
    sandbox.refuses(&["diff", "huge.hdr", "huge.hdr"], &["16000x16000", "limit"]);

    let names: Vec<String> = (0..200).map(|index| format!("extra{index}")).collect();
    let many: Vec<&str> = names.iter().map(String::as_str).chain(RGB.iter().copied()).collect();
    for (channels, window, side) in [(RGB, "data", 60_000), (RGB, "display", 60_000), (&many, "data", 8000)] {
        sandbox.save_exr("small.exr", &exr((2, 2), channels, ramp));
        let mut bytes = std::fs::read(sandbox.path("small.exr")).unwrap();
        let label = format!("{window}Window\0box2i\0");
        // The attribute's length and its top left corner come before the bottom right one.
        let corner = bytes.windows(label.len()).position(|at| at == label.as_bytes()).unwrap() + label.len() + 12;
        bytes[corner..corner + 8].copy_from_slice([i32::to_le_bytes(side); 2].as_flattened());
        sandbox.write("huge.exr", bytes);
        sandbox.save_exr("other.exr", &exr((3, 3), RGB, ramp));
        sandbox.refuses(&["diff", "other.exr", "huge.exr"], &["huge.exr", "limit"]);
    }
}

#[test]
fn layers_and_single_channels_are_found_and_can_be_chosen() {
    let sandbox = Sandbox::new();
    sandbox.save_exr("grey.exr", &exr((8, 8), RGB, |_, _, _| 0.25));
    for channels in [&["R"][..], &["shadow.V"], &["rgba.red", "rgba.green", "rgba.blue"]] {
        sandbox.save_exr("test.exr", &exr((8, 8), channels, |_, _, _| 0.25));
        assert_eq!(sandbox.largest_difference("grey.exr", "test.exr"), 0.0, "{channels:?}");
    }
    let two = ["albedo.R", "albedo.G", "albedo.B", "beauty.R", "beauty.G", "beauty.B"];
    sandbox.save_exr("two.exr", &exr((8, 8), &two, |_, _, channel| if channel < 3 { 0.75 } else { 0.25 }));
    assert_eq!(sandbox.largest_difference("grey.exr", "two.exr"), 0.0);
    assert_eq!(sandbox.largest_difference("grey.exr", "two.exr#Albedo"), 0.5);
    sandbox.refuses(&["diff", "grey.exr", "two.exr#depth"], &["depth", "albedo"]);
}

#[test]
fn a_png_is_decoded_as_its_chunks_say() {
    let sandbox = Sandbox::new();
    // The code 153 is 0.6. The formulas are those of the PNG specification and of ITU-R BT.709.
    for (chunk, data, light) in [
        (png::chunk::gAMA, 100_000u32.to_be_bytes(), 0.6),
        (png::chunk::gAMA, 50_000u32.to_be_bytes(), 0.36),
        (png::chunk::gAMA, 45_455u32.to_be_bytes(), 0.318_547),
        (png::chunk::cICP, [1, 8, 0, 1], 0.6),
        (png::chunk::cICP, [1, 1, 0, 1], 0.365_830),
        (png::chunk::cICP, [1, 8, 0, 0], 137.0 / 219.0),
    ] {
        let encoder = png::Encoder::new(std::fs::File::create(sandbox.path("test.png")).unwrap(), 8, 8);
        let mut writer = encoder.write_header().unwrap();
        writer.write_chunk(chunk, &data).unwrap();
        writer.write_image_data(&[153; 64]).unwrap();
        writer.finish().unwrap();
        sandbox.save_exr("light.exr", &exr((8, 8), RGB, |_, _, _| light));
        assert!(sandbox.largest_difference("light.exr", "test.png") < 1e-4, "{data:?}");
    }
}

#[test]
fn a_numpy_array_is_an_image() {
    let sandbox = Sandbox::new();
    let header = format!("{:117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (4, 6, 3)}");
    let values = (0..72).flat_map(|at| ramp(at / 3 % 6, at / 18, at % 3).to_le_bytes());
    sandbox.write("ramp.npy", [b"\x93NUMPY\x01\0\x76\0", header.as_bytes(), &values.collect::<Vec<_>>()].concat());
    sandbox.save_exr("ramp.exr", &exr((6, 4), RGB, ramp));
    assert_eq!(sandbox.largest_difference("ramp.exr", "ramp.npy"), 0.0);
}
