//! The benchmark's geometry and rays.

use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};
use shadowref::internals::kernels::{Frame, Mesh, Ray, Rng, warp};

/// One mesh, and where its copies stand. Each scene is about 2 m across, or a forest's clearing that size.
pub struct Scene {
    pub name: &'static str,
    pub mesh: Mesh,
    pub copies: Vec<DAffine3>,
}

pub fn all() -> Vec<Scene> {
    let single = |name, mesh| Scene { name, mesh, copies: vec![DAffine3::IDENTITY] };
    vec![
        single("leaves", leaves(100_000, 0.015)),
        single("closed mesh", bumpy(224)),
        single("slivers", slivers()),
        forest(),
    ]
}

fn in_ball(random: &mut Rng) -> Vec3 {
    warp::sphere(random.two()) * random.one().cbrt()
}

fn add_quad(mesh: &mut Mesh, centre: Vec3, size: Vec2, random: &mut Rng) {
    let (frame, first) = (Frame::around(warp::sphere(random.two())), mesh.positions.len() as u32);
    let turn = Vec2::from_angle(random.one() * std::f32::consts::TAU);
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(Vec2::from);
    mesh.positions.extend(corners.map(|corner| centre + frame.to_world(turn.rotate(corner * size).extend(0.0))));
    mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
}

/// Squares scattered in the unit ball.
pub fn leaves(count: usize, side: f32) -> Mesh {
    let (mut mesh, mut random) = (Mesh::default(), Rng::new(1));
    (0..count).for_each(|_| add_quad(&mut mesh, in_ball(&mut random), Vec2::splat(side), &mut random));
    mesh
}

fn bumpy(rings: u32) -> Mesh {
    let mut mesh = Mesh::sphere(rings);
    mesh.positions.iter_mut().for_each(|point| {
        *point *= 1.8 + 0.1 * (point.x * 40.0).sin() * (point.y * 34.0).sin() * (point.z * 46.0).sin()
    });
    mesh
}

/// Long thin strips among a few large sheets.
fn slivers() -> Mesh {
    let (mut mesh, mut random) = (Mesh::default(), Rng::new(2));
    for index in 0..100_000 {
        let size = if index % 5000 == 0 { Vec2::splat(0.8) } else { Vec2::new(0.08, 0.001) };
        add_quad(&mut mesh, in_ball(&mut random), size, &mut random);
    }
    mesh
}

/// A thousand turned copies of a tree of 20,000 triangles.
fn forest() -> Scene {
    let mut random = Rng::new(3);
    let mut copy = |_| {
        let turn = DQuat::from_rotation_y(f64::from(random.one()) * std::f64::consts::TAU);
        DAffine3::from_scale_rotation_translation(DVec3::splat(0.08), turn, in_ball(&mut random).as_dvec3())
    };
    Scene { name: "forest", mesh: leaves(10_000, 0.03), copies: (0..1000).map(&mut copy).collect() }
}

/// From anywhere in the scene, any way.
pub fn incoherent_rays() -> Vec<Ray> {
    let mut random = Rng::new(4);
    (0..100_000).map(|_| Ray { origin: in_ball(&mut random), direction: warp::sphere(random.two()) }).collect()
}

/// Sixteen rays a pixel, on 12 rows of a floor 1024 pixels wide, toward a sun of 0.53°.
pub fn sun_rays() -> Vec<Ray> {
    let (mut random, sun) = (Rng::new(5), Frame::around(Vec3::new(0.3, 1.0, 0.2).normalize()));
    let ray = |index: u32| {
        let pixel = Vec2::new((index / 16 % 1024) as f32, (index / 16 / 1024 * 85 + 40) as f32);
        let place = (pixel + random.two()) / 512.0 - 1.0;
        let direction = sun.to_world(warp::cone(random.two(), warp::versine(0.265f32.to_radians().sin().powi(2))));
        Ray { origin: Vec3::new(place.x - 0.33, -1.1, place.y - 0.22), direction }
    };
    (0..12 * 1024 * 16).map(ray).collect()
}
