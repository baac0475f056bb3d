# Renders a shadowref capture job in Godot 4's Forward+ renderer:
#     godot --path . --script capture.gd -- JOB.json
extends SceneTree

const PCF_QUALITY := {
	3: RenderingServer.SHADOW_QUALITY_SOFT_VERY_LOW,
	5: RenderingServer.SHADOW_QUALITY_SOFT_LOW,
	7: RenderingServer.SHADOW_QUALITY_SOFT_MEDIUM,
}
const SHADOW_MODE := {
	1: DirectionalLight3D.SHADOW_ORTHOGONAL,
	2: DirectionalLight3D.SHADOW_PARALLEL_2_SPLITS,
	4: DirectionalLight3D.SHADOW_PARALLEL_4_SPLITS,
}

var job: Dictionary
var options: Dictionary
var viewport := SubViewport.new()
var camera := Camera3D.new()


# A script error only ends its own function, so each step returns true when it has got through.
func _process(_delta: float) -> bool:
	root.add_child(viewport)
	viewport.add_child(camera)
	quit(0 if read_job() and set_up_viewport() and add_scene() and job.lights.all(add_light) and capture() else 1)
	return true


func read_job() -> bool:
	var arguments := OS.get_cmdline_user_args()
	var parsed = JSON.parse_string(FileAccess.get_file_as_string(arguments[0])) if arguments else null
	if parsed is not Dictionary:
		return fail("expected the path of a JSON job after --")
	job = parsed
	options = job.options
	return int(options.cascades) in SHADOW_MODE or fail("Godot has 1, 2 or 4 cascades")


func set_up_viewport() -> bool:
	if not RenderingServer.get_rendering_device():
		return fail("Forward+ did not start: it needs a display, and Vulkan, Direct3D 12 or Metal")
	viewport.size = Vector2i(job.width, job.height)
	viewport.use_hdr_2d = true  # Linear half floats.
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED

	var d16: bool = options.get("depth_format") != "d32f"
	RenderingServer.directional_shadow_atlas_set_size(options.resolution * min(options.cascades, 2), d16)
	viewport.positional_shadow_atlas_size = options.lamp_resolution * 4
	viewport.positional_shadow_atlas_16_bits = d16
	var quality = RenderingServer.SHADOW_QUALITY_HARD if options.filter == "hard" else PCF_QUALITY.get(int(options.kernel))
	if quality == null:
		return fail("Godot's kernel is 3, 5 or 7")
	RenderingServer.directional_soft_shadow_filter_set_quality(quality)
	RenderingServer.positional_soft_shadow_filter_set_quality(quality)
	return true


func add_scene() -> bool:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_file(job.scene, state) != OK:
		return fail("cannot import " + job.scene)
	# The editor's import makes mips, and the run-time import does not.
	for texture in state.get_images():
		var image := texture.get_image()
		image.generate_mipmaps()
		texture.set_image(image)
	var materials := state.get_materials()
	for i in materials.size():
		var material: BaseMaterial3D = materials[i]
		material.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
		material.specular_mode = BaseMaterial3D.SPECULAR_DISABLED
		var glass: bool = "KHR_materials_transmission" in state.json.materials[i].get("extensions", {})
		var blended := material.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS
		if blended and options["glass" if glass else "blended"] == "dither":
			material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_HASH
	var scene := document.generate_scene(state)
	viewport.add_child(scene)
	for mesh in scene.find_children("caster_*", "MeshInstance3D"):
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
	for mesh in scene.find_children("receiver_*", "MeshInstance3D"):
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return true


