//! A figure's PDF in Poppler, and its table in pdfLaTeX.

use crate::compare::{AMBER, command, sheet};
use crate::sandbox::{Run, Sandbox};
use std::process::Command;

/// What a program prints, which must succeed.
#[track_caller]
fn output_of(sandbox: &Sandbox, line: &str) -> String {
    let mut words = line.split(' ');
    let mut program = Command::new(words.next().unwrap());
    program.args(words).current_dir(sandbox.path(""));
    let run = Run::of(program);
    assert!(run.status == 0 && !run.stderr.contains("Syntax"), "{run:?}");
    run.stdout
}

fn figure(flags: &str, labels: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", sheet(AMBER));
    let methods: Vec<_> = (1..=labels.len()).map(|size| format!("--method=colored:resolution={}", 32 * size)).collect();
    let labels: Vec<_> = labels.iter().map(|label| format!("--label={label}")).collect();
    let more = methods.iter().chain(&labels).map(String::as_str);
    sandbox.ok(&command("figure", flags).into_iter().chain(more).collect::<Vec<_>>());
    sandbox
}

#[test]
#[ignore = "needs Debian's poppler-utils"]
fn the_pdf_has_real_text_and_looks_like_the_png() {
    let labels = ["(a)\\b", "Żółć σ≤Ж", "窓"];
    let flags = "--size 64x64 --spp 8 --show shadow,insets,error,scores,section,depth --width 900 -o a.pdf -o a.png";
    let sandbox = figure(flags, &labels);
    let text = output_of(&sandbox, "pdftotext a.pdf -");
    assert!(labels.iter().chain(&["reference", "perceived error", "insets"]).all(|it| text.contains(it)), "{text}");
    let fonts = output_of(&sandbox, "pdffonts a.pdf");
    // Embedded, a subset, and mapped to Unicode.
    assert_eq!(fonts.matches("yes yes yes").count(), 2, "{fonts}");

    output_of(&sandbox, "pdftoppm -r 96 -png -singlefile a.pdf drawn");
    let [drawn, png] = ["drawn.png", "a.png"].map(|name| image::open(sandbox.path(name)).unwrap().into_rgb8());
    assert_eq!(drawn.dimensions(), png.dimensions());
    let [drawn, png] = [drawn, png].map(|image| image::imageops::thumbnail(&image, 45, image.height() / 20));
    let worst = drawn.iter().zip(png.iter()).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(worst < Some(32), "{worst:?}");
}

#[test]
#[ignore = "needs Debian's texlive-latex-recommended and poppler-utils"]
fn the_table_and_the_pdf_compile_whatever_the_names() {
    let every: Vec<char> = (' '..='ſ').chain('Α'..='я').chain('‐'..='⇿').filter(|it| !it.is_control()).collect();
    let every: Vec<String> = every.chunks(128).map(String::from_iter).collect();
    let awkward = ["[3pt] 50% #1 & $x {y}", "*a--b---c", "<i>|\"q\"", "σ≤2", "窓"];
    let labels: Vec<_> = awkward.into_iter().chain(every.iter().map(String::as_str)).collect();
    let sandbox = figure("--spp 2 --show shadow -o scores.tex -o figure.pdf", &labels);
    sandbox.write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs,graphicx}\pdfpagewidth=200cm\begin{document}
          \input{scores}\newpage\includegraphics[height=5cm]{figure}\end{document}",
    );
    assert!(!output_of(&sandbox, "pdflatex -interaction=nonstopmode -halt-on-error paper").contains("Warning"));
    let text = output_of(&sandbox, "pdftotext -layout -l 1 paper.pdf -").replace(' ', "");
    let typeset = ["[3pt]50%#1&$x{y}", "*a--b---c", "<i>|\"q\"", "σ≤2", "[U+7A93]"];
    assert!(typeset.iter().all(|name| text.contains(name)), "{text}");
    assert!(output_of(&sandbox, "pdftotext -f 2 paper.pdf -").contains("reference"));
}
