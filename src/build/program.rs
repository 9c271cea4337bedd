//! One source with one set of options, for one device.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::dialect;
use crate::device::protocol::{DeviceInfo, Feature, Source, Text};
use crate::diagnostic::{Diagnostic, Location};
use crate::host::{Digest, self_timing};
use crate::lang;
use crate::source::syntax::{self, Tree};
use crate::source::usage::KernelUse;
use crate::source::{self, BuildOptions, Code, CompilerPlace, Predefined, Token, Unit};

/// The words by which a source can depend on other files, or on the time of its build.
const OUTSIDE_WORDS: [&str; 10] = [
    "include",
    "include_next",
    "import",
    "embed",
    "__has_include",
    "__has_include_next",
    "__has_embed",
    "__DATE__",
    "__TIME__",
    "__TIMESTAMP__",
];

/// What the directives say about how to build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags {
    pub defines: Vec<(String, String)>,
    pub options: Vec<String>,
}

impl Flags {
    pub fn standard(&self) -> Option<&str> {
        self.options.iter().rev().find_map(|option| option.strip_prefix("-cl-std="))
    }

    fn makes_warnings_errors(&self) -> bool {
        self.options.iter().any(|option| option.starts_with("-Werror") || option == "-pedantic-errors")
    }

    /// The macros of `options -D`.
    pub fn option_defines(&self) -> impl Iterator<Item = (String, String)> {
        let joined =
            self.options.iter().enumerate().filter_map(|(at, option)| match option.strip_prefix("-D")? {
                "" => self.options.get(at + 1).map(String::as_str),
                rest => Some(rest),
            });
        joined
            .map(|define| define.split_once('=').unwrap_or((define, "1")))
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
    }

    /// The options but `-D` and `-I`, which clplay deals with itself.
    pub(super) fn other_options(&self) -> impl Iterator<Item = &str> {
        let is_ours = |option: &str| option.starts_with("-D") || option.starts_with("-I");
        let follows_ours = |at: usize| at > 0 && matches!(self.options[at - 1].as_str(), "-D" | "-I");
        self.options
            .iter()
            .enumerate()
            .filter(move |(at, option)| !is_ours(option) && !follows_ours(*at))
            .map(|(_, option)| option.as_str())
    }
}

/// A macro that the host would have defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GuessedMacro {
    pub name: &'static str,
    pub value: String,
    pub reason: &'static str,
}

/// What has been found out about a program since the directives were read.
#[derive(Clone, Debug, Default)]
struct Findings {
    /// Which of the programs of a host it is.
    part: usize,
    needs_newer_standard: bool,
    /// What the device's compiler has said of its own macros.
    predefined: Predefined,
    macros: Vec<GuessedMacro>,
    refusal: Option<Diagnostic>,
}

pub struct Program {
    pub code: Arc<Code>,
    pub device: Arc<DeviceInfo>,
    pub flags: Flags,
    pub unit: Unit,
    pub tree: Tree,
    pub id: u64,
    /// The `-cl-std` that was picked because the source needs one.
    pub guessed_standard: Option<&'static str>,
    /// As the user would pass them.
    pub options: String,
    /// Whether it needs no include that is left to the compiler, and asks for no date or time.
    pub(super) is_self_contained: bool,
    findings: Findings,
    /// Macros whose text cannot pass through `-D`. It goes before the source.
    prelude: String,
    built_as: Option<Arc<Program>>,
    uses: Mutex<HashMap<String, Arc<KernelUse>>>,
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Program").field(&self.code).field(&self.device.name).finish()
    }
}

impl Program {
    pub fn new(code: Arc<Code>, flags: Flags, device: Arc<DeviceInfo>) -> Self {
        Self::with_findings(code, flags, device, Findings::default())
    }

    fn amended(&self, amend: impl FnOnce(&mut Findings)) -> Self {
        let mut findings = self.findings.clone();
        amend(&mut findings);
        Self::with_findings(self.code.clone(), self.flags.clone(), self.device.clone(), findings)
    }

    /// The same source with other macros or options.
    pub fn with_flags(&self, flags: Flags) -> Self {
        Self::with_findings(self.code.clone(), flags, self.device.clone(), self.findings.clone())
    }

    /// Keeps its own macros and tokens, but is built as another program of the same [`super::essence`] is.
    pub fn built_as(self, other: &Arc<Self>) -> Self {
        Self { id: other.id, built_as: Some(other.clone()), ..self }
    }

    /// The one that the compiler gets.
    fn built(&self) -> &Self {
        self.built_as.as_deref().unwrap_or(self)
    }

