//! Checks an OBJ's statements, and rewrites them in the one form that tobj reads rightly.
//!
//! tobj divides by a vertex's w, fails on a comment after a value, misaligns attributes that only some faces
//! have, and gives no line numbers.

use super::statement::{Statement, statements};
use crate::error::{Error, Result};
use crate::limits;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];
const MOST_IGNORED: usize = 8;

/// What the faces of one batch have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Style {
    /// An index into [`Tidy::materials`].
    pub material: Option<usize>,
    /// The smoothing group of faces that have no normals; 0 is flat.
    pub smoothing: u32,
    /// Whether corners have a position, a texture coordinate and a normal.
    attributes: [bool; 3],
}

#[derive(Default)]
pub struct Tidy {
    /// All `v`, `vt` and `vn` lines.
    pub vertices: String,
    /// Each is one `o` line and its faces, with absolute indices.
    pub batches: Vec<(Style, String)>,
    /// The names after `usemtl`.
    pub materials: Vec<String>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
    /// The keywords that were passed over.
    pub ignored: BTreeSet<String>,
}

#[derive(Default)]
struct Scan {
    tidy: Tidy,
    pad_colors: bool,
    colored: usize,
    counts: [usize; 3],
    /// The highest index of each kind, and its line.
    highest: [(usize, usize); 3],
    triangles: usize,
    style: Style,
    batch: Option<(Style, usize)>,
    batches: HashMap<Style, usize>,
    materials: HashMap<String, usize>,
    corners: Vec<[usize; 3]>,
}

pub fn tidy(text: &str) -> Result<Tidy> {
    let mut scan = Scan::default().run(text)?;
    if scan.colored > 0 && scan.colored < scan.counts[0] {
        scan = Scan { pad_colors: true, ..Scan::default() }.run(text)?;
    }
    if scan.triangles == 0 {
        return Err(Error::new("it has no faces").with_fix("export the model as polygons, not points, lines or NURBS"));
    }
    for (kind, ((index, line), count)) in scan.highest.into_iter().zip(scan.counts).enumerate() {
        // Many files give indices of texture coordinates or normals that they then leave out altogether.
        if index > count && (kind == 0 || count > 0) {
            let message = format!("this face uses {} {index}, but the file has {count}", KINDS[kind]);
            let face = statements(text).find(|statement| statement.line == line);
            return Err(face.map_or_else(|| Error::new(&message), |face| face.error(&message)));
        }
    }
    Ok(scan.tidy)
}

/// The first number of a vertex line that is malformed or out of range. Looked for only once one is known to be.
pub fn bad_number(text: &str) -> Option<Error> {
    let mut vertices = statements(text).filter(|statement| matches!(statement.keyword(), "v" | "vt" | "vn"));
    vertices.find_map(|statement| {
        let suspect = |word: &&str| statement.keyword() == "v" || word.parse::<f64>().is_err();
        let mut words = statement.values().split_ascii_whitespace().filter(suspect);
        words.find_map(|word| statement.number(word, limits::COORDINATE).err())
    })
}

impl Scan {
    fn run(mut self, text: &str) -> Result<Self> {
        self.tidy.vertices.reserve(text.len());
        for statement in statements(text) {
            match statement.keyword() {
                "v" => self.vertex(&statement, 0)?,
                "vt" => self.vertex(&statement, 1)?,
                "vn" => self.vertex(&statement, 2)?,
                "f" | "fo" => self.face(&statement, text)?,
                "usemtl" => self.use_material(statement.name()),
                "mtllib" => self.tidy.libraries.push(statement.name().to_owned()),
                "s" => {
                    let group = statement.values().trim();
                    self.style.smoothing = group.parse().unwrap_or(u32::from(group == "on"));
                }
                "o" | "g" => {}
                other => self.ignore(other),
            }
        }
        Ok(self)
    }

    fn vertex(&mut self, statement: &Statement, kind: usize) -> Result<()> {
        let (mut words, mut count) = (["0"; 6], 0);
        for (slot, word) in words.iter_mut().zip(statement.values().split_ascii_whitespace()) {
            (*slot, count) = (word, count + 1);
        }
        let (keyword, least, mut kept) = [("v", 3, 3), ("vt", 1, 2), ("vn", 3, 3)][kind];
        if count < least {
            return Err(statement.error(format!("a {} needs {least} numbers, but this has {count}", KINDS[kind])));
        }
        if kind == 0 && count == 6 {
            // tobj passes over a colour that it cannot read, and so shifts all the rest.
            words[3..].iter().try_for_each(|word| statement.number(word, limits::COORDINATE).map(drop))?;
            (kept, self.colored) = (6, self.colored + 1);
        } else if kind == 0 && self.pad_colors {
            kept = 6;
            words[3..].fill("-1");
        }
        self.counts[kind] += 1;
        self.tidy.vertices.push_str(keyword);
        for word in &words[..kept] {
            self.tidy.vertices.push(' ');
            self.tidy.vertices.push_str(word);
        }
        self.tidy.vertices.push('\n');
        Ok(())
    }

