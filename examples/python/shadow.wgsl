// An alpha-tested shadow map with reversed depth, and one hardware comparison for each receiver.

// From the world to the map's clip space.
@group(0) @binding(0) var<uniform> to_clip: mat4x4f;

// The caster pass.

@group(1) @binding(0) var alpha_map: texture_2d<f32>;
@group(1) @binding(1) var alpha_sampler: sampler;

struct Caster {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    // The vertex's and the material's alpha, and the cutoff.
    @location(1) alpha: vec2f,
}

@vertex
fn place_caster(@location(0) position: vec3f, @location(1) uv: vec2f, @location(2) alpha: vec2f) -> Caster {
    return Caster(to_clip * vec4f(position, 1), uv, alpha);
}

@fragment
fn test_alpha(caster: Caster) {
    if textureSample(alpha_map, alpha_sampler, caster.uv).r * caster.alpha.x < caster.alpha.y {
        discard;
    }
}

// The lookup.

@group(1) @binding(2) var shadow_map: texture_depth_2d;
@group(1) @binding(3) var shadow_sampler: sampler_comparison;
// Each receiver's position. Its visibility is written to w.
@group(1) @binding(4) var<storage, read_write> receivers: array<vec4f>;

@compute @workgroup_size(256)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&receivers) {
        return;
    }
    let clip = to_clip * vec4f(receivers[id.x].xyz, 1);
    let ndc = clip.xyz / clip.w;
    receivers[id.x].w = textureSampleCompareLevel(shadow_map, shadow_sampler, ndc.xy * vec2f(0.5, -0.5) + 0.5, ndc.z);
}
