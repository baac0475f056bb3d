//! Voxelisation: a surface adds absorbance × its area in each voxel, and a solid fills its inside.

use super::grid::Grid;
use crate::geometry::{Bounds, Ray};
use crate::parallel;
use crate::raster::body::Body;
use crate::raster::job::Job;
use crate::raster::method::absorbance;
use crate::raster::surface::Levels;
use glam::{IVec3, Vec2, Vec3};
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// Layers of voxels that one thread fills.
const SLAB: usize = 4;

/// The grid whose corner is `corner` and whose voxels are `side` metres, and the writes that it took.
pub fn voxelise(job: &Job, corner: Vec3, side: f32, size: IVec3) -> (Grid, u64) {
    let mut values = vec![Vec3::ZERO; size.element_product() as usize];
    let layer = (size.x * size.y) as usize;
    let fill = |(index, values): (usize, &mut [Vec3])| {
        let corner = corner + Vec3::Z * ((index * SLAB) as f32 * side);
        let mut slab = Slab { corner, side, size: size.with_z((values.len() / layer) as i32), values, writes: 0 };
        let casters = job.bodies.iter().filter(|body| body.casts_translucent());
        let inside: Vec<_> = casters.filter(|body| slab.overlaps(body.placement.bounds)).collect();
        inside.iter().for_each(|body| slab.add_surface(body));
        if inside.iter().any(|body| body.surface.extinction != Vec3::ZERO) {
            slab.add_solids(job);
        }
        slab.writes
    };
    let writes = parallel::map(values.chunks_mut(layer * SLAB).enumerate(), fill).iter().sum();
    (Grid { size, values }, writes)
}

struct Slab<'a> {
    corner: Vec3,
    side: f32,
    size: IVec3,
    values: &'a mut [Vec3],
    writes: u64,
}

/// Each corner is a place in the slab, in voxels, and its weights in the triangle.
type Polygon = SmallVec<[(Vec3, Vec2); 10]>;

impl Slab<'_> {
    fn overlaps(&self, bounds: Bounds) -> bool {
        let reach = self.corner.z - self.side..=self.corner.z + (self.size.z + 1) as f32 * self.side;
        bounds.max.z >= *reach.start() && bounds.min.z <= *reach.end()
    }

    fn add(&mut self, cell: IVec3, extinction: Vec3) {
        self.values[((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize] += extinction;
        self.writes += 1;
    }

    fn add_surface(&mut self, body: &Body) {
        if body.is_plain() && body.surface.at(&Default::default(), &Levels::default()).transmittance() == Vec3::ONE {
            return;
        }
        for triangle in 0..body.mesh.triangles.len() {
            let points = body.triangle(triangle);
            if self.overlaps(Bounds::of(points)) {
                let corners = points.map(|point| (point - self.corner) / self.side).into_iter();
                self.dice(corners.zip([Vec2::ZERO, Vec2::X, Vec2::Y]).collect(), 3, IVec3::ZERO, (body, triangle));
            }
        }
    }

    /// Cuts `polygon` at the voxels' walls on each of the first `axes` axes, last first, and adds the pieces.
    fn dice(&mut self, polygon: Polygon, axes: usize, mut cell: IVec3, of: (&Body, usize)) {
        let Some(axis) = axes.checked_sub(1) else { return self.add_piece(&polygon, cell, of) };
        let extent = Bounds::of(polygon.iter().map(|corner| corner.0));
        let mut rest = if extent.min[axis] < 0.0 { split(&polygon, axis, 0.0).1 } else { polygon };
        for index in extent.min[axis].max(0.0) as i32..self.size[axis] {
            if rest.len() < 3 {
                break;
            }
            let (piece, beyond) = split(&rest, axis, (index + 1) as f32);
            (cell[axis], rest) = (index, beyond);
            self.dice(piece, axis, cell, of);
        }
    }

    /// Textures are read once for each triangle of the piece, and transmittance is averaged before its
    /// logarithm is taken, as a filtered texture read would do.
    fn add_piece(&mut self, piece: &Polygon, cell: IVec3, (body, triangle): (&Body, usize)) {
        let (mut area, mut lost) = (0.0, Vec3::ZERO);
        for next in 2..piece.len() {
            let [a, b, c] = [piece[0], piece[next - 1], piece[next]];
            let part = (b.0 - a.0).cross(c.0 - a.0).length() / 2.0;
            let point = body.mesh.attributes(triangle, (a.1 + b.1 + c.1) / 3.0);
            area += part;
            lost += (1.0 - body.surface.at(&point, &Levels::default()).transmittance()) * part;
        }
        if area > 0.0 {
            self.add(cell, absorbance(1.0 - lost / area) * area);
        }
    }

    /// Walks a ray along the middle of each row. Where solids overlap, the highest priority fills the space.
    fn add_solids(&mut self, job: &Job) {
        let (mut crossings, mut inside) = (Vec::new(), BTreeSet::new());
        for (y, z) in (0..self.size.z).flat_map(|z| (0..self.size.y).map(move |y| (y, z))).collect::<Vec<_>>() {
            let origin = self.corner + Vec3::new(0.0, y as f32 + 0.5, z as f32 + 0.5) * self.side;
            let ray = Ray { origin, direction: Vec3::X };
            crossings.clear();
            job.scene.for_each_hit(&ray, self.size.x as f32 * self.side, &mut |object, _, distance| {
                let body = &job.bodies[object];
                let is_solid = body.casts_translucent() && body.surface.material.is_solid();
                crossings.extend(is_solid.then_some((distance / self.side, object)));
                true
            });
            crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
            inside.clear();
            for (&(from, object), &(to, _)) in crossings.iter().zip(crossings.iter().skip(1)) {
                let rank = (job.bodies[object].object.priority, object);
                if !inside.remove(&rank) {
                    inside.insert(rank);
                }
                if let Some(&(_, winner)) = inside.last() {
                    self.add_stretch(&job.bodies[winner], &ray, [y, z], [from, to]);
                }
            }
        }
    }

    fn add_stretch(&mut self, body: &Body, ray: &Ray, [y, z]: [i32; 2], [from, to]: [f32; 2]) {
        for x in from as i32..(to as i32 + 1).min(self.size.x) {
            let (start, end) = (from.max(x as f32), to.min(x as f32 + 1.0));
            let middle = ray.at((start + end) / 2.0 * self.side);
            let extinction = body.smoke.as_ref().map_or(body.surface.extinction, |smoke| smoke.extinction_at(middle));
            self.add(IVec3::new(x, y, z), extinction * (self.side * (end - start)));
        }
    }
}

/// The parts of `polygon` before `wall` on `axis`, and from it on.
fn split(polygon: &Polygon, axis: usize, wall: f32) -> (Polygon, Polygon) {
    let (mut before, mut beyond) = (Polygon::new(), Polygon::new());
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        if from.0[axis] < wall { &mut before } else { &mut beyond }.push(from);
        if (from.0[axis] < wall) != (to.0[axis] < wall) {
            let share = (wall - from.0[axis]) / (to.0[axis] - from.0[axis]);
            let cut = (from.0.lerp(to.0, share), from.1.lerp(to.1, share));
            before.push(cut);
            beyond.push(cut);
        }
    }
    (before, beyond)
}
