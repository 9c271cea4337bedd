//! A value for each name that a source uses but never declares.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::typos::KnownNames;
use crate::build::{GuessedMacro, Program};
use crate::data::{Number, Scalar};
use crate::guess::GuessPreset;
use crate::guess::range::affordable_extent;
use crate::guess::scalars::{self, Scalars};
use crate::guess::words::has_word;
use crate::source::syntax::{ExprId, ExprKind, Role, Scope, Tree, Type, built_ins};
use crate::source::usage::{KernelUse, ParamUse};

/// What a type may be whose name does not tell, in the order to try.
pub const FREE_TYPES: [&str; 3] = ["float", "int", "float4"];

const GROUP_WORDS: &str = "block blk tile group workgroup wg wgs local lsize threads tpb ts bs";
const TYPE_WORDS: &str = "real type dtype data scalar value fp float t";

const MOST_NAMES: usize = 256;

type Value = (String, &'static str);

/// `free_type` is one of [`FREE_TYPES`].
pub fn missing(program: &Program, free_type: &str) -> Vec<GuessedMacro> {
    let mut names: Vec<&'static str> = Vec::new();
    let mut roles: HashMap<&str, Vec<Role>> = HashMap::new();
    for used in &program.tree.undeclared {
        let known = roles.entry(used.name.spelling()).or_default();
        if known.is_empty() {
            names.push(used.name.spelling());
        }
        known.push(used.role);
    }
    let (known, numbers) = (KnownNames::of(program), Numbers::new(program));
    let guess = |name: &'static str| {
        // An `#if` has asked for it, so it is surely a macro.
        let is_asked_for = program.guessed_macros().iter().any(|guess| guess.name == name);
        let has = |role: Role| roles[name].contains(&role);
        let (value, reason) = if !is_asked_for && known.may_be_meant_by(name, roles[name].len()) {
            None
        } else if has(Role::Qualifier) {
            qualifier(name)
        } else if has(Role::Function) && !has(Role::Type) || built_ins::is_reserved(name) {
            None
        } else if has(Role::Type) {
            type_for(name, is_asked_for, free_type)
        } else if is_asked_for || looks_like_macro(name, has(Role::Length)) {
            numbers.value(name, has(Role::Length))
        } else {
            None
        }?;
        Some(GuessedMacro { name, value, reason })
    };
    names.into_iter().take(MOST_NAMES).filter_map(guess).collect()
}

fn is_group_size(name: &str) -> bool {
    has_word(name, GROUP_WORDS) && !has_word(name, "per num count")
}

/// Tuners spell their macros like `block_size_x`. A plain `local_size` may be a forgotten variable,
/// unless it stands where only a constant can.
fn looks_like_macro(name: &str, is_length: bool) -> bool {
    let is_size = is_group_size(name) && has_word(name, "size dim");
    let has_axis = ["_x", "_y", "_z"].iter().any(|axis| name.ends_with(axis));
    is_capitals(name) || (is_size && (is_length || (has_axis && has_word(name, "block tile"))))
}

fn is_capitals(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}

/// Sources that are shared with CUDA spell OpenCL's words as macros.
fn qualifier(name: &str) -> Option<Value> {
    const WORDS: [(&str, &str); 5] = [
        ("inline within device func", "static"),
        ("kernel", "__kernel"),
        ("global", "__global"),
        ("local shared", "__local"),
        ("constant", "__constant"),
    ];
    let (_, word) = WORDS.iter().find(|(words, _)| is_capitals(name) && has_word(name, words))?;
    Some(((*word).to_owned(), "as it stands before a type"))
}

