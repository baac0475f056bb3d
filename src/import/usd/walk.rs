//! Walks a composed stage, and lists what it shows.

use super::binding::{Binding, BindingKey};
use super::instancing::{Prototypes, inactive_ids};
use super::lights::{self, LightReader};
use super::mesh::{Polygons, Wanted};
use super::network::Surface;
use super::primvars::{Primvars, non_constant};
use super::values::{Reader, check_path, failure, targets, type_name};
use super::{shapes, skeleton};
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::import::assembly::{Content, Item};
use crate::import::defaults::DEFAULT_ALBEDO;
use crate::limits;
use crate::scene::Shape;
use glam::{DAffine3, DVec3};
use indexmap::IndexMap;
use openusd::sdf::{Path, Specifier};
use openusd::usd::{ClipsAPI, Prim};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// Types that would cast a shadow, and are not read.
const UNREAD: [&str; 8] = [
    "BasisCurves",
    "NurbsCurves",
    "HermiteCurves",
    "NurbsPatch",
    "Points",
    "TetMesh",
    "Volume",
    "GenerativeProcedural",
];

const ANIMATED_VISIBILITY: &str = "animated visibility is held as it is at the start";

/// What a material index stands for.
#[derive(PartialEq, Eq, Hash)]
pub enum Look {
    Bound(Path),
    /// `displayColor` and `displayOpacity`, in the vertices.
    Vertices,
    /// The bits of the same, for a shape that has no vertices.
    Flat([u32; 4]),
}

/// What a prim passes on to its children.
#[derive(Clone, Default)]
struct Inherited {
    binding: Binding,
    primvars: Primvars,
}

impl Inherited {
    fn of_child(&self, reader: &Reader, prim: &Prim) -> Result<Self> {
        let names = &prim.property_names().map_err(failure)?;
        Ok(Self {
            binding: self.binding.of_child(reader, prim, names)?,
            primvars: self.primvars.of_child(reader, prim, names)?,
        })
    }
}

/// What a prototype shows under one binding.
#[derive(Default)]
struct Shared {
    /// Those that colour it, which an instance may pass on to it.
    primvars: BTreeSet<String>,
    /// By the values of those.
    items: HashMap<Vec<Vec<u64>>, Rc<[Item]>>,
}

pub struct Walker<'a> {
    reader: &'a Reader<'a>,
    metres: f64,
    /// Whether only the meshes that deform are built.
    only_deformed: bool,
    pub looks: IndexMap<Look, Option<Rc<Surface>>>,
    /// Each dome light's prim.
    pub domes: Vec<Prim>,
    /// The prims that each remark is about.
    pub notes: IndexMap<&'static str, Vec<Path>>,
    pub warnings: IndexMap<&'static str, Vec<Path>>,
    prototypes: Prototypes,
    shared: HashMap<(Path, BindingKey), Shared>,
    /// The primvars that colour what has been read of the present prototype.
    primvars: BTreeSet<String>,
    triangles: usize,
}

impl<'a> Walker<'a> {
    pub fn new(reader: &'a Reader<'a>, metres: f64, only_deformed: bool) -> Self {
        let (looks, domes, notes, warnings, prototypes, shared, primvars) = Default::default();
        Self {
            reader,
            metres,
            only_deformed,
            looks,
            domes,
            notes,
            warnings,
            prototypes,
            shared,
            primvars,
            triangles: 0,
        }
    }

    /// In the stage's space.
    pub fn stage(&mut self) -> Result<Vec<Item>> {
        self.children(&self.reader.stage.prim(Path::abs_root()), &Inherited::default(), 0)
    }

