//! Filament 1.53: a sun's map is focused on what the view holds of the casters and receivers, and warped by light-space
//! perspective shadow mapping (LiSPSM; Wimmer, Scherzer and Purgathofer 2004).

use super::filters;
use super::frame::{LightFrame, bounds_in, look_along, unblended};
use crate::geometry::Bounds;
use crate::raster::rasterizer::{DepthMap, LightProjection, ShadowView};
use crate::raster::technique::{EngineMaps, MapSelector, RasterContext, ReceiverLookup, ShadowShader};
use crate::scene::EngineLightKind;
use glam::{IVec2, Mat3A, Mat4, Vec2, Vec3, Vec4};

const LARGEST_SIDE: usize = 2048;
const LAMP_NEAR: f32 = 0.01;
/// `shadowNearHint` and `shadowFarHint`: the depths between which the warp evens out the texels.
const HINTS: [f32; 2] = [1.0, 100.0];
/// The corners of each face of a box, or of a frustum, in order.
const FACES: [[usize; 4]; 6] = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];

pub fn fit(context: &RasterContext, light: usize) -> Option<EngineMaps> {
    let frame = LightFrame::new(context, light);
    let (side, depths) = (frame.resolution().min(LARGEST_SIDE), [LAMP_NEAR, frame.range.unwrap_or(frame.far)]);
    let (mut views, selector) = match frame.kind {
        EngineLightKind::Sun => cascades(&frame, side)?,
        EngineLightKind::Spot => (frame.spot(side, side - 2, depths), MapSelector::Single),
        EngineLightKind::Point => (frame.cube(side - 2, depths), MapSelector::Cube),
    };
    let bias = frame.bias.unwrap_or(0.001).clamp(0.0, 2.0);
    for view in &mut views {
        // Casters move along the map's axis, which is the same as the map and its receivers moving back.
        view.projection.origin -= Vec3::from(view.projection.axes.row(2)) * bias;
        (view.state.slope_bias, view.state.constant_bias) = (view.state.slope_bias + 2.0, 0.5);
    }
    let (is_sun, texels) = (frame.kind == EngineLightKind::Sun, frame.normal_offset.unwrap_or(1.0).clamp(0.0, 3.0));
    let offset = |view: &ShadowView| {
        (view.projection.clone(), texels * texel_size(&view.projection) / if is_sun { 2.0 } else { 1.0 })
    };
    // For a lamp its shader takes the angle to the lamp's axis, and from behind, so most receivers get the whole offset.
    let axis = if is_sun { -frame.direction } else { frame.direction };
    let shader = Shader { views: views.iter().map(offset).collect(), axis, bias };
    Some(EngineMaps { views, selector, shader: Box::new(shader), taps: filters::witness_taps(3) })
}

/// The longer side of the middle texel; in perspective, at one metre.
fn texel_size(projection: &LightProjection) -> f32 {
    let Some(inverse) = projection.warp.map(|warp| warp.inverse()) else { return 1.0 / projection.scale };
    let at = |texel: Vec2| inverse.project_point3(texel.extend(0.5)).truncate();
    at(Vec2::X).distance(at(Vec2::ZERO)).max(at(Vec2::Y).distance(at(Vec2::ZERO)))
}

