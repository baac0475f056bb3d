//! Random scenes of a few objects over a floor, as plain values and as a scene file.

use glam::{DQuat, DVec3};
use std::fmt::Write;

/// Xorshift64*.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        let mut random = Self(seed.wrapping_mul(0x2545_f491_4f6c_dd1d) ^ 0x1234_5678_9abc_def1);
        (0..8).for_each(|_| _ = random.next());
        random
    }

    pub fn next(&mut self) -> f64 {
        self.0 ^= self.0 >> 12;
        self.0 ^= self.0 << 25;
        self.0 ^= self.0 >> 27;
        (self.0.wrapping_mul(0x2545_f491_4f6c_dd1d) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.next()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.next() * choices.len() as f64) as usize]
    }

    fn vector(&mut self, low: [f64; 3], high: [f64; 3]) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.between(low[axis], high[axis])))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Quad,
    Box,
    Sphere,
}

/// The red and the green of a colour; blue is as green. Only red is compared, so green merely disturbs the sampling.
#[derive(Debug, Clone, Copy)]
pub struct Tint(pub f64, f64);

#[derive(Debug, Clone, Copy)]
pub enum Material {
    Diffuse { color: Tint, alpha: f64, transmitted: f64 },
    Emissive { radiance: f64 },
    Mirror,
    Pane { color: Tint, roughness: f64 },
    Solid { ior: f64, roughness: f64, attenuation: Tint, scattering: Tint, anisotropy: f64 },
}

#[derive(Debug, Clone, Copy)]
pub struct Object {
    pub shape: Shape,
    pub material: Material,
    pub scale: DVec3,
    /// About X, in degrees.
    pub tilt: f64,
    pub position: DVec3,
}

impl Object {
    pub fn rotation(&self) -> DQuat {
        DQuat::from_rotation_x(self.tilt.to_radians())
    }
}

/// Each but the sky shines straight down, or along `direction`.
#[derive(Debug, Clone, Copy)]
pub enum Light {
    Sun { direction: DVec3, angle: f64 },
    Point { position: DVec3, radius: f64 },
    Spot { position: DVec3, radius: f64 },
    Rect { position: DVec3, side: f64 },
    Sky,
}

pub const SUN_INTENSITY: f64 = 3.0;
pub const LAMP_INTENSITY: f64 = 20.0;
pub const SKY_RADIANCE: f64 = 0.3;
pub const SPOT_ANGLES: [f64; 2] = [20.0, 70.0];

#[derive(Debug)]
pub struct RandomScene {
    pub objects: Vec<Object>,
    pub lights: Vec<Light>,
    pub is_beauty: bool,
    /// If false, its colours are grey.
    pub is_rgb: bool,
    /// The camera looks straight down from here.
    pub eye: DVec3,
}

impl RandomScene {
    /// With lights large enough for a naive path tracer to hit, or else of any size.
    pub fn new(seed: u64, has_large_lights: bool) -> Self {
        let random = &mut Random::new(seed);
        let (is_beauty, is_rgb) = (seed.is_multiple_of(2), random.next() < 0.4);
        let floor = Material::Diffuse { color: tint(random, is_rgb, 0.2, 0.7), alpha: 1.0, transmitted: 0.0 };
        let mut objects = vec![Object {
            shape: Shape::Quad,
            material: floor,
            scale: DVec3::splat(40.0),
            tilt: 0.0,
            position: DVec3::ZERO,
        }];
        objects.extend((0..random.pick(&[1, 2, 2, 3])).map(|_| object(random, is_rgb)));
        let mut lights: Vec<_> = (0..random.pick(&[1, 1, 1, 2, 4])).map(|_| light(random, has_large_lights)).collect();
        if is_beauty && random.next() < 0.3 {
            lights.push(Light::Sky);
        }
        if is_beauty && random.next() < 0.3 {
            let size = if has_large_lights { 1.5 } else { random.pick(&[0.03, 0.3]) };
            let (material, position) = (
                Material::Emissive { radiance: 10.0 / (size * size) },
                random.vector([-2.0, 4.0, -2.0], [2.0, 5.0, 2.0]),
            );
            objects.push(Object {
                shape: random.pick(&[Shape::Quad, Shape::Sphere]),
                material,
                scale: DVec3::splat(size),
                tilt: 10.0,
                position,
            });
        }
        let height = if is_beauty { random.pick(&[0.02, 0.02, 1.0, 3.3]) } else { 0.02 };
        Self { objects, lights, is_beauty, is_rgb, eye: random.vector([-0.3, height, -0.3], [0.3, height, 0.3]) }
    }

