//! Imports run one way: a module uses only those of lower layers, as `src/lib.rs` lists them.

use crate::sandbox::{files_under, shipped};
use std::collections::HashMap;
use std::fs::read_to_string;

/// The layer of each module: the number in the `// Layer N` comment above it.
fn layers() -> HashMap<String, u32> {
    let (mut layers, mut layer) = (HashMap::from(["Error", "Result"].map(|name| (name.to_owned(), 0))), 0);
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

/// The first name of each path from the crate's root, braces included.
fn imports(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let Some(list) = path.strip_prefix('{') else {
            names.push(first_word(path));
            continue;
        };
        names.push(first_word(list));
        let mut depth = 0;
        for (at, c) in list.char_indices() {
            match c {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => names.push(first_word(&list[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// What is compiled into the product: no comments, and no unit tests.
fn product_code(source: &str) -> String {
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

#[test]
fn imports_are_found_in_every_spelling() {
    let code = "use crate::a::{X, Y};\nuse crate::{\n b, c::{self, Z},\n};\n// crate::x\nlet _ = crate::d::f();";
    assert_eq!(imports(&product_code(code)), ["a", "b", "c", "d"]);
}

#[test]
fn every_module_imports_only_from_lower_layers() {
    let (layers, mut faults) = (layers(), Vec::new());
    for path in files_under(&shipped("src")).iter().filter(|path| path.extension().is_some_and(|end| end == "rs")) {
        let name = path.strip_prefix(shipped("src")).unwrap().to_str().unwrap();
        let module = first_word(name);
        if ["lib", "main"].contains(&module) || path.iter().any(|part| part == "tests" || part == "tests.rs") {
            continue;
        }
        // Within layer 0, modules may use each other.
        let ceiling = layers[module].max(1);
        for import in imports(&product_code(&read_to_string(path).unwrap())) {
            if import != module && layers.get(import).is_none_or(|&layer| layer >= ceiling) {
                faults.push(format!("{name} uses {import}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