    /// Another of the host's programs, with the same options.
    pub(super) fn of_part(&self, part: usize) -> Self {
        self.amended(|findings| *findings = Findings { part, ..Findings::default() })
    }

    /// The same program, which gives this error in place of a build.
    pub(super) fn refusing(&self, refusal: Diagnostic) -> Self {
        self.amended(|findings| findings.refusal = Some(refusal))
    }

    /// With this `-cl-std` in the place of the stated one.
    pub(super) fn with_standard(&self, standard: &str) -> Self {
        let mut flags = self.flags.clone();
        flags.options.retain(|option| !option.starts_with("-cl-std="));
        flags.options.push(format!("-cl-std={standard}"));
        let findings = Findings { predefined: Predefined::new(), ..self.findings.clone() };
        Self::with_findings(self.code.clone(), flags, self.device.clone(), findings)
    }

    pub fn with_newest_standard(&self) -> Self {
        self.amended(|findings| {
            findings.needs_newer_standard = true;
            findings.predefined.clear();
        })
    }

    /// Whether its options name OpenCL C 2 or later.
    pub fn asks_for_opencl_2(&self) -> bool {
        let standard = self.flags.standard().or(self.guessed_standard);
        standard.is_some() && dialect::language(&self.device, standard) >= 200
    }

    pub(super) fn with_predefined(&self, predefined: Predefined) -> Self {
        self.amended(|findings| {
            // The answers hold for this standard.
            findings.needs_newer_standard |= self.guessed_standard.is_some();
            findings.predefined = predefined;
        })
    }

    /// Each takes the place of an earlier guess for its name.
    pub fn with_macros(&self, macros: impl IntoIterator<Item = GuessedMacro>) -> Self {
        self.amended(|findings| {
            for guess in macros {
                findings.macros.retain(|earlier| earlier.name != guess.name);
                findings.macros.push(guess);
            }
        })
    }

    pub fn guessed_macros(&self) -> &[GuessedMacro] {
        &self.findings.macros
    }

    fn with_findings(code: Arc<Code>, flags: Flags, device: Arc<DeviceInfo>, findings: Findings) -> Self {
        let _timing = self_timing::span("front-end");
        let defines = all_defines(&flags, &findings);
        let read = |standard: Option<&str>| {
            let (unit, live) =
                with_options(&code, &flags, &device, &findings, standard, &defines, source::preprocess);
            (unit, syntax::parse(live))
        };
        let newest = if flags.standard().is_some() { None } else { dialect::newest_standard(&device) };
        let (mut unit, mut tree) = read(flags.standard().or(newest));
        let is_modern =
            newest.is_some() && (findings.needs_newer_standard || dialect::wants_modern(&unit, &tree));
        let guessed_standard = if is_modern { newest } else { None };
        if guessed_standard != newest && unit.pasted.mentions(&["__OPENCL_C_VERSION__"]) {
            (unit, tree) = read(None);
        }
        unit.notes.refusal = unit.notes.refusal.or_else(|| findings.refusal.clone());
        if flags.makes_warnings_errors() || unit.may_make_warnings_errors() {
            // A comment or an indentation can then fail the build.
            unit.meaning = Digest::of(&unit.pasted.text);
        }
        let (plain, odd): (Vec<_>, Vec<_>) = defines.iter().partition(|(_, value)| {
            !value.is_empty() && value.chars().all(|c| c.is_ascii_alphanumeric() || "_.+-".contains(c))
        });
        let options = plain
            .iter()
            .map(|(name, value)| format!("-D{name}={value}"))
            .chain(flags.other_options().map(str::to_owned))
            .chain(guessed_standard.map(|standard| format!("-cl-std={standard}")));
        let options = crate::text::human::join(options, " ");
        let prelude: String = odd.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
        let mut program = Self {
            id: 0,
            is_self_contained: is_self_contained(&unit, &tree, [&options, &prelude]),
            code,
            device,
            flags,
            unit,
            tree,
            guessed_standard,
            options,
            findings,
            prelude,
            built_as: None,
            uses: Mutex::default(),
        };
        program.id = program.id_of((program.unit.meaning, &program.options, &program.prelude));
        program
    }

    /// For a source that is built on its device and in its folder.
    fn id_of(&self, source: impl Hash) -> u64 {
        // In another folder, the compiler may find other headers.
        let folder = (!self.is_self_contained).then(|| self.folder());
        let mut hasher = DefaultHasher::new();
        (source, folder, self.device.index, &self.device.platform).hash(&mut hasher);
        hasher.finish()
    }

