//! Runs a long job on a thread of its own. The caller's thread, without the GIL, waits to show progress, take Ctrl-C
//! and run the user's methods: only the main thread gets signals, and a GPU context may belong to one thread.

use crate::convert::raise;
use crate::frame::Frame;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use shadowref::bindings::{Entry, FrameInputs, Vec3};
use shadowref::{Error, Progress, Result};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(100);
/// As much as a main thread has on Linux.
const STACK_BYTES: usize = 8 << 20;

/// Called with the stage's name, and the units that are done and in all.
pub type Reporter = Option<Py<PyAny>>;

#[derive(FromPyObject)]
pub enum MethodArg {
    Named(String),
    /// A name, a cost in JSON, and a function of a frame and a light's index.
    Callable(String, String, Py<PyAny>),
}

#[derive(Default)]
pub struct Watcher {
    stage: Mutex<String>,
    total: AtomicU64,
    done: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress for Watcher {
    fn begin(&self, label: &str, total: u64) {
        label.clone_into(&mut self.stage.lock().unwrap_or_else(PoisonError::into_inner));
        self.done.store(0, Relaxed);
        self.expect(total);
    }

    fn expect(&self, total: u64) {
        self.total.store(total, Relaxed);
    }

    fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

impl Watcher {
    fn report(&self, py: Python, reporter: &Reporter) -> PyResult<()> {
        py.check_signals()?;
        let stage = self.stage.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let state = (stage, self.done.load(Relaxed), self.total.load(Relaxed));
        reporter.as_ref().map_or(Ok(()), |reporter| reporter.call1(py, state).map(drop))
    }
}

/// A request to run one of the user's methods. Dropping it tells the job that the method failed.
struct Call {
    function: Arc<Py<PyAny>>,
    frame: Arc<FrameInputs>,
    light: usize,
    reply: Sender<Vec<Vec3>>,
}

impl Call {
    fn answer(self, py: Python) -> PyResult<()> {
        let visibility = self.function.bind(py).call1((Frame(self.frame), self.light))?;
        let visibility: PyReadonlyArray1<f32> = visibility.extract()?;
        let _ = self.reply.send(visibility.as_slice()?.as_chunks().0.iter().copied().map(Vec3::from).collect());
        Ok(())
    }
}

pub struct Job {
    pub watcher: Arc<Watcher>,
    calls: Sender<Call>,
}

impl Job {
    pub fn entry(&self, method: MethodArg) -> Result<Entry> {
        let (name, cost, function) = match method {
            MethodArg::Named(text) => return Ok(Entry::Named(text)),
            MethodArg::Callable(name, cost, function) => (name, cost, Arc::new(function)),
        };
        let cost = serde_json::from_str(&cost).map_err(|cause| Error::new(format!("the cost of `{name}`: {cause}")))?;
        let calls = self.calls.clone();
        Ok(Entry::external(name, cost, move |frame, light| {
            let (reply, answer) = channel();
            let _ = calls.send(Call { function: function.clone(), frame: frame.clone(), light, reply });
            answer.recv().map_err(|_| Error::new("it raised an exception"))
        }))
    }
}

/// An exception in the user's code cancels `work`, and is raised once that has stopped.
pub fn run<T: Send>(py: Python, reporter: Reporter, work: impl FnOnce(&Job) -> Result<T> + Send) -> PyResult<T> {
    let (watcher, (calls, mut requests)) = (Arc::new(Watcher::default()), channel());
    let job = Job { watcher: watcher.clone(), calls };
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || work(&job))?;
        let mut raised = None;
        loop {
            let requests = &mut requests;
            let step = match py.detach(move || requests.recv_timeout(POLL)) {
                Err(RecvTimeoutError::Disconnected) => break,
                _ if raised.is_some() => continue,
                Ok(call) => watcher.report(py, &reporter).and_then(|()| call.answer(py)),
                Err(RecvTimeoutError::Timeout) => watcher.report(py, &reporter),
            };
            raised = step.err();
            watcher.is_cancelled.store(raised.is_some(), Relaxed);
        }
        let result = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        raised.map_or_else(|| result.map_err(raise), Err)
    })
}
