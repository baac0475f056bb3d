// What Unity's shader libraries put into a struct of varyings. It is read before every program.

#pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
#pragma multi_compile _ _ADDITIONAL_LIGHTS_VERTEX _ADDITIONAL_LIGHTS
#pragma multi_compile _ FOG_LINEAR FOG_EXP FOG_EXP2
#pragma multi_compile _ DIRECTIONAL DIRECTIONAL_COOKIE POINT POINT_COOKIE SPOT
#pragma multi_compile _ SHADOWS_SCREEN SHADOWS_DEPTH SHADOWS_CUBE
#pragma multi_compile _ INSTANCING_ON PROCEDURAL_INSTANCING_ON DOTS_INSTANCING_ON

#define SHADER_TARGET 25
#define UNITY_VERSION 60000000
#define FRONT_FACE_TYPE bool
#define FRONT_FACE_SEMANTIC SV_IsFrontFace
#define SV_POSITION_QUALIFIERS
#define UNITY_POSITION(name) float4 name : SV_POSITION
#define UNITY_VPOS_TYPE float4
#define INSTANCEID_SEMANTIC SV_InstanceID
#define VERTEXID_SEMANTIC SV_VertexID

// Instancing and stereo

// These APIs give the fragment stage no instance ID, so Unity's cross-compiler passes it as a flat varying.
#if defined(SHADER_API_GLES3) || defined(SHADER_API_GLCORE) || defined(SHADER_API_METAL) || \
    defined(SHADER_API_VULKAN) || defined(SHADER_API_WEBGPU) || defined(SHADER_API_SWITCH) || defined(SHADER_API_MOBILE)
#pragma shadowref_instance_id_is_varying
#endif

// OpenGL ES 2 and Direct3D's feature level 9 cannot draw instances.
#if !defined(SHADER_API_GLES) && !defined(SHADER_API_D3D11_9X)
#ifdef INSTANCING_ON
#define UNITY_INSTANCING_ENABLED 1
#endif
#ifdef PROCEDURAL_INSTANCING_ON
#define UNITY_PROCEDURAL_INSTANCING_ENABLED 1
#endif
#ifdef DOTS_INSTANCING_ON
#define UNITY_DOTS_INSTANCING_ENABLED 1
#endif
#endif
#ifdef STEREO_INSTANCING_ON
#define UNITY_STEREO_INSTANCING_ENABLED 1
#endif
#ifdef STEREO_MULTIVIEW_ON
#define UNITY_STEREO_MULTIVIEW_ENABLED 1
#endif

#if defined(UNITY_INSTANCING_ENABLED) || defined(UNITY_PROCEDURAL_INSTANCING_ENABLED) || \
    defined(UNITY_DOTS_INSTANCING_ENABLED) || defined(UNITY_STEREO_INSTANCING_ENABLED)
#define UNITY_ANY_INSTANCING_ENABLED 1
#define DEFAULT_UNITY_VERTEX_INPUT_INSTANCE_ID uint instanceID : SV_InstanceID;
#else
#define UNITY_ANY_INSTANCING_ENABLED 0
#define DEFAULT_UNITY_VERTEX_INPUT_INSTANCE_ID
#endif

// The pipelines name the eye's fields differently, and the generated code has to use those names.
#if SHADOWREF_BUILT_IN_PIPELINE
#define SHADOWREF_EYE stereoTargetEyeIndex
#define SHADOWREF_LAYER stereoTargetEyeIndex
#define SHADOWREF_GL_LAYER stereoTargetEyeIndexSV
#else
#define SHADOWREF_EYE stereoTargetEyeIndexAsBlendIdx0
#define SHADOWREF_LAYER stereoTargetEyeIndexAsRTArrayIdx
#define SHADOWREF_GL_LAYER stereoTargetEyeIndexAsRTArrayIdx
#endif

#if defined(UNITY_STEREO_INSTANCING_ENABLED)
#define DEFAULT_UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX uint stereoTargetEyeIndex : BLENDINDICES0;
#if defined(SHADER_API_GLES3) || defined(SHADER_API_GLCORE)
#define DEFAULT_UNITY_VERTEX_OUTPUT_STEREO \
    uint SHADOWREF_GL_LAYER : SV_RenderTargetArrayIndex; uint SHADOWREF_EYE : BLENDINDICES0;
