//! One mip level in a GPU's own format, whichever container held it.

use crate::error::{Error, Result};
use crate::images::Bitmap;
use image_dds::ImageFormat::{self, *};
use image_dds::Surface;

pub fn decode(data: &[u8], [width, height]: [usize; 2], format: ImageFormat) -> Result<Bitmap> {
    let surface = Surface {
        width: width as u32,
        height: height as u32,
        depth: 1,
        layers: 1,
        mipmaps: 1,
        image_format: format,
        data,
    };
    let floats = || surface.decode_rgbaf32().map(|decoded| decoded.data).map_err(Error::damaged);
    match format {
        BC6hRgbUfloat | BC6hRgbSfloat | R16Float | Rgba16Float | R32Float | Rgb32Float | Rgba32Float => {
            Ok(Bitmap::of_floats(width, height, floats()?.as_chunks().0.to_vec()))
        }
        R16Unorm | Rg16Unorm | Rgba16Unorm => {
            Ok(Bitmap::of_unorm16(width, height, floats()?.as_chunks().0.iter().map(|it| it.map(unorm16)).collect()))
        }
        _ => {
            let mut texels = surface.decode_rgba8().map_err(Error::damaged)?.data.as_chunks().0.to_vec();
            // Two channels hold a normal's x and y.
            for texel in texels.iter_mut().filter(|_| matches!(format, BC5RgUnorm | BC5RgSnorm)) {
                let [x, y] = [texel[0], texel[1]].map(|code| f32::from(code) / 127.5 - 1.0);
                texel[2] = (128.0 + 127.5 * (1.0 - x * x - y * y).max(0.0).sqrt()) as u8;
            }
            Ok(Bitmap::new(width, height, texels))
        }
    }
}

pub fn unorm16(value: f32) -> u16 {
    (65535.0 * value).round() as u16
}

pub fn too_short([width, height]: [usize; 2]) -> Error {
    Error::damaged(format_args!("it is too short for {width}x{height} texels"))
}
