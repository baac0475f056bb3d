//! `figure`: what it draws is read back from the SVG and the PNG, and held against closed forms.

use crate::sandbox::{FLOOR, NOON, Sandbox};
use base64::prelude::{BASE64_STANDARD, Engine};
use roxmltree::{Document, Node};

/// A square metre of filter that passes `color`, `height` above the middle of the floor.
fn pane(name: &str, color: &str, height: f32) -> String {
    format!(
        "[material.{name}]\ntransmission = 1\nior = 1\ncolor = {color}\n\
         [[object]]\nshape = \"quad\"\nmaterial = \"{name}\"\nposition = [0, {height}, 0]\n"
    )
}

fn sandbox_with(light: &str, panes: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", format!("{FLOOR}{light}{}", panes.concat()));
    sandbox
}

fn command(flags: &str) -> Vec<&str> {
    "figure scene.toml --size 64x64 --spp 16".split(' ').chain(flags.split_whitespace()).collect()
}

fn elements<'a>(svg: &'a Document, tag: &str) -> Vec<Node<'a, 'a>> {
    svg.descendants().filter(|node| node.has_tag_name(tag)).collect()
}

fn texts<'a>(svg: &'a Document) -> Vec<&'a str> {
    elements(svg, "text").iter().filter_map(Node::text).collect()
}

fn number(node: &Node, attribute: &str) -> f32 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

fn points(path: &Node) -> Vec<[f32; 2]> {
    let numbers = path.attribute("d").unwrap().split(['M', ' ']).filter_map(|word| word.parse().ok());
    numbers.collect::<Vec<f32>>().as_chunks().0.to_vec()
}

/// The curves of a figure's only chart, in the units of its upright axis, whose grid runs from 0 to 1.
fn curves(svg: &Document) -> Vec<Vec<f32>> {
    let paths = elements(svg, "path");
    let grid = paths.iter().filter(|path| path.attribute("stroke") == Some("#e8eaed"));
    let grid: Vec<f32> = grid.map(|path| points(path)[0][1]).collect();
    let value = |[_, y]: [f32; 2]| (y - grid[0]) / (grid[grid.len() - 1] - grid[0]);
    paths
        .iter()
        .map(points)
        .filter(|curve| curve.len() > 3)
        .map(|curve| curve.into_iter().map(value).collect())
        .collect()
}

#[test]
fn the_png_and_the_svg_show_the_same_labelled_panels() {
    let sandbox = sandbox_with(NOON, &[pane("amber", "[0.8, 0.4, 0.1]", 1.0)]);
    let run = sandbox.ok(&command("--method opaque --method colored -o a.png -o a.svg --width 900"));
    assert!(run.stdout.starts_with("| method | error |"), "{run:?}");
    let text = sandbox.text("a.svg");
    let svg = Document::parse(&text).unwrap();
    assert!(["reference", "opaque", "colored", "perceived error"].iter().all(|label| texts(&svg).contains(label)));
    assert!(text.len() < 200_000, "{} bytes", text.len());

    let png = image::open(sandbox.path("a.png")).unwrap().into_rgb8();
    assert_eq!((png.width(), png.height() as f32), (900, number(&svg.root_element(), "height")));
    // On a floor of albedo 0.5, the filter's shadow is linear (0.4, 0.2, 0.05).
    for (image, expected) in elements(&svg, "image").iter().zip([[170, 124, 63], [0, 0, 0], [170, 124, 63]]) {
        let [x, y] = [["x", "width"], ["y", "height"]].map(|[at, size]| number(image, at) + number(image, size) / 2.0);
        let data = image.attributes().find_map(|attribute| attribute.value().strip_prefix("data:image/png;base64,"));
        let embedded = image::load_from_memory(&BASE64_STANDARD.decode(data.unwrap()).unwrap()).unwrap().into_rgb8();
        for got in [png[(x as u32 + 4, y as u32 + 4)], embedded[(32, 32)]] {
            assert!(got.0.iter().zip(expected).all(|(got, expected)| got.abs_diff(expected) <= 4), "{got:?}");
        }
    }
    let inked = (0..900).flat_map(|x| (10..26).map(move |y| (x, y))).filter(|&at| png[at][0] < 100).count();
    assert!(inked > 200, "the labels have {inked} dark pixels");
}

