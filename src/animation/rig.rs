//! A model's node hierarchy, and the channels that animate it.

use super::pose::{Animation, RigPose};
use super::track::Track;
use crate::error::Result;
use glam::DAffine3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
}

#[derive(Debug)]
pub struct Channel {
    pub property: Property,
    pub track: Track,
}

#[derive(Debug)]
pub struct RigNode {
    pub index: usize,
    pub parent: Option<usize>,
    /// Its transform at rest, and that as a scale, a rotation and a translation.
    pub local: DAffine3,
    pub parts: (glam::DVec3, glam::DQuat, glam::DVec3),
    /// At most one for each property.
    pub channels: Vec<Channel>,
}

#[derive(Debug)]
pub struct Rig {
    /// Parents come before their children.
    pub nodes: Vec<RigNode>,
    /// Above every node's index.
    pub count: usize,
}

impl Rig {
    /// For each node, whether it or an ancestor has an animated transform.
    pub fn moving_nodes(&self) -> Vec<bool> {
        let mut moves = vec![false; self.count];
        for node in &self.nodes {
            moves[node.index] = node.is_moved() || node.parent.is_some_and(|parent| moves[parent]);
        }
        moves
    }
}

impl Animation for Rig {
    fn pose(&self, time: f64) -> Result<RigPose> {
        let mut pose = RigPose { world: vec![DAffine3::IDENTITY; self.count], ..RigPose::default() };
        for node in &self.nodes {
            let (mut scale, mut rotation, mut translation) = node.parts;
            for Channel { property, track } in &node.channels {
                match property {
                    Property::Translation => translation = track.vector(time),
                    Property::Rotation => rotation = track.rotation(time),
                    Property::Scale => scale = track.vector(time),
                    Property::MorphWeights => drop(pose.morph_weights.insert(node.index, track.at(time))),
                }
            }
            let moved = DAffine3::from_scale_rotation_translation(scale, rotation, translation);
            let local = if node.is_moved() { moved } else { node.local };
            pose.world[node.index] = node.parent.map_or(local, |parent| pose.world[parent] * local);
        }
        Ok(pose)
    }
}

impl RigNode {
    fn is_moved(&self) -> bool {
        self.channels.iter().any(|channel| channel.property != Property::MorphWeights)
    }
}
