use super::*;
use crate::geometry::Mesh;
use crate::geometry::Ray;
use crate::sampling::{Rng, warp};
use crate::simd::Backend;
use glam::{DAffine3, DQuat, DVec3, Vec3};

fn point(random: &mut Rng) -> Vec3 {
    random.four().truncate() * 2.0 - 1.0
}

fn soup(count: u32, size: f32, random: &mut Rng) -> Mesh {
    let mut mesh = Mesh::default();
    for index in 0..count {
        let centre = point(random);
        mesh.positions.extend([0; 3].map(|_| centre + point(random) * size));
        mesh.triangles.push([0, 1, 2].map(|corner| 3 * index + corner));
    }
    mesh
}

fn placed(mesh: &Mesh) -> PlacedShape<'_> {
    PlacedShape { mesh: Some(mesh), to_scene: DAffine3::IDENTITY }
}

fn all_hits(bvh: &Bvh, ray: &Ray) -> Vec<Hit> {
    let mut hits = Vec::new();
    bvh.traverse_unordered(ray, f32::INFINITY, &mut |_, hit: &Hit| {
        hits.push(*hit);
        CONTINUE
    });
    hits.sort_by(|a, b| a.t.total_cmp(&b.t));
    hits
}

fn packet_hits(bvh: &Bvh, rays: &[Ray]) -> Vec<Vec<Hit>> {
    let mut hits = vec![Vec::new(); rays.len()];
    bvh.traverse_packet(rays, [f32::INFINITY; PACKET], &mut |lane: usize, hit: &Hit| {
        hits[lane].push(*hit);
        CONTINUE
    });
    hits.iter_mut().for_each(|hits| hits.sort_by(|a, b| a.t.total_cmp(&b.t)));
    hits
}

fn ids(hits: &[Hit]) -> Vec<(u32, u32)> {
    hits.iter().map(|hit| (hit.object, hit.triangle)).collect()
}

/// Möller and Trumbore's test on every triangle, in double precision.
fn brute_force(objects: &[PlacedShape], ray: &Ray) -> Vec<(f64, (u32, u32))> {
    let (origin, direction, mut hits) = (ray.origin.as_dvec3(), ray.direction.as_dvec3(), Vec::new());
    for (object, placed) in (0..).zip(objects) {
        let mesh = placed.mesh.unwrap();
        for triangle in 0..mesh.triangles.len() {
            let [a, b, c] = mesh.corners(triangle).map(|corner| placed.to_scene.transform_point3(corner.as_dvec3()));
            let (p, q) = (direction.cross(c - a), (origin - a).cross(b - a));
            let [u, v, t] = [(origin - a).dot(p), direction.dot(q), (c - a).dot(q)].map(|x| x / (b - a).dot(p));
            hits.extend((u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 0.0).then_some((t, (object, triangle as u32))));
        }
    }
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    hits
}

/// A flat mesh too large for one piece, and three instances, one of them mirrored.
fn with_mixed_scene(test: impl FnOnce(&[PlacedShape], Bvh, Rng)) {
    let mut random = Rng::new(1);
    let (flat, shared) = (soup(9000, 0.05, &mut random), soup(6000, 0.06, &mut random));
    let mut objects = vec![placed(&flat)];
    for scale in [DVec3::ONE, DVec3::new(-0.5, 1.0, 2.0), DVec3::splat(0.3)] {
        let turn = DQuat::from_scaled_axis(point(&mut random).as_dvec3());
        let to_scene = DAffine3::from_scale_rotation_translation(scale, turn, point(&mut random).as_dvec3());
        objects.push(PlacedShape { mesh: Some(&shared), to_scene });
    }
    let bvh = Bvh::new(&objects).unwrap();
    assert_eq!((bvh.blases.len(), bvh.tlas.leaves.len()), (1, 3));
    test(&objects, bvh, random);
}

fn bundle(spread: f32, random: &mut Rng) -> Vec<Ray> {
    let (origin, direction) = (point(random), warp::sphere(random.two()));
    let near = |_| Ray {
        origin: origin + point(random) * spread,
        direction: (direction + point(random) * spread).normalize(),
    };
    (0..PACKET).map(near).collect()
}

