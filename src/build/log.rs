//! Reads build logs. Messages are tied to tokens and not to lines, so they stay in the right place
//! when comments move and nothing is rebuilt.

use std::sync::Arc;

use super::{Program, consequences, hints};
use crate::device::protocol::{Built, DeviceInfo, KernelInfo};
use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::source::syntax::built_ins;
use crate::source::{CompilerPlace, Token};
use crate::text::human;

const MAX_LINES: usize = 2000;
/// Warnings that say nothing of the kernel: NVIDIA's of every kernel, and PoCL's of wide vectors.
/// The last comes of pasting a header in.
const NOISE: [&str; 3] =
    ["so overriding noinline attribute", "enabled changes the ABI", "#pragma once in main file"];
const REFUSED_OPTION: [&str; 6] = [
    "Invalid build option",
    "doesn't support that OpenCL C version",
    "unknown argument",
    "Unrecognized build option",
    "Don't understand command line",
    "Couldn't create Clang invocation",
];
/// How builds fail that take more of the device than it has. SLM is Intel's word for local memory.
const TOO_LARGE: [&str; 3] = ["uses too much", "exceeds limit", "Size of SLM"];

type Place<'a> = Option<CompilerPlace<'a>>;

#[derive(Debug, PartialEq, Eq)]
struct Message<'a> {
    severity: Severity,
    place: Place<'a>,
    text: &'a str,
}

const SEVERITIES: [(&str, Severity); 4] = [
    ("fatal error: ", Severity::Error),
    ("error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("note: ", Severity::Note),
];

/// The user's headers are part of the compiled text, so any other is the driver's or the system's.
fn is_foreign(file: &str, program: &Program) -> bool {
    (file.ends_with(".h") || file.contains("<built-in") || file.contains("<command line"))
        && !program.unit.pasted.has_file(file)
}

/// Reads `FILE:LINE:COLUMN`.
fn place(text: &str) -> Place<'_> {
    let mut parts = text.split(" <Spelling=").next()?.rsplitn(3, ':');
    let (column, line, file) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?);
    Some(CompilerPlace { file, line, column })
}

/// PoCL's form: `error: FILE:LINE:COLUMN: text`, where the place is optional.
fn severity_first<'a>(line: &'a str, word: &str) -> Option<(Place<'a>, &'a str)> {
    let rest = line.strip_prefix(word)?;
    let placed =
        rest.match_indices(": ").find_map(|(end, _)| Some((Some(place(&rest[..end])?), &rest[end + 2..])));
    Some(placed.unwrap_or((None, rest)))
}

/// The other runtimes' form: `FILE:LINE:COLUMN: error: text`.
fn place_first<'a>(line: &'a str, word: &str) -> Option<(Place<'a>, &'a str)> {
    let (before, text) = line.split_once(&format!(": {word}"))?;
    Some((Some(place(before)?), text))
}

fn message(line: &str) -> Option<Message<'_>> {
    SEVERITIES.into_iter().find_map(|(word, severity)| {
        let (place, text) = severity_first(line, word).or_else(|| place_first(line, word))?;
        Some(Message { severity, place, text })
    })
}

/// The line of the compiled text that brought in a header of the system.
fn including_line(line: &str) -> Place<'_> {
    let (file, number) = line.strip_prefix("In file included from ")?.strip_suffix(':')?.rsplit_once(':')?;
    Some(CompilerPlace { file, line: number.parse().ok()?, column: 1 })
}

/// The function that a linker's line says is missing.
fn undefined_function(line: &str) -> Option<&str> {
    let after = [
        "Cannot find symbol ",
        "Unresolved extern function ",
        "Unresolved external reference to ",
        "Symbols not found: [",
        "undefined symbol: ",
        "undefined hidden symbol: ",
    ]
    .into_iter()
    .find_map(|words| line.split_once(words));
    // A compiler's "division by zero is undefined" ends the same way.
    let alone = || line.trim().strip_suffix(" is undefined").filter(|name| !name.contains(' '));
    let name = after.map(|(_, rest)| rest).or_else(alone)?;
    name.split_whitespace().next().map(|name| name.trim_matches(['\'', '`', '"', ',', '.']))
}

#[derive(Debug)]
enum Entry {
    Text(String),
    Message { severity: Severity, token: Option<usize>, text: String },
}

