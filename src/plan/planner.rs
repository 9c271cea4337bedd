//! Turns a sketch into a variant: declares its buffers, unrolls its steps and fills its inputs.

use super::binding::Binding;
use super::buffers::{self, Demand, Draft, Filler};
use super::materials::{Materials, Notes};
use super::scope::{Scope, Subject};
use super::site::{Item, Stated, Steps};
use super::unroll::Unroller;
use super::variant::{Check, Knob, Pass, Rejection, Variant};
use super::{fit, names};
use crate::compiler::ParamKind;
use crate::data::{Array, Number, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::directive::Statement;
use crate::expr::{Env, Expr, Value};
use crate::protocol::Space;
use crate::scan::ParamUse;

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
        scope
            .statements()
            .rev()
            .find_map(pick)
            .map(|expr| env.number(expr).map(|number| number.float()))
            .transpose()
    };
    let knobs = knobs(&scope, &env, subject);
    let site = &steps.sites[first];
    let follows = |stated: Option<Stated>| {
        stated?
            .sizes
            .first()?
            .names()
            .filter_map(|name| knobs.iter().find(|knob| knob.name == name))
            .min_by_key(|knob| knob.word == "define")
            .cloned()
    };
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
        range_knobs: [follows(site.global), follows(site.local)],
        guesses: notes.guesses,
        warnings: notes.warnings,
        setup,
        timed,
        checks,
        env,
        knobs,
    })
}

fn is_memory(kind: &ParamKind) -> bool {
    matches!(kind, ParamKind::Buffer(_) | ParamKind::Image(_) | ParamKind::Pipe(_))
}

/// How the buffer of this name is used: first by this variant's steps, then by the other kernels.
fn shared_usage(name: &str, bindings: &[Binding], materials: &Materials) -> ParamUse {
    let own = bindings.iter().flat_map(|binding| {
        let params = binding
            .params()
            .filter(|(param, passed)| Binding::buffer_name(param, *passed).is_ok_and(|given| given == name));
        params.map(|(param, _)| (binding.usage.param(&param.info.name), param.info.is_read_only))
    });
    let own: Vec<ParamUse> = own
        .map(|(used, is_read_only)| ParamUse {
            read: used.read || is_read_only,
            recast: used.recast && !is_read_only,
            ..used
        })
        .collect();
    let others = materials
        .signatures
        .iter()
        .filter(|(info, _)| info.params.iter().any(|param| param.name == name))
        .map(|(info, _)| materials.program.usage(&info.name).param(name));
    let (own_use, all) = (
        own.iter().copied().fold(ParamUse::default(), ParamUse::merge),
        others.chain(own.iter().copied()).fold(ParamUse::default(), ParamUse::merge),
    );
    let is_swapped = materials.subject.directives().any(|directive| matches!(&directive.statement, Statement::Swap(names) if names.iter().any(|own| own.spelling() == name)));
    // What the first step only writes is an output, whatever later steps do with it.
    ParamUse {
        read: own[0].read,
        written: if own[0].read { own_use.written || is_swapped } else { own[0].written },
        recast: own_use.recast,
        pixel_kind: own_use.pixel_kind,
        ..all
    }
}

fn declare(
    bindings: &[Binding],
    scope: &Scope,
    materials: &Materials,
    notes: &mut Notes,
) -> Result<Vec<Draft>> {
    let mut drafts: Vec<Draft> = Vec::new();
    for binding in bindings {
        notes.kernel = Some(binding.site.kernel.to_owned()).filter(|_| bindings.len() == 1);
        for (param, passed) in binding.params().filter(|(param, _)| is_memory(&param.kind)) {
            let name = Binding::buffer_name(param, passed)?;
            let usage = shared_usage(name, bindings, materials);
            if let Some(known) =
                drafts.iter().find(|draft| draft.buffer.name == name).map(|draft| &draft.buffer)
            {
                let (ty, memory, _) = buffers::element(&param.kind, binding.scope.arg(name), usage)?;
                let is_view = ty.scalar().is_some() && ty.scalar() == known.ty.scalar();
                if memory != known.memory
                    || !(ty == known.ty || is_view || param.kind == ParamKind::Buffer(None))
                {
                    let message = format!(
                        "`{name}` holds {} values, but `{}` of `{}` is a {}",
                        known.ty, param.info.name, binding.site.kernel, param.info.type_name
                    );
                    return Err(Diagnostic::input(message)
                        .at(binding.site.at)
                        .hint("give each type a buffer of its own"));
                }
                continue;
            }
            let declared = || scope.0.iter().filter_map(|directive| Some(directive.arg()?.name.spelling()));
            if let Some(passed) = passed.filter(|_| {
                binding.scope.arg(name).is_none()
                    && materials.kind_of(name).is_none()
                    && declared().any(|arg| crate::human::nearest(name, [arg]).is_some())
            }) {
                return Err(passed
                    .at
                    .error(format!("there is no buffer `{name}`"))
                    .suggest(name, declared()));
            }
            let demand = Demand {
                name,
                kind: &param.kind,
                is_constant: param.info.space == Space::Constant,
                usage,
                extent: &binding.extent,
            };
            drafts.push(buffers::draft(&demand, &binding.scope, &binding.env, materials, notes)?);
        }
    }
    // A buffer that reaches the kernels only through a `swap` takes its partner's type.
    for statement in scope.statements() {
        let Statement::Swap(pair) = statement else { continue };
        for (name, partner) in
            [(pair[0].spelling(), pair[1].spelling()), (pair[1].spelling(), pair[0].spelling())]
        {
            let find = |name: &str| drafts.iter().find(|draft| draft.buffer.name == name);
            if let (None, Some(partner)) = (find(name), find(partner)) {
                let binding = &bindings[bindings.len() - 1];
                let demand = Demand {
                    name,
                    kind: &ParamKind::Buffer(Some(partner.buffer.ty.clone())),
                    is_constant: false,
                    usage: ParamUse::default(),
                    extent: &binding.extent,
                };
                drafts.push(buffers::draft(&demand, scope, &binding.env, materials, notes)?);
            }
        }
    }
    Ok(drafts)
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

fn knobs(scope: &Scope, env: &Env, subject: &Subject) -> Vec<Knob> {
    let macros = subject.macro_names();
    let fixed = scope.value_names().into_iter().filter(|name| {
        scope.value(name).and_then(|directive| directive.sweep()).is_some_and(|sweep| !sweep.is_swept)
    });
    let values = fixed.filter_map(|name| {
        Some(Knob {
            word: if macros.contains(&name) { "define" } else { "let" },
            name: name.to_owned(),
            value: env.values.get(name)?.number()?,
        })
    });
    let scalars = env
        .arguments
        .iter()
        .filter(|(name, array)| matches!(array.ty, Type::Scalar(_)) && scope.value(name).is_none());
    let as_stated = |name: &String, array: &Array| {
        env.values
            .get(name)
            .and_then(Value::number)
            .map(|value| if array.layout.scalar(0).is_float() { Number::Float(value.float()) } else { value })
    };
    values
        .chain(scalars.filter_map(|(name, array)| {
            Some(Knob { word: "arg", name: name.clone(), value: as_stated(name, array)? })
        }))
        .collect()
}
