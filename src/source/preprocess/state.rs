//! What the preprocessor holds while it reads.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use ustr::{Ustr, UstrMap};

use super::Predefined;
use super::definition::Macro;
use super::frame::Frame;
use super::given::Given;
use crate::diagnostic::Diagnostic;
use crate::host::limits;
use crate::source::code::HeaderSearch;
use crate::source::lexer;
use crate::source::pasted::Piece;
use crate::source::token::Place;
use crate::source::unit::{Assumption, Notes};
use crate::source::{SourceMap, Token};

pub const INCLUDE_LEVEL: &str = "__INCLUDE_LEVEL__";
/// Of those that one name is compared with.
const MOST_VALUES: usize = 16;

/// The error is why the preprocessor gives up.
pub type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// A token on its way through macros.
#[derive(Clone, Copy)]
pub struct Item {
    pub token: Token,
    /// It named a macro within that macro's own expansion, and so never expands.
    pub is_final: bool,
}

impl From<Token> for Item {
    fn from(token: Token) -> Self {
        Self { token, is_final: false }
    }
}

/// Tokens to read before the file goes on.
pub struct Context {
    pub items: std::vec::IntoIter<Item>,
    /// The macro that they came from. `None` for an argument or a directive's line, which is
    /// expanded alone, so that its end is the end of the input.
    pub from: Option<Rc<Macro>>,
    /// An empty argument at the end had a space before it, which goes to the next token.
    pub leaves_space: bool,
}

/// What keeps a header from being read twice.
#[derive(Clone, Copy)]
pub enum Guard {
    Once,
    Macro(Ustr),
}

pub struct Preprocessor<'a> {
    pub headers: HeaderSearch<'a>,
    pub predefined: &'a Predefined,
    pub macros: UstrMap<Rc<Macro>>,
    /// By `#pragma push_macro`.
    pub pushed: UstrMap<Vec<Option<Rc<Macro>>>>,
    /// Those of `-D`.
    pub given: UstrMap<Given>,
    /// The `#if` that the condition in hand belongs to.
    pub condition: Option<Place>,
    pub contexts: Vec<Context>,
    /// The files that are open, the innermost last.
    pub frames: Vec<Frame>,
    pub map: SourceMap,
    /// By the name of the file.
    pub guards: HashMap<Arc<str>, Guard>,
    pub pieces: Vec<Piece>,
    pub notes: Notes,
    /// The position of each name among the assumptions.
    assumed: UstrMap<usize>,
    pub included_bytes: usize,
    pub live_tokens: usize,
    expanded_tokens: usize,
    pub argument_depth: usize,
    pub counter: usize,
    /// A macro's name had a space before it, which goes to the next token.
    pub owes_space: bool,
    /// Whether `__LINE__` and `__FILE__` have been expanded. `##` can make either.
    pub used_line: bool,
    pub used_file: bool,
    pub may_stringify: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(headers: HeaderSearch<'a>, predefined: &'a Predefined) -> Self {
        Self {
            headers,
            predefined,
            macros: Macro::built_ins().map(|built_in| (built_in.name, Rc::new(built_in))).collect(),
            pushed: UstrMap::default(),
            given: UstrMap::default(),
            condition: None,
            contexts: Vec::new(),
            frames: Vec::new(),
            map: SourceMap::default(),
            guards: HashMap::new(),
            pieces: Vec::new(),
            notes: Notes::default(),
            assumed: UstrMap::default(),
            included_bytes: 0,
            live_tokens: 0,
            expanded_tokens: 0,
            argument_depth: 0,
            counter: 0,
            owes_space: false,
            used_line: false,
            used_file: false,
            may_stringify: false,
        }
        .with_predefined()
    }

    /// Only numbers are taken over. PoCL renames `dot` to `_cl_dot`, which is not the user's name for it.
    fn with_predefined(mut self) -> Self {
        for (name, body) in self.predefined.iter().filter(|(name, _)| !name.contains('(')) {
            let Some(body) = body else { continue };
            let has_names = lexer::tokens(body).iter().any(|token| token.is_name());
            self.define(&lexer::tokens(&format!("{name} {}", if has_names { name.as_str() } else { body })));
        }
        self
    }

    /// `line` is what follows `#define`.
    pub fn define(&mut self, line: &[Token]) {
        match Macro::read(line) {
            Some(definition) => {
                self.note_change(line[0], Some(&line[1..]));
                self.notes.macros.push(definition.name);
                self.may_stringify |= definition.stringifies();
                self.macros.insert(definition.name, Rc::new(definition));
            }
            None => self.notes.errors += 1,
        }
    }

    /// Notes that a condition has taken a name to be no macro, and what it holds it equal to.
    pub fn assume(&mut self, name: Ustr, value: Option<Ustr>) {
        if self.predefined.contains_key(&name) {
            return;
        }
        let assumptions = &mut self.notes.assumptions;
        let at = *self.assumed.entry(name).or_insert(assumptions.len());
        if at == assumptions.len() {
            assumptions.push(Assumption { name, values: Vec::new() });
        }
        let values = &mut assumptions[at].values;
        if let Some(value) = value
            && values.len() < MOST_VALUES
            && !values.contains(&value)
        {
            values.push(value);
        }
    }

    /// Counts the work of expanding macros, in tokens.
    pub fn spend(&mut self, tokens: usize, at: Token) -> Result<()> {
        self.expanded_tokens += tokens;
        if self.expanded_tokens <= limits::EXPANDED_TOKENS {
            return Ok(());
        }
        let message = format!("macros expand to more than the limit of {} tokens", limits::EXPANDED_TOKENS);
        Err(self.refuse(
            at,
            Diagnostic::input(message).hint("use a loop in place of macros that repeat each other"),
        ))
    }

    pub fn refuse(&self, at: Token, reason: Diagnostic) -> Box<Diagnostic> {
        Box::new(reason.at(&self.map.locate(at.place)))
    }
}
