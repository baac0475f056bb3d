// Renders a shadowref capture job in Unity 6 with URP. Untried: it has not been compiled or run in Unity.
//
// Put it in Assets/Editor of a project in linear colour space, with the packages com.unity.cloud.gltfast and
// com.unity.nuget.newtonsoft-json. With the job's path in SHADOWREF_JOB, and without -nographics:
//
//     Unity -batchmode -projectPath PROJECT -executeMethod ShadowrefCapture.Run -logFile -

using System;
using System.IO;
using System.Linq;
using Newtonsoft.Json.Linq;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.Rendering.Universal;
using Object = UnityEngine.Object;

public static class ShadowrefCapture
{
    const string ScenePath = "Assets/ShadowrefScene.glb";

    public static void Run()
    {
        var pipeline = QualitySettings.renderPipeline;
        var status = 0;
        try
        {
            Capture(JObject.Parse(File.ReadAllText(Environment.GetEnvironmentVariable("SHADOWREF_JOB"))));
        }
        catch (Exception error)
        {
            Console.Error.WriteLine(error);
            status = 1;
        }
        QualitySettings.renderPipeline = pipeline;
        AssetDatabase.DeleteAsset(ScenePath);
        EditorApplication.Exit(status);
    }

    static void Capture(JObject job)
    {
        ShaderUtil.allowAsyncCompilation = false;
        EditorSceneManager.NewScene(NewSceneSetup.EmptyScene);
        RenderSettings.skybox = null;
        RenderSettings.ambientMode = AmbientMode.Flat;
        RenderSettings.ambientLight = Color.black;
        RenderSettings.reflectionIntensity = 0;

        AddMeshes((string)job["scene"]);
        // To score the project's own shadow settings, remove this line.
        QualitySettings.renderPipeline = CopyPipeline(job["options"]);
        var lights = job["lights"].Select(light => AddLight(light, job["options"])).ToList();
        var camera = AddCamera(job["camera"], (float)job["width"] / (float)job["height"]);
        File.WriteAllBytes((string)job["shadowed"], Render(camera, job));
        lights.ForEach(light => light.shadows = LightShadows.None);
        File.WriteAllBytes((string)job["unshadowed"], Render(camera, job));
    }

    static void AddMeshes(string path)
    {
        File.Copy(path, ScenePath, true);
        AssetDatabase.ImportAsset(ScenePath, ImportAssetOptions.ForceSynchronousImport);
        var prefab = AssetDatabase.LoadAssetAtPath<GameObject>(ScenePath);
        if (prefab == null) throw new IOException($"glTFast did not import {path}");
        foreach (var renderer in Object.Instantiate(prefab).GetComponentsInChildren<Renderer>())
        {
            var casts = renderer.GetComponentsInParent<Transform>().Any(node => node.name.StartsWith("caster_"));
            renderer.shadowCastingMode = casts ? ShadowCastingMode.ShadowsOnly : ShadowCastingMode.Off;
        }
    }

    static RenderPipelineAsset CopyPipeline(JToken options)
    {
        var asset = Object.Instantiate((UniversalRenderPipelineAsset)GraphicsSettings.currentRenderPipeline);
        var cascades = (int)options["cascades"];
        asset.msaaSampleCount = 1;
        asset.renderScale = 1;
        asset.shadowCascadeCount = cascades;
        asset.mainLightShadowmapResolution = (int)options["resolution"] * Math.Min(cascades, 2);
        asset.shadowDistance = (float?)options["distance"] ?? asset.shadowDistance;
        asset.shadowDepthBias = (float?)options["bias"] ?? asset.shadowDepthBias;
        asset.shadowNormalBias = (float?)options["normal_offset"] ?? asset.shadowNormalBias;

        // Some of these have no public setter.
        var fields = new SerializedObject(asset);
        float Split(int i) => (float)options["splits"][i];
        if (cascades == 2) fields.FindProperty("m_Cascade2Split").floatValue = Split(0);
        if (cascades == 3) fields.FindProperty("m_Cascade3Split").vector2Value = new(Split(0), Split(1));
        if (cascades == 4) fields.FindProperty("m_Cascade4Split").vector3Value = new(Split(0), Split(1), Split(2));
        fields.FindProperty("m_AdditionalLightShadowsSupported").boolValue = true;
        fields.FindProperty("m_AdditionalLightsShadowResolutionTierHigh").intValue = (int)options["lamp_resolution"];
        fields.FindProperty("m_SoftShadowsSupported").boolValue = (string)options["filter"] != "hard";
        fields.FindProperty("m_SoftShadowQuality").intValue = (int)options["kernel"] / 2; // Low, Medium or High.
        fields.ApplyModifiedPropertiesWithoutUndo();
        return asset;
    }

