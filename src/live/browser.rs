//! Runs a web driver: serves it on loopback to headless Chromium, and takes the images that it posts.

use super::discovery::Installation;
use super::drivers::Driver;
use super::job::{JobFiles, OUTPUTS};
use super::process::{Child, POLL};
use crate::error::{Error, Result};
use crate::{files, limits};
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use tiny_http::{Header, Request, Response, Server};

/// SwiftShader gives the same image on every machine. The rest keep the browser off the network.
const FLAGS: [&str; 16] = [
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--disable-gpu-watchdog",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--enable-logging=stderr",
];
/// A browser that has not asked for the page by then never will.
const START_TIME: Duration = Duration::from_secs(60);

pub fn run(
    driver: &Driver,
    found: &Installation,
    job: &JobFiles,
    timeout: Duration,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<()> {
    let server =
        Server::http("127.0.0.1:0").map_err(|cause| Error::new(format!("cannot listen on loopback: {cause}")))?;
    // The folder's random name keeps out pages that are open in the user's own browser.
    let root = format!("/{}/", job.folder().file_name().unwrap_or_default().display());
    let mut command = Command::new(&found.program);
    command.args(FLAGS).arg(format!("--user-data-dir={}", job.folder().join("profile").display()));
    command.args(is_root(job.folder()).then_some("--no-sandbox")).env("TMPDIR", job.folder());
    let mut browser =
        Child::spawn(command.arg(format!("http://{}{root}index.html", server.server_addr())), Some(job.folder()))?;
    let mut limit = timeout.min(START_TIME);
    while !OUTPUTS.iter().all(|name| job.output(name).exists()) {
        if browser.has_ended(limit)? || is_cancelled() {
            return Err(browser.failure("ended before the page had finished"));
        }
        let Ok(Some(mut request)) = server.recv_timeout(POLL) else { continue };
        let name = request.url().strip_prefix(&root).unwrap_or("").to_owned();
        limit = if name.is_empty() { limit } else { timeout };
        let _ = match driver.sources.iter().find(|source| source.0 == name) {
            Some((_, text)) => request.respond(Response::from_string(*text).with_header(content_type(&name))),
            None if name == "error" => {
                return Err(Error::new(format!("{:.1000}", files::text_of(&body(&mut request)?))));
            }
            None if OUTPUTS.contains(&name.as_str()) => {
                files::write(&job.output(&name), body(&mut request)?)?;
                request.respond(Response::empty(204))
            }
            None => match served(&name, job, found).and_then(|path| File::open(path).ok()) {
                Some(file) => request.respond(Response::from_file(file).with_header(content_type(&name))),
                None => request.respond(Response::empty(404)),
            },
        };
    }
    Ok(())
}

fn body(request: &mut Request) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = request.as_reader().take(limits::IMAGE_BYTES).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|cause| Error::new(format!("the page's answer was cut off: {cause}")))
}

/// Only the job, its scene and the installed packages are served.
fn served(name: &str, job: &JobFiles, found: &Installation) -> Option<PathBuf> {
    let Some(module) = name.strip_prefix("modules/").map(Path::new) else {
        return [job.json(), job.scene()].into_iter().find(|path| path.file_name().is_some_and(|own| own == name));
    };
    let is_inside = module.components().all(|part| matches!(part, Component::Normal(_)));
    Some(found.modules.as_ref()?.join(module)).filter(|path| is_inside && path.is_file())
}

fn content_type(name: &str) -> Header {
    let kind = match files::extension(Path::new(name)).as_str() {
        "html" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "wasm" => "application/wasm",
        _ => "application/octet-stream",
    };
    Header::from_bytes("Content-Type", kind).expect("it is ASCII")
}

/// Whether the owner of `own`, which we made, is root. Chromium's sandbox refuses to start for root.
fn is_root(own: &Path) -> bool {
    #[cfg(unix)]
    return own.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::uid(&it) == 0);
    #[cfg(not(unix))]
    return own.as_os_str().is_empty();
}