    /// What the preprocessor makes of the source with these macros in place of its own.
    pub(super) fn preprocess_with(&self, defines: &[(String, String)]) -> (Unit, Vec<Token>) {
        let standard = self.flags.standard().or(self.guessed_standard);
        with_options(
            &self.code,
            &self.flags,
            &self.device,
            &self.findings,
            standard,
            defines,
            source::preprocess,
        )
    }

    /// What its macros would make of a text that stood before the tree's token at each of these positions.
    pub fn expand_at(&self, text: &str, positions: &[usize]) -> Result<Vec<Vec<Token>>, Diagnostic> {
        let (standard, defines) =
            (self.flags.standard().or(self.guessed_standard), all_defines(&self.flags, &self.findings));
        let expand = |code: &Code, options: &BuildOptions| source::expand_at(code, options, text, positions);
        with_options(&self.code, &self.flags, &self.device, &self.findings, standard, &defines, expand)
    }

    /// The text that the compiler gets.
    pub fn text(&self) -> String {
        format!("{}{}", self.prelude, self.unit.pasted.text)
    }

    /// The kernels without parameters, on the driver that cannot build those with argument info.
    fn bare_kernels(&self) -> impl Iterator<Item = &str> {
        let bare = self
            .tree
            .kernels()
            .filter(|kernel| kernel.params.is_empty() && !self.device.describes_kernels_without_parameters());
        bare.map(|kernel| kernel.name.spelling())
    }

    pub(super) fn has_bare_kernels(&self) -> bool {
        self.bare_kernels().next().is_some()
    }

    /// Where [`Self::source`] gives no argument info: a copy that does, and is never launched.
    pub fn source_for_signatures(&self) -> Option<Source> {
        let padding: String =
            self.bare_kernels().map(|name| format!("#define {name}(...) {name}(int unused)\n")).collect();
        let has_params = self.tree.kernels().any(|kernel| !kernel.params.is_empty());
        let source = (has_params && !padding.is_empty()).then(|| self.source())?;
        Some(Source {
            id: !self.id,
            text: source.text.between(&padding, ""),
            options: source.options + " -cl-kernel-arg-info",
            ..source
        })
    }

    pub fn source(&self) -> Source {
        if let Some(other) = &self.built_as {
            return other.source();
        }
        // None of the added options changes the generated code.
        let verbose = self.device.verbose_option().map(|option| format!(" {option}")).unwrap_or_default();
        let arg_info = if self.has_bare_kernels() { "" } else { " -cl-kernel-arg-info" };
        Source {
            id: self.id,
            text: self.pasted_text().between(&self.prelude, ""),
            options: format!("{} -I .{arg_info}{verbose}", self.options),
            folder: self.folder(),
            is_self_contained: self.is_self_contained,
        }
    }

    /// The compiler's text, but for the macros before it.
    pub(super) fn pasted_text(&self) -> Text {
        Text::with_meaning(self.unit.pasted.text.clone(), self.unit.meaning)
    }

    /// A source of clplay's own making that is built like this one, but without its macros.
    pub fn derived_source(&self, text: String, more_options: &[&str]) -> Source {
        let standard = self.guessed_standard.map(|standard| format!("-cl-std={standard}"));
        let options =
            self.flags.other_options().chain(standard.as_deref()).chain(more_options.iter().copied());
        // clplay's own code needs `static`, which came with OpenCL C 1.2.
        let is_older = |option: &str| {
            option
                .strip_prefix("-cl-std=")
                .is_some_and(|own| dialect::language(&self.device, Some(own)) < 120)
        };
        let options = options.map(|option| if is_older(option) { "-cl-std=CL1.2" } else { option });
        let options = crate::text::human::join(options, " ");
        let (id, folder) = (self.id_of((&text, &options)), self.folder());
        Source { id, text: text.into(), options, folder, is_self_contained: self.is_self_contained }
    }

    /// Whether a pointer without an address space can point into any.
    pub fn has_generic_pointers(&self) -> bool {
        let standard = self.flags.standard().or(self.guessed_standard);
        let has_them =
            self.device.supports(Feature::GenericAddressSpace) || self.device.hides_generic_pointers();
        dialect::language(&self.device, standard) >= 200 && has_them
    }

