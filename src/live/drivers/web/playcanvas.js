// PlayCanvas, with its default clustered lighting.

import * as pc from "playcanvas";

export const supersamples = true;

export async function setUp({ scene: url, width, height, camera: view, lights, options }) {
  const app = new pc.Application(document.createElement("canvas"));
  const shadowType = pc[`SHADOW_PCF${options.filter === "hard" ? 1 : options.kernel}_32F`];
  Object.assign(app.scene.lighting, { shadowType, shadowAtlasResolution: options.lamp_resolution });
  app.scene.ambientLight = pc.Color.BLACK;
  // Its lamps fall off as 16 / (distance² + 1), which would weigh them wrongly against each other.
  const falloff = pc.ShaderChunks.get(app.graphicsDevice, pc.SHADERLANGUAGE_GLSL);
  falloff.set("falloffInvSquaredPS", falloff.get("falloffInvSquaredPS").replace("(sqrDist + 1.0)", "(16.0 * sqrDist)"));

  const asset = await new Promise((resolve, reject) =>
    app.assets.loadFromUrl(url, "container", (error, loaded) => (error ? reject(error) : resolve(loaded))),
  );
  const model = asset.resource.instantiateRenderEntity();
  app.root.addChild(model);
  for (const render of model.findComponents("render")) {
    render.castShadows = render.entity.name.startsWith("caster");
    for (const { material } of render.castShadows ? render.meshInstances : []) {
      // The shadow pass sets its own blend and depth state, so this hides the caster only from the camera.
      const unseen = { redWrite: false, greenWrite: false, blueWrite: false, depthWrite: false };
      Object.assign(material, { ...unseen, useDynamicRefraction: false, refraction: 0 }).update();
    }
  }

  const format = pc.PIXELFORMAT_RGBA32F;
  const colorBuffer = new pc.Texture(app.graphicsDevice, { width, height, format, mipmaps: false });
  const renderTarget = new pc.RenderTarget({ colorBuffer });
  place(app, view.position, view.forward, view.up).addComponent("camera", {
    renderTarget,
    projection: view.fov ? pc.PROJECTION_PERSPECTIVE : pc.PROJECTION_ORTHOGRAPHIC,
    fov: view.fov ?? 45,
    orthoHeight: view.ortho_height / 2,
    nearClip: view.near,
    farClip: view.far,
    clearColor: pc.Color.BLACK,
    toneMapping: pc.TONEMAP_NONE,
    gammaCorrection: pc.GAMMA_NONE,
  });

  const components = lights.map((source) => addLight(app, source, shadowType, options));
  return async (shadowed) => {
    components.forEach((light) => (light.shadowIntensity = Number(shadowed)));
    // The first frame only allocates the shadow atlas.
    for (let frame = 0; frame < 2; frame++) {
      app.update(0);
      app.render();
    }
    return colorBuffer.read(0, 0, width, height, { renderTarget, immediate: true });
  };
}

function place(app, position, forward, up) {
  const entity = new pc.Entity();
  app.root.addChild(entity);
  entity.setPosition(...position);
  entity.lookAt(new pc.Vec3(forward).add(entity.getPosition()), new pc.Vec3(up));
  return entity;
}

function addLight(app, source, shadowType, options) {
  const [isSun, intensity] = [source.type === "sun", source.intensity / Math.PI];
  const up = Math.abs(source.direction[1]) < 0.9999 ? [0, 1, 0] : [0, 0, -1];
  const entity = place(app, source.position, source.direction, up);
  // A light shines along its −Y.
  entity.rotateLocal(90, 0, 0);
  const light = entity.addComponent("light", {
    type: { sun: "directional", spot: "spot", point: "omni" }[source.type],
    color: new pc.Color(...source.color).gamma(),
    // An intensity under 1 is taken as gamma-encoded.
    intensity: intensity < 1 ? intensity ** (1 / 2.2) : intensity,
    falloffMode: pc.LIGHTFALLOFF_INVERSESQUARED,
    range: source.range ?? 0,
    innerConeAngle: source.inner_angle,
    outerConeAngle: source.outer_angle,
    affectSpecularity: false,
    castShadows: source.cast_shadows,
    shadowType,
    shadowResolution: options.resolution,
    shadowDistance: options.distance,
    numCascades: isSun ? options.cascades : 1,
  });
  light.shadowBias = (isSun ? options.bias : options.lamp_bias) ?? light.shadowBias;
  light.normalOffsetBias = (isSun ? options.normal_offset : options.lamp_normal_offset) ?? light.normalOffsetBias;
  return light;
}
