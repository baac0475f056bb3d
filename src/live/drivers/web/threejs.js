// three.js, by its WebGL or its WebGPU renderer.

import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export async function setUp({ scene: url, width, height, camera: view, lights, options }) {
  const isWebGpu = options.preset === "threejs-webgpu";
  const THREE = await import(isWebGpu ? "three/webgpu" : "three");
  const renderer = isWebGpu ? await new THREE.WebGPURenderer().init() : new THREE.WebGLRenderer();
  if (isWebGpu && !renderer.backend.isWebGPUBackend) throw new Error("this browser has no WebGPU");
  renderer.shadowMap.enabled = true;
  renderer.shadowMap.type = options.filter === "hard" ? THREE.BasicShadowMap : THREE.PCFShadowMap;
  renderer.shadowMap.transmitted = [options.blended, options.glass].includes("colored");

  const scene = new THREE.Scene().add((await new GLTFLoader().loadAsync(url)).scene);
  scene.traverse((mesh) => {
    mesh.castShadow = mesh.name.startsWith("caster");
    mesh.receiveShadow = !mesh.castShadow;
    if (!mesh.castShadow) return;
    const { material } = mesh;
    const method = material.transmission > 0 ? options.glass : material.transparent && options.blended;
    if (method === "colored" && !material.alphaTest) tintShadow(THREE.TSL, material);
    if (isWebGpu && material.alphaTest && material.map) maskShadow(THREE.TSL, material);
    // The shadow pass has its own material, so this hides the caster only from the camera.
    Object.assign(material, { colorWrite: false, depthWrite: false, transmission: 0 });
  });

  const shadows = lights.map((source) => {
    const light = makeLight(THREE, source, options);
    scene.add(light, ...(light.target ? [light.target] : []));
    return light.shadow;
  });

  const [aspect, half] = [width / height, view.ortho_height / 2];
  const camera = view.fov
    ? new THREE.PerspectiveCamera(view.fov, aspect, view.near, view.far)
    : new THREE.OrthographicCamera(-half * aspect, half * aspect, half, -half, view.near, view.far);
  camera.position.set(...view.position);
  camera.up.set(...view.up);
  camera.lookAt(new THREE.Vector3(...view.forward).add(camera.position));

  // A render target gets linear light, with no tone mapping.
  const target = new (THREE.WebGLRenderTarget ?? THREE.RenderTarget)(width, height, { type: THREE.FloatType });
  renderer.setRenderTarget(target);
  return async (shadowed, [x, y]) => {
    shadows.forEach((shadow) => (shadow.intensity = Number(shadowed)));
    camera.setViewOffset(width, height, x, y, width, height);
    renderer.render(scene, camera);
    const pixels = new Float32Array(4 * width * height);
    if (!isWebGpu) return renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels), pixels;
    // WebGPU's rows come top first, and are padded to 256 bytes.
    const rows = await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height);
    const stride = 64 * Math.ceil(width / 16);
    for (let row = 0; row < height; row++) {
      pixels.set(rows.subarray(row * stride, row * stride + 4 * width), 4 * width * (height - 1 - row));
    }
    await new Promise(requestAnimationFrame);
    return pixels;
  };
}

function makeLight(THREE, source, options) {
  const Light = { sun: THREE.DirectionalLight, spot: THREE.SpotLight, point: THREE.PointLight }[source.type];
  const light = new Light(new THREE.Color(...source.color), source.intensity);
  const [shadow, isSun] = [light.shadow, source.type === "sun"];
  light.position.set(...source.position);
  light.target?.position.set(...source.direction).add(light.position);
  light.castShadow = source.cast_shadows;
  shadow.mapSize.setScalar(isSun ? options.resolution : options.lamp_resolution);
  shadow.radius = (options.kernel - 1) / 2;
  shadow.bias = (isSun ? options.bias : options.lamp_bias) ?? shadow.bias;
  shadow.normalBias = (isSun ? options.normal_offset : options.lamp_normal_offset) ?? shadow.normalBias;
  if (isSun) {
    const half = options.extent / 2;
    Object.assign(shadow.camera, { left: -half, right: half, bottom: -half, top: half });
  } else {
    light.distance = source.range ?? 0;
    light.angle = (source.outer_angle * Math.PI) / 180;
    light.penumbra = 1 - source.inner_angle / source.outer_angle;
  }
  return light;
}

/** A coloured shadow is only as strong as its caster's alpha, so the alpha test becomes a mask. */
function maskShadow({ texture }, material) {
  material.maskShadowNode = texture(material.map).a.mul(material.opacity).greaterThanEqual(material.alphaTest);
  material.alphaTest = 0;
}

/** The shadow takes the colour (1 − alpha) + alpha × transmission × tint. */
function tintShadow({ texture, vec3, vec4 }, material) {
  const texel = material.map ? texture(material.map) : vec4(1);
  const alpha = material.transparent ? texel.a.mul(material.opacity) : vec4(1).a;
  const passed = texel.rgb.mul(vec3(...material.color)).mul(material.transmission ?? 0);
  material.castShadowNode = vec4(passed.mul(alpha).add(alpha.oneMinus()), 1);
  material.transparent = false;
}
