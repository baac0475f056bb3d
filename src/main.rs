//! The `shadowref` command.

fn main() -> std::process::ExitCode {
    shadowref::cli::main()
}
