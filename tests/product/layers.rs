//! Imports run one way: a module uses only those of lower layers, as `src/lib.rs` lists them, and no files form a cycle.

use crate::import_graph::{ImportGraph, cyclic_edges, import_graph};
use crate::sandbox::shipped;
use std::collections::HashMap;
use std::fs::read_to_string;

/// The layer of each module: the number in the `// Layer N` comment above it.
fn layers() -> HashMap<String, u32> {
    let (mut layers, mut layer) = (HashMap::new(), 0);
    for line in read_to_string(shipped("src/lib.rs")).unwrap().lines() {
        if let Some(heading) = line.strip_prefix("// Layer ") {
            layer = first_word(heading).parse().unwrap();
        } else if let Some(module) = line.trim_start_matches("pub ").strip_prefix("mod ") {
            layers.insert(first_word(module).to_owned(), layer);
        }
    }
    layers
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

fn crate_graph() -> ImportGraph {
    import_graph(&|file| read_to_string(shipped("src").join(file)).ok())
}

/// A crate whose module `m` has the files `a` and `b`.
fn graph_of(parent: &str, a: &str, b: &str) -> ImportGraph {
    let parent = format!("mod a; mod b; {parent}");
    let files = HashMap::from([("lib.rs", "mod m;"), ("m/mod.rs", &parent), ("m/a.rs", a), ("m/b.rs", b)]);
    import_graph(&|file| files.get(file).map(ToString::to_string))
}

#[test]
fn a_cycle_is_found_in_every_spelling() {
    for (parent, a) in [
        ("", "use super::b::B;"),
        ("", "use crate::m::{b::{self, B}};"),
        ("", "use super::b as other; const X: other::B = other::B;"),
        ("", "fn g() { println!(\"{}\", 0..crate::m::b::f()); }"),
        ("", "use super::b::*; fn g(_: B) {}"),
        ("pub use b::B;", "use super::B;"),
        ("pub(crate) use self::b::{B as C};", "use crate::m::C;"),
        ("pub use b::*;", "use super::B;"),
        ("pub use b::b;", "fn g() { super::b() }"),
        ("macro_rules! declare { ($name:ident) => { mod $name; }; }", "use super::b::B;"),
        ("use b::B;", "mod inner { use super::super::B; }"),
    ] {
        let graph = graph_of(
            parent,
            &format!("{a} pub struct A;"),
            "use super::a::A; pub struct B; pub fn f() {} pub fn b() {}",
        );
        assert_eq!(cyclic_edges(&graph).len(), 2, "{parent} {a}");
    }
}

#[test]
fn a_parent_that_uses_its_child_must_not_define_what_the_child_imports() {
    let cycle = |parent: &str| cyclic_edges(&graph_of(parent, "use super::P; pub struct A;", ""));
    assert_eq!(cycle("pub struct P(a::A);"), ["m/a.rs -> m/mod.rs (super::P)", "m/mod.rs -> m/a.rs (a::A)"]);
    assert_eq!(cycle("pub use a::A; pub struct P(A);").len(), 2);
    assert_eq!(cycle("pub use a::A; pub struct P;").len(), 0);
}

#[test]
fn comments_strings_and_tests_are_not_imports() {
    let a = "/// [`super::b::B`]\nconst S: &str = \"super::b::B\"; #[cfg(test)] mod tests { use crate::m::b::B; }";
    assert_eq!(cyclic_edges(&graph_of("", a, "use super::a::S;")), [""; 0]);
}

#[test]
fn no_files_import_each_other() {
    let edges = cyclic_edges(&crate_graph());
    assert!(edges.is_empty(), "these imports lie on cycles: {edges:#?}");
}

#[test]
fn every_module_imports_only_from_lower_layers() {
    let (layers, mut faults) = (layers(), Vec::new());
    for (file, edges) in crate_graph().iter().filter(|(file, _)| *file != "lib.rs") {
        let module = first_word(file);
        // Within layer 0, modules may use each other.
        let ceiling = layers[module].max(1);
        let upward = edges.iter().filter(|(used, _)| first_word(used) != module && layers[first_word(used)] >= ceiling);
        faults.extend(upward.map(|(used, path)| format!("{file} -> {used} ({path})")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
