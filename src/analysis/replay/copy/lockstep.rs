//! Rewrites the statements that hold a barrier, so that no group can diverge at one.
//!
//! Every work-item goes through both arms of such an `if`, and through each round of such a loop. One that
//! should be elsewhere is idle meanwhile: it jumps over each run of plain statements, and only joins in the
//! votes that stand for the barriers. A vote in which some are idle and some are not is a divergent barrier.

use std::collections::HashMap;
use std::ops::Range;

use super::meetings;
use super::outline::Outline;
use super::writer::Writer;
use crate::analysis::replay::site::Site;
use crate::analysis::rewrite::start_with_attributes;
use crate::source::Token;
use crate::source::syntax::{ExprId, ExprKind, Function, StmtId, StmtKind, Tree, Type};

/// What an idle work-item can wait for.
#[derive(Clone, Copy)]
enum Wait {
    /// The end of a statement, or the `else` of an `if`.
    End,
    NextRound,
    Label,
}

fn wait(tree: &Tree, id: StmtId, wait: Wait) -> u32 {
    3 * tree.statement(id).tokens.start + wait as u32 + 1
}

pub struct Lockstep<'a> {
    function: &'a Function,
    outline: &'a Outline<'a>,
    /// For each statement that idle work-items jump over, the label at which they land.
    skips: HashMap<StmtId, String>,
}

impl<'a> Lockstep<'a> {
    pub fn new(function: &'a Function, outline: &'a Outline) -> Self {
        Self { function, outline, skips: HashMap::new() }
    }

    /// The statements come in the order of the source. It fails at a jump that cannot be kept in step.
    pub fn rewrite(&mut self, writer: &mut Writer, id: StmtId) -> Result<(), Token> {
        let statement = writer.tree.statement(id);
        match statement.kind {
            StmtKind::Return | StmtKind::Break | StmtKind::Continue | StmtKind::Goto => {
                return self.jump(writer, id);
            }
            _ if !meets(writer, id) => return Ok(()),
            StmtKind::Block if statement.parent.is_none() => self.function_body(writer, id),
            StmtKind::If => self.branches(writer, id),
            StmtKind::Switch => self.switch(writer, id)?,
            StmtKind::For | StmtKind::While | StmtKind::Do => self.rounds(writer, id),
            _ => {}
        }
        self.guard_children(writer, id);
        Ok(())
    }

    fn result(&self, tree: &Tree) -> Option<ExprId> {
        let returns =
            self.outline.statements.iter().filter(|&&id| tree.statement(id).kind == StmtKind::Return);
        let mut results = returns.filter_map(|&id| tree.roots(id).pop());
        results.find(|&result| tree.type_of(result) != Type::Void && !self.function.is_kernel)
    }

    fn function_body(&self, writer: &mut Writer, id: StmtId) {
        let (tree, tokens) = (writer.tree, &writer.tree.statement(id).tokens);
        let mut end = format!("CLPLAY_WAKE({}); ", wait(tree, id, Wait::End));
        if self.result(tree).is_some() {
            let params =
                self.function.params.iter().map(|&param| format!(", {}", tree.variable(param).name.text));
            let call = format!("{}(clplay{})", self.function.name.text, params.collect::<String>());
            writer.edits.insert_before(tokens.start + 1, &format!("__typeof__({call}) clplay_result; "));
            end += "return clplay_result; ";
        }
        writer.edits.rewrite(tokens.end - 1, end + "}");
    }