fn cascades(frame: &LightFrame, side: usize) -> Option<(Vec<ShadowView>, MapSelector)> {
    let (scene, axes) = (frame.context.scene, look_along(frame.direction, Vec3::X));
    let receivers = (0..scene.placements().len()).filter(|&object| scene.description().can_receive(object));
    let receivers: Vec<_> = receivers.map(|object| scene.placements()[object].bounds).collect();
    let casters: Vec<_> = frame.casters().map(|caster| caster.placement.bounds).collect();
    let depth = |corner: Vec3| Vec3::splat((corner - scene.sensor().position).dot(scene.sensor().forward));
    let seen = Bounds::of(receivers.iter().flat_map(Bounds::corners).map(depth));
    let [receivers, casters] = [receivers, casters].map(|boxes| {
        let depths = bounds_in(axes, boxes.iter().flat_map(Bounds::corners));
        let whole = bounds_in(axes, boxes.into_iter().reduce(Bounds::union)?.corners());
        Some(Bounds { min: whole.min.with_z(depths.min.z), max: whole.max.with_z(depths.max.z) })
    });
    let (receivers, casters) = (receivers?, casters?);
    let volume =
        Bounds { min: receivers.min.max(casters.min).with_z(casters.min.z), max: receivers.max.min(casters.max) };
    let distance = frame.settings.fit.distance;
    // The cascades span only the depths at which there are receivers.
    let (near, far) = (frame.near.max(seen.min.x), distance.unwrap_or(frame.far).max(1.001 * frame.near));
    let slices = LightFrame { near, ..*frame }.slices(far.min(seen.max.x).max(1.001 * near));
    let frustum = |depths| frame.frustum(depths).map(|corner| axes * corner);
    // Each cascade also takes in the box's corners that are anywhere in view.
    let whole = planes(frustum([frame.near, far]));
    let is_in_view = |corner: &Vec3| whole.iter().all(|(normal, point)| normal.dot(corner - point) >= 0.0);
    let view = |(index, &depths): (usize, &[f32; 2])| {
        let mut hull = intersection(frustum(depths), volume);
        hull.extend(volume.corners().into_iter().filter(is_in_view));
        // A cascade that holds nothing is a speck of the map.
        let speck = || frame.cascade(index, axes, Bounds::of([volume.min - 1.0]), (Vec2::ONE, 8));
        focus(frame, (axes, side), (&hull, volume.min.z), [frame.near, far])
            .map_or_else(speck, |projection| frame.view(format!("cascade{}", index + 1), projection))
    };
    let mut ranges = unblended(&slices);
    ranges.last_mut()?.end = f32::INFINITY;
    let strength = move |depth: f32| distance.map_or(1.0, |far| (5.0 - 5.0 * (depth / far).powi(2)).clamp(0.0, 1.0));
    Some((slices.iter().enumerate().map(view).collect(), frame.by_depth(ranges, strength)))
}

/// The inward normal and a point of each face of a box or a frustum.
fn planes(corners: [Vec3; 8]) -> [(Vec3, Vec3); 6] {
    let inside = corners.iter().sum::<Vec3>() / 8.0;
    FACES.map(|face| face.map(|corner| corners[corner])).map(|[a, b, c, d]| {
        let normal = (c - a).cross(d - b).normalize_or_zero();
        (normal * normal.dot(inside - a).signum(), a)
    })
}

/// The vertices of the intersection of a frustum and a box.
fn intersection(frustum: [Vec3; 8], volume: Bounds) -> Vec<Vec3> {
    let clipped = |corners: [Vec3; 8], by: [Vec3; 8]| {
        let planes = planes(by);
        let faces = FACES.map(|face| face.map(|corner| corners[corner]).to_vec());
        faces.into_iter().flat_map(move |face| planes.iter().fold(face, clip))
    };
    let is_solid = volume.min.cmplt(volume.max).all();
    clipped(frustum, volume.corners()).chain(clipped(volume.corners(), frustum)).filter(|_| is_solid).collect()
}

/// The part of `polygon` on the side of a plane that its normal points to (Sutherland and Hodgman 1974).
fn clip(polygon: Vec<Vec3>, &(normal, point): &(Vec3, Vec3)) -> Vec<Vec3> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [here, there] = [from, to].map(|corner| normal.dot(corner - point));
        kept.extend((here >= 0.0).then_some(from));
        kept.extend(((here >= 0.0) != (there >= 0.0)).then(|| from.lerp(to, here / (here - there))));
    }
    kept
}

