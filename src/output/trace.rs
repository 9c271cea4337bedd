//! The events of each variant's verified launch, in the trace format of Chrome and Perfetto.

use serde_json::{Value as Json, json};

use crate::engine::{Outcome, VariantResult};

pub fn render(outcome: &Outcome) -> String {
    let tracks = outcome.variants.iter().enumerate().flat_map(|(at, variant)| track(at, variant));
    let devices = outcome.devices.iter().map(|device| title("process_name", device.index, 0, &device.name));
    let events: Vec<Json> = tracks.chain(devices).collect();
    super::json::line(&json!({"displayTimeUnit": "ns", "traceEvents": events}))
}

fn title(kind: &str, device: usize, track: usize, name: &str) -> Json {
    json!({"ph": "M", "name": kind, "pid": device, "tid": track, "ts": 0, "args": {"name": name}})
}

/// Workers' clocks need not agree, so each variant has its own track and starts at zero.
fn track(track: usize, variant: &VariantResult) -> impl Iterator<Item = Json> {
    let origin = variant.events.iter().map(|event| event.queued.min(event.start)).min().unwrap_or(0);
    let micros = move |ns: u64| ns.saturating_sub(origin) as f64 / 1e3;
    let spans = variant.events.iter().map(move |event| {
        json!({
            "ph": "X",
            "name": event.name,
            "cat": event.kind.word(),
            "pid": variant.device.index,
            "tid": track,
            "ts": micros(event.start),
            "dur": event.end.saturating_sub(event.start) as f64 / 1e3,
            "args": {
                "variant": variant.name,
                "queued_us": micros(event.queued),
                "submit_us": micros(event.submit),
            },
        })
    });
    std::iter::once(title("thread_name", variant.device.index, track, &variant.name)).chain(spans)
}
