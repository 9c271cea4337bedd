//! Turns flags and the config file into validated settings, once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::flags::Flags;
use crate::device::{Choice, Limits};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::files::config::Config;
use crate::files::library;
use crate::host::limits;
use crate::results::{Mode, TableOptions};
use crate::run::RunOptions;
use crate::session::{Input, Settings};

/// `64x64` is `64, 64`.
fn sizes(text: &str) -> String {
    let is_product = !text.starts_with("0x")
        && text.split(['x', '×']).all(|size| size.starts_with(|c: char| c.is_ascii_digit()));
    if is_product { text.replace(['x', '×'], ", ") } else { text.to_owned() }
}

/// `-e` and its shorthands as directives, in the order that they were typed: later ones win.
fn overrides(flags: &Flags, arguments: &[OsString]) -> Vec<String> {
    let include = |folder: &String| {
        let folder =
            std::path::absolute(folder).map_or_else(|_| folder.clone(), |path| path.display().to_string());
        format!("options -I \"{folder}\"")
    };
    let mut kinds: [(&str, Box<dyn Iterator<Item = String>>); 5] = [
        ("-e", Box::new(flags.directives.iter().cloned())),
        ("--global", Box::new(flags.global.iter().map(|text| format!("global {}", sizes(text))))),
        ("--local", Box::new(flags.local.iter().map(|text| format!("local {}", sizes(text))))),
        ("-D", Box::new(flags.defines.iter().map(|text| format!("define {}", text.replacen('=', " = ", 1))))),
        ("-I", Box::new(flags.includes.iter().map(include))),
    ];
    let mut lines: Vec<String> = arguments
        .iter()
        .filter_map(|argument| {
            kinds.iter_mut().find(|(flag, _)| argument.to_string_lossy().starts_with(flag))?.1.next()
        })
        .collect();
    lines.extend(kinds.into_iter().flat_map(|(_, rest)| rest));
    lines
}

/// Where compiled programs are kept between starts.
fn cache(flags: &Flags, config: &Config) -> Option<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
    let is_off = flags.no_cache
        || config.cache == Some(false)
        || variable("CLPLAY_NO_CACHE").is_some_and(|value| value != "0" && value != "false");
    match variable("CLPLAY_CACHE_DIR") {
        _ if is_off => None,
        // Workers change their working folder.
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(dirs::cache_dir()?.join("clplay")),
    }
}

pub fn settings(flags: &Flags, config: &Config, arguments: &[OsString]) -> Settings {
    let usual = Limits::default();
    // A device from the config file may not be on a platform from the command line.
    let choice = match (&flags.platform, &flags.device) {
        (None, None) => Choice {
            platform: config.platform.as_ref().map(ToString::to_string),
            device: config.device.as_ref().map(ToString::to_string),
        },
        (platform, device) => Choice { platform: platform.clone(), device: device.clone() },
    };
    let run = RunOptions {
        only: flags.kernels.clone(),
        seed: flags.seed,
        time: flags.time,
        limits: Limits {
            launch: flags.timeout.unwrap_or(usual.launch),
            other: flags.build_timeout.unwrap_or(usual.other),
        },
        cold: flags.cold,
        requires_macros: flags.strict,
        is_strict: flags.strict,
        fail_slower: flags.fail_slower,
        dump: flags.dump.clone(),
        ..RunOptions::default()
    };
    Settings {
        inputs: Vec::new(),
        overrides: overrides(flags, arguments),
        against: flags.against.clone(),
        choice,
        runtimes: config.runtimes.clone(),
        cache: cache(flags, config),
        mode: if flags.once { Mode::Once } else { Mode::Measure },
        skips_oclgrind: false,
        profile: flags.model,
        table: TableOptions { order: flags.sort, top: flags.top },
        run,
        profiles_on_demand: false,
        checks_unasked: false,
        target: None,
        queries: None,
        task: None,
    }
}

/// For the commands that judge answers, and keep nothing else of their runs.
pub fn refuse_flags_of_run(command: &str, flags: &Flags) -> Result<()> {
    let others = [
        ("--watch", flags.watch),
        ("--against", flags.against.is_some()),
        ("--dump", flags.dump.is_some()),
        ("--trace", flags.trace.is_some()),
        ("--code", flags.code.is_some()),
        ("--write-directives", flags.write_directives),
        ("--fail-slower", flags.fail_slower.is_some()),
    ];
    refuse_flags(command, &others)
}

/// Each comes with whether it is given.
pub fn refuse_flags(command: &str, flags: &[(&str, bool)]) -> Result<()> {
    match flags.iter().find(|(_, is_given)| *is_given) {
        Some((flag, _)) => Err(Diagnostic::input(format!("`{command}` takes no {flag}"))
            .hint(format!("use {flag} with `clplay run`"))),
        None => Ok(()),
    }
}

/// Outside the repository, `samples/vec_access.cl` is not on disk but in the binary.
pub fn point_out_built_in(files: &[PathBuf]) -> Result<()> {
    let mut missing = files.iter().filter(|file| !file.exists());
    let Some((file, item)) = missing.find_map(|file| Some((file, library::find(file.to_str()?)?))) else {
        return Ok(());
    };
    let folder = files::folder_of(file).display();
    Err(Diagnostic::input(format!("there is no file {}", file.display()))
        .hint(format!("it is built in: copy it out with `clplay new {} {folder}`", item.name)))
}

pub fn inputs(files: &[PathBuf], flags: &Flags) -> Result<Vec<Input>> {
    point_out_built_in(files)?;
    let input = |path: &PathBuf| match path == Path::new("-") {
        false => Ok(Input::File(path.clone())),
        true if flags.watch || flags.against.is_some() => {
            Err(Diagnostic::input("standard input has no saves to watch and no revisions")
                .hint("name a file instead of `-`"))
        }
        true => Ok(Input::Piped(
            files::read_stream(std::io::stdin().lock(), "standard input", limits::SOURCE_BYTES as u64)?
                .into(),
        )),
    };
    let is_input = |output: &&PathBuf| {
        dunce::canonicalize(output).is_ok_and(|output| {
            files.iter().any(|file| dunce::canonicalize(file).is_ok_and(|file| file == output))
        })
    };
    let is_source =
        |output: &&PathBuf| output.extension().is_some_and(|extension| extension == "cl" || extension == "h");
    if let Some(output) =
        flags.trace.iter().chain(&flags.report).find(|output| is_input(output) || is_source(output))
    {
        return Err(Diagnostic::input(format!(
            "{} is a source file, and would be overwritten",
            output.display()
        ))
        .hint("give --trace and --report a file of their own"));
    }
    files.iter().map(input).collect()
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::flags::Cli;

    #[test]
    fn the_flag_or_the_config_file_turns_the_cache_off() {
        let off = Config { cache: Some(false), ..Config::default() };
        assert_eq!(cache(&Flags::default(), &off), None);
        assert_eq!(cache(&Flags { no_cache: true, ..Flags::default() }, &Config::default()), None);
    }

    #[test]
    fn shorthands_keep_their_place_among_directives() {
        let arguments = [
            "clplay",
            "run",
            "k.cl",
            "--local",
            "8x4",
            "-DN=2",
            "-e",
            "local auto",
            "--global=0x40",
            "-D",
            "FAST",
        ]
        .map(OsString::from);
        assert_eq!(
            overrides(&Cli::parse_from(&arguments).flags, &arguments),
            ["local 8, 4", "define N = 2", "local auto", "global 0x40", "define FAST"]
        );
    }
}
