//! The large OBJ files of `tests/fixtures/stored/models`, which are generated rather than stored.
//!
//! Stored samples hold hashes of these models, so the text must never change.

use std::fmt::Write;

/// A bumpy sheet of `side` × `side` cells, two units wide, above a glass tetrahedron.
///
/// Most faces are textured quads of one material. Between them lie groups, faces of another material, faces without
/// texture coordinates, relative indices and concave faces.
pub fn lattice(side: usize) -> String {
    let mut obj = String::from("mtllib lattice.mtl\nvn 0 1 0\n");
    let decimal = |millionths: usize| format!("{}.{:06}", millionths / 1_000_000, millionths % 1_000_000);
    for (row, column) in (0..=side).flat_map(|row| (0..=side).map(move |column| (row, column))) {
        let [u, v] = [column, row].map(|index| index * 1_000_000 / side);
        let [x, y, z, u, v] = [2 * u, 1_000_000 + (row * 7 + column * 13) % 5 * 1000, 2 * v, u, v].map(decimal);
        writeln!(obj, "v {x} {y} {z}\nvt {u} {v}").unwrap();
    }
    let count = (side + 1) * (side + 1);
    for row in 0..side {
        writeln!(obj, "g row{row}\nusemtl {}", if row % 25 == 7 { "gel" } else { "leaf" }).unwrap();
        for column in 0..side {
            let first = row * (side + 1) + column + 1;
            let [a, b, c, d] = [first, first + side + 1, first + side + 2, first + 1];
            let back = |index: usize| count + 1 - index;
            match (row + column) % 60 {
                0 => writeln!(obj, "f {a} {b} {c}\nf {a}//1 {c}//1 {d}//1"),
                1 => writeln!(obj, "f -{0}/-{0} -{1}/-{1} -{2}/-{2} -{3}/-{3}", back(a), back(b), back(c), back(d)),
                2 if column + 2 < side => writeln!(obj, "f {0}/{0} {a}/{a} {b}/{b} {1}/{1} {d}/{d}", d + 1, c + 1),
                _ => writeln!(obj, "f {a}/{a} {b}/{b} {c}/{c} {d}/{d}"),
            }
            .unwrap();
        }
    }
    obj + "v 0 0 0\nv 0.5 0 0\nv 0 0.5 0\nv 0 0 0.5\nusemtl gem\ns 1\nf -4 -2 -3\nf -4 -3 -1\nf -4 -1 -2\nf -3 -2 -1\n"
}
