//! A convex volume of smoke with nothing inside it. Paths scatter there many times, and its few planes
//! say how far they can go without a search of the tree.

use super::primitive::{Placement, Primitive};
use crate::geometry::Ray;
use crate::spectrum::SampledSpectrum as Lanes;
use arrayvec::ArrayVec;
use glam::Vec3;

const PLANES: usize = 8;
/// A mesh with more triangles than this is not looked at.
const MOST_TRIANGLES: usize = 64;

#[derive(Debug, Clone)]
pub struct Hollow {
    /// The outward normals by axis, and the planes' offsets along them.
    normals: [Lanes; 3],
    offsets: Lanes,
    /// How far within the planes it is clear of the surface, whatever the rounding.
    margin: f32,
    /// By the set of planes that a ray heads toward: whether it is then sure to meet nothing.
    is_open: [bool; 1 << PLANES],
}

/// What lies ahead of a ray in a hollow.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    /// How far it goes to the surface; a little less if it must then be traced.
    pub length: f32,
    /// Whether nothing at all happens to it from there on.
    pub is_open: bool,
}

impl Room {
    /// How much smoke a ray crosses within `reach`, if it meets nothing else.
    #[inline(always)]
    pub fn all_of(self, reach: f32) -> Option<f32> {
        (self.is_open || reach < self.length).then_some(self.length.min(reach))
    }
}

impl Hollow {
    /// That of the closed solid `primitive`, unless it is not convex or any of the `others` may reach into it.
    /// `is_bare` says that its surface does nothing to light.
    pub fn new<'a>(
        (primitive, at): (&Primitive, &Placement),
        is_bare: bool,
        others: impl Iterator<Item = &'a Placement>,
    ) -> Option<Self> {
        let planes = planes(primitive, at)?;
        let spread = |value: fn(&(Vec3, f32)) -> f32, unused: f32| {
            Lanes::from_fn(|plane| planes.get(plane).map_or(unused, value))
        };
        let mut hollow = Self {
            normals: [spread(|plane| plane.0.x, 0.0), spread(|plane| plane.0.y, 0.0), spread(|plane| plane.0.z, 0.0)],
            offsets: spread(|plane| plane.1, f32::MAX),
            margin: 3.0 * primitive.max_error_bound(),
            is_open: [is_bare; 1 << PLANES],
        };
        let mut hiding = [false; 1 << PLANES];
        for other in others.filter(|other| !other.bounds.is_empty()) {
            let corners = other.local_bounds.corners().map(|corner| other.to_scene.transform_point3(corner));
            let beyond = corners.iter().fold(u32::MAX, |all, &corner| all & hollow.planes_before(corner));
            hiding[(beyond != 0).then_some(beyond as usize)?] = true;
        }
        // A ray cannot reach what lies beyond a plane that it does not head toward.
        for (heading, is_open) in hollow.is_open.iter_mut().enumerate() {
            *is_open &= (0..hiding.len()).all(|beyond| !hiding[beyond] || beyond & !heading != 0);
        }
        Some(hollow)
    }

    /// `None` if `ray` does not start within it.
    #[inline(always)]
    pub fn room(&self, ray: &Ray) -> Option<Room> {
        let (gaps, speeds) = (self.offsets - self.along_normals(ray.origin), self.along_normals(ray.direction));
        let is_open = self.is_open[bits(|plane| speeds.lane(plane) > 0.0) as usize];
        let lengths = (Lanes::splat(if is_open { 0.0 } else { self.margin }) - gaps) / speeds;
        let ahead = |plane| if speeds.lane(plane) > 0.0 { lengths.lane(plane) } else { f32::NEG_INFINITY };
        let length = -Lanes::from_fn(ahead).peak();
        (0..PLANES).all(|plane| gaps.lane(plane) > self.margin).then_some(Room { length, is_open })
    }

    /// A bit for each plane that `point` lies on or beyond.
    fn planes_before(&self, point: Vec3) -> u32 {
        bits(|plane| self.along_normals(point).lane(plane) > self.offsets.lane(plane) - self.margin)
    }

    #[inline(always)]
    fn along_normals(&self, vector: Vec3) -> Lanes {
        self.normals[0] * vector.x + self.normals[1] * vector.y + self.normals[2] * vector.z
    }
}

/// The outward normal and the offset of each face, if the mesh is convex and has few.
fn planes(primitive: &Primitive, at: &Placement) -> Option<ArrayVec<(Vec3, f32), PLANES>> {
    let mesh = primitive.mesh.as_ref().filter(|mesh| mesh.triangles.len() <= MOST_TRIANGLES)?;
    let place = |triangle| mesh.corners(triangle).map(|corner| at.to_scene.transform_point3(corner));
    let triangles: Vec<[Vec3; 3]> = (0..mesh.triangles.len()).map(place).collect();
    let (points, error_bound) = (triangles.as_flattened(), primitive.max_error_bound());
    let centre = points.iter().sum::<Vec3>() / points.len() as f32;
    let mut planes = ArrayVec::<(Vec3, f32), PLANES>::new();
    for &[a, b, c] in &triangles {
        let lies_on =
            |&(normal, offset): &(Vec3, f32)| [a, b, c].iter().all(|p| (p.dot(normal) - offset).abs() <= error_bound);
        if !planes.iter().any(lies_on) {
            let normal = (b - a).cross(c - a).try_normalize()?;
            let normal = normal * normal.dot(a - centre).signum();
            points.iter().all(|point| (point - a).dot(normal) <= error_bound).then_some(())?;
            planes.try_push((normal, normal.dot(a))).ok()?;
        }
    }
    Some(planes)
}

fn bits(test: impl Fn(usize) -> bool) -> u32 {
    (0..PLANES).map(|plane| u32::from(test(plane)) << plane).sum()
}