fn entries<'a>(program: &Program, log: &'a str, logged_text: Option<&str>) -> Vec<Entry> {
    let token_at = program.token_finder(logged_text);
    let mut included_at = None;
    let own = |place: Place<'a>| place.filter(|place| !is_foreign(place.file, program));
    let entry = |line: &'a str| {
        if let Some(name) = undefined_function(line) {
            let token = program.written().windows(2).rposition(|pair| pair[0].is(name) && pair[1].is("("));
            return Entry::Message {
                severity: Severity::Error,
                token,
                text: format!("undefined function '{name}'"),
            };
        }
        let Some(Message { severity, place, text }) = message(line) else {
            included_at = own(including_line(line)).or(included_at);
            return Entry::Text(line.to_owned());
        };
        let token = own(place).or(included_at).and_then(&token_at);
        Entry::Message { severity, token, text: text.to_owned() }
    };
    log.lines()
        .filter(|line| !NOISE.iter().any(|words| line.contains(words)))
        .take(MAX_LINES)
        .map(entry)
        .collect()
}

/// What a kernel takes of the processor, where the driver tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registers {
    pub used: u64,
    pub spilled_bytes: u64,
}

/// A finished build, good or bad.
#[derive(Debug)]
pub struct Compiled {
    /// The name of the error, if it did not build.
    pub failure: Option<String>,
    pub kernels: Vec<KernelInfo>,
    pub ns: u64,
    entries: Vec<Entry>,
    /// The text that was compiled, if the log may not hold for another layout of it.
    exact_text: Option<String>,
}

impl Compiled {
    pub fn new(program: &Program, built: Built) -> Self {
        let entries = entries(program, &built.log, built.logged_text.as_deref());
        let exact_text = built.warns_of_layout().then(|| program.unit.pasted.text.clone());
        Self { entries, exact_text, failure: built.failure, kernels: built.kernels, ns: built.ns }
    }

    /// For a program with the id of the one that was compiled.
    pub(super) fn holds_for(&self, program: &Program) -> bool {
        self.exact_text.as_ref().is_none_or(|text| *text == program.unit.pasted.text)
    }

    /// For a source that the preprocessor has refused, and the compiler has not seen.
    pub fn refused() -> Self {
        Self {
            failure: Some("refused".into()),
            kernels: Vec::new(),
            ns: 0,
            entries: Vec::new(),
            exact_text: None,
        }
    }

    fn locate(program: &Program, token: Option<usize>) -> Option<Location> {
        Some(program.unit.locate(*program.written().get(token?)?))
    }

    /// The compiler sees one text, and so cannot say these itself.
    fn include_lines(program: &Program, token: Option<usize>) -> String {
        let Some(token) = token.and_then(|at| program.written().get(at)) else { return String::new() };
        let includes: Vec<Location> = program.unit.map.includes(token.place).collect();
        includes.iter().rev().map(|at| format!("In file included from {}:{}:\n", at.file, at.line)).collect()
    }

