//! Textured, tinted meshes, and the ways to model them. Texture coordinates are in metres, except on cards.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use std::f32::consts::TAU;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: Vec3,
}

#[derive(Default, Clone)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[usize; 3]>,
}

impl Mesh {
    /// A smooth sheet of quads, which faces the side from which columns run right and rows up.
    /// A repeated row or column is a crease.
    pub fn grid(columns: usize, rows: usize, point: impl Fn(usize, usize) -> Vec3) -> Self {
        let mut mesh = Self::default();
        let index = |column: usize, row: usize| row * (columns + 1) + column;
        let mut v = 0.0;
        for row in 0..=rows {
            v += point(columns / 2, row).distance(point(columns / 2, row.saturating_sub(1)));
            let mut u = 0.0;
            for column in 0..=columns {
                u += point(column, rows / 2).distance(point(column.saturating_sub(1), rows / 2));
                let position = point(column, row);
                mesh.vertices.push(Vertex { position, normal: Vec3::ZERO, uv: vec2(u, v), color: Vec3::ONE });
            }
        }
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(right, up)| index(column + right, row + up));
            for triangle in [[a, b, c], [a, c, d]] {
                let [p, q, r] = triangle.map(|corner| mesh.vertices[corner].position);
                let area = (q - p).cross(r - p);
                if area.length() > 1e-8 {
                    triangle.iter().for_each(|&corner| mesh.vertices[corner].normal += area);
                    mesh.triangles.push(triangle);
                }
            }
        }
        // A sheet that closes on itself is smooth across its seam.
        for (first, last) in (0..=rows).map(|row| (index(0, row), index(columns, row))) {
            let [a, b] = [first, last].map(|end| mesh.vertices[end]);
            if a.position.distance(b.position) < 1e-5 {
                [first, last].iter().for_each(|&end| mesh.vertices[end].normal = a.normal + b.normal);
            }
        }
        mesh.edited(|vertex| vertex.normal = vertex.normal.normalize_or(Vec3::Y))
    }

    /// A profile of (radius, height) turned about Y. A rising profile faces outwards.
    pub fn lathe(profile: &[(f32, f32)], sides: usize) -> Self {
        Self::grid(sides, profile.len() - 1, |side, row| {
            let (sin, cos) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
            vec3(profile[row].0 * sin, profile[row].1, profile[row].0 * cos)
        })
    }

    /// As [`Self::lathe`], with flat sides, of which the first faces +Z. The profile measures to their middles.
    pub fn prism(profile: &[(f32, f32)], sides: usize) -> Self {
        let slope = (TAU / 2.0 / sides as f32).tan();
        let band = |pair: &[(f32, f32)]| {
            Self::grid(1, 1, |column, row| {
                vec3((2.0 * column as f32 - 1.0) * slope * pair[row].0, pair[row].1, pair[row].0)
            })
        };
        let face = profile.windows(2).map(band).collect::<Self>();
        face.edited(|vertex| vertex.uv = vec2(vertex.position.x, vertex.position.y + vertex.position.z)).around(sides)
    }

    /// A moulding: a profile of (offset to the left, z) drawn along a path in the XY plane, with mitred corners.
    /// It faces outwards if it runs from +Z to −Z on the path's right.
    pub fn sweep(path: &[Vec2], profile: &[(f32, f32)]) -> Self {
        Self::grid(profile.len() - 1, path.len() - 1, |column, row| {
            let behind = (path[row] - path[row.saturating_sub(1)]).normalize_or_zero();
            let ahead = (path[(row + 1).min(path.len() - 1)] - path[row]).normalize_or_zero();
            let tangent = (behind + ahead).normalize();
            let mitre = tangent.perp() / tangent.dot(ahead).max(tangent.dot(behind));
            (path[row] + mitre * profile[column].0).extend(profile[column].1)
        })
    }

    /// A tube along a spine, whose radius runs evenly from the first to the second.
    pub fn tube(spine: &[Vec3], radii: [f32; 2], sides: usize) -> Self {
        let last = spine.len() - 1;
        let heading = |row: usize| (spine[(row + 1).min(last)] - spine[row.saturating_sub(1)]).normalize();
        Self::grid(sides, last, |side, row| {
            let around = Quat::from_axis_angle(heading(0), TAU * (side % sides) as f32 / sides as f32);
            let outwards =
                Quat::from_rotation_arc(heading(0), heading(row)) * around * heading(0).any_orthonormal_vector();
            spine[row] + outwards * (radii[0] + (radii[1] - radii[0]) * row as f32 / last as f32)
        })
    }

    /// A box between two corners. Its faces keep their own normals, so that the bevels between them shade as if round.
    pub fn block(low: Vec3, high: Vec3, bevel: f32) -> Self {
        let mut mesh = Self::default();
        let sign = |corner: usize| Vec3::from([0, 1, 2].map(|axis| if corner >> axis & 1 == 1 { 1.0 } else { -1.0 }));
        for (corner, axis) in (0..8).flat_map(|corner| [0, 1, 2].map(|axis| (corner, axis))) {
            let normal = sign(corner) * Vec3::AXES[axis];
            let position = (low + high) / 2.0 + sign(corner) * ((high - low) / 2.0 - bevel) + normal * bevel;
            let uv = [position.zy(), position.xz(), position.xy()][axis];
            mesh.vertices.push(Vertex { position, normal, uv, color: Vec3::ONE });
        }
        for corner in 0..8 {
            mesh.convex(&[0, 1, 2].map(|axis| 3 * corner + axis));
            for axis in 0..3 {
                let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
                if corner & (1 << next | 1 << last) == 0 {
                    mesh.convex(
                        &[0, 1 << next, 1 << next | 1 << last, 1 << last].map(|step| 3 * (corner | step) + axis),
                    );
                }
                if corner & 1 << axis == 0 {
                    let far = corner | 1 << axis;
                    mesh.convex(&[3 * corner + next, 3 * far + next, 3 * far + last, 3 * corner + last]);
                }
            }
        }
        mesh
    }

    /// Joins vertices into a convex face, wound to agree with their normals.
    fn convex(&mut self, corners: &[usize]) {
        for pair in corners[1..].windows(2) {
            let [a, b, c] = [corners[0], pair[0], pair[1]].map(|corner| self.vertices[corner]);
            let agrees = (b.position - a.position).cross(c.position - a.position).dot(a.normal) > 0.0;
            self.triangles.push(if agrees { [corners[0], pair[0], pair[1]] } else { [corners[0], pair[1], pair[0]] });
        }
    }

    /// A quad that shows a whole texture, growing `along` from the middle of its bottom edge.
    pub fn card(foot: Vec3, along: Vec3, facing: Vec3, width: f32) -> Self {
        let across = along.cross(facing).normalize() * width;
        let card = Self::grid(1, 1, |column, row| foot + across * (column as f32 - 0.5) + along * row as f32);
        card.edited(|vertex| vertex.uv = (vertex.uv / vec2(width, along.length())).round())
    }

    pub fn edited(mut self, edit: impl FnMut(&mut Vertex)) -> Self {
        self.vertices.iter_mut().for_each(edit);
        self
    }

    pub fn tinted(self, color: Vec3) -> Self {
        self.edited(|vertex| vertex.color *= color)
    }

    /// The transform must not mirror.
    pub fn moved(self, transform: Affine3A) -> Self {
        let for_normals = transform.matrix3.inverse().transpose();
        self.edited(|vertex| {
            vertex.position = transform.transform_point3(vertex.position);
            vertex.normal = (for_normals * vertex.normal).normalize();
        })
    }

    /// Copies, evenly turned about Y.
    pub fn around(self, copies: usize) -> Self {
        (0..copies)
            .map(|copy| self.clone().moved(Affine3A::from_rotation_y(TAU * copy as f32 / copies as f32)))
            .collect()
    }

    pub fn with(mut self, other: Self) -> Self {
        let base = self.vertices.len();
        self.vertices.extend(other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|corner| base + corner)));
        self
    }
}

impl FromIterator<Mesh> for Mesh {
    fn from_iter<I: IntoIterator<Item = Mesh>>(meshes: I) -> Self {
        meshes.into_iter().fold(Self::default(), Self::with)
    }
}
