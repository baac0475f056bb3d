//! The result of a comparison, as `metrics.json` holds it.

use super::judge::Judge;
use super::ladder::Why;
use crate::metrics::Score;
use crate::raster::Cost;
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
    pub ranked_by: Ranking,
    /// The error that the references' noise alone would give, combined over the views as the ranking is.
    pub noise_floor: f64,
    pub views: Vec<ViewRecord>,
    pub methods: Vec<Standing>,
    pub warnings: Vec<String>,
}

/// One camera under one sun, and its reference.
#[derive(Debug, Clone, Serialize)]
pub struct ViewRecord {
    pub name: String,
    pub spp: u32,
    /// The RMS standard error over the true shadow.
    pub noise: Option<f32>,
    pub noise_floor: Option<f64>,
}

/// How a method's errors in several views make one number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Ranking {
    /// The mean error over the views
    #[default]
    Mean,
    /// The error in the method's worst view
    Worst,
}

/// How one method came out.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Standing {
    pub name: String,
    /// From 1. Tied methods share one.
    pub rank: usize,
    pub tied: bool,
    #[serde(flatten)]
    pub overall: Scores,
    pub worst_error: f64,
    /// In the view where it is highest.
    pub cost: Option<Cost>,
    pub best_trade_off: bool,
    /// For an engine preset, the options that the engine has no setting for.
    pub custom_code: Option<Vec<String>>,
    pub shimmer: Option<f64>,
    pub why: Option<Why>,
    pub views: Vec<Scores>,
    /// Its pictures are named with this, then `.shadow.png` and so on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pictures: Option<String>,
    pub warnings: Vec<String>,
}

/// The figures of a [`Score`].
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Scores {
    pub error: f64,
    pub flip: f64,
    pub ssim: f64,
    pub rmse: f64,
    pub psnr: f64,
    pub max_abs: f64,
}

pub fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1) as f64;
    values.sum::<f64>() / count
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

impl Standing {
    /// Takes in its score in one more view.
    pub fn add_view(&mut self, score: &Score, cost: Option<Cost>, warnings: Vec<String>) {
        let Score { error, flip, ssim, rmse, psnr, max_abs, .. } = *score;
        self.views.push(Scores { error, flip, ssim, rmse, psnr, max_abs });
        let each = |figure: fn(&Scores) -> f64| self.views.iter().map(figure);
        self.overall = Scores {
            error: mean(each(|view| view.error)),
            flip: mean(each(|view| view.flip)),
            ssim: mean(each(|view| view.ssim)),
            rmse: mean(each(|view| view.rmse)),
            psnr: mean(each(|view| view.psnr)),
            max_abs: largest(each(|view| view.max_abs)),
        };
        self.worst_error = largest(each(|view| view.error));
        self.cost = self.cost.into_iter().chain(cost).max_by_key(|cost| (cost.bytes, cost.fragments.total()));
        add_new(&mut self.warnings, warnings);
    }

    /// The error by which it is ranked.
    pub fn error(&self, ranking: Ranking) -> f64 {
        match ranking {
            Ranking::Mean => self.overall.error,
            Ranking::Worst => self.worst_error,
        }
    }

    pub fn bytes(&self) -> Option<u64> {
        self.cost.map(|cost| cost.bytes)
    }

    pub fn traces_rays(&self) -> bool {
        self.cost.is_some_and(|cost| cost.rays_per_pixel > 0.0)
    }
}

