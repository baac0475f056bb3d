//! UsdSkel: blend shapes, and linear blend skinning.

use super::primvars::Primvars;
use super::values::{Reader, failure, numbers, targets};
use crate::error::{Error, Result};
use glam::{DMat3, DMat4, DVec3, Vec3};
use openusd::sdf::Path;
use openusd::usd::Prim;
use std::collections::HashMap;

const INDICES: &str = "primvars:skel:jointIndices";
const WEIGHTS: &str = "primvars:skel:jointWeights";
const BIND: &str = "primvars:skel:geomBindTransform";
const JOINTS: &str = "skel:joints";

/// Moves the `points` of `mesh`, within its own space. Returns the matrix for each one's normal; none without a skin.
pub fn deform(reader: &Reader, mesh: &Prim, primvars: &Primvars, points: &mut [Vec3]) -> Result<Vec<DMat3>> {
    let owner = |name: &str| primvars.owner(mesh, name);
    let (indices, shapes) = (reader.numbers(owner(INDICES), INDICES)?, reader.texts(mesh, "skel:blendShapes")?);
    if indices.is_empty() && shapes.is_empty() {
        return Ok(Vec::new());
    }
    let Some(skeleton) = inherited(reader, mesh.path(), "skel:skeleton")? else { return Ok(Vec::new()) };
    let animation = inherited(reader, skeleton.path(), "skel:animationSource")?;
    let animation =
        animation.map_or_else(|| inherited(reader, mesh.path(), "skel:animationSource"), |it| Ok(Some(it)))?;
    if let Some(animation) = &animation {
        add_blend_shapes(reader, (mesh, &shapes), animation, points)?;
    }
    if indices.is_empty() {
        return Ok(Vec::new());
    }
    let to_mesh = DMat4::from(reader.world(mesh.path())?.inverse() * reader.world(skeleton.path())?);
    let bind = reader.matrices(owner(BIND), BIND)?.pop().unwrap_or_default();
    let (names, all) = (reader.texts(&skeleton, "joints")?, skinning_matrices(reader, &skeleton, animation.as_ref())?);
    let own = Some(reader.texts(owner(JOINTS), JOINTS)?).filter(|own| !own.is_empty()).unwrap_or(names);
    let joints: Vec<_> = own.iter().map(|name| to_mesh * all.get(name).copied().unwrap_or_default() * bind).collect();

    let size = owner(INDICES).attribute(INDICES).get_metadata("elementSize").map_err(failure)?;
    let size = size.and_then(|size| numbers(size).pop()).map_or(1, |size| (size as usize).max(1));
    let weights = reader.numbers(owner(WEIGHTS), WEIGHTS)?;
    if weights.len() != indices.len() || ![size, size.saturating_mul(points.len())].contains(&indices.len()) {
        return Err(Error::new("its joint indices and weights do not match its points"));
    }
    let skin = |(vertex, point): (usize, &mut Vec3)| {
        // A rigid binding has one set of influences for all points.
        let influences = indices.iter().zip(&weights).skip(vertex * size % indices.len()).take(size);
        let blend: DMat4 = influences.filter_map(|(&joint, &weight)| Some(*joints.get(joint as usize)? * weight)).sum();
        let blend = if blend.w_axis.w > 0.0 { blend / blend.w_axis.w } else { DMat4::IDENTITY };
        *point = blend.transform_point3(point.as_dvec3()).as_vec3();
        DMat3::from_mat4(blend).inverse().transpose()
    };
    Ok(points.iter_mut().enumerate().map(skin).collect())
}

/// The target of the relationship `name` on the prim at `path`, or on its nearest ancestor that has one.
fn inherited(reader: &Reader, path: &Path, name: &str) -> Result<Option<Prim>> {
    let mut found =
        path.ancestors_below_root().map(|path| targets(&reader.stage.prim(path), name).map(|mut all| all.pop()));
    Ok(found.find_map(Result::transpose).transpose()?.map(|target| reader.stage.prim(target)))
}

