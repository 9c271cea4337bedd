//! The statements in which a compiler's error may come of a missing feature, though it names none.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{Program, lack};
use crate::data::Scalar;
use crate::device::protocol::Feature;
use crate::diagnostic::Location;
use crate::source::Token;
use crate::source::syntax::{Tree, Type, TypeId};

/// A file's name, a line and a column.
type Position = (Arc<str>, usize, usize);

/// Whether each statement is in doubt, by its start. Those of one macro share theirs.
pub struct Doubt(BTreeMap<Position, bool>);

impl Doubt {
    /// In doubt are those that mention a missing feature, have a value of a missing type, or have `failed` for one.
    pub fn new<'a>(
        program: &Program,
        mentions: &[(Feature, Token)],
        failed: impl Iterator<Item = &'a Location>,
    ) -> Self {
        let signs =
            mentions.iter().map(|(_, token)| *token).chain(names_of_missing_types(&program.tree, mentions));
        let signs: HashSet<_> = signs.map(|token| token.place).collect();
        let mut statements = BTreeMap::new();
        let ends_statement = |token: &Token| token.is(";") || token.is("{") || token.is("}");
        for tokens in program.tree.tokens.split_inclusive(ends_statement) {
            let start = position(&program.unit.locate(tokens[0]));
            *statements.entry(start).or_default() |= tokens.iter().any(|token| signs.contains(&token.place));
        }
        for at in failed {
            if let Some((_, is_in_doubt)) = statements.range_mut(..=position(at)).next_back() {
                *is_in_doubt = true;
            }
        }
        Self(statements)
    }

    pub fn covers(&self, at: &Location) -> bool {
        self.0.range(..=position(at)).next_back().is_some_and(|(_, is_in_doubt)| *is_in_doubt)
    }
}

fn position(at: &Location) -> Position {
    (at.file.clone(), at.line, at.column())
}

/// The variables, members and calls that give a `half` or a `double` which the device lacks. A literal becomes a float.
fn names_of_missing_types(tree: &Tree, mentions: &[(Feature, Token)]) -> impl Iterator<Item = Token> {
    let is_missing = move |ty: TypeId| {
        let innermost = std::iter::successors(Some(ty), |&ty| tree.types.pointee(ty)).last().unwrap_or(ty);
        match tree.types.get(innermost) {
            Type::Number(Scalar::Half, _) => lack::is_among(Feature::Half, mentions),
            Type::Number(Scalar::Double, _) => lack::is_among(Feature::Double, mentions),
            _ => false,
        }
    };
    let exprs = tree.functions.iter().flat_map(|function| tree.exprs_of(function));
    exprs
        .filter(move |&id| is_missing(tree.expr(id).ty))
        .map(|id| tree.token(id))
        .filter(|token| token.is_name())
}
