//! Renders a shadowref capture job in Bevy, without a window: `shadowref-bevy JOB.json`.

use std::f32::consts::PI;
use std::path::Path;
use std::sync::mpsc;

use bevy::asset::RecursiveDependencyLoadState as LoadState;
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Exposure, Hdr, RenderTarget, ScalingMode, SubCameraView};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::{CascadeShadowConfig, DirectionalLightShadowMap, NotShadowCaster, NotShadowReceiver};
use bevy::light::{PointLightShadowMap, ShadowFilteringMethod};
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{PollType, TextureFormat, TextureUsages};
use bevy::render::renderer::RenderDevice;
use bevy::window::ExitCondition;
use serde_json::{Value, from_value};

/// Bevy does not export its version. The manifest pins this one.
const BEVY_VERSION: &str = "0.19.1";
/// New meshes, materials and pipelines take a few frames to reach the screen.
const WARM_UP_FRAMES: usize = 4;
/// Lights see this layer, and the camera does not.
const CASTER_LAYER: usize = 1;

fn main() -> Result {
    let argument = std::env::args().nth(1).ok_or("usage: shadowref-bevy JOB.json")?;
    if argument == "--version" {
        println!("{BEVY_VERSION}");
        return Ok(());
    }
    let job: Value = serde_json::from_slice(&std::fs::read(argument)?)?;
    let size = UVec2::new(from_value(job["width"].clone())?, from_value(job["height"].clone())?);
    let scene = std::path::absolute(job["scene"].as_str().ok_or("the job has no scene")?)?;

    let mut app = start(scene.parent().ok_or("the scene is not a file")?);
    app.insert_resource(DirectionalLightShadowMap { size: number(&job["options"]["resolution"])? as usize });
    app.insert_resource(PointLightShadowMap { size: number(&job["options"]["lamp_resolution"])? as usize });
    let receivers = add_scene(&mut app, &scene)?;
    for light in job["lights"].as_array().ok_or("the job has no lights")? {
        add_light(app.world_mut(), light, &job)?;
    }
    let mut target = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba32Float, None);
    target.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let target = app.world_mut().add_asset(target);
    let camera = add_camera(app.world_mut(), &job, &target)?;

    let jitter: Vec<[f32; 2]> = from_value(job["jitter"].clone())?;
    for output in ["shadowed", "unshadowed"] {
        (0..WARM_UP_FRAMES).try_for_each(|_| update(&mut app))?;
        let mut mean = vec![0.0; 4 * size.element_product() as usize];
        for &offset in &jitter {
            // A sub-view shifts the projection and leaves the cascades where they are.
            let view = SubCameraView { full_size: size, offset: offset.into(), size };
            app.world_mut().get_mut::<Camera>(camera).ok_or("the camera is gone")?.sub_camera_view = Some(view);
            for (mean, value) in mean.iter_mut().zip(read_frame(&mut app, &target, size)?) {
                *mean += value / jitter.len() as f32;
            }
        }
        save(job[output].as_str().ok_or("the job has no output path")?, size, &mean)?;
        for &receiver in &receivers {
            app.world_mut().entity_mut(receiver).insert(NotShadowReceiver);
        }
    }
    Ok(())
}

fn start(assets: &Path) -> App {
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(LogPlugin { level: Level::ERROR, filter: String::new(), ..default() })
            .set(AssetPlugin { file_path: assets.to_string_lossy().into(), ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() }),
    );
    app.insert_resource(GlobalAmbientLight::NONE).insert_resource(ClearColor(Color::BLACK));
    app.finish();
    app.cleanup();
    app
}

fn update(app: &mut App) -> Result {
    app.update();
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    app.should_exit().map_or(Ok(()), |_| Err("Bevy stopped rendering".into()))
}

/// Returns the receivers.
fn add_scene(app: &mut App, path: &Path) -> Result<Vec<Entity>> {
    let server = app.world().resource::<AssetServer>().clone();
    let gltf: Handle<Gltf> = server.load(Path::new(path.file_name().unwrap_or_default()).to_owned());
    while !server.is_loaded_with_dependencies(&gltf) {
        if let LoadState::Failed(error) = server.recursive_dependency_load_state(&gltf) {
            return Err(error.into());
        }
        update(app)?;
    }
    let scenes = &app.world().resource::<Assets<Gltf>>().get(&gltf).ok_or("the scene is gone")?.scenes;
    let root = WorldAssetRoot(scenes.first().ok_or("the file has no scene")?.clone());
    app.world_mut().spawn(root);
    (0..WARM_UP_FRAMES).try_for_each(|_| update(app))?;

    let world = app.world_mut();
    // Highlights would change the ratios between the lights.
    for (_, material) in world.resource_mut::<Assets<StandardMaterial>>().iter_mut() {
        material.reflectance = 0.0;
    }
    let mut primitives = world.query_filtered::<(Entity, &ChildOf), With<Mesh3d>>();
    let mut receivers = Vec::new();
    for (primitive, node) in primitives.iter(world).map(|(entity, of)| (entity, of.parent())).collect::<Vec<_>>() {
        if world.get::<Name>(node).is_some_and(|name| name.starts_with("caster_")) {
            world.entity_mut(primitive).insert(RenderLayers::layer(CASTER_LAYER));
        } else {
            receivers.push(world.entity_mut(primitive).insert(NotShadowCaster).id());
        }
    }
    Ok(receivers)
}

