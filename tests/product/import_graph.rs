//! Which source file uses which, found by following each path through `use` declarations to its definition.
//!
//! Test code is left out, and macros are not expanded. Method calls are not followed, so an `impl` block in a second
//! file adds no edge to it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};

type Segments = Vec<String>;

/// For each file, the files that it uses, each with one of the paths by which it does.
pub type ImportGraph = BTreeMap<String, BTreeMap<String, String>>;

const ITEM_KEYWORDS: [&str; 7] = ["struct", "enum", "trait", "type", "fn", "const", "static"];

#[derive(Default)]
struct Module {
    file: String,
    /// The names that `use` declarations bind.
    imports: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    items: BTreeSet<String>,
    /// Every path in its code and private imports. A re-export alone is not a use.
    paths: BTreeSet<Segments>,
}

struct Resolver<'a> {
    modules: BTreeMap<Segments, Module>,
    read: &'a dyn Fn(&str) -> Option<String>,
}

/// `read` gives the text of a file, by its path from `src`.
pub fn import_graph(read: &dyn Fn(&str) -> Option<String>) -> ImportGraph {
    let mut resolver = Resolver { modules: BTreeMap::new(), read };
    resolver.load(&[]);
    let mut graph = ImportGraph::new();
    for (name, module) in &resolver.modules {
        let edges = graph.entry(module.file.clone()).or_default();
        for path in &module.paths {
            if let Some(file) = resolver.defining_file(name, path).filter(|file| **file != module.file) {
                edges.entry(file.clone()).or_insert_with(|| path.join("::"));
            }
        }
    }
    graph
}

/// The edges that lie on a cycle.
pub fn cyclic_edges(graph: &ImportGraph) -> Vec<String> {
    let reaches = |start: &String, goal: &String| {
        let (mut visited, mut pending) = (BTreeSet::from([start]), vec![start]);
        while let Some(file) = pending.pop() {
            pending.extend(graph[file].keys().filter(|next| visited.insert(next)));
        }
        visited.contains(goal)
    };
    let edges = graph.iter().flat_map(|(from, edges)| edges.iter().map(move |(to, path)| (from, to, path)));
    edges.filter(|(from, to, _)| reaches(to, from)).map(|(from, to, path)| format!("{from} -> {to} ({path})")).collect()
}

