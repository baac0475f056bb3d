// Filament, by its WebAssembly build.

export const supersamples = true;

export async function setUp({ scene: url, width, height, camera: view, lights, options }) {
  if (lights.filter((light) => light.type === "sun").length > 1) throw new Error("Filament takes only one sun; remove the others");
  await loadScript("gl-matrix/gl-matrix-min.js");
  Object.assign(globalThis, globalThis.glMatrix);
  await loadScript("filament/filament.js");
  await new Promise((ready) => Filament.init([], ready));

  // This build cannot read a render target, so the canvas itself holds half floats.
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const gl = canvas.getContext("webgl2", { antialias: false, preserveDrawingBuffer: true });
  gl.getExtension("EXT_color_buffer_float");
  gl.drawingBufferStorage(gl.RGBA16F, width, height);
  const engine = Filament.Engine.create(canvas, { alpha: true });

  const asset = engine.createAssetLoader().createAsset(new Uint8Array(await (await fetch(url)).arrayBuffer()));
  await new Promise((loaded) => asset.loadResources(loaded));
  const [scene, renderables] = [engine.createScene(), engine.getRenderableManager()];
  for (const entity of asset.getRenderableEntities()) {
    const [instance, isCaster] = [renderables.getInstance(entity), asset.getName(entity).startsWith("caster")];
    renderables.setCastShadows(instance, isCaster);
    renderables.setReceiveShadows(instance, !isCaster);
    if (isCaster) {
      // The shadow pass sets its own write masks, so this hides the caster only from the camera.
      const material = renderables.getMaterialInstanceAt(instance, 0);
      material.setColorWrite(false);
      material.setDepthWrite(false);
    }
    scene.addEntity(entity);
  }

  const camera = engine.createCamera(Filament.EntityManager.get().create());
  const [top, right] = [view.ortho_height / 2, (view.ortho_height / 2) * (width / height)];
  if (view.fov) camera.setProjectionFov(view.fov, width / height, view.near, view.far, Filament.Camera$Fov.VERTICAL);
  else camera.setProjection(Filament.Camera$Projection.ORTHO, -right, right, -top, top, view.near, view.far);
  const target = view.position.map((start, axis) => start + view.forward[axis]);
  camera.lookAt(view.position, target, view.up);
  camera.setExposureDirect(1);

  const [renderer, swapChain, viewport] = [engine.createRenderer(), engine.createSwapChain(), engine.createView()];
  renderer.setClearOptions({ clearColor: [0, 0, 0, 1], clear: true });
  viewport.setCamera(camera);
  viewport.setScene(scene);
  viewport.setViewport([0, 0, width, height]);
  viewport.setPostProcessingEnabled(false);

  return async (shadowed) => {
    const entities = lights.map((source) => makeLight(engine, source, shadowed, options));
    entities.forEach((entity) => scene.addEntity(entity));
    renderer.render(swapChain, viewport);
    const pixels = new Float32Array(4 * width * height);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, pixels);
    entities.forEach((entity) => scene.remove(entity));
    await new Promise(requestAnimationFrame);
    return pixels;
  };
}

function makeLight(engine, source, shadowed, options) {
  const [entity, isSun] = [Filament.EntityManager.get().create(), source.type === "sun"];
  // A spot and a point take lumens.
  const [type, unit] = { sun: ["DIRECTIONAL", 1], spot: ["SPOT", Math.PI], point: ["POINT", 4 * Math.PI] }[source.type];
  const radians = (degrees) => (degrees * Math.PI) / 180;
  const builder = Filament.LightManager.Builder(Filament.LightManager$Type[type])
    .color(source.color)
    .intensity(source.intensity * unit)
    .position(source.position)
    .direction(source.direction)
    .falloff(source.range ?? 0)
    .spotLightCone(radians(source.inner_angle), radians(source.outer_angle))
    .castShadows(shadowed && source.cast_shadows);
  setShadowOptions(builder, isSun, options);
  builder.build(engine, entity);
  return entity;
}

/** The binding's own `shadowOptions` always throws, so this finds the builder's struct by its defaults and writes to it. */
function setShadowOptions(builder, isSun, options) {
  const { HEAPU8: bytes, HEAPU32: words, HEAPF32: floats } = Filament;
  const details = words[builder.$$.ptr / 4] / 4;
  const at = words.indexOf(1024, details);
  if (at > details + 64 || floats[at + 2] !== 0.125 || floats[at + 9] !== 100) {
    throw new Error("this version of Filament lays out its ShadowOptions differently");
  }
  words[at] = isSun ? options.resolution : options.lamp_resolution;
  bytes[4 * (at + 1)] = isSun ? options.cascades : 1;
  floats.set(options.splits ?? [], at + 2);
  floats[at + 5] = (isSun ? options.bias : options.lamp_bias) ?? floats[at + 5];
  floats[at + 6] = (isSun ? options.normal_offset : options.lamp_normal_offset) ?? floats[at + 6];
  floats[at + 7] = (isSun && options.distance) || 0;
  bytes[4 * (at + 10)] = options.snap;
}
