//! Asks a device's compiler about its own macros, where a source's conditions depend on them.

use std::hash::{DefaultHasher, Hash, Hasher};

use ustr::Ustr;

use super::{Program, dialect};
use crate::device::protocol::Source;
use crate::source::Predefined;
use crate::source::syntax::built_ins;
use crate::text::human;

/// Room for a macro's text, one character to a number. Only numbers matter, and those are short.
const TEXT_LENGTH: usize = 64;
const MOST_NAMES: usize = 1024;

pub struct Questions(Vec<Ustr>);

/// The options that can change the answers.
fn options(program: &Program) -> String {
    let standard = program.guessed_standard.map(|standard| format!("-cl-std={standard}"));
    human::join(program.flags.other_options().chain(standard.as_deref()), " ")
}

/// Programs with the same key get the same answers.
pub fn key(program: &Program) -> u64 {
    let mut hasher = DefaultHasher::new();
    (options(program), program.device.index, &program.device.platform).hash(&mut hasher);
    hasher.finish()
}

/// The names that the program takes for no macros, but that the compiler may define. A question costs
/// a build, so the device's list of extensions is trusted, unless headers depend on it.
fn doubts(program: &Program) -> Vec<Ustr> {
    let notes = &program.unit.notes;
    // As OpenCL C 2.0, a compiler defines the macros of features whatever the device has.
    let is_as_2 = program.flags.standard() == Some("CL2.0");
    let is_listed = |name: &str| name.starts_with("cl_") || (name.starts_with("__opencl_c_") && !is_as_2);
    let assumed = notes.assumptions.iter().map(|assumption| assumption.name);
    let mut names: Vec<Ustr> = assumed.collect();
    if notes.chooses_headers {
        names.extend(notes.defaults.iter().filter(|name| built_ins::is_reserved(name)));
    } else {
        names.retain(|name| built_ins::is_reserved(name) && !is_listed(name));
    }
    names
}

pub fn are_in_doubt(program: &Program) -> bool {
    program.unit.notes.chooses_headers || !doubts(program).is_empty()
}

impl Questions {
    pub const KERNEL: &str = "clplay_macros";

    /// `None` if all is `known`.
    pub fn new(program: &Program, known: &Predefined) -> Option<Self> {
        let mut names: Vec<Ustr> = dialect::predefined(&program.device, None).into_keys().collect();
        names.sort_unstable();
        names.extend(
            doubts(program)
                .into_iter()
                .filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_')),
        );
        names.retain(|name| !known.contains_key(name));
        names.truncate(MOST_NAMES);
        (!names.is_empty()).then_some(Self(names))
    }

    /// How many numbers the kernel writes.
    pub fn len(&self) -> usize {
        self.0.len() * TEXT_LENGTH
    }

    pub fn source(&self, program: &Program) -> Source {
        let question = |(at, question): (usize, &Ustr)| {
            let name = question.split('(').next().unwrap_or_default();
            format!(
                "#ifdef {name}\nclplay_copy(clplay_out + {}, CLPLAY_TEXT(({question})));\n#endif\n",
                at * TEXT_LENGTH
            )
        };
        let text = format!(
            "#define CLPLAY_QUOTE(x) #x\n#define CLPLAY_TEXT(x) CLPLAY_QUOTE(x)\n\
            void clplay_copy(__global ulong *to, __constant char *text) {{\n\
                for (int k = 0; k < {TEXT_LENGTH} && text[k]; k++) to[k] = text[k];\n}}\n\
            __kernel void {}(__global ulong *clplay_out) {{\nfor (int k = 0; k < {}; k++) clplay_out[k] = 0;\n{}}}\n",
            Self::KERNEL,
            self.len(),
            self.0.iter().enumerate().map(question).collect::<String>()
        );
        let is_self_contained = !text.contains("__has_include");
        let mut hasher = DefaultHasher::new();
        (&text, key(program)).hash(&mut hasher);
        Source {
            id: hasher.finish(),
            text: text.into(),
            is_self_contained,
            options: options(program),
            ..program.source()
        }
    }

    /// A macro whose text is too long stands for itself.
    pub fn answers(&self, numbers: &[u64]) -> Predefined {
        let answer = |(&name, numbers): (&Ustr, &[u64])| {
            let text: String =
                numbers.iter().take_while(|&&code| code != 0).map(|&code| char::from(code as u8)).collect();
            let body = match text.strip_prefix('(') {
                Some(_) if text.len() == TEXT_LENGTH => Some(name.as_str()),
                Some(rest) => rest.strip_suffix(')'),
                None => None,
            };
            (name, body.map(str::to_owned))
        };
        self.0.iter().zip(numbers.chunks(TEXT_LENGTH)).map(answer).collect()
    }
}
