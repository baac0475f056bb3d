use super::*;
use crate::geometry::{Attributes, Closure};
use crate::import::bounds::WorldBounds;
use crate::import::tests::{CUBE_CORNERS, CUBE_FACES, assert_sound, png, read_files, seeded};
use glam::{DVec3, Vec2, Vec3, Vec4};
use proptest::prelude::*;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

fn model(text: &str) -> Result<Description> {
    from_text(text, Path::new("absent/model.obj"), &mut ImportContext::default())
}

fn only_mesh(text: &str) -> Arc<Mesh> {
    let model = model(text).unwrap();
    assert_sound(&model);
    assert_eq!(model.objects.len(), 1);
    model.objects[0].mesh().unwrap().clone()
}

/// A cube in the material whose statements are `entry`.
fn cube_in(entry: &str, faces: usize) -> Description {
    let obj = format!("mtllib m.mtl\n{CUBE_CORNERS}usemtl m\n{}", CUBE_FACES[..faces].concat());
    read_files(&[("m.obj", obj.as_bytes()), ("m.mtl", format!("newmtl m\n{entry}").as_bytes())]).unwrap()
}

/// Each triangle's area, negative if it faces −Z.
fn areas(mesh: &Mesh) -> Vec<f32> {
    (0..mesh.triangles.len()).map(|index| mesh.corners(index)).map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).collect()
}

#[test]
fn every_way_of_writing_a_triangle_gives_the_same_corners() {
    for text in [
        "v 0 0 0\r\n\r\n  v\t1 0 0 # right\r\nv 0 1. 0\r\nf 1 2 3 # a face",
        "v 0 0 0\nv 1.000000000000000000000000000000 0 0\nv 0 1 0\nv nan nan 3e38\nf 1 2 3\nf 1 2 # an edge",
        "v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3\r",
        "v 0 0 0 0.5\nv 1 0 0 0.5\nv 0 .1e+1 0 0\nf -3 -2 -1\nv 9 9 9\n",
        "f 1 2 \\\n 3\nv 0 0 0\nv 1 \\\n0 0\n# C:\\models\\\nv 0 1 0\n",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2 3\np 1\nf 1 2\nf 1/7/9 2/8/9 3/9/9\n",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5\nvn 0 0 1\nf 1/1/1 2//1 3/0/1\n",
    ] {
        let mesh = only_mesh(text);
        assert_eq!((mesh.triangles.len(), mesh.corners(0)), (1, [Vec3::ZERO, Vec3::X, Vec3::Y]), "{text}");
    }
}

#[test]
fn attributes_that_only_some_faces_have_stay_on_their_own_vertices() {
    let mesh = only_mesh("v 0 0 0\nv 1 0 0 1 0 0\nv 0 1 0\nvt 0.25 1\nvn 0 0 2\nf 1 2 3\nf 1/1/1 2/1/1 3/1/1\n");
    assert_eq!(mesh.interpolate(&mesh.normals, 0, Vec2::X), Some(Vec3::ZERO));
    assert_eq!(mesh.interpolate(&mesh.normals, 1, Vec2::X), Some(Vec3::Z));
    assert_eq!(mesh.attributes(1, Vec2::X).uvs[0], Vec2::new(0.25, 0.0));
    assert_eq!([Vec2::X, Vec2::Y].map(|corner| mesh.attributes(0, corner).color), [Vec4::X + Vec4::W, Vec4::ONE]);
}

#[test]
fn a_smoothing_group_rounds_a_cube_s_corners() {
    let mesh = only_mesh(&format!("{CUBE_CORNERS}s 1\n{}", CUBE_FACES.concat()));
    assert!(
        mesh.positions
            .iter()
            .zip(&mesh.normals)
            .all(|(&at, direction)| direction.abs_diff_eq((at - 0.5).normalize(), 1e-6))
    );
    assert!(only_mesh(&format!("{CUBE_CORNERS}s off\n{}", CUBE_FACES.concat())).normals.is_empty());
}

#[test]
fn a_far_model_keeps_its_millimetres() {
    let far = model("v 4500000.001 0 0\nv 4500000.003 0 0\nv 4500000.001 0.002 0\nf 1 2 3\n").unwrap();
    assert!(WorldBounds::exact(&far.objects).unwrap().size().abs_diff_eq(DVec3::new(0.002, 0.002, 0.0), 1e-8));
}

