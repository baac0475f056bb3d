//! A child process that leaves no descendant behind, however it or we end.

use crate::error::{Error, Result};
use crate::files;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const POLL: Duration = Duration::from_millis(20);
const LINES_SHOWN: usize = 8;
const BYTES_READ: i64 = 1 << 14;

pub struct Child {
    name: String,
    process: std::process::Child,
    /// It kills the child's process group when its input closes, which happens even if we are killed.
    #[cfg(unix)]
    watchdog: std::process::Child,
    log: File,
    began: Instant,
}

impl Child {
    /// If we are killed, the folder `scratch` is removed too.
    pub fn spawn(command: &mut Command, scratch: Option<&Path>) -> Result<Self> {
        let program = Path::new(command.get_program()).to_owned();
        let failed = |cause| Error::io("run", &program, cause);
        let log = tempfile::tempfile().map_err(failed)?;
        command.stdin(Stdio::null()).stdout(log.try_clone().map_err(failed)?).stderr(log.try_clone().map_err(failed)?);
        #[cfg(unix)]
        let mut watchdog = {
            use std::os::unix::process::CommandExt;
            // It leads the group, and so is killed with it. A line on its input means that we are still here to clean up.
            let script =
                r#"trap '' TERM; read -r _ || { kill -TERM 0; sleep 1; [ -z "$0" ] || rm -rf "$0"; }; kill -KILL 0"#;
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", script]).arg(scratch.unwrap_or(Path::new("")));
            let watchdog = shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            let watchdog = watchdog.spawn().map_err(failed)?;
            command.process_group(watchdog.id() as i32);
            watchdog
        };
        let process = command.spawn().map_err(failed);
        #[cfg(unix)]
        let process = process.inspect_err(|_| dismiss(&mut watchdog));
        #[cfg(not(unix))]
        let _ = scratch;
        Ok(Self {
            name: program.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            process: process?,
            #[cfg(unix)]
            watchdog,
            log,
            began: Instant::now(),
        })
    }

    /// Whether it has ended well. It is an error if it has failed, or is still running after `timeout`.
    pub fn has_ended(&mut self, timeout: Duration) -> Result<bool> {
        match self.process.try_wait().map_err(|cause| Error::new(cause.to_string()))? {
            Some(status) if status.success() => Ok(true),
            Some(status) => Err(self.failure(&format!("failed ({status})"))),
            None if self.began.elapsed() < timeout => Ok(false),
            None => {
                let error =
                    self.failure(&format!("did not finish within {} s, and was stopped", timeout.as_secs_f32()));
                Err(error.with_fix("if it is only slow, give it longer with the option `timeout=SECONDS`"))
            }
        }
    }

    /// Waits for it, and returns the end of what it printed.
    pub fn finish(&mut self, timeout: Duration, is_cancelled: &dyn Fn() -> bool) -> Result<String> {
        while !self.has_ended(timeout)? {
            if is_cancelled() {
                return Err(Error::new(format!("{} was stopped", self.name)));
            }
            std::thread::sleep(POLL);
        }
        Ok(self.printed())
    }

    /// An error that says what it `did`, with its last lines.
    pub fn failure(&mut self, did: &str) -> Error {
        let printed = self.printed();
        let mut lines: Vec<_> =
            printed.lines().filter(|line| !line.trim().is_empty()).rev().take(LINES_SHOWN).collect();
        lines.reverse();
        let lines: String =
            lines.iter().map(|line| format!("\n  | {:.300}", line.replace(char::is_control, " "))).collect();
        Error::new(format!("{} {did}{lines}", self.name))
    }

    fn printed(&mut self) -> String {
        let mut bytes = Vec::new();
        let _ =
            self.log.seek(std::io::SeekFrom::End(-BYTES_READ)).or_else(|_| self.log.seek(std::io::SeekFrom::Start(0)));
        let _ = (&self.log).take(BYTES_READ as u64).read_to_end(&mut bytes);
        files::text_of(&bytes).into_owned()
    }
}

#[cfg(unix)]
fn dismiss(watchdog: &mut std::process::Child) {
    use std::io::Write;
    let _ = watchdog.stdin.take().map(|mut input| input.write_all(b"\n"));
    let _ = watchdog.wait();
}

impl Drop for Child {
    fn drop(&mut self) {
        #[cfg(unix)]
        dismiss(&mut self.watchdog);
        // On Windows a console's Ctrl-C reaches the children by itself.
        #[cfg(windows)]
        if self.process.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.process.id().to_string()]).output();
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
