//! Adds to the start of a function and to its statements.

use super::lockstep::{self, Lockstep};
use super::outline::Outline;
use super::steps;
use super::writer::{Purpose, Writer};
use crate::analysis::replay::site::Site;
use crate::analysis::rewrite::start_with_attributes;
use crate::source::Token;
use crate::source::syntax::{AddressSpace, ExprId, Function, Scope, StmtId, StmtKind, Type, VariableId};

/// The statement that puts a variable into its slot, if it has one.
pub fn list(writer: &Writer, id: VariableId) -> String {
    let variable = writer.tree.variable(id);
    let (name, slot) = (variable.name.spelling(), writer.slots.numbers.get(&id));
    let Some(slot) = slot.filter(|_| !writer.origins.kernel_params.contains(&id)) else {
        return String::new();
    };
    let address = writer.address(&format!("&{name}"), variable.address_space());
    format!("clplay_list(clplay, {slot}, {address}, sizeof {name}); ")
}

/// A kernel that another has called goes on with the caller's state.
fn start_kernel(writer: &Writer, kernel: &Function) -> String {
    let tree = writer.tree;
    let is_called =
        tree.functions.iter().flat_map(|own| &own.calls).any(|call| call.text == kernel.name.text);
    let (state, is_launched) = match is_called {
        true => ("clplay_caller ? (__private clplay_t *)clplay_caller : &clplay_own", "!clplay_caller"),
        false => ("&clplay_own", "true"),
    };
    let mut text = format!("clplay_t clplay_own = {{0}}; CLPLAY_PARAM = {state}; if ({is_launched}) {{ ");
    for (&id, slot) in kernel.params.iter().filter_map(|id| Some((id, writer.slots.numbers.get(id)?))) {
        let variable = tree.variable(id);
        if let Type::Pointer(_, space) = tree.types.get(variable.ty)
            && !variable.name.text.is_empty()
        {
            text += &format!("clplay->base[{slot}] = {}; ", writer.address(&variable.name.text, space));
        }
    }
    text += "CLPLAY_START(); clplay_list_program_variables(clplay); ";
    // Asking makes Intel's compiler run a kernel in lockstep, in which a lock never opens.
    let mut calls = tree.reachable(&kernel.name.text).into_iter().flat_map(|own| &own.calls);
    if writer.purpose == Purpose::Check && calls.any(|call| call.is("sub_group_barrier")) {
        text += "clplay->sub_group = get_sub_group_id(); ";
    }
    match writer.meetings.functions.contains(&kernel.name.text) {
        true => text + "} ",
        false => format!("if (CLPLAY_IS_FAR_OFF()) return; {text}if (clplay->idle) return; }} "),
    }
}

/// PoCL lets a group share a struct that is passed by value once its address is taken, so each gets a copy.
fn copy_struct_params(writer: &mut Writer, kernel: &Function) -> String {
    let (tree, mut text) = (writer.tree, String::new());
    let params = kernel.params.iter().map(|&id| tree.variable(id));
    for param in params.filter(|own| matches!(tree.types.get(own.ty), Type::Record(_)) && !own.is_const) {
        let Some(at) = kernel.tokens.clone().find(|&at| tree.tokens[at] == param.name) else { continue };
        let given = format!("clplay_given{at}");
        writer.edits.rewrite(at as u32, &given);
        text += &format!("__typeof__({given}) {} = {given}; ", param.name.text);
    }
    text
}

fn start(writer: &mut Writer, function: &Function) {
    let (tree, mut text) = (writer.tree, String::new());
    if function.is_kernel {
        text = copy_struct_params(writer, function) + &start_kernel(writer, function);
    }
    text.extend(function.params.iter().map(|&param| list(writer, param)));
    if writer.purpose == Purpose::Debug {
        let position = tree.functions.iter().position(|own| own.tokens == function.tokens).unwrap_or(0);
        text += &format!("CLPLAY_STEP({}); ", writer.add(Site::Enter(position)));
        text.extend(function.params.iter().map(|&param| steps::set(writer, param)));
    }
    writer.edits.insert_before(tree.body(function).tokens.start + 1, &text);
}

/// It fails at a jump that cannot be kept in step with the barriers.
pub fn rewrite(writer: &mut Writer, function: &Function) -> Result<(), Token> {
    start(writer, function);
    let outline = Outline::of(writer.tree, function);
    let mut lockstep = Lockstep::new(function, &outline);
    for &id in &outline.statements {
        let statement = writer.tree.statement(id);
        if statement.kind.is_loop() {
            // An attribute to unroll it might no longer stand before the loop.
            writer
                .edits
                .erase(start_with_attributes(writer.tree, statement)..statement.tokens.start as usize);
        }
        if statement.kind == StmtKind::For {
            move_start_out(writer, &outline, id);
        }
        lockstep.rewrite(writer, id)?;
        match statement.kind {
            StmtKind::Block | StmtKind::Broken => {}
            StmtKind::If | StmtKind::For | StmtKind::While | StmtKind::Do => test(writer, &outline, id),
            _ => report(writer, &outline, id),
        }
        if statement.kind == StmtKind::Declaration {
            declare(writer, function, id);
        }
    }
    Ok(())
}

