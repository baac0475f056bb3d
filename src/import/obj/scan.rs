//! Checks the statements of one section of an OBJ, and puts them in the one form that tobj reads rightly.
//!
//! tobj divides by a vertex's w, fails on a comment after a value, misaligns attributes that only some faces
//! have, and gives no line numbers.

use super::census::{State, smoothing_group};
use super::statement::{Section, Statement};
use crate::error::{Error, Result};
use crate::limits;
use ahash::AHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];
const MOST_IGNORED: usize = 8;

/// What the faces of one batch have in common.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Style {
    /// The name after `usemtl`.
    pub material: Option<Arc<str>>,
    /// The smoothing group of faces that have no normals; 0 is flat.
    pub smoothing: u32,
    /// Whether corners have a position, a texture coordinate and a normal.
    pub attributes: [bool; 3],
}

#[derive(Default)]
pub struct Faces {
    /// How many corners each has.
    pub sizes: Vec<u32>,
    /// Each corner's three indices, from 1; 0 where it has none.
    pub corners: Vec<[u32; 3]>,
}

/// The numbers of a run of `v`, `vt` or `vn` statements, each with a space before it.
#[derive(Default)]
pub struct Rows {
    text: String,
    starts: Vec<u32>,
}

#[derive(Default)]
pub struct Scanned {
    pub vertices: [Rows; 3],
    pub has_colors: bool,
    pub batches: Vec<(Style, Faces)>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
    /// The keywords that were passed over.
    pub ignored: BTreeSet<String>,
}

#[derive(Default)]
struct Scan {
    found: Scanned,
    state: State,
    /// The whole file's counts.
    totals: [usize; 3],
    corners: Vec<[u32; 3]>,
    /// Each style's batch, and that of the last face.
    numbers: AHashMap<Style, usize>,
    batch: usize,
}

impl Rows {
    pub fn get(&self, index: usize) -> &str {
        let end = self.starts.get(index + 1).map_or(self.text.len(), |&end| end as usize);
        &self.text[self.starts[index] as usize..end]
    }
}

/// `state` is that at the section's start, and `totals` the counts at the file's end.
pub fn scan(section: &Section, state: &State, totals: [usize; 3]) -> Result<Scanned> {
    let mut scan = Scan { state: state.clone(), totals, ..Scan::default() };
    for statement in section.statements() {
        match statement.keyword() {
            "v" => scan.vertex(&statement, 0)?,
            "vt" => scan.vertex(&statement, 1)?,
            "vn" => scan.vertex(&statement, 2)?,
            "f" | "fo" => scan.face(&statement, section)?,
            "usemtl" if statement.name().len() > limits::MATERIAL_NAME => {
                return Err(statement.error(format!("this name passes the limit of {} bytes", limits::MATERIAL_NAME)));
            }
            "usemtl" => scan.state.material = Some(statement.name().into()),
            "mtllib" => scan.found.libraries.push(statement.name().to_owned()),
            "s" => scan.state.smoothing = Some(smoothing_group(statement.values())),
            "o" | "g" => {}
            other => scan.ignore(other),
        }
    }
    Ok(scan.found)
}

/// The first position that is out of range. Looked for only once a face is known to use one.
pub fn bad_position(text: &str) -> Option<Error> {
    Section::whole(text).statements().filter(|statement| statement.keyword() == "v").find_map(|statement| {
        let mut words = statement.values().split_ascii_whitespace().take(3);
        words.find_map(|word| statement.number(word, limits::COORDINATE).err())
    })
}

impl Scan {
    fn vertex(&mut self, statement: &Statement, kind: usize) -> Result<()> {
        let (mut words, mut count) = (["0"; 6], 0);
        for (slot, word) in words.iter_mut().zip(statement.values().split_ascii_whitespace()) {
            (*slot, count) = (word, count + 1);
        }
        let (least, usual) = [(3, 3), (1, 2), (3, 3)][kind];
        if count < least {
            return Err(statement.error(format!("a {} needs {least} numbers, but this has {count}", KINDS[kind])));
        }
        let colored = kind == 0 && count == 6;
        self.found.has_colors |= colored;
        self.state.counts[kind] += 1;
        let rows = &mut self.found.vertices[kind];
        rows.starts.push(rows.text.len() as u32);
        for (place, word) in words[..if colored { 6 } else { usual }].iter().enumerate() {
            rows.text.push(' ');
            if is_short_decimal(word) {
                rows.text.push_str(word);
            } else {
                // Scanners write NaN for points that no face uses, so only a colour's range is checked here.
                let value = word.parse().ok().filter(|_| place < 3);
                let value: f64 = value.map_or_else(|| statement.number(word, limits::COORDINATE), Ok)?;
                rows.text.push_str(&format!("{value:e}"));
            }
        }
        Ok(())
    }

