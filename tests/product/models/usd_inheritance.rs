//! What a prim takes from its ancestors and its instancer. The rules are OpenUSD's.

use super::usd::{RAISED, SQUARE, material, stage};
use super::{assert_bounds, info, shadow};
use crate::sandbox::assert_near;

fn mesh(more: &str) -> String {
    format!("def Mesh \"m\" {{\n{SQUARE}\n{RAISED}\n{more}\n}}")
}

/// Instances of `/p/all/one` at x = 0, 10 and 20.
fn instancer(metadata: &str, all: &str) -> String {
    format!(
        "def PointInstancer \"p\" ({metadata}) {{\nrel prototypes = </p/all/one>\nint[] protoIndices = [0, 0, 0]\n\
        point3f[] positions = [(0, 0, 0), (10, 0, 0), (20, 0, 0)]\n{all}\ndef Xform \"one\" {{\n{}\nover \"o\" {{\n\
        def Cube \"c\" {{}}\n}}\n}}\n}}\n}}\n",
        mesh("")
    )
}

#[test]
fn prototypes_may_lie_under_an_over_or_a_class() {
    for specifier in ["def", "over", "class"] {
        assert_eq!(info(&stage(&instancer("", &format!("{specifier} \"all\" {{"))), "a.usda", &[])["triangles"], 6);
    }
}

#[test]
fn inactive_instances_are_left_out_as_each_layer_edits_them() {
    for metadata in ["inactiveIds = [2]", "append inactiveIds = [2]"] {
        let sandbox = stage(&instancer(metadata, "def \"all\" {"));
        assert_bounds(&info(&sandbox, "a.usda", &[]), [[-1.0, 1.0, -1.0], [11.0, 1.0, 1.0]]);
        let edits = "over \"p\" (\ndelete inactiveIds = [2]\nprepend inactiveIds = [0]\n) {}";
        sandbox.write("b.usda", format!("#usda 1.0\n(\nmetersPerUnit = 1\nsubLayers = [@a.usda@]\n)\n{edits}"));
        assert_bounds(&info(&sandbox, "b.usda", &[]), [[9.0, 1.0, -1.0], [21.0, 1.0, 1.0]]);
    }
}

#[test]
fn a_collection_may_bind_a_part_of_one_instance_alone() {
    let instance = |name: &str, x: u8| {
        format!(
            "def Xform \"{name}\" (\ninstanceable = true\nreferences = </one>\n) {{\ndouble3 xformOp:translate = ({x}, 0, 0)\n\
            uniform token[] xformOpOrder = [\"xformOp:translate\"]\n}}\n"
        )
    };
    for (member, passed) in [("away", 0.0), ("here", 0.5)] {
        let prims = format!(
            "{}class Xform \"one\" {{\n{}\n}}\ndef Xform \"x\" {{\nrel collection:c:includes = </x/{member}/m>\n\
            rel material:binding:collection:c = [</x.collection:c>, </half>]\n{}{}}}",
            material("half", "float inputs:opacity = 0.5", ""),
            mesh(""),
            instance("away", 10),
            instance("here", 0)
        );
        assert_near(shadow(&stage(&prims), "a.usda", "", "").pixel(5, 8), [passed; 3], 0.005);
    }
}

#[test]
fn bindings_and_constant_primvars_are_inherited() {
    let parent = |own: &str, child: &str| format!("def Xform \"x\" {{\n{own}\n{}\n}}", mesh(child));
    let collection =
        "rel collection:c:includes = </x/m>\nrel material:binding:collection:c = [</x.collection:c>, </half>]";
    let (direct, opacity) = ("rel material:binding = </most>", "float[] primvars:displayOpacity = [0.25]");
    let materials =
        material("half", "float inputs:opacity = 0.5", "") + &material("most", "float inputs:opacity = 0.75", "");
    for (prims, passed) in [
        (instancer("", "def Scope \"all\" {\nrel material:binding = </half>"), 0.5),
        (parent(collection, direct), 0.25),
        (parent(&format!("{collection} (bindMaterialAs = \"strongerThanDescendants\")"), direct), 0.5),
        (parent(&format!("{collection}\n{direct}"), ""), 0.5),
        (parent("rel material:binding:preview = </half>", direct), 0.5),
        (parent(opacity, ""), 0.75),
        (parent(opacity, "float[] primvars:displayOpacity = [0.5]"), 0.5),
        (parent(&format!("{opacity} (interpolation = \"vertex\")"), ""), 0.0),
    ] {
        assert_near(shadow(&stage(&format!("{materials}{prims}")), "a.usda", "", "").pixel(5, 8), [passed; 3], 0.005);
    }
}