    /// Has idle work-items jump over each run of plain children. A label starts a new run, and wakes its own.
    fn guard_children(&mut self, writer: &mut Writer, id: StmtId) {
        let (tree, mut children) = (writer.tree, self.outline.children(id));
        if self.outline.is_in_expression(id) {
            // The last one gives the value.
            children = &children[..children.len().saturating_sub(1)];
        }
        let is_block = tree.statement(id).kind == StmtKind::Block;
        let has_label = |child| named_or_case(tree, self.outline.labels(child));
        let runs =
            children.chunk_by(|&a, &b| is_block && !meets(writer, a) && !meets(writer, b) && !has_label(b));
        for run in runs.collect::<Vec<_>>() {
            let (first, start) = (run[0], self.outline.labels(run[0]).start);
            let tokens = start..tree.statement(run[run.len() - 1]).tokens.end;
            if has_label(first) {
                writer
                    .edits
                    .insert_before(start, &format!("CLPLAY_WAKE({}); ", wait(tree, first, Wait::Label)));
            }
            if meets(writer, first) {
                run_if_anyone_is_active(writer, first);
            } else {
                let label = format!("clplay_after{}", tree.statement(first).tokens.start);
                writer.edits.wrap(
                    tokens,
                    &format!("if (clplay->idle) goto {label}; "),
                    &format!(" {label}:; "),
                );
                self.skips.extend(run.iter().map(|&member| (member, label.clone())));
            }
        }
    }

    /// What makes a test into one that only active work-items make, and that holds for no idle one.
    fn if_active(writer: &Writer, test: Option<ExprId>) -> (&'static str, &'static str) {
        if test.is_some_and(|test| writer.meetings.has_any_in(&writer.tokens(test))) {
            ("({ bool clplay_holds = false; CLPLAY_IF_ANYONE clplay_holds = (", "); clplay_holds; })")
        } else {
            ("(!clplay->idle && (", "))")
        }
    }

    fn branches(&self, writer: &mut Writer, id: StmtId) {
        let (tree, statement, end) =
            (writer.tree, writer.tree.statement(id), wait(writer.tree, id, Wait::End));
        writer.edits.wrap(statement.tokens.clone(), "{ ", &format!(" CLPLAY_WAKE({end}); }}"));
        let (open, close) = Self::if_active(writer, statement.condition);
        writer.edits.rewrite(statement.tokens.start + 1, format!("(!{open}"));
        writer.edits.rewrite(self.outline.head_end(id), format!("{close}) CLPLAY_WAIT_FOR({end});"));
        if let [taken, _] = self.outline.children(id) {
            writer.edits.rewrite(tree.statement(*taken).tokens.end, format!("CLPLAY_ELSE({end});"));
        }
    }

    fn rounds(&self, writer: &mut Writer, id: StmtId) {
        let (tree, statement, end) =
            (writer.tree, writer.tree.statement(id), wait(writer.tree, id, Wait::End));
        writer.edits.wrap(statement.tokens.clone(), "{ ", &format!(" CLPLAY_WAKE({end}); }}"));
        let (open, close) = Self::if_active(writer, statement.condition);
        let vote = format!("{close}) CLPLAY_WAIT_FOR({end}); CLPLAY_IS_ANYONE_ACTIVE(); }})");
        match statement.condition {
            Some(test) => writer.wrap(test, &format!("({{ if (!{open}"), &vote),
            None => writer.edits.insert_before(self.outline.test_start(id), "CLPLAY_IS_ANYONE_ACTIVE() && "),
        }
        if let Some(step) = statement.step {
            let (open, close) = Self::if_active(writer, Some(step));
            writer.wrap(step, open, &format!(", 1{close}"));
        }
        if let Some(&body) = self.outline.children(id).last() {
            let tokens = self.outline.labels(body).start..tree.statement(body).tokens.end;
            writer.edits.wrap(
                tokens,
                "{ ",
                &format!(" CLPLAY_WAKE({}); }}", wait(tree, id, Wait::NextRound)),
            );
        }
    }

