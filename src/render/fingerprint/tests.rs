use super::*;
use crate::geometry::Mesh;
use crate::scene::{Description, Object, Shape};
use glam::{Vec3, Vec4};
use std::path::Path;
use std::sync::Arc;

const SCENE: &str = "format = 1
camera = { position = [0, 3, 6], look_at = [0, 0, 0] }
light = [{ type = 'sun', direction = [0, -1, 0] }, { type = 'point', position = [1, 3, 0] }]
material.red = { color = [1, 0, 0] }
material.glass = { transmission = 1, thin = false }
material.water = { transmission = 1, thin = false, ior = 1.33 }
object = [
    { shape = 'box', material = 'red' },
    { shape = 'quad', scale = 10 },
    { shape = 'box', material = 'glass', position = [2, 0, 0] },
    { shape = 'box', material = 'water', position = [2.5, 0, 0] },
]";

fn hash_after(edit: impl FnOnce(&mut Description)) -> String {
    let mut description = import::read_toml(SCENE, Path::new("")).unwrap();
    edit(&mut description);
    v2::scene_hash(&Scene::new(description).unwrap())
}

fn hash_with_cube(edit: fn(&mut Mesh)) -> String {
    let mut cube = Mesh::cube();
    edit(&mut cube);
    hash_after(|scene| scene.objects[0].shape = Shape::Mesh(Arc::new(cube)))
}

fn split_cube(scene: &mut Description, object: usize) {
    let part = |range| {
        Shape::Mesh(Arc::new(Mesh { triangles: Mesh::cube().triangles.drain(range).collect(), ..Mesh::cube() }))
    };
    scene.objects.push(Object { shape: part(0..5), ..scene.objects[object].clone() });
    scene.objects[object].shape = part(5..12);
}

#[test]
fn the_layout_of_a_mesh_does_not_count() {
    let edits: [fn(&mut Mesh); 6] = [
        |cube| cube.triangles.reverse(),
        |cube| cube.triangles[3].rotate_left(1),
        |cube| cube.triangles.push([7; 3]),
        |cube| (cube.normals, cube.colors) = (vec![Vec3::ZERO; 24], vec![Vec4::ONE; 24]),
        |cube| {
            cube.positions.reverse();
            cube.uvs[0].reverse();
            cube.triangles.as_flattened_mut().iter_mut().for_each(|index| *index = 23 - *index);
        },
        |cube| {
            cube.positions.extend_from_within(..);
            cube.uvs[0].extend_from_within(..);
            cube.triangles[1] = cube.triangles[1].map(|index| index + 24);
        },
    ];
    assert_eq!(edits.map(hash_with_cube), [(); 6].map(|()| hash_after(|_| {})));
}

#[test]
fn each_value_of_a_mesh_counts() {
    let edits: [fn(&mut Mesh); 8] = [
        |cube| cube.triangles[3].reverse(),
        |cube| cube.triangles.truncate(11),
        |cube| cube.triangles.extend([cube.triangles[0]; 2]),
        |cube| cube.positions[5].x = cube.positions[5].x.next_up(),
        |cube| cube.uvs[0].swap(0, 1),
        |cube| cube.uvs[1] = cube.uvs[0].clone(),
        |cube| cube.normals = vec![Vec3::Y; 24],
        |cube| cube.colors = vec![Vec4::ONE.with_w(0.5); 24],
    ];
    assert!(!edits.map(hash_with_cube).contains(&hash_after(|_| {})));
}

#[test]
fn order_and_splitting_count_only_for_solids() {
    let original = hash_after(|_| {});
    assert_eq!(hash_after(|scene| scene.lights.reverse()), original);
    assert_eq!(hash_after(|scene| scene.objects.swap(0, 1)), original);
    assert_eq!(hash_after(|scene| scene.objects.swap(1, 2)), original);
    assert_eq!(hash_after(|scene| split_cube(scene, 0)), original);
    assert_ne!(hash_after(|scene| scene.objects.swap(2, 3)), original);
    assert_ne!(hash_after(|scene| split_cube(scene, 3)), original);
    let swap_materials = |scene: &mut Description| {
        (scene.objects[0].material, scene.objects[1].material) = (scene.objects[1].material, scene.objects[0].material);
    };
    assert_ne!(hash_after(swap_materials), original);
}

#[test]
fn the_block_size_of_the_obj_reader_does_not_count() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("strip.obj");
    let step = |x: usize| format!("v {x} 0 0\nv {x} 1 1\n{}", if x > 0 { "f -4 -2 -1 -3\n" } else { "" });
    std::fs::write(&path, (0..40).map(step).collect::<String>()).unwrap();
    let [small, large] = [3, 100].map(|obj_block_faces| {
        import::build(
            import::read_with(&path, import::ImportOptions { obj_block_faces, ..Default::default() }, None).unwrap(),
            None,
        )
        .unwrap()
    });
    assert_eq!(v2::scene_hash(&small), v2::scene_hash(&large));
    assert_ne!(v1::scene_hash(&small), v1::scene_hash(&large));
}

#[test]
fn a_version_1_hash_tells_an_edit_from_a_changed_importer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, SCENE).unwrap();
    let v1 = v1::scene_hash(&import::load(&path, None).unwrap());
    let stored = Fingerprint { v1, v2: None, importer_revision: 1 };
    // `change` stands in for what a later importer does differently.
    let compare = |change: fn(&mut Description)| {
        let mut description = import::read(&path).unwrap();
        change(&mut description);
        let scene = import::build(description, None).unwrap();
        stored.compare(&scene, &Fingerprint::of(&scene))
    };
    let changes: [fn(&mut Description); 3] =
        [|_| {}, |scene| split_cube(scene, 0), |scene| scene.lights[1].intensity = 2.0];
    assert_eq!(changes.map(compare), [SceneMatch::Same, SceneMatch::Same, SceneMatch::Reinterpreted]);
    std::fs::write(&path, SCENE.replace("1.33", "1.34")).unwrap();
    assert_eq!(changes.map(compare), [SceneMatch::Changed; 3]);
}
