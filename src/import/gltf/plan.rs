//! What the scene will draw, worked out from the JSON alone and held against the limits before any decoding.

use super::diagnostics::Remarks;
use super::file::File;
use super::mesh::Recipe;
use super::nodes::{self, Graph, Visit};
use super::primitive::Claim;
use super::schema::material::AlphaMode;
use super::schema::{self, Mode, Whole};
use crate::error::Result;
use crate::import::budget::Budget;
use crate::limits;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// The primitives of a mesh that share a material.
#[derive(Clone, Copy)]
pub struct Part {
    pub material: Option<usize>,
    pub recipe: usize,
    triangles: usize,
}

#[derive(Default)]
pub struct Plan {
    /// Each mesh to build, with the number of the file's mesh that first needed it.
    pub recipes: Vec<(Recipe, usize)>,
    pub drawn: Vec<(Visit, Rc<[Part]>)>,
}

/// A mesh, the bits of its morph weights, and the node that skins it.
type MeshUse = (Whole, Option<Vec<u32>>, Option<usize>);

struct Planner<'a> {
    file: &'a File<'a>,
    remarks: &'a mut Remarks,
    plan: Plan,
    parts: HashMap<MeshUse, Rc<[Part]>>,
    recipes: HashMap<Recipe, usize>,
    budget: &'a Budget,
    triangles: usize,
    drawn_triangles: u64,
    objects: usize,
}

impl Plan {
    pub fn new(file: &File, graph: &Graph, budget: &Budget, remarks: &mut Remarks) -> Result<Self> {
        let mut planner = Planner {
            file,
            remarks,
            plan: Self::default(),
            parts: HashMap::new(),
            recipes: HashMap::new(),
            budget,
            triangles: 0,
            drawn_triangles: 0,
            objects: 0,
        };
        budget.spend(file.buffers.claimed_bytes())?;
        for &visit in graph.visits.iter().filter(|visit| visit.visible) {
            planner.add_node(visit).map_err(|error| error.within(format!("node {}", visit.node)))?;
        }
        Ok(planner.plan)
    }
}

impl Planner<'_> {
    fn add_node(&mut self, visit: Visit) -> Result<()> {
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

    fn add_mesh(&mut self, index: Whole, weights: Option<&[f32]>, skinned: Option<usize>) -> Result<Rc<[Part]>> {
        let root = self.file.root;
        let mesh = index.of(&root.meshes, "mesh")?;
        let weights = weights.unwrap_or(&mesh.weights);
        let morphs = weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0);
        let morphs: Vec<_> = morphs.map(|(target, weight)| (target, weight.to_bits())).collect();
        if !morphs.is_empty() {
            self.remarks.note("morph targets have the weights that the file gives them");
        }
        self.budget.spend(weights.len() as u64)?;
        let mut parts = Vec::new();
        for (material, primitives) in self.by_material(mesh, morphs.len())? {
            let source = material.map(|index| Whole(index).of(&root.materials, "material")).transpose()?;
            let recipe = Recipe {
                primitives,
                uv_sets: source.map_or(vec![0], |source| source.uv_sets().into_iter().take(2).collect()),
                textured: source.is_some_and(|source| source.textures().next().is_some()),
                alpha: source.is_some_and(|source| source.alpha_mode != AlphaMode::Opaque),
                morphs: morphs.clone(),
                skinned,
            };
            let (triangles, bytes) = recipe.claim(root)?;
            let fresh = self.plan.recipes.len();
            let number = *self.recipes.entry(recipe.clone()).or_insert(fresh);
            if number == fresh {
                self.triangles += triangles;
                limits::check(self.triangles, limits::TRIANGLES, "triangles")?;
                self.budget.spend(bytes)?;
                self.plan.recipes.push((recipe, index.0));
            }
            parts.push(Part { material, recipe: number, triangles });
        }
        Ok(parts.into())
    }

    /// The primitives of `mesh` that have triangles.
    fn by_material(
        &mut self,
        mesh: &schema::Mesh,
        morphs: usize,
    ) -> Result<BTreeMap<Option<usize>, Vec<schema::Primitive>>> {
        // About what the copies of one list of attributes take.
        const LIST_BYTES: usize = 2048;
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for primitive in &mesh.primitives {
            let lists = primitive.targets.iter().chain([&primitive.attributes]);
            let names: usize = lists.clone().flat_map(|list| list.keys()).map(|name| 32 + name.len()).sum();
            self.budget.spend((LIST_BYTES * lists.count() + names + 32 * morphs) as u64)?;
            match Claim::of(self.file.root, primitive)? {
                None => self.remarks.note("primitives with no triangles, such as points and lines, are left out"),
                Some(claim) => {
                    if primitive.mode == Mode::Triangles
                        && claim.corners % 3 != 0
                        && primitive.extensions.draco.is_none()
                    {
                        self.remarks.warn("a list of triangles ends in part of one, which is left out");
                    }
                    let bare = schema::Primitive { material: None, ..primitive.clone() };
                    groups.entry(primitive.material.map(|index| index.0)).or_default().push(bare);
                }
            }
        }
        Ok(groups)
    }
}
