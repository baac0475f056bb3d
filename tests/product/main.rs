//! Drives the binary and the public API as users do. One test program, so that it links once.

mod command_line;
mod diff;
mod docs;
mod gate;
mod gltf;
mod layers;
mod library;
mod long_renders;
mod render;
mod info;
mod sandbox;
mod variants;
mod varyings;
mod scene_files;
