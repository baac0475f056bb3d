//! Drives the binary and the public API as users do. One test program, so that it links once.

mod captures;
mod casters;
mod command_line;
mod compare;
mod diff;
mod docs;
mod figure;
mod gate;
mod gltf;
mod info;
mod layers;
mod library;
mod lights;
mod limits;
mod long_renders;
mod methods;
mod pipeline;
mod render;
mod sandbox;
mod scene_files;
mod stored_formats;
mod straight_light;
mod tune;
mod turning_light;
mod variants;
mod varyings;