/// Makes `for (a; b; c)` into `{ a; for (; b; c) }`, so that more can follow `a`.
fn move_start_out(writer: &mut Writer, outline: &Outline, id: StmtId) {
    let tokens = writer.tree.statement(id).tokens.clone();
    writer.edits.hide(tokens.start..tokens.start + 2);
    writer.edits.insert_at_end(outline.test_start(id), " for (;");
    writer.edits.wrap(tokens, "{ ", " }");
}

fn test(writer: &mut Writer, outline: &Outline, id: StmtId) {
    let (tree, statement) = (writer.tree, writer.tree.statement(id));
    let (mut open, mut close) =
        if writer.purpose == Purpose::Debug { steps::test(writer, id) } else { Default::default() };
    if statement.kind.is_loop() && !lockstep::meets(writer, id) {
        open.insert_str(0, "CLPLAY_GOES_ON && (");
        close.push(')');
    }
    if let (Purpose::Debug, Some(step)) = (writer.purpose, statement.step) {
        let open = format!("(CLPLAY_STEP({}), ", writer.add(Site::Advance));
        writer.wrap(step, &open, ")");
    }
    match statement.condition.map(|test| steps::after_probes(tree, test)) {
        Some(parts) => writer.edits.wrap(
            writer.tokens(parts[0]).start..writer.tokens(parts[parts.len() - 1]).end,
            &open,
            &close,
        ),
        None => writer.edits.insert_before(outline.test_start(id), &format!("{open}1{close}")),
    }
}

fn report(writer: &mut Writer, outline: &Outline, id: StmtId) {
    let (tree, statement) = (writer.tree, writer.tree.statement(id));
    let is_empty = statement.tokens.len() <= 1;
    let is_probe = tree.roots(id).first().is_some_and(|&root| steps::is_probe(tree, root));
    if writer.purpose == Purpose::Check || is_empty || is_probe && statement.kind == StmtKind::Expression {
        return;
    }
    let (stop, start) = (steps::stop(writer, id), start_with_attributes(tree, statement) as u32);
    if let Some(tested) = statement.condition {
        writer.wrap(tested, &format!("({stop}, "), ")");
    } else if outline.is_in_sequence(id) {
        writer.edits.insert_before(start, &format!("{stop}; "));
    } else {
        writer.edits.wrap(start..statement.tokens.end, &format!("{{ {stop}; "), " }");
    }
}

/// Lists and reports the variables of a declaration, right after it.
fn declare(writer: &mut Writer, function: &Function, id: StmtId) {
    let (tree, statement) = (writer.tree, writer.tree.statement(id));
    let (roots, mut text) = (tree.roots(id), String::from(" "));
    let inner: Vec<_> =
        tree.statements_of(function).filter(|&own| tree.statement(own).parent == Some(id)).collect();
    for variable_id in tree.variable_ids(function).filter(|&own| tree.variable(own).scope != Scope::Param) {
        let variable = tree.variable(variable_id);
        let is_own = |at: &u32| inner.iter().all(|&own| !tree.statement(own).tokens.contains(at));
        let Some(at) =
            statement.tokens.clone().find(|&at| tree.tokens[at as usize] == variable.name).filter(is_own)
        else {
            continue;
        };
        text += &list(writer, variable_id);
        list_early(writer, &roots, variable_id);
        let is_initialized = roots.iter().any(|&root| tree.as_variable(tree.left(root)) == Some(variable_id));
        let is_scalar = matches!(tree.types.get(variable.ty), Type::Number(..) | Type::Pointer(..));
        let next = tree.tokens[at as usize + 1];
        if is_initialized && writer.purpose == Purpose::Debug {
            text += &steps::set(writer, variable_id);
        } else if is_scalar
            && variable.address_space() == AddressSpace::Private
            && (next.is(",") || next.is(";"))
        {
            // A compiler may give an unset index one value for the guard, and another for the access.
            writer.edits.insert_at_end(at + 1, " = 0");
        }
    }
    writer.edits.insert_at_end(statement.tokens.end, &text);
}

/// In `float c, s = sincos(x, &c);` a pointer leads to `c` before the declaration has ended.
fn list_early(writer: &mut Writer, initializers: &[ExprId], id: VariableId) {
    let (tree, listing) = (writer.tree, list(writer, id));
    let variable = tree.variable(id);
    if listing.is_empty() || variable.address_space() != AddressSpace::Private {
        return;
    }
    let parts = initializers.iter().flat_map(|&root| tree.parts(root));
    for used in parts.filter(|&part| tree.as_variable(part) == Some(id) && tree.token(part) != variable.name)
    {
        writer.edits.rewrite(tree.expr(used).token, format!("(*({{ {listing}&{}; }}))", variable.name.text));
    }
}