    fn children(&mut self, prim: &Prim, inherited: &Inherited, depth: usize) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for child in prim.children().map_err(failure)? {
            check_path(child.path().as_str())?;
            // Its ancestors' do not count, since a point instancer's prototypes are often kept under an `over` or a `class`.
            if child.specifier().map_err(failure)? == Some(Specifier::Def) {
                items.append(&mut self.prim(&child, inherited, depth + 1)?);
                limits::check(items.len(), limits::OBJECTS, "objects and instances")?;
            }
        }
        Ok(items)
    }

    /// What `prim` and its descendants show, in its parent's space.
    fn prim(&mut self, prim: &Prim, inherited: &Inherited, depth: usize) -> Result<Vec<Item>> {
        limits::check(depth, limits::MODEL_NESTING, "levels of prims")?;
        let (kind, located) = (type_name(prim)?, |error: Error| error.within(prim.path()));
        if ["Material", "Shader", "GeomSubset"].contains(&&*kind) || !self.is_shown(prim).map_err(located)? {
            return Ok(Vec::new());
        }
        let (local, moves) = self.reader.watching(|| self.reader.local(prim)).map_err(located)?;
        let inherited = &inherited.of_child(self.reader, prim).map_err(located)?;
        if has_clip_sequence(prim).map_err(located)? {
            remark(&mut self.warnings, "values are held, and not interpolated, from one value clip to the next", prim);
        }
        let mut items = self.own(prim, &kind, inherited).map_err(located)?;
        if kind == "PointInstancer" {
            items = self.point_instances(prim, inherited, depth)?;
        } else if let Some(prototype) = self.prototypes.of(prim)? {
            items.extend_from_slice(&self.instance(prim, prototype, inherited, depth)?);
        } else {
            items.append(&mut self.children(prim, inherited, depth)?);
        }
        items.iter_mut().for_each(|item| (item.transform, item.moves) = (local * item.transform, item.moves || moves));
        Ok(items)
    }

    /// What the descendants of an instance show.
    fn instance(&mut self, prim: &Prim, prototype: Path, inherited: &Inherited, depth: usize) -> Result<Rc<[Item]>> {
        let (reader, key) = (self.reader, (prototype, inherited.binding.key(prim.path())));
        let values = |shared: &Shared| -> Result<Vec<_>> {
            shared.primvars.iter().map(|name| inherited.primvars.bits(reader, name)).collect()
        };
        if let Some(shared) = self.shared.get(&key)
            && let Some(items) = shared.items.get(&values(shared)?)
        {
            self.primvars.extend(shared.primvars.iter().cloned());
            return Ok(items.clone());
        }
        let outer = std::mem::take(&mut self.primvars);
        let items: Rc<[Item]> = self.children(prim, inherited, depth)?.into();
        let shared = self.shared.entry(key).or_default();
        shared.primvars.clone_from(&self.primvars);
        shared.items.insert(values(shared)?, items.clone());
        self.primvars.extend(outer);
        Ok(items)
    }

    /// Visibility is that at the start, so that every time has the same items.
    fn is_shown(&mut self, prim: &Prim) -> Result<bool> {
        let start = Reader::new(self.reader.stage, self.reader.stage.start_time_code());
        let (visibility, varies) = start.watching(|| start.text(prim, "visibility"))?;
        varies.then(|| remark(&mut self.warnings, ANIMATED_VISIBILITY, prim));
        let is_shown = visibility != "invisible" && !["guide", "proxy"].contains(&&*start.text(prim, "purpose")?);
        (!is_shown).then(|| remark(&mut self.notes, "invisible, guide and proxy prims are left out", prim));
        Ok(is_shown && prim.is_active().map_err(failure)?)
    }

    /// What `prim` itself shows, in its own space.
    fn own(&mut self, prim: &Prim, kind: &str, inherited: &Inherited) -> Result<Vec<Item>> {
        let reader = self.reader;
        let item = |transform, content| Item {
            name: prim.path().name().unwrap_or_default().into(),
            transform,
            moves: false,
            content,
        };
        let surface = |shape, material, deforms| Content::Surface {
            shape,
            material,
            deforms,
            cast_shadows: true,
            camera_visible: true,
        };
        if kind == "Mesh" {
            let (parts, deforms) = self.mesh(prim, inherited)?;
            let part = |(mesh, material): (Mesh, usize)| {
                item(DAffine3::IDENTITY, surface(Shape::Mesh(mesh.into()), material, deforms))
            };
            return Ok(parts.into_iter().map(part).collect());
        }
        if let (Some((shape, transform)), deforms) = reader.watching(|| shapes::read(reader, prim, kind))? {
            let [color, opacity] = ["primvars:displayColor", "primvars:displayOpacity"];
            self.primvars.extend(
                [color, opacity].map(String::from).into_iter().filter(|_| inherited.binding.material().is_none()),
            );
            let rgb = reader.vectors(inherited.primvars.owner(prim, color), color)?.first().copied();
            let rgb = rgb.unwrap_or(DVec3::splat(DEFAULT_ALBEDO.into()));
            let rgba = rgb.extend(reader.number(inherited.primvars.owner(prim, opacity), opacity, 1.0)?).as_vec4();
            let (material, _) = self.look(&inherited.binding, Look::Flat(rgba.to_array().map(f32::to_bits)))?;
            return Ok(vec![item(transform, surface(shape, material, deforms))]);
        }
        let lamp = LightReader { reader, prim };
        let (content, varies) = reader.watching(|| match kind {
            "Camera" => lights::camera(reader, prim).map(Some),
            _ => Ok(lamp.light(kind, self.metres)?.map(|light| Content::Light(light.into()))),
        })?;
        if varies {
            remark(&mut self.warnings, "animated light and camera parameters are held as they are at the start", prim);
        }
        if matches!(content, Some(Content::Light(_))) && lamp.has_unread_shaping(kind)? {
            let warning = "lights' IES profiles and textures, and the cones of rect and disk lights, are ignored";
            remark(&mut self.warnings, warning, prim);
        }
        self.domes.extend(kind.starts_with("DomeLight").then(|| prim.clone()));
        UNREAD
            .contains(&kind)
            .then(|| remark(&mut self.warnings, "curves, points, patches and volumes are left out", prim));
        Ok(Vec::from_iter(content.map(|content| item(DAffine3::IDENTITY, content))))
    }

    /// The index and surface of the bound material, or else of `unbound`.
    fn look(&mut self, binding: &Binding, unbound: Look) -> Result<(usize, Option<Rc<Surface>>)> {
        let path = binding.material();
        let is_material = path
            .map(|path| type_name(&self.reader.stage.prim(path.clone())))
            .transpose()?
            .is_some_and(|it| it == "Material");
        if let Some(path) = path.filter(|_| !is_material) {
            self.warnings.entry("these materials are bound but do not exist").or_default().push(path.clone());
        }
        let path = path.filter(|_| is_material);
        let look = path.cloned().map_or(unbound, Look::Bound);
        if let Some((index, _, surface)) = self.looks.get_full(&look) {
            return Ok((index, surface.clone()));
        }
        let read = || path.map(|path| Surface::read(self.reader, path).map(Rc::new)).transpose();
        let (surface, varies) = self.reader.watching(read)?;
        if varies {
            let warning = "animated materials are held as they are at the start";
            self.warnings.entry(warning).or_default().extend(path.cloned());
        }
        Ok((self.looks.insert_full(look, surface.clone()).0, surface))
    }

    /// A mesh for each material, and whether they change with time.
    fn mesh(&mut self, prim: &Prim, inherited: &Inherited) -> Result<(Vec<(Mesh, usize)>, bool)> {
        let (reader, Inherited { binding, primvars }) = (self.reader, inherited);
        let ((polygons, bends), deforms) = reader.watching(|| {
            let mut polygons = Polygons::read(reader, prim)?;
            skeleton::deform(reader, prim, primvars, &mut polygons.points).map(|bends| (polygons, bends))
        })?;
        if deforms && polygons.face_count() == 0 {
            remark(&mut self.warnings, "animated meshes that have no faces at the start are left out", prim);
        }
        let (mut bindings, mut owners) = (vec![binding.clone()], vec![0; polygons.face_count()]);
        for subset in prim.children().map_err(failure)? {
            let own = binding.of_child(reader, &subset, &subset.property_names().map_err(failure)?)?;
            let is_faces =
                type_name(&subset)? == "GeomSubset" && ["", "face"].contains(&&*reader.text(&subset, "elementType")?);
            if is_faces && own.material() != binding.material() {
                let faces = reader.numbers(&subset, "indices")?.into_iter();
                faces.for_each(|face| {
                    owners.get_mut(face as usize).into_iter().for_each(|owner| *owner = bindings.len())
                });
                bindings.push(own);
            }
        }
        let mut faces = vec![Vec::new(); bindings.len()];
        owners.iter().enumerate().for_each(|(face, &owner)| faces[owner].push(face));
        if !["", "none"].contains(&&*reader.text(prim, "subdivisionScheme")?) {
            remark(&mut self.notes, "subdivision surfaces are taken as their cages", prim);
        }
        let mut parts = Vec::new();
        for (binding, faces) in bindings.iter().zip(faces).filter(|(_, faces)| deforms || !faces.is_empty()) {
            let (material, surface) = self.look(binding, Look::Vertices)?;
            let wanted = match &surface {
                Some(it) => Wanted { uv_sets: it.uv_sets(), color: it.color.primvar(), opacity: it.opacity.primvar() },
                None => Wanted { uv_sets: Vec::new(), color: Some("displayColor"), opacity: Some("displayOpacity") },
            };
            self.primvars
                .extend([wanted.color, wanted.opacity].into_iter().flatten().map(|name| format!("primvars:{name}")));
            let bend = |vertex: usize, normal: glam::Vec3| {
                bends.get(vertex).map_or(normal, |it| (*it * normal.as_dvec3()).as_vec3())
            };
            let mesh = polygons.build(
                (reader, prim, primvars),
                if self.only_deformed && !deforms { &[] } else { &faces },
                &wanted,
                &bend,
            )?;
            self.triangles += mesh.triangles.len();
            limits::check(self.triangles, limits::TRIANGLES, "triangles")?;
            parts.push((mesh, material));
        }
        Ok((parts, deforms))
    }

    fn point_instances(&mut self, prim: &Prim, inherited: &Inherited, depth: usize) -> Result<Vec<Item>> {
        let (reader, located) = (self.reader, |error: Error| error.within(prim.path()));
        let read = |path: Path| {
            // A prototype is bound where it lies, which may be outside the instancer.
            let between: Vec<_> = path.ancestors_below_root().skip(1).take_while(|it| it != prim.path()).collect();
            let binding = if path.has_prefix(prim.path()) { inherited.binding.clone() } else { Binding::default() };
            let outer = Inherited { binding, primvars: inherited.primvars.clone() };
            let outer =
                between.into_iter().rev().try_fold(outer, |it, path| it.of_child(reader, &reader.stage.prim(path)))?;
            self.prim(&reader.stage.prim(path), &outer, depth + 1)
        };
        let prototypes = targets(prim, "prototypes")?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        let (indices, varies) = reader.watching(|| reader.numbers(prim, "protoIndices"))?;
        // Instances that come and go are held as they are at the start, like visibility.
        let start = Reader::new(reader.stage, reader.stage.start_time_code());
        let first = start.numbers(prim, "protoIndices")?;
        let is_held = first != indices;
        if varies {
            let warning = "point instancers are held as they are at the start whenever their `protoIndices` change";
            remark(&mut self.warnings, warning, prim);
        }
        for primvar in non_constant(prim)? {
            self.warnings.entry("per-instance primvars are ignored").or_default().push(primvar);
        }
        let (placements, moves) = reader.watching(|| placements(if is_held { &start } else { reader }, prim))?;
        if placements.len() != first.len() {
            return Err(located(Error::new(format!(
                "it has {} `positions` and {} `protoIndices`",
                placements.len(),
                first.len()
            ))));
        }
        let (ids, mut hidden) = (start.numbers(prim, "ids")?, inactive_ids(prim)?);
        let (invisible, varies) = start.watching(|| start.numbers(prim, "invisibleIds"))?;
        varies.then(|| remark(&mut self.warnings, ANIMATED_VISIBILITY, prim));
        hidden.extend(invisible.into_iter().map(|id| id as i64));
        let mut items = Vec::new();
        for (instance, (index, placement)) in first.into_iter().zip(placements).enumerate() {
            let absent = || located(Error::new(format!("it has no prototype of the index {index}")));
            let prototype = prototypes.get(index as usize).filter(|_| index >= 0.0).ok_or_else(absent)?;
            if !hidden.contains(&ids.get(instance).map_or(instance as i64, |&id| id as i64)) {
                limits::check(items.len() + prototype.len(), limits::OBJECTS, "objects and instances")?;
                items.extend(prototype.iter().map(|it| Item {
                    transform: placement * it.transform,
                    moves: it.moves || moves,
                    ..it.clone()
                }));
            }
        }
        Ok(items)
    }
}

fn placements(reader: &Reader, prim: &Prim) -> Result<Vec<DAffine3>> {
    let (scales, mut rotations) = (reader.vectors(prim, "scales")?, reader.rotations(prim, "orientationsf")?);
    rotations.extend(reader.rotations(prim, "orientations")?);
    let place = |(index, position): (usize, DVec3)| {
        let (scale, rotation) =
            (scales.get(index).copied().unwrap_or(DVec3::ONE), rotations.get(index).copied().unwrap_or_default());
        DAffine3::from_scale_rotation_translation(scale, rotation, position)
    };
    Ok(reader.vectors(prim, "positions")?.into_iter().enumerate().map(place).collect())
}

fn has_clip_sequence(prim: &Prim) -> Result<bool> {
    let clips = ClipsAPI::new(prim);
    for set in clips.clip_set_names().map_err(failure)? {
        if clips.clip_active(&set).map_err(failure)?.len() > 1
            || clips.clip_template_asset_path(&set).map_err(failure)?.is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn remark(remarks: &mut IndexMap<&'static str, Vec<Path>>, text: &'static str, prim: &Prim) {
    remarks.entry(text).or_default().push(prim.path().clone());
}
