//! Puts the lines of an OBJ in the one form that tobj reads correctly, and passes them on in blocks.
//!
//! tobj divides by a vertex's w, fails on a comment after a value or a continued line, and misaligns attributes that
//! only some vertices or faces have. So the vertices go first, and then the faces in groups that have the same
//! attributes. Numbers and ordinary faces are passed on as they were written.

use super::statement::{Statement, ends_in, statements};
use crate::error::{Error, Result};
use crate::import::numbers::is_windows_nan;
use crate::limits;
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeSet;
use std::mem::take;

const VERTEX_KEYWORDS: [&str; 3] = ["v", "vt", "vn"];
const VERTEX_NOUNS: [&str; 3] = ["vertex", "texture coordinate", "normal"];
const VERTEX_BLOCK_BYTES: usize = 1 << 16;
const MOST_IGNORED: usize = 8;

/// What the faces of one group have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FaceGroup {
    /// An index into [`ObjLayout::materials`].
    pub material: Option<usize>,
    /// The smoothing group of faces that have no normals; 0 is flat.
    pub smoothing: u32,
    /// Whether corners have a position, a texture coordinate and a normal.
    attributes: [bool; 3],
}

/// What a file says besides its numbers.
#[derive(Default)]
pub struct ObjLayout {
    /// For each block of faces that was passed on, its group and that group's rank by first appearance.
    pub blocks: Vec<(usize, FaceGroup)>,
    /// The names after `usemtl`.
    pub materials: IndexSet<String>,
    /// What follows each `mtllib`.
    pub libraries: IndexSet<String>,
    /// The keywords that were skipped.
    pub ignored: BTreeSet<String>,
    /// Whether a vertex with a colour followed one that was passed on without. The run must be repeated with `colors`.
    pub misaligned_colors: bool,
}

#[derive(Clone, Copy, Default)]
pub struct LineCleaner {
    /// The most faces in a block. tobj welds the vertices of each block on its own.
    pub block_faces: usize,
    /// Whether every vertex is given a colour. A negative one stands for none.
    pub colors: bool,
    /// Whether to check every number and index as well, to locate an error that tobj reported without a line.
    pub strict: bool,
}

impl LineCleaner {
    pub fn run(mut self, text: &str, send: &mut dyn FnMut(String)) -> Result<ObjLayout> {
        let mut layout = ObjLayout::default();
        let totals = self.send_vertices(text, &mut layout, send)?;
        self.send_faces(text, totals, &mut layout, send)?;
        if layout.blocks.is_empty() {
            let fix = "export the model as polygons, not points, lines or NURBS";
            return Err(Error::new("it has no faces").with_fix(fix));
        }
        Ok(layout)
    }

    /// Returns how many there are of each kind.
    fn send_vertices(
        &mut self,
        text: &str,
        layout: &mut ObjLayout,
        send: &mut dyn FnMut(String),
    ) -> Result<[usize; 3]> {
        let (mut block, mut totals, mut triangles) = (String::new(), [0; 3], 0);
        // A triangle takes two bytes or more. They are counted here, so that tobj gets no faces of an oversized file.
        let may_pass_limit = text.len() > 2 * limits::TRIANGLES;
        for statement in statements(text) {
            if let Some(kind) = vertex_kind(&statement) {
                let had_colors = self.colors;
                self.write_vertex(&statement, kind, &mut block)?;
                layout.misaligned_colors |= self.colors != had_colors && totals[0] > 0;
                totals[kind] += 1;
            } else if may_pass_limit && matches!(statement.keyword(), "f" | "fo") {
                triangles += statement.words().count().saturating_sub(2);
                limits::check(triangles, limits::TRIANGLES, "triangles or more")?;
            }
            if block.len() >= VERTEX_BLOCK_BYTES {
                send(take(&mut block));
            }
        }
        send(block);
        Ok(totals)
    }