#[test]
fn instances_keep_their_own_prototypes_and_primvars() {
    let instance = |name: &str, of: &str, opacity: f32| {
        format!(
            "def Xform \"{name}\" (instanceable = true\nreferences = </{of}>) {{\nfloat[] primvars:displayOpacity = [{opacity}]\n}}\n"
        )
    };
    let classes = format!("class \"sheet\" {{\n{}\n}}\nclass \"nothing\" {{}}\n", mesh(""));
    let instances = [instance("a", "sheet", 0.5), instance("b", "sheet", 0.2), instance("c", "nothing", 0.5)];
    assert_near(shadow(&stage(&(classes + &instances.concat())), "a.usda", "", "").pixel(5, 8), [0.5 * 0.8; 3], 0.005);
}

#[test]
fn a_scope_or_a_typeless_prim_has_no_transform() {
    for (kind, height) in [("Xform", 2.0), ("Scope", 1.0), ("", 1.0)] {
        let sandbox = stage(&format!("def {kind} \"x\" {{\n{RAISED}\n{}\n}}", mesh("")));
        assert_bounds(&info(&sandbox, "a.usda", &[]), [[-1.0, height, -1.0], [1.0, height, 1.0]]);
    }
}

#[test]
fn a_rigid_skin_is_inherited() {
    let raised = |height: u8| format!("[((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, {height}, 0, 1))]");
    let sandbox = stage(&format!(
        "def SkelRoot \"r\" {{\nrel skel:skeleton = </r/s>\ndef Skeleton \"s\" {{\nuniform token[] joints = [\"hip\"]\n\
        uniform matrix4d[] bindTransforms = {}\nuniform matrix4d[] restTransforms = {}\n}}\ndef Xform \"x\" {{\n\
        int[] primvars:skel:jointIndices = [0]\nfloat[] primvars:skel:jointWeights = [1]\ndef Mesh \"m\" {{\n{SQUARE}\n}}\n}}\n}}",
        raised(0),
        raised(3)
    ));
    assert_bounds(&info(&sandbox, "a.usda", &[]), [[-1.0, 3.0, -1.0], [1.0, 3.0, 1.0]]);
}

#[test]
fn instances_within_a_referenced_layer_keep_their_prototypes_and_variants() {
    let instance = |name: &str, metadata: &str| format!("def \"{name}\" (instanceable = true\n{metadata}) {{}}\n");
    let variant = |name: &str| format!("references = </either>\nvariants = {{string v = \"{name}\"}}");
    let instances = [
        instance("a", "references = </sheet>"),
        instance("b", "references = </none>"),
        instance("c", &variant("flat")),
        instance("d", &variant("solid")),
        instance("e", &variant("solid")),
    ];
    let (sheet, instances) = (mesh(""), instances.concat());
    let either = format!("variantSet \"v\" = {{\n\"flat\" {{\n{sheet}\n}}\n\"solid\" {{\ndef Cube \"c\" {{}}\n}}\n}}");
    let classes = format!("def \"sheet\" {{\n{sheet}\n}}\ndef \"either\" (variantSets = \"v\") {{\n{either}\n}}");
    let sandbox = stage("def \"x\" (references = @b.usda@</all>) {}\ndef \"y\" (references = @b.usda@</all>) {}");
    sandbox.write("b.usda", format!("#usda 1.0\n{classes}\ndef \"none\" {{}}\ndef \"all\" {{\n{instances}}}"));
    assert_eq!(info(&sandbox, "a.usda", &[])["triangles"], 2 * (2 + 2 + 12 + 12));
}
