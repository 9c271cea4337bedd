//! Finds the functions, types and variables at the top level of a source.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::lexer::{Lexeme, closing, inside, nesting, split};
use super::preprocess::{evaluate, preprocess};
use crate::host::limits;

/// A named thing: a parameter, a field, a variable or what a typedef stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    /// The type's last word, or `struct Tag`.
    pub base: String,
    pub is_pointer: bool,
    /// One entry per `[…]`, with its size where that is a plain constant.
    pub dimensions: Vec<Option<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeDefinition {
    Alias(Declaration),
    /// A union is reduced to its first member.
    Struct(Vec<Declaration>),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Lexeme,
    pub is_kernel: bool,
    /// Everything from the first qualifier to the closing brace, and where the body starts in it.
    pub tokens: Vec<Lexeme>,
    body_start: usize,
    pub params: Vec<Declaration>,
}

impl Function {
    pub fn body(&self) -> &[Lexeme] {
        &self.tokens[self.body_start..]
    }

    pub fn param_names(&self) -> Vec<&str> {
        self.params.iter().map(|param| param.name.as_str()).collect()
    }
}

#[derive(Debug, Default)]
pub struct Outline {
    pub functions: Vec<Function>,
    /// The index of the first function of each name.
    by_name: HashMap<Arc<str>, usize>,
    pub types: HashMap<String, TypeDefinition>,
    /// Program-scope variables in global memory, which keep their values between launches.
    pub global_variables: Vec<Lexeme>,
    /// The live tokens outside all functions.
    pub outside: Vec<Lexeme>,
    /// The constants of all enums.
    pub constants: BTreeMap<String, i128>,
}

const QUALIFIERS: [&str; 15] = [
    "const",
    "volatile",
    "restrict",
    "global",
    "local",
    "constant",
    "private",
    "generic",
    "read_only",
    "write_only",
    "read_write",
    "static",
    "extern",
    "typedef",
    "pipe",
];

fn is_qualifier(token: &Lexeme) -> bool {
    QUALIFIERS.contains(&token.text.trim_matches('_'))
}

fn without_attributes(tokens: &[Lexeme]) -> Vec<Lexeme> {
    let (mut kept, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        if token.is("__attribute__") {
            at = closing(tokens, at + 1);
        } else {
            kept.push(token.clone());
        }
        at += 1;
    }
    kept
}

/// Reads `const float *a[4]`. A later declarator of a list has no type of its own.
pub fn declarator(tokens: &[Lexeme]) -> Declaration {
    let tokens = split(tokens, "=")[0];
    let head = &tokens[..tokens.iter().position(|token| token.is("[")).unwrap_or(tokens.len())];
    let mut words: Vec<&str> = head
        .iter()
        .filter(|token| token.is_name() && !is_qualifier(token))
        .map(|token| &*token.text)
        .collect();
    let name = words.pop().unwrap_or_default().to_owned();
    let base = match words[..] {
        ["struct" | "union", tag] => format!("struct {tag}"),
        _ => words.pop().unwrap_or_default().to_owned(),
    };
    let mut dimensions = Vec::new();
    let mut at = head.len();
    while tokens.get(at).is_some_and(|token| token.is("[")) {
        dimensions.push(evaluate(inside(tokens, at)).and_then(|size| usize::try_from(size).ok()));
        at = closing(tokens, at) + 1;
    }
    Declaration { name, base, is_pointer: head.iter().any(|token| token.is("*")), dimensions }
}

