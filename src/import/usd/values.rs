//! Reads attributes at one time, whatever their precision, and notes whether any of them varies.

use super::assets::unescaped;
use crate::error::{Error, Result};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use indexmap::IndexSet;
use openusd::schemas::geom::{Imageable, Xformable};
use openusd::sdf::{Path, Value};
use openusd::usd::{Attribute, Prim, SchemaBase, SchemaKind, Stage, TimeCode};
use std::cell::{Cell, RefCell};

/// Types that have no transform, whatever is authored on them.
const NOT_XFORMABLE: [&str; 3] = ["", "Scope", "Material"];

/// What the crate reports, with its causes.
pub fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("{:.600}", unescaped(format!("{cause:#}"))))
}

pub struct Reader<'a> {
    pub stage: &'a Stage,
    /// A time code.
    pub time: f64,
    varies: Cell<bool>,
    /// The last time sample of what was read, kept only if the stage states no end.
    last_sample: Option<Cell<f64>>,
    /// The attributes that were read without their splines.
    pub splines: RefCell<IndexSet<Path>>,
}

impl<'a> Reader<'a> {
    pub fn new(stage: &'a Stage, time: f64) -> Self {
        Self { stage, time, varies: false.into(), last_sample: None, splines: RefCell::default() }
    }

    pub fn at_start(stage: &'a Stage) -> Self {
        let start = stage.start_time_code();
        Self { last_sample: (stage.end_time_code() <= start).then(|| start.into()), ..Self::new(stage, start) }
    }

    /// The stage's last time code, or else the last sample so far of a reader [at its start](Self::at_start).
    pub fn end(&self) -> f64 {
        self.last_sample.as_ref().map_or(self.stage.end_time_code(), Cell::get)
    }

    /// What `read` gives, and whether anything that it read has several time samples.
    pub fn watching<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<(T, bool)> {
        let outer = self.varies.replace(false);
        let value = read();
        Ok((value?, self.varies.replace(outer)))
    }

    pub fn value(&self, attribute: &Attribute) -> Result<Option<Value>> {
        check_path(attribute.path().as_str())?;
        let value = attribute.get_at::<Value>(TimeCode::new(self.time)).map_err(failure)?;
        if value.is_some() && attribute.value_might_be_time_varying().map_err(failure)? {
            self.varies.set(true);
            if let Some(last) = &self.last_sample {
                last.set(attribute.time_sample_times().map_err(failure)?.into_iter().fold(last.get(), f64::max));
            }
        }
        // Only a scalar may have one. The crate cannot even decode a binary layer's.
        if matches!(value, None | Some(Value::Half(_) | Value::Float(_) | Value::Double(_)))
            && !matches!(attribute.get_metadata::<Value>("spline"), Ok(None))
        {
            self.splines.borrow_mut().insert(attribute.path().clone());
        }
        Ok(value)
    }

    /// Empty if it has no value.
    pub fn numbers(&self, prim: &Prim, name: &str) -> Result<Vec<f64>> {
        Ok(self.value(&prim.attribute(name))?.map(numbers).unwrap_or_default())
    }

    pub fn number(&self, prim: &Prim, name: &str, default: f64) -> Result<f64> {
        Ok(self.numbers(prim, name)?.first().copied().unwrap_or(default))
    }

    pub fn vectors(&self, prim: &Prim, name: &str) -> Result<Vec<DVec3>> {
        Ok(self.numbers(prim, name)?.as_chunks().0.iter().map(|&vector| vector.into()).collect())
    }

    pub fn rotations(&self, prim: &Prim, name: &str) -> Result<Vec<DQuat>> {
        let unit = |&[w, x, y, z]: &[f64; 4]| DQuat::from_vec4(glam::dvec4(x, y, z, w).normalize_or(glam::DVec4::W));
        Ok(self.numbers(prim, name)?.as_chunks().0.iter().map(unit).collect())
    }

    pub fn matrices(&self, prim: &Prim, name: &str) -> Result<Vec<DMat4>> {
        Ok(self.numbers(prim, name)?.as_chunks().0.iter().map(DMat4::from_cols_array).collect())
    }

    /// Empty if it has no value.
    pub fn text(&self, prim: &Prim, name: &str) -> Result<String> {
        Ok(self.texts(prim, name)?.pop().unwrap_or_default())
    }

    pub fn texts(&self, prim: &Prim, name: &str) -> Result<Vec<String>> {
        Ok(self.value(&prim.attribute(name))?.map(texts).unwrap_or_default())
    }

    /// From the prim's space to its parent's.
    pub fn local(&self, prim: &Prim) -> Result<DAffine3> {
        let order = self.operations(prim)?;
        if order.is_empty() {
            return Ok(DAffine3::IDENTITY);
        }
        for operation in order.iter().filter(|operation| !operation.starts_with("!reset")) {
            self.value(&prim.attribute(operation.trim_start_matches("!invert!")))?;
        }
        let own = self.own_transform(prim)?;
        match prim.path().parent().filter(|_| order.first().is_some_and(|it| it.starts_with("!reset"))) {
            Some(parent) => Ok(self.world(&parent)?.inverse() * own),
            None => Ok(own),
        }
    }

