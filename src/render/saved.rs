//! A reference render as an EXR: a finished image or, with the film's sums, a checkpoint or a shard.

use super::aovs::Aovs;
use super::budget::Budget;
use super::fingerprint::SceneMatch;
use super::method::Method;
use super::provenance::{Provenance, check_equal, get, has, set};
use super::run::{ReferenceRender, Run};
use super::shard::Share;
use super::totals::BatchTotals;
use crate::error::{Error, Result};
use crate::film::Film;
use crate::images::{self, DisplayTransform, Exr, Image};
use crate::scene::Scene;
use crate::{files, limits, parallel};
use std::path::Path;

/// The prefix of the channels of the finished image that a run adds to.
const EARLIER: &str = "earlier.";

/// A run and its provenance.
#[derive(Debug, Clone)]
pub struct SavedRender {
    pub provenance: Provenance,
    pub run: Run,
    pub aovs: Option<Aovs>,
}

impl SavedRender {
    /// A finished image comes back as a run that adds to it.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_exr(&Exr::read(path)?).map_err(|error| error.in_file(path))
    }

    /// Writes the image in the format that `path` names; a shard's keeps its sums.
    pub fn write(&self, path: &Path, display: &DisplayTransform, budget: Budget) -> Result<ReferenceRender> {
        let reference = self.run.develop(budget);
        if self.run.share.is_some() {
            partial(&self.run, &self.provenance, self.aovs.as_ref()).write_compressed(path)?;
        } else if is_exr(path) {
            stamped(&reference, &self.provenance, self.aovs.as_ref()).write(path)?;
        } else {
            images::write(path, &reference.image, display)?;
        }
        Ok(reference)
    }

    /// Fails, saying why, unless its batches come from the same series as those of the stored run `other`.
    pub fn check_same_samples(&self, other: &Self) -> Result<()> {
        let same_scene = self.provenance.fingerprint.equals(&other.provenance.fingerprint);
        self.check_settings(&other.provenance, other.run.film.size, same_scene)?;
        check_equal("seed", self.provenance.seed, other.provenance.seed)
    }

    /// Fails, saying why, unless it is the render of `scene` that `wanted` describes, with any seed.
    pub fn check_subject(&self, wanted: &Provenance, scene: &Scene) -> Result<()> {
        let same_scene = self.provenance.compare(scene, wanted) == SceneMatch::Same;
        self.check_settings(wanted, scene.camera().size, same_scene)
    }

    fn check_settings(&self, wanted: &Provenance, size: [usize; 2], same_scene: bool) -> Result<()> {
        let [found_size, size] = [self.run.film.size, size].map(|[width, height]| format!("{width}x{height}"));
        check_equal("size", found_size, size)?;
        if !same_scene {
            let (found, wanted) = (&self.provenance.fingerprint, &wanted.fingerprint);
            return Err(Error::new(format!("its scene hash is {found}, not {wanted}")));
        }
        check_equal("method", &self.provenance.method, &wanted.method)?;
        check_equal("pass", self.provenance.pass, wanted.pass)
    }

    /// Whether the file of [`partial`] is small enough to be read again.
    pub fn partial_fits(&self) -> bool {
        let Film { size: [width, height], pass, .. } = self.run.film;
        let sums = Film::sum_names(pass).len() + Film::replicate_sum_names(pass).len();
        let image_channels =
            if self.run.earlier.is_some() { 14 } else { 7 } + self.aovs.as_ref().map_or(0, |_| Aovs::CHANNEL_COUNT);
        (width * height * (sums * 8 + image_channels * 4)) as u64 <= limits::IMAGE_BYTES
    }

    fn from_exr(exr: &Exr) -> Result<Self> {
        let provenance = Provenance::read(exr)?;
        if !matches!(provenance.method.parse(), Ok(Method::Reference(_))) {
            return Err(Error::new(format!("it is an image of `{}`, not of the reference", provenance.method)));
        }
        let mut run = Run::new([exr.width, exr.height], provenance.pass, 1);
        run.totals = BatchTotals::read(exr)?;
        if has(exr, "shard") {
            run.share = Some(Share { shard: get(exr, "shard")?, total_spp: count(exr, "total_spp")? });
        }
        let spp = count(exr, "spp")?;
        if has(exr, "batches") || run.share.is_some() {
            (run.batch_spp, run.film.batches) = (count(exr, "batch_spp")?.max(1), count(exr, "batches")?);
            if has(exr, "earlier_spp") {
                run.earlier = Some((earlier_image(exr)?, count(exr, "earlier_spp")?));
            }
            run.film.spp = spp.saturating_sub(run.spp());
            run.film.set_sums(&stored_sums(exr, &Film::sum_names(provenance.pass))?);
            // Release 0.1.0 has no replicates. Its batches are all independent, and count as the second.
            if has(exr, "replicate_spp") {
                run.film.replicate_spp = count(exr, "replicate_spp")?;
                let names = Film::replicate_sum_names(provenance.pass);
                let (stored, count) = (stored_sums(exr, &names)?, names.len());
                parallel::update(&mut run.film.replicate_sums, |index, sum| {
                    *sum = stored(index / count, index % count)
                });
            }
        } else {
            run.earlier = Some((finite(exr.to_image()?)?, spp));
        }
        Ok(Self { provenance, run, aovs: Aovs::read(exr) })
    }
}