#[test]
fn a_given_inset_is_magnified_and_tone_mapped() {
    let sandbox = sandbox_with(NOON, &[pane("grey", "0.5", 1.0)]);
    // The left half of this inset is lit, and the right half is in the shadow. Four times the light, on a floor of
    // albedo 0.5, is 2 and 1, which Reinhard's curve brings to 2/3 and 1/2.
    sandbox.ok(&command(
        "--method none --show insets --inset 20,30,8,4 --exposure 2 --tone-map reinhard -o a.png --width 900",
    ));
    let png = image::open(sandbox.path("a.png")).unwrap().into_rgb8();
    let codes = [130, 350, 570, 780].map(|x| png[(x, 130)][1]);
    assert!(codes.iter().zip([213, 188, 213, 213]).all(|(got, expected)| got.abs_diff(expected) <= 2), "{codes:?}");
}

#[test]
fn the_section_finds_the_penumbra_and_a_hard_map_has_none() {
    let sandbox = sandbox_with(&NOON.replace("angle = 0", "angle = 15"), &[pane("black", "0", 1.0)]);
    sandbox.ok(&command("--method opaque --show section -o a.svg"));
    let text = sandbox.text("a.svg");
    let [truth, hard] = curves(&Document::parse(&text).unwrap()).try_into().unwrap();
    let between = |curve: &[f32]| curve.iter().filter(|share| (0.05..0.95).contains(*share)).count();
    assert!(truth[0] > 0.95 && truth[truth.len() - 1] < 0.05, "{truth:?}");
    // The sun's disc spreads over 2 tan 7.5° metres, which is 4.2 pixels.
    assert!((3..=5).contains(&between(&truth)) && between(&hard) <= 2, "{truth:?} {hard:?}");
}

#[test]
fn transmittance_falls_at_each_pane() {
    let sandbox = sandbox_with(NOON, &[pane("upper", "0.8", 2.0), pane("lower", "0.5", 1.0)]);
    for place in ["--depth 50%,50%", "--show depth"] {
        sandbox.ok(&command(&format!("--method transmittance:depth=true --method deep -o a.svg {place}")));
        let text = sandbox.text("a.svg");
        let curves = curves(&Document::parse(&text).unwrap());
        // Above both, between them and below both. One map cannot tell the last two apart.
        let expected = [[1.0, 0.8, 0.4], [1.0, 0.4, 0.4], [1.0, 0.8, 0.4]];
        assert_eq!(curves.len(), expected.len());
        for (curve, expected) in curves.iter().zip(expected) {
            let got = [5, 35, 80].map(|percent| curve[curve.len() * percent / 100]);
            assert!(got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() < 0.02), "{got:?}");
        }
    }
}

#[test]
fn a_sweep_scores_each_value_as_compare_does() {
    let sandbox = sandbox_with(NOON, &[pane("black", "0", 1.0)]);
    sandbox.ok(&command("--method opaque --sweep resolution=9,512 -o a.csv -o a.svg"));
    let rows: Vec<(String, f64, f64, f64, f64, u64)> =
        csv::Reader::from_path(sandbox.path("a.csv")).unwrap().deserialize().map(Result::unwrap).collect();
    assert_eq!([&rows[0].0, &rows[1].0], ["opaque:resolution=9", "opaque:resolution=512"]);
    assert!(rows[0].1 > 2.0 * rows[1].1, "{rows:?}");
    assert_eq!(rows[1].5, 512 * 512 * 2);
    assert!(texts(&Document::parse(&sandbox.text("a.svg")).unwrap()).contains(&"Error against resolution"));

    let mut compare = command("--method opaque:resolution=9 --json");
    compare[0] = "compare";
    assert!((sandbox.ok(&compare).json()["methods"][0]["error"].as_f64().unwrap() - rows[0].1).abs() < 1e-12);
}

