// What Unity's shader libraries put into a struct of varyings. It is read before every program.

#pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
#pragma multi_compile _ _ADDITIONAL_LIGHTS_VERTEX _ADDITIONAL_LIGHTS
#pragma multi_compile _ FOG_LINEAR FOG_EXP FOG_EXP2
#pragma multi_compile _ DIRECTIONAL DIRECTIONAL_COOKIE POINT POINT_COOKIE SPOT
#pragma multi_compile _ SHADOWS_SCREEN SHADOWS_DEPTH SHADOWS_CUBE

#define SHADER_TARGET 25
#define UNITY_VERSION 60000000
#define FRONT_FACE_TYPE bool
#define FRONT_FACE_SEMANTIC SV_IsFrontFace
#define SV_POSITION_QUALIFIERS
#define UNITY_POSITION(name) float4 name : SV_POSITION

#if defined(INSTANCING_ON) || defined(STEREO_INSTANCING_ON)
#define UNITY_VERTEX_INPUT_INSTANCE_ID UNITY_VERTEX_INPUT_INSTANCE_ID uint instanceID : SV_InstanceID;
#else
#define UNITY_VERTEX_INPUT_INSTANCE_ID UNITY_VERTEX_INPUT_INSTANCE_ID
#endif

#if defined(STEREO_INSTANCING_ON)
#define UNITY_STEREO_INSTANCING_ENABLED
#if defined(SHADER_API_GLES3) || defined(SHADER_API_GLCORE)
#define UNITY_VERTEX_OUTPUT_STEREO UNITY_VERTEX_OUTPUT_STEREO \
    uint stereoTargetEyeIndexAsRTArrayIdx : SV_RenderTargetArrayIndex; uint stereoTargetEyeIndexAsBlendIdx0 : BLENDINDICES0;
#else
#define UNITY_VERTEX_OUTPUT_STEREO UNITY_VERTEX_OUTPUT_STEREO uint stereoTargetEyeIndexAsRTArrayIdx : SV_RenderTargetArrayIndex;
#endif
#elif defined(STEREO_MULTIVIEW_ON)
#define UNITY_STEREO_MULTIVIEW_ENABLED
#define UNITY_VERTEX_OUTPUT_STEREO UNITY_VERTEX_OUTPUT_STEREO float stereoTargetEyeIndexAsBlendIdx0 : BLENDWEIGHT0;
#else
#define UNITY_VERTEX_OUTPUT_STEREO UNITY_VERTEX_OUTPUT_STEREO
#endif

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