pub fn is_exr(path: &Path) -> bool {
    files::extension(path) == "exr"
}

/// The image of `run`, with the state needed to resume or merge it.
pub fn partial(run: &Run, provenance: &Provenance, aovs: Option<&Aovs>) -> Exr {
    let mut exr = stamped(&run.develop(Budget::default()), provenance, aovs);
    set(&mut exr, "batch_spp", run.batch_spp);
    set(&mut exr, "batches", run.film.batches);
    if let Some(Share { shard, total_spp }) = run.share {
        set(&mut exr, "shard", shard);
        set(&mut exr, "total_spp", total_spp);
    }
    if let Some((image, spp)) = &run.earlier {
        set(&mut exr, "earlier_spp", spp);
        let channels = Exr::new(image).channels.into_iter();
        exr.channels.extend(channels.map(|(name, samples)| (format!("{EARLIER}{name}"), samples)));
    }
    set(&mut exr, "replicate_spp", run.film.replicate_spp);
    store_sums(&mut exr, &Film::sum_names(run.film.pass), &|pixel, index| run.film.sum(pixel, index));
    let names = Film::replicate_sum_names(run.film.pass);
    store_sums(&mut exr, &names, &|pixel, index| run.film.replicate_sums[pixel * names.len() + index]);
    exr
}

fn stamped(reference: &ReferenceRender, provenance: &Provenance, aovs: Option<&Aovs>) -> Exr {
    let mut exr = provenance.stamp(&reference.image, reference.spp);
    reference.totals.write(&mut exr);
    aovs.inspect(|aovs| aovs.write(&mut exr));
    exr
}

/// A number of samples or batches.
fn count(exr: &Exr, name: &str) -> Result<u32> {
    get(exr, name).map(|count: u32| count.min(limits::SPP))
}

fn finite(image: Image) -> Result<Image> {
    image.check_finite().map(|()| image)
}

fn earlier_image(exr: &Exr) -> Result<Image> {
    let mut earlier = Exr { width: exr.width, height: exr.height, ..Exr::default() };
    let channels = exr.channels.iter().filter_map(|(name, samples)| Some((name.strip_prefix(EARLIER)?, samples)));
    earlier.channels.extend(channels.map(|(name, samples)| (name.to_owned(), samples.clone())));
    finite(earlier.to_image()?)
}

/// EXR has no 64-bit samples, so two channels hold the bits of each sum.
fn sum_channels(names: &[String]) -> Vec<[String; 2]> {
    names.iter().map(|name| ["high", "low"].map(|half| format!("sum.{name}.{half}"))).collect()
}

/// Stores `sum(pixel, index)` under `names[index]`.
fn store_sums(exr: &mut Exr, names: &[String], sum: &(dyn Fn(usize, usize) -> f64 + Sync)) {
    for (index, [high, low]) in sum_channels(names).into_iter().enumerate() {
        let bits = parallel::tabulate(exr.width * exr.height, |pixel| sum(pixel, index).to_bits());
        for (name, shift) in [(high, 32), (low, 0)] {
            exr.channels.insert(name, bits.iter().map(|bits| f32::from_bits((bits >> shift) as u32)).collect());
        }
    }
}

/// The function that [`store_sums`] was given.
fn stored_sums<'a>(exr: &'a Exr, names: &[String]) -> Result<impl Fn(usize, usize) -> f64 + Sync + use<'a>> {
    let channel = |name| exr.channels.get(name).ok_or_else(|| Error::new(format!("it lacks the channel `{name}`")));
    let names = sum_channels(names);
    let planes = names.iter().map(|[high, low]| Ok([channel(high)?, channel(low)?])).collect::<Result<Vec<_>>>()?;
    let sum = move |pixel: usize, index: usize| {
        let [high, low]: [&Vec<f32>; 2] = planes[index];
        f64::from_bits(u64::from(high[pixel].to_bits()) << 32 | u64::from(low[pixel].to_bits()))
    };
    let is_finite = |index| (0..exr.width * exr.height).all(|pixel| sum(pixel, index).is_finite());
    if parallel::map(0..names.len(), is_finite).contains(&false) {
        Err(Error::new("its sums are damaged"))
    } else {
        Ok(sum)
    }
}
