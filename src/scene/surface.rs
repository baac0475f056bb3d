//! The surface at a hit: its attributes, coverage and normals.

use super::geometry::SceneGeometry;
use super::primitive::{RayMask, SurfaceClass};
use crate::accel::Hit;
use crate::geometry::{Attributes, Mesh};
use crate::images::Texture;
use crate::spectrum::{SampledSpectrum, SampledWavelengths};
use glam::{Vec2, Vec3, Vec3A, Vec4};

/// A point of a surface. Its normals face the side from which the ray came.
#[derive(Debug, Clone, Copy)]
pub struct SurfacePoint {
    pub attributes: Attributes,
    pub geometric_normal: Vec3,
    pub shading_normal: Vec3,
}

impl SceneGeometry {
    #[inline(always)]
    pub fn attributes(&self, hit: &Hit) -> Attributes {
        let (primitive, textured) = (self.primitive(hit.object), self.compiled_material(hit.object).is_textured);
        if let Some(uv_palette) = &primitive.uv_palette {
            return Attributes {
                uvs: [uv_palette.uv(hit.triangle as usize, hit.barycentrics), Vec2::ZERO],
                color: Vec4::ONE,
            };
        }
        match &primitive.mesh {
            Some(mesh) if textured || !mesh.colors.is_empty() => {
                mesh.attributes(hit.triangle as usize, hit.barycentrics)
            }
            None if textured => Attributes { uvs: [Mesh::sphere_uv(self.on_sphere(hit)); 2], ..Attributes::default() },
            _ => Attributes::default(),
        }
    }

    /// The share of light that meets the surface at `hit`.
    #[inline(always)]
    pub fn coverage(&self, hit: &Hit) -> f32 {
        match self.primitive(hit.object).class {
            SurfaceClass::Thin => self.material(hit.object).coverage(&self.attributes(hit)),
            SurfaceClass::Opaque | SurfaceClass::Volume => 1.0,
        }
    }

    /// Whether the shadow pass is measured at `hit`, if the camera reaches it.
    #[inline(always)]
    pub fn is_receiver(&self, hit: &Hit) -> bool {
        let (primitive, material) = (self.primitive(hit.object), self.material(hit.object));
        let is_covered = || {
            let attributes = self.attributes(hit);
            material.glass_share(&attributes) == 0.0 && material.coverage(&attributes) >= 0.5
        };
        primitive.is_visible_to(RayMask::Camera)
            && (primitive.class == SurfaceClass::Opaque || (!material.is_all_glass() && is_covered()))
    }

    /// The surface that a ray along `direction` meets at `hit`.
    #[inline(always)]
    pub fn surface(&self, hit: &Hit, direction: Vec3) -> SurfacePoint {
        self.surface_with(hit, direction, self.attributes(hit))
    }

    /// The same, where its `attributes` are known.
    #[inline(always)]
    pub fn surface_with(&self, hit: &Hit, direction: Vec3, attributes: Attributes) -> SurfacePoint {
        let front = hit.normal.normalize().as_vec3();
        let geometric_normal = if front.dot(direction) > 0.0 { -front } else { front };
        let is_flat = self.primitive(hit.object).is_flat;
        let shading_normal = match if is_flat { None } else { self.shading_normal(hit, front, &attributes) } {
            // A face's own normal, stored at its corners, gives the same paths as none at all.
            Some(normal) if normal.cross(front).length_squared() > 1e-12 => {
                normal * normal.dot(geometric_normal).signum()
            }
            _ => geometric_normal,
        };
        SurfacePoint { attributes, geometric_normal, shading_normal }
    }

    /// The material's base colour: its albedo, and the tint of what it transmits.
    #[inline(always)]
    pub fn color(&self, object: u32, attributes: &Attributes, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        let texel = self.material(object).color.texel(attributes) * attributes.color.truncate();
        self.compiled_material(object).color.tinted(texel, wavelengths)
    }

    #[inline(always)]
    fn shading_normal(&self, hit: &Hit, front: Vec3, attributes: &Attributes) -> Option<Vec3> {
        let (primitive, triangle) = (self.primitive(hit.object), hit.triangle as usize);
        let mesh = primitive.mesh.as_ref()?;
        let normal = mesh.interpolate(&mesh.normals, triangle, hit.barycentrics).unwrap_or(Vec3::ZERO);
        let smooth = (primitive.normal_matrix * Vec3A::from(normal)).try_normalize().map(Vec3::from);
        if self.material(hit.object).normal_map.is_none() {
            smooth
        } else {
            self.mapped_normal(hit, (front, smooth), attributes)
        }
    }

    #[inline(never)]
    fn mapped_normal(&self, hit: &Hit, (front, smooth): (Vec3, Option<Vec3>), attributes: &Attributes) -> Option<Vec3> {
        let (primitive, triangle) = (self.primitive(hit.object), hit.triangle as usize);
        let (mesh, (map, scale)) = primitive.mesh.as_ref().zip(self.material(hit.object).normal_map.as_ref())?;
        let [a, b, c] = mesh.corners(triangle);
        let to_scene = self.placements[hit.object as usize].to_scene.matrix3;
        // Both normals are as the cofactor matrix leaves them, which a mirror turns inside out.
        let outward = smooth.unwrap_or_else(|| (primitive.normal_matrix * (b - a).cross(c - a)).normalize_or(front));
        let outward = outward * to_scene.determinant().signum();
        let uvs = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|corner| map.position(mesh.attributes(triangle, corner).uvs));
        let tilted = apply_normal_map(
            outward,
            [to_scene * (b - a), to_scene * (c - a)],
            [uvs[1] - uvs[0], uvs[2] - uvs[0]],
            (map, *scale),
            attributes,
        );
        tilted.or(smooth)
    }

    /// The direction of `hit` from a sphere's centre, in the sphere's own space.
    fn on_sphere(&self, hit: &Hit) -> Vec3 {
        let to_scene = self.placements[hit.object as usize].to_scene.matrix3;
        (to_scene.transpose() * hit.normal.normalize().as_vec3()).normalize() * self.primitive(hit.object).handedness
    }
}

/// Applies a normal map, with tangents from a triangle's `edges` and the steps in the texture along them.
fn apply_normal_map(
    normal: Vec3,
    edges: [Vec3; 2],
    steps: [Vec2; 2],
    (map, scale): (&Texture, f32),
    at: &Attributes,
) -> Option<Vec3> {
    let handedness = steps[0].perp_dot(steps[1]).signum();
    let right = ((edges[0] * steps[1].y - edges[1] * steps[0].y) * handedness)
        .reject_from_normalized(normal)
        .try_normalize()?;
    let down = (edges[1] * steps[0].x - edges[0] * steps[1].x) * handedness;
    let up = normal.cross(right) * -normal.cross(right).dot(down).signum();
    let texel = map.sample(at.uvs).truncate() * 2.0 - 1.0;
    ((right * texel.x + up * texel.y) * scale + normal * texel.z).try_normalize()
}
