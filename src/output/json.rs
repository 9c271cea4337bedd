//! The result for programs. A field that has been released keeps its name and its meaning.

use serde_json::{Value as Json, json};

use super::snippet;
use crate::data::{Difference, Number};
use crate::device::protocol::{DeviceInfo, Feature};
use crate::engine::{BufferResult, Change, Counts, Outcome, Peak, Stage, Timing, VariantResult};
use crate::lang::expr::Value;
use crate::stats::Comparison;

pub const SCHEMA: u32 = 1;

pub fn render(outcome: &Outcome) -> String {
    let diagnostics = outcome.all_diagnostics().into_iter().map(|(diagnostic, variants)| {
        let at = diagnostic.location.as_ref();
        json!({
            "severity": diagnostic.severity.word(),
            "file": at.map(|at| &*at.file),
            "line": at.map(|at| at.line),
            "column": at.map(|at| at.column()),
            "message": snippet::headline(diagnostic, &variants, outcome.variants.len()),
            "hint": diagnostic.hint,
            "variants": variants,
        })
    });
    let builds = outcome.builds().into_iter().map(|(program, compiled)| {
        json!({
            "file": &*program.code.unit.main().name,
            "options": program.options,
            "time_ns": compiled.ns,
            "log": compiled.log(program),
        })
    });
    let stop =
        outcome.stop.map(|(stop, time)| json!({"reason": stop.word(), "time_ns": time.as_nanos() as u64}));
    line(&json!({
        "schema": SCHEMA,
        "exit_code": outcome.exit_code(),
        "save": outcome.save,
        "seed": outcome.seed,
        "device": outcome.devices.first().map(|first| device(first)),
        "compiles": outcome.compiles.0,
        "builds": builds.collect::<Vec<_>>(),
        "stop": stop,
        "diagnostics": diagnostics.collect::<Vec<_>>(),
        "variants": outcome.variants.iter().map(|result| variant(outcome, result)).collect::<Vec<_>>(),
    }))
}

/// One line. JSON leaves some control characters raw, and those would steer a terminal.
pub fn line(value: &Json) -> String {
    let mut text = String::new();
    for c in value.to_string().chars() {
        match c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            true => text += &format!("\\u{:04x}", c as u32),
            false => text.push(c),
        }
    }
    text + "\n"
}

pub fn device(device: &DeviceInfo) -> Json {
    let features = Feature::ALL.into_iter().filter(|&feature| device.supports(feature));
    json!({
        "platform": device.platform,
        "name": device.name,
        "index": device.index,
        "type": device.kind.word().to_lowercase(),
        "driver": device.driver,
        "version": device.version,
        "compute_units": device.compute_units,
        "global_memory": device.global_memory,
        "max_allocation": device.max_allocation,
        "local_memory": device.local_memory,
        "constant_memory": device.constant_memory,
        "max_work_group_size": device.max_group,
        "features": features.map(Feature::name).collect::<Vec<_>>(),
    })
}

/// JSON has no NaN or infinity, so those are strings.
fn number(number: Number) -> Json {
    let exact = match number {
        Number::Int(value) => serde_json::Number::from_i128(value),
        Number::Float(value) => serde_json::Number::from_f64(value),
    };
    exact.map_or_else(|| number.to_string().into(), Json::Number)
}

fn ratio(comparison: &Comparison) -> Json {
    json!({"estimate": comparison.ratio.estimate, "low": comparison.ratio.low, "high": comparison.ratio.high})
}

fn variant(outcome: &Outcome, result: &VariantResult) -> Json {
    let step = result.plan.as_ref().map(|plan| plan.first_step());
    let param = |(name, value): &(String, Value)| {
        (name.clone(), value.number().map_or_else(|| value.to_string().into(), number))
    };
    let guesses = result.plan.iter().flat_map(|plan| &plan.guesses).map(|guess| &guess.text);
    let outputs = result.buffers.iter().filter(|buffer| buffer.is_output());
    json!({
        "name": result.name,
        "status": result.status.word(),
        "params": result.params.iter().map(param).collect::<serde_json::Map<_, _>>(),
        "device": result.device.name,
        "baseline": outcome.baseline_of(result).map(|baseline| &baseline.name),
        "global": step.map(|step| &step.global),
        "local": step.and_then(|step| step.local.as_ref()),
        "offset": step.and_then(|step| step.offset.as_ref()),
        "guesses": guesses.collect::<Vec<_>>(),
        "printf": result.printf,
        "outputs": outputs.map(output).collect::<Vec<_>>(),
        "mismatch": mismatch(result),
        "time_ns": time(&result.timing),
        "verdict": result.verdict.map(|verdict| verdict.word()),
        "ratio": result.comparison.as_ref().map(ratio),
        "gb_per_s": result.gigabytes_per_second(),
        "gflop_per_s": result.gigaflops(),
        "peak": result.peak.map(peak),
        "steps": result.stages().iter().map(stage).collect::<Vec<_>>(),
        "counts": result.counts.as_ref().map(counts),
        "previous": result.change.as_ref().map(change),
    })
}

fn output(buffer: &BufferResult) -> Json {
    json!({"name": buffer.name, "type": buffer.ty.to_string(), "shape": buffer.shape})
}

fn time(timing: &Timing) -> Option<Json> {
    let spread = timing.spread?;
    let [median, min, p95] = [spread.median, spread.min, spread.p95].map(|ns| ns.round() as u64);
    Some(json!({"median": median, "min": min, "p95": p95, "samples": timing.samples}))
}

fn peak(peak: Peak) -> Json {
    json!({"gb_per_s": peak.gigabytes_per_second, "gflop_per_s": peak.gigaflops})
}

fn stage(stage: &Stage) -> Json {
    json!({
        "kernel": stage.kernel,
        "launches": stage.launches,
        "median_ns": stage.median_ns,
        "local_memory": stage.local_memory,
        "private_memory": stage.private_memory,
        "registers": stage.registers.map(|registers| registers.used),
        "spilled_bytes": stage.registers.map(|registers| registers.spilled_bytes),
    })
}

fn counts(counts: &Counts) -> Json {
    let memory = counts.memory.iter().map(|(kind, (accesses, bytes))| {
        (kind.replace(' ', "_"), json!({"accesses": accesses, "bytes": bytes}))
    });
    json!({"instructions": counts.instructions, "memory": memory.collect::<serde_json::Map<_, _>>()})
}

fn change(change: &Change) -> Json {
    json!({
        "since": change.since,
        "unchanged": change.is_unchanged,
        "output_changed": change.has_new_output,
        "verdict": change.comparison.map(|found| found.verdict.word()),
        "ratio": change.comparison.as_ref().map(ratio),
    })
}

fn mismatch(result: &VariantResult) -> Option<Json> {
    let (name, mismatch) = result.mismatch.as_ref()?;
    let lanes = result.buffer(name)?.ty.lanes();
    let place = |found: &Difference| {
        json!({
            "index": found.lane / lanes,
            "lane": found.lane % lanes,
            "got": found.got.map(number),
            "want": found.want.map(number),
            "abs": number(Number::Float(found.absolute())),
            "rel": number(Number::Float(found.relative())),
            "ulp": found.ulps(),
        })
    };
    Some(
        json!({"buffer": name, "count": mismatch.count, "first": place(&mismatch.first), "worst": place(&mismatch.worst)}),
    )
}
