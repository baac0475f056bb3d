//! The public API agrees with the command line, and refuses bad arguments.

use crate::render::penumbra;
use crate::sandbox::Sandbox;
use shadowref::{Method, Pass, Picture, Reference, Scene, Settings};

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