    fn face(&mut self, statement: &Statement, section: &Section) -> Result<()> {
        let values = statement.values();
        self.corners.clear();
        for word in values.split_ascii_whitespace().take(limits::FACE_CORNERS + 1) {
            let corner = self.corner(word, statement)?;
            self.corners.push(corner);
        }
        if self.corners.len() > limits::FACE_CORNERS {
            let error = statement.error(format!("this face passes the limit of {} corners", limits::FACE_CORNERS));
            return Err(error.with_fix("export the model triangulated"));
        }
        if self.corners.len() < 3 {
            if section.stops_in(statement) {
                return Err(statement.error("the file is cut off in the middle of this face"));
            }
            self.ignore("l");
            return Ok(());
        }
        let attributes = [0, 1, 2].map(|kind| self.corners.iter().all(|corner| corner[kind] > 0));
        // Blender writes "(null)" for none.
        let material = self.state.material.clone().filter(|name| !matches!(&**name, "" | "(null)"));
        let style =
            Style { material, smoothing: self.state.smoothing.filter(|_| !attributes[2]).unwrap_or(0), attributes };
        let batches = &mut self.found.batches;
        if batches.get(self.batch).is_none_or(|batch| batch.0 != style) {
            self.batch = *self.numbers.entry(style.clone()).or_insert(batches.len());
            batches.extend((self.batch == batches.len()).then(|| (style, Faces::default())));
        }
        let faces = &mut batches[self.batch].1;
        faces.sizes.push(self.corners.len() as u32);
        faces.corners.extend(&self.corners);
        Ok(())
    }

    fn corner(&self, word: &str, statement: &Statement) -> Result<[u32; 3]> {
        let malformed = || statement.error(format!("`{word}` is not a corner, such as 7, 7/3, 7//2 or 7/3/2"));
        let mut corner = [0; 3];
        for (kind, digits) in word.split(['/']).enumerate().filter(|(_, digits)| !digits.is_empty()) {
            let (Ok(index), Some(&total)) = (digits.parse::<i32>(), self.totals.get(kind)) else {
                return Err(malformed());
            };
            let (steps, so_far, name) = (index.unsigned_abs() as usize, self.state.counts[kind], KINDS[kind]);
            corner[kind] = match index < 0 {
                // Many files give indices of texture coordinates or normals that they then leave out altogether.
                true if kind > 0 && so_far == 0 => 0,
                false if kind > 0 && total == 0 => 0,
                true if steps > so_far => {
                    return Err(statement.error(format!("{name} {index} lies before the first of the {so_far} so far")));
                }
                false if steps > total => {
                    return Err(statement.error(format!("this face uses {name} {index}, but the file has {total}")));
                }
                true => (so_far + 1 - steps) as u32,
                false => steps as u32,
            };
        }
        if corner[0] == 0 {
            return Err(malformed().with_fix("vertices are counted from 1"));
        }
        Ok(corner)
    }

    fn ignore(&mut self, keyword: &str) {
        if self.found.ignored.len() < MOST_IGNORED || keyword == "surf" {
            self.found.ignored.insert(keyword.chars().filter(|c| !c.is_control()).take(16).collect());
        }
    }
}

/// Whether `word` is a short number in range by its shape alone, as nearly all are.
fn is_short_decimal(word: &str) -> bool {
    let unsigned = word.strip_prefix('-').unwrap_or(word).as_bytes();
    let whole = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let fraction = unsigned[whole..].strip_prefix(b".").unwrap_or(&unsigned[whole..]);
    (1..=9).contains(&whole) && fraction.len() < 24 && fraction.iter().all(u8::is_ascii_digit)
}