    /// The log, with the user's files and lines in place of the compiler's.
    pub fn log(&self, program: &Program) -> String {
        let line = |entry: &Entry| match entry {
            Entry::Text(text) => format!("{text}\n"),
            Entry::Message { severity, token, text } => format!(
                "{}{}{}: {text}\n",
                Self::include_lines(program, *token),
                Self::locate(program, *token).map(|at| format!("{at}: ")).unwrap_or_default(),
                severity.word()
            ),
        };
        self.entries.iter().map(line).collect::<String>().trim().to_owned()
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(Entry::Text(text) | Entry::Message { text, .. })| text.as_str())
    }

    /// From the lines that `-cl-nv-verbose` adds.
    pub fn registers(&self, kernel: &str) -> Option<Registers> {
        let lines: Vec<&str> = self
            .texts()
            .skip_while(|line| !line.contains(&format!("Compiling entry function '{kernel}'")))
            .skip(1)
            .take_while(|line| !line.contains("Compiling entry"))
            .collect();
        let number_before = |words: &str| {
            lines.iter().find_map(|line| line.split_once(words)?.0.rsplit(' ').next()?.parse().ok())
        };
        Some(Registers {
            used: number_before(" registers")?,
            spilled_bytes: number_before(" bytes spill stores").unwrap_or(0),
        })
    }

    pub(super) fn errors_in_source(&self) -> usize {
        self.error_tokens().count()
    }

    /// As at an `#error`, or an `#include` of a missing file.
    pub(super) fn fails_in_directive(&self, program: &Program) -> bool {
        let mut places = self.error_tokens().filter_map(|token| Self::locate(program, Some(token)));
        places.any(|at| at.text.trim_start().starts_with('#'))
    }

    fn error_tokens(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Message { severity: Severity::Error, token, .. } => *token,
            _ => None,
        })
    }

    /// Whether it failed only because this configuration is too big for the device.
    pub fn is_too_large(&self) -> bool {
        // Intel's GPU driver prints its reason only when it is being debugged.
        self.failure.as_deref() == Some("CL_OUT_OF_RESOURCES")
            || self.texts().any(|line| TOO_LARGE.iter().any(|words| line.contains(words)))
    }

    pub fn diagnostics(&self, program: &Program, installed: &[Arc<DeviceInfo>]) -> Vec<Diagnostic> {
        if let Some(refusal) = &program.unit.notes.refusal {
            return vec![refusal.clone()];
        }
        let mut found = self.messages(program);
        let Some(failure) = &self.failure else { return found };
        let refusal = self.texts().find(|line| REFUSED_OPTION.iter().any(|words| line.contains(words)));
        let refuses_options = refusal.is_some() || failure == "CL_INVALID_BUILD_OPTIONS";
        if !self.is_too_large()
            && !refuses_options
            && let Some(explained) = consequences::explain(program, &found, installed)
        {
            return explained;
        }
        if refuses_options {
            let message = format!("the compiler refuses the options `{}`", program.options);
            let hint = "check the `options` directive";
            let hint =
                refusal.map_or(hint.into(), |reason| format!("{hint}. The compiler says: {}", reason.trim()));
            return vec![Diagnostic::input(message).hint(hint)];
        }
        if !found.iter().any(Diagnostic::is_error) {
            found.push(self.unexplained_failure(program, failure));
        }
        found
    }

    /// The errors and warnings, each once and with its hint.
    fn messages(&self, program: &Program) -> Vec<Diagnostic> {
        let mut recursion = hints::recursion(program);
        let mut found = Vec::new();
        for entry in &self.entries {
            let Entry::Message { severity, token, text } = entry else { continue };
            // A compiler that refuses recursion does not say where it is.
            let diagnostic = recursion.take_if(|_| text.contains("recursive call")).unwrap_or_else(|| {
                let mut diagnostic = Diagnostic::kernel(text).at(Self::locate(program, *token).as_ref());
                diagnostic.hint = hints::for_message(text, *token, program);
                diagnostic
            });
            let diagnostic = diagnostic.with_severity(*severity);
            if *severity != Severity::Note && !found.contains(&diagnostic) {
                found.push(diagnostic);
            }
        }
        found.extend(recursion);
        found
    }

    /// For a log without an error in any known form, or no log at all.
    fn unexplained_failure(&self, program: &Program, code: &str) -> Diagnostic {
        let reason = self.texts().find(|line| line.to_lowercase().contains("error")).or(self.texts().last());
        let message = match reason {
            Some(reason) => format!("the build failed: {}", reason.trim()),
            None => format!("the build failed with {code}, and the driver gives no log"),
        };
        if self.is_too_large() {
            let DeviceInfo { name, local_memory, .. } = &*program.device;
            let room = human::bytes(*local_memory);
            return Diagnostic::input(message)
                .hint(format!("use smaller `local` or private arrays: {name} has {room} of local memory"));
        }
        let tree = &program.tree;
        let has_no_body =
            |name: &&Token| tree.overloads(name.text).next().is_none() && !built_ins::is_reserved(&name.text);
        let failure = Diagnostic::kernel(message);
        match tree.function_heads.iter().map(|&at| &tree.tokens[at]).find(has_no_body) {
            Some(name) => failure
                .at(&program.unit.locate(*name))
                .hint(format!("`{}` has no body, and nothing is linked in", name.text)),
            None if reason.is_some() => failure.hint("the build log has all that the compiler said"),
            None => failure.hint("another device's compiler may say what is wrong"),
        }
    }
}

