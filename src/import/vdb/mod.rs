//! OpenVDB fog volumes. Only active voxels count, and they stay sparse.

mod archive;
mod blosc;
mod cursor;
mod tree;

use super::bounds::WorldBounds;
use crate::error::{Error, Result, listed};
use crate::geometry::{Bounds, Mesh};
use crate::material::{Density, FloatTexture, Material};
use crate::medium::{BRICK_VOXELS, BrickIndex};
use crate::scene::{Description, Object, Shape};
use crate::spectrum::Color;
use crate::{files, limits};
use archive::Grid;
use glam::{DAffine3, IVec3, Vec3};
use std::path::Path;
use std::sync::Arc;
use tree::{Topology, place};

/// The share of a bare volume's extinction that scatters.
const ALBEDO: f32 = 0.8;
const CUBE: Bounds = Bounds { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };

/// The file's density grids as boxes of smoke, each where its own transform puts it.
pub fn read(path: &Path) -> Result<Description> {
    let mut model = Description::default();
    model.notes.push(format!(
        "a density of 1 is taken as an extinction of 1 per metre, with an albedo of {ALBEDO}, and Y as up"
    ));
    let volumes = volumes(path, &mut model)?;
    let corners = |transform: DAffine3| CUBE.corners().map(|corner| transform.transform_point3(corner.into()));
    let boxes: Vec<_> = volumes.iter().map(|volume| WorldBounds::of(corners(volume.2))).collect();
    let overlap = |a: &WorldBounds, b: &WorldBounds| a.min.max(b.min).cmplt(a.max.min(b.max)).all();
    if boxes.iter().enumerate().any(|(index, own)| boxes[..index].iter().any(|other| overlap(own, other))) {
        model
            .warnings
            .push("its grids have different transforms, so where their boxes overlap only the last is seen".into());
    }
    for (name, density, transform) in volumes {
        let object = Object::new(Shape::Mesh(Mesh::cube().into()), model.materials.len(), transform);
        model.objects.push(Object { name: name.as_str().into(), ..object });
        model.materials.push(Material {
            name,
            transmission: FloatTexture::constant(1.0),
            thin: false,
            ior: 1.0,
            attenuation_color: Color::flat((ALBEDO - 1.0).exp()),
            scattering: Color::flat(ALBEDO),
            density: Some(Arc::new(density)),
            ..Material::default()
        });
    }
    Ok(model)
}

/// The box of its active voxels, to fill a shape of the scene's.
pub fn read_density(path: &Path, scene: &mut Description) -> Result<Density> {
    let mut volumes = volumes(path, scene).map_err(|error| error.in_file(path))?;
    if volumes.len() > 1 {
        scene
            .warnings
            .push(format!("{}: its grids have different transforms, so only the first are used", path.display()));
    }
    Ok(volumes.swap_remove(0).1)
}

/// The sum of each set of density grids that share a transform, with its name and the place of its unit cube. There is
/// at least one.
fn volumes(path: &Path, scene: &mut Description) -> Result<Vec<(String, Density, DAffine3)>> {
    let bytes = files::read(path, limits::MODEL_FILE)?;
    let grids = archive::grids(&bytes)?;
    let is_fog = |grid: &&Grid| tree::value_bytes(&grid.kind).is_some() && !grid.is_level_set;
    let Some(name) = grids.iter().filter(is_fog).min_by_key(|grid| rank(&grid.name)).map(|grid| &grid.name) else {
        let error =
            Error::new(format!("it has no fog volume of floats, only [{}]", listed(grids.iter().map(|it| &it.name))));
        return Err(error.with_fix("save a `density` grid; convert a level set to a fog volume or a mesh"));
    };
    let (used, others): (Vec<_>, Vec<_>) = grids.iter().partition(|grid| is_fog(grid) && grid.name == *name);
    if !others.is_empty() || rank(name) > 0 {
        scene
            .notes
            .push(format!("of the grids {}, `{name}` is the density", listed(grids.iter().map(|grid| &grid.name))));
    }
    let (mut sets, mut voxels) = (Vec::<(DAffine3, Vec<Topology>)>::new(), 0);
    for grid in used {
        let not_affine =
            |map| Error::new(format!("its transform is a {map}")).with_fix("resample it to an ordinary grid");
        let (transform, tree) = (grid.transform.clone().map_err(not_affine)?, Topology::read(grid)?);
        if !(transform.is_finite() && transform.inverse().is_finite()) {
            return Err(Error::damaged("its voxels have no size"));
        }
        voxels += tree.voxels;
        limits::check(voxels, limits::VDB_VOXELS, "voxels")?;
        match sets.iter_mut().find(|set| set.0 == transform) {
            Some(set) => set.1.push(tree),
            None => sets.push((transform, vec![tree])),
        }
    }
    let mut volumes = Vec::new();
    for (transform, trees) in sets {
        let Some([first, last]) = active_bounds(&trees) else { continue };
        let size = (last - first + 1).as_dvec3();
        let boxed = (size + 127.0).element_product() as u64;
        limits::check(boxed, limits::VDB_BOX / (volumes.len() as u64 + 1), "voxels in the box round its active ones")?;
        let cube = DAffine3::from_translation((first + last).as_dvec3() / 2.0) * DAffine3::from_scale(size);
        volumes.push((name.clone(), sum(&trees, [first, last], &mut scene.warnings)?, transform * cube));
    }
    if volumes.is_empty() {
        return Err(Error::new(format!("its grid `{name}` has no active voxels")).with_fix("use a later frame"));
    }
    Ok(volumes)
}

