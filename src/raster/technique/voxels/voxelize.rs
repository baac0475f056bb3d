//! Voxelisation: a surface adds absorbance × its area in each voxel, and a solid fills its interior.

use super::grid::VoxelGrid;
use crate::geometry::{Bounds, Ray};
use crate::parallel;
use crate::raster::caster::{Caster, MipLevels, absorbance};
use crate::raster::technique::context::RasterContext;
use crate::sort;
use glam::{IVec3, Vec2, Vec3};
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// Layers of voxels that one job fills.
const SLAB: usize = 4;

/// The grid whose corner is `corner` and whose voxels are `side` metres, and the number of voxel writes.
pub fn voxelize(context: &RasterContext, corner: Vec3, side: f32, size: IVec3) -> (VoxelGrid, u64) {
    let mut values = vec![Vec3::ZERO; size.element_product() as usize];
    let layer = (size.x * size.y) as usize;
    let fill = |(index, values): (usize, &mut [Vec3])| {
        let corner = corner + Vec3::Z * ((index * SLAB) as f32 * side);
        let mut slab = VoxelSlab { corner, side, size: size.with_z((values.len() / layer) as i32), values, writes: 0 };
        let casters = context.casters.iter().filter(|caster| caster.casts_translucent());
        let inside: Vec<_> = casters.filter(|caster| slab.overlaps(caster.placement.bounds)).collect();
        inside.iter().for_each(|caster| slab.add_surface(caster));
        if inside.iter().any(|caster| caster.material.extinction != Vec3::ZERO) {
            slab.add_solids(context);
        }
        slab.writes
    };
    let writes = parallel::map(values.chunks_mut(layer * SLAB).enumerate(), fill).iter().sum();
    (VoxelGrid { size, values }, writes)
}

struct VoxelSlab<'a> {
    corner: Vec3,
    side: f32,
    size: IVec3,
    values: &'a mut [Vec3],
    writes: u64,
}

/// Each corner is a position in the slab, in voxels, and its barycentric coordinates in the triangle.
type ClipPolygon = SmallVec<[(Vec3, Vec2); 10]>;