#[test]
fn faults_are_refused_on_their_line() {
    for (text, words) in [
        ("f 1 2 4\n", "line 4: this face uses vertex 4, but the file has 3"),
        ("f 0 1 2\n", "counted from 1"),
        ("f -4 1 2\n", "line 4: vertex -4"),
        ("vt 0 0\nf 1/1 2/2 3/1\n", "line 5: this face uses texture coordinate 2"),
        ("f 1 2 x\n", "line 4: `x` is not a corner"),
        ("vn 0 0 1\nf 1//1 2//1 3//6148914691236517206\n", "line 5: `3//6148914691236517206` is not a corner"),
        ("v 0 0 0 1 x 1\nf 1 2 3\n", "line 4: `x`"),
        ("vt 0 y\nf 1 2 3\n", "line 4: `y`"),
        ("v nan 0 0\nf 1 2 4\n", "line 4: `nan`"),
        ("v 1e30 0 0\nf 1 2 4\n", "line 4: `1e30`"),
        ("v 0,5 0 0\nf 1 2 3\n", "decimal points"),
        ("f 1 2 3\nv 1 2", "line 5: a vertex needs 3 numbers"),
        ("f 1 2 3\nf 1 2", "line 5: the file is cut off"),
        (&format!("usemtl {}\n", "m".repeat(limits::MATERIAL_NAME + 1)), "line 4: this name"),
        ("l 1 2\n", "no faces"),
        (&format!("f{}\n", " 1".repeat(limits::FACE_CORNERS + 1)), "limit"),
    ] {
        let message = model(&format!("{TRIANGLE}{text}")).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(mtl::parse("newmtl a\n\nKd 1 0\n").unwrap_err().to_string().starts_with("line 3"));
    assert!(mtl::parse("newmtl a\nd nan\n").unwrap_err().to_string().starts_with("line 2"));
}

/// Strips of triangles, each in one of two materials, in several blocks. Triangle i starts at x = i.
fn long_model(line_end: &str) -> String {
    let strip = |x: usize| {
        let material = if x.is_multiple_of(10_000) { format!("usemtl m{}\n", x / 10_000 % 2) } else { String::new() };
        format!("{material}v {x} 0 0\nv {x}.5 0 0\nv {x} \\\n1 0\nf -3 {} \\\n-1\n", 3 * x + 2)
    };
    (0..30_000).map(strip).collect::<String>().replace('\n', line_end)
}

#[test]
fn a_long_file_reads_as_one_whatever_its_line_ends() {
    let text = long_model("\n");
    let [unix, windows] = [&text, &long_model("\r\n")].map(|text| model(text).unwrap());
    let starts = [(0..10_000).chain(20_000..30_000), (10_000..20_000).chain(0..0)];
    for (index, starts) in starts.into_iter().enumerate() {
        let [mesh, other] = [&unix, &windows].map(|model| model.objects[index].mesh().unwrap());
        let expected = starts.map(|x| [Vec3::ZERO, Vec3::X / 2.0, Vec3::Y].map(|corner| corner + Vec3::X * x as f32));
        assert!((0..mesh.triangles.len()).map(|triangle| mesh.corners(triangle)).eq(expected));
        assert!(mesh.positions == other.positions && mesh.triangles == other.triangles);
        assert_eq!(unix.materials[index].name, format!("m{index}"));
    }
    let message = model(&format!("{text}v 1 2 x\n{text}f 1 2 y\n")).unwrap_err().to_string();
    assert!(message.contains(&format!("line {}: `x`", 6 * 30_000 + 3 + 1)), "{message}");
}

#[test]
fn exporters_opaque_materials_stay_opaque() {
    for entry in [
        "Ni 1.5\nd 1\nTr 0\nTf 1 1 1\nillum 2\nKd 0.5 0.2 0.2",
        "illum 4\nKd 0 0 0\nTf 1.00 1.00 1.00\nNi 1.00",
        "Kd 0.8 0.8 0.8\nKs 1 1 1\nNs 50\nNi 1.5\nillum 7",
        "Kd 0.5\nTf 0 0 0\nillum 4",
    ] {
        let material = &cube_in(entry, 6).materials[0];
        assert!(!material.has_glass() && !material.has_alpha(), "{entry}");
    }
    let blended = &cube_in("d 0.5\nTr 0.5\nTf 0.5 0.5 0.5\nNi 1.5\nillum 2", 6).materials[0];
    assert_eq!((blended.alpha.value, blended.has_glass()), (0.5, false));
}

#[test]
fn glass_is_solid_only_where_it_bends_light_and_is_closed() {
    let glass = "Kd 0.01\nTf 0.25 0.64 1\nNi 1.33\nillum 7";
    let solid = &cube_in(glass, 6).materials[0];
    assert!(solid.is_solid() && solid.ior == 1.33);
    assert!(solid.color.color.rgb().abs_diff_eq(Vec3::new(0.5, 0.8, 1.0), 1e-6));
    for pane in [cube_in(glass, 1), cube_in("KT 0.25 0.64 1", 6)] {
        assert!(pane.materials[0].thin && pane.materials[0].transmission.value == 1.0);
        assert_eq!(pane.materials[0].color.color, Color::Rgb(Vec3::new(0.25, 0.64, 1.0)));
    }
}

#[test]
fn texture_options_stand_on_either_side_of_a_name_with_spaces() {
    let entries = mtl::parse("newmtl a\nmap_Kd -o 0.5 -s  2 3 1 -blendu off 7 oak  leaf.png -clamp on\n").unwrap();
    let map = entries[0].diffuse_map.as_ref().unwrap();
    assert_eq!(
        (&*map.file, map.offset, map.scale, map.clamp),
        ("7 oak  leaf.png", Vec2::X / 2.0, Vec2::new(2.0, 3.0), true)
    );
}

#[test]
fn files_named_on_windows_are_found() {
    let obj =
        format!("mtllib gone.mtl Lib\\\\My Materials.MTL\n{TRIANGLE}vt 0 0\nusemtl Material #25\nf 1/1 2/1 3/1\n");
    let mtl = b"newmtl Material #24\nnewmtl\tMaterial #25 \nmap_Kd .\\Maps\\RED.png\nmap_d C:\\work\\mask.png\n";
    let (red, mask) = (png(&[[255, 0, 0, 255]]), png(&[[51, 51, 51, 255]]));
    let files: [(_, &[u8]); 4] =
        [("a.obj", obj.as_bytes()), ("lib/my materials.mtl", mtl), ("lib/maps/red.png", &red), ("mask.png", &mask)];
    let model = read_files(&files).unwrap();
    assert_eq!(model.materials[0].color.texel(&Attributes::default()), Vec3::X);
    assert_eq!(model.materials[0].coverage(&Attributes::default()), 0.2);
    assert!(model.warnings[0].contains("`gone.mtl`") && model.sources.len() == 4, "{:?}", model.warnings);
}

#[test]
fn the_groups_of_one_material_are_one_closed_object() {
    let faces = CUBE_FACES.map(|face| format!("g side\nusemtl a\n{face}usemtl b\nf 1 2 3\n")).concat();
    let model = model(&format!("{CUBE_CORNERS}{faces}")).unwrap();
    assert_eq!((model.objects.len(), model.objects[0].mesh().unwrap().closure()), (2, Closure::Closed));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_star_shaped_face_keeps_its_area_and_winding(radii in prop::collection::vec(0.2f32..1.0, 4..24), sense in prop::sample::select(vec![1f32, -1.0])) {
        let step = std::f32::consts::TAU / radii.len() as f32;
        let corners = radii.iter().zip(0u8..).map(|(radius, index)| Vec2::from_angle(sense * step * f32::from(index)) * radius);
        let vertices: String = corners.map(|corner| format!("v {} {} 0\n", corner.x, corner.y)).collect();
        let face: String = (1..=radii.len()).map(|index| format!(" {index}")).collect();
        let areas = areas(&only_mesh(&format!("{vertices}f{face}\n")));
        let expected: f32 = radii.iter().zip(radii.iter().cycle().skip(1)).map(|(a, b)| a * b * step.sin() / 2.0).sum();
        prop_assert_eq!(areas.len(), radii.len() - 2);
        prop_assert!(areas.iter().all(|area| area * sense > -1e-6));
        prop_assert!((areas.iter().sum::<f32>() * sense - expected).abs() < 1e-4);
    }

    #[test]
    fn whatever_model_is_accepted_is_sound(
        text in "((v|vn|vt)( (-?[0-2]|nan|1e9)){3,6}\n|f( -?[1-3](/[0-2]?){0,2}){2,6}\n|s [01]\n|usemtl [ab]\n|\\\\\n|#\n){0,8}",
    ) {
        model(&format!("{TRIANGLE}{text}")).iter().for_each(assert_sound);
    }

    #[test]
    fn whatever_material_is_accepted_is_sound(entry in "((Kd|Ks|Ke|Tf|d|Tr|Ni|Ns|Pr|Pm|illum|map_d -s)( (-1|0|0\\.5|1|7|1e9)){3}\n){0,9}") {
        assert_sound(&cube_in(&entry, 6));
    }
}