impl Outline {
    pub fn new(tokens: &[Lexeme], defines: &[(String, String)]) -> Self {
        let live = preprocess(tokens, defines);
        let mut outline = Self::default();
        let (mut start, mut at) = (0, 0);
        while let Some(token) = live.get(at) {
            let end = if nesting(token) > 0 { closing(&live, at).min(live.len() - 1) } else { at };
            if token.is(";") {
                outline.statement(&live[start..at]);
                start = at + 1;
            } else if let Some(function) =
                token.is("{").then(|| function(&live[start..=end], at - start)).flatten()
            {
                outline.by_name.entry(function.name.text.clone()).or_insert(outline.functions.len());
                outline.functions.push(function);
                start = end + 1;
            }
            at = end + 1;
        }
        outline
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| function.is_kernel)
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.by_name.get(name).map(|&at| &self.functions[at])
    }

    /// The function and all that it calls, however indirectly.
    pub fn reachable(&self, name: &str) -> Vec<&Function> {
        let mut seen = HashSet::from([name]);
        let mut found: Vec<&Function> = self.function(name).into_iter().collect();
        let mut next = 0;
        while let Some(&caller) = found.get(next) {
            for call in caller.body().windows(2).filter(|pair| pair[1].is("(")) {
                found.extend(self.function(&call[0].text).filter(|callee| seen.insert(&callee.name.text)));
            }
            next += 1;
        }
        found
    }

    /// Changes when the kernel's own code does.
    pub fn fingerprint(&self, kernel: &str) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.reachable(kernel)
            .iter()
            .flat_map(|function| &function.tokens)
            .for_each(|token| token.text.hash(&mut hasher));
        hasher.finish()
    }

    fn statement(&mut self, tokens: &[Lexeme]) {
        self.outside.extend_from_slice(tokens);
        let tokens = without_attributes(tokens);
        let declared = self.declarations(&tokens, 0);
        let head = split(&tokens, "=")[0];
        let has = |word: &str| head.iter().any(|token| token.text.trim_matches('_') == word);
        if has("typedef") {
            self.types
                .extend(declared.into_iter().map(|alias| (alias.name.clone(), TypeDefinition::Alias(alias))));
        } else if has("global") && !has("(") && !has("{") && !has("constant") {
            self.global_variables.extend(
                head.iter().filter(|token| declared.iter().any(|variable| token.is(&variable.name))).cloned(),
            );
        }
    }

    /// Stops at the first whose value is no plain constant.
    fn enumerators(&mut self, list: &[Lexeme]) {
        let mut next = 0;
        for enumerator in split(list, ",") {
            let value = if enumerator.len() > 2 { evaluate(&enumerator[2..]) } else { Some(next) };
            let Some((name, value)) = enumerator.first().zip(value) else { return };
            self.constants.insert(name.text.to_string(), value);
            next = value.saturating_add(1);
        }
    }

    /// Reads `T a, *b`, and records `T` if it is a struct defined on the spot.
    fn declarations(&mut self, tokens: &[Lexeme], depth: usize) -> Vec<Declaration> {
        let brace =
            split(tokens, "=")[0].iter().position(|token| token.is("{")).filter(|_| depth < limits::NESTING);
        let (mut base, mut declarators) = (None, tokens);
        if let Some(brace) = brace {
            let head: Vec<&str> = tokens[..brace]
                .iter()
                .filter(|token| !is_qualifier(token))
                .map(|token| &*token.text)
                .collect();
            declarators = tokens.get(closing(tokens, brace) + 1..).unwrap_or_default();
            if head.first() == Some(&"enum") {
                self.enumerators(inside(tokens, brace));
                base = Some("int".to_owned());
            } else if let [keyword @ ("struct" | "union"), tag @ ..] = &head[..] {
                let mut fields: Vec<Declaration> = split(inside(tokens, brace), ";")
                    .into_iter()
                    .filter(|member| !member.is_empty())
                    .flat_map(|member| self.declarations(member, depth + 1))
                    .collect();
                fields.truncate(if *keyword == "union" { 1 } else { usize::MAX });
                // The members of a nameless struct or union belong to the one around it.
                if declarators.is_empty() && tag.is_empty() {
                    return fields;
                }
                let name = tag
                    .first()
                    .map_or_else(|| format!("struct #{}", self.types.len()), |tag| format!("struct {tag}"));
                self.types.insert(name.clone(), TypeDefinition::Struct(fields));
                base = Some(name);
            }
        }
        let mut declared: Vec<Declaration> = split(declarators, ",")
            .into_iter()
            .map(declarator)
            .filter(|declaration| !declaration.name.is_empty())
            .collect();
        let base = base.or_else(|| declared.first().map(|first| first.base.clone())).unwrap_or_default();
        declared.iter_mut().for_each(|declaration| declaration.base.clone_from(&base));
        declared
    }
}

/// Reads `tokens` as a function whose body opens at `brace`.
fn function(tokens: &[Lexeme], brace: usize) -> Option<Function> {
    let head = without_attributes(&tokens[..brace]);
    let open = head.iter().position(|token| token.is("(")).filter(|_| {
        head.last().is_some_and(|last| last.is(")")) && !head.iter().any(|token| token.is("="))
    })?;
    let params = split(inside(&head, open), ",")
        .into_iter()
        .map(declarator)
        .filter(|param| !matches!(param.name.as_str(), "" | "void"));
    Some(Function {
        name: head[..open].last()?.clone(),
        is_kernel: head[..open].iter().any(|token| token.is("kernel") || token.is("__kernel")),
        params: params.collect(),
        tokens: tokens.to_vec(),
        body_start: brace,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::scan::{KernelUse, lex};

    #[test]
    fn kernels_are_found_behind_attributes_and_macros() {
        let source = "#define K(n) kernel void n(global float *restrict a, uint len) { helper(a); }\nvoid helper(global float *p) {}\n\
            __attribute__((reqd_work_group_size(8, 1, 1))) K(one) kernel void prototype(void); K(two)";
        let outline = Outline::new(&lex(source), &[]);
        assert_eq!(outline.kernels().map(|kernel| &*kernel.name.text).collect::<Vec<_>>(), ["one", "two"]);
        assert_eq!(
            outline
                .function("two")
                .unwrap()
                .params
                .iter()
                .map(|param| (&*param.name, param.is_pointer))
                .collect::<Vec<_>>(),
            [("a", true), ("len", false)]
        );
        assert_eq!(outline.reachable("one").len(), 2);
    }

    #[test]
    fn struct_fields_keep_their_order_and_dimensions() {
        let outline = Outline::new(
            &lex(
                "typedef struct Tag { float3 a, b[2][1 + 2]; union { int n; float f; }; } __attribute__((packed)) T; global int calls = 0;",
            ),
            &[],
        );
        let TypeDefinition::Struct(fields) = &outline.types["struct Tag"] else { panic!() };
        assert_eq!(
            fields.iter().map(|field| (&*field.name, &*field.base)).collect::<Vec<_>>(),
            [("a", "float3"), ("b", "float3"), ("n", "int")]
        );
        assert_eq!(fields[1].dimensions, [Some(2), Some(3)]);
        assert!(matches!(&outline.types["T"], TypeDefinition::Alias(alias) if alias.base == "struct Tag"));
        assert_eq!(&*outline.global_variables[0].text, "calls");
    }

    proptest! {
        #![proptest_config(crate::host::seeded::config())]

        #[test]
        fn broken_code_around_a_kernel_is_survived(noise in r#"([(){}\[\];,=*&<"'é]|\n#define |\n#if |\n|##|/\*|struct |typedef |local |for |a |b |k|get_global_id|1){0,24}"#) {
            let outline = Outline::new(&lex(&format!("kernel void k(global int *a, int b) {{ {noise} }} {noise}")), &[]);
            prop_assert!((1..=3).contains(&KernelUse::of(&outline, "k").dimensions));
            prop_assert!(outline.function("k").is_some());
        }
    }
}
