//! Tabulated spectra: their units, order and range.

use crate::error::{Error, Result};
use crate::scene::Description;
use crate::sort;
use crate::spectrum::Color;
use std::ops::RangeInclusive;

/// In nanometres.
pub const VISIBLE: RangeInclusive<f64> = 380.0..=780.0;
/// The wavelengths that an instrument may report, in nanometres.
const MEASURABLE: RangeInclusive<f64> = 100.0..=1e6;
/// A value above this cannot be a noisy fraction, so it is in percent.
const SURELY_PERCENT: f64 = 1.5;
/// How far outside its range a reading may stray without a warning.
const NOISE: f64 = 0.05;

/// What a colour is for, which decides its range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ColorRole {
    /// A reflectance or transmittance, from 0 to 1.
    Fraction,
    /// Per metre.
    Coefficient,
    /// Light, whose spectrum has no scale of its own.
    Emission,
}

/// What a file says that its values are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ValueUnit {
    Unstated,
    Percent,
    Absorbance,
    /// A bare `A`: PerkinElmer's name for absorbance, but also a common name for a first sample.
    PerhapsAbsorbance,
}

/// Wavelengths and values as they were written.
#[derive(Debug)]
pub struct SpectrumTable {
    pub points: Vec<[f64; 2]>,
    pub unit: ValueUnit,
    pub notes: Vec<String>,
}

impl SpectrumTable {
    pub fn of(points: Vec<[f64; 2]>) -> Self {
        Self { points, unit: ValueUnit::Unstated, notes: Vec::new() }
    }

    /// Sorts, scales and clamps the table. Assumptions are noted in `scene`, under `name`.
    pub fn into_color(mut self, role: ColorRole, name: &str, scene: &mut Description) -> Result<Color> {
        let mut warnings = Vec::new();
        self.normalize_wavelengths()?;
        match role {
            ColorRole::Fraction => self.normalize_fractions(&mut warnings)?,
            ColorRole::Emission => self.normalize_emission()?,
            ColorRole::Coefficient => self.clamp(1e12, NOISE * self.peak().max(0.0), &mut warnings),
        }
        scene.notes.extend(self.notes.iter().map(|note| format!("{name}: {note}")));
        scene.warnings.extend(warnings.iter().map(|warning| format!("{name}: {warning}")));
        // A repeated wavelength is a step, so the second one moves up by one ULP.
        let mut last = 0f32;
        let mut ascending = |nm: f64| {
            last = (nm as f32).max(last.next_up());
            last
        };
        Ok(Color::Spectrum(self.points.iter().map(|&[nm, value]| (ascending(nm), value as f32)).collect()))
    }

    fn normalize_wavelengths(&mut self) -> Result<()> {
        if self.points.first().zip(self.points.last()).is_some_and(|(first, last)| first[0] > last[0]) {
            self.points.reverse();
        }
        sort::by(&mut self.points, |a, b| a[0].total_cmp(&b[0]));
        let (Some(&[low, _]), Some(&[high, _])) = (self.points.first(), self.points.last()) else {
            return Err(Error::new("the spectrum is empty").with_fix("give pairs of a wavelength in nm and a value"));
        };
        let fits = |times: f64| {
            let (low, high) = (low * times, high * times);
            MEASURABLE.contains(&low) && MEASURABLE.contains(&high) && low <= *VISIBLE.end() && high >= *VISIBLE.start()
        };
        if fits(1.0) {
            return Ok(());
        }
        if !fits(1000.0) || low == high {
            let error = Error::new(format!("wavelengths from {low} to {high} are not those of visible light"));
            return Err(error.with_fix("give the wavelength first, in nm, and then the value"));
        }
        self.notes.push("its wavelengths are read as micrometres".into());
        self.points.iter_mut().for_each(|point| point[0] *= 1000.0);
        Ok(())
    }

    fn normalize_fractions(&mut self, warnings: &mut Vec<String>) -> Result<()> {
        let peak = self.peak();
        if self.unit == ValueUnit::PerhapsAbsorbance {
            warnings.push("its column `A` is read as the share that passes; if it is absorbance, name it `Abs`".into());
        }
        if self.unit == ValueUnit::Absorbance {
            self.notes.push("its header says absorbance, so each value A is read as 10^-A".into());
            self.map_values(|absorbance| 10f64.powf(-absorbance));
        } else if peak > 100.0 * SURELY_PERCENT {
            let error =
                Error::new(format!("the spectrum reaches {peak}, which is neither a fraction nor a percentage"));
            return Err(error.with_fix("scale it to run from 0 to 1"));
        } else if peak > SURELY_PERCENT {
            self.notes.push(format!("its values reach {peak:.1}, so they are read as percent"));
            self.map_values(|percent| percent / 100.0);
        } else if self.unit == ValueUnit::Percent {
            warnings.push(format!(
                "it is marked as percent, and so passes at most {peak:.2}%; if its values are fractions, remove the mark"
            ));
            self.map_values(|percent| percent / 100.0);
        }
        self.clamp(1.0, NOISE, warnings);
        Ok(())
    }

    fn normalize_emission(&mut self) -> Result<()> {
        let peak = self.peak();
        let visible = |pair: &[[f64; 2]]| pair[0][0] < *VISIBLE.end() && pair[1][0] > *VISIBLE.start();
        let lit = |pair: &[[f64; 2]]| pair[0][1].max(pair[1][1]) > 1e-12 * peak;
        if peak <= 0.0 || (self.points.len() > 1 && !self.points.windows(2).any(|pair| visible(pair) && lit(pair))) {
            return Err(Error::new("the spectrum holds no visible light").with_fix("for none, write the colour 0"));
        }
        self.map_values(|value| (value / peak).max(0.0));
        Ok(())
    }

    fn clamp(&mut self, most: f64, slack: f64, warnings: &mut Vec<String>) {
        let strays = |&&[nm, value]: &&[f64; 2]| VISIBLE.contains(&nm) && (value < -slack || value > most + slack);
        if let Some([nm, value]) = self.points.iter().find(strays) {
            warnings.push(format!("values such as {value:.3} at {nm} nm are out of range, and are clamped"));
        }
        self.map_values(|value| value.clamp(0.0, most));
    }

    fn peak(&self) -> f64 {
        self.points.iter().map(|point| point[1]).fold(f64::MIN, f64::max)
    }

    fn map_values(&mut self, change: impl Fn(f64) -> f64) {
        self.points.iter_mut().for_each(|point| point[1] = change(point[1]));
    }
}
