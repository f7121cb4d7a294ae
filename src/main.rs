//! The `moonsteer` command.

fn main() -> std::process::ExitCode {
    moonsteer::cli::main()
}