    fn write_vertex(&mut self, statement: &Statement, kind: usize, block: &mut String) -> Result<()> {
        let (mut words, mut count) = (["0"; 6], 0);
        for (slot, word) in words.iter_mut().zip(statement.words()) {
            (*slot, count) = (word, count + 1);
        }
        let (least, usual) = [(3, 3), (1, 2), (3, 3)][kind];
        if count < least {
            let noun = VERTEX_NOUNS[kind];
            return Err(statement.error(format!("a {noun} needs {least} numbers, but this has {count}")));
        }
        let has_color = kind == 0 && count == 6;
        self.colors |= has_color;
        block.push_str(VERTEX_KEYWORDS[kind]);
        for (index, word) in words[..if has_color { 6 } else { usual }].iter().enumerate() {
            let word = if index < 3 && is_windows_nan(word) { "nan" } else { word };
            // tobj skips a bad colour in silence. NaN is allowed elsewhere: scanners write it for unused points.
            if index >= 3 || (self.strict && word.parse::<f64>().is_err()) {
                statement.number(word, limits::COORDINATE)?;
            }
            block.push(' ');
            block.push_str(word);
        }
        block.push_str(if kind == 0 && self.colors && !has_color { " -1 -1 -1\n" } else { "\n" });
        Ok(())
    }

    fn send_faces(
        &self,
        text: &str,
        totals: [usize; 3],
        layout: &mut ObjLayout,
        send: &mut dyn FnMut(String),
    ) -> Result<()> {
        let (mut counts, mut material, mut smoothing) = ([0; 3], None, 0);
        // For each group, the text of its unfinished block and the faces in it.
        let mut groups = IndexMap::<FaceGroup, (String, usize), ahash::RandomState>::default();
        let mut blocks = Vec::new();
        let mut flush = |rank: usize, group: FaceGroup, block: &mut (String, usize)| {
            blocks.push((rank, group));
            send("g\n".to_owned());
            send(take(block).0);
        };
        for statement in statements(text) {
            match statement.keyword() {
                "f" | "fo" => {
                    let rewritten;
                    let (attributes, corners) = match ordinary_face(&statement, totals).filter(|_| !self.strict) {
                        Some(attributes) => (attributes, statement.values()),
                        None => match rewrite_face(&statement, counts, totals)? {
                            Some(face) => {
                                rewritten = face;
                                (rewritten.0, rewritten.1.as_str())
                            }
                            None if ends_in(text, &statement) => {
                                return Err(statement.error("the file is cut off in the middle of this face"));
                            }
                            None => {
                                layout.ignore("l");
                                continue;
                            }
                        },
                    };
                    let group =
                        FaceGroup { material, smoothing: if attributes[2] { 0 } else { smoothing }, attributes };
                    let entry = groups.entry(group);
                    let (rank, block) = (entry.index(), entry.or_default());
                    block.0.extend(["f", corners, "\n"]);
                    block.1 += 1;
                    if block.1 == self.block_faces {
                        flush(rank, group, block);
                    }
                }
                "usemtl" => material = layout.material(&statement)?,
                "mtllib" => drop(layout.libraries.insert(statement.name().to_owned())),
                "s" => smoothing = smoothing_group(statement.values().trim()),
                "o" | "g" => {}
                other => match vertex_kind(&statement) {
                    Some(kind) => counts[kind] += 1,
                    None => layout.ignore(other),
                },
            }
        }
        let unfinished = groups.iter_mut().enumerate().filter(|(_, (_, block))| block.1 > 0);
        unfinished.for_each(|(rank, (&group, block))| flush(rank, group, block));
        layout.blocks = blocks;
        Ok(())
    }
}

impl ObjLayout {
    fn material(&mut self, usemtl: &Statement) -> Result<Option<usize>> {
        let name = usemtl.name();
        if name.len() > limits::MATERIAL_NAME {
            return Err(
                usemtl.locate(Error::limit(format!("this name passes the limit of {} bytes", limits::MATERIAL_NAME)))
            );
        }
        // Blender writes "(null)" for none.
        Ok((!matches!(name, "" | "(null)")).then(|| self.materials.insert_full(name.to_owned()).0))
    }

