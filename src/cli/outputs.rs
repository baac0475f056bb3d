//! Keeps a command from writing over what it reads.

use crate::error::{Error, Result};
use std::path::Path;

/// Fails if `output` is one of the `inputs`, by whatever path.
pub fn refuse_overwrite(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    if inputs.into_iter().any(|input| input.as_ref().canonicalize().is_ok_and(|input| input == existing)) {
        let error = Error::new("this command reads it, so it is not replaced");
        return Err(error.with_fix("choose another name for the output").in_file(output));
    }
    Ok(())
}
