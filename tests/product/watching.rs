//! A render in progress: its refreshed picture, and its stream to a stand-in for tev.

use crate::compare::command;
use crate::long_renders::{kill, start_endless};
use crate::render::penumbra;
use crate::sandbox::{Exr, Sandbox};
use std::io::Read;
use std::net::TcpListener;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", penumbra());
    sandbox
}

fn listener() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

#[test]
fn the_picture_so_far_is_always_whole_and_never_the_output() {
    let sandbox = sandbox();
    sandbox.write("out.exr", "earlier");
    let (mut child, progress) = (start_endless(&sandbox, "--refresh 0"), sandbox.path("out.exr.progress.png"));
    while !progress.exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::yield_now();
    }
    let pictures: Vec<_> = (0..200).map(|_| image::open(&progress)).collect();
    kill(child);
    for picture in pictures.into_iter().map(|picture| picture.unwrap().into_rgb8()) {
        assert!(picture[(0, 0)][1] > 245 && picture[(8, 8)][1] < 160);
    }
    assert_eq!(sandbox.text("out.exr"), "earlier");
}

#[test]
fn refreshing_changes_no_pixel_and_leaves_no_file() {
    let sandbox = sandbox();
    // The second has a first batch so large that a coarse picture goes before it.
    for flags in ["--spp 64", "--size 600x500 --spp 32 --pass shadow"] {
        let quiet = sandbox.render(&penumbra(), &format!("{flags} --no-progress-image"));
        assert!(sandbox.render(&penumbra(), &format!("{flags} --refresh 0")) == quiet);
        assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
    }
}

/// Reads packets as tev's `Ipc.cpp` does.
struct Packet<'a>(&'a [u8]);

impl Packet<'_> {
    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        self.0.split_off(..N).unwrap().try_into().unwrap()
    }

    fn int(&mut self) -> usize {
        i32::from_le_bytes(self.bytes()).try_into().unwrap()
    }

    fn string(&mut self) -> String {
        String::from_utf8(std::iter::repeat_with(|| self.bytes::<1>()[0]).take_while(|&byte| byte != 0).collect())
            .unwrap()
    }

    fn channels(&mut self) -> Vec<String> {
        (0..self.int()).map(|_| self.string()).collect()
    }
}

#[test]
fn tev_ends_with_the_pixels_of_the_output() {
    let (sandbox, (listener, address)) = (sandbox(), listener());
    let viewer = std::thread::spawn(move || {
        let mut bytes = Vec::new();
        listener.accept().unwrap().0.read_to_end(&mut bytes).map(|_| bytes).unwrap()
    });
    let mut output = sandbox.render(&penumbra(), &format!("--size 320x240 --spp 4 --refresh 0 --tev {address}"));
    output.channels.retain(|name, _| ["R", "G", "B"].contains(&name.as_str()));

    let (bytes, mut shown, mut updated_rows) = (viewer.join().unwrap(), None, 0);
    let mut stream = Packet(&bytes);
    while !stream.0.is_empty() {
        let length = stream.int() - 4;
        let mut packet = Packet(stream.0.split_off(..length).unwrap());
        let [kind, _grabs_focus] = packet.bytes();
        assert_eq!(packet.string(), "out.exr");
        if kind == 4 {
            let (width, height) = (packet.int(), packet.int());
            let channels = packet.channels().into_iter().map(|name| (name, vec![f32::NAN; width * height])).collect();
            assert!(shown.replace(Exr { width, height, channels }).is_none() && packet.0.is_empty());
            continue;
        }
        let (image, names, [left, top, width, height]) =
            (shown.as_mut().unwrap(), packet.channels(), [(); 4].map(|()| packet.int()));
        let [offsets, strides] = [(); 2].map(|()| [(); 3].map(|()| i64::from_le_bytes(packet.bytes()) as usize));
        assert_eq!((kind, packet.0.len()), (6, 12 * width * height));
        for (channel, name) in names.iter().enumerate() {
            let plane = image.channels.get_mut(name).unwrap();
            for at in 0..width * height {
                let sample = packet.0.as_chunks().0[offsets[channel] + at * strides[channel]];
                plane[(top + at / width) * image.width + left + at % width] = f32::from_le_bytes(sample);
            }
        }
        updated_rows += height;
    }
    assert!(shown == Some(output) && updated_rows % 240 == 0);
}

#[test]
fn a_viewer_that_stalls_or_is_absent_costs_one_warning() {
    let (sandbox, (listener, address)) = (sandbox(), listener());
    let warnings = |flags: &str| {
        let run = sandbox.ok(&command("render", &format!("-o out.png --refresh 0 --tev {address} {flags}")));
        run.stderr.matches("cannot stream to tev").count()
    };
    // It never reads, and 48 MB is more than a socket buffers.
    assert_eq!(warnings("--size 2000x2000 --pass normal"), 1);
    drop(listener);
    assert_eq!(warnings("--spp 64"), 1);
    sandbox.refuses(&command("render", "-o out.png --tev nowhere"), &["HOST:PORT"]);
}
