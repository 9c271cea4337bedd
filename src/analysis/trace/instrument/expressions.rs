//! Gives each expression its region, adds its work to that, and instruments those that touch memory.

use std::collections::HashMap;
use std::ops::Range;

use foldhash::HashSet;
use ustr::UstrSet;

use super::varying::Varying;
use super::writer::{Context, Writer};
use super::{accesses, arithmetic, built_ins};
use crate::analysis::rewrite::{self, initializes_lasting_variable, is_optional, reads_plain_constant};
use crate::source::syntax::{Access, ExprId, ExprKind, Function, Tree};

/// What is known of the program before any expression is instrumented.
pub struct Expressions<'a> {
    pub traced_functions: &'a UstrSet,
    pub varying: &'a Varying<'a>,
}

impl Expressions<'_> {
    /// `contexts` has those of the expressions that statements hold directly.
    pub fn instrument(
        &self,
        writer: &mut Writer,
        function: &Function,
        blocks: &[Range<u32>],
        mut contexts: HashMap<ExprId, Context>,
    ) {
        let tree = writer.tree;
        let (constants, accesses) = (constants(tree, function), accesses_by_owner(tree, function));
        let with_work = self.with_work(writer, function, &constants, &accesses);
        // Each comes before its operands, so that their edits go inside its own.
        for id in tree.exprs_of(function).rev() {
            let is_in_block = blocks.iter().any(|block| block.contains(&tree.expr(id).token));
            let inherited = tree.parent(id).and_then(|parent| contexts.get(&parent));
            let Some(&(mut context)) = contexts.get(&id).or(inherited) else { continue };
            if is_in_block || initializes_lasting_variable(tree, id) {
                contexts.remove(&id);
                continue;
            }
            if is_optional(tree, id) && with_work.contains(&id) {
                context = writer.new_arm(context);
                writer.report_before(id, context);
            }
            contexts.insert(id, context);
            let accesses = accesses.get(&id).map_or(&[][..], Vec::as_slice);
            self.instrument_one(writer, id, accesses, context);
            let cost = arithmetic::of(tree, id, |part| constants.contains(&part));
            if cost.operations > 0 || matches!(tree.expr(id).kind, ExprKind::Assign | ExprKind::Call) {
                let work = writer.work(context.region, tree.token(id));
                work.operations += cost.operations;
                work.flops += cost.flops;
            }
        }
    }

    fn instrument_one(&self, writer: &mut Writer, id: ExprId, accesses: &[Access], context: Context) {
        let (tree, token) = (writer.tree, writer.tree.token(id));
        if tree.expr(id).kind == ExprKind::Call {
            if self.traced_functions.contains(&token.text) {
                let at = tree.expr(id).token;
                let arguments = format!("clplay_log, clplay_row, CLPLAY_ENTER({}, {at}u)", context.path);
                rewrite::prepend(tree, &mut writer.edits, at as usize, &arguments);
            } else {
                let traced = accesses.iter().filter(|access| accesses::is_traced(writer, access));
                built_ins::instrument(writer, id, &traced.copied().collect::<Vec<_>>(), context.path);
            }
        } else if let [access] = accesses {
            let has_varying_index = self.varying.has_varying_index(id);
            if accesses::is_traced(writer, access) {
                accesses::instrument(writer, access, has_varying_index, context.path);
                writer.work(context.region, token).operations +=
                    u64::from(access.reads) + u64::from(access.writes);
            } else if has_varying_index {
                let work = writer.work(context.region, token);
                work.operations += 1;
                work.private_indexed += 1;
                work.vector_lanes_stored += self.varying.subscripted_lanes(id);
            }
        }
    }

    /// Those that hold more than a compiler would turn into a few selects.
    fn with_work(
        &self,
        writer: &Writer,
        function: &Function,
        constants: &HashSet<ExprId>,
        accesses: &HashMap<ExprId, Vec<Access>>,
    ) -> HashSet<ExprId> {
        let (tree, mut found) = (writer.tree, HashSet::default());
        for id in tree.exprs_of(function) {
            let is_costly = |access: &Access| {
                accesses::is_traced(writer, access) || self.varying.has_varying_index(access.expr)
            };
            if found.contains(&id)
                || ends_chain(tree, id) && !constants.contains(&id)
                || tree.expr(id).kind == ExprKind::Call
                    && self.traced_functions.contains(&tree.token(id).text)
                || accesses.get(&id).is_some_and(|own| own.iter().any(is_costly))
                || arithmetic::of(tree, id, |part| constants.contains(&part)).flops > 0
            {
                found.extend([id].into_iter().chain(tree.parent(id)));
            }
        }
        found
    }
}

/// By the expression that makes them: the object itself, or the call of a built-in function.
fn accesses_by_owner(tree: &Tree, function: &Function) -> HashMap<ExprId, Vec<Access>> {
    let mut by_owner: HashMap<ExprId, Vec<Access>> = HashMap::new();
    for id in tree.exprs_of(function) {
        let is_call = tree.expr(id).kind == ExprKind::Call;
        let own = tree.accesses_by(id).filter(|access| is_call || !reads_plain_constant(tree, access));
        own.for_each(|access| by_owner.entry(id).or_default().push(access));
    }
    by_owner
}

/// Those that are made of nothing but literals and named constants.
fn constants(tree: &Tree, function: &Function) -> HashSet<ExprId> {
    let mut found = HashSet::default();
    for id in tree.exprs_of(function) {
        let is_constant = match tree.expr(id).kind {
            ExprKind::Literal | ExprKind::Known(_) | ExprKind::Name => true,
            ExprKind::Unary | ExprKind::Cast | ExprKind::Binary | ExprKind::Conditional | ExprKind::List => {
                tree.operands_backwards(id).all(|operand| found.contains(&operand))
            }
            _ => false,
        };
        found.extend(is_constant.then_some(id));
    }
    found
}

/// Whether it is the third or a later `?:` of a chain, which compilers make branches of.
fn ends_chain(tree: &Tree, id: ExprId) -> bool {
    let links = std::iter::successors(Some(id), |&id| tree.parent(id));
    links.take(3).filter(|&id| tree.expr(id).kind == ExprKind::Conditional).count() == 3
}