#[test]
fn oversized_triangles_do_not_inflate_the_boxes_of_small_ones() {
    let mut random = Rng::new(7);
    let (small, large) = (soup(40_000, 0.02, &mut random), Mesh::cube());
    let objects =
        [placed(&small), PlacedShape { mesh: Some(&large), to_scene: DAffine3::from_scale(DVec3::splat(8.0)) }];
    let bvh = Bvh::new(&objects).unwrap();
    assert_eq!(bvh.flat.nodes[0].slots().filter(|(bounds, _)| bounds.size().max_element() > 2.1).count(), 1);
    for ray in bundle(1.0, &mut random) {
        let expected: Vec<_> = brute_force(&objects, &ray).iter().map(|hit| hit.1).collect();
        assert_eq!(ids(&all_hits(&bvh, &ray)), expected);
    }
}

#[test]
fn the_tree_agrees_with_brute_force() {
    with_mixed_scene(|objects, bvh, mut random| {
        for ray in (0..8).flat_map(|_| bundle(1.0, &mut random)) {
            let (hits, expected) = (all_hits(&bvh, &ray), brute_force(objects, &ray));
            assert_eq!(ids(&hits), expected.iter().map(|hit| hit.1).collect::<Vec<_>>());
            assert!(hits.iter().zip(&expected).all(|(hit, expected)| (hit.t - expected.0).abs() < 1e-9));
            let mut closest = None;
            bvh.traverse_ordered(&ray, 0.0, f32::INFINITY, &mut |_, hit: &Hit| closest.insert(*hit).t as f32);
            assert_eq!(closest.as_ref(), hits.first());
        }
    });
}

#[test]
fn packets_agree_with_single_rays_and_every_back_end_gives_the_same_bits() {
    with_mixed_scene(|_, mut bvh, mut random| {
        for spread in [0.0, 0.003, 0.03, 0.3, 3.0].repeat(10) {
            let rays = bundle(spread, &mut random);
            let results = Backend::available().into_iter().map(|backend| {
                bvh.backend = backend;
                (rays.iter().map(|ray| all_hits(&bvh, ray)).collect::<Vec<_>>(), packet_hits(&bvh, &rays))
            });
            let results: Vec<_> = results.collect();
            assert!(results.len() > 1 && results.iter().all(|result| *result == results[0]));
            assert!(results[0].0.iter().zip(&results[0].1).all(|(single, packet)| ids(single) == ids(packet)));
        }
    });
}

#[test]
fn a_ray_through_a_vertex_or_an_edge_leaves_a_closed_mesh_exactly_once() {
    for mesh in [Mesh::sphere(24), Mesh::cube()] {
        let bvh = Bvh::new(&[placed(&mesh)]).unwrap();
        for origin in [Vec3::ZERO, Vec3::new(0.11, -0.07, 0.23)] {
            for [a, b, c] in (0..mesh.triangles.len()).map(|triangle| mesh.corners(triangle)) {
                let targets = [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a)];
                let rays = targets.map(|target| Ray { origin, direction: (target - origin).normalize() });
                assert!(rays.iter().all(|ray| all_hits(&bvh, ray).len() == 1));
                assert!(packet_hits(&bvh, &rays).iter().all(|hits| hits.len() == 1));
            }
        }
    }
}

#[test]
fn rays_along_an_axis_meet_a_grid_of_squares_once_even_on_its_lines() {
    let quad = Mesh::quad();
    let at = |x: i32, z: i32| DAffine3::from_translation(DVec3::new(f64::from(x) + 0.5, 0.0, f64::from(z) + 0.5));
    let squares: Vec<_> =
        (0..64).map(|i| PlacedShape { mesh: Some(&quad), to_scene: at(i % 8 - 4, i / 8 - 4) }).collect();
    let bvh = Bvh::new(&squares).unwrap();
    for z in -7..=7 {
        let down = |x: i32| Ray { origin: Vec3::new(x as f32, 2.0, z as f32) / 2.0, direction: Vec3::NEG_Y };
        let rays: Vec<_> = (-7..=7).map(down).collect();
        assert!(rays.iter().all(|ray| all_hits(&bvh, ray).len() == 1));
        assert!(packet_hits(&bvh, &rays).iter().all(|hits| hits.len() == 1));
    }
}