fn add_new(known: &mut Vec<String>, warnings: Vec<String>) {
    for warning in warnings {
        if !known.contains(&warning) {
            known.push(warning);
        }
    }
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
            noise_floor: 0.0,
            views: Vec::new(),
            methods: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Takes in one more view. All views share their size and terms.
    pub fn add_view(&mut self, name: &str, judge: &Judge, noise_floor: Option<f64>) {
        let Judge { scene, terms, reference, .. } = judge;
        (self.size, self.seed) = (scene.camera().size, terms.seed);
        self.region = terms.scope.region.map(|region| region.to_string());
        self.receivers.clone_from(&terms.scope.receivers);
        self.views.push(ViewRecord { name: name.to_owned(), spp: reference.spp, noise: reference.noise, noise_floor });
        let floors = self.views.iter().map(|view| view.noise_floor.unwrap_or(0.0));
        self.noise_floor = match self.ranked_by {
            Ranking::Mean => mean(floors),
            Ranking::Worst => largest(floors),
        };
        let unknown = "the reference has too few samples to know its noise, so ties cannot be told";
        let unknown = noise_floor.is_none().then(|| unknown.to_owned());
        add_new(&mut self.warnings, reference.warnings.iter().cloned().chain(unknown).collect());
    }

    /// Orders the methods by error. Those within the noise floor of a group's best share its rank.
    pub fn rank(&mut self) {
        let ranking = self.ranked_by;
        self.methods.sort_by(|a, b| a.error(ranking).total_cmp(&b.error(ranking)));
        let mut start = 0;
        while let Some(best) = self.methods.get(start).map(|method| method.error(ranking)) {
            let count = self.methods[start..].partition_point(|other| other.error(ranking) <= best + self.noise_floor);
            for method in &mut self.methods[start..start + count] {
                (method.rank, method.tied) = (start + 1, count > 1);
            }
            start += count;
        }
    }

    /// Marks each method that beats every cheaper one by more than the noise floor.
    pub fn mark_trade_offs(&mut self) {
        let mut frontier = Frontier::new(self.ranked_by, self.noise_floor);
        let mut costed: Vec<_> = self.methods.iter_mut().filter(|method| method.cost.is_some()).collect();
        costed.sort_by(|a, b| frontier.order(a, b));
        for method in costed {
            method.best_trade_off = frontier.would_take(method);
            if method.best_trade_off {
                frontier.take(method);
            }
        }
    }
}

/// A walk along the best trade-offs of error against memory, from the cheapest up.
///
/// Rays take little memory but need hardware of their own, so a method that traces them displaces no map.
pub struct Frontier {
    ranking: Ranking,
    margin: f64,
    to_beat: f64,
    to_beat_with_rays: f64,
}

impl Frontier {
    /// More memory must buy more than `margin` of error.
    pub fn new(ranking: Ranking, margin: f64) -> Self {
        Self { ranking, margin, to_beat: f64::INFINITY, to_beat_with_rays: f64::INFINITY }
    }

    /// The order in which methods must be offered.
    pub fn order(&self, a: &Standing, b: &Standing) -> std::cmp::Ordering {
        a.bytes().cmp(&b.bytes()).then(a.error(self.ranking).total_cmp(&b.error(self.ranking)))
    }

    pub fn would_take(&self, method: &Standing) -> bool {
        method.error(self.ranking) < if method.traces_rays() { self.to_beat_with_rays } else { self.to_beat }
    }

    pub fn take(&mut self, method: &Standing) {
        let to_beat = method.error(self.ranking) - self.margin;
        self.to_beat_with_rays = self.to_beat_with_rays.min(to_beat);
        if !method.traces_rays() {
            self.to_beat = to_beat;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(methods: &[(f64, u64)]) -> Record {
        let standing = |&(error, bytes): &(f64, u64)| Standing {
            overall: Scores { error, ..Scores::default() },
            cost: Some(Cost { bytes, ..Cost::default() }),
            ..Standing::default()
        };
        let methods = methods.iter().map(standing).collect();
        Record { methods, noise_floor: 0.01, ..Record::new(String::new(), Ranking::Mean) }
    }

    #[test]
    fn ties_do_not_chain() {
        let mut record = record(&[(0.5, 1), (0.116, 1), (0.1, 1), (0.108, 1)]);
        record.rank();
        let ranks: Vec<_> = record.methods.iter().map(|method| (method.rank, method.tied)).collect();
        assert_eq!(ranks, [(1, true), (1, true), (3, false), (4, false)]);
    }

    #[test]
    fn more_memory_must_buy_more_than_the_noise_floor() {
        let mut record = record(&[(0.6, 1), (0.5, 1), (0.495, 2), (0.2, 4), (0.3, 8), (0.1, 16)]);
        record.mark_trade_offs();
        let marks: Vec<_> = record.methods.iter().map(|method| method.best_trade_off).collect();
        assert_eq!(marks, [false, true, false, true, false, true]);
    }

    #[test]
    fn rays_displace_no_map() {
        let mut record = record(&[(0.1, 1), (0.5, 2), (0.3, 4)]);
        for traced in [0, 2] {
            record.methods[traced].cost.as_mut().unwrap().rays_per_pixel = 4.0;
        }
        record.mark_trade_offs();
        let marks: Vec<_> = record.methods.iter().map(|method| method.best_trade_off).collect();
        assert_eq!(marks, [true, true, false]);
    }
}
