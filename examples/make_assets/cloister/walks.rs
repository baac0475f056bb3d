//! The four walks and the bell tower, put together from one kit of bays.

use super::arch::MAIN;
use super::column::column;
use super::material::{ASHLAR, IRON, LIMESTONE, OAK, STAINED_GLASS, TERRACOTTA, VOUSSOIRS};
use super::mesh::Mesh;
use super::model::{EAST, Model, NORTH, Part, SOUTH, WEST, at, side, turn};
use super::tracery::{self, LANCET};
use super::wall::{self, SILL};
use super::{ARCADE, BAY, OUTER_WALL, WALL_HEIGHT, vault};
use glam::{Affine3A, vec3};
use std::f32::consts::{FRAC_PI_2, PI};

#[derive(Clone, Copy, PartialEq)]
enum Bay {
    Blank,
    Door,
    Gateway,
    /// Glazed above the lancets.
    Arcade,
    Window,
    Belfry,
}

struct Kit {
    blank: Part,
    pierced: Part,
    parapet: Part,
    coping: Part,
    archivolt: Part,
    door: Part,
    tracery: Part,
    head_glass: Part,
    whole_glass: Part,
    saddle_bars: Part,
    colonnette: Part,
    shaft: Part,
    pier: Part,
    cornice: Part,
}

pub fn build(model: &mut Model) {
    let kit = Kit::new(model);
    let transverse = model.part("transverse arch", &VOUSSOIRS, wall::archivolt(MAIN.springing - 0.01));
    let buttress = model.part("buttress", &ASHLAR, wall::buttress());
    let vault = [model.part("vault", &ASHLAR, vault::webs()), model.part("ribs", &VOUSSOIRS, vault::ribs())];
    let middle = ARCADE + BAY / 2.0;
    for walk in [NORTH, WEST, SOUTH, EAST] {
        for index in -3..=3 {
            let x = index as f32 * BAY;
            let (outer, inner) = (side(walk) * at(x, 0.0, -OUTER_WALL), side(walk) * at(x, 0.0, -ARCADE));
            let to_pier = at(BAY / 2.0, 0.0, 0.0);
            let bay = outer_bay(walk, index);
            // Every other wall is turned round, so that its stones do not repeat.
            kit.bay(model, bay, outer * turn(PI * index as f32));
            model.place(kit.pier, outer * to_pier);
            if bay == Bay::Blank {
                model.place(kit.parapet, outer * at(0.0, -0.18, 0.3));
                model.place(kit.coping, outer * at(0.0, 0.46, 0.3));
            }
            // The last bay of a walk is the first of the next.
            if index == 3 {
                continue;
            }
            vault.iter().for_each(|&part| model.place(part, side(walk) * at(x, 0.0, -middle)));
            model.place(transverse, side(walk) * at(x + BAY / 2.0, 0.0, -middle) * turn(FRAC_PI_2));
            kit.respond(model, outer * to_pier);
            kit.respond(model, inner * to_pier * turn(PI));
            if index > -3 {
                kit.bay(model, inner_bay(walk, index), inner);
                model.place(kit.cornice, inner);
                model.place(kit.pier, inner * to_pier);
            }
            if (-2..2).contains(&index) {
                model.place(buttress, inner * to_pier);
            }
        }
    }
    tower(model, &kit);
}

fn outer_bay(walk: usize, index: i32) -> Bay {
    match (walk, index) {
        (WEST, _) | (EAST, -3 | 3) | (SOUTH | NORTH, -3 | 3) if (walk, index) != (NORTH, 3) => Bay::Window,
        (NORTH, 3) | (EAST | SOUTH, 0) => Bay::Door,
        _ => Bay::Blank,
    }
}

fn inner_bay(walk: usize, index: i32) -> Bay {
    match (walk, index) {
        (NORTH, 0) => Bay::Window,
        (WEST | SOUTH | EAST, 0) | (NORTH, 2) => Bay::Gateway,
        _ => Bay::Arcade,
    }
}

/// Its lowest storey is mostly below ground.
fn tower(model: &mut Model, kit: &Kit) {
    let foot = at(BAY, -3.4, -OUTER_WALL - 2.5);
    for (storey, bay) in [Bay::Blank, Bay::Blank, Bay::Belfry].into_iter().enumerate() {
        for face in 0..4 {
            let place = foot * side(face) * at(0.0, storey as f32 * WALL_HEIGHT, BAY / 2.0);
            kit.bay(model, bay, place);
            model.place(kit.cornice, place);
            model.place(kit.pier, place * at(BAY / 2.0, 0.0, 0.0));
        }
    }
    let spire = Mesh::prism(&[(0.0, 0.0), (2.35, 0.0), (2.35, 0.08), (1.5, 0.8), (0.0, 3.0)], 4);
    model.add("spire", &TERRACOTTA, spire.moved(foot * at(0.0, 3.0 * WALL_HEIGHT, 0.0)));
}

impl Kit {
    fn new(model: &mut Model) -> Self {
        Self {
            blank: model.part("wall", &ASHLAR, wall::blank()),
            pierced: model.part("spandrels", &ASHLAR, wall::pierced()),
            parapet: model.part("parapet", &ASHLAR, wall::parapet()),
            coping: model.part("coping", &LIMESTONE, wall::coping()),
            archivolt: model.part("archivolt", &VOUSSOIRS, wall::archivolt(0.0)),
            door: model.part("door", &OAK, wall::door()),
            tracery: model.part("tracery", &LIMESTONE, tracery::head()),
            head_glass: model.part("rose", &STAINED_GLASS, tracery::head_glass()),
            whole_glass: model.part("window", &STAINED_GLASS, tracery::whole_glass()),
            saddle_bars: model.part("saddle bars", &IRON, tracery::saddle_bars()),
            colonnette: model.part("colonnette", &LIMESTONE, column(LANCET.springing - SILL)),
            shaft: model.part("shaft", &LIMESTONE, column(MAIN.springing)),
            pier: model.part("pier", &ASHLAR, wall::pier()),
            cornice: model.part("cornice", &LIMESTONE, wall::cornice()),
        }
    }

    fn bay(&self, model: &mut Model, bay: Bay, place: Affine3A) {
        let mut parts = match bay {
            Bay::Blank => return model.place(self.blank, place),
            Bay::Door => vec![self.door],
            Bay::Gateway | Bay::Belfry => vec![],
            Bay::Arcade => vec![self.head_glass],
            Bay::Window => vec![self.whole_glass, self.saddle_bars],
        };
        parts.extend([self.pierced, self.archivolt]);
        if !matches!(bay, Bay::Door | Bay::Gateway) {
            parts.extend([self.parapet, self.tracery]);
            model.place(self.coping, place * at(0.0, SILL, 0.0));
            for (x, z) in [-1.19, 0.0, 1.19].into_iter().flat_map(|x| [(x, -0.135), (x, 0.135)]) {
                model.place(self.colonnette, place * at(x, SILL, z));
            }
        }
        parts.into_iter().for_each(|part| model.place(part, place));
    }

    /// Three shafts against a pier, which carry the transverse arch and the ribs beside it.
    fn respond(&self, model: &mut Model, pier: Affine3A) {
        model.place(self.shaft, pier * at(0.0, 0.0, 0.41) * Affine3A::from_scale(vec3(1.25, 1.002, 1.25)));
        [-0.23, 0.23].into_iter().for_each(|x| model.place(self.shaft, pier * at(x, 0.0, 0.345)));
    }
}
