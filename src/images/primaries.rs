//! Conversion to sRGB from the primaries that a file states.

use glam::{DMat3, DVec3, Mat3};

/// The x and y of red, green, blue and white.
pub type Primaries = [[f64; 2]; 4];

const SRGB: Primaries = [[0.64, 0.33], [0.30, 0.60], [0.15, 0.06], [0.3127, 0.3290]];

/// The Bradford chromatic adaptation matrix from XYZ (Lam 1985), row by row.
const BRADFORD: [f64; 9] = [0.8951, 0.2664, -0.1614, -0.7502, 1.7135, 0.0367, 0.0389, -0.0685, 1.0296];

/// The matrix to linear sRGB, which keeps white white. `None` if `stated` is sRGB already.
pub fn to_srgb(stated: Primaries) -> Option<Mat3> {
    if stated.as_flattened().iter().zip(SRGB.as_flattened()).all(|(a, b)| (a - b).abs() < 5e-4) {
        return None;
    }
    let cones = DMat3::from_cols_array(&BRADFORD).transpose();
    let gains = (cones * white(SRGB)) / (cones * white(stated));
    let adapt = inverse(cones) * DMat3::from_diagonal(gains) * cones;
    Some((inverse(to_xyz(SRGB)) * adapt * to_xyz(stated)).as_mat3())
}

fn xyz([x, y]: [f64; 2]) -> DVec3 {
    DVec3::new(x, y, 1.0 - x - y)
}

fn white(primaries: Primaries) -> DVec3 {
    xyz(primaries[3]) / primaries[3][1]
}

fn to_xyz(primaries: Primaries) -> DMat3 {
    let directions = DMat3::from_cols(xyz(primaries[0]), xyz(primaries[1]), xyz(primaries[2]));
    directions * DMat3::from_diagonal(inverse(directions) * white(primaries))
}

/// NaN for primaries that span no colours, which the reader then refuses.
fn inverse(matrix: DMat3) -> DMat3 {
    matrix.try_inverse().unwrap_or(DMat3::NAN)
}