    fn folder(&self) -> PathBuf {
        let folder = self.code.main.folder();
        std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned())
    }

    /// A source of this program, for a build whose variables must start from their initial values.
    pub fn afresh(&self, mut source: Source) -> Source {
        static BUILDS: AtomicU64 = AtomicU64::new(0);
        if self.device.shares_state_between_builds() {
            source.options += &format!(" -DCLPLAY_BUILD={}", BUILDS.fetch_add(1, Ordering::Relaxed));
        }
        source
    }

    /// The tokens of the compiler's text, before any macro or condition is applied.
    pub fn written(&self) -> &[Token] {
        self.unit.pasted.tokens()
    }

    /// The index among those of the token that a compiler's message points at.
    pub fn token_index(&self, place: CompilerPlace) -> Option<usize> {
        self.token_finder(None)(place)
    }

    /// The same for the messages of one log. `logged_text` is what the compiler got, if that was this
    /// program before its comments changed.
    pub fn token_finder(&self, logged_text: Option<&str>) -> impl Fn(CompilerPlace) -> Option<usize> {
        let (pasted, prelude) = (&self.unit.pasted, &self.built().prelude);
        let earlier =
            logged_text.and_then(|text| text.strip_prefix(prelude)).map(|text| pasted.starts_in(text));
        move |place| pasted.token_at(place, prelude.lines().count(), earlier.as_ref())
    }

    /// The lines of the compiler's text that start with `#`.
    pub(super) fn directive_lines(&self) -> impl Iterator<Item = &[Token]> {
        source::directive_lines(self.written())
    }

    pub fn usage(&self, kernel: &str) -> Arc<KernelUse> {
        self.uses
            .lock()
            .entry(kernel.to_owned())
            .or_insert_with(|| {
                let _timing = self_timing::span("front-end");
                Arc::new(KernelUse::of(&self.tree, kernel))
            })
            .clone()
    }

    pub fn kernel_location(&self, kernel: &str) -> Option<Location> {
        Some(self.unit.locate(self.tree.function(kernel)?.name))
    }

    /// That of the first token inside a kernel's braces.
    pub fn body_location(&self, kernel: &str) -> Option<Location> {
        let brace = self.tree.body(self.tree.function(kernel)?).tokens.start as usize;
        Some(self.unit.locate(*self.tree.tokens.get(brace + 1)?))
    }

    /// Whether launches leave something behind in the program itself.
    pub fn has_state(&self) -> bool {
        self.tree.lasting_variables().next().is_some()
    }
}

/// Even an `#include` that seems dead counts, since the compiler has the last word on conditions.
fn is_self_contained(unit: &Unit, tree: &Tree, given: [&str; 2]) -> bool {
    // `##` can make one of those words, and so can a `-D`.
    !unit.pasted.mentions(&OUTSIDE_WORDS)
        && !tree.tokens.iter().any(|token| OUTSIDE_WORDS.contains(&token.spelling()))
        && !OUTSIDE_WORDS.iter().any(|word| given.iter().any(|text| text.contains(word)))
}

fn all_defines(flags: &Flags, findings: &Findings) -> Vec<(String, String)> {
    flags
        .option_defines()
        .filter(|(name, _)| flags.defines.iter().all(|(own, _)| own != name))
        .chain(flags.defines.iter().cloned())
        .chain(findings.macros.iter().map(|guess| (guess.name.to_owned(), guess.value.clone())))
        .collect()
}

