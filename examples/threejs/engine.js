// The part that runs in the browser. Put your own renderer settings here to score them.

import * as THREE from "three";
import { EXRExporter } from "three/addons/exporters/EXRExporter.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** EXR files, as data URLs, of the exported scene with shadows on, with shadows off and with the lights off. */
export async function capture(url, { ambient, bias }) {
  const { scene, cameras } = await new GLTFLoader().loadAsync(url);
  const [camera] = cameras;
  const lights = [];
  scene.traverse((node) => {
    if (node.isMesh) prepare(node);
    if (node.isLight) lights.push(node);
  });
  for (const light of lights) {
    light.castShadow = true;
    light.shadow.bias = bias;
  }
  scene.add(new THREE.AmbientLight(0xffffff, ambient));

  const renderer = new THREE.WebGLRenderer();
  renderer.shadowMap.enabled = true;
  // A render target gets linear light, with no tone mapping and no clipping.
  const [width, height] = camera.userData.shadowref.size;
  const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.FloatType, samples: 4 });
  const shoot = async () => {
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    return dataUrl(await new EXRExporter().parse(renderer, target, { type: THREE.FloatType }));
  };

  const shadowed = await shoot();
  lights.forEach((light) => (light.shadow.intensity = 0));
  const unshadowed = await shoot();
  lights.forEach((light) => (light.intensity = 0));
  const unlit = await shoot();
  renderer.dispose();
  return { shadowed, unshadowed, unlit };
}

/** Shadows are scored on what lies behind glass and thin veils, so those cast but are not drawn. */
function prepare(mesh) {
  const { cast_shadows = true, camera_visible = true } = mesh.userData.shadowref ?? {};
  const { transmission, transparent, opacity } = mesh.material;
  mesh.castShadow = cast_shadows;
  mesh.receiveShadow = true;
  if (!camera_visible || transmission > 0 || (transparent && opacity < 0.5)) {
    mesh.material = Object.assign(mesh.material.clone(), { colorWrite: false, depthWrite: false });
  }
}

function dataUrl(bytes) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(new Blob([bytes]));
  });
}
