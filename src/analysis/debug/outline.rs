//! The statements that a kernel can stop at, with the loops around each and the variables in its scope.

use std::ops::Range;

use foldhash::HashMap;

use crate::diagnostic::Location;
use crate::source::Unit;
use crate::source::syntax::{ExprId, ExprKind, Function, Scope, StmtId, StmtKind, Tree, VariableId};

use crate::analysis::replay::PROBE;

pub struct Outline<'a> {
    pub tree: &'a Tree,
    /// In the order of the source. Probes do not count, so a probed tree has the same ones.
    pub stops: Vec<Stop>,
    positions: HashMap<StmtId, usize>,
}

pub struct Stop {
    pub id: StmtId,
    pub kind: StmtKind,
    /// A position among the tree's functions.
    pub function: usize,
    /// Where it stands among the tokens. A loop stands where its test does.
    pub token: u32,
    pub at: Location,
    /// The tokens that run if its test holds.
    pub body: Range<u32>,
    /// The stops of the loops around it, the outermost first. A loop is around its own test.
    pub loops: Vec<usize>,
    /// The earliest first, without those that are hidden.
    pub variables: Vec<VariableId>,
    pub declares: Vec<VariableId>,
    /// Those of the source's own functions that can come before the next stop, in their order.
    pub calls: Vec<ExprId>,
}

impl<'a> Outline<'a> {
    pub fn of(tree: &'a Tree, unit: &Unit, kernel: &str) -> Self {
        let (reachable, mut outline) =
            (tree.reachable(kernel), Self { tree, stops: Vec::new(), positions: HashMap::default() });
        for (position, function) in tree.functions.iter().enumerate() {
            if reachable.iter().any(|own| own.tokens == function.tokens) {
                outline.add_function(position, unit);
            }
        }
        outline
    }

    pub fn position(&self, id: StmtId) -> Option<usize> {
        self.positions.get(&id).copied()
    }

    fn add_function(&mut self, position: usize, unit: &Unit) {
        let (tree, first) = (self.tree, self.stops.len());
        let function = &tree.functions[position];
        let owners = Owners::of(tree, function);
        let declared = owners.declarations(tree, function);
        for id in tree.statements_of(function).filter(|&id| is_stop(tree, id)) {
            self.positions.insert(id, self.stops.len());
            let (token, body) = shape(tree, function, id);
            let around = std::iter::once(id).chain(tree.enclosing(id)).filter_map(|own| self.position(own));
            let is_in_loop = |&stop: &usize| match self.stops.get(stop) {
                Some(outer) => outer.kind.is_loop() && (outer.kind != StmtKind::For || token >= outer.token),
                None => tree.statement(id).kind.is_loop(),
            };
            let mut loops: Vec<usize> = around.filter(is_in_loop).collect();
            loops.reverse();
            self.stops.push(Stop {
                id,
                kind: tree.statement(id).kind,
                function: position,
                token,
                at: locate(tree, unit, id, &body),
                body,
                loops,
                variables: in_scope(tree, function, &declared, token),
                declares: declared.iter().filter(|own| own.1 == id).map(|own| own.0).collect(),
                calls: Vec::new(),
            });
        }
        for call in tree.exprs_of(function).filter(|&id| calls_own_function(tree, id)) {
            let Some(owner) = owners.at(tree.expr(call).token).and_then(|id| self.position(id)) else {
                continue;
            };
            // The last part of a `for`'s head has no stop, and may follow any of the body's.
            let step = tree.statement(self.stops[owner].id).step;
            let is_in_step = step.is_some_and(|step| tree.expr(step).start <= tree.expr(call).token);
            for (position, stop) in self.stops.iter_mut().enumerate().skip(first) {
                if position == owner || (is_in_step && stop.loops.contains(&owner)) {
                    stop.calls.push(call);
                }
            }
        }
    }
}

pub fn calls_own_function(tree: &Tree, id: ExprId) -> bool {
    tree.expr(id).kind == ExprKind::Call && tree.function(&tree.token(id).text).is_some()
}

fn is_stop(tree: &Tree, id: StmtId) -> bool {
    let statement = tree.statement(id);
    let is_idle = |start: &str| matches!(start, ";" | "}" | PROBE);
    !matches!(statement.kind, StmtKind::Block | StmtKind::Broken)
        && !is_idle(tree.tokens[statement.tokens.start as usize].spelling())
}

