//! One request of one warp: its lanes, joined to the sectors, banks or addresses that they touch.

use std::ops::Range;

use super::svg::{Point, Style, Svg, WIDTH};
use crate::output::profile::words;
use crate::results::profile::{AccessKind, AccessProfile, Geometry, MemorySpace, Request};
use crate::text::human;

const ACROSS: Range<f64> = 76.0..WIDTH - 4.0;
const LANES: Range<f64> = 2.0..20.0;
/// Where the memory starts, under the lanes.
const TOP: f64 = 90.0;
const BLOCK_HEIGHT: f64 = 26.0;
const PASS_HEIGHT: f64 = 14.0;
/// Between two sectors that are no neighbours, in sectors.
const GAP: f64 = 0.3;
const SERVED: Style = Style(0);
const WAITING: Style = Style(1);

pub fn figure(access: &AccessProfile, place: &str, geometry: Geometry) -> String {
    let (example, request) = (&access.example, &access.example.request);
    let lanes = human::plural(request.active_lanes() as usize, "lane");
    let (svg, explanation) = match (access.kind, access.space) {
        (AccessKind::Atomic, _) => {
            let addresses = words::amount_of(request.addresses(), "address", "addresses");
            (
                addresses_of(request, WAITING),
                format!("{lanes} on {addresses}. Those that share an address take turns"),
            )
        }
        (_, MemorySpace::Constant) => {
            let addresses = words::amount_of(request.addresses(), "address", "addresses");
            (addresses_of(request, SERVED), format!("{lanes} on {addresses}. Each address takes a pass"))
        }
        (_, MemorySpace::Global) => {
            let sectors = request.sectors(geometry);
            let cost = words::cost(access.space, 1, sectors.len() as u64, request.ideal_sectors(geometry));
            let text = format!(
                "{lanes} take {cost}. Each box is {} bytes, coloured where they are used",
                geometry.sector
            );
            (blocks(request, &sectors, geometry.sector, "sectors", SERVED), text)
        }
        (_, MemorySpace::Local) => {
            let cost = words::cost(access.space, 1, request.passes(geometry), request.ideal_passes(geometry));
            let text = format!("{lanes} take {cost}. Each row is a pass, in which a bank delivers one word");
            (banks(request, geometry), text)
        }
    };
    let title = format!("The {} on {place}: {}", words::access(access), access.at.spelling());
    let group = human::join(example.group_id, ", ");
    svg.figure(&title, &format!("Warp {} of work-group ({group}): {explanation}.", example.warp))
}

/// Cell `at` of `count` that share the width.
fn cell(at: f64, count: f64) -> Range<f64> {
    let width = (ACROSS.end - ACROSS.start) / count;
    ACROSS.start + at * width..ACROSS.start + (at + 1.0) * width - 1.0
}

fn middle(span: &Range<f64>) -> f64 {
    (span.start + span.end) / 2.0
}

fn label(svg: &mut Svg, y: f64, text: &str) {
    svg.text((ACROSS.start - 8.0, y), "end", "tick", text);
}

/// The row of lanes, with a line from each to the `target` of its offset.
fn draw_lanes(svg: &mut Svg, request: &Request, target: impl Fn(u64) -> Point) {
    label(svg, middle(&LANES), "lanes");
    for (lane, offset) in request.offsets.iter().enumerate() {
        let across = cell(lane as f64, request.offsets.len() as f64);
        svg.frame(if offset.is_some() { "lane" } else { "lane idle" }, across.clone(), LANES);
        svg.text((middle(&across), middle(&LANES)), "middle", "small name", &lane.to_string());
        if let Some(offset) = offset {
            svg.line("wire", &[(middle(&across), LANES.end), target(*offset)]);
        }
    }
}

fn addresses_of(request: &Request, shared: Style) -> Svg {
    let size = request.width.max(1);
    let mut numbers: Vec<u64> = request.distinct_offsets().iter().map(|offset| offset / size).collect();
    numbers.dedup();
    blocks(request, &numbers, size, "addresses", shared)
}

/// `numbers` are those of the blocks of `size` bytes that the request touches, in order. Bytes that
/// several lanes touch are drawn as `shared`.
fn blocks(request: &Request, numbers: &[u64], size: u64, name: &str, shared: Style) -> Svg {
    let mut places = vec![0.0];
    for pair in numbers.windows(2) {
        places.push(places[places.len() - 1] + if pair[1] == pair[0] + 1 { 1.0 } else { 1.0 + GAP });
    }
    // A few blocks stay small, in the middle.
    let used = places[places.len() - 1] + 1.0;
    let count = used.max(8.0);
    let span = |at: usize| cell(places[at] + (count - used) / 2.0, count);
    let bytes = |at: usize, offset: u64| {
        let (span, start) = (span(at), numbers[at] * size);
        let x = |byte: u64| {
            span.start
                + (span.end - span.start) * (byte.clamp(start, start + size) - start) as f64 / size as f64
        };
        x(offset)..x(offset + request.width)
    };
    let mut offsets: Vec<u64> = request.offsets.iter().flatten().copied().collect();
    offsets.sort_unstable();
    let down = TOP..TOP + BLOCK_HEIGHT;
    let mut svg = Svg::new(down.end + 18.0);
    label(&mut svg, middle(&down), name);
    label(&mut svg, down.end + 10.0, "at byte");
    for (at, number) in numbers.iter().enumerate() {
        svg.frame("block", span(at), down.clone());
        for lanes in offsets.chunk_by(|a, b| a == b) {
            let across = bytes(at, lanes[0]);
            if !across.is_empty() {
                svg.bar(if lanes.len() > 1 { shared } else { SERVED }, across, down.clone());
            }
        }
        if at % numbers.len().div_ceil(8) == 0 {
            svg.text((span(at).start, down.end + 10.0), "start", "small", &(number * size).to_string());
        }
    }
    draw_lanes(&mut svg, request, |offset| {
        (middle(&bytes(numbers.partition_point(|&number| number < offset / size), offset)), TOP)
    });
    svg
}

/// Each phase starts on a row of its own. A word below that row has waited for its bank.
fn banks(request: &Request, geometry: Geometry) -> Svg {
    let column = |bank: u64| cell(bank as f64, geometry.banks as f64);
    let row = |pass: usize| {
        let top = TOP + (pass + 1) as f64 * PASS_HEIGHT;
        top..top + PASS_HEIGHT - 1.0
    };
    let passes = request.passes(geometry) as usize;
    let mut svg = Svg::new(row(passes).start + 2.0);
    label(&mut svg, TOP + PASS_HEIGHT / 2.0, "banks");
    for bank in 0..geometry.banks {
        svg.frame("block", column(bank), row(0).start..row(passes).start - 1.0);
        svg.text((middle(&column(bank)), TOP + PASS_HEIGHT / 2.0), "middle", "small name", &bank.to_string());
    }
    (0..passes).for_each(|pass| label(&mut svg, middle(&row(pass)), &format!("pass {}", pass + 1)));
    let mut first = 0;
    for phase in request.phases(geometry) {
        let banks = request.words_by_bank(phase, geometry);
        for (bank, words) in (0..).zip(&banks) {
            for turn in 0..words.len() {
                svg.bar(if turn == 0 { SERVED } else { WAITING }, column(bank), row(first + turn));
            }
        }
        first += banks.iter().map(Vec::len).max().unwrap_or(0);
    }
    draw_lanes(&mut svg, request, |offset| (middle(&column(offset / geometry.word % geometry.banks)), TOP));
    svg.name_series(SERVED, "served at once");
    svg.name_series(WAITING, "waits for its bank");
    svg
}