/// For each joint's name, from the world in the bind pose to the skeleton's space now.
fn skinning_matrices(reader: &Reader, skeleton: &Prim, animation: Option<&Prim>) -> Result<HashMap<String, DMat4>> {
    let mut animated = HashMap::new();
    if let Some(prim) = animation {
        let (translations, scales) = (reader.vectors(prim, "translations")?, reader.vectors(prim, "scales")?);
        let rotations = reader.rotations(prim, "rotations")?;
        for (index, (name, (rotation, translation))) in
            reader.texts(prim, "joints")?.into_iter().zip(rotations.into_iter().zip(translations)).enumerate()
        {
            let scale = scales.get(index).copied().unwrap_or(DVec3::ONE);
            animated.insert(name, DMat4::from_scale_rotation_translation(scale, rotation, translation));
        }
    }
    let (names, rests) = (reader.texts(skeleton, "joints")?, reader.matrices(skeleton, "restTransforms")?);
    let (mut posed, mut skinning) = (HashMap::<&str, DMat4>::new(), HashMap::new());
    for (index, (name, bind)) in names.iter().zip(reader.matrices(skeleton, "bindTransforms")?).enumerate() {
        // Joints are named by their paths, and parents come first.
        let parent = name.rmatch_indices('/').find_map(|(end, _)| posed.get(&name[..end])).copied().unwrap_or_default();
        let pose = animated.get(name).or(rests.get(index)).map_or(bind, |local| parent * *local);
        posed.insert(name, pose);
        skinning.insert(name.clone(), pose * bind.inverse());
    }
    Ok(skinning)
}

fn add_blend_shapes(
    reader: &Reader,
    (mesh, names): (&Prim, &[String]),
    animation: &Prim,
    points: &mut [Vec3],
) -> Result<()> {
    let weights = reader.numbers(animation, "blendShapeWeights")?;
    let weights: HashMap<_, _> = reader.texts(animation, "blendShapes")?.into_iter().zip(weights).collect();
    for (name, shape) in names.iter().zip(targets(mesh, "skel:blendShapeTargets")?) {
        let Some(&weight) = weights.get(name).filter(|weight| **weight != 0.0) else { continue };
        let shape = reader.stage.prim(shape);
        let indices = reader.numbers(&shape, "pointIndices")?;
        for (name, share) in shares(&shape, weight)? {
            for (index, offset) in reader.vectors(&shape, &name)?.into_iter().enumerate() {
                if let Some(point) = points.get_mut(indices.get(index).map_or(index, |&vertex| vertex as usize)) {
                    *point += (offset * share).as_vec3();
                }
            }
        }
    }
    Ok(())
}

/// The attributes that hold the offsets on either side of `weight`, with their shares. In-betweens make it piecewise linear.
fn shares(shape: &Prim, weight: f64) -> Result<Vec<(String, f64)>> {
    let mut knots = vec![(0.0, None), (1.0, Some("offsets".to_owned()))];
    for name in shape.property_names().map_err(failure)?.into_iter().map(String::from) {
        if name.strip_prefix("inbetweens:").is_some_and(|own| !own.contains(':')) {
            let stated = shape.attribute(&*name).get_metadata("weight").map_err(failure)?;
            knots.extend(stated.and_then(|it| numbers(it).pop()).map(|at| (at, Some(name))));
        }
    }
    knots.sort_by(|a, b| a.0.total_cmp(&b.0));
    knots.dedup_by_key(|knot| knot.0);
    let above = knots.partition_point(|knot| knot.0 <= weight).clamp(1, knots.len() - 1);
    let share = (weight - knots[above - 1].0) / (knots[above].0 - knots[above - 1].0);
    let sides = knots.drain(above - 1..=above).zip([1.0 - share, share]);
    Ok(sides.filter_map(|((_, name), share)| Some((name?, share))).collect())
}
