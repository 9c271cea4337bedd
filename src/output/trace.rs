//! The events of each variant's verified launch, in the trace format of Chrome and Perfetto.

use serde::Serialize;

use super::json;
use crate::results::{Outcome, VariantResult};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trace<'a> {
    display_time_unit: &'static str,
    trace_events: Vec<Event<'a>>,
}

/// A process stands for a device, and a thread for a variant. Times are in microseconds.
#[derive(Serialize)]
#[serde(tag = "ph")]
enum Event<'a> {
    #[serde(rename = "M")]
    Title { name: &'static str, pid: usize, tid: usize, ts: u64, args: Named<'a> },
    #[serde(rename = "X")]
    Span { name: &'a str, cat: &'static str, pid: usize, tid: usize, ts: f64, dur: f64, args: Queueing<'a> },
}

#[derive(Serialize)]
struct Named<'a> {
    name: &'a str,
}

#[derive(Serialize)]
struct Queueing<'a> {
    variant: &'a str,
    queued_us: f64,
    submit_us: f64,
}

pub fn render(outcome: &Outcome) -> String {
    let tracks = outcome.variants.iter().enumerate().flat_map(|(at, variant)| track(at, variant));
    let devices = outcome.devices.iter().map(|device| title("process_name", device.index, 0, &device.name));
    json::line(&Trace { display_time_unit: "ns", trace_events: tracks.chain(devices).collect() })
}

fn title<'a>(kind: &'static str, device: usize, track: usize, name: &'a str) -> Event<'a> {
    Event::Title { name: kind, pid: device, tid: track, ts: 0, args: Named { name } }
}

/// Workers' clocks need not agree, so each variant has its own track and starts at zero.
fn track(track: usize, variant: &VariantResult) -> impl Iterator<Item = Event<'_>> {
    let device = variant.device().index;
    let origin = variant.events.iter().map(|event| event.queued.min(event.start)).min().unwrap_or(0);
    let micros = move |ns: u64| ns.saturating_sub(origin) as f64 / 1e3;
    let spans = variant.events.iter().map(move |event| Event::Span {
        name: &event.name,
        cat: event.kind.word(),
        pid: device,
        tid: track,
        ts: micros(event.start),
        dur: event.end.saturating_sub(event.start) as f64 / 1e3,
        args: Queueing {
            variant: &variant.name,
            queued_us: micros(event.queued),
            submit_us: micros(event.submit),
        },
    });
    std::iter::once(title("thread_name", device, track, &variant.name)).chain(spans)
}
