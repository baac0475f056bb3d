//! Checks the statements of one section of an OBJ, and puts them in the one form that tobj reads rightly.
//!
//! tobj divides by a vertex's w, fails on a comment after a value, misaligns attributes that only some faces
//! have, and gives no line numbers.

use super::census::{State, smoothing_group};
use super::statement::{Section, Statement};
use crate::error::Result;
use crate::limits;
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
    pub runs: Vec<(Style, Faces)>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
    /// The keywords that were passed over.
    pub ignored: BTreeSet<String>,
}

struct Scan {
    found: Scanned,
    state: State,
    /// The whole file's counts.
    totals: [usize; 3],
    corners: Vec<[u32; 3]>,
}

impl Rows {
    pub fn get(&self, index: usize) -> &str {
        let end = self.starts.get(index + 1).map_or(self.text.len(), |&end| end as usize);
        &self.text[self.starts[index] as usize..end]
    }
}

/// `state` is that at the section's start, and `totals` the counts at the file's end.
pub fn scan(section: &Section, state: &State, totals: [usize; 3]) -> Result<Scanned> {
    let mut scan = Scan { found: Scanned::default(), state: state.clone(), totals, corners: Vec::new() };
    for statement in section.statements() {
        match statement.keyword() {
            "v" => scan.vertex(&statement, 0)?,
            "vt" => scan.vertex(&statement, 1)?,
            "vn" => scan.vertex(&statement, 2)?,
            "f" | "fo" => scan.face(&statement, section)?,
            "usemtl" => scan.state.material = Some(statement.name().into()),
            "mtllib" => scan.found.libraries.push(statement.name().to_owned()),
            "s" => scan.state.smoothing = Some(smoothing_group(statement.values())),
            "o" | "g" => {}
            other => scan.ignore(other),
        }
    }
    Ok(scan.found)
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
        for word in &words[..if colored { 6 } else { usual }] {
            // A normal or a texture coordinate that is not finite is left out later.
            if !is_modest_decimal(word) && (kind == 0 || word.parse::<f64>().is_err()) {
                statement.number(word, limits::COORDINATE)?;
            }
            rows.text.push(' ');
            rows.text.push_str(word);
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
        let runs = &mut self.found.runs;
        let mut run = runs.pop_if(|run| run.0 == style).unwrap_or((style, Faces::default()));
        run.1.sizes.push(self.corners.len() as u32);
        run.1.corners.extend(&self.corners);
        runs.push(run);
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

/// Whether `word` is a number in range by its shape alone, as nearly all are.
fn is_modest_decimal(word: &str) -> bool {
    let unsigned = word.strip_prefix('-').unwrap_or(word).as_bytes();
    let whole = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let fraction = unsigned[whole..].strip_prefix(b".").unwrap_or(&unsigned[whole..]);
    (1..=9).contains(&whole) && fraction.iter().all(u8::is_ascii_digit)
}
