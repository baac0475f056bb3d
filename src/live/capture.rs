//! One view's shadow pass by a live engine.

use super::browser;
use super::discovery::Installation;
use super::drivers::{Driver, Host, write_sources};
use super::job::{JobFiles, OUTPUTS};
use super::process::Child;
use super::spec::{LiveSpec, Runner};
use crate::error::{Error, Result};
use crate::images::{self, Image};
use crate::math::luminance;
use crate::progress::Progress;
use crate::raster::GBuffer;
use crate::scene::{Scene, shadow_ratio};
use glam::Vec3;
use std::process::Command;

/// The share of the receivers' light that an engine may leave black without a warning, as at silhouettes.
const TOLERATED_BLACK: f64 = 0.02;

/// The shadow pass, sampled as `gbuffer` is, and warnings about it.
pub fn render(
    scene: &Scene,
    spec: &LiveSpec,
    gbuffer: &GBuffer,
    progress: &dyn Progress,
) -> Result<(Image, Vec<String>)> {
    progress.begin(&spec.text, 1);
    let (mut pass, mut warnings) = (
        Image::opaque(scene.sensor().width, scene.sensor().height, vec![Vec3::ONE; scene.sensor().pixel_count()]),
        Vec::new(),
    );
    let gbuffer = gbuffer.with_fixed_pattern(scene);
    let weights = gbuffer.weights();
    pass.alpha = weights.iter().map(|&weight| f32::from(weight > 0.0)).collect();
    if pass.alpha.contains(&1.0) {
        let [on, off] =
            capture(scene, spec, gbuffer, &mut warnings, progress).map_err(|error| error.within(&spec.text))?;
        let (mut black, mut all) = (0.0, 0.0);
        for (pixel, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            let is_black = luminance(off.rgb[pixel]) <= 0.0;
            // At a silhouette, the engine's samples may miss the sliver of lit surface that ours find.
            let [on, off] = [&on, &off].map(|it| if is_black { neighbourhood_sum(it, pixel) } else { it.rgb[pixel] });
            pass.rgb[pixel] = if luminance(off) <= 0.0 { Vec3::ONE } else { shadow_ratio(on, off) };
            (black, all) = (black + f64::from(*weight) * f64::from(is_black), all + f64::from(*weight));
        }
        if black == all {
            return Err(Error::new("the engine drew no light on any receiver").within(&spec.text));
        }
        let percent = 100.0 * black / all;
        let unlit = format!(
            "the engine leaves {percent:.0}% of the lit receivers black even without shadows; they count as lit"
        );
        warnings.extend((black > TOLERATED_BLACK * all).then_some(unlit));
        let identical = "its captures with shadows on and off are identical, so it casts no shadow in this view";
        warnings.extend((on.rgb == off.rgb).then(|| identical.to_owned()));
    }
    if scene.lights().iter().any(|light| light.beam.is_some()) && scene.lights().len() > 1 {
        warnings.push("the engine is given no IES profiles or cookies, so it weighs the lights differently".to_owned());
    }
    progress.advance(1);
    Ok((pass, warnings.into_iter().map(|warning| format!("{}: {warning}", spec.text)).collect()))
}

/// Over the 3×3 pixels around `pixel`.
fn neighbourhood_sum(image: &Image, pixel: usize) -> Vec3 {
    let around = |at: usize, side: usize| at.saturating_sub(1)..(at + 2).min(side);
    let row = |y: usize| around(pixel % image.width, image.width).map(move |x| image.rgb[y * image.width + x]);
    around(pixel / image.width, image.height).flat_map(row).sum()
}

fn capture(
    scene: &Scene,
    spec: &LiveSpec,
    gbuffer: &GBuffer,
    warnings: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<[Image; 2]> {
    let is_cancelled = &|| progress.cancelled();
    let run = |mut command: Command, job: &JobFiles| {
        let mut child = Child::spawn(command.env("SHADOWREF_JOB", job.json()), Some(job.folder()))?;
        child.finish(spec.timeout, is_cancelled)?;
        let absent = OUTPUTS.into_iter().find(|name| !job.output(name).exists());
        absent.map_or(Ok(()), |name| Err(child.failure(&format!("ended without writing the job's `{name}` image"))))
    };
    let job = match &spec.runner {
        Runner::Hook(words) => {
            let job = JobFiles::write(scene, spec, gbuffer)?;
            run(hook(words, &job), &job).map(|()| job)?
        }
        Runner::Driver(driver) => {
            let found = driver.find()?;
            let version = driver.version(&found)?;
            if !format!("{version}.").starts_with(&format!("{}.", driver.checked)) {
                warnings.push(format!(
                    "the engine's version is {version}, and its driver was checked with {}",
                    driver.checked
                ));
            }
            let job = JobFiles::write(scene, spec, gbuffer)?;
            match driver.host {
                Host::Browser(_) => browser::run(driver, &found, &job, spec.timeout, is_cancelled),
                _ => run(native(driver, &found, &job)?, &job),
            }
            .map(|()| job)?
        }
    };
    let read = |name: &str| {
        let (image, [width, height]) = (images::read(&job.output(name))?, scene.camera().size);
        match [image.width, image.height] {
            size if size == [width, height] => Ok(image),
            [across, down] => Err(Error::new(format!("its `{name}` image is {across}x{down}, not {width}x{height}"))),
        }
    };
    Ok([read(OUTPUTS[0])?, read(OUTPUTS[1])?])
}

/// Paths are put in after the command is split into words, so no path can add a word.
fn hook(words: &[String], job: &JobFiles) -> Command {
    let [shadowed, unshadowed] = OUTPUTS.map(|name| job.output(name));
    let paths =
        [("{job}", job.json()), ("{scene}", job.scene()), ("{shadowed}", shadowed), ("{unshadowed}", unshadowed)];
    let fill =
        |word: &String| paths.iter().fold(word.clone(), |word, (key, path)| word.replace(key, &path.to_string_lossy()));
    let mut command = Command::new(which::which(&words[0]).unwrap_or_else(|_| words[0].clone().into()));
    command.args(words[1..].iter().map(fill));
    command
}

fn native(driver: &Driver, found: &Installation, job: &JobFiles) -> Result<Command> {
    let (folder, mut command) = (job.folder().join("driver"), Command::new(&found.program));
    let has_display =
        !cfg!(target_os = "linux") || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| std::env::var_os(it).is_some());
    write_sources(driver, &folder)?;
    match driver.host {
        Host::Godot => {
            if !has_display {
                let missing = |_| Error::new("Godot needs a display, and there is none").with_fix("apt install xvfb");
                command = Command::new(which::which("xvfb-run").map_err(missing)?);
                command.env("TMPDIR", job.folder()).arg("-a").arg(&found.program);
            }
            command.arg("--path").arg(&folder).args(["--script", "capture.gd", "--"]);
        }
        Host::Blender => {
            command.envs((!has_display).then_some(("EGL_PLATFORM", "surfaceless")));
            let flags = ["--background", "--factory-startup", "--python-exit-code", "1", "--python"];
            command.args(flags.iter().filter(|_| !found.is_python())).arg(folder.join("capture.py")).arg("--");
        }
        Host::Bevy | Host::Browser(_) => {}
    }
    command.arg(job.json());
    Ok(command)
}
