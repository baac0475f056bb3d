//! Any text as LaTeX that compiles with no package.

/// Sets a character if the engine and the document's encodings have it, and else its code point.
/// pdfLaTeX would stop with an error.
const CHARACTER_MACRO: &str = r"\providecommand{\shadowrefchar}[2]{\ifdefined\Umathcode#1\else
  \ifcsname u8:\detokenize{#1}\endcsname#1\else[U+#2]\fi\fi}%
";

/// LaTeX knows these, but its default encoding, OT1, lacks them.
const ONLY_IN_T1: &str = "«»‹›‚„ÐðÞþĐđŊŋĄąĘęĮįŲųǪǫ˛";

/// The names of α to ω in math mode.
const GREEK: &str = r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o \pi \rho
    \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega";

/// `$` is here because its text form needs a font that a small TeX installation has only as bitmaps.
const MATH: [(char, &str); 11] = [
    ('$', r"\$"),
    ('Δ', r"\Delta"),
    ('Σ', r"\Sigma"),
    ('Ω', r"\Omega"),
    ('≤', r"\leq"),
    ('≥', r"\geq"),
    ('≈', r"\approx"),
    ('≠', r"\neq"),
    ('∞', r"\infty"),
    ('−', "-"),
    ('₀', "_0"),
];

/// The definitions that the escaped `text` needs before it.
pub fn macros_for(text: &str) -> &'static str {
    if text.contains(r"\shadowrefchar") { CHARACTER_MACRO } else { "" }
}

/// In braces, since a leading `[` or `*` would be read as an argument of the `\\` before it.
pub fn escape(text: &str) -> String {
    let escaped: String = text.chars().map(character).collect();
    // TeX would join these into a dash or a quotation mark. Twice, since the pairs of a run overlap.
    let apart = |text: String| text.replace("--", "-{}-").replace("''", "'{}'").replace(",,", ",{},");
    format!("{{{}}}", apart(apart(escaped)))
}

fn character(character: char) -> String {
    let greek = || GREEK.split_whitespace().nth((character as usize).checked_sub('α' as usize)?);
    if let Some(math) = MATH.iter().find(|(own, _)| *own == character).map(|(_, math)| *math).or_else(greek) {
        return format!(r"\ensuremath{{{math}}}");
    }
    match character {
        '#' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '`' => r"\textasciigrave{}".into(),
        // In OT1 only the typewriter font has a straight quote, and babel makes `"` a command in many languages.
        '"' => r"\texttt{\char34}".into(),
        _ if character.is_ascii() => character.into(),
        _ if ONLY_IN_T1.contains(character) => {
            format!(r"{{\ifdefined\Umathcode\else\fontencoding{{T1}}\selectfont\fi {character}}}")
        }
        'À'..='ÿ' => character.into(),
        _ => format!(r"\shadowrefchar{{{character}}}{{{:04X}}}", u32::from(character)),
    }
}