func add_light(source: Dictionary) -> bool:
	var light: Light3D = make_sun() if source.type == "sun" else make_lamp(source)
	var direction := vector(source.direction)
	var up := Vector3.FORWARD if abs(direction.y) > 0.999 else Vector3.UP
	# A point light's direction would only turn its paraboloids.
	light.basis = Basis() if source.type == "point" else Basis.looking_at(direction, up)
	light.position = vector(source.position)
	light.light_color = Color(source.color[0], source.color[1], source.color[2]).linear_to_srgb()
	light.light_energy = source.intensity / PI  # Godot multiplies it by pi.
	light.shadow_enabled = source.cast_shadows
	var prefix := "" if source.type == "sun" else "lamp_"
	override(light, "shadow_bias", options[prefix + "bias"])
	override(light, "shadow_normal_bias", options[prefix + "normal_offset"])
	if options.filter == "pcss":
		light.set_param(Light3D.PARAM_SIZE, source.angle if source.type == "sun" else source.radius)
	viewport.add_child(light)
	return true


func make_sun() -> Light3D:
	var sun := DirectionalLight3D.new()
	sun.directional_shadow_mode = SHADOW_MODE[int(options.cascades)]
	override(sun, "directional_shadow_max_distance", options.distance)
	for i in int(options.cascades) - 1:
		sun.set("directional_shadow_split_%d" % (i + 1), options.splits[i])
	return sun


func make_lamp(source: Dictionary) -> Light3D:
	var lamp: Light3D = SpotLight3D.new() if source.type == "spot" else OmniLight3D.new()
	lamp.set_param(Light3D.PARAM_ATTENUATION, 2)
	# Godot's glTF import gives this range to a light without one.
	lamp.set_param(Light3D.PARAM_RANGE, 4096 if source.range == null else source.range)
	if lamp is SpotLight3D:
		lamp.spot_angle = source.outer_angle
		# Godot has no inner cone, so match the angle at which glTF's falloff is one half.
		var inner := (1 - cos(deg_to_rad(source.inner_angle))) / (1 - cos(deg_to_rad(source.outer_angle)))
		lamp.spot_angle_attenuation = max(log(lerp(1.0, inner, sqrt(0.5))) / log(0.5), 0.001)
	return lamp


func capture() -> bool:
	if not save(job.shadowed, render()):
		return false
	for light in viewport.find_children("*", "Light3D", false, false):
		light.shadow_enabled = false
	return save(job.unshadowed, render())


func render() -> PackedColorArray:
	var mean := PackedColorArray()
	mean.resize(job.width * job.height)
	mean.fill(Color(0, 0, 0, 0))
	var weight: float = 1.0 / job.jitter.size()
	for offset in job.jitter:
		aim_camera(Vector2(offset[0], -offset[1]) / job.height)
		viewport.propagate_call("force_update_transform")
		RenderingServer.force_draw(false)
		var image := viewport.get_texture().get_image()
		image.convert(Image.FORMAT_RGBAF)
		var frame := image.get_data().to_color_array()
		for i in mean.size():
			mean[i] += frame[i] * weight
	return mean


# `shift` is a fraction of the image's height, rightwards and upwards.
func aim_camera(shift: Vector2) -> void:
	var view: Dictionary = job.camera
	camera.transform = Transform3D(Basis.looking_at(vector(view.forward), vector(view.up)), vector(view.position))
	if view.get("ortho_height"):
		camera.set_orthogonal(view.ortho_height, view.near, view.far)
		camera.translate_object_local(Vector3(shift.x, shift.y, 0) * view.ortho_height)
	else:
		var height: float = 2 * view.near * tan(deg_to_rad(view.fov) / 2)
		camera.set_frustum(height, shift * height, view.near, view.far)


func save(path: String, pixels: PackedColorArray) -> bool:
	var file := FileAccess.open(path, FileAccess.WRITE)
	if not file or pixels.is_empty():
		return fail("cannot write " + path)
	var header := "{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d, 4), }" % [job.height, job.width]
	file.store_buffer(PackedByteArray([0x93]) + "NUMPY".to_ascii_buffer() + PackedByteArray([1, 0, 118, 0]))
	file.store_line(header.rpad(117))
	return file.store_buffer(pixels.to_byte_array())


func override(light: Light3D, property: String, value: Variant) -> void:
	if value != null:
		light.set(property, value)


func vector(v: Array) -> Vector3:
	return Vector3(v[0], v[1], v[2])


func fail(reason: String) -> bool:
	printerr(reason)
	return false
