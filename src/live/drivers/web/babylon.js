// Babylon.js.

export const supersamples = true;

export async function setUp({ scene: url, width, height, camera: view, lights, options }) {
  await loadScript("babylonjs/babylon.js");
  await loadScript("babylonjs-loaders/babylonjs.loaders.js");
  const { Camera, Constants, Engine, FreeCamera, RenderTargetTexture, Scene } = BABYLON;
  const engine = new Engine(Object.assign(document.createElement("canvas"), { width, height }));
  engine.setSize(width, height);
  const scene = Object.assign(new Scene(engine), { useRightHandedSystem: true });
  scene.clearColor.set(0, 0, 0, 1);
  // Materials then write linear light.
  scene.imageProcessingConfiguration.applyByPostProcess = true;

  const camera = new FreeCamera("camera", vector(view.position), scene);
  const [top, right] = [view.ortho_height / 2, (view.ortho_height / 2) * (width / height)];
  Object.assign(camera, { minZ: view.near, maxZ: view.far, fov: (view.fov * Math.PI) / 180 });
  if (!view.fov) {
    const box = { orthoTop: top, orthoBottom: -top, orthoRight: right, orthoLeft: -right };
    Object.assign(camera, { mode: Camera.ORTHOGRAPHIC_CAMERA, ...box });
  }
  const lookAt = BABYLON.Matrix.LookAtRH(camera.position, camera.position.add(vector(view.forward)), vector(view.up));
  camera._getViewMatrix = () => lookAt;

  await BABYLON.AppendSceneAsync(url, scene, { pluginOptions: { gltf: { dontUseTransmissionHelper: true } } });
  const named = (prefix) => scene.meshes.filter((mesh) => mesh.name.startsWith(prefix));
  const receivers = named("receiver");
  for (const mesh of receivers) {
    (mesh.sourceMesh ?? mesh).receiveShadows = true;
    mesh.material.maxSimultaneousLights = lights.length;
  }
  // The shadow generator has its own list, so this hides casters only from the camera.
  const casters = named("caster").map((mesh) => Object.assign(mesh, { layerMask: 0 }));
  const generators = lights.flatMap((source) => {
    const light = makeLight(source, options, scene);
    return source.cast_shadows ? [makeGenerator(light, source.type === "sun", casters, options)] : [];
  });

  const target = new RenderTargetTexture("capture", { width, height }, scene, { type: Constants.TEXTURETYPE_FLOAT });
  camera.outputRenderTarget = target;
  return async (shadowed) => {
    generators.forEach((generator) => generator.setDarkness(shadowed ? 0 : 1));
    await scene.whenReadyAsync(true);
    scene.render();
    return target.readPixels();
  };
}

const vector = (numbers) => BABYLON.Vector3.FromArray(numbers);

function makeLight(source, options, scene) {
  const [position, direction] = [vector(source.position), vector(source.direction)];
  const angle = (halfDegrees) => (halfDegrees * Math.PI) / 90;
  const light = {
    sun: () => new BABYLON.DirectionalLight("sun", direction, scene),
    spot: () => new BABYLON.SpotLight("spot", position, direction, angle(source.outer_angle), 1, scene),
    point: () => new BABYLON.PointLight("point", position, scene),
  }[source.type]();
  return Object.assign(light, {
    position,
    intensity: source.intensity,
    diffuse: BABYLON.Color3.FromArray(source.color),
    specular: BABYLON.Color3.Black(),
    falloffType: BABYLON.Light.FALLOFF_GLTF,
    innerAngle: angle(source.inner_angle),
    range: source.range ?? Number.MAX_VALUE,
    shadowFrustumSize: options.extent ?? 0,
  });
}

function makeGenerator(light, isSun, casters, options) {
  const { CascadedShadowGenerator, ShadowGenerator } = BABYLON;
  const isCascaded = isSun && options.cascades > 1;
  const Generator = isCascaded ? CascadedShadowGenerator : ShadowGenerator;
  const generator = new Generator(isSun ? options.resolution : options.lamp_resolution, light);
  if (isCascaded) {
    generator.numCascades = options.cascades;
    generator.shadowMaxZ = options.distance ?? generator.shadowMaxZ;
    generator.stabilizeCascades = options.snap;
  }
  generator.filter = options.filter === "hard" ? ShadowGenerator.FILTER_NONE : ShadowGenerator.FILTER_PCF;
  generator.filteringQuality = options.kernel === 3 ? ShadowGenerator.QUALITY_MEDIUM : ShadowGenerator.QUALITY_HIGH;
  generator.bias = (isSun ? options.bias : options.lamp_bias) ?? generator.bias;
  generator.normalBias = (isSun ? options.normal_offset : options.lamp_normal_offset) ?? generator.normalBias;
  generator.transparencyShadow = generator.enableSoftTransparentShadow = options.blended === "dither";
  casters.forEach((mesh) => generator.addShadowCaster(mesh, false));
  return generator;
}
