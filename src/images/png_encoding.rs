//! What a PNG says that its codes mean: its `cICP` chunk, or else its `gAMA` chunk.

use super::primaries::{self, Primaries};
use super::stream::stream;
use crate::error::{Error, Result};
use crate::math::srgb_decode;
use glam::Mat3;
use std::io::Cursor;

const D65: [f64; 2] = [0.3127, 0.3290];
const BT_2020: Primaries = [[0.708, 0.292], [0.170, 0.797], [0.131, 0.046], D65];
const DISPLAY_P3: Primaries = [[0.680, 0.320], [0.265, 0.690], [0.150, 0.060], D65];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Transfer {
    Srgb,
    Power(f32),
    Bt709,
    /// The perceptual quantiser of SMPTE ST 2084, with white at the 203 nits of ITU-R BT.2408.
    Pq,
}

pub struct Encoding {
    transfer: Transfer,
    is_full_range: bool,
    pub to_srgb: Option<Mat3>,
}

impl Encoding {
    pub const SRGB: Self = Self { transfer: Transfer::Srgb, is_full_range: true, to_srgb: None };

    /// What is not sRGB is said in `notes`. The code points are those of ITU-T H.273.
    pub fn of_png(bytes: &[u8], notes: &mut Vec<String>) -> Result<Self> {
        let Ok(reader) = png::Decoder::new(stream(Cursor::new(bytes))).read_info() else { return Ok(Self::SRGB) };
        let info = reader.info();
        let Some(points) = info.coding_independent_code_points else {
            let gamma = info.gama_chunk.filter(|_| info.srgb.is_none() && info.icc_profile.is_none());
            // Writers mean sRGB by a gamma of 1/2.2.
            let power = gamma.map(|it| it.into_value().recip()).filter(|it| it.is_finite() && (it - 2.2).abs() > 0.05);
            notes
                .extend(power.map(|power| format!("it was decoded with the power {power:.2}, as its gAMA chunk says")));
            return Ok(Self { transfer: power.map_or(Transfer::Srgb, Transfer::Power), ..Self::SRGB });
        };
        let unknown = |what: &str, code: u8| {
            Error::new(format!("its cICP chunk names {what} {code}, which is not supported"))
                .with_fix("save it as sRGB")
        };
        let transfer = match points.transfer_function {
            2 | 13 => Transfer::Srgb,
            1 | 6 | 14 | 15 => Transfer::Bt709,
            4 => Transfer::Power(2.2),
            5 => Transfer::Power(2.8),
            8 => Transfer::Power(1.0),
            16 => Transfer::Pq,
            code => return Err(unknown("the transfer function", code)),
        };
        let to_srgb = match points.color_primaries {
            1 | 2 => None,
            9 => primaries::to_srgb(BT_2020),
            12 => primaries::to_srgb(DISPLAY_P3),
            code => return Err(unknown("the primaries", code)),
        };
        let is_full_range = points.is_video_full_range_image;
        if transfer != Transfer::Srgb || to_srgb.is_some() || !is_full_range {
            notes.push("it was decoded as its cICP chunk says".to_owned());
        }
        Ok(Self { transfer, is_full_range, to_srgb })
    }

    /// The linear light of a code from 0 to 1.
    pub fn decode(&self, code: f32) -> f32 {
        let code = if self.is_full_range { code } else { ((255.0 * code - 16.0) / 219.0).max(0.0) };
        match self.transfer {
            Transfer::Srgb => srgb_decode(code),
            Transfer::Power(power) => code.powf(power),
            Transfer::Bt709 if code < 0.081 => code / 4.5,
            Transfer::Bt709 => ((code + 0.099) / 1.099).powf(1.0 / 0.45),
            Transfer::Pq => {
                let power = code.min(1.0).powf(32.0 / 2523.0);
                let ratio = (power - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * power);
                ratio.powf(8192.0 / 1305.0) * 10_000.0 / 203.0
            }
        }
    }
}
