//! Turns a panic in another crate's decoder into an error.

use crate::error::{Error, Result};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `decode`. A panic on this thread prints nothing; those elsewhere still reach the program's own hook.
pub fn catch<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                earlier(panic);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(was_guarded);
    result.unwrap_or_else(|cause| {
        let text = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        Err(Error::damaged(format_args!("its decoder failed on it ({})", text.unwrap_or("for no stated reason"))))
    })
}

/// As [`catch`], on a thread with a stack of `bytes`.
pub fn catch_with_stack<T: Send>(bytes: usize, decode: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, || catch(decode));
        let thread = thread.map_err(|cause| Error::limit(format!("cannot start a thread to read it: {cause}")))?;
        thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}