    static Light AddLight(JToken source, JToken options)
    {
        var light = new GameObject("light").AddComponent<Light>();
        var rotation = Quaternion.LookRotation(Vector(source["direction"]));
        light.transform.SetPositionAndRotation(Vector(source["position"]), rotation);
        var type = (string)source["type"];
        light.type = type == "sun" ? LightType.Directional : type == "spot" ? LightType.Spot : LightType.Point;
        light.color = new Color((float)source["color"][0], (float)source["color"][1], (float)source["color"][2]).gamma;
        light.intensity = (float)source["intensity"] / Mathf.PI; // URP's diffuse term does not divide by pi.
        light.range = (float?)source["range"] ?? light.range;
        light.shadows = (bool)source["cast_shadows"] ? LightShadows.Soft : LightShadows.None;
        if (type == "spot")
        {
            light.spotAngle = 2 * (float)source["outer_angle"];
            light.innerSpotAngle = 2 * (float)source["inner_angle"];
        }
        var pipeline = UniversalRenderPipeline.asset;
        light.GetUniversalAdditionalLightData().usePipelineSettings = type == "sun";
        light.shadowBias = (float?)options["lamp_bias"] ?? pipeline.shadowDepthBias;
        light.shadowNormalBias = (float?)options["lamp_normal_offset"] ?? pipeline.shadowNormalBias;
        return light;
    }

    static Camera AddCamera(JToken view, float aspect)
    {
        var camera = new GameObject("camera").AddComponent<Camera>();
        var rotation = Quaternion.LookRotation(Vector(view["forward"]), Vector(view["up"]));
        camera.transform.SetPositionAndRotation(Vector(view["position"]), rotation);
        camera.clearFlags = CameraClearFlags.SolidColor;
        camera.backgroundColor = Color.black;
        camera.aspect = aspect;
        camera.nearClipPlane = (float)view["near"];
        camera.farClipPlane = (float)view["far"];
        camera.orthographic = (float?)view["ortho_height"] != null;
        if (camera.orthographic) camera.orthographicSize = (float)view["ortho_height"] / 2;
        else camera.fieldOfView = (float)view["fov"];
        return camera;
    }

    // Returns the mean of the jittered frames as an EXR file.
    static byte[] Render(Camera camera, JObject job)
    {
        int width = (int)job["width"], height = (int)job["height"];
        var target = new RenderTexture(width, height, 24, RenderTextureFormat.ARGBFloat);
        var request = new RenderPipeline.StandardRequest { destination = target };
        var image = new Texture2D(width, height, TextureFormat.RGBAFloat, false, true);
        var mean = new Color[width * height];
        var weight = 1f / job["jitter"].Count();
        RenderPipeline.SubmitRenderRequest(camera, request); // The first frame may lack its materials.
        foreach (var offset in job["jitter"])
        {
            camera.ResetProjectionMatrix();
            var shift = new Vector3(-2 * (float)offset[0] / width, 2 * (float)offset[1] / height, 0);
            camera.projectionMatrix = Matrix4x4.Translate(shift) * camera.projectionMatrix;
            RenderPipeline.SubmitRenderRequest(camera, request);
            RenderTexture.active = target;
            image.ReadPixels(new Rect(0, 0, width, height), 0, 0);
            var frame = image.GetPixels();
            for (var i = 0; i < mean.Length; i++) mean[i] += frame[i] * weight;
        }
        image.SetPixels(mean);
        return image.EncodeToEXR(Texture2D.EXRFlags.OutputAsFloat);
    }

    // glTFast mirrors X, since Unity is left-handed.
    static Vector3 Vector(JToken v) => new(-(float)v[0], (float)v[1], (float)v[2]);
}
