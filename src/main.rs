//! The `shadowref` command.

#[global_allocator]
static ALLOCATOR: shadowref::cli::Allocator = shadowref::cli::Allocator;

fn main() -> std::process::ExitCode {
    shadowref::cli::main()
}
