//! Where a buffer or image is: in its URI, or in a local file. Nothing is ever fetched.

use crate::error::{Error, Result};
use crate::import::locate::locate;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};

pub enum Resource {
    Data(Vec<u8>),
    File(PathBuf),
}

/// What `uri` names, in a file that lies in `folder`.
pub fn resolve(uri: &str, folder: &Path) -> Result<Resource> {
    let (scheme, rest) = uri.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", uri));
    let local = match scheme.to_ascii_lowercase().as_str() {
        "data" => return decode_data(rest).map(Resource::Data),
        "" => Some(rest),
        "file" => rest.strip_prefix("//").filter(|path| path.starts_with('/')),
        _ => None,
    };
    let name = local.map(|name| percent_decode_str(name).decode_utf8_lossy().replace('\\', "/"));
    // Two slashes begin a host's name, which Windows would connect to.
    let name = name.filter(|name| !name.starts_with("//")).ok_or_else(|| {
        Error::new(format!("`{uri:.120}` is not a local file, and nothing is fetched"))
            .with_fix("put the file beside the model and name it by a relative path")
    })?;
    // Some exporters do not escape a `%` that is really in the name.
    let found = locate(folder, &name).or_else(|| scheme.is_empty().then(|| locate(folder, rest))?);
    Ok(Resource::File(found.unwrap_or_else(|| folder.join(name))))
}

/// As in RFC 3986, but one letter is a Windows drive.
fn is_scheme(text: &str) -> bool {
    text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
}

/// RFC 2397.
fn decode_data(text: &str) -> Result<Vec<u8>> {
    let (media_type, data) = text.split_once(',').ok_or_else(|| Error::new("its data URI has no comma"))?;
    let data: std::borrow::Cow<[u8]> = percent_decode_str(data).into();
    if !media_type.to_ascii_lowercase().ends_with(";base64") {
        return Ok(data.into_owned());
    }
    STANDARD_PAD_INDIFFERENT.decode(data).map_err(|cause| Error::new(format!("its data URI is not base64: {cause}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::import::tests::seeded())]

        #[test]
        fn a_data_uri_gives_back_its_bytes(bytes: Vec<u8>, start in "(data|DATA):(image/png)?") {
            let (base64, escaped) = (STANDARD_PAD_INDIFFERENT.encode(&bytes), percent_encode(&bytes, NON_ALPHANUMERIC));
            for uri in [format!("{start};base64,{base64}"), format!("{start},{escaped}")] {
                prop_assert!(matches!(resolve(&uri, Path::new("")), Ok(Resource::Data(found)) if found == bytes), "{}", uri);
            }
        }
    }
}
