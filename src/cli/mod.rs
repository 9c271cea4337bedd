//! The command line: reads it, and hands over to the UI or to a command.

mod code;
mod console;
mod debug;
mod doctor;
mod export;
mod flags;
mod interrupt;
mod learn;
mod mark;
mod new;
mod profile;
mod resolve;
mod run;
mod test;
mod tune;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{CommandFactory, Parser};

use crate::device::protocol;
use crate::device::worker;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::config::Config;
use crate::host;
use crate::output;
use crate::results::{Mode, Outcome};
use crate::session::Settings;
use crate::text::human;
use flags::{Cli, Command, Flags};

/// Returns the exit status.
pub fn main() -> u8 {
    #[cfg(not(windows))]
    let arguments: Vec<OsString> = std::env::args_os().collect();
    // There, shells leave `*.cl` to the program.
    #[cfg(windows)]
    let arguments: Vec<OsString> = wild::args_os().collect();
    if let [_, word, scratch] = &arguments[..]
        && word == protocol::WORKER_ARGUMENT
    {
        return u8::from(worker::serve(scratch.as_ref()).is_err());
    }
    host::allow_many_files();
    host::survive_file_size_limit();
    let as_json = arguments.iter().any(|argument| argument == "--json");
    let result = match Cli::try_parse_from(&arguments) {
        Ok(cli) => dispatch(cli, &arguments),
        Err(error) if as_json && error.use_stderr() => Err(usage_error(&error)),
        Err(error) => {
            let _ = error.print();
            Ok(error.exit_code() as u8)
        }
    };
    console::conclude(result.unwrap_or_else(|error| {
        match as_json {
            true => drop(run::print(&Outcome::failed(Mode::Once, error.clone()), true)),
            false => console::show(&error),
        }
        error.blame.exit_code()
    }))
}

/// The first paragraph of clap's message, on one line.
fn usage_error(error: &clap::Error) -> Diagnostic {
    let text = error.to_string();
    let paragraph = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Diagnostic::input(human::join(paragraph.split_whitespace(), " ")).hint("see clplay --help")
}

fn dispatch(Cli { files, flags, command }: Cli, arguments: &[OsString]) -> Result<u8> {
    if command.is_some()
        && let Some(file) = files.first()
    {
        return Err(Diagnostic::input(format!("{} stands before the command", file.display()))
            .hint("write the command first, as in `clplay run FILE`"));
    }
    let (config, warnings) = match command {
        // A shell may ask for these each time it starts, whatever state the config file is in.
        Some(Command::Completions { .. } | Command::Man) => Default::default(),
        _ => Config::load()?,
    };
    warnings.iter().for_each(console::show);
    let target = code::cross_compiler(&flags, command.as_ref())?;
    let settings = Settings { target, ..resolve::settings(&flags, &config, arguments) };
    match command {
        Some(Command::Profile(source)) => {
            let profile = Some(flags.model.unwrap_or_default());
            without_ui(&source.files, Settings { profile, ..settings }, &flags, &config)
        }
        Some(Command::Learn(learn)) => learn::run(&learn, settings, &flags, &ui_options(&flags, &config)),
        Some(_) if flags.model.is_some() => {
            Err(Diagnostic::input("this command makes no profile, so it has no use for --model")
                .hint("use it with `clplay profile FILE`, or with the UI"))
        }
        Some(Command::Run(run)) => without_ui(&run.files, settings, &flags, &config),
        Some(Command::Tune(tune)) => {
            let settings = tune::settings(&tune, &flags, settings)?;
            without_ui(&[tune.file], settings, &flags, &config)
        }
        Some(Command::Debug { source, questions }) => {
            without_ui(&source.files, debug::settings(questions, &flags, settings)?, &flags, &config)
        }
        Some(Command::Check { paths, builtin }) => {
            let settings = Settings { mode: Mode::Check, skips_oclgrind: builtin, ..settings };
            match paths.iter().any(|path| path.is_dir()) {
                true => test::check_folders(&paths, &settings, &flags),
                false => without_ui(&paths, settings, &flags, &config),
            }
        }
        Some(Command::Test { .. }) if !flags.report.is_empty() => {
            Err(Diagnostic::input("`test` writes no report").hint("use --report with `clplay run`"))
        }
        Some(Command::Test { paths, check, builtin }) => {
            let settings = Settings { mode: Mode::Once, skips_oclgrind: builtin, ..settings };
            test::run(&paths, &settings, check, flags.json)
        }
        Some(Command::Mark { task, answers }) => mark::run(&task, &answers, &settings, &flags),
        Some(Command::Export { source, to }) => {
            export::run(Settings { inputs: resolve::inputs(&source.files, &flags)?, ..settings }, &flags, to)
        }
        Some(Command::Devices) => doctor::list_devices(&settings, &flags),
        Some(Command::Doctor) => doctor::examine(&settings, flags.json),
        Some(Command::New { sample, dir }) => {
            sample.map_or_else(|| Ok(new::list()), |name| new::copy(&name, &dir))
        }
        Some(Command::Completions { shell }) => {
            Ok(print_generated(|out| clap_complete::generate(shell, &mut Cli::command(), "clplay", out)))
        }
        Some(Command::Man) => {
            Ok(print_generated(|out| drop(clap_mangen::Man::new(Cli::command()).render(out))))
        }
        None => open(&files, settings, &flags, &config),
    }
}

fn print_generated(generate: impl FnOnce(&mut Vec<u8>)) -> u8 {
    let mut text = Vec::new();
    generate(&mut text);
    console::print(&String::from_utf8_lossy(&text));
    0
}

fn without_ui(files: &[PathBuf], settings: Settings, flags: &Flags, config: &Config) -> Result<u8> {
    let settings = Settings { inputs: resolve::inputs(files, flags)?, ..settings };
    flags.report.iter().try_for_each(|path| output::file::check(path))?;
    if flags.watch {
        run::watch(settings, flags, flags.poll || config.poll)
    } else {
        run::once(&settings, flags)
    }
}

fn ui_options(flags: &Flags, config: &Config) -> crate::tui::Options {
    crate::tui::Options {
        theme: flags.theme.clone(),
        poll: flags.poll || config.poll,
        config: config.clone(),
    }
}

/// `clplay FILE…`: the UI, unless there is no terminal or a flag asks for a printed result.
fn open(files: &[PathBuf], settings: Settings, flags: &Flags, config: &Config) -> Result<u8> {
    let commands = Cli::command();
    if let Some(word) = files
        .first()
        .filter(|file| !file.exists() && file.extension().is_none())
        .and_then(|file| file.to_str())
        && let Some(command) =
            human::nearest(word, commands.get_subcommands().map(|command| command.get_name()))
    {
        return Err(Diagnostic::input(format!("there is no file or command `{word}`"))
            .hint(format!("did you mean `clplay {command}`?")));
    }
    let wants_result = flags.json
        || flags.watch
        || flags.write_directives
        || flags.code.is_some()
        || flags.trace.is_some()
        || !flags.report.is_empty()
        || flags.fail_slower.is_some();
    if std::io::stdout().is_terminal() && !wants_result && files.iter().all(|file| file.as_os_str() != "-") {
        resolve::point_out_built_in(files)?;
        return crate::tui::run(
            files,
            Settings { profile: flags.model, ..settings },
            &ui_options(flags, config),
        );
    }
    match files {
        [] => Err(Diagnostic::input("there is no file to run, and no terminal for the picker")
            .hint("name one, as in `clplay run FILE.cl`; `clplay new` lists samples")),
        _ => without_ui(files, settings, flags, config),
    }
}
