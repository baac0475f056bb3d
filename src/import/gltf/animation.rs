//! Reads animations into a rig, and ties objects, lights and cameras to its nodes.

use super::accessor::AccessorReader;
use super::diagnostics::Diagnostics;
use super::file::GltfFile;
use super::mesh::MeshSpec;
use super::nodes::{self, SceneGraph, SceneNode};
use super::schema::animation::{Animation, Sampler};
use super::skin;
use crate::animation::{
    Channel, Deformer, Interpolation, Motion, NodeMotion, Property, Rig, RigNode, Skin, Track, VertexData,
};
use crate::error::{Error, Result};
use crate::import::budget::DecodeBudget;
use crate::scene::{Clip, Playback};
use glam::{DAffine3, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// The rig of the animations that play.
pub struct Animator {
    rig: Arc<Rig>,
    moves: Vec<bool>,
    /// For each node whose morph weights are animated, how many it has.
    morphs: HashMap<usize, usize>,
}

/// Each animation's name and length. One that is broken has a length of 0.
pub fn clips(file: &GltfFile) -> Vec<Clip> {
    let end = |sampler: &Sampler| {
        let times = AccessorReader::open(file, sampler.input, 1..=1).ok()?;
        Some(f64::from(times.floats(times.count.checked_sub(1)?, [0.0])[0])).filter(|end| end.is_finite())
    };
    let clip = |(name, animation): (String, Result<Animation>)| {
        let seconds = animation.iter().flat_map(|it| &it.samplers).filter_map(end).fold(0.0, f64::max);
        Clip { name, seconds, is_path: false }
    };
    named(file).map(clip).collect()
}

fn named(file: &GltfFile) -> impl Iterator<Item = (String, Result<Animation>)> {
    file.root.animations.iter().enumerate().map(|(index, json)| {
        let parsed = serde_json::from_str::<Animation>(json.get()).map_err(|cause| Error::new(cause.to_string()));
        let name = parsed.as_ref().ok().and_then(|it| it.name.clone()).filter(|name| !name.is_empty());
        (name.unwrap_or_else(|| index.to_string()), parsed)
    })
}

impl Animator {
    /// Where two animations share a channel, the first wins. `None` if nothing plays.
    pub fn new(
        file: &GltfFile,
        graph: &SceneGraph,
        (playback, budget): (&Playback, &DecodeBudget),
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Self>> {
        let mut channels = HashMap::<usize, Vec<Channel>>::new();
        for (name, animation) in named(file).filter(|(name, _)| playback.clip.as_ref().is_none_or(|clip| clip == name))
        {
            let added = animation.and_then(|it| add_channels(file, &it, budget, &mut channels, diagnostics));
            added.map_err(|error| error.within(format!("animation `{name:.200}`")))?;
        }
        if channels.is_empty() {
            return Ok(None);
        }
        let weights = |(&node, own): (&usize, &Vec<Channel>)| {
            own.iter().find(|it| it.property == Property::MorphWeights).map(|it| (node, it.track.width))
        };
        let morphs = channels.iter().filter_map(weights).collect();
        let node = |visit: &SceneNode| {
            let (local, parts) = nodes::local_parts(&file.root.nodes[visit.node])?;
            let channels = channels.remove(&visit.node).unwrap_or_default();
            Ok(RigNode { index: visit.node, parent: visit.parent, local, parts, channels })
        };
        let rig = Rig { nodes: graph.nodes.iter().map(node).collect::<Result<_>>()?, count: file.root.nodes.len() };
        Ok(Some(Self { moves: rig.moving_nodes(), rig: Arc::new(rig), morphs }))
    }

    /// The motion of a light or a camera at `visit`, if that moves.
    pub fn motion(&self, visit: &SceneNode) -> Option<Motion> {
        let inner = Some(visit.world.inverse()).filter(|inverse| self.moves[visit.node] && inverse.is_finite())?;
        Some(Motion::Node(Arc::new(self.following(visit.node, inner, None))))
    }

    /// The motion of the mesh `spec` at `node`, if it moves or deforms.
    pub fn mesh_motion(
        &self,
        file: &GltfFile,
        (node, is_skinned): (usize, bool),
        spec: &MeshSpec,
        budget: &DecodeBudget,
    ) -> Result<Option<NodeMotion>> {
        let skin = file.root.nodes[node].skin.filter(|_| is_skinned);
        let joints = skin.map(|skin| skin::joints(file, skin)).transpose()?;
        let moves = joints.as_ref().map_or(self.moves[node], |joints| joints.iter().any(|joint| self.moves[joint.0]));
        let targets = self.morphs.get(&node).copied().unwrap_or(0);
        if targets == 0 && !(moves && is_skinned) {
            return Ok(moves.then(|| self.following(node, DAffine3::IDENTITY, None)));
        }
        let read = |morphs: Vec<(usize, u32)>, joints: Option<usize>| -> Result<_> {
            let spec = MeshSpec { morphs, ..spec.clone() };
            budget.spend(spec.size(file.root)?.1)?;
            let (mesh, influences, _) = spec.read(file, joints)?;
            Ok((VertexData { positions: mesh.positions, normals: mesh.normals }, influences))
        };
        let fixed = if targets == 0 { spec.morphs.clone() } else { Vec::new() };
        let (base, influences) = read(fixed, joints.as_ref().map(Vec::len))?;
        let offsets = |target: usize| {
            let (morphed, _) = read(vec![(target, 1f32.to_bits())], None)?;
            let less = |to: Vec<Vec3>, from: &[Vec3]| to.into_iter().zip(from).map(|(to, from)| to - from).collect();
            Ok(VertexData {
                positions: less(morphed.positions, &base.positions),
                normals: less(morphed.normals, &base.normals),
            })
        };
        let targets = (0..targets).map(offsets).collect::<Result<_>>()?;
        let deformer = Deformer { base, targets, skin: joints.map(|joints| Skin { joints, influences }) };
        Ok(Some(self.following(node, DAffine3::IDENTITY, Some(Arc::new(deformer)))))
    }

    fn following(&self, node: usize, inner: DAffine3, deformer: Option<Arc<Deformer>>) -> NodeMotion {
        NodeMotion { rig: self.rig.clone(), node, outer: DAffine3::IDENTITY, inner, deformer }
    }
}

fn add_channels(
    file: &GltfFile,
    animation: &Animation,
    budget: &DecodeBudget,
    channels: &mut HashMap<usize, Vec<Channel>>,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    for (number, channel) in animation.channels.iter().enumerate() {
        let (node, property) = match (channel.target.node, channel.target.path.as_str()) {
            (Some(node), "translation") => (node, Property::Translation),
            (Some(node), "rotation") => (node, Property::Rotation),
            (Some(node), "scale") => (node, Property::Scale),
            (Some(node), "weights") => (node, Property::MorphWeights),
            _ => {
                diagnostics.warn("channels that animate anything but a node's transform or morph weights are ignored");
                continue;
            }
        };
        let mesh =
            node.of(&file.root.nodes, "node")?.mesh.map(|mesh| mesh.of(&file.root.meshes, "mesh")).transpose()?;
        let width = match property {
            Property::Rotation => 4,
            Property::Translation | Property::Scale => 3,
            Property::MorphWeights => {
                mesh.iter().flat_map(|mesh| &mesh.primitives).map(|it| it.targets.len()).max().unwrap_or(0)
            }
        };
        let own = channels.entry(node.0).or_default();
        if width > 0 && own.iter().all(|other| other.property != property) {
            let sampler = channel.sampler.of(&animation.samplers, "sampler");
            let track = sampler.and_then(|sampler| track(file, sampler, (property, width), budget));
            own.push(Channel { property, track: track.map_err(|error| error.within(format!("channel {number}")))? });
        }
    }
    Ok(())
}

fn track(
    file: &GltfFile,
    sampler: &Sampler,
    (property, width): (Property, usize),
    budget: &DecodeBudget,
) -> Result<Track> {
    let (interpolation, per_key) = match sampler.interpolation.as_deref().unwrap_or("LINEAR") {
        "STEP" => (Interpolation::Step, 1),
        "LINEAR" => (Interpolation::Linear, 1),
        "CUBICSPLINE" => (Interpolation::Cubic, 3),
        other => return Err(Error::unknown("interpolation", other, ["STEP", "LINEAR", "CUBICSPLINE"])),
    };
    // Morph weights are stored as scalars.
    let stored = if property == Property::MorphWeights { 1 } else { width };
    let input = AccessorReader::open(file, sampler.input, 1..=1)?;
    let output = AccessorReader::open(file, sampler.output, stored..=stored)?;
    let needed = input.count.saturating_mul(per_key * width / stored);
    if input.count == 0 || output.count != needed {
        let (keys, found) = (input.count, output.count);
        return Err(
            Error::new(format!("its {keys} keys need {needed} values, and it has {found}")).with_fix("export it again")
        );
    }
    budget.spend(8 * (input.count as u64 + (needed * stored) as u64))?;
    let times: Vec<f64> = (0..input.count).map(|key| input.floats(key, [0.0])[0].into()).collect();
    let values = (0..needed).flat_map(|index| output.floats(index, [0.0; 4]).into_iter().take(stored));
    let values: Vec<f64> = values.map(f64::from).collect();
    if !times.is_sorted() || !times.iter().chain(&values).all(|number| number.is_finite()) {
        return Err(
            Error::new("its key times are out of order, or it holds NaN or infinity").with_fix("export it again")
        );
    }
    Ok(Track { times, values, width, interpolation })
}
