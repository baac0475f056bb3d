//! An OBJ's faces in batches of one style, cut into small models that tobj can read side by side.

use super::census::{State, census};
use super::scan::{Faces, Scanned, Style, scan};
use super::statement::Section;
use crate::error::{Error, Result};
use crate::{limits, parallel};
use ahash::AHashMap;
use std::collections::BTreeSet;

pub struct Tidy {
    states: Vec<State>,
    sections: Vec<Scanned>,
    batches: Vec<(Style, Faces)>,
    has_colors: bool,
}

/// Some of the faces of one batch.
pub struct Piece<'a> {
    pub style: &'a Style,
    sizes: &'a [u32],
    corners: &'a [[u32; 3]],
}

impl Tidy {
    pub fn new(text: &str) -> Result<Self> {
        let sections = Section::whole(text).split();
        let states = census(&sections);
        let State { counts, triangles, .. } = states[sections.len()];
        if triangles > limits::TRIANGLES {
            return Err(Error::new(format!("the model passes the limit of {} triangles", limits::TRIANGLES)));
        }
        let scans: Vec<_> = parallel::map(sections.iter().zip(&states), |(text, state)| scan(text, state, counts));
        let mut sections = scans.into_iter().collect::<Result<Vec<_>>>()?;
        if triangles == 0 {
            return Err(
                Error::new("it has no faces").with_fix("export the model as polygons, not points, lines or NURBS")
            );
        }
        let (mut batches, mut numbers) = (Vec::new(), AHashMap::new());
        for (style, faces) in sections.iter_mut().flat_map(|section| std::mem::take(&mut section.batches)) {
            let number = *numbers.entry(style.clone()).or_insert(batches.len());
            batches.extend((number == batches.len()).then(|| (style, Faces::default())));
            batches[number].1.sizes.extend(faces.sizes);
            batches[number].1.corners.extend(faces.corners);
        }
        Ok(Self { has_colors: sections.iter().any(|section| section.has_colors), states, sections, batches })
    }

    /// What follows each `mtllib`.
    pub fn libraries(&self) -> impl Iterator<Item = &String> {
        self.sections.iter().flat_map(|section| &section.libraries)
    }

    /// The keywords that were passed over.
    pub fn ignored(&self) -> BTreeSet<&String> {
        self.sections.iter().flat_map(|section| &section.ignored).collect()
    }

    pub fn names_materials(&self) -> bool {
        self.batches.iter().any(|(style, _)| style.material.is_some())
    }

    pub fn pieces(&self, block: usize) -> Vec<Piece<'_>> {
        let mut pieces = Vec::new();
        for (style, faces) in &self.batches {
            let mut rest = &faces.corners[..];
            for sizes in faces.sizes.chunks(block) {
                let corners;
                (corners, rest) = rest.split_at(sizes.iter().sum::<u32>() as usize);
                pieces.push(Piece { style, sizes, corners });
            }
        }
        pieces
    }

    /// An OBJ of `piece` alone. If any vertex of the file has a colour, those without one get a negative colour.
    pub fn text_of(&self, piece: &Piece) -> String {
        let kinds = piece.style.attributes.iter().rposition(|&present| present).map_or(0, |last| last + 1);
        let mut numbers =
            [0, 1, 2].map(|kind| AHashMap::with_capacity(piece.corners.len() * usize::from(kind < kinds)));
        let (mut vertices, mut faces, mut corners) = (String::new(), String::new(), piece.corners.iter());
        for &size in piece.sizes {
            faces.push('f');
            for corner in corners.by_ref().take(size as usize) {
                for kind in 0..kinds {
                    faces.push(if kind == 0 { ' ' } else { '/' });
                    if !piece.style.attributes[kind] {
                        continue;
                    }
                    let next = numbers[kind].len() as u32 + 1;
                    let number = *numbers[kind].entry(corner[kind]).or_insert(next);
                    faces.push_str(itoa::Buffer::new().format(number));
                    if number == next {
                        let row = self.row(kind, corner[kind] as usize - 1);
                        let lacks_color = self.has_colors && kind == 0 && row.matches(' ').count() == 3;
                        vertices.extend([["v", "vt", "vn"][kind], row, if lacks_color { " -1 -1 -1\n" } else { "\n" }]);
                    }
                }
            }
            faces.push('\n');
        }
        vertices + &faces
    }

    fn row(&self, kind: usize, index: usize) -> &str {
        let section = self.states.partition_point(|state| state.counts[kind] <= index) - 1;
        self.sections[section].vertices[kind].get(index - self.states[section].counts[kind])
    }
}