    /// As seen in `size` pixels, over `height` metres from top to bottom.
    pub fn toml(&self, size: [usize; 2], height: f64) -> String {
        let list = |vector: DVec3| format!("{:?}", vector.to_array());
        let color = |Tint(red, green): Tint| list(DVec3::new(red, green, green));
        let (eye, target) = (list(self.eye), list(self.eye.with_y(-1.0)));
        let mut text = format!(
            "format = 1\ncamera = {{ position = {eye}, look_at = {target}, up = [0, 0, -1], ortho_height = {height}, size = {size:?} }}\n"
        );
        for light in &self.lights {
            let lamp = |kind: &str, position| format!("[[light]]\ntype = '{kind}'\nposition = {}", list(position));
            let [inner, outer] = SPOT_ANGLES;
            let keys = match *light {
                Light::Sky => format!("[sky]\nintensity = {SKY_RADIANCE}"),
                Light::Sun { direction, angle } => {
                    format!(
                        "[[light]]\ntype = 'sun'\ndirection = {}\nangle = {angle}\nintensity = {SUN_INTENSITY}",
                        list(direction)
                    )
                }
                Light::Point { position, radius } => {
                    format!("{}\nradius = {radius}\nintensity = {LAMP_INTENSITY}", lamp("point", position))
                }
                Light::Spot { position, radius } => format!(
                    "{}\nradius = {radius}\nintensity = {LAMP_INTENSITY}\ndirection = [0, -1, 0]\ninner_angle = {inner}\nouter_angle = {outer}",
                    lamp("spot", position)
                ),
                Light::Rect { position, side } => format!(
                    "{}\nsize = [{side}, {side}]\nintensity = {}\ndirection = [0, -1, 0]\nup = [0, 0, 1]",
                    lamp("rect", position),
                    LAMP_INTENSITY / (side * side)
                ),
            };
            writeln!(text, "{keys}").unwrap();
        }
        for (index, object) in self.objects.iter().enumerate() {
            let keys = match object.material {
                Material::Diffuse { color: tint, alpha, transmitted } => {
                    format!("color = {}\nalpha = {alpha}\ndiffuse_transmission = {transmitted}", color(tint))
                }
                Material::Emissive { radiance } => format!("color = 0\nemission = 1\nemission_strength = {radiance}"),
                Material::Mirror => "metallic = 1".to_owned(),
                Material::Pane { color: tint, roughness } => {
                    format!("transmission = 1\ncolor = {}\nroughness = {roughness}", color(tint))
                }
                Material::Solid { ior, roughness, attenuation, scattering, anisotropy } => format!(
                    "transmission = 1\nthin = false\nior = {ior}\nroughness = {roughness}\nattenuation_color = {}\nscattering = {}\nanisotropy = {anisotropy}",
                    color(attenuation),
                    color(scattering)
                ),
            };
            let (shape, scale, position) =
                (format!("{:?}", object.shape).to_lowercase(), list(object.scale), list(object.position));
            let placing =
                format!("shape = '{shape}'\nscale = {scale}\nrotate = [{}, 0, 0]\nposition = {position}", object.tilt);
            writeln!(text, "[material.m{index}]\n{keys}\n[[object]]\nmaterial = 'm{index}'\n{placing}").unwrap();
        }
        text
    }
}

fn tint(random: &mut Random, is_rgb: bool, low: f64, high: f64) -> Tint {
    let red = random.between(low, high);
    Tint(red, if is_rgb { random.between(low, high) } else { red })
}

fn object(random: &mut Random, is_rgb: bool) -> Object {
    let (color, roughness) = (tint(random, is_rgb, 0.4, 1.0), random.pick(&[0.0, 0.0, 0.1, 0.25, 0.5, 0.9]));
    let solid = |random: &mut Random, ior, roughness, density: f64| Material::Solid {
        ior,
        roughness,
        attenuation: color,
        scattering: tint(random, is_rgb, 0.3 * density, density),
        anisotropy: random.between(-0.3, 0.7),
    };
    let material = match random.pick(&[0, 1, 2, 3, 4, 4, 5, 5, 6, 7]) {
        0 => Material::Diffuse { color, alpha: random.between(0.2, 0.9), transmitted: 0.0 },
        1 => Material::Diffuse { color, alpha: random.pick(&[0.6, 1.0]), transmitted: random.between(0.3, 1.0) },
        2 | 3 => Material::Pane { color, roughness },
        4 => solid(random, 1.5, roughness, 0.0),
        5 => solid(random, 1.0, 0.0, 2.0),
        6 => solid(random, 1.33, roughness, 1.5),
        _ => Material::Mirror,
    };
    let (mut tilt, mut position) = (random.between(-40.0, 40.0), random.vector([-0.6, 1.3, -0.6], [0.6, 2.0, 0.6]));
    let (shape, mut scale) = match material {
        Material::Solid { .. } => {
            (random.pick(&[Shape::Box, Shape::Sphere]), random.vector([0.8, 0.3, 0.8], [2.5, 1.2, 1.8]))
        }
        _ => (Shape::Quad, random.vector([1.0; 3], [3.0; 3])),
    };
    match material {
        // A pool, or fog round everything.
        Material::Solid { ior, .. } if shape == Shape::Box && random.next() < 0.4 => {
            (tilt, position.y, scale) = (
                0.0,
                -0.1,
                DVec3::new(8.0, if ior == 1.0 { random.pick(&[1.5, 4.5]) } else { 1.5 }, 8.0)
                    * random.between(0.9, 1.1),
            );
        }
        Material::Mirror => (tilt, position) = (80.0, DVec3::new(0.0, 1.6, -1.0) + position * 0.1),
        _ => {}
    }
    Object { shape, material, scale, tilt, position }
}

fn light(random: &mut Random, is_large: bool) -> Light {
    let size = if is_large { random.between(0.5, 0.9) } else { random.pick(&[0.0, 0.005, 0.05, 0.3]) };
    let position = random.vector([-1.5, 2.0, -1.5], [1.5, 4.5, 1.5]);
    match random.pick(&[0, 0, 1, 2, 3]) {
        0 => Light::Sun {
            direction: random.vector([-0.4, -1.0, -0.6], [0.4, -1.0, 0.2]).normalize(),
            angle: 50.0 * size,
        },
        1 => Light::Point { position, radius: size },
        2 => Light::Spot { position, radius: size },
        _ => Light::Rect { position, side: 2.0 * size.max(0.002) },
    }
}