#[test]
fn names_stay_text() {
    let sandbox = sandbox_with(NOON, &[pane("grey", "0.5", 1.0)]);
    let mut args = command("--method none --method opaque --method colored --show shadow,section");
    args.extend(["-o", "a.svg", "-o", "a.png", "-o", "a.md", "-o", "a.csv", "-o", "a.tex"]);
    args.extend(["--label", "<i>x", "--label", "=1+1", "--label", "[a|\\b_%&\"\n窓", "--title", "</text>&amp;\u{1}"]);
    sandbox.ok(&args);

    let text = sandbox.text("a.svg");
    let svg = Document::parse(&text).unwrap();
    assert!(["<i>x", "=1+1", "</text>&amp; "].iter().all(|name| texts(&svg).contains(name)), "{:?}", texts(&svg));
    let mut table = csv::Reader::from_path(sandbox.path("a.csv")).unwrap();
    let names: Vec<_> = table.records().map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(names, ["<i>x", "'=1+1", "[a|\\b_%&\" 窓"]);
    let (markdown, latex) = (sandbox.text("a.md"), sandbox.text("a.tex"));
    assert!(markdown.contains(r"| \<i\>x |") && markdown.contains(r#"| \[a\|\\b\_%\&" 窓 |"#), "{markdown}");
    assert!(latex.contains(r"{\textless{}i\textgreater{}x} &"), "{latex}");
    assert!(
        latex.contains(r#"{[a\textbar{}\textbackslash{}b\_\%\&\texttt{\char34} \shadowrefchar{窓}{7A93}} &"#),
        "{latex}"
    );
}

#[test]
fn every_part_copes_with_one_pixel_and_no_shadow() {
    let sandbox = sandbox_with(NOON, &[]);
    let all = "--show scene,beauty,shadow,insets,error,scores,section,depth --method colored -o a.png -o a.svg -o a.pdf --width 300";
    for size in ["1x1", "40x1"] {
        let mut args = command(all);
        args[3] = size;
        sandbox.ok(&args);
        assert!(!sandbox.text("a.svg").contains("\"NaN"));
    }
}

#[test]
fn a_bad_request_is_refused_and_writes_nothing() {
    let sandbox = sandbox_with(NOON, &[]);
    for (flags, words) in [
        ("-o b.eps", ["b.eps", ".svg"]),
        ("--inset 60,60,10,10", ["outside", "64x64"]),
        ("--section 0,0,99,0", ["--section", "64x64"]),
        ("--section 3,3,3,3", ["--section", "same pixel"]),
        ("--depth 5", ["--depth", "X,Y"]),
        ("--light 2", ["light 2", "has 1"]),
        ("--method opaque --sweep resolutoin=64,128", ["resolutoin", "`resolution`"]),
        ("--method opaque --sweep resolution=64", ["--sweep", "two values"]),
        ("--method none --label a --label b", ["labels", "not 2"]),
    ] {
        sandbox.refuses(&command(&format!("-o a.png {flags}")), &words);
    }
    assert!(!sandbox.path("a.png").exists());
}

#[test]
fn a_warning_names_its_method_once() {
    let sandbox = sandbox_with(NOON, &[pane("amber", "[0.8, 0.4, 0.1]", 1.0)]);
    let warnings = sandbox.ok(&command("--method urp:distance=0.005 -o a.md")).stderr;
    let warning = warnings.lines().find(|line| line.contains("shadow distance")).unwrap();
    assert_eq!(warning.matches("urp:distance=0.005").count(), 1, "{warning}");
}

#[test]
fn a_label_names_the_image_or_method_that_it_follows() {
    let sandbox = sandbox_with(NOON, &[pane("amber", "[0.8, 0.4, 0.1]", 1.0)]);
    sandbox.ok(&["render", "scene.toml", "--pass", "shadow", "--method", "none", "--size", "64x64", "-o", "none.exr"]);
    let flags = "--image mine=none.exr --label A --method opaque --label B --image other=none.exr --label C -o a.md";
    let table = sandbox.ok(&command(flags)).stdout;
    let scores = |label: &str| table.lines().find_map(|line| line.strip_prefix(&format!("| {label} |"))).unwrap();
    // Only a method has a cost.
    assert!(scores("A") == scores("C") && scores("B").contains("iB") && !scores("A").contains("iB"), "{table}");
    let together = sandbox.ok(&command("--image mine=none.exr --method opaque --label A --label B -o a.md"));
    assert!(together.stderr.contains("methods first"), "{together:?}");
}