    /// The `switch` itself only tells each work-item which label to wait for.
    fn switch(&self, writer: &mut Writer, id: StmtId) -> Result<(), Token> {
        let (tree, statement, end) =
            (writer.tree, writer.tree.statement(id), wait(writer.tree, id, Wait::End));
        let keyword = tree.tokens[statement.tokens.start as usize];
        let body =
            self.outline.children(id).first().copied().filter(|&body| meets(writer, body)).ok_or(keyword)?;
        let mut cases = String::new();
        for &inner in &self.outline.statements {
            let labels = self.outline.labels(inner);
            let innermost =
                || tree.enclosing(inner).find(|&outer| tree.statement(outer).kind == StmtKind::Switch);
            if labels.clone().any(|at| is_case(tree.tokens[at as usize])) && innermost() == Some(id) {
                if tree.statement(inner).parent != Some(body) {
                    return Err(keyword);
                }
                let labels = labels.start..start_with_attributes(tree, tree.statement(inner)) as u32;
                let waits = wait(tree, inner, Wait::Label);
                cases += &format!("{} CLPLAY_WAIT_FOR({waits}); break; ", writer.edits.plain(labels.clone()));
                writer.edits.hide(labels);
            }
        }
        let (open, close) = Self::if_active(writer, statement.condition);
        writer.edits.wrap(
            statement.tokens.clone(),
            &format!("{{ if {open}1{close} "),
            &format!(" CLPLAY_WAKE({end}); }}"),
        );
        writer.edits.rewrite(self.outline.head_end(id), format!(") {{ {cases}}} CLPLAY_WAIT_FOR({end});"));
        Ok(())
    }

    /// A jump past a barrier becomes a wait for its target.
    fn jump(&self, writer: &mut Writer, id: StmtId) -> Result<(), Token> {
        let (tree, statement) = (writer.tree, writer.tree.statement(id));
        let (tokens, keyword) = (statement.tokens.clone(), tree.tokens[statement.tokens.start as usize]);
        let is_target = |&outer: &StmtId| match (statement.kind, tree.statement(outer)) {
            (StmtKind::Return, outer) => outer.parent.is_none(),
            (kind, outer) => {
                outer.kind.is_loop() || kind == StmtKind::Break && outer.kind == StmtKind::Switch
            }
        };
        let waits = match (statement.kind, tree.enclosing(id).find(is_target)) {
            (StmtKind::Goto, _) => self.label_to_wait_for(writer, id)?,
            (StmtKind::Continue, Some(target)) if meets(writer, target) => {
                Some(wait(tree, target, Wait::NextRound))
            }
            (_, Some(target)) if meets(writer, target) => Some(wait(tree, target, Wait::End)),
            _ => None,
        };
        let Some(waits) = waits else { return Ok(()) };
        let leave = match [id].into_iter().chain(tree.enclosing(id)).find_map(|own| self.skips.get(&own)) {
            Some(label) => format!("goto {label};"),
            None if meets(writer, id) => String::new(),
            None => return Err(keyword),
        };
        let has_value = statement.kind == StmtKind::Return && tokens.len() > 2 && self.result(tree).is_some();
        if statement.kind == StmtKind::Goto {
            writer.edits.hide(tokens.clone());
        }
        writer.edits.rewrite(tokens.start, if has_value { "{ clplay_result = (" } else { "{" });
        let close = if has_value { ")" } else { "" };
        writer.edits.rewrite(tokens.end - 1, format!("{close}; CLPLAY_WAIT_FOR({waits}); {leave} }}"));
        Ok(())
    }

