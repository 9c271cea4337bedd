//! Reads build logs. Messages are tied to tokens and not to lines, so they stay in the right place
//! when comments move and nothing is rebuilt.

use std::sync::Arc;

use super::{Program, dialect, hints};
use crate::diagnostic::{Blame, Diagnostic, Location, Severity};
use crate::protocol::{Built, DeviceInfo, Feature, KernelInfo};

#[derive(Debug, PartialEq, Eq)]
struct Message<'a> {
    severity: Severity,
    /// Line and column in the compiled text. `None` in the driver's own headers.
    place: Option<(usize, usize)>,
    text: &'a str,
}

const SEVERITIES: [(&str, Severity); 4] = [
    ("fatal error: ", Severity::Error),
    ("error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("note: ", Severity::Note),
];

/// Reads `FILE:LINE:COLUMN`.
fn place(text: &str) -> Option<Option<(usize, usize)>> {
    let mut parts = text.split(" <Spelling=").next()?.rsplitn(3, ':');
    let (column, line, file) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?);
    let is_foreign =
        file.ends_with(".h") || ["<built-in", "<command line"].iter().any(|name| file.contains(name));
    Some((!is_foreign).then_some((line, column)))
}

fn message(line: &str) -> Option<Message<'_>> {
    SEVERITIES.into_iter().find_map(|(word, severity)| {
        // PoCL puts the severity first; the others put the place first.
        let (at, text) = match line.strip_prefix(word) {
            Some(rest) => rest
                .match_indices(": ")
                .find_map(|(end, _)| Some((place(&rest[..end])?, &rest[end + 2..])))
                .unwrap_or((None, rest)),
            None => line
                .split_once(&format!(": {word}"))
                .and_then(|(before, text)| Some((place(before)?, text)))?,
        };
        Some(Message { severity, place: at, text })
    })
}

/// The function that a linker's line says is missing.
fn undefined_function(line: &str) -> Option<&str> {
    let after = [
        "Cannot find symbol ",
        "Unresolved extern function ",
        "undefined symbol: ",
        "undefined hidden symbol: ",
    ]
    .into_iter()
    .find_map(|words| line.split_once(words));
    let name = after.map(|(_, rest)| rest).or_else(|| line.trim().strip_suffix(" is undefined"))?;
    name.split_whitespace().next().map(|name| name.trim_matches(['\'', '`', '"']))
}

#[derive(Debug)]
enum Entry {
    Text(String),
    Message { severity: Severity, token: Option<usize>, text: String },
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
}

impl Compiled {
    pub fn new(program: &Program, built: Built) -> Self {
        let entry = |line: &str| match (undefined_function(line), message(line)) {
            (Some(name), _) => {
                let token =
                    program.code.tokens.windows(2).rposition(|pair| pair[0].is(name) && pair[1].is("("));
                Entry::Message {
                    severity: Severity::Error,
                    token,
                    text: format!("undefined function '{name}'"),
                }
            }
            (_, Some(Message { severity, place, text })) => Entry::Message {
                severity,
                token: place.and_then(|(line, column)| program.token_index(line, column)),
                text: text.to_owned(),
            },
            _ => Entry::Text(line.to_owned()),
        };
        // NVIDIA says this of every kernel.
        let lines = built.log.lines().filter(|line| !line.contains("so overriding noinline attribute"));
        Self {
            entries: lines.take(2000).map(entry).collect(),
            failure: built.failure,
            kernels: built.kernels,
            ns: built.ns,
        }
    }

    fn locate(program: &Program, token: Option<usize>) -> Option<Location> {
        program.code.locate(program.code.tokens.get(token?)?)
    }

