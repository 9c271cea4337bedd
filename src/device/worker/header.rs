//! Spares PoCL the declarations of the built-in functions that a source never names.
//!
//! Four fifths of a small build go into Clang's `opencl-c.h`, which PoCL reads before every source. With that
//! header's guard defined it reads none of it, and a copy without the unused lines can go before the source.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::device::protocol::Source;
use crate::host;
use crate::source::lexemes;

const GUARD: &str = "_OPENCL_H_";
/// To compare the two ways, or to rule this one out as a cause.
const WHOLE_HEADER_VARIABLE: &str = "CLPLAY_WHOLE_HEADER";

/// Its lines in stretches, each with the function that it declares, if that is all that it does.
pub struct Header(Vec<(Option<String>, String)>);

impl Header {
    /// That of the PoCL which this process has loaded.
    pub fn of_loaded_pocl() -> Option<Self> {
        if std::env::var_os(WHOLE_HEADER_VARIABLE).is_some_and(|value| !value.is_empty()) {
            return None;
        }
        let libraries =
            Vec::from_iter(host::loaded_libraries().into_iter().filter(|path| path.contains("/libpocl.so")));
        let [library] = &libraries[..] else { return None };
        let read = |prefix: &Path| fs::read_to_string(prefix.join("share/pocl/include/opencl-c.h")).ok();
        Path::new(library).ancestors().find_map(read).map(|text| Self::parse(&text))
    }

    fn parse(text: &str) -> Self {
        let mut stretches: Vec<(Option<String>, String)> = Vec::new();
        for line in text.split_inclusive('\n').filter(|line| !line.starts_with("#include")) {
            match (declared_function(line), stretches.last_mut()) {
                (name, Some((last, lines))) if last.as_deref() == name => *lines += line,
                (name, _) => stretches.push((name.map(str::to_owned), line.to_owned())),
            }
        }
        Self(stretches)
    }

    /// The text and the options that build the same program as the `source` does, on the same lines.
    pub fn shortened_for(&self, source: &Source) -> Option<(String, String)> {
        let mut macros =
            source.options.split("-D").skip(1).filter_map(|rest| words_in(rest.trim_start()).next());
        // `-Dp=3` breaks some declaration, here as on every driver with this header.
        if macros.any(|name| self.declares_with(name)) {
            return None;
        }
        let words: HashSet<_> =
            lexemes(&source.text).chain(lexemes(&source.options)).map(|word| word.text).collect();
        let is_word = |word: &str| words.contains(word);
        let pastes = is_word("##") || is_word("%:%:");
        let is_named = |name: &str| is_word(name) || (pastes && can_be_pasted(name, &is_word));
        let needed = self.0.iter().filter(|(name, _)| name.as_deref().is_none_or(is_named));
        let lines: String = needed.map(|(_, lines)| lines.as_str()).collect();
        let text = format!(
            "#undef {GUARD}\n#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"\n\
             {lines}\n#pragma clang diagnostic pop\n#line 1\n{}",
            &*source.text
        );
        Some((text, format!("{} -D{GUARD}", source.options)))
    }

    fn declares_with(&self, word: &str) -> bool {
        let mut declarations = self.0.iter().filter(|(name, _)| name.is_some());
        declarations.any(|(_, lines)| lines.contains(word) && words_in(lines).any(|own| own == word))
    }
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// For a line such as `float __ovld __cnfn acos(float);`.
fn declared_function(line: &str) -> Option<&str> {
    let (head, _) = line.trim_end().strip_suffix(");")?.split_once('(')?;
    let name = head.trim_end().rsplit([' ', '*']).next()?;
    let is_plain = line.starts_with(char::is_lowercase) && name.starts_with(char::is_lowercase);
    (is_plain && head.contains(" __ovld ")).then_some(name)
}

/// Whether the name is a chain of words.
fn can_be_pasted(name: &str, is_word: &impl Fn(&str) -> bool) -> bool {
    let mut starts = vec![0];
    for end in 1..=name.len() {
        if starts.iter().any(|&start| name.get(start..end).is_some_and(is_word)) {
            starts.push(end);
        }
    }
    starts.last() == Some(&name.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::protocol::Internal;

    const HEADER: &str = "#include \"opencl-c-base.h\"
#ifdef cl_khr_fp64
double __ovld __cnfn cos(double);
#endif
float __ovld __cnfn cos(float);
float __ovld __cnfn sin (float);
int4 __ovld __cnfn convert_int4(float4);
int __ovld __cnfn mad24(int,
                        int, int);
int printf(__constant const char *, ...);
";

    /// How many lines of the header are left that have each of its names.
    fn kept(text: &str, options: &str) -> [usize; 5] {
        let source = Source { options: options.into(), ..Source::internal(Internal::Peak, text) };
        let (shortened, _) = Header::parse(HEADER).shortened_for(&source).unwrap();
        let (header, own) = shortened.split_once("#line 1\n").unwrap();
        assert!(own == text && header.contains("#ifdef cl_khr_fp64") && !header.contains("#include"));
        [" cos(", " sin ", " convert_int4(", " mad24(", " printf("].map(|name| header.matches(name).count())
    }

    #[test]
    fn only_a_plain_declaration_of_a_function_that_is_never_named_is_dropped() {
        assert_eq!(kept("cosine(sin_) // cos\n/* sin */", ""), [0, 0, 0, 1, 1]);
        assert_eq!(kept("co\\\ns(1)", "-DOP=sin"), [2, 1, 0, 1, 1]);
    }

    #[test]
    fn the_whole_header_is_left_to_a_macro_that_changes_a_declaration() {
        for (options, is_shortened) in
            [("-D float4=float", false), ("-DA -Dcos", false), ("-Dflo -DT=float", true)]
        {
            let source = Source { options: options.into(), ..Source::internal(Internal::Peak, "") };
            assert_eq!(Header::parse(HEADER).shortened_for(&source).is_some(), is_shortened, "{options}");
        }
    }

    #[test]
    fn a_name_that_a_macro_can_paste_together_counts_as_named() {
        assert_eq!(kept("convert_ T N", "-DT=int -DN=4"), [0, 0, 0, 1, 1]);
        assert_eq!(kept("convert_ ## T ## N", "-DT=int -DN=4"), [0, 0, 1, 1, 1]);
    }
}
