//! `shadowref varyings`: count and pack a shader's interpolators.

use super::{Console, Outcome, outputs};
use crate::error::Result;
use crate::files;
use crate::unity::varyings::{self, StructReport, VaryingsAnalysis, VaryingsOptions};
use std::path::PathBuf;

/// Count a Unity shader's interpolators, and pack them into the fewest slots
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shadowref varyings Leaves.shader --define _MAIN_LIGHT_SHADOWS --target 3.0 -o Packed.hlsl"
)]
pub struct VaryingsArgs {
    /// A .hlsl, .shader or .cginc file
    file: PathBuf,
    /// The struct to count [default: each that leaves a vertex function]
    #[arg(long = "struct", value_name = "NAME")]
    name: Option<String>,
    /// Look only at this pass of a .shader: its Name or, if it has none, its number from 0
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// Turn keywords on ("A B"), or define a macro (N=3, "COORDS(n)=float2 a : TEXCOORD##n;")
    #[arg(short = 'D', long, value_name = "MACRO")]
    define: Vec<String>,
    /// Keep keywords off in the search for the worst combination
    #[arg(short = 'U', long, value_name = "KEYWORDS")]
    undefine: Vec<String>,
    /// Also look for #include files in this folder, such as the editor's CGIncludes
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
    /// The limit: 2.0 to 5.0 as in #pragma target, interpolators10|15|32, gles2, gles3, metal, sm3, sm4 or d3d11
    /// [default: the file's pragmas]. A graphics API also defines its SHADER_API_* macro
    #[arg(long)]
    target: Option<String>,
    /// Keep every vector whole, even if that takes more slots
    #[arg(long)]
    no_split: bool,
    /// Show, pack and check the worst combination of the open keywords
    #[arg(long)]
    worst: bool,
    /// Write the packed struct and its functions here instead of printing them
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct VaryingsJson<'a> {
    format: u32,
    #[serde(flatten)]
    tightest: &'a StructReport,
    others: &'a [StructReport],
    warnings: &'a [String],
}

pub fn run(args: VaryingsArgs, console: &Console) -> Result<Outcome> {
    let VaryingsArgs { file, name, pass, define, undefine, include_dir, target, no_split, worst, output, json } = args;
    let target = target.map(|target| target.parse()).transpose()?;
    let options = VaryingsOptions {
        name,
        pass,
        defines: define,
        undefines: undefine,
        include_dirs: include_dir,
        target,
        no_split,
        worst,
    };
    let VaryingsAnalysis { tightest, others, warnings, notes } = varyings::read(&file, &options)?;
    notes.iter().for_each(|note| console.note(note));
    warnings.iter().for_each(|warning| console.warn(warning));
    if let Some(path) = &output {
        outputs::refuse_overwrite(path, [&file])?;
        files::write(path, &tightest.hlsl)?;
    }
    if json {
        console.print_json(&VaryingsJson { format: 1, tightest: &tightest, others: &others, warnings: &warnings });
    } else {
        console.print(&tightest);
        if !others.is_empty() {
            let lines: String = others.iter().map(|other| format!("  {}\n", other.summary())).collect();
            console.print(format!("Other structs, which --struct and --pass show in full:\n{lines}"));
        }
        console.print(
            output.map_or_else(|| tightest.hlsl.trim_end().to_owned(), |path| format!("Wrote {}", path.display())),
        );
    }
    Ok(if tightest.fits_before { Outcome::Passed } else { Outcome::Failed })
}