impl Resolver<'_> {
    fn load(&mut self, name: &[String]) {
        let stem = if name.is_empty() { "lib".to_owned() } else { name.join("/") };
        let mut files = [format!("{stem}.rs"), format!("{stem}/mod.rs")].into_iter();
        let (text, file) = files.find_map(|file| Some(((self.read)(&file)?, file))).expect(&stem);
        self.add_module(name, file, text.parse().unwrap());
    }

    fn add_module(&mut self, name: &[String], file: String, code: TokenStream) {
        let mut module = Module { file, ..Module::default() };
        self.scan(name, &mut module, code);
        self.modules.insert(name.to_vec(), module);
    }

    fn scan(&mut self, name: &[String], module: &mut Module, code: TokenStream) {
        let tokens: Vec<_> = code.into_iter().collect();
        let (mut rest, mut is_public) = (&tokens[..], false);
        while let [first, after @ ..] = rest {
            let previous = tokens[..tokens.len() - rest.len()].last();
            let word = if let TokenTree::Group(_) = first { String::new() } else { first.to_string() };
            let from_first = std::mem::replace(&mut rest, after);
            match (word.as_str(), after) {
                ("#", [attribute, ..]) if attribute.to_string().replace(' ', "") == "[cfg(test)]" => {
                    rest = &after[after.iter().position(ends_item).map_or(after.len(), |end| end + 1)..];
                }
                ("mod", [TokenTree::Ident(child), body, ..]) => {
                    let child = [name, &[child.to_string()]].concat();
                    match body {
                        TokenTree::Group(body) => self.add_module(&child, module.file.clone(), body.stream()),
                        _ => self.load(&child),
                    }
                    rest = &after[2..];
                }
                ("use", [next, ..]) if !is_punct(next, '<') => {
                    let (tree, after) = after.split_at(after.iter().position(|token| is_punct(token, ';')).unwrap());
                    module.add_imports(Vec::new(), tree, is_public);
                    rest = after;
                }
                (keyword, [TokenTree::Ident(item), ..]) if ITEM_KEYWORDS.contains(&keyword) => {
                    module.items.insert(item.to_string());
                }
                _ => match first {
                    TokenTree::Group(group) => self.scan(name, module, group.stream()),
                    TokenTree::Ident(_)
                        if !previous.is_some_and(|token| is_punct(token, '.')) || starts_path(after) =>
                    {
                        let path;
                        (path, rest) = split_path(from_first);
                        module.paths.insert(path);
                    }
                    _ => {}
                },
            }
            // `pub(crate)` is two tokens.
            is_public = word == "pub" || (is_public && word.is_empty() && !ends_item(first));
        }
    }

    /// `None` if the path names a module, a local, or something outside the crate.
    fn defining_file(&self, from: &[String], path: &[String]) -> Option<&String> {
        let mut name = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let (module, after) = (self.modules.get(&name)?, &path[index + 1..]);
            let child = [&name[..], &path[index..=index]].concat();
            let import = module.imports.get(segment).filter(|target| **target != path[index..=index]);
            match (segment.as_str(), import) {
                ("crate", _) => name.clear(),
                ("super", _) => _ = name.pop(),
                ("self", _) => {}
                // A function may share the name of the module that it is re-exported from.
                _ if self.modules.contains_key(&child) && (!after.is_empty() || import.is_none()) => name = child,
                (_, Some(target)) if after.is_empty() || target[0] != *segment => {
                    return self.defining_file(&name, &[target, after].concat());
                }
                _ if module.items.contains(segment) => return Some(&module.file),
                _ => return self.through_globs(&name, segment).or((index > 0).then_some(&module.file)),
            }
        }
        None
    }

    fn through_globs(&self, name: &[String], item: &String) -> Option<&String> {
        let is_local = |glob: &&Segments| {
            ["crate", "super", "self"].contains(&&*glob[0]) || self.modules.contains_key(&[name, &glob[..1]].concat())
        };
        let globs = self.modules[name].globs.iter().filter(is_local);
        let mut files = globs.filter_map(|glob| self.defining_file(name, &[glob, std::slice::from_ref(item)].concat()));
        files.find(|file| self.modules.values().any(|module| module.file == **file && module.items.contains(item)))
    }
}

impl Module {
    /// `tree` is what follows `prefix` in a `use` declaration.
    fn add_imports(&mut self, prefix: Segments, tree: &[TokenTree], is_public: bool) {
        let (segments, rest) = split_path(tree);
        let mut path = [prefix, segments].concat();
        match rest.last() {
            Some(TokenTree::Group(list)) => {
                let list: Vec<_> = list.stream().into_iter().collect();
                for tree in list.split(|token| is_punct(token, ',')).filter(|tree| !tree.is_empty()) {
                    self.add_imports(path.clone(), tree, is_public);
                }
            }
            Some(star) if is_punct(star, '*') => self.globs.push(path),
            alias => {
                path.pop_if(|last| last == "self");
                self.paths.extend((!is_public).then(|| path.clone()));
                self.imports.insert(alias.map_or_else(|| path[path.len() - 1].clone(), ToString::to_string), path);
            }
        }
    }
}

/// The path `a::b::c` with which `tokens` begin, and what follows it.
fn split_path(mut tokens: &[TokenTree]) -> (Segments, &[TokenTree]) {
    let mut path = Vec::new();
    while let [TokenTree::Ident(segment), after @ ..] = tokens {
        path.push(segment.to_string());
        if !starts_path(after) {
            return (path, after);
        }
        tokens = &after[2..];
    }
    (path, tokens)
}

fn starts_path(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [first, second, ..] if is_punct(first, ':') && is_punct(second, ':'))
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

fn ends_item(token: &TokenTree) -> bool {
    is_punct(token, ';') || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}
