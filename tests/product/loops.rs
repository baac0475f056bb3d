//! `--frames` as one GIF or animated PNG, read back by the `image` crate.

use crate::compare::{AMBER, command, sheet};
use crate::lighting::mean;
use crate::sandbox::{Sandbox, assert_near};
use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{AnimationDecoder, DynamicImage, RgbImage};
use std::io::Cursor;
use std::time::Duration;

/// In a second, the camera goes from under an amber sheet to the open floor.
fn sandbox() -> Sandbox {
    let walk = "[[view]]\nname = 'walk'\northo_height = 2\npath = [\n\
        { at = 0, position = [0, 0.01, 0], look_at = [0, 0, 0] },\n{ at = 1, position = [2, 0.01, 0], look_at = [2, 0, 0] }]";
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", sheet(AMBER) + walk);
    sandbox
}

/// Each frame, with its milliseconds.
fn frames(sandbox: &Sandbox, name: &str) -> Vec<(RgbImage, u128)> {
    let bytes = Cursor::new(std::fs::read(sandbox.path(name)).unwrap());
    let frames = match name.ends_with("gif") {
        true => GifDecoder::new(bytes).unwrap().into_frames(),
        false => PngDecoder::new(bytes).unwrap().apng().unwrap().into_frames(),
    };
    let unpack = |frame: image::Frame| {
        (DynamicImage::from(frame.buffer().clone()).into_rgb8(), Duration::from(frame.delay()).as_millis())
    };
    frames.map(Result::unwrap).map(unpack).collect()
}

#[test]
fn a_render_loops_at_the_scenes_own_speed() {
    let sandbox = sandbox();
    for (name, method) in [("a.gif", "colored"), ("a.apng", "reference")] {
        sandbox.ok(&command("render", &format!("--camera walk --frames 0:1:3 --spp 16 -m {method} -o {name}")));
        let frames = frames(&sandbox, name);
        assert_eq!(frames.len(), 3);
        for ((image, delay), expected) in frames.iter().zip([[0.8, 0.4, 0.1], [0.9, 0.7, 0.55], [1.0; 3]]) {
            assert_near(mean(image), expected, 0.03);
            assert_eq!(*delay, 500);
        }
    }
}

#[test]
fn a_figure_loops_beside_its_numbered_files() {
    let sandbox = sandbox();
    let flags = "--camera walk --frames 0:1:3 --fps 30 --spp 4 -m opaque --width 300 -o a.gif -o a.apng -o a.png";
    sandbox.ok(&command("figure", flags));
    let (gif, apng) = (frames(&sandbox, "a.gif"), frames(&sandbox, "a.apng"));
    // A GIF counts in hundredths of a second, and three frames still take a tenth.
    assert_eq!(gif.iter().map(|frame| frame.1).collect::<Vec<_>>(), [30, 40, 30]);
    for (number, ((gif, _), (apng, _))) in (1..).zip(gif.iter().zip(&apng)) {
        let still = image::open(sandbox.path(&format!("a.000{number}.png"))).unwrap().into_rgb8();
        assert!(apng.starts_with(&still), "frame {number}");
        assert_near(mean(gif), mean(apng), 0.005);
        assert_eq!(gif[(0, 0)].0, [255; 3]);
    }
}

#[test]
fn a_bad_loop_is_refused_and_writes_nothing() {
    let sandbox = sandbox();
    for (name, flags, word) in [
        ("render", "-o a.gif", "--frames"),
        ("figure", "-o a.gif", "--frames"),
        ("render", "-o a.png --frames 0:1:2 --fps 9", ".gif"),
        ("render", "-o a.gif --frames 0:1:2 --fps 0", "above 0"),
        ("render", "-o a.gif --frames 0:1:2 --resume", "resumed"),
        ("render", "-o a.gif --frames 0:1:1000 --size 1000x1000", "limit"),
    ] {
        sandbox.refuses(&command(name, flags), &[word]);
    }
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}