impl VoxelSlab<'_> {
    fn overlaps(&self, bounds: Bounds) -> bool {
        let range = self.corner.z - self.side..=self.corner.z + (self.size.z + 1) as f32 * self.side;
        bounds.max.z >= *range.start() && bounds.min.z <= *range.end()
    }

    fn add(&mut self, cell: IVec3, extinction: Vec3) {
        self.values[((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize] += extinction;
        self.writes += 1;
    }

    fn add_surface(&mut self, caster: &Caster) {
        if caster.is_uniform()
            && caster.material.sample(&Default::default(), &MipLevels::default()).transmittance() == Vec3::ONE
        {
            return;
        }
        for triangle in 0..caster.mesh.triangles.len() {
            let points = caster.triangle(triangle);
            if self.overlaps(Bounds::of(points)) {
                let corners = points.map(|point| (point - self.corner) / self.side).into_iter();
                self.clip_to_voxels(
                    corners.zip([Vec2::ZERO, Vec2::X, Vec2::Y]).collect(),
                    3,
                    IVec3::ZERO,
                    (caster, triangle),
                );
            }
        }
    }

    /// Clips `polygon` to the voxel boundaries on each of the first `axes` axes, last first, and adds the pieces.
    fn clip_to_voxels(&mut self, polygon: ClipPolygon, axes: usize, mut cell: IVec3, of: (&Caster, usize)) {
        let Some(axis) = axes.checked_sub(1) else { return self.add_piece(&polygon, cell, of) };
        let extent = Bounds::of(polygon.iter().map(|corner| corner.0));
        let mut rest = if extent.min[axis] < 0.0 { split(&polygon, axis, 0.0).1 } else { polygon };
        for index in extent.min[axis].max(0.0) as i32..self.size[axis] {
            if rest.len() < 3 {
                break;
            }
            let (piece, beyond) = split(&rest, axis, (index + 1) as f32);
            (cell[axis], rest) = (index, beyond);
            self.clip_to_voxels(piece, axis, cell, of);
        }
    }

    /// Textures are read once for each triangle of the piece, and transmittance is averaged before its
    /// logarithm is taken, as a filtered texture read would do.
    fn add_piece(&mut self, piece: &ClipPolygon, cell: IVec3, (caster, triangle): (&Caster, usize)) {
        let (mut area, mut occlusion) = (0.0, Vec3::ZERO);
        for next in 2..piece.len() {
            let [a, b, c] = [piece[0], piece[next - 1], piece[next]];
            let part = (b.0 - a.0).cross(c.0 - a.0).length() / 2.0;
            let point = caster.mesh.attributes(triangle, (a.1 + b.1 + c.1) / 3.0);
            area += part;
            occlusion += (1.0 - caster.material.sample(&point, &MipLevels::default()).transmittance()) * part;
        }
        if area > 0.0 {
            self.add(cell, absorbance(1.0 - occlusion / area) * area);
        }
    }

    /// Traces a ray along the centre of each row. Where solids overlap, the highest priority fills the space.
    fn add_solids(&mut self, context: &RasterContext) {
        let (mut crossings, mut inside) = (Vec::new(), BTreeSet::new());
        for (y, z) in (0..self.size.z).flat_map(|z| (0..self.size.y).map(move |y| (y, z))).collect::<Vec<_>>() {
            let origin = self.corner + Vec3::new(0.0, y as f32 + 0.5, z as f32 + 0.5) * self.side;
            let ray = Ray { origin, direction: Vec3::X };
            crossings.clear();
            context.scene.for_each_hit(&ray, self.size.x as f32 * self.side, &mut |object, _, distance| {
                let caster = &context.casters[object];
                let is_solid = caster.casts_translucent() && caster.material.source.is_solid();
                crossings.extend(is_solid.then_some((distance / self.side, object)));
                true
            });
            sort::by(&mut crossings, |a, b| a.0.total_cmp(&b.0));
            inside.clear();
            for (&(from, object), &(to, _)) in crossings.iter().zip(crossings.iter().skip(1)) {
                let rank = (context.casters[object].object.priority, object);
                if !inside.remove(&rank) {
                    inside.insert(rank);
                }
                if let Some(&(_, winner)) = inside.last() {
                    self.add_segment(&context.casters[winner], &ray, [y, z], [from, to]);
                }
            }
        }
    }

    fn add_segment(&mut self, caster: &Caster, ray: &Ray, [y, z]: [i32; 2], [from, to]: [f32; 2]) {
        for x in from as i32..(to as i32 + 1).min(self.size.x) {
            let (start, end) = (from.max(x as f32), to.min(x as f32 + 1.0));
            let middle = ray.at((start + end) / 2.0 * self.side);
            let extinction =
                caster.volume.as_ref().map_or(caster.material.extinction, |volume| volume.extinction_at(middle));
            self.add(IVec3::new(x, y, z), extinction * (self.side * (end - start)));
        }
    }
}

/// Splits `polygon` at `plane` on `axis` (Sutherland and Hodgman 1974), into the parts before and beyond.
fn split(polygon: &ClipPolygon, axis: usize, plane: f32) -> (ClipPolygon, ClipPolygon) {
    let (mut before, mut beyond) = (ClipPolygon::new(), ClipPolygon::new());
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        if from.0[axis] < plane { &mut before } else { &mut beyond }.push(from);
        if (from.0[axis] < plane) != (to.0[axis] < plane) {
            let fraction = (plane - from.0[axis]) / (to.0[axis] - from.0[axis]);
            let cut = (from.0.lerp(to.0, fraction), from.1.lerp(to.1, fraction));
            before.push(cut);
            beyond.push(cut);
        }
    }
    (before, beyond)
}