/// A stop's token and its body.
fn shape(tree: &Tree, function: &Function, id: StmtId) -> (u32, Range<u32>) {
    let statement = tree.statement(id);
    let (start, end) = (statement.tokens.start, statement.tokens.end);
    let test = statement.condition.map(|test| tree.expr(test));
    let later = tree.statements_of(function).skip_while(|&own| own <= id).map(|own| tree.statement(own));
    let mut children = later.take_while(|own| own.tokens.start < end).filter(|own| own.parent == Some(id));
    let (token, body) = match statement.kind {
        StmtKind::For => (children.next().map_or(start, |first| first.tokens.end), children.last()),
        StmtKind::Do => (test.map_or(start, |test| test.start), children.next()),
        _ => (start, test.and_then(|test| children.find(|own| own.tokens.start >= test.end))),
    };
    (token, body.map_or(end..end, |body| body.tokens.clone()))
}

/// As much of the statement as is on its first line, without its body. For a `do`, that is its test.
fn locate(tree: &Tree, unit: &Unit, id: StmtId, body: &Range<u32>) -> Location {
    let statement = tree.statement(id);
    let (start, end) = match (statement.kind, statement.condition) {
        (StmtKind::Do, _) => (body.end, statement.tokens.end),
        (StmtKind::If | StmtKind::Switch | StmtKind::While, Some(test)) => {
            (statement.tokens.start, tree.expr(test).end + 1)
        }
        _ => (statement.tokens.start, body.start),
    };
    let [first, last] = [start, end - 1].map(|token| unit.locate(tree.tokens[token as usize]));
    if !first.is_on_line_of(&last) {
        first.at(first.span().start..first.text.trim_end().len())
    } else if last.span().end > first.span().end {
        first.through(&last)
    } else {
        first
    }
}

fn in_scope(
    tree: &Tree,
    function: &Function,
    declared: &[(VariableId, StmtId)],
    token: u32,
) -> Vec<VariableId> {
    let is_visible = |&&(_, declaration): &&(VariableId, StmtId)| {
        let declaration = tree.statement(declaration);
        let end = declaration.parent.map_or(0, |parent| tree.statement(parent).tokens.end);
        (declaration.tokens.end..end).contains(&token)
    };
    let mut variables: Vec<VariableId> = Vec::new();
    for id in function.params.iter().copied().chain(declared.iter().filter(is_visible).map(|own| own.0)) {
        variables.retain(|&earlier| tree.variable(earlier).name.text != tree.variable(id).name.text);
        variables.push(id);
    }
    variables
}

/// The innermost statement of each token of a function.
struct Owners {
    first: usize,
    statements: Vec<Option<StmtId>>,
}

impl Owners {
    fn of(tree: &Tree, function: &Function) -> Self {
        let (first, mut statements) = (function.tokens.start, vec![None; function.tokens.len()]);
        for id in tree.statements_of(function) {
            let tokens = &tree.statement(id).tokens;
            statements[tokens.start as usize - first..tokens.end as usize - first].fill(Some(id));
        }
        Self { first, statements }
    }

    fn at(&self, token: u32) -> Option<StmtId> {
        self.statements[token as usize - self.first]
    }

    /// Each variable that a statement declares, with that statement.
    fn declarations(&self, tree: &Tree, function: &Function) -> Vec<(VariableId, StmtId)> {
        let (mut found, mut next) = (Vec::new(), function.tokens.start);
        for id in tree.variable_ids(function).filter(|id| !function.params.contains(id)) {
            let named = (next..function.tokens.end).filter(|&at| tree.tokens[at] == tree.variable(id).name);
            let mut owned = named.filter_map(|at| Some((at, self.at(at as u32)?)));
            let is_declaration =
                |&(_, owner): &(usize, StmtId)| tree.statement(owner).kind == StmtKind::Declaration;
            if let Some((at, owner)) =
                owned.find(is_declaration).filter(|_| tree.variable(id).scope != Scope::Undeclared)
            {
                found.push((id, owner));
                next = at + 1;
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::test_program;
    use crate::text::human;

    #[test]
    fn each_stop_has_its_scope_and_its_loops() {
        let program = test_program(
            "void unused(int u) { u++; }
            kernel void k(int n) {
                int a = 1, b;
                for (int i = 0; i < n; i++) { float a = i; b = a; }
                do { int c = 2; } while (b--);
            }",
        );
        let outline = Outline::of(&program.tree, &program.unit, "k");
        let described = outline.stops.iter().map(|stop| {
            let names = stop.variables.iter().map(|&id| program.tree.variable(id).name.text);
            format!("{} | {} | {:?}", stop.at.spelling(), human::join(names, " "), stop.loops)
        });
        let want = [
            "int a = 1, b; | n | []",
            "for (int i = 0; i < n; i++) | n a b i | [1]",
            "int i = 0; | n a b | []",
            "float a = i; | n a b i | [1]",
            "b = a; | n b i a | [1]",
            "while (b--); | n a b | [5]",
            "int c = 2; | n a b | [5]",
        ];
        assert_eq!(described.collect::<Vec<_>>(), want);
    }
}
