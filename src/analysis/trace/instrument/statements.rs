//! Cuts a function into regions, and keeps a path for each of its loops.
//!
//! A path names one round of one loop in one call. Lanes that reach a site by the same path are in
//! step, however they have diverged before.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::writer::{Context, Path, Writer};
use crate::analysis::rewrite::{has_label, start_with_attributes};
use crate::source::syntax::{ExprId, Function, Stmt, StmtId, StmtKind, Tree};

/// Gives the context of each expression that a statement holds directly. `blocks` are left alone.
pub fn instrument(
    writer: &mut Writer,
    function: &Function,
    blocks: &[Range<u32>],
) -> HashMap<ExprId, Context> {
    let tree = writer.tree;
    let is_traced =
        |id: &StmtId| blocks.iter().all(|block| !block.contains(&tree.statement(*id).tokens.start));
    let statements: Vec<StmtId> = tree.statements_of(function).filter(is_traced).collect();

    // A `goto` or a `case` may jump into a loop, past any declaration that stood there.
    let start = tree.body(function).tokens.start + 1;
    for statement in statements.iter().map(|&id| tree.statement(id)).filter(|own| own.kind.is_loop()) {
        writer.edits.insert_before(start, &format!("uint {} = 0; ", Path::Loop(statement.tokens.start)));
    }
    let jumps = with_jumps(tree, &statements);
    let mut regions = Regions { writer, jumps, inside: HashMap::new(), roots: HashMap::new() };
    for id in statements {
        let context = regions.enter(id);
        regions.fill(id, context);
    }
    regions.roots
}

/// Those that hold a jump or a label, so that the work-items that come out may not be those that went in.
fn with_jumps(tree: &Tree, statements: &[StmtId]) -> HashSet<StmtId> {
    let mut found = HashSet::new();
    for &id in statements.iter().rev() {
        let statement = tree.statement(id);
        let is_jump = matches!(
            statement.kind,
            StmtKind::Return | StmtKind::Break | StmtKind::Continue | StmtKind::Goto
        );
        if is_jump || found.contains(&id) || has_label(tree, statement) {
            found.extend([id].into_iter().chain(statement.parent));
        }
    }
    found
}

struct Regions<'a, 'b> {
    writer: &'a mut Writer<'b>,
    jumps: HashSet<StmtId>,
    inside: HashMap<StmtId, Inside>,
    roots: HashMap<ExprId, Context>,
}

/// What a statement hands to those within it.
#[derive(Clone, Copy)]
struct Inside {
    path: Path,
    /// That of a block's next statement or a loop's first part, unless it needs a new one.
    next: Option<Context>,
    /// That of a loop's body, if its step has needed it first.
    body: Option<Context>,
}