fn type_for(name: &str, is_asked_for: bool, free_type: &str) -> Option<Value> {
    // `uint8_t` and its like are C's, and no host gives them.
    let is_placeholder = has_word(name, TYPE_WORDS) && !has_word(name, "int uint");
    if !(is_capitals(name) || is_placeholder || is_asked_for) {
        return None;
    }
    let plain = name.to_lowercase();
    let stem = plain.trim_end_matches("_t");
    let (word, digits) = stem.split_at(stem.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let lanes = if ["2", "3", "4", "8", "16"].contains(&digits) { digits } else { "" };
    let ty = match (word.rsplit('_').next()?, digits) {
        ("int" | "i" | "s", "32") => "int".to_owned(),
        ("int" | "i" | "s", "64") => "long".to_owned(),
        ("uint" | "u", "32") => "uint".to_owned(),
        ("uint" | "u", "64") => "ulong".to_owned(),
        ("float" | "fp" | "f" | "real", "64") => "double".to_owned(),
        // These may count bits or lanes.
        ("int" | "i" | "s" | "uint" | "u", "8" | "16") | ("float" | "fp" | "f", "16") => return None,
        _ if built_ins::named_type(&plain).is_some() => plain.clone(),
        _ if has_word(name, "index idx int uint key count size") => format!("int{lanes}"),
        _ if has_word(name, "real fp float precision") || !lanes.is_empty() => format!("float{lanes}"),
        _ => free_type.to_owned(),
    };
    Some((ty, "as it is used as a type"))
}

/// Guesses the numbers of one program, so that they suit each other and the range.
struct Numbers {
    kernels: Vec<Arc<KernelUse>>,
    dimensions: usize,
    /// Whether it has an array of arrays, in which a length counts twice.
    has_tiles: bool,
    scalars: Scalars,
    /// The names that are only ever used with floats, and those that are assigned to.
    floats: HashSet<&'static str>,
    variables: HashSet<&'static str>,
}

impl Numbers {
    fn new(program: &Program) -> Self {
        let tree = &program.tree;
        let kernels: Vec<_> = tree.kernels().map(|kernel| program.usage(&kernel.name.text)).collect();
        let dimensions = kernels.iter().map(|usage| usage.dimensions).max().unwrap_or(1);
        let extent = affordable_extent(kernels.iter().map(Arc::as_ref), dimensions, GuessPreset::Usual);
        let undeclared = tree.variables.iter().filter(|variable| variable.scope == Scope::Undeclared);
        let scalars =
            Scalars::among(undeclared.map(|variable| variable.name.spelling()), &extent, GuessPreset::Usual);
        let (mut floats, mut others, mut variables) = (HashSet::new(), HashSet::new(), HashSet::new());
        for function in &tree.functions {
            let is_undeclared = |id: &ExprId| tree.is_undeclared(*id);
            for id in tree.exprs_of(function).filter(is_undeclared) {
                let names = if meets_float(tree, id) { &mut floats } else { &mut others };
                names.insert(tree.token(id).spelling());
            }
            let written = tree.accesses(function).filter(|access| access.writes).map(|access| access.expr);
            variables.extend(written.filter(is_undeclared).map(|id| tree.token(id).spelling()));
        }
        let is_array = |ty| matches!(tree.types.get(ty), Type::Array(..));
        let has_tiles = tree
            .variables
            .iter()
            .any(|variable| is_array(variable.ty) && tree.types.pointee(variable.ty).is_some_and(is_array));
        Self { kernels, dimensions, has_tiles, scalars, floats: &floats - &others, variables }
    }

    fn value(&self, name: &str, is_length: bool) -> Option<Value> {
        if self.variables.contains(name) {
            return None;
        }
        let uses = self.kernels.iter().filter_map(|usage| usage.undeclared.get(name));
        let usage = uses.fold(ParamUse::default(), |all, &one| all.merge(one));
        let side: usize = [if self.has_tiles { 16 } else { 64 }, 16, 4][self.dimensions - 1];
        let role = scalars::Role::of(name);
        let (value, reason): (Number, _) = if matches!(name, "PI" | "PI_F") {
            (Number::Float(std::f64::consts::PI), "as its name says")
        } else if has_word(name, "warp wave wavefront simd") {
            (32usize.into(), "the width of a warp")
        } else if is_group_size(name) {
            (side.into(), "a usual side of a work-group")
        } else if is_length && !matches!(role, scalars::Role::Small(1..)) {
            (side.into(), "a modest length for an array")
        } else if self.floats.contains(name) && !is_length && !role.is_large() {
            self.scalars.number(name, Scalar::Float, usage)
        } else {
            self.scalars.number(name, Scalar::Int, usage)
        };
        let text = if let Number::Float(value) = value { format!("{value:?}f") } else { value.to_string() };
        Some((text, reason))
    }
}

/// Whether an operand is combined with a float, or passed to a function beside one.
fn meets_float(tree: &Tree, id: ExprId) -> bool {
    let is_float =
        |id: ExprId| matches!(tree.types.get(tree.expr(id).ty), Type::Number(scalar, _) if scalar.is_float());
    let user = tree.ancestors(id).take(8).find(|&parent| tree.expr(parent).kind != ExprKind::Unary);
    user.is_some_and(|user| match tree.expr(user).kind {
        ExprKind::Index | ExprKind::Broken => false,
        ExprKind::List | ExprKind::Cast => is_float(user),
        _ => tree.operands_backwards(user).take(16).any(is_float),
    })
}