/// The compiler's reason why a source of clplay's own has not built, without its place there.
pub fn first_error(log: &str) -> &str {
    let Some((_, mut words)) = log.lines().find_map(|line| line.split_once("error: ")) else {
        return "the compiler gives no reason";
    };
    // PoCL puts the place after the word, and others before it.
    while let Some((place, rest)) = words.split_once(": ")
        && place.ends_with(|last: char| last.is_ascii_digit() || last == '>')
        && place.contains(':')
    {
        words = rest;
    }
    words.trim()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::build::program::tests::program;
    use crate::diagnostic::Blame;

    fn failed(program: &Program, log: &str) -> Compiled {
        Compiled::new(
            program,
            Built { failure: Some("CL_BUILD_PROGRAM_FAILURE".into()), log: log.into(), ..Built::default() },
        )
    }

    #[test]
    fn every_runtimes_format_gives_the_same_place() {
        for line in [
            "error: /tmp/a: b/tempfile_X.cl:2:8: it: broke",
            "error: t.cl:2:8 <Spelling=t.cl:1:1>: it: broke",
            "1:2:8: error: it: broke",
            "input.cl:2:8: fatal error: it: broke",
            "<kernel>:2:8: error: it: broke",
        ] {
            let Message { severity, place, text } = message(line).unwrap();
            let place = place.map(|place| (place.line, place.column));
            assert_eq!((severity, place, text), (Severity::Error, Some((2, 8)), "it: broke"), "{line}");
        }
    }

    #[test]
    fn the_first_error_comes_without_its_place() {
        for log in [
            "error: /tmp/a.cl:3:9: no member named 'q': 1",
            "error: /tmp/a.cl:3:9 <Spelling=/tmp/a.cl:7:1>: no member named 'q': 1",
            "Compilation started\n1:3:9: error: no member named 'q': 1\nfailed",
        ] {
            assert_eq!(first_error(log), "no member named 'q': 1");
        }
    }

    #[test]
    fn a_message_follows_its_token_when_comments_move() {
        let compiled = failed(&program("int a = b;"), "1:1:9: error: bad");
        let at =
            compiled.diagnostics(&program("// new\nint a /* é */ = b;"), &[])[0].location.clone().unwrap();
        assert_eq!((at.line, at.column(), at.spelling()), (2, 17, "b"));
    }

    /// This is clang's message with `-cl-ext=-cl_khr_fp64`.
    #[test]
    fn double_without_support_is_the_devices_lack() {
        let program = program("double d;");
        let log = "input.cl:1:1: error: use of type 'double' requires cl_khr_fp64 support";
        let [lack] = &failed(&program, log).diagnostics(&program, &[])[..] else { panic!("one error") };
        assert_eq!(lack.blame, Blame::Device);
        assert!(lack.hint.as_ref().unwrap().contains("use float"));
    }

    #[test]
    fn a_refused_option_is_the_users_error_beside_a_missing_feature_too() {
        let program = program("kernel void k(read_only pipe int p) {}");
        assert_eq!(
            failed(&program, "Invalid build option").diagnostics(&program, &[])[0].blame,
            Blame::Input
        );
    }

    /// This is the log of NVIDIA's driver, which has no sub-groups.
    #[test]
    fn a_missing_function_that_is_only_warned_of_explains_the_error_on_its_result() {
        let program =
            program("kernel void k(global uint *a) {\n*a = min(get_sub_group_id(), *a);\n*a = oops();\n}");
        let mut log = "<kernel>:2:10: warning: implicit declaration of function 'get_sub_group_id' is invalid in OpenCL\n\
            <kernel>:2:6: error: call to 'min' is ambiguous\n".to_owned();
        let blames = |log: &str| {
            Vec::from_iter(failed(&program, log).diagnostics(&program, &[]).iter().map(|own| own.blame))
        };
        assert_eq!(blames(&log), [Blame::Device]);
        log += "<kernel>:3:6: warning: implicit declaration of function 'oops' is invalid in OpenCL";
        assert_eq!(blames(&log), [Blame::Kernel, Blame::Device]);
    }

    #[test]
    fn only_a_name_that_is_undefined_is_a_missing_function() {
        assert_eq!(undefined_function("helper is undefined "), Some("helper"));
        for line in [
            "warning: k.cl:1:2: division by zero is undefined",
            "k.cl:1:2: warning: remainder by zero is undefined",
        ] {
            assert_eq!(undefined_function(line), None);
        }
    }

    #[test]
    fn both_versions_of_mesa_lead_to_a_function_without_a_body() {
        let program = program("int f(int);\nkernel void k(global int *a) { *a = f(1); }");
        for (log, line) in [
            ("(file=input,line=0,column=0,index=0): Unresolved external reference to \"f\".", 2),
            ("Missing module.", 1),
        ] {
            let at = failed(&program, log).diagnostics(&program, &[])[0].location.clone().unwrap();
            assert_eq!((at.line, at.spelling()), (line, "f"), "{log}");
        }
    }

    #[test]
    fn registers_are_read_per_kernel() {
        let log = "ptxas info    : Compiling entry function 'a' for 'sm_90'\n    0 bytes stack frame, 24 bytes spill stores, 8 bytes spill loads\nptxas info    : Used 32 registers\n\
            ptxas info    : Compiling entry function 'b' for 'sm_90'\nptxas info    : Used 10 registers, used 0 barriers";
        let compiled = failed(&program(""), log);
        assert_eq!(
            ["a", "b", "c"]
                .map(|kernel| compiled.registers(kernel).map(|found| (found.used, found.spilled_bytes))),
            [Some((32, 24)), Some((10, 0)), None]
        );
    }

    proptest! {
        #![proptest_config(crate::host::seeded::config())]

        #[test]
        fn a_failed_build_always_has_an_error(log in r"(error: |: error: |warning: |k.cl|:|[0-9]{1,22}|é|\n| |'|unknown type name | is undefined|file not found){0,12}") {
            let program = program("kernel void é(int a) {\n}");
            prop_assert!(failed(&program, &log).diagnostics(&program, &[]).iter().any(Diagnostic::is_error));
        }
    }
}
