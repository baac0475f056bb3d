//! Streams images to the viewer tev over its TCP protocol, from a thread that a render never waits for.

use crate::error::{Error, Result};
use crate::images::Image;
use std::io::{self, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Where tev listens unless it is told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:14158";
/// For a connection, and for the last image when the command ends.
const PATIENCE: Duration = Duration::from_secs(2);

/// The types of packet in tev's `Ipc.h`.
const CREATE_IMAGE: u8 = 4;
const UPDATE_IMAGE_V3: u8 = 6;
/// The channel count, and each name with its terminator.
const CHANNELS: &[u8] = b"\x03\0\0\0R\0G\0B\0";
const PIXELS_PER_PACKET: usize = 1 << 16;

type Mailbox = Arc<Mutex<Option<Arc<Image>>>>;

pub struct Tev {
    /// A newer image replaces one that has not been sent yet.
    latest: Mailbox,
    wake: SyncSender<()>,
    /// It closes when the thread ends.
    failures: Receiver<io::Error>,
}

pub fn parse_address(text: &str) -> Result<String> {
    let is_valid = text.rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    is_valid
        .then(|| text.to_owned())
        .ok_or_else(|| Error::new(format!("expected HOST:PORT, such as {DEFAULT_ADDRESS}")))
}

impl Tev {
    /// Images of one size will show under `name`. Each tries to connect if need be, so tev may start late.
    pub fn new(address: String, name: String) -> Self {
        let (latest, (wake, woken), (fail, failures)) = (Mailbox::default(), mpsc::sync_channel(1), mpsc::channel());
        let mailbox = latest.clone();
        std::thread::spawn(move || {
            let mut connection = None;
            for image in woken.iter().filter_map(|()| mailbox.lock().ok()?.take()) {
                let stream = connection.take().map_or_else(|| open(&address, &name, &image), Ok);
                match stream.and_then(|mut stream| update(&mut stream, &name, &image).map(|()| stream)) {
                    Ok(stream) => connection = Some(stream),
                    Err(cause) => drop(fail.send(cause)),
                }
            }
        });
        Self { latest, wake, failures }
    }

    pub fn show(&self, image: Arc<Image>) {
        if let Ok(mut latest) = self.latest.lock() {
            *latest = Some(image);
        }
        let _ = self.wake.try_send(());
    }

    /// The last error since this was last called.
    pub fn failure(&self) -> Option<io::Error> {
        self.failures.try_iter().last()
    }

    /// Gives the last image a moment to arrive.
    pub fn finish(self) -> Option<io::Error> {
        drop(self.wake);
        match self.failures.recv_timeout(PATIENCE) {
            Err(mpsc::RecvTimeoutError::Timeout) => Some(io::ErrorKind::TimedOut.into()),
            failure => failure.ok(),
        }
    }
}

fn open(address: &str, name: &str, image: &Image) -> io::Result<TcpStream> {
    let mut stream = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in address.to_socket_addrs()? {
        stream = stream.or_else(|_| TcpStream::connect_timeout(&address, PATIENCE));
    }
    let mut stream = stream?;
    send(&mut stream, CREATE_IMAGE, name, &[&integers([image.width, image.height]), CHANNELS]).map(|()| stream)
}

fn update(stream: &mut TcpStream, name: &str, image: &Image) -> io::Result<()> {
    let rows = PIXELS_PER_PACKET.div_ceil(image.width);
    // Each channel's offset, and then its stride.
    let layout = [0i64, 1, 2, 3, 3, 3].map(i64::to_le_bytes);
    for (top, pixels) in (0..).step_by(rows).zip(image.rgb.chunks(rows * image.width)) {
        let region = integers([0, top, image.width, pixels.len() / image.width]);
        let samples: Vec<_> = pixels.iter().flat_map(|rgb| rgb.to_array().map(f32::to_le_bytes)).collect();
        send(stream, UPDATE_IMAGE_V3, name, &[CHANNELS, &region, layout.as_flattened(), samples.as_flattened()])?;
    }
    Ok(())
}

/// A packet is its whole length, its type, whether the image takes the focus, the image's name, and its fields.
fn send(stream: &mut TcpStream, kind: u8, name: &str, fields: &[&[u8]]) -> io::Result<()> {
    let body = [&[kind, u8::from(kind == CREATE_IMAGE)], name.as_bytes(), &[0], &fields.concat()].concat();
    stream.write_all(&[integers([size_of::<u32>() + body.len()]), body].concat())
}

fn integers<const N: usize>(values: [usize; N]) -> Vec<u8> {
    values.into_iter().flat_map(|value| (value as u32).to_le_bytes()).collect()
}
