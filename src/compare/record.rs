//! The result of a comparison, as `metrics.json` holds it.

use super::evaluator::Evaluator;
use super::method_result::{Aggregate, MethodResult, Ranking, add_new, largest};
use super::pareto::ParetoFront;
use super::views::View;
use crate::math::mean;
use crate::metrics::{PixelsPerDegree, Score};
use crate::sort;
use serde::Serialize;

/// The version of the keys below. Adding a key does not change it.
const FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize)]
pub struct Record {
    pub format: u32,
    pub version: &'static str,
    /// The scene's file, as it was typed.
    pub scene: String,
    pub size: [usize; 2],
    pub seed: u64,
    pub region: Option<String>,
    pub receivers: Vec<String>,
    #[serde(flatten)]
    pub ranked_by: Ranking,
    pub pixels_per_degree: PixelsPerDegree,
    /// The ranked figure that the references' noise alone would give, combined over the views as the ranking is.
    pub noise_floor: f64,
    pub views: Vec<ViewRecord>,
    pub methods: Vec<MethodResult>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

/// One camera under one sun at one time, and its reference.
#[derive(Debug, Clone, Serialize)]
pub struct ViewRecord {
    pub name: String,
    /// In seconds.
    pub time: Option<f64>,
    /// Whether it is one of the frames of `--frames`.
    pub is_frame: bool,
    pub is_all_umbra: bool,
    pub spp: u32,
    /// The RMS standard error over the true shadow.
    pub noise: Option<f32>,
    pub noise_floor: Option<f64>,
}

impl Record {
    /// A record with no views or methods yet.
    pub fn new(scene: String, ranked_by: Ranking) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            scene,
            size: [0, 0],
            seed: 0,
            region: None,
            receivers: Vec::new(),
            ranked_by,
            pixels_per_degree: PixelsPerDegree::default(),
            noise_floor: 0.0,
            views: Vec::new(),
            methods: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Adds a view. All views share their size and settings.
    pub fn add_view(&mut self, view: &View, evaluator: &Evaluator, noise_floor: Option<&Score>) {
        let noise_floor = noise_floor.map(|floor| self.ranked_by.metric.of(floor));
        let Evaluator { scene, settings, reference, .. } = evaluator;
        (self.size, self.seed, self.pixels_per_degree) = (scene.camera().size, settings.seed, settings.display);
        self.region = settings.mask.region.map(|region| region.to_string());
        self.receivers.clone_from(&settings.mask.receivers);
        self.views.push(ViewRecord {
            name: view.name.clone(),
            time: scene.shot().time,
            is_frame: view.is_frame,
            is_all_umbra: evaluator.is_all_umbra(),
            spp: reference.spp,
            noise: reference.noise,
            noise_floor,
        });
        let has_light = self.views.iter().any(|view| !view.is_all_umbra);
        let (dark, counted): (Vec<_>, Vec<_>) = self.views.iter().partition(|view| has_light && view.is_all_umbra);
        let floors = counted.iter().map(|view| view.noise_floor.unwrap_or(0.0));
        self.noise_floor = match self.ranked_by.aggregate {
            Aggregate::Mean => mean(floors),
            Aggregate::Worst => largest(floors),
        };
        let note =
            |view: &&ViewRecord| format!("nothing is lit in the view `{}`, so it is left out of the means", view.name);
        add_new(&mut self.notes, dark.iter().map(note).collect());
        let unknown = "the reference has too few samples to know its noise, so close scores may differ only by noise";
        let unknown = noise_floor.is_none().then(|| unknown.to_owned());
        add_new(&mut self.warnings, reference.warnings.iter().cloned().chain(unknown).collect());
    }

    /// Orders the methods by error. Those within the noise floor of a group's best share its rank.
    pub fn rank(&mut self) {
        let ranking = self.ranked_by;
        sort::by(&mut self.methods, |a, b| a.error(ranking).total_cmp(&b.error(ranking)));
        let mut start = 0;
        while let Some(best) = self.methods.get(start).map(|method| method.error(ranking)) {
            let count = self.methods[start..].partition_point(|other| other.error(ranking) <= best + self.noise_floor);
            for method in &mut self.methods[start..start + count] {
                (method.rank, method.tied) = (start + 1, count > 1);
            }
            start += count;
        }
        let errors = self.methods.iter().map(|method| method.error(ranking));
        self.warnings.extend(ranking_warning(errors, self.noise_floor));
    }

    /// Sets `best_trade_off` on each method that beats every cheaper one by more than the noise floor.
    pub fn mark_pareto_front(&mut self) {
        let mut front = ParetoFront::new(self.ranked_by, self.noise_floor);
        let mut costed: Vec<_> = self.methods.iter_mut().filter(|method| method.cost.is_some()).collect();
        sort::by(&mut costed, |a, b| front.order(a, b));
        for method in costed {
            method.best_trade_off = front.admits(method);
            if method.best_trade_off {
                front.insert(method);
            }
        }
    }
}

/// A warning if the noise floor is over a third of the best of `errors`. The reference itself, which scores 0, is left out.
pub fn ranking_warning(errors: impl Iterator<Item = f64>, noise_floor: f64) -> Option<String> {
    let best = errors.filter(|&error| error > 0.0).reduce(f64::min)?;
    (3.0 * noise_floor > best).then(|| {
        format!(
            "the reference has not converged enough for this ranking: its noise floor of {noise_floor:.4} is over a third \
             of the best error, {best:.4}; raise --spp or lower --noise"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::Cost;

    fn record(methods: &[(f64, u64)]) -> Record {
        let result = |&(error, bytes): &(f64, u64)| MethodResult {
            overall: Score { error, ..Score::default() },
            cost: Some(Cost { bytes, ..Cost::default() }),
            ..MethodResult::default()
        };
        let methods = methods.iter().map(result).collect();
        Record { methods, noise_floor: 0.01, ..Record::new(String::new(), Ranking::default()) }
    }

    #[test]
    fn ties_do_not_chain() {
        let mut record = record(&[(0.5, 1), (0.116, 1), (0.1, 1), (0.108, 1)]);
        record.rank();
        let ranks: Vec<_> = record.methods.iter().map(|method| (method.rank, method.tied)).collect();
        assert_eq!(ranks, [(1, true), (1, true), (3, false), (4, false)]);
    }

    #[test]
    fn a_ranking_warns_when_its_noise_floor_is_over_a_third_of_its_best_error() {
        for (best, warnings) in [(0.029, 1), (0.031, 0), (0.0, 0)] {
            let mut record = record(&[(0.5, 1), (best, 1)]);
            record.rank();
            assert_eq!(record.warnings.len(), warnings, "{best}");
        }
    }

    #[test]
    fn more_memory_must_buy_more_than_the_noise_floor() {
        let mut record = record(&[(0.6, 1), (0.5, 1), (0.495, 2), (0.2, 4), (0.3, 8), (0.1, 16)]);
        record.mark_pareto_front();
        let marks: Vec<_> = record.methods.iter().map(|method| method.best_trade_off).collect();
        assert_eq!(marks, [false, true, false, true, false, true]);
    }

    #[test]
    fn rays_displace_no_map() {
        let mut record = record(&[(0.1, 1), (0.5, 2), (0.3, 4)]);
        for traced in [0, 2] {
            record.methods[traced].cost.as_mut().unwrap().rays_per_pixel = 4.0;
        }
        record.mark_pareto_front();
        let marks: Vec<_> = record.methods.iter().map(|method| method.best_trade_off).collect();
        assert_eq!(marks, [true, true, false]);
    }
}