    /// The log, with the user's files and lines in place of the compiler's.
    pub fn log(&self, program: &Program) -> String {
        let line = |entry: &Entry| match entry {
            Entry::Text(text) => format!("{text}\n"),
            Entry::Message { severity, token, text } => format!(
                "{}{}: {text}\n",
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

    /// Whether it failed only because this configuration is too big for the device.
    pub fn is_too_large(&self) -> bool {
        self.texts().any(|line| line.contains("uses too much") || line.contains("exceeds limit"))
    }

    pub fn diagnostics(&self, program: &Program, installed: &[Arc<DeviceInfo>]) -> Vec<Diagnostic> {
        let mut found = hints::recursion(program);
        for entry in &self.entries {
            let Entry::Message { severity: severity @ (Severity::Error | Severity::Warning), token, text } =
                entry
            else {
                continue;
            };
            let mut diagnostic =
                Diagnostic::kernel(text).with_severity(*severity).at(Self::locate(program, *token).as_ref());
            diagnostic.hint = hints::for_message(text, *token, program);
            if !found.contains(&diagnostic) {
                found.push(diagnostic);
            }
        }
        let Some(failure) = &self.failure else { return found };
        if let Some(lacking) = self.lacking(program, &found, installed) {
            return vec![lacking];
        }
        if failure == "CL_INVALID_BUILD_OPTIONS"
            || self.texts().any(|line| {
                [
                    "Invalid build option",
                    "unknown argument",
                    "Unrecognized build option",
                    "Don't understand command line",
                ]
                .iter()
                .any(|words| line.contains(words))
            })
        {
            return vec![
                Diagnostic::input(format!("the compiler refuses the options `{}`", program.options))
                    .hint(self.texts().next().unwrap_or("check the `options` directive").trim().to_owned()),
            ];
        }
        if !found.iter().any(Diagnostic::is_error) {
            let reason = self
                .texts()
                .find(|line| line.to_lowercase().contains("error"))
                .or(self.texts().last())
                .unwrap_or("the compiler gives no reason");
            let blame = if self.is_too_large() { Blame::Input } else { Blame::Kernel };
            found.push(
                Diagnostic::error(blame, format!("the build failed: {}", reason.trim()))
                    .hint("the build log has all that the compiler said"),
            );
        }
        found
    }

    /// The missing feature behind a failed build.
    fn lacking(
        &self,
        program: &Program,
        errors: &[Diagnostic],
        installed: &[Arc<DeviceInfo>],
    ) -> Option<Diagnostic> {
        let said = |words: &str| {
            errors
                .iter()
                .find(|error| error.is_error() && error.message.contains(words))
                .map(|error| error.location.clone())
        };
        let used = dialect::needed_features(&program.outline, None)
            .into_iter()
            .map(|(feature, token)| (feature, program.code.locate(token)));
        // `half` and `double` are the cause only if the compiler says so: a mention may be harmless.
        let used = used.filter(|(feature, _)| feature.is_modern() || *feature == Feature::Images);
        let asked_for_2 = program.flags.standard().is_some_and(|standard| standard >= "CL2");
        let implied = [
            (
                Feature::Half,
                said("type 'half")
                    .or(said("cl_khr_fp16"))
                    .or(said("_half' is not allowed"))
                    .or(said(" half' is not allowed"))
                    .or(said("name 'half")),
            ),
            (Feature::Double, said("cl_khr_fp64").or(said("name 'double"))),
            (Feature::GenericAddressSpace, said("changes address space").filter(|_| asked_for_2)),
        ];
        let mut needs = used.chain(implied.into_iter().filter_map(|(feature, at)| Some((feature, at?))));
        needs
            .find(|(feature, _)| !program.device.supports(*feature))
            .map(|(feature, at)| dialect::unsupported(program, feature, installed).at(at.as_ref()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::compiler::program::tests::program;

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
            assert_eq!(
                message(line),
                Some(Message { severity: Severity::Error, place: Some((2, 8)), text: "it: broke" }),
                "{line}"
            );
        }
    }

    #[test]
    fn a_message_follows_its_token_when_comments_move() {
        let compiled = failed(&program("int a = b;"), "1:1:9: error: bad");
        let at =
            compiled.diagnostics(&program("// new\nint a /* é */ = b;"), &[])[0].location.clone().unwrap();
        assert_eq!((at.line, at.column(), at.spelling()), (2, 17, "b"));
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
        #![proptest_config(crate::seeded::config())]

        #[test]
        fn a_failed_build_always_has_an_error(log in r"(error: |: error: |warning: |k.cl|:|[0-9]{1,22}|é|\n| |'|unknown type name | is undefined|file not found){0,12}") {
            let program = program("kernel void é(int a) {\n}");
            prop_assert!(failed(&program, &log).diagnostics(&program, &[]).iter().any(Diagnostic::is_error));
        }
    }
}
