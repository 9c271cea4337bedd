//! The words that a declaration starts with: its type, and its qualifiers.

use ustr::Ustr;

use super::parser::{Meaning, Parser};
use crate::data::Scalar;
use crate::source::syntax::built_ins;
use crate::source::syntax::tree::Role;
use crate::source::syntax::types::{AddressSpace, Type, TypeId};
use crate::text::is_among;

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub space: Option<AddressSpace>,
    pub is_const: bool,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_kernel: bool,
    pub is_pipe: bool,
}

/// The words of C's integer types, which may come in any order.
#[derive(Default)]
struct IntegerWords {
    is_unsigned: bool,
    size: Option<Scalar>,
}

const STATEMENT_WORDS: &str = "if else for while do switch case default return break continue goto sizeof";

/// Inline assembly is passed over like one.
pub fn is_attribute(word: &str) -> bool {
    matches!(word, "__attribute__" | "__attribute" | "__declspec" | "_Alignas" | "asm" | "__asm" | "__asm__")
}

fn is_type_word(word: &str) -> bool {
    matches!(word, "struct" | "union" | "enum" | "signed" | "unsigned" | "typeof" | "__typeof" | "__typeof__")
}

impl Parser {
    /// The qualifier `ahead`, without its underscores.
    fn qualifier(&self, ahead: usize) -> Option<&'static str> {
        let token = self.token(ahead)?;
        let word =
            token.spelling().strip_prefix("__").map_or(token.spelling(), |word| word.trim_end_matches("__"));
        match word {
            "global" | "local" | "constant" | "private" | "const" | "volatile" | "restrict" | "typedef"
            | "static" | "extern" | "inline" | "register" | "auto" | "kernel" | "read_only"
            | "write_only" | "read_write" => Some(word),
            "extension" | "block" if token.text.starts_with('_') => Some(word),
            // The compiler's macro for `kernel` with two hints.
            "kernel_exec" if self.token(ahead + 1).is_some_and(|next| next.is("(")) => Some(word),
            // These are plain names in OpenCL C 1.2.
            "generic" | "pipe" if self.is_name(ahead + 1) => Some(word),
            _ => None,
        }
    }

    pub fn qualifiers(&mut self, found: &mut Qualifiers) {
        loop {
            self.skip_attributes();
            let Some(word) = self.qualifier(0) else { return };
            match word {
                "global" => found.space = Some(AddressSpace::Global),
                "local" => found.space = Some(AddressSpace::Local),
                "constant" => found.space = Some(AddressSpace::Constant),
                "private" => found.space = Some(AddressSpace::Private),
                "generic" => found.space = Some(AddressSpace::Generic),
                "const" => found.is_const = true,
                "typedef" => found.is_typedef = true,
                "static" => found.is_static = true,
                "kernel" | "kernel_exec" => found.is_kernel = true,
                "pipe" => found.is_pipe = true,
                _ => {}
            }
            self.advance();
            if word == "kernel_exec" {
                self.skip_bracket();
            }
        }
    }

    pub fn skip_attributes(&mut self) {
        while is_attribute(self.peek()) {
            self.attributes += 1;
            self.advance();
            while matches!(self.peek(), "volatile" | "__volatile__") {
                self.advance();
            }
            let start = self.at;
            self.skip_bracket();
            // Only the arguments of an attribute can be the host's to define.
            let mut depth = 0;
            for at in start..self.at {
                let token = self.tree.tokens[at];
                depth += i32::from(token.is("(")) - i32::from(token.is(")"));
                if depth > 2
                    && token.is_name()
                    && self.meaning(token.text).is_none()
                    && !built_ins::is_reserved(&token.text)
                {
                    self.note_undeclared(token, Role::Length);
                }
            }
        }
    }

    fn is_known_specifier(&mut self, ahead: usize) -> bool {
        let Some(token) = self.token(ahead).filter(|token| token.is_name()) else { return false };
        self.qualifier(ahead).is_some()
            || is_type_word(&token.text)
            || is_attribute(&token.text)
            || self.named_type(token.text).is_some()
    }

    fn is_undeclared(&mut self, ahead: usize) -> bool {
        let Some(token) = self.token(ahead).filter(|token| token.is_name()) else { return false };
        self.meaning(token.text).is_none()
            && !self.is_known_specifier(ahead)
            && !is_among(&token.text, STATEMENT_WORDS)
    }

    /// An undeclared name is taken for a type where nothing else would make sense, as in `real x`.
    pub fn starts_declaration(&mut self) -> bool {
        self.is_known_specifier(0) || (self.is_undeclared(0) && (self.is_name(1) || self.ahead(1) == "*"))
    }

    /// Whether a `(` opens a cast or the like: `(real *)`, `(real)x` and `(real4)(…)` do.
    pub fn starts_type_in_brackets(&mut self) -> bool {
        let starts_value =
            |text: &str| text.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '(' || c == '.');
        let looks_like_one = match [self.ahead(2), self.ahead(3)] {
            [")", next] => starts_value(next),
            ["*", ")"] => true,
            _ => self.is_name(2),
        };
        self.peek() == "(" && (self.is_known_specifier(1) || (looks_like_one && self.is_undeclared(1)))
    }

    pub fn starts_type(&mut self) -> bool {
        self.is_known_specifier(0)
    }

    pub fn specifiers(&mut self) -> Option<(TypeId, Qualifiers)> {
        let (mut qualifiers, mut ty, mut integer) = (Qualifiers::default(), None, None::<IntegerWords>);
        loop {
            self.qualifiers(&mut qualifiers);
            let Some(token) = self.token(0).filter(|token| token.is_name() && ty.is_none()) else { break };
            match token.spelling() {
                word @ ("signed" | "unsigned" | "char" | "short" | "int" | "long") => {
                    let words = integer.get_or_insert_default();
                    words.is_unsigned |= word == "unsigned";
                    if matches!(word, "char" | "short" | "long") {
                        words.size = Scalar::named(word);
                    }
                    self.advance();
                }
                _ if integer.is_some() => break,
                "struct" | "union" => ty = Some(self.nested(Self::record)?),
                "enum" => ty = Some(self.enumeration()?),
                word if is_type_word(word) => {
                    self.advance();
                    ty = Some(self.type_of_operand()?);
                }
                _ => {
                    if let Some((named, space)) = self.named_type(token.text) {
                        (ty, qualifiers.space) = (Some(named), qualifiers.space.or(space));
                        if named == TypeId::UNKNOWN {
                            self.note_undeclared(token, Role::Type);
                        }
                    } else if !self.is_undeclared(0) {
                        return None;
                    } else if self.precedes_type() {
                        self.note_undeclared(token, Role::Qualifier);
                    } else {
                        self.note_undeclared(token, Role::Type);
                        ty = Some(TypeId::UNKNOWN);
                    }
                    self.advance();
                }
            }
        }
        if qualifiers.is_pipe {
            // The type that follows is only that of its packets.
            return Some((self.tree.types.add(Type::Opaque), qualifiers));
        }
        let Some(IntegerWords { is_unsigned, size }) = integer else { return Some((ty?, qualifiers)) };
        let signed = size.unwrap_or(Scalar::Int);
        let scalar = if is_unsigned { Scalar::named(&format!("u{}", signed.name()))? } else { signed };
        Some((self.tree.types.scalar(scalar), qualifiers))
    }

    /// Whether a type is still to come after this name, as in `INLINE real f(` or `GLOBAL const int *p`.
    fn precedes_type(&mut self) -> bool {
        let next = (1..8).find(|&ahead| self.qualifier(ahead).is_none()).unwrap_or(8);
        let is_followed =
            self.is_name(next + 1) && !is_attribute(self.ahead(next + 1)) || self.ahead(next + 1) == "*";
        self.is_known_specifier(next) || (self.is_undeclared(next) && is_followed)
    }

    /// The key of `struct Tag` among the names.
    fn tag(&mut self, keyword: &str) -> Option<(Ustr, Ustr)> {
        self.skip_attributes();
        self.name().map(|tag| (tag.text, format!("{keyword} {}", tag.text).as_str().into()))
    }

    fn record(&mut self) -> Option<TypeId> {
        let (keyword, attributes) = (self.peek(), self.attributes);
        self.advance();
        let tag = self.tag(keyword);
        let known = tag.and_then(|(_, key)| self.named_type(key)).map(|(ty, _)| ty);
        let is_complete =
            |ty: &TypeId| self.tree.types.record(*ty).is_some_and(|record| !record.members.is_empty());
        let ty = match known.filter(|ty| self.peek() != "{" || !is_complete(ty)) {
            Some(known) => known,
            None => self.tree.types.new_record(tag.map(|(tag, _)| tag), keyword == "union"),
        };
        if let Some((_, key)) = tag {
            self.declare(key, Meaning::Type(ty, None));
        }
        if self.eat("{") {
            let members = self.members()?;
            self.skip_attributes();
            self.tree.types.complete(ty, members, self.attributes > attributes);
        }
        Some(ty)
    }

    fn members(&mut self) -> Option<Vec<(Option<Ustr>, TypeId)>> {
        let mut members = Vec::new();
        while !self.eat("}") {
            if self.eat(";") {
                continue;
            }
            let (base, qualifiers) = self.specifiers()?;
            let is_anonymous = matches!(self.tree.types.declared(base), Type::Record(_))
                && self.tree.types.record(base).is_some_and(|record| record.tag.is_none());
            if is_anonymous && self.peek() == ";" {
                members.push((None, base));
            }
            while !matches!(self.peek(), ";" | "}") {
                let declared = self.declarator(base, qualifiers)?;
                members.push((Some(declared.name?.text), declared.ty));
                if !self.eat(",") {
                    break;
                }
            }
        }
        Some(members)
    }

    /// Reads a constant, and gives its value if it is made of nothing but literals and other constants.
    fn plain_constant(&mut self) -> Option<Option<i128>> {
        let start = self.at;
        let value = self.constant_value()?;
        let mut names = self.tree.tokens[start..self.at].iter().filter(|token| token.is_name());
        let is_plain = names.all(|name| matches!(self.meaning(name.text), Some(Meaning::Constant(_))));
        Some(if is_plain { value } else { None })
    }

    fn enumeration(&mut self) -> Option<TypeId> {
        self.advance();
        self.tag("enum");
        if !self.eat("{") {
            return Some(TypeId::INT);
        }
        let mut next = Some(0);
        while !self.eat("}") {
            let name = self.name()?;
            self.skip_attributes();
            let value = if self.eat("=") { self.plain_constant()? } else { next };
            let value = value.filter(|&value| i32::try_from(value).is_ok());
            self.declare(name.text, Meaning::Constant(value));
            next = value.map(|value| value + 1);
            if !self.eat(",") && self.peek() != "}" {
                return None;
            }
        }
        Some(TypeId::INT)
    }
}