    fn operations(&self, prim: &Prim) -> Result<Vec<String>> {
        if NOT_XFORMABLE.contains(&&*type_name(prim)?) { Ok(Vec::new()) } else { self.texts(prim, "xformOpOrder") }
    }

    fn own_transform(&self, prim: &Prim) -> Result<DAffine3> {
        let matrix = AnyXformable(prim).local_to_parent_transform(TimeCode::new(self.time)).map_err(failure)?;
        Ok(DAffine3::from_mat4(DMat4::from_cols_array(&matrix.0)))
    }

    /// From the space of the prim at `path` to the stage's.
    pub fn world(&self, path: &Path) -> Result<DAffine3> {
        let mut world = DAffine3::IDENTITY;
        for prim in path.ancestors_below_root().map(|path| self.stage.prim(path)) {
            if self.operations(&prim)?.first().is_some_and(|it| it.starts_with("!reset")) {
                return Ok(self.own_transform(&prim)? * world);
            }
            world = self.local(&prim)? * world;
        }
        Ok(world)
    }
}

/// The crate's own wrappers each take one type of prim.
struct AnyXformable<'a>(&'a Prim);

impl SchemaBase for AnyXformable<'_> {
    const KIND: SchemaKind = SchemaKind::AbstractTyped;

    fn prim(&self) -> &Prim {
        self.0
    }
}

impl Imageable for AnyXformable<'_> {}
impl Xformable for AnyXformable<'_> {}

pub fn type_name(prim: &Prim) -> Result<String> {
    Ok(prim.type_name().map_err(failure)?.map(String::from).unwrap_or_default())
}

/// A field of a property that holds a token.
pub fn token(prim: &Prim, property: &str, field: &str) -> Result<Option<String>> {
    Ok(prim.attribute(property).get_metadata(field).map_err(failure)?.and_then(|it| texts(it).pop()))
}

/// The identifier of the layer that gives `attribute` its value, which anchors an asset path.
pub fn authoring_layer(attribute: &Attribute) -> Result<Option<String>> {
    let has_value = |(layer, path): &(String, Path)| {
        let layer = attribute.stage().layer(layer);
        layer.is_some_and(|layer| ["default", "timeSamples"].iter().any(|field| layer.data().has_field(path, field)))
    };
    Ok(attribute.property_stack().map_err(failure)?.into_iter().find(has_value).map(|(layer, _)| layer))
}

pub fn targets(prim: &Prim, name: &str) -> Result<Vec<Path>> {
    let targets = prim.relationship(name).targets().map_err(failure)?;
    targets.iter().try_for_each(|target| check_path(target.as_str())).map(|()| targets)
}

/// Refuses a path that closes a variant selection before it opens one. The crate takes such a path as its own parent,
/// and would never return.
pub fn check_path(path: &str) -> Result<()> {
    if path.chars().find(|&letter| letter == '{' || letter == '}') != Some('}') {
        return Ok(());
    }
    let message = format!("the path `{:.200}` has a `}}` with no `{{` before it", path.escape_debug().to_string());
    Err(Error::new(message).with_fix("fix the name, or export it again"))
}

pub fn texts(value: Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text],
        Value::Token(token) => vec![token.into()],
        Value::StringVec(texts) => texts,
        Value::TokenVec(tokens) => tokens.into_iter().map(String::from).collect(),
        _ => Vec::new(),
    }
}

/// Every component of a number, vector, quaternion (w first), matrix, or array of those.
pub fn numbers(value: Value) -> Vec<f64> {
    fn flat<T: bytemuck::Pod, Part: bytemuck::Pod + Into<f64>>(values: &[T]) -> Vec<f64> {
        bytemuck::cast_slice::<T, Part>(values).iter().map(|&part| part.into()).collect()
    }
    macro_rules! flatten {
        ($($part:ty: $($one:ident $many:ident),*;)*) => {
            match value {
                $($(Value::$one(one) => flat::<_, $part>(&[one]), Value::$many(many) => flat::<_, $part>(&many),)*)*
                Value::Bool(flag) => vec![u8::from(flag).into()],
                Value::Int64(one) => vec![one as f64],
                Value::Int64Vec(many) => many.into_iter().map(|one| one as f64).collect(),
                _ => Vec::new(),
            }
        };
    }
    flatten! {
        i32: Int IntVec;
        u32: Uint UintVec;
        half::f16: Half HalfVec, Vec2h Vec2hVec, Vec3h Vec3hVec, Vec4h Vec4hVec, Quath QuathVec;
        f32: Float FloatVec, Vec2f Vec2fVec, Vec3f Vec3fVec, Vec4f Vec4fVec, Quatf QuatfVec;
        f64: Double DoubleVec, Vec2d Vec2dVec, Vec3d Vec3dVec, Vec4d Vec4dVec, Quatd QuatdVec, Matrix4d Matrix4dVec;
    }
}
