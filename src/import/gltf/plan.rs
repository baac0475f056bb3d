//! What the scene will draw, found from the JSON alone and checked against the limits before any decoding.

use super::diagnostics::Diagnostics;
use super::file::GltfFile;
use super::mesh::MeshSpec;
use super::nodes::{self, SceneGraph, SceneNode};
use super::primitive::PrimitiveCounts;
use super::schema::material::AlphaMode;
use super::schema::{self, Index, Mode};
use crate::error::Result;
use crate::import::budget::DecodeBudget;
use crate::limits;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// The primitives of a mesh that share a material.
#[derive(Clone, Copy)]
pub struct MeshPart {
    pub material: Option<usize>,
    pub spec: usize,
    triangles: usize,
}

#[derive(Default)]
pub struct DrawPlan {
    /// Each mesh to build, with the number of the file's mesh that first needed it.
    pub specs: Vec<(MeshSpec, usize)>,
    pub drawn: Vec<(SceneNode, Rc<[MeshPart]>)>,
}

/// A mesh, the bits of its morph weights, and the node that skins it.
type MeshUse = (Index, Option<Vec<u32>>, Option<usize>);

struct DrawPlanner<'a> {
    file: &'a GltfFile<'a>,
    diagnostics: &'a mut Diagnostics,
    plan: DrawPlan,
    parts: HashMap<MeshUse, Rc<[MeshPart]>>,
    specs: HashMap<MeshSpec, usize>,
    budget: &'a DecodeBudget,
    triangles: usize,
    drawn_triangles: u64,
    objects: usize,
}

impl DrawPlan {
    pub fn new(
        file: &GltfFile,
        graph: &SceneGraph,
        budget: &DecodeBudget,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self> {
        let mut planner = DrawPlanner {
            file,
            diagnostics,
            plan: Self::default(),
            parts: HashMap::new(),
            specs: HashMap::new(),
            budget,
            triangles: 0,
            drawn_triangles: 0,
            objects: 0,
        };
        budget.spend(file.buffers.decompressed_bytes())?;
        for &visit in graph.nodes.iter().filter(|visit| visit.visible) {
            planner.add_node(visit).map_err(|error| error.within(format!("node {}", visit.node)))?;
        }
        Ok(planner.plan)
    }
}

impl DrawPlanner<'_> {
    fn add_node(&mut self, visit: SceneNode) -> Result<()> {
        let root = self.file.root;
        let node = &root.nodes[visit.node];
        let Some(mesh) = node.mesh else { return Ok(()) };
        let weights = node.weights.as_ref().map(|weights| weights.iter().map(|weight| weight.to_bits()).collect());
        let key = (mesh, weights, node.skin.map(|_| visit.node));
        let parts = match self.parts.get(&key) {
            Some(parts) => parts.clone(),
            None => {
                let parts = self.add_mesh(mesh, node.weights.as_deref(), key.2)?;
                self.parts.entry(key).or_insert(parts).clone()
            }
        };
        if parts.is_empty() {
            return Ok(());
        }
        let copies = nodes::instance_count(root, node)?;
        self.objects = self.objects.saturating_add(copies.saturating_mul(parts.len()));
        limits::check(self.objects, limits::OBJECTS, "objects and instances")?;
        self.drawn_triangles += copies as u64 * parts.iter().map(|part| part.triangles as u64).sum::<u64>();
        limits::check(self.drawn_triangles, limits::DRAWN_TRIANGLES, "triangles with every instance counted")?;
        for accessor in node.extensions.instancing.iter().flat_map(|instancing| instancing.attributes.values()) {
            let sparse = accessor.of(&root.accessors, "accessor")?.sparse.as_ref();
            self.budget.spend(sparse.map_or(0, |sparse| 4 * sparse.count.0 as u64))?;
        }
        self.plan.drawn.push((visit, parts));
        Ok(())
    }

    fn add_mesh(&mut self, index: Index, weights: Option<&[f32]>, skinned: Option<usize>) -> Result<Rc<[MeshPart]>> {
        let root = self.file.root;
        let mesh = index.of(&root.meshes, "mesh")?;
        let weights = weights.unwrap_or(&mesh.weights);
        let morphs = weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0);
        let morphs: Vec<_> = morphs.map(|(target, weight)| (target, weight.to_bits())).collect();
        if !morphs.is_empty() {
            self.diagnostics.note("morph targets have the weights that the file gives them");
        }
        self.budget.spend(weights.len() as u64)?;
        let mut parts = Vec::new();
        for (material, primitives) in self.by_material(mesh, morphs.len())? {
            let source = material.map(|index| Index(index).of(&root.materials, "material")).transpose()?;
            let spec = MeshSpec {
                primitives,
                uv_sets: source.map_or(vec![0], |source| source.uv_sets().into_iter().take(2).collect()),
                textured: source.is_some_and(|source| source.textures().next().is_some()),
                alpha: source.is_some_and(|source| source.alpha_mode != AlphaMode::Opaque),
                morphs: morphs.clone(),
                skinned,
            };
            let (triangles, bytes) = spec.size(root)?;
            let fresh = self.plan.specs.len();
            let number = *self.specs.entry(spec.clone()).or_insert(fresh);
            if number == fresh {
                self.triangles += triangles;
                limits::check(self.triangles, limits::TRIANGLES, "triangles")?;
                self.budget.spend(bytes)?;
                self.plan.specs.push((spec, index.0));
            }
            parts.push(MeshPart { material, spec: number, triangles });
        }
        Ok(parts.into())
    }

    /// The primitives of `mesh` that have triangles.
    fn by_material(
        &mut self,
        mesh: &schema::Mesh,
        morphs: usize,
    ) -> Result<BTreeMap<Option<usize>, Vec<schema::Primitive>>> {
        // The approximate memory taken by the copies of one attribute map.
        const LIST_BYTES: usize = 2048;
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for primitive in &mesh.primitives {
            let lists = primitive.targets.iter().chain([&primitive.attributes]);
            let names: usize = lists.clone().flat_map(|list| list.keys()).map(|name| 32 + name.len()).sum();
            self.budget.spend((LIST_BYTES * lists.count() + names + 32 * morphs) as u64)?;
            match PrimitiveCounts::of(self.file.root, primitive)? {
                None => self.diagnostics.note("primitives with no triangles, such as points and lines, are left out"),
                Some(counts) => {
                    if primitive.mode == Mode::Triangles
                        && counts.corners % 3 != 0
                        && primitive.extensions.draco.is_none()
                    {
                        self.diagnostics.warn("a list of triangles ends in part of one, which is left out");
                    }
                    let bare = schema::Primitive { material: None, ..primitive.clone() };
                    groups.entry(primitive.material.map(|index| index.0)).or_default().push(bare);
                }
            }
        }
        Ok(groups)
    }
}