/// The projection that just holds `hull`, which is in `axes`, from the depth `near` on.
fn focus(
    frame: &LightFrame,
    (axes, side): (Mat3A, usize),
    (hull, near): (&[Vec3], f32),
    depths: [f32; 2],
) -> Option<LightProjection> {
    let sensor = frame.context.scene.sensor();
    let ahead = axes * sensor.forward;
    // The map's y runs along the view.
    let along = if ahead.z.abs() < 0.9997 { ahead.truncate().normalize() } else { Vec2::NEG_Y };
    let turned = Mat3A::from_cols((-along.perp()).extend(0.0).into(), along.extend(0.0).into(), glam::Vec3A::Z)
        .transpose()
        * axes;
    let hull: Vec<_> = hull.iter().map(|&point| axes.transpose() * point).collect();
    let bounds = bounds_in(turned, hull.iter().copied());
    let bounds = Some(Bounds { min: bounds.min.with_z(near), ..bounds }).filter(|it| it.min.cmplt(it.max).all())?;
    let (centre, size) = (bounds.centre(), bounds.size());

    let seen = Bounds::of(hull.iter().map(|point| Vec3::splat((*point - sensor.position).dot(sensor.forward))));
    let eye = apex_distance(depths, [seen.min.x, seen.max.x], ahead.truncate().length(), size.y);
    let across = (turned * sensor.position).x - centre.x;
    // With no warp, w is 1. With one, it is 1 at the hull's near edge, and grows with y.
    let w = eye.map_or(Vec4::W, |eye| Vec4::new(0.0, 1.0, 0.0, size.y / 2.0 + eye) / eye);
    let rows = [Vec4::new(1.0, 0.0, 0.0, -across), Vec4::Y, w / 2.0 - Vec4::Z / size.z, w];
    let warp = Mat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose();
    let warped = Bounds::of(hull.iter().map(|&point| warp.project_point3(turned * point - centre)));
    let scale = ((side - 2) as f32 / warped.size().truncate()).extend(1.0);
    let warp = Mat4::from_scale(scale) * Mat4::from_translation(-warped.centre().with_z(0.0)) * warp;

    let corners = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
    let reach = corners.map(|corner| warp.inverse().project_point3((corner * side as f32 / 2.0).extend(0.5)));
    let scale = side as f32 / 2.0 / reach.iter().map(|it| it.truncate().abs().max_element()).fold(0.0, f32::max);
    let projection = LightProjection::orthographic(turned.transpose() * centre, turned, side, scale, size.z / 2.0);
    warp.is_finite().then_some(LightProjection { warp: Some(warp), ..projection })
}

/// LiSPSM's n_opt, for a hull that is `seen` between two depths and has this `length` along the view. `sine` is that of
/// the angle between the view and the light. `None` where no warp helps.
fn apex_distance([near, far]: [f32; 2], seen: [f32; 2], sine: f32, length: f32) -> Option<f32> {
    let (first, last, skipped) = (seen[0].max(near), seen[1].min(far), (HINTS[0] - near).max(0.0));
    let crowding = 3.0 * skipped / (last - first);
    let virtual_depths = first.max(near + skipped) * last.min(far.min(HINTS[1])).min(first + length * sine).max(0.0);
    (sine > 0.02 && crowding < 2.0).then(|| ((first + virtual_depths.sqrt()) / sine).max(skipped / (2.0 - crowding)))
}

struct Shader {
    /// Each with its normal offset: in metres, or for a lamp per metre of depth.
    views: Vec<(LightProjection, f32)>,
    /// A receiver that faces this way gets no offset.
    axis: Vec3,
    bias: f32,
}

impl ShadowShader for Shader {
    fn offset(&self, view: usize, position: Vec3, normal: Vec3) -> Vec3 {
        let (projection, offset) = &self.views[view];
        let position = position - Vec3::from(projection.axes.row(2)) * self.bias;
        let depth = match self.views.len() {
            _ if !projection.perspective => 1.0,
            1 => projection.to_view(position).z,
            _ => (position - projection.origin).abs().max_element(),
        };
        let cosine = normal.dot(self.axis).clamp(0.0, 1.0);
        position + normal * (offset * depth * (1.0 - cosine * cosine).sqrt())
    }

    fn visibility(&self, _: usize, map: &DepthMap, at: &ReceiverLookup) -> f32 {
        let (position, depth) = map.projection.project(at.offset);
        let last = map.projection.resolution as i32 - 2;
        // A sun's map has a border in which nothing is drawn.
        let is_outside =
            |texel: IVec2| !map.projection.perspective && (texel.min_element() < 1 || texel.max_element() > last);
        filters::witness(position, 3, &|texel| is_outside(texel) || depth.clamp(0.0, 1.0) >= map.at(texel))
    }
}
