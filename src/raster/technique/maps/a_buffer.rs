//! Draws a shadow map that keeps every translucent fragment: an A-buffer (Carpenter 1984).

use super::debug::map_info;
use crate::error::{Error, Result};
use crate::raster::rasterizer::{Fragment, FragmentStage, LightProjection, ShadowView, TileMask};
use crate::raster::technique::interface::MapArrays;
use crate::scene::Scene;
use crate::{limits, parallel, sort};
use glam::{DMat4, DVec4};
use std::sync::{Mutex, PoisonError};

/// Each fragment's column, and its normalised depth and transmittance.
type FragmentRow = Vec<(u32, [f32; 4])>;

pub fn draw(stage: &FragmentStage, view: &ShadowView, scene: &Scene) -> Result<MapArrays> {
    let side = view.projection.resolution;
    let (mask, most_in_row) = (TileMask::new(side), 4 * limits::MAP_FRAGMENTS / side);
    mask.mark_all();
    let rows: Vec<Mutex<FragmentRow>> = (0..side).map(|_| Mutex::default()).collect();
    let (map, _) = stage.draw(&mask, vec![()], |_, fragment: &Fragment| {
        let ([column, row], [red, green, blue]) = (fragment.texel(), fragment.transmittance());
        let mut row = rows[row].lock().unwrap_or_else(PoisonError::into_inner);
        if row.len() <= most_in_row && [red, green, blue] != [1.0; 3] {
            row.push((column as u32, [fragment.depth(), red, green, blue]));
        }
    });
    let mut rows: Vec<_> = rows.into_iter().map(|row| row.into_inner().unwrap_or_default()).collect();
    if rows.iter().any(|row| row.len() > most_in_row)
        || rows.iter().map(Vec::len).sum::<usize>() > limits::MAP_FRAGMENTS
    {
        let message = format!("a map has too many translucent fragments: the limit is {}", limits::MAP_FRAGMENTS);
        return Err(Error::limit(message).with_fix("lower `resolution`"));
    }
    parallel::for_each(&mut rows, |row| sort::by(row, |a, b| a.0.cmp(&b.0).then(a.1[0].total_cmp(&b.1[0]))));
    let (mut offsets, mut fragments) = (vec![0; side * side + 1], Vec::new());
    for (row, own) in rows.into_iter().enumerate() {
        for (column, [depth, red, green, blue]) in own {
            offsets[row * side + column as usize + 1] += 1;
            fragments.push([map.range.distance(depth), red, green, blue]);
        }
    }
    (1..offsets.len()).for_each(|texel| offsets[texel] += offsets[texel - 1]);
    Ok(MapArrays {
        info: map_info(view.name.clone(), &view.projection, scene),
        matrix: world_to_texels(&view.projection, scene).transpose().to_cols_array_2d(),
        depth: parallel::tabulate(side * side, |texel| map.opaque_depth(texel % side, texel / side)),
        offsets,
        fragments,
    })
}

fn world_to_texels(projection: &LightProjection, scene: &Scene) -> DMat4 {
    let LightProjection { origin, axes, perspective, resolution, scale, near, far, .. } = *projection;
    let view = DMat4::from_mat3(axes.as_dmat3()) * DMat4::from_translation(-scene.origin() - origin.as_dvec3());
    let [scale, near, far] = [scale, near, far].map(f64::from);
    let (w, gain) = if perspective { (DVec4::Z, near) } else { (DVec4::W, 1.0) };
    let (centre, depth) = (w * resolution as f64 / 2.0, (DVec4::W * far - DVec4::Z) * gain / (far - near));
    DMat4::from_cols(DVec4::X * scale + centre, DVec4::Y * scale + centre, depth, w).transpose() * view
}
