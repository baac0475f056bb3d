use super::{assert_bounds, info, shadow};
use crate::sandbox::{Sandbox, assert_near};

const CORNERS: [[f32; 3]; 4] = [[-1.0, 1.0, -1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, 1.0], [1.0, 1.0, -1.0]];

fn header(format: &str) -> String {
    format!(
        "ply\nformat {format} 1.0\nCreated by an old exporter\nelement vertex 4\nproperty float x\nproperty float y\n\
        property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n\
        element face 1\nproperty list uchar int vertex_index\nend_header\n"
    )
}

fn text() -> String {
    header("ascii") + &CORNERS.map(|[x, y, z]| format!("{x} {y} {z} 0 0 0 51\n")).concat() + "4 0 1 2 3\n"
}

fn binary(format: &str, word: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let vertices = CORNERS.map(|corner| [corner.map(f32::to_bits).map(word).concat(), vec![0, 0, 0, 51]].concat());
    [header(format).into_bytes(), vertices.concat(), vec![4], [0, 1, 2, 3].map(word).concat()].concat()
}

#[test]
fn every_encoding_gives_the_same_veil() {
    let saved = [text(), format!("\u{feff}{}", text().replace('\n', "\r\n")), text().replace('\n', "\r")];
    let binaries = [binary("binary_little_endian", u32::to_le_bytes), binary("binary_big_endian", u32::to_be_bytes)];
    for bytes in saved.map(String::into_bytes).into_iter().chain(binaries) {
        let sandbox = Sandbox::new();
        sandbox.write("a.PLY", bytes);
        assert_bounds(&info(&sandbox, "a.PLY", &[]), [[-1.0, 1.0, -1.0], [1.0, 1.0, 1.0]]);
        assert_near(shadow(&sandbox, "a.PLY", "", "").middle(), [0.8; 3], 1e-3);
    }
}

#[test]
fn bad_files_are_refused() {
    let (sandbox, whole) = (Sandbox::new(), binary("binary_big_endian", u32::to_be_bytes));
    for (bytes, words) in [
        (whole[..whole.len() - 2].to_vec(), &["face 0", "cut off"][..]),
        (text().replace("2 3\n", "2 4\n").into(), &["index 4"]),
        (text().replace("vertex 4", "vertex 99999999").into(), &["too short"]),
        (text().replace("face 1", "face 4000000000").into(), &["limit"]),
        (text().replace("face 1", "face 0").into(), &["no faces"]),
        (text().replace("float y", "flaot y").into(), &["a.ply:6", "`float`"]),
        (text().replace("-1 1 -1", "-nan(ind) 1 -1").into(), &["NaN"]),
    ] {
        sandbox.write("a.ply", bytes);
        sandbox.refuses(&["info", "a.ply"], words);
    }
}

#[test]
fn faces_and_strips_may_have_different_attributes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.ply",
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
        element face 1\nproperty list uchar int vertex_indices\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n\
        element tristrips 1\nproperty list int int vertex_indices\nend_header\n\
        0 0 0\n1 0 0\n0 1 0\n1 1 1\n3 0 1 2 255 0 0\n3 1 2 3\n",
    );
    assert_eq!(info(&sandbox, "a.ply", &[])["triangles"], 2);
}