#[test]
fn a_stretched_sphere_is_crossed_where_its_equation_says() {
    let bvh =
        Bvh::new(&[PlacedShape { mesh: None, to_scene: DAffine3::from_scale(DVec3::new(4.0, 2.0, 2.0)) }]).unwrap();
    let hits = all_hits(&bvh, &Ray { origin: Vec3::new(-10.0, 0.5, 0.0), direction: Vec3::X });
    assert!((hits[0].t - (10.0 - 3f64.sqrt())).abs() < 1e-12 && (hits[1].t - (10.0 + 3f64.sqrt())).abs() < 1e-12);
    assert!(hits[0].normal.normalize().abs_diff_eq(DVec3::new(-(3f64.sqrt()) / 4.0, 0.5, 0.0).normalize(), 1e-12));
}

#[test]
fn a_segment_that_just_leaves_a_sphere_hits_it_however_it_is_sheared_or_placed() {
    let mut random = Rng::new(7);
    for turn in 0..2000 {
        let columns = [0; 3].map(|_| point(&mut random).as_dvec3());
        let mut to_scene = DAffine3::from_cols(columns[0], columns[1], columns[2], DVec3::ZERO);
        if turn % 2 == 0 {
            to_scene = DAffine3::from_quat(DQuat::from_scaled_axis(columns[0]));
        }
        to_scene.translation = point(&mut random).as_dvec3() * 1000.0;
        let origin = to_scene.transform_point3(point(&mut random).as_dvec3() * 0.1).as_vec3();
        let ray = Ray { origin, direction: warp::sphere(random.two()) };
        let bvh = Bvh::new(&[PlacedShape { mesh: None, to_scene }]).unwrap();
        let Some(exit) = all_hits(&bvh, &ray).pop() else { continue };
        let mut found = false;
        bvh.traverse_unordered(&ray, exit.t as f32 * (1.0 + 1e-6), &mut |_, hit: &Hit| {
            found |= *hit == exit;
            CONTINUE
        });
        assert!(found, "{to_scene} {ray:?}");
    }
}

#[test]
fn among_nested_spheres_the_nearest_hit_is_where_their_equations_say() {
    let mut random = Rng::new(8);
    let spheres: Vec<_> =
        (1..=200).map(|step| (point(&mut random).as_dvec3() * 0.02, f64::from(step) / 100.0)).collect();
    let placed = |&(centre, radius): &(DVec3, f64)| PlacedShape {
        mesh: None,
        to_scene: DAffine3::from_translation(centre) * DAffine3::from_scale(DVec3::splat(2.0 * radius)),
    };
    let bvh = Bvh::new(&spheres.iter().map(placed).collect::<Vec<_>>()).unwrap();
    assert!(!bvh.inscribed_balls.is_empty());
    for ray in (0..100).flat_map(|_| bundle(0.1, &mut random)) {
        let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
        let roots = spheres.iter().flat_map(|&(centre, radius)| {
            let (a, b) = (direction.length_squared(), direction.dot(origin - centre));
            let root = (b * b - a * (origin.distance_squared(centre) - radius * radius)).sqrt();
            [(-b - root) / a, (-b + root) / a]
        });
        let mut nearest = f64::INFINITY;
        bvh.traverse_ordered(&ray, 0.0, f32::INFINITY, &mut |_, hit: &Hit| {
            nearest = nearest.min(hit.t);
            hit.t as f32
        });
        assert!((nearest - roots.filter(|&t| t > 0.0).fold(f64::INFINITY, f64::min)).abs() < 1e-7);
    }
}

#[test]
fn nothing_identical_and_arealess_triangles_all_build() {
    let ray = Ray { origin: Vec3::new(0.2, 1.0, -0.1), direction: Vec3::NEG_Y };
    assert!(all_hits(&Bvh::new(&[]).unwrap(), &ray).is_empty());
    let mut stack = Mesh::quad();
    stack.triangles = [[0, 1, 2], [0, 2, 3], [0, 0, 0], [0, 2, 2]].repeat(3000);
    assert_eq!(all_hits(&Bvh::new(&[placed(&stack)]).unwrap(), &ray).len(), 3000);
}
