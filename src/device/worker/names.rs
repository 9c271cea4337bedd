//! Gives back the user's names where a driver's headers have put a prefix before them.
//!
//! The driver reports `_cl_length` whether the source says that or `length`, so the source decides.

use crate::device::protocol::{KernelInfo, Source};

pub struct Names<'a> {
    prefix: &'a str,
    /// Of the source and then of its options, in order.
    words: Vec<&'a str>,
}

impl<'a> Names<'a> {
    pub fn new(prefix: &'a str, source: &'a Source) -> Self {
        Self { prefix, words: [words(&source.text), words(&source.options)].concat() }
    }

    pub fn restore_kernel(&self, kernel: &mut KernelInfo) {
        let from_title = &self.words[self.title(&kernel.name).unwrap_or(0)..];
        for param in &mut kernel.params {
            param.name = self.spelling(&param.name, from_title).to_owned();
            param.type_name = self.restore_text(&param.type_name);
        }
        let name = self.spelling(&kernel.name, from_title).to_owned();
        if name != kernel.name {
            kernel.driver_name = Some(std::mem::replace(&mut kernel.name, name));
        }
    }

    /// Leaves alone every word that the source has anywhere.
    pub fn restore_text(&self, text: &str) -> String {
        let mut restored = String::new();
        for piece in text.split_inclusive(|c| !is_word_char(c)) {
            let word = piece.trim_end_matches(|c| !is_word_char(c));
            restored += self.spelling(word, &[]);
            restored += &piece[word.len()..];
        }
        restored
    }

    /// Where a kernel's name stands in its declaration. A joint build adds to the end of that name.
    fn title(&self, reported: &str) -> Option<usize> {
        let plain = reported.strip_prefix(self.prefix).unwrap_or(reported);
        let fits = |word: &str| word == plain || reported.starts_with(word);
        let titles = (1..self.words.len()).filter(|&at| self.words[at - 1] == "void" && fits(self.words[at]));
        titles.max_by_key(|&at| self.words[at].len())
    }

    /// Where the source has both spellings, the first among `nearby` wins.
    fn spelling<'w>(&self, reported: &'w str, nearby: &[&str]) -> &'w str {
        let Some(plain) = reported.strip_prefix(self.prefix) else { return reported };
        let has = |word: &str| self.words.contains(&word);
        // A prefix that stands alone is there to be pasted with `##`.
        let is_spelled_out = has(reported) || has(self.prefix);
        let is_plain_nearer =
            has(reported) && nearby.iter().find(|word| [plain, reported].contains(word)) == Some(&plain);
        if is_spelled_out && !is_plain_nearer { reported } else { plain }
    }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The words outside comments and quotes.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let after = |end: &str| text[2..].split_once(end).map_or("", |(_, rest)| rest);
        text = match first {
            '/' if text.starts_with("//") => after("\n"),
            '/' if text.starts_with("/*") => after("*/"),
            '"' | '\'' => after_quote(&text[1..], first),
            _ if is_word_char(first) => {
                let (word, rest) = text.split_at(text.find(|c| !is_word_char(c)).unwrap_or(text.len()));
                words.push(word);
                rest
            }
            _ => &text[first.len_utf8()..],
        };
    }
    words
}

/// A quote that is never closed, as in `#error don't`, ends with its line.
fn after_quote(text: &str, quote: char) -> &str {
    let mut chars = text.chars();
    while let Some(c) = chars.next().filter(|&c| c != quote && c != '\n') {
        if c == '\\' {
            chars.next();
        }
    }
    chars.as_str()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::protocol::{Internal, ParamInfo, Space};

    /// Takes and gives `kernel type param`.
    fn restored(text: &str, options: &str, reported: &str) -> String {
        let source = Source { options: options.into(), ..Source::internal(Internal::Peak, text) };
        let parts: Vec<String> = reported.split(' ').map(str::to_owned).collect();
        let [name, type_name, param] = parts.try_into().unwrap();
        let param =
            ParamInfo { name: param, type_name, space: Space::Global, is_read_only: false, is_pipe: false };
        let mut kernel = KernelInfo { name, params: vec![param], ..KernelInfo::default() };
        Names::new("_cl_", &source).restore_kernel(&mut kernel);
        format!("{} {} {}", kernel.name, kernel.params[0].type_name, kernel.params[0].name)
    }

    #[test]
    fn a_prefix_goes_unless_the_user_wrote_it() {
        let reported = "_cl_dot _cl_mix* _cl_step";
        for (text, options, want) in [
            ("kernel void dot(mix *step) {}", "", "dot mix* step"),
            ("#include HEADER", "", "dot mix* step"),
            (
                r#"/* _cl_dot */ void dot(mix *step) { f('"', "\" _cl_mix"); } // _cl_step"#,
                "",
                "dot mix* step",
            ),
            ("float dot(); kernel void _cl_dot(_cl_mix *_cl_step) { step(); }", "", reported),
            ("int _cl_dot, _cl_step; kernel void dot(mix *step) {}", "", "dot mix* step"),
            ("kernel void dot(mix *P) {}", "-DP=_cl_step", "dot mix* _cl_step"),
            ("#define N(x) _cl_##x\nkernel void N(dot)(N(mix) *N(step)) {}", "", reported),
        ] {
            assert_eq!(restored(text, options, reported), want, "{text}");
        }
    }

    #[test]
    fn each_kernel_of_a_joint_build_keeps_its_own_spelling() {
        let text = "kernel void k(int step) {} kernel void k2(int _cl_step) {}";
        assert_eq!(restored(text, "", "k_part0 int _cl_step"), "k_part0 int step");
        assert_eq!(restored(text, "", "k2_part0 int _cl_step"), "k2_part0 int _cl_step");
    }
}