    /// `None` if the `goto` passes no barrier, and so may stay.
    fn label_to_wait_for(&self, writer: &Writer, goto: StmtId) -> Result<Option<u32>, Token> {
        let (tree, from) = (writer.tree, writer.tree.statement(goto).tokens.start);
        let (keyword, name) = (tree.tokens[from as usize], tree.tokens[from as usize + 1].text);
        let is_target =
            |id: &&StmtId| self.outline.labels(**id).any(|at| tree.tokens[at as usize].text == name);
        let &target = self.outline.statements.iter().find(is_target).ok_or(keyword)?;
        let to = tree.statement(target).tokens.start;
        let voting_loop = |id| {
            tree.enclosing(id).find(|&outer| tree.statement(outer).kind.is_loop() && meets(writer, outer))
        };
        if !writer.meetings.has_any_in(&(from.min(to)..from.max(to)))
            && voting_loop(goto) == voting_loop(target)
        {
            return Ok(None);
        }
        let is_around_goto = |outer: StmtId| tree.enclosing(goto).any(|own| own == outer);
        let is_woken = tree
            .statement(target)
            .parent
            .is_some_and(|parent| meets(writer, parent) && is_around_goto(parent));
        if from < to && is_woken { Ok(Some(wait(tree, target, Wait::Label))) } else { Err(keyword) }
    }
}

pub fn meets(writer: &Writer, id: StmtId) -> bool {
    writer.meetings.has_any_in(&writer.tree.statement(id).tokens)
}

/// Idle work-items join in a statement that meets, so they must not run it when the whole group is elsewhere.
fn run_if_anyone_is_active(writer: &mut Writer, id: StmtId) {
    let (tree, statement) = (writer.tree, writer.tree.statement(id));
    match statement.kind {
        StmtKind::Expression if is_lone_barrier(tree, id) => {}
        StmtKind::Expression | StmtKind::Return => {
            let start = start_with_attributes(tree, statement) as u32;
            writer.edits.wrap(start..statement.tokens.end, "CLPLAY_IF_ANYONE { ", " }");
        }
        StmtKind::Declaration => {
            let initialized =
                tree.roots(id).into_iter().filter(|&root| tree.expr(root).kind == ExprKind::Assign);
            let mut values: Vec<ExprId> = initialized.map(|root| tree.right(root)).collect();
            while let Some(value) = values.pop() {
                if tree.text(value)[0].is("{") {
                    values.extend(tree.operands(value));
                } else if tree.expr(value).kind != ExprKind::Literal {
                    let open = format!(
                        "({{ {} clplay_initial; CLPLAY_IF_ANYONE clplay_initial = ",
                        writer.value_type(value)
                    );
                    writer.wrap(value, &open, "; clplay_initial; })");
                }
            }
        }
        _ => {}
    }
}

fn is_case(token: Token) -> bool {
    token.is("case") || token.is("default")
}

fn named_or_case(tree: &Tree, mut labels: Range<u32>) -> bool {
    labels.any(|at| tree.tokens[at as usize].is(":"))
}

/// It holds a vote of its own, and has nothing else to work out.
fn is_lone_barrier(tree: &Tree, id: StmtId) -> bool {
    let is_barrier = |&root: &ExprId| {
        tree.expr(root).kind == ExprKind::Call && meetings::is_barrier(&tree.token(root).text)
    };
    tree.roots(id).first().is_some_and(is_barrier)
}

/// Has a group agree on the test of a `?:`, `&&` or `||` that decides whether it meets.
pub fn agree_on_test(writer: &mut Writer, id: ExprId) {
    let tree = writer.tree;
    if tree.expr(id).kind != ExprKind::Conditional && !tree.is_binary(id, &["&&", "||"]) {
        return;
    }
    let operands = tree.operands(id);
    let meeting = |&operand: &ExprId| writer.meetings.first_in(&writer.tokens(operand));
    let Some((at, call)) =
        operands.iter().enumerate().skip(1).find_map(|(at, own)| Some((at, meeting(own)?)))
    else {
        return;
    };
    if matches!(tree.type_of(operands[0]), Type::Number(_, 2..)) {
        return;
    }
    let (site, not) =
        (writer.add(Site::Barrier(call)), if at == 2 || tree.token(id).is("||") { "!" } else { "!!" });
    let close = format!("); {not}CLPLAY_AGREE({site}, clplay_goes{site}); }})");
    writer.wrap(operands[0], &format!("({{ bool clplay_goes{site} = {not}("), &close);
}