fn with_options<T>(
    code: &Code,
    flags: &Flags,
    device: &DeviceInfo,
    findings: &Findings,
    standard: Option<&str>,
    defines: &[(String, String)],
    preprocess: impl FnOnce(&Code, &BuildOptions) -> T,
) -> T {
    let mut predefined = dialect::predefined(device, standard);
    predefined.extend(findings.predefined.clone());
    let include_folders = &lang::include_folders(&flags.options, &code.base);
    preprocess(code, &BuildOptions { part: findings.part, predefined: &predefined, defines, include_folders })
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::source::{Origin, SourceFile};

    pub fn program(text: &str) -> Program {
        program_in("k.cl", text)
    }

    pub fn program_in(name: &str, text: &str) -> Program {
        let file = SourceFile::new(name.as_ref(), Origin::Disk, text.into()).unwrap();
        Program::new(
            Arc::new(Code::new(file.into(), ".".into(), Vec::new(), Box::new(|_| {}))),
            Flags::default(),
            Arc::default(),
        )
    }

    #[test]
    fn nvidia_gets_argument_info_only_where_every_kernel_has_a_parameter() {
        let nvidia =
            Arc::new(DeviceInfo { macros: vec!["cl_nv_compiler_options".into()], ..DeviceInfo::default() });
        let mixed = Program::new(
            program("kernel void a(void) {} kernel void b(int n) {}").code,
            Flags::default(),
            nvidia,
        );
        let padded = mixed.source_for_signatures().unwrap();
        assert!(!mixed.source().options.contains("arg-info") && padded.options.contains("arg-info"));
        assert!(padded.text.starts_with("#define a(...) a(int unused)\nkernel"));
    }

    #[test]
    fn only_live_words_of_opencl_2_raise_the_standard() {
        let device = Arc::new(DeviceInfo { language: 300, ..DeviceInfo::default() });
        let on_device = |text| Program::new(program(text).code, Flags::default(), device.clone());
        for (text, standard) in [
            ("int f(int a) { return ctz(a); }", Some("CL3.0")),
            ("#define ORDER memory_order_relaxed\nint a = ORDER;", Some("CL3.0")),
            ("#ifdef __opencl_c_fp64\n#endif", Some("CL3.0")),
            ("#if 0\n#elif __opencl_c_fp64\n#endif", Some("CL3.0")),
            ("#if 0\nctz(memory_order_relaxed);\n#if __opencl_c_fp64\n#endif\n#endif", None),
            ("#define UNUSED work_group_barrier", None),
        ] {
            assert_eq!(on_device(text).guessed_standard, standard, "{text}");
        }
        // The compiler may have a macro that clplay does not know of.
        let hidden = on_device("#ifdef VENDOR\nint f(int a) { return ctz(a); }\n#endif");
        assert_eq!(hidden.guessed_standard, None);
        assert!(dialect::newer_standard_may_help("error: use of undeclared identifier 'ctz'", &device));
        assert!(!dialect::newer_standard_may_help("error: use of undeclared identifier 'actz'", &device));
    }

    #[test]
    fn layout_counts_where_a_warning_is_an_error() {
        let flags = Flags { options: vec!["-Werror".into()], ..Flags::default() };
        let [tight, loose] = ["if (a);", "if (a)\n;"].map(|text| program(text).with_flags(flags.clone()));
        assert_ne!(tight.id, loose.id);
        assert_ne!(tight.source().text.digest(), loose.source().text.digest());
    }

    #[test]
    fn layout_counts_where_a_pragma_makes_a_warning_an_error() {
        let counts = |head: &str| {
            let [tight, loose] = ["if (a);", "if (a)\n;"].map(|text| program(&format!("{head}\n{text}")));
            tight.id != loose.id && tight.source().text.digest() != loose.source().text.digest()
        };
        for head in [
            "#pragma clang diagnostic error \"-Wempty-body\"",
            "#pragma GCC diagnostic fatal \"-Wall\"",
            "#define DO(x) _Pragma(#x)\nDO(clang diagnostic error \"-Wempty-body\")",
            "#ifdef __VENDOR__\n#pragma clang diagnostic error \"-Wall\"\n#endif",
            "#include \"elsewhere.h\"",
        ] {
            assert!(counts(head), "{head}");
        }
        assert!(!counts("#pragma clang diagnostic ignored \"-Wempty-body\""));
    }

    #[test]
    fn the_folder_counts_only_where_the_compiler_looks_for_a_header() {
        let ids = |name, text: &str| {
            let program = program_in(name, text);
            [program.id, program.derived_source(text.into(), &[]).id]
        };
        assert_eq!(ids("ann/k.cl", "int a;"), ids("bob/k.cl", "int a;"));
        let [ann, bob] =
            ["ann/k.cl", "bob/k.cl"].map(|name| ids(name, "#ifdef OWN\n#include \"a.h\"\n#endif"));
        assert!(ann[0] != bob[0] && ann[1] != bob[1]);
    }

    #[test]
    fn only_an_edit_to_the_code_makes_a_new_program() {
        let id = |text| program(text).id;
        assert_eq!(
            id("#define F(x) x\nint a = 1;"),
            id("// note\n#define F(x) x // note\n\nint a /* note */ =\n1;")
        );
        assert_ne!(id("#define F(x) x"), id("#define F (x) x"));
        assert_ne!(id("#define A\nint a;"), id("#define A int a;"));
        assert_ne!(id("int a = __LINE__;"), id("\nint a = __LINE__;"));
        assert_ne!(id("int a = __builtin_COLUMN();"), id("/**/int a = __builtin_COLUMN();"));
        assert_eq!(id("int a = __builtin_COLUMN();"), id("// note\nint a = __builtin_COLUMN(); // note"));
        let pasting = "#define C(a, b) a##b\nint a = C(__builtin_, LINE)();";
        assert_ne!(id(pasting), program(&format!("\n{pasting}")).id);
        assert_ne!(id("#define S(x) #x\nint a = *S(a+b);"), id("#define S(x) #x\nint a = *S(a + b);"));
    }
}
