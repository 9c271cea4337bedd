//! Turns a sketch into a variant: declares its buffers, unrolls its steps and fills its inputs.

use super::binding::Binding;
use super::buffers::{self, Filler};
use super::declare::declare;
use super::materials::{Materials, Notes};
use super::scope::Scope;
use super::site::{Item, Steps};
use super::unroll::Unroller;
use super::variant::{Check, Pass, Rejection, Variant};
use super::{fit, knobs, names};
use crate::diagnostic::{Diagnostic, Result};
use crate::lang::directive::Statement;
use crate::lang::expr::{Env, Expr};

fn counters<'a>(items: &[Item<'a>]) -> Vec<&'a str> {
    let of_item = |item: &Item<'a>| {
        if let Item::Repeat { counter, body, .. } = item {
            counter.iter().copied().chain(counters(body)).collect()
        } else {
            Vec::new()
        }
    };
    items.iter().flat_map(of_item).collect()
}

pub fn plan(materials: &Materials) -> Result<Variant, Rejection> {
    let (subject, program) = (materials.subject, materials.program);
    let steps = Steps::of(subject, materials.sketch);
    let signatures =
        steps.sites.iter().map(|site| materials.signature(site.kernel)).collect::<Result<Vec<_>, _>>()?;
    names::check_arguments(subject, &materials.signatures.iter().map(|(info, _)| info).collect::<Vec<_>>())?;
    let mut notes = Notes::default();
    if let Some(standard) = program.guessed_standard {
        notes.guess(
            format!("options: -cl-std={standard}, as the source needs it"),
            format!("options -cl-std={standard}"),
        );
    }
    let mut bindings = Vec::new();
    for (site, signature) in steps.sites.iter().zip(signatures) {
        notes.kernel = Some(site.kernel.to_owned());
        bindings.push(Binding::new(site, signature, &counters(&steps.timed), materials, &mut notes)?);
    }
    let scope = materials.sketch.scope(subject, None);
    let drafts = declare(&bindings, &scope, materials, &mut notes)?;
    let mut total = 0;
    drafts.iter().try_for_each(|draft| fit::buffer(&draft.buffer, &mut total, &program.device))?;

    // Unrolled before any buffer is filled, so that a size the device refuses is refused at once.
    let first = steps.setup.len();
    let mut unroll = |items: &[Item], first: usize| {
        Unroller::new(&mut bindings, first, &drafts, materials, &mut notes).into_pass(items)
    };
    let (mut setup, mut timed) = (unroll(&steps.setup, 0)?, unroll(&steps.timed, first)?);
    if timed.steps.is_empty() {
        return Err(Diagnostic::input(format!("`{}` launches nothing", materials.sketch.name))
            .hint("a `repeat` needs a count of at least 1")
            .into());
    }

    let mut env = Env { cancel: materials.cancel.clone(), ..Env::default() };
    for binding in &bindings {
        env.values.extend(binding.env.values.clone());
        env.arguments.extend(binding.env.arguments.clone());
    }
    let checks = checks(&scope, &timed, &env);
    let mut filler =
        Filler { drafts: &drafts, scope: &scope, materials, notes: &mut notes, total, open: Vec::new() };
    drafts.iter().try_for_each(|draft| filler.fill(&draft.buffer.name, &mut env))?;
    checks.iter().try_for_each(|check| filler.fill_inputs_of(&check.wanted, &mut env))?;
    for buffer in setup.buffers.iter_mut().chain(&mut timed.buffers) {
        buffer.contents = env.buffers.get(&buffer.name).cloned();
        buffers::describe(buffer, &scope);
    }

    let amount = |pick: fn(&Statement) -> Option<&Expr>| {
        scope.statements().rev().find_map(pick).map(|expr| amount_of_work(expr, &env)).transpose()
    };
    let knobs = knobs::all(&scope, &env, subject);
    let site = &steps.sites[first];
    Ok(Variant {
        program: program.clone(),
        inputs: notes.inputs,
        identity: (setup.identity(program), timed.identity(program)),
        seed: materials.seed,
        data_folder: subject.data_folder.clone(),
        setup_stages: bindings[..first].iter().map(|binding| binding.signature.clone()).collect(),
        stages: bindings[first..].iter().map(|binding| binding.signature.clone()).collect(),
        tolerance: scope.statements().rev().find_map(|statement| {
            if let Statement::Tolerance(tolerance) = statement { Some(*tolerance) } else { None }
        }),
        bytes: amount(|statement| if let Statement::Bytes(expr) = statement { Some(expr) } else { None })?,
        flops: amount(|statement| if let Statement::Flops(expr) = statement { Some(expr) } else { None })?,
        is_range_guessed: site.global.is_none() && site.offset.is_none(),
        is_tentative: false,
        range_knobs: [site.global, site.local].map(|stated| knobs::followed_by(stated?, &knobs)),
        guesses: notes.guesses,
        warnings: notes.warnings,
        setup,
        timed,
        checks,
        env,
        knobs,
    })
}

fn amount_of_work(expr: &Expr, env: &Env) -> Result<f64> {
    let amount = env.number(expr)?.float();
    if amount.is_finite() && amount >= 0.0 {
        return Ok(amount);
    }
    Err(expr
        .at
        .error(format!("the work of a run cannot be {amount}"))
        .hint("give the bytes or operations of one run"))
}

/// The `expect` lines in force that speak of this variant's buffers.
fn checks(scope: &Scope, timed: &Pass, env: &Env) -> Vec<Check> {
    let is_own = |name: &str| timed.buffers.iter().any(|buffer| buffer.final_name == name);
    let mut checks: Vec<(Option<String>, Check)> = Vec::new();
    for directive in &scope.0 {
        let Statement::Expect { result, wanted } = &directive.statement else { continue };
        let is_foreign = |name: &str| {
            !is_own(name) && !env.knows(name) && (scope.arg(name).is_some() || result.path().is_some())
        };
        if !result.names().any(is_foreign) {
            checks.retain(|(key, ..)| *key != directive.key());
            checks.push((directive.key(), Check { result: result.clone(), wanted: wanted.clone() }));
        }
    }
    checks.into_iter().map(|(.., check)| check).collect()
}