#else
#define DEFAULT_UNITY_VERTEX_OUTPUT_STEREO uint SHADOWREF_LAYER : SV_RenderTargetArrayIndex;
#endif
#elif defined(UNITY_STEREO_MULTIVIEW_ENABLED)
#define DEFAULT_UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX float stereoTargetEyeIndex : BLENDWEIGHT0;
#define DEFAULT_UNITY_VERTEX_OUTPUT_STEREO float SHADOWREF_EYE : BLENDWEIGHT0;
#else
#define DEFAULT_UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX
#define DEFAULT_UNITY_VERTEX_OUTPUT_STEREO
#endif

// Each of these yields its own name first, so that the packed struct can keep it.
#define UNITY_VERTEX_INPUT_INSTANCE_ID UNITY_VERTEX_INPUT_INSTANCE_ID DEFAULT_UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_VERTEX_OUTPUT_STEREO UNITY_VERTEX_OUTPUT_STEREO DEFAULT_UNITY_VERTEX_OUTPUT_STEREO
#define UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX \
    UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX DEFAULT_UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX

// The name in Unity 5.4.
#define UNITY_INSTANCE_ID UNITY_VERTEX_INPUT_INSTANCE_ID

// URP

#define REQUIRES_WORLD_SPACE_POS_INTERPOLATOR

#if !defined(_RECEIVE_SHADOWS_OFF) && \
    (defined(_MAIN_LIGHT_SHADOWS) || (defined(_MAIN_LIGHT_SHADOWS_SCREEN) && !defined(_SURFACE_TYPE_TRANSPARENT)))
#define REQUIRES_VERTEX_SHADOW_COORD_INTERPOLATOR
#endif

#ifdef LIGHTMAP_ON
#define DECLARE_LIGHTMAP_OR_SH(lightmap, harmonics, n) float2 lightmap : TEXCOORD##n
#else
#define DECLARE_LIGHTMAP_OR_SH(lightmap, harmonics, n) half3 harmonics : TEXCOORD##n
#endif

// The built-in pipeline

// In a surface shader's `Input`, it stands for values that the generated struct carries anyway.
#define INTERNAL_DATA

#define unityShadowCoord float
#define unityShadowCoord2 float2
#define unityShadowCoord3 float3
#define unityShadowCoord4 float4

#define UNITY_FOG_COORDS_PACKED(n, type) type fogCoord : TEXCOORD##n;
#if defined(FOG_LINEAR) || defined(FOG_EXP) || defined(FOG_EXP2)
#define UNITY_FOG_COORDS(n) float1 fogCoord : TEXCOORD##n;
#else
#define UNITY_FOG_COORDS(n)
#endif

#if defined(SHADOWS_CUBE)
#define SHADOW_COORDS(n) float3 _ShadowCoord : TEXCOORD##n;
#elif defined(SHADOWS_SCREEN) || (defined(SHADOWS_DEPTH) && defined(SPOT))
#define SHADOW_COORDS(n) float4 _ShadowCoord : TEXCOORD##n;
#else
#define SHADOW_COORDS(n)
#endif

#if defined(POINT) || defined(POINT_COOKIE)
#define DECLARE_LIGHT_COORDS(n) float3 _LightCoord : TEXCOORD##n;
#elif defined(SPOT)
#define DECLARE_LIGHT_COORDS(n) float4 _LightCoord : TEXCOORD##n;
#elif defined(DIRECTIONAL_COOKIE)
#define DECLARE_LIGHT_COORDS(n) float2 _LightCoord : TEXCOORD##n;
#else
#define DECLARE_LIGHT_COORDS(n)
#endif

#define UNITY_SHADOW_COORDS(n) float4 _ShadowCoord : TEXCOORD##n;
#define LIGHTING_COORDS(light, shadow) DECLARE_LIGHT_COORDS(light) SHADOW_COORDS(shadow)
#define UNITY_LIGHTING_COORDS(light, shadow) DECLARE_LIGHT_COORDS(light) UNITY_SHADOW_COORDS(shadow)

#if defined(SHADOWS_CUBE) && !defined(SHADOWS_CUBE_IN_DEPTH_TEX)
#define V2F_SHADOW_CASTER_NOPOS float3 vec : TEXCOORD0;
#else
#define V2F_SHADOW_CASTER_NOPOS
#endif
#define V2F_SHADOW_CASTER V2F_SHADOW_CASTER_NOPOS UNITY_POSITION(pos)
