//! The public API agrees with the command line, and refuses bad arguments.

use crate::render::penumbra;
use crate::sandbox::Sandbox;
use shadowref::build::{Camera, Light, Material, Mesh, Object, SceneBuilder};
use shadowref::{ErrorKind, Method, Pass, Picture, Progress, Reference, Scene, Settings};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn scene() -> Scene {
    Scene::from_toml(&penumbra(), ".").unwrap()
}

#[test]
fn it_renders_the_pixels_of_the_command_line() {
    let sandbox = Sandbox::new();
    for method in ["reference", "opaque:filter=pcss"] {
        let exr =
            sandbox.render(&penumbra(), &format!("--pass shadow --spp 8 --seed 3 --size 20x10 --method {method}"));
        let (scene, settings) = (scene().with_size(20, 10).unwrap(), Settings::default().spp(8).seed(3));
        let picture = scene.render(&method.parse().unwrap(), Pass::Shadow, settings).unwrap().picture;
        assert_eq!([picture.width(), picture.height()], [20, 10]);
        assert!((0..200).all(|at| picture.pixel(at % 20, at / 20) == exr.pixel(at % 20, at / 20)), "{method}");
        assert_eq!(picture.stderr(11, 5).map(|rgb| rgb[1]), exr.channels.get("stderr.G").map(|green| green[111]));
    }
}

#[test]
fn a_reference_from_a_file_scores_an_image_from_a_file() {
    let sandbox = Sandbox::new();
    sandbox.render(&penumbra(), "--pass shadow --spp 8");
    let truth = Reference::load(&scene(), sandbox.path("out.exr")).unwrap();
    truth.picture().write(sandbox.path("copy.exr")).unwrap();
    truth.assert_shadow(&Picture::read(sandbox.path("copy.exr")).unwrap(), 0.0);
    assert!(Reference::load(&scene().with_size(8, 8).unwrap(), sandbox.path("out.exr")).is_err());
}

#[test]
#[should_panic(expected = "is over its max_error of 0.1; it is worst in the 8x8 pixels at (")]
fn a_wrong_shadow_panics_with_how_much_and_where() {
    let truth = Reference::render(&scene(), Settings::default().noise(0.05)).unwrap();
    truth.assert_shadow(&Picture::from_rgb(16, 16, [[1.0; 3]; 256]).unwrap(), 0.1);
}

#[test]
fn bad_arguments_are_errors() {
    let render = |settings| scene().render(&Method::reference(), Pass::Beauty, settings);
    assert!(render(Settings::default().spp(0)).is_err() && render(Settings::default().noise(f32::NAN)).is_err());
    assert!(scene().with_size(0, 4).is_err() && scene().with_size(usize::MAX, 2).is_err());
    assert!(Picture::from_rgb(2, 2, [[0.0; 3]; 3]).is_err());
    let truth = Reference::render(&scene(), Settings::default().spp(2)).unwrap();
    assert!(truth.score(&Picture::from_rgb(16, 16, [[f32::NAN; 3]; 256]).unwrap()).is_err());
    assert!(truth.score(&Picture::from_rgb(1, 1, [[1.0; 3]]).unwrap()).is_err());
}

#[test]
fn a_scene_and_its_reference_debug_in_one_line() {
    let truth = Reference::render(&scene(), Settings::default().spp(2)).unwrap();
    let text = format!("{truth:?}");
    assert!(text.len() < 120 && text.contains("size: [16, 16]") && text.contains("spp: 2"), "{text}");
}

#[test]
fn an_error_has_a_kind() {
    use shadowref::ErrorKind::{InvalidInput, Io, LimitExceeded, NotFound};
    let kind = |text: &str| shadowref::Scene::from_toml(&format!("format = 1\n{text}"), "").err().unwrap().kind();
    assert_eq!(kind("colour = 1"), InvalidInput);
    assert_eq!(kind("object = [{ mesh = 'absent.obj' }]"), NotFound);
    assert_eq!(kind("camera = { position = [0, 1, 1], look_at = [0, 0, 0], size = [16384, 16384] }"), LimitExceeded);
    let sandbox = crate::sandbox::Sandbox::new();
    sandbox.write("folder.obj/file", "");
    let kinds =
        ["absent.obj", "folder.obj"].map(|name| shadowref::Scene::load(sandbox.path(name)).err().unwrap().kind());
    assert_eq!(kinds, [NotFound, Io]);
}

#[test]
fn a_render_reports_its_progress_and_stops_when_it_is_cancelled() {
    struct StopsEarly(AtomicU64);
    impl Progress for StopsEarly {
        fn advance(&self, units: u64) {
            self.0.fetch_add(units, Relaxed);
        }

        fn cancelled(&self) -> bool {
            self.0.load(Relaxed) > 0
        }
    }
    let endless = Settings::default().spp(1 << 24);
    let stopped = Reference::render_with(&scene().with_size(512, 512).unwrap(), endless, &StopsEarly(0.into()));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_rendering_has_its_cost_and_its_pixels_in_rows() {
    let method = "colored:resolution=64".parse().unwrap();
    let rendering = scene().with_size(20, 10).unwrap().render(&method, Pass::Shadow, Settings::default()).unwrap();
    assert_eq!(rendering.cost.map(|cost| cost.bytes), Some(64 * 64 * (2 + 4)));
    assert!((0..200).all(|at| rendering.picture.pixels()[at] == rendering.picture.pixel(at % 20, at / 20)));
}

#[test]
fn a_built_scene_is_the_scene_of_its_file() {
    let text = "format = 1\ncamera = { position = [0, 3, 4], look_at = [0, 0, 0], size = [8, 8] }\n\
        light = [{ type = 'spot', position = [0, 4, 0], direction = [0, -1, 0], range = 9 }]\n\
        material.amber = { transmission = 1, color = [0.8, 0.4, 0.1] }\n\
        object = [{ shape = 'quad', scale = 8 }, { shape = 'box', material = 'amber', position = [0, 1, 0] }]";
    let built = SceneBuilder::new()
        .camera(Camera::new([0.0, 3.0, 4.0], [0.0; 3]).size([8, 8]))
        .light(Light::spot([0.0, 4.0, 0.0], [0.0, -1.0, 0.0]).range(9.0))
        .material("amber", Material::new().transmission(1.0).color([0.8, 0.4, 0.1]))
        .object(Object::quad().set("scale", 8))
        .object(Object::cube().material("amber").position([0.0, 1.0, 0.0]));
    let sandbox = Sandbox::new();
    let truth = Reference::render(&built.clone().build().unwrap(), Settings::default().spp(2)).unwrap();
    truth.save(sandbox.path("truth.exr")).unwrap();
    let loaded = Reference::load(&Scene::from_toml(text, ".").unwrap(), sandbox.path("truth.exr")).unwrap();
    assert_eq!(loaded.picture().pixels(), truth.picture().pixels());

    let error = built.material("veil", Material::new().alpha(f64::NAN)).build().unwrap_err();
    assert!(error.to_string().contains("`alpha = nan`") && error.line().is_none(), "{error}");
    assert!(Mesh::new(&[[0.0; 3]; 3], &[[0, 1, 3]]).is_err());
    assert!(Mesh::new(&[[0.0; 3]; 3], &[[0, 1, 2]]).unwrap().uvs(&[[0.0; 2]]).is_err());
}