    fn face(&mut self, statement: &Statement, text: &str) -> Result<()> {
        let values = statement.values();
        self.corners.clear();
        for word in values.split_ascii_whitespace().take(limits::FACE_CORNERS + 1) {
            let corner = self.corner(word, statement)?;
            self.corners.push(corner);
        }
        if self.corners.len() < 3 {
            if text.trim_end_matches(' ').strip_suffix(values).is_some_and(|before| before.ends_with('f')) {
                return Err(statement.error("the file is cut off in the middle of this face"));
            }
            self.ignore("l");
            return Ok(());
        }
        self.triangles += self.corners.len() - 2;
        if self.corners.len() > limits::FACE_CORNERS {
            let error = statement.error(format!("this face passes the limit of {} corners", limits::FACE_CORNERS));
            return Err(error.with_fix("export the model triangulated"));
        }
        if self.triangles > limits::TRIANGLES {
            return Err(statement.error(format!("the model passes the limit of {} triangles", limits::TRIANGLES)));
        }
        self.write_face(values);
        Ok(())
    }

    /// The indices of a corner, from 1; 0 where it has none.
    fn corner(&mut self, word: &str, statement: &Statement) -> Result<[usize; 3]> {
        let malformed = || statement.error(format!("`{word}` is not a corner, such as 7, 7/3, 7//2 or 7/3/2"));
        let mut corner = [0; 3];
        for (kind, digits) in word.split(['/']).enumerate().filter(|(_, digits)| !digits.is_empty()) {
            let (Ok(index), Some(&count)) = (digits.parse::<i32>(), self.counts.get(kind)) else {
                return Err(malformed());
            };
            let steps = index.unsigned_abs() as usize;
            corner[kind] = if index < 0 { (count + 1).saturating_sub(steps) } else { steps };
            if index < 0 && corner[kind] == 0 && (kind == 0 || count > 0) {
                return Err(
                    statement.error(format!("{} {index} lies before the first of the {count} so far", KINDS[kind]))
                );
            }
            if corner[kind] > self.highest[kind].0 {
                self.highest[kind] = (corner[kind], statement.line);
            }
        }
        if corner[0] == 0 {
            return Err(malformed().with_fix("vertices are counted from 1"));
        }
        Ok(corner)
    }

    fn write_face(&mut self, values: &str) {
        let attributes = [0, 1, 2].map(|kind| self.corners.iter().all(|corner| corner[kind] > 0));
        let smoothing = if attributes[2] { 0 } else { self.style.smoothing };
        let batch = self.batch_of(Style { attributes, smoothing, ..self.style });
        let faces = &mut self.tidy.batches[batch].1;
        faces.push('f');
        if !values.contains('-') && self.corners.iter().all(|corner| corner.map(|index| index > 0) == attributes) {
            faces.push_str(values);
        } else {
            for corner in &self.corners {
                // tobj reads an index of 0 as none. Writing to a string cannot fail.
                let [v, vt, vn] = [0, 1, 2].map(|kind| if attributes[kind] { corner[kind] } else { 0 });
                let _ = write!(faces, " {v}/{vt}/{vn}");
            }
        }
        faces.push('\n');
    }

    fn batch_of(&mut self, style: Style) -> usize {
        if let Some((_, index)) = self.batch.filter(|(last, _)| *last == style) {
            return index;
        }
        let index = *self.batches.entry(style).or_insert_with(|| {
            self.tidy.batches.push((style, "o\n".to_owned()));
            self.tidy.batches.len() - 1
        });
        self.batch = Some((style, index));
        index
    }

    fn use_material(&mut self, name: &str) {
        // Blender writes "(null)" for none.
        self.style.material = (!matches!(name, "" | "(null)")).then(|| {
            *self.materials.entry(name.to_owned()).or_insert_with(|| {
                self.tidy.materials.push(name.to_owned());
                self.tidy.materials.len() - 1
            })
        });
    }

    fn ignore(&mut self, keyword: &str) {
        if self.tidy.ignored.len() < MOST_IGNORED || keyword == "surf" {
            self.tidy.ignored.insert(keyword.chars().filter(|c| !c.is_control()).take(16).collect());
        }
    }
}
