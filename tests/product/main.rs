//! Drives the binary and the public API as users do. One test program, so that it links once.

mod sandbox;
