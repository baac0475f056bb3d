#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| shadowref::internals::fuzz::tiff(bytes));
