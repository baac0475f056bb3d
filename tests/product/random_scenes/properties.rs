use super::generate::RandomScene;
use super::naive::NaivePathTracer;
use shadowref::{Pass, Rendering, Scene, Settings};
use std::ops::Range;

/// A value is off if it is this many standard errors from another, past what merging may blur.
const Z_LIMIT: f64 = 4.5;
const MERGING_BIAS: f64 = 0.005;

/// A value and its standard error.
type Estimate = (f64, f64);

fn seeds(quick: Range<u64>) -> Range<u64> {
    let chosen = std::env::var("SHADOWREF_SCENES").ok();
    chosen
        .as_ref()
        .and_then(|range| range.split_once(".."))
        .map_or(quick, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

fn reference(scene: &RandomScene, size: [usize; 2], height: f64, settings: Settings) -> Rendering {
    let method = if scene.is_rgb { "reference:spectral=false" } else { "reference" }.parse().unwrap();
    let pass = if scene.is_beauty { Pass::Beauty } else { Pass::Shadow };
    Scene::from_toml(&scene.toml(size, height), ".").unwrap().render(&method, pass, settings).unwrap()
}

/// The mean red of the pixels in `columns` and `rows`, and whether the render says that it has converged.
fn render(
    scene: &RandomScene,
    size: [usize; 2],
    height: f64,
    spp: u32,
    [columns, rows]: [Range<usize>; 2],
) -> (Estimate, bool) {
    let rendering = reference(scene, size, height, Settings::default().spp(spp));
    let (image, count) = (rendering.picture, (columns.len() * rows.len()) as f64);
    let pixels = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
    let (sum, variance) = pixels.fold((0.0, 0.0), |(sum, variance), (x, y)| {
        (sum + f64::from(image.pixel(x, y)[0]), variance + f64::from(image.stderr(x, y).unwrap()[0]).powi(2))
    });
    // Pixels that merge the same photons are correlated.
    let correlation = if count > 1.0 { 1.5 } else { 1.0 };
    ((sum / count, correlation * variance.sqrt() / count), rendering.warnings.is_empty())
}

/// Runs `compare` on each seed. It returns two estimates of one value, or `None` if the reference has warned.
fn assert_agree(seeds: Range<u64>, compare: impl Fn(u64) -> Option<[Estimate; 2]>) {
    let (count, mut decisive, mut faults) = (seeds.clone().count(), 0, Vec::new());
    for seed in seeds {
        let Some([(first, first_error), (second, second_error)]) = compare(seed) else {
            println!("seed {seed}: not converged");
            continue;
        };
        let (error, gap) =
            (first_error.hypot(second_error), (first - second).abs() - MERGING_BIAS * first.max(second) - 1e-4);
        let line = format!("seed {seed}: {first:.5} ± {first_error:.5} and {second:.5} ± {second_error:.5}");
        println!("{line}, z = {:.1}", (first - second) / error);
        decisive += usize::from(error < 0.04 * first.max(0.1));
        faults.extend((gap > Z_LIMIT * error).then_some(line));
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(3 * decisive >= 2 * count, "only {decisive} of {count} scenes were quiet enough to judge");
}

#[test]
fn under_large_lights_the_reference_agrees_with_a_naive_path_tracer() {
    assert_agree(seeds(0..16), |seed| {
        let scene = RandomScene::new(seed, true);
        // E₀ must be even for the mean of ratios to be the ratio of means.
        let side = if scene.is_beauty { 1.5 } else { 0.05 };
        let (ours, has_converged) = render(&scene, [8, 8], side, 2048, [0..8, 0..8]);
        has_converged.then(|| [ours, NaivePathTracer::new(&scene).render(side, 300_000)])
    });
}

#[test]
fn so_does_an_image_large_enough_for_path_reuse() {
    const SIDE: usize = 80;
    const RENDERS: u64 = 12;
    assert_agree(seeds(0..5), |seed| {
        let scene = RandomScene::new(2 * seed, true);
        // Neighbouring pixels are correlated, so the error of their mean is taken between seeds.
        let mean = |seed| {
            let image = reference(&scene, [SIDE; 2], 1.5, Settings::default().spp(8).seed(seed)).picture;
            let reds = (0..SIDE * SIDE).map(|pixel| f64::from(image.pixel(pixel % SIDE, pixel / SIDE)[0]));
            reds.sum::<f64>() / (SIDE * SIDE) as f64
        };
        let (means, count) = ((0..RENDERS).map(mean).collect::<Vec<_>>(), RENDERS as f64);
        let mean = means.iter().sum::<f64>() / count;
        let error = (means.iter().map(|one| (one - mean).powi(2)).sum::<f64>() / (count * (count - 1.0))).sqrt();
        Some([(mean, error), NaivePathTracer::new(&scene).render(1.5, 300_000)])
    });
}

#[test]
fn a_hundredfold_zoom_shows_what_its_pixel_of_the_wide_view_does() {
    const PIXEL: f64 = 0.03;
    assert_agree(seeds(0..8), |seed| {
        let scene = RandomScene::new(seed, false);
        let (wide, wide_converged) = render(&scene, [101, 3], 3.0 * PIXEL, 2048, [50..51, 1..2]);
        let (close, close_converged) = render(&scene, [8, 8], PIXEL, 2048, [0..8, 0..8]);
        (wide_converged && close_converged).then_some([wide, close])
    });
}
