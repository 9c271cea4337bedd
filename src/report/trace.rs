//! The events of each variant's verified launch, in the trace format of Chrome and Perfetto.

use serde_json::json;

use crate::engine::Outcome;

pub fn render(outcome: &Outcome) -> String {
    let mut events = Vec::new();
    // Workers' clocks need not agree, so each variant has its own track and starts at zero.
    for (track, variant) in outcome.variants.iter().enumerate() {
        let origin = variant.events.iter().map(|event| event.queued.min(event.start)).min().unwrap_or(0);
        let micros = |ns: u64| ns.saturating_sub(origin) as f64 / 1e3;
        events.push(json!({"ph": "M", "name": "thread_name", "pid": variant.device.index, "tid": track, "ts": 0, "args": {"name": variant.name}}));
        events.extend(variant.events.iter().map(|event| json!({
            "ph": "X", "name": event.name, "cat": event.kind.word(), "pid": variant.device.index, "tid": track,
            "ts": micros(event.start), "dur": event.end.saturating_sub(event.start) as f64 / 1e3,
            "args": {"variant": variant.name, "queued_us": micros(event.queued), "submit_us": micros(event.submit)},
        })));
    }
    events.extend(outcome.devices.iter().map(|device| json!({"ph": "M", "name": "process_name", "pid": device.index, "tid": 0, "ts": 0, "args": {"name": device.name}})));
    super::json::line(&json!({"displayTimeUnit": "ns", "traceEvents": events}))
}