    fn ignore(&mut self, keyword: &str) {
        if self.ignored.len() < MOST_IGNORED || keyword == "surf" {
            self.ignored.insert(keyword.chars().filter(|c| !c.is_control()).take(16).collect());
        }
    }
}

fn vertex_kind(statement: &Statement) -> Option<usize> {
    VERTEX_KEYWORDS.iter().position(|&keyword| keyword == statement.keyword())
}

fn smoothing_group(value: &str) -> u32 {
    value.parse().unwrap_or(u32::from(value == "on"))
}

/// The attributes of a face that tobj can take as it is: its corners all have the same ones, as positive indices.
fn ordinary_face(face: &Statement, totals: [usize; 3]) -> Option<[bool; 3]> {
    let (mut shared, mut corners) = (None, 0);
    for word in face.words() {
        let mut attributes = [false; 3];
        for (kind, digits) in word.as_bytes().split(|&byte| byte == b'/').enumerate() {
            *attributes.get_mut(kind)? = match digits {
                [] if kind > 0 => false,
                [b'1'..=b'9', rest @ ..] if totals.get(kind)? > &0 && rest.len() < 9 => {
                    rest.iter().all(u8::is_ascii_digit).then_some(true)?
                }
                _ => return None,
            };
        }
        corners += 1;
        if *shared.get_or_insert(attributes) != attributes {
            return None;
        }
    }
    shared.filter(|_| (3..=limits::FACE_CORNERS).contains(&corners))
}

/// Any other face, with absolute indices of the attributes that all its corners have. `None` for a point or line.
fn rewrite_face(face: &Statement, counts: [usize; 3], totals: [usize; 3]) -> Result<Option<([bool; 3], String)>> {
    let corners = face.words().take(limits::FACE_CORNERS + 1).map(|word| corner(word, face, counts, totals));
    let corners = corners.collect::<Result<Vec<_>>>()?;
    if corners.len() > limits::FACE_CORNERS {
        let error = Error::limit(format!("this face passes the limit of {} corners", limits::FACE_CORNERS));
        return Err(face.locate(error).with_fix("export the model triangulated"));
    }
    let attributes = [0, 1, 2].map(|kind| corners.iter().all(|corner| corner[kind] > 0));
    let mut text = String::with_capacity(32 * corners.len());
    for corner in &corners {
        for kind in (0..3).filter(|&kind| attributes[kind..].contains(&true)) {
            text.push(if kind == 0 { ' ' } else { '/' });
            if attributes[kind] {
                text.push_str(itoa::Buffer::new().format(corner[kind]));
            }
        }
    }
    Ok((corners.len() >= 3).then_some((attributes, text)))
}

/// A corner's indices from 1, with 0 for none. `counts` are the vertices before its face, and `totals` the file's.
fn corner(word: &str, face: &Statement, counts: [usize; 3], totals: [usize; 3]) -> Result<[usize; 3]> {
    let malformed = || face.error(format!("`{word}` is not a corner, such as 7, 7/3, 7//2 or 7/3/2"));
    let mut corner = [0; 3];
    for (kind, digits) in word.split(['/']).enumerate().filter(|(_, digits)| !digits.is_empty()) {
        let (Ok(index), Some(&total)) = (digits.parse::<i32>(), totals.get(kind)) else { return Err(malformed()) };
        let (steps, so_far, noun) = (index.unsigned_abs() as usize, counts[kind], VERTEX_NOUNS[kind]);
        corner[kind] = match index < 0 {
            // Many files give indices of texture coordinates or normals that they then leave out altogether.
            true if kind > 0 && so_far == 0 => 0,
            false if kind > 0 && total == 0 => 0,
            true if steps > so_far => {
                return Err(face.error(format!("{noun} {index} lies before the first of the {so_far} so far")));
            }
            false if steps > total => {
                return Err(face.error(format!("this face uses {noun} {index}, but the file has {total}")));
            }
            true => so_far + 1 - steps,
            false => steps,
        };
    }
    if corner[0] == 0 { Err(malformed().with_fix("vertices are counted from 1")) } else { Ok(corner) }
}
