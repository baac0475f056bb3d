//! What ties an object, a light or a camera to time.

use super::deformer::Deformer;
use super::pose::{Animation, RigPose};
use super::track::Track;
use crate::error::Error;
use crate::geometry::Mesh;
use glam::DAffine3;
use std::collections::HashMap;
use std::sync::Arc;

/// Follows a node of a rig. Its transform is `outer` × the node's × `inner`.
#[derive(Debug, Clone)]
pub struct NodeMotion {
    pub rig: Arc<dyn Animation>,
    pub node: usize,
    pub outer: DAffine3,
    pub inner: DAffine3,
    pub deformer: Option<Arc<Deformer>>,
}

/// A scene file's keys for a camera or a light. What has no track stays as it is.
#[derive(Debug, Default)]
pub struct KeyedPath {
    pub position: Option<Track>,
    pub look_at: Option<Track>,
    pub fov: Option<Track>,
    pub direction: Option<Track>,
    pub intensity: Option<Track>,
}

/// How a light or a camera moves.
#[derive(Debug, Clone)]
pub enum Motion {
    /// Its transform moves it from where it rests.
    Node(Arc<NodeMotion>),
    Path(Arc<KeyedPath>),
}

impl KeyedPath {
    /// The time of its last key.
    pub fn end(&self) -> f64 {
        let tracks = [&self.position, &self.look_at, &self.fov, &self.direction, &self.intensity];
        tracks.into_iter().flatten().map(Track::end).fold(0.0, f64::max)
    }
}

impl Motion {
    /// The same motion for something that has been moved by `transform`, along with its rig.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        let Self::Node(motion) = self else { return self.clone() };
        let (outer, inner) = (transform * motion.outer, motion.inner * transform.inverse());
        Self::Node(Arc::new(NodeMotion { outer, inner, ..NodeMotion::clone(motion) }))
    }
}

/// Evaluates motions at one time. Each rig is posed once, and each mesh deformed once.
pub struct Poser {
    pub time: f64,
    /// The first failure. What it would have moved is left at the origin.
    pub error: Option<Error>,
    rigs: HashMap<*const (), RigPose>,
    meshes: HashMap<(*const Deformer, *const Mesh), (Arc<Mesh>, DAffine3)>,
}

impl Poser {
    pub fn new(time: f64) -> Self {
        Self { time, error: None, rigs: HashMap::new(), meshes: HashMap::new() }
    }

    pub fn transform(&mut self, motion: &NodeMotion) -> DAffine3 {
        let pose = self.rigs.entry(Arc::as_ptr(&motion.rig).cast()).or_insert_with(|| {
            motion
                .rig
                .pose(self.time)
                .inspect_err(|error| _ = self.error.get_or_insert_with(|| error.clone()))
                .unwrap_or_default()
        });
        motion.outer * pose.world.get(motion.node).copied().unwrap_or_default() * motion.inner
    }

    /// The mesh that is `rest` at rest, and its transform.
    pub fn mesh(&mut self, motion: &NodeMotion, rest: &Arc<Mesh>) -> (Arc<Mesh>, DAffine3) {
        let rigid = self.transform(motion);
        let pose = &self.rigs[&Arc::as_ptr(&motion.rig).cast()];
        let Some(deformer) = &motion.deformer else {
            // A scene file's material takes the place of the vertices' colours too.
            let like_rest = |mesh: &Arc<Mesh>| match rest.colors.is_empty() && !mesh.colors.is_empty() {
                true => Arc::new(Mesh { colors: Vec::new(), ..Mesh::clone(mesh) }),
                false => mesh.clone(),
            };
            return (pose.meshes.get(&motion.node).map_or_else(|| rest.clone(), like_rest), rigid);
        };
        let (mesh, transform) = self.meshes.entry((Arc::as_ptr(deformer), Arc::as_ptr(rest))).or_insert_with(|| {
            let (data, transform) = deformer.apply(pose, motion.node);
            (Arc::new(Mesh { positions: data.positions, normals: data.normals, ..Mesh::clone(rest) }), transform)
        });
        (mesh.clone(), motion.outer * *transform * motion.inner)
    }
}