fn add_light(world: &mut World, source: &Value, job: &Value) -> Result {
    let options = &job["options"];
    let kind = source["type"].as_str().ok_or("a light has no type")?;
    let direction = vector(&source["direction"])?;
    let up = if direction.y.abs() > 0.999 { Vec3::NEG_Z } else { Vec3::Y };
    let transform = Transform::from_translation(vector(&source["position"])?).looking_to(direction, up);
    let mut entity = world.spawn((transform, RenderLayers::default().with(CASTER_LAYER)));
    let color = LinearRgba::from_vec3(vector(&source["color"])?).into();
    let shadow_maps_enabled = source["cast_shadows"] == true;
    let intensity = number(&source["intensity"])?;
    let lumens = 4.0 * PI * intensity;

    if kind == "sun" {
        let mut sun = DirectionalLight { color, illuminance: intensity, shadow_maps_enabled, ..default() };
        set(&mut sun.shadow_depth_bias, &options["bias"]);
        set(&mut sun.shadow_normal_bias, &options["normal_offset"]);
        entity.insert((sun, cascades(options, &job["camera"])?));
    } else if kind == "spot" {
        let mut spot = SpotLight { color, intensity: lumens, shadow_maps_enabled, ..default() };
        spot.inner_angle = number(&source["inner_angle"])?.to_radians();
        spot.outer_angle = number(&source["outer_angle"])?.to_radians();
        set(&mut spot.range, &source["range"]);
        set(&mut spot.shadow_depth_bias, &options["lamp_bias"]);
        set(&mut spot.shadow_normal_bias, &options["lamp_normal_offset"]);
        entity.insert(spot);
    } else {
        let mut point = PointLight { color, intensity: lumens, shadow_maps_enabled, ..default() };
        set(&mut point.range, &source["range"]);
        set(&mut point.shadow_depth_bias, &options["lamp_bias"]);
        set(&mut point.shadow_normal_bias, &options["lamp_normal_offset"]);
        entity.insert(point);
    }
    Ok(())
}

fn cascades(options: &Value, view: &Value) -> Result<CascadeShadowConfig> {
    let count = number(&options["cascades"])? as usize;
    if count > bevy::pbr::MAX_CASCADES_PER_LIGHT {
        return Err("Bevy has at most 4 cascades".into());
    }
    let defaults = CascadeShadowConfig::default();
    let distance = number(&options["distance"]).unwrap_or(defaults.bounds[defaults.bounds.len() - 1]);
    let splits = (1..count).map(|i| Ok(number(&options["splits"][i - 1])? * distance));
    let bounds = splits.chain([Ok(distance)]).collect::<Result<_>>()?;
    // An orthographic camera may stand just above a floor, which the biases would then lift out of the first cascade.
    let near = if view["fov"].is_null() { -1.0 } else { number(&view["near"])? };
    Ok(CascadeShadowConfig { bounds, minimum_distance: defaults.minimum_distance.min(near), ..defaults })
}

fn add_camera(world: &mut World, job: &Value, target: &Handle<Image>) -> Result<Entity> {
    let view = &job["camera"];
    let (near, far) = (number(&view["near"])?, number(&view["far"])?);
    let projection: Projection = if let Ok(viewport_height) = number(&view["ortho_height"]) {
        let scaling_mode = ScalingMode::FixedVertical { viewport_height };
        OrthographicProjection { scaling_mode, near, far, ..OrthographicProjection::default_3d() }.into()
    } else {
        let (fov, near_clip_plane) = (number(&view["fov"])?.to_radians(), vec4(0.0, 0.0, -1.0, -near));
        PerspectiveProjection { fov, near, far, near_clip_plane, ..default() }.into()
    };
    let filter = match job["options"]["filter"].as_str() {
        Some("hard") => ShadowFilteringMethod::Hardware2x2,
        Some("pcf") => ShadowFilteringMethod::Gaussian,
        _ => return Err("Bevy's filter is hard or pcf".into()),
    };
    let transform = Transform::from_translation(vector(&view["position"])?);
    let transform = transform.looking_to(vector(&view["forward"])?, vector(&view["up"])?);
    // This exposure scales by 1.
    let linear = (Hdr, Exposure { ev100: -1.2_f32.log2() }, Tonemapping::None, DebandDither::Disabled, Msaa::Off);
    Ok(world
        .spawn((Camera3d::default(), RenderTarget::from(target.clone()), projection, transform, filter, linear))
        .id())
}

/// Renders one frame, and waits for its pixels.
fn read_frame(app: &mut App, target: &Handle<Image>, size: UVec2) -> Result<Vec<f32>> {
    let (sender, receiver) = mpsc::channel();
    let send = move |event: On<ReadbackComplete>| _ = sender.send(event.data.clone());
    let request = app.world_mut().spawn(Readback::texture(target.clone())).observe(send).id();
    for _ in 0..100 {
        update(app)?;
        if let Ok(bytes) = receiver.try_recv() {
            app.world_mut().despawn(request);
            // Rows are padded.
            let rows = bytes.chunks(bytes.len() / size.y as usize).map(|row| &row[..16 * size.x as usize]);
            return Ok(rows.flat_map(|row| row.as_chunks().0).map(|&value| f32::from_le_bytes(value)).collect());
        }
    }
    Err("the GPU returned no image".into())
}

fn save(path: &str, size: UVec2, pixels: &[f32]) -> Result {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}, 4), }}", size.y, size.x);
    let mut bytes = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    bytes.extend(pixels.iter().flat_map(|value| value.to_le_bytes()));
    Ok(std::fs::write(path, bytes)?)
}

/// Null keeps Bevy's default.
fn set(field: &mut f32, value: &Value) {
    *field = value.as_f64().map_or(*field, |value| value as f32);
}

fn number(value: &Value) -> Result<f32> {
    Ok(from_value(value.clone())?)
}

fn vector(value: &Value) -> Result<Vec3> {
    Ok(Vec3::from_array(from_value(value.clone())?))
}
