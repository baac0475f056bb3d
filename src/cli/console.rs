//! Results to stdout; progress, warnings and errors to stderr.

use crate::error::{Error, Result};
use crate::files;
use crate::progress::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use std::fmt::Display;
use std::io::{self, ErrorKind, Write, stderr, stdout};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

/// The exit status that shells give a process which Ctrl-C stopped.
pub const INTERRUPTED: u8 = 130;

/// The terminal.
pub struct Console {
    quiet: bool,
    bar: Bar,
    interrupted: Arc<AtomicBool>,
    /// Whether the first Ctrl-C only cancels the job.
    catches: Arc<AtomicBool>,
    /// The first error in writing to stdout.
    lost: OnceLock<io::Error>,
    /// Set if another program hosts the command, and takes all that would go to the terminal.
    host: Option<(Arc<dyn Progress + Send>, Mutex<Transcript>)>,
}

struct Bar(ProgressBar);

/// A shell leaves its loop only if the signal itself ends the process.
#[cfg_attr(target_os = "linux", expect(unsafe_code))]
fn exit_interrupted() {
    #[cfg(target_os = "linux")]
    // SAFETY: both calls take plain integers, and the default action ends the process.
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_DFL);
        libc::raise(libc::SIGINT);
    }
    std::process::exit(INTERRUPTED.into());
}

/// What a hosted command would have printed.
#[derive(Default)]
pub struct Transcript {
    pub printed: Vec<String>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        // indicatif draws nothing when stderr is not a terminal.
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        if let Ok(style) = ProgressStyle::with_template("{msg:24!} {wide_bar} {percent:>3}%  {eta:>4} left") {
            bar.set_style(style);
        }
        Self {
            quiet,
            bar: Bar(bar),
            interrupted: Arc::default(),
            catches: Arc::default(),
            lost: OnceLock::new(),
            host: None,
        }
    }

    pub fn hosted(progress: Arc<dyn Progress + Send>) -> Self {
        Self { host: Some((progress, Mutex::default())), ..Self::new(true) }
    }

    pub fn into_transcript(self) -> Transcript {
        self.host.and_then(|host| host.1.into_inner().ok()).unwrap_or_default()
    }

    fn transcript(&self) -> Option<MutexGuard<'_, Transcript>> {
        self.host.as_ref()?.1.lock().ok()
    }

    fn progress(&self) -> &dyn Progress {
        self.host.as_ref().map_or(&self.bar, |host| &*host.0)
    }

    /// From now on Ctrl-C removes the temporary files as it ends the process.
    pub fn handle_interrupts(&self) {
        let (interrupted, catches, bar) = (self.interrupted.clone(), self.catches.clone(), self.bar.0.clone());
        let handled = ctrlc::set_handler(move || {
            if interrupted.swap(true, Ordering::Relaxed) || !catches.load(Ordering::Relaxed) {
                bar.finish_and_clear();
                files::remove_temporaries(exit_interrupted);
            }
            bar.set_message("stopping (again to quit)");
        });
        if let Err(cause @ (ctrlc::Error::NoSuchSignal(_) | ctrlc::Error::System(_))) = handled {
            self.warn(format_args!("Ctrl-C will stop it without saving: {cause}"));
        }
    }

    /// From now on Ctrl-C cancels the job, and only a second one ends the process.
    pub fn catch_interrupts(&self) {
        self.catches.store(true, Ordering::Relaxed);
    }

    /// Prints a result and a newline.
    pub fn print(&self, result: impl Display) {
        self.bar.0.finish_and_clear();
        if let Some(mut transcript) = self.transcript() {
            transcript.printed.push(result.to_string());
        } else if let Err(cause) = writeln!(stdout(), "{result}") {
            self.lost.get_or_init(|| cause);
        }
    }

    /// Fails if writing to stdout failed, as on a full disk. A closed pipe is not an error.
    pub fn check_printed(&self) -> Result<()> {
        let lost = self.lost.get().filter(|cause| cause.kind() != ErrorKind::BrokenPipe);
        lost.map_or(Ok(()), |cause| Err(Error::new(format!("cannot print the result: {cause}"))))
    }

    pub fn print_json(&self, result: &impl serde::Serialize) {
        self.print(serde_json::to_string_pretty(result).unwrap_or_default());
    }

    pub fn note(&self, note: impl Display) {
        self.transcript().iter_mut().for_each(|transcript| transcript.notes.push(note.to_string()));
        self.remark("note", note);
    }

    pub fn warn(&self, warning: impl Display) {
        self.transcript().iter_mut().for_each(|transcript| transcript.warnings.push(warning.to_string()));
        self.remark("warning", warning);
    }

    /// Shows `page` in the user's browser.
    pub fn open(&self, page: &Path) {
        if let Err(cause) = open::that_detached(page) {
            self.warn(format_args!("cannot open {}: {cause}", page.display()));
        }
    }

    pub fn error(&self, error: &Error) {
        self.bar.0.finish_and_clear();
        let _ = writeln!(stderr(), "error: {error}");
    }

    fn remark(&self, kind: &str, text: impl Display) {
        if !self.quiet {
            let _ = self.bar.0.suspend(|| writeln!(stderr(), "{kind}: {text}"));
        }
    }
}

impl Progress for Bar {
    fn begin(&self, label: &str, total: u64) {
        self.0.reset();
        self.0.set_length(total);
        self.0.set_message(label.to_owned());
    }

    fn expect(&self, total: u64) {
        self.0.set_length(total);
    }

    fn advance(&self, units: u64) {
        self.0.inc(units);
    }
}

impl Progress for Console {
    fn begin(&self, label: &str, total: u64) {
        self.progress().begin(label, total);
    }

    fn expect(&self, total: u64) {
        self.progress().expect(total);
    }

    fn advance(&self, units: u64) {
        self.progress().advance(units);
    }

    fn cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed) || self.progress().cancelled()
    }
}
