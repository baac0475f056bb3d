// Seven slots as written, and five when packed.
struct Varyings
{
    float4 positionCS  : SV_POSITION;
    float3 positionWS  : TEXCOORD0;
    float3 normalWS    : TEXCOORD1;
    float3 tangentWS   : TEXCOORD2;
    float3 bitangentWS : TEXCOORD3;
    float2 uv          : TEXCOORD4;
    float2 uv2         : TEXCOORD5;
    float4 color       : COLOR;
};
