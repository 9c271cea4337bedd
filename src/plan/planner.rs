//! The order of planning: bind the launch sites, declare the buffers, settle the steps, fill the inputs.

use std::sync::Arc;

use super::binding::Binding;
use super::buffers::Draft;
use super::context::{Notes, PlanContext};
use super::declare::declare;
use super::deferrer::Deferrer;
use super::fill::Filler;
use super::pass_buffers::PassBuffers;
use super::restated::{self, Site};
use super::steps::{PassBuilder, changing_buffers};
use super::{Pass, Plan, PlanError, fit, knobs, names, work};
use crate::diagnostic::{Diagnostic, Result};
use crate::guess::Guessed;
use crate::lang::expr::Env;
use crate::lang::{Expect, Key, Scope, Step};

pub fn plan(context: &PlanContext) -> Result<Plan, PlanError> {
    let (spec, program) = (context.spec, context.program);
    let (template, scope) = (&spec.template, &spec.template.scope);
    let mut notes = Notes::default();
    if let Some(standard) = program.guessed_standard {
        notes.guess(Guessed::Standard(standard));
    }
    for guess in program.guessed_macros() {
        notes.guess(Guessed::Macro(guess.clone()));
    }
    let sites = restated::sites(context)?;
    let mut bindings = bind(&sites, context, &mut notes)?;
    let mut drafts = declare(&bindings, scope, context, &mut notes)?;
    let (declared, mut total) = (drafts.len(), 0);
    let mut fit_all = |drafts: &[Draft]| {
        drafts.iter().try_for_each(|draft| fit::buffer(&draft.buffer, &mut total, &program.device))
    };
    fit_all(&drafts)?;

    // The steps come before any buffer is filled, so that a size the device refuses is refused at once.
    let (setups, all, changing) =
        (template.setup.len(), bindings.len(), changing_buffers(&bindings, &template.steps)?);
    let mut pass = |own, steps: &[Step]| {
        let deferrer = Deferrer::new(context, &mut notes, PassBuffers::new(&mut drafts), &changing);
        PassBuilder::new(&mut bindings, own, deferrer).build(steps)
    };
    let setup_steps: Vec<Step> = (0..setups).map(Step::Run).collect();
    let mut setup = if setups > 0 { Some(pass(0..setups, &setup_steps)?) } else { None };
    let mut timed = pass(setups..all, &template.steps)?;
    // Those that only a formula, a fill or a copy uses.
    fit_all(&drafts[declared..])?;
    if timed.launch_count() == 0 {
        notes.warnings.push(launches_nothing(&template.steps));
    }

    let mut env = Env { cancel: context.cancel.clone(), ..Env::default() };
    for binding in bindings {
        env.values.extend(binding.env.values);
        env.functions.add(&binding.env.functions);
        env.formulas.extend(binding.env.formulas);
        env.enums.extend(binding.env.enums);
        env.arguments.extend(binding.env.arguments);
    }
    let checks = checks(scope, &timed, &env);
    let mut filler = Filler { drafts: &drafts, scope, context, notes: &mut notes, total, open: Vec::new() };
    drafts.iter().try_for_each(|draft| filler.fill(&draft.buffer.name, &mut env))?;
    checks.iter().try_for_each(|check| filler.fill_inputs_of(&check.wanted, &mut env))?;
    for buffer in setup.iter_mut().chain([&mut timed]).flat_map(|pass| &mut pass.buffers) {
        buffer.contents = env.buffers.get(&buffer.name).cloned();
        buffer.is_scratch |= scope.is_scratch(&buffer.final_name);
        buffer.view = scope.view(&buffer.final_name);
    }

    let work = [&scope.bytes, &scope.flops].map(|stated| stated.last().cloned());
    let [bytes, flops] = work.each_ref().map(|stated| stated.as_ref().map(|expr| work::amount(expr, &env)));
    let knobs = knobs::all(scope, &env, &spec.workload.directives);
    let sizes = &template.timed[0].sizes;
    Ok(Plan {
        program: program.clone(),
        inputs: notes.inputs,
        identity: (setup.as_ref().map(|setup| setup.identity(program)), timed.identity(program)),
        seed: context.seed,
        data_folder: spec.workload.data_folder.clone(),
        tolerance: scope.tolerance,
        unordered: scope.unordered.iter().map(|name| name.spelling().to_owned()).collect(),
        bytes: bytes.transpose()?,
        flops: flops.transpose()?,
        work,
        as_planned: None,
        is_range_guessed: sizes.global.is_none() && sizes.offset.is_none(),
        range_knobs: [&sizes.global, &sizes.local].map(|size| knobs::followed_by(size.as_ref()?, &knobs)),
        guesses: notes.guesses,
        warnings: notes.warnings,
        setup,
        timed,
        checks,
        env,
        knobs,
    })
}

fn launches_nothing(steps: &[Step]) -> Diagnostic {
    let count = steps.iter().find_map(|step| match step {
        Step::Repeat { count, .. } => Some(&count.at),
        _ => None,
    });
    let note = Diagnostic::note("nothing is launched or timed, as a `repeat` has no rounds");
    note.at(count).hint("the buffers are as they start")
}

/// One binding for each launch site, those of the setup first.
fn bind<'a>(
    sites: &'a [Site],
    context: &'a PlanContext,
    notes: &mut Notes,
) -> Result<Vec<Binding<'a>>, PlanError> {
    let template = &context.spec.template;
    let kernels: Vec<_> = context.signatures.iter().map(|(info, _)| info).collect();
    names::check(&context.spec.workload, &kernels)?;
    let counters = Step::counters(&template.steps);
    let mut bindings = Vec::new();
    for site in sites {
        notes.kernel = Some(site.launch.kernel.clone());
        bindings.push(Binding::new(site, &counters, context, notes)?);
    }
    Ok(bindings)
}

/// The `expect` lines in force that speak of this variant's buffers.
fn checks(scope: &Scope, timed: &Pass, env: &Env) -> Vec<Arc<Expect>> {
    let is_own = |name: &str| timed.buffers.iter().any(|buffer| buffer.final_name == name);
    let mut checks: Vec<Arc<Expect>> = Vec::new();
    for expect in &scope.expects {
        let result = &expect.result;
        let target = result.path().map(|path| path[0]);
        // Any other unknown name is a mistake, which working the check out will tell.
        let is_foreign = |name: &str| {
            !is_own(name) && !env.knows(name) && (scope.arg(name).is_some() || target == Some(name))
        };
        if !expect.left_side().flat_map(|side| env.functions.names_in(side)).any(is_foreign) {
            checks.retain(|earlier| Key::of_expect(&earlier.result) != Key::of_expect(result));
            checks.push(expect.clone());
        }
    }
    checks
}
