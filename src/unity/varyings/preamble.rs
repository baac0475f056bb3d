//! What is read before a program: the stand-in for Unity's shader library, and the user's defines.

use super::options::VaryingsOptions;
use super::program::Program;
use super::token::{self, SourceFile, TokenCounter, TokenLine};
use crate::error::Result;

/// The vertex function of image effects, which `UnityCG.cginc` declares.
const IMAGE_EFFECT: &str = "struct v2f_img {
    float4 pos : SV_POSITION; half2 uv : TEXCOORD0; UNITY_VERTEX_INPUT_INSTANCE_ID UNITY_VERTEX_OUTPUT_STEREO
};
v2f_img vert_img();";

pub struct Preamble {
    /// Unity's macros, with the user's defines both before them, for their `#if`s, and after them, to override them.
    macros: Vec<TokenLine>,
}

impl Preamble {
    pub fn new(options: &VaryingsOptions) -> Result<Self> {
        let directive = |(head, value): (&str, &str)| format!("#define {head} {}\n", value.replace('\n', " "));
        let definitions = options.implied_api().map(|api| (api, "1")).into_iter().chain(options.definitions());
        let own = lines("--define", definitions.map(directive).collect())?;
        Ok(Self { macros: [own.clone(), lines("Unity's macros", include_str!("unity.hlsl").into())?, own].concat() })
    }

    /// The lines of `program`, after the preamble.
    pub fn before(&self, program: &Program, work: &mut TokenCounter) -> Result<Vec<TokenLine>> {
        let pipeline = format!("#define SHADOWREF_BUILT_IN_PIPELINE {}", u8::from(program.is_built_in_pipeline));
        let mut preamble = lines("Unity's macros", pipeline)?;
        preamble.extend_from_slice(&self.macros);
        if program.pragma("vertex").is_some_and(|function| function.is("vert_img")) {
            preamble.extend(lines("UnityCG.cginc", IMAGE_EFFECT.into())?);
        }
        if let Some(first) = program.lines.first() {
            work.add(preamble.iter().map(|line| line.len()).sum(), &first[0])?;
        }
        // A keyword that the program defines before it includes Unity's library applies to that library too.
        let is = |line: &TokenLine, word: &str| line[0].is("#") && line.get(1).is_some_and(|token| token.is(word));
        let leading =
            program.lines.iter().take_while(|line| ["define", "pragma", "include"].iter().any(|word| is(line, word)));
        Ok(leading.filter(|line| is(line, "define")).chain(&preamble).chain(&program.lines).cloned().collect())
    }
}

fn lines(path: &str, text: String) -> Result<Vec<TokenLine>> {
    token::lines(SourceFile { path: path.into(), text }, &mut TokenCounter::default())
}