impl Regions<'_, '_> {
    /// The context that a statement starts in. If its region is a new one, that is reported here.
    fn enter(&mut self, id: StmtId) -> Context {
        let tree = self.writer.tree;
        let statement = tree.statement(id);
        let Some(parent) = statement.parent else { return self.open_block(statement, Path::Function) };
        let (outer, inside @ Inside { path, next, body }) = (tree.statement(parent), self.inside[&parent]);
        let start = start_with_attributes(tree, statement) as u32;
        let is_in_expression = statement.kind == StmtKind::Block && tree.tokens[start as usize - 1].is("(");
        let is_else_if = outer.kind == StmtKind::If && statement.kind == StmtKind::If;
        if let (true, Some(condition), Some(branch)) = (is_else_if, statement.condition, next) {
            // Braces around each link of a long chain would nest too deep for the compiler.
            let context = self.writer.new_arm(branch);
            self.writer.report_before(condition, context);
            return context;
        }
        match (outer.kind, next) {
            _ if is_in_expression => self.open_block(statement, path),
            (StmtKind::For, Some(context)) if id == parent.first_child() => context,
            (StmtKind::Block, _) => {
                let context = next.filter(|_| !has_label(tree, statement)).unwrap_or_else(|| {
                    let switch = outer.parent.filter(|&id| tree.statement(id).kind == StmtKind::Switch);
                    let context = match switch.and_then(|switch| self.inside[&switch].next) {
                        Some(branch) if has_label(tree, statement) => self.writer.new_arm(branch),
                        _ => self.writer.new_region(path),
                    };
                    self.writer.edits.insert_before(start, &format!("{}; ", context.note()));
                    context
                });
                let next = (!self.jumps.contains(&id)).then_some(context);
                self.inside.insert(parent, Inside { next, ..inside });
                context
            }
            _ => {
                let context = match (outer.kind, next) {
                    (StmtKind::If, Some(branch)) => self.writer.new_arm(branch),
                    _ => body.unwrap_or_else(|| self.writer.new_region(path)),
                };
                let round =
                    if outer.kind.is_loop() { format!("CLPLAY_NEXT_ROUND({path}); ") } else { String::new() };
                self.writer.edits.wrap(
                    start..statement.tokens.end,
                    &format!("{{ {round}{}; ", context.note()),
                    " }",
                );
                context
            }
        }
    }

    fn wrap_in_region(&mut self, id: ExprId, path: Path) -> Context {
        let context = self.writer.new_region(path);
        self.writer.report_before(id, context);
        context
    }

    fn open_block(&mut self, block: &Stmt, path: Path) -> Context {
        let context = self.writer.new_region(path);
        self.writer.edits.insert_before(block.tokens.start + 1, &format!("{}; ", context.note()));
        context
    }

    /// Places a statement's own expressions, and prepares for the statements within it.
    fn fill(&mut self, id: StmtId, context: Context) {
        let tree = self.writer.tree;
        let statement = tree.statement(id);
        let first_token = tree.tokens[statement.tokens.start as usize];
        let mut inside = Inside { path: context.path, next: Some(context), body: None };
        match statement.kind {
            StmtKind::Block => {}
            StmtKind::For | StmtKind::While | StmtKind::Do => inside = self.fill_loop(id, context),
            StmtKind::Declaration | StmtKind::Expression => {
                self.roots.extend(tree.roots(id).into_iter().map(|root| (root, context)));
            }
            _ => {
                self.writer.work(context.region, first_token).operations += 1;
                let roots = if statement.kind == StmtKind::Return { tree.roots(id) } else { Vec::new() };
                self.roots.extend(roots.into_iter().chain(statement.condition).map(|root| (root, context)));
            }
        }
        self.inside.insert(id, inside);
    }

    fn fill_loop(&mut self, id: StmtId, outer: Context) -> Inside {
        let (tree, statement) = (self.writer.tree, self.writer.tree.statement(id));
        let (at, path) = (statement.tokens.start, Path::Loop(statement.tokens.start));
        // An attribute to unroll it would no longer stand before the loop.
        self.writer.edits.erase(start_with_attributes(tree, statement)..at as usize);
        let open = format!("{{ {path} = CLPLAY_ENTER({}, {at}u); ", outer.path);
        self.writer.edits.wrap(statement.tokens.clone(), &open, " }");
        self.writer.work(outer.region, tree.tokens[at as usize]);
        if let Some(condition) = statement.condition {
            let context = self.wrap_in_region(condition, path);
            self.writer.work(context.region, tree.token(condition)).operations += 1;
            self.roots.insert(condition, context);
        }
        // Without a jump, all that enter the body take the step, so it needs no report of its own.
        let body = (!self.jumps.contains(&id)).then(|| self.writer.new_region(path));
        if let Some(step) = statement.step {
            let context = body.unwrap_or_else(|| self.wrap_in_region(step, path));
            self.writer.work(context.region, tree.token(step));
            self.roots.insert(step, context);
        }
        Inside { path, next: Some(outer), body }
    }
}
