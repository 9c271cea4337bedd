fn main() -> std::process::ExitCode {
    clplay::main()
}