/// The lower, the likelier that a grid of this name is a density.
fn rank(name: &str) -> usize {
    let name = name.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_other = has(&["flame", "fire", "temp", "heat", "fuel", "burn", "vel", "pressure", "emiss"]);
    let signs =
        [name == "density", has(&["dens"]), has(&["smoke", "fog", "cloud", "dust", "steam", "soot"]), !is_other];
    signs.iter().take_while(|sign| !**sign).count()
}

/// The first and the last active voxel.
fn active_bounds(trees: &[Topology]) -> Option<[IVec3; 2]> {
    let tiles = trees.iter().flat_map(|tree| &tree.tiles).map(|&(first, side, _)| [first, first + side - 1]);
    let leaves = trees.iter().flat_map(|tree| &tree.leaves);
    let voxels = leaves.flat_map(|&(first, mask)| mask.bits().map(move |voxel| [first + place(voxel, 8); 2]));
    tiles.chain(voxels).reduce(|[low, high], [first, last]| [low.min(first), high.max(last)])
}

/// The first voxel of each brick in a tile.
fn bricks(corner: IVec3, side: i32) -> impl Iterator<Item = IVec3> {
    let count = side as usize / 8;
    (0..count.pow(3)).map(move |brick| corner + 8 * place(brick, count))
}

fn sum(trees: &[Topology], [first, last]: [IVec3; 2], warnings: &mut Vec<String>) -> Result<Density> {
    let (mut index, mut values, mut broken) = (BrickIndex::new(first, last), vec![0.0; BRICK_VOXELS], 0);
    let mut add = |brick: IVec3, voxels: &mut dyn Iterator<Item = (usize, f32)>| {
        let mut voxels = voxels.filter(|(_, value)| {
            broken += usize::from(!value.is_finite());
            value.is_finite() && *value > 0.0
        });
        let Some(one) = voxels.next() else { return };
        let brick = index.insert((brick.max(first) - first).as_uvec3(), &mut values);
        [one].into_iter().chain(voxels).for_each(|(voxel, value)| brick[voxel] = (brick[voxel] + value).min(f32::MAX));
    };
    // Bricks that another grid may add to cannot be shared.
    let is_shared = |value: f32| trees.len() == 1 && value.is_finite() && value > 0.0;
    for tree in trees {
        tree.read_leaves(&mut |brick, mask, active| add(brick, &mut mask.bits().zip(active)))?;
        for &(corner, side, value) in tree.tiles.iter().filter(|tile| !is_shared(tile.2)) {
            bricks(corner, side).for_each(|brick| add(brick, &mut (0..BRICK_VOXELS).map(|voxel| (voxel, value))));
        }
    }
    let mut tiles: Vec<_> = trees.iter().flat_map(|tree| &tree.tiles).filter(|tile| is_shared(tile.2)).collect();
    tiles.sort_by(|a, b| a.2.total_cmp(&b.2));
    for equal in tiles.chunk_by(|a, b| a.2 == b.2) {
        let end = values.len();
        for cell in equal.iter().flat_map(|tile| bricks(tile.0, tile.1)).map(|brick| (brick - first).as_uvec3()) {
            // A new brick goes at the end, so all of one value get the same place.
            if index.position(cell) < BRICK_VOXELS {
                values.truncate(end);
                index.insert(cell, &mut values).fill(equal[0].2);
            }
        }
    }
    warnings.extend((broken > 0).then(|| format!("{broken} voxels are NaN or infinite, and are taken as empty")));
    values.shrink_to_fit();
    Ok(Density { size: (last - first + 1).to_array().map(|side| side as usize), values, index: Some(index) })
}
