//! The heat gutter and the Profile pane, with profiles that are made by hand.

use std::sync::Arc;

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use ratatui::layout::Rect;

use super::{SMALL, after, press, screen};
use crate::diagnostic::{Diagnostic, Location};
use crate::results::profile::AccessKind::{self, Atomic, Load, Store};
use crate::results::profile::MemorySpace::{self, Constant, Global, Local};
use crate::results::profile::{
    AccessProfile, Advice, ArrayShape, Cause, Counter, Counters, Example, KernelProfile, LineProfile, Model,
    Occupancy, OccupancyLimit, Profile, Request, Sampling,
};
use crate::results::{Mode, Outcome, Progress};
use crate::session::{Command, Update};
use crate::tui::app::App;
use crate::tui::fixture;
use crate::tui::message::Effect;

const WIDE: Rect = Rect::new(0, 0, 200, 50);
const REQUESTS: u64 = 8192;

/// A line of the fixture's source.
fn line_at(line: usize) -> Location {
    Location::line("<stdin>".into(), line, fixture::SOURCE.lines().nth(line - 1).unwrap())
}

/// `index` gives the element of each lane.
fn access(
    model: Model,
    (space, kind): (MemorySpace, AccessKind),
    width: u64,
    index: impl Fn(u64) -> Option<u64>,
) -> AccessProfile {
    let geometry = model.geometry();
    let offsets = (0..geometry.lanes as u64).map(|lane| Some(index(lane)? * width)).collect();
    let request = Request { width, offsets, is_load: kind == Load };
    let (transactions, ideal) = match space {
        Global => (request.sectors(geometry).len() as u64, request.ideal_sectors(geometry)),
        Local => (request.passes(geometry), request.ideal_passes(geometry)),
        Constant => (request.addresses(), 1),
    };
    let (name, span) = if kind == Load { ("in", 13..18) } else { ("out", 4..10) };
    let sides = if space == Local { vec![64, 32] } else { Vec::new() };
    AccessProfile {
        at: line_at(11).at(span),
        space,
        kind,
        array: Some(ArrayShape {
            name: name.into(),
            declared_at: line_at(9),
            element: width,
            sides,
            is_vector: false,
        }),
        pieces: 1,
        requests: REQUESTS,
        lanes: REQUESTS * request.active_lanes(),
        transactions: REQUESTS * transactions,
        ideal_transactions: REQUESTS * ideal,
        repeated_sectors: 0,
        collisions: if kind == Atomic {
            REQUESTS * (request.active_lanes() - request.addresses())
        } else {
            0
        },
        example: Example { request, ..Example::default() },
    }
}

fn profile_of(model: Model, accesses: Vec<AccessProfile>) -> Profile {
    use Counter::*;
    let mut counters = Counters::default();
    for access in accesses.iter().filter(|access| access.space == Global) {
        let [requests, sectors, ideal] = match access.kind {
            Load => [GlobalLoadRequests, GlobalLoadSectors, GlobalLoadIdealSectors],
            _ => [GlobalStoreRequests, GlobalStoreSectors, GlobalStoreIdealSectors],
        };
        counters[requests] += access.requests;
        counters[sectors] += access.transactions;
        counters[ideal] += access.ideal_transactions;
    }
    let line = |number, active_lanes, heat, counters, accesses| LineProfile {
        at: line_at(number),
        kernel: "add".into(),
        executions: 32 * REQUESTS,
        active_lanes,
        counters,
        accesses,
        heat,
    };
    Profile {
        model,
        sampling: Sampling { traced_groups: 16, total_groups: 1024, is_thinned: false },
        totals: counters,
        bytes_moved: 2 << 20,
        lines: vec![
            line(10, 20.5, 0.15, Counters::default(), Vec::new()),
            line(11, 32.0, 0.85, counters, accesses),
        ],
        kernels: vec![KernelProfile {
            name: "add".into(),
            at: line_at(9),
            launches: 1,
            range: [512, 512, 1],
            group: [32, 8, 1],
            is_group_assumed: false,
            groups: 1024,
            local_memory: 48 << 10,
            registers: None,
            occupancy: Occupancy { warps: 32, most_warps: 64, limit: Some(OccupancyLimit::LocalMemory) },
        }],
        ..Profile::default()
    }
}

/// A store that is a row apart, of a load that is coalesced.
pub fn transposing() -> Profile {
    let store = access(Model::Nvidia, (Global, Store), 4, |lane| Some(512 * lane));
    let advice = Advice {
        at: store.at.clone(),
        cause: Cause::StridedAccess,
        message: "neighbours write 2 KiB apart, so 1 byte in 8 is used".into(),
        hint: "let neighbours write neighbouring elements".into(),
    };
    let load = access(Model::Nvidia, (Global, Load), 4, Some);
    Profile { advice: vec![advice], ..profile_of(Model::Nvidia, vec![store, load]) }
}

/// Gives the first variant its profile.
fn receive(app: &mut App, profile: Result<Profile, Diagnostic>) {
    let mut outcome = Outcome::clone(&app.state.latest);
    Arc::make_mut(&mut outcome.variants[0]).profile = Some(profile.map(Arc::new));
    app.receive(&Update::Profiled(Arc::new(outcome)));
}

/// Without the fixture's wrong variants, whose messages take three rows.
pub fn profiled(profile: Profile, keys: &str, area: Rect) -> App {
    let mut app = after("");
    let mut outcome = Outcome::clone(&app.state.latest);
    outcome.variants.truncate(2);
    app.receive(&Update::Outcome(Arc::new(outcome)));
    receive(&mut app, Ok(profile));
    press(&mut app, keys, area);
    app
}

fn click_on(app: &mut App, text: &str, area: Rect) {
    let screen = screen(app, area.width, area.height);
    let (row, line) = screen.lines().enumerate().find(|(_, line)| line.contains(text)).unwrap();
    let column = line[..line.find(text).unwrap()].chars().count() as u16;
    let (kind, modifiers) = (MouseEventKind::Down(MouseButton::Left), KeyModifiers::NONE);
    app.handle(Event::Mouse(MouseEvent { kind, column, row: row as u16, modifiers }), area);
}

#[track_caller]
fn assert_shows(app: &App, area: Rect, present: &[&str], absent: &[&str]) {
    let screen = screen(app, area.width, area.height);
    assert!(present.iter().all(|text| screen.contains(text)), "{screen}");
    assert!(!absent.iter().any(|text| screen.contains(text)), "{screen}");
}

#[test]
fn the_pane_and_the_gutter() {
    for (name, keys) in [("worst_line", "0"), ("no_access", "0↑"), ("whole_variant", "0↑↑"), ("gutter", "1")]
    {
        insta::assert_snapshot!(name, screen(&profiled(transposing(), keys, SMALL), 80, 24));
    }
    insta::assert_snapshot!("wide", screen(&profiled(transposing(), "0", WIDE), 200, 50));
}

#[test]
fn a_picture_of_each_kind_of_access() {
    use Model::{Amd, Nvidia};
    type Index = fn(u64) -> Option<u64>;
    let cases: [(&str, Model, _, u64, Index); 16] = [
        ("coalesced", Nvidia, (Global, Load), 4, Some),
        ("misaligned", Nvidia, (Global, Load), 4, |lane| Some(lane + 1)),
        ("every other", Nvidia, (Global, Load), 4, |lane| Some(2 * lane)),
        ("scattered bytes", Nvidia, (Global, Load), 1, |lane| Some(lane * 7919 % 601)),
        ("one for all", Nvidia, (Global, Load), 4, |_| Some(3)),
        ("idle lanes", Nvidia, (Global, Store), 16, |lane| (lane < 12).then_some(lane)),
        ("no conflict", Nvidia, (Local, Load), 4, |lane| Some(33 * lane)),
        ("two-way", Nvidia, (Local, Load), 4, |lane| Some(2 * lane)),
        ("a column", Nvidia, (Local, Load), 4, |lane| Some(32 * lane + 5)),
        ("wide words", Nvidia, (Local, Store), 16, Some),
        ("constants", Nvidia, (Constant, Load), 4, |lane| Some(lane % 4)),
        ("one counter", Nvidia, (Global, Atomic), 4, |_| Some(0)),
        ("a histogram", Nvidia, (Local, Atomic), 4, |lane| Some(lane * lane % 23)),
        ("64 coalesced", Amd, (Global, Load), 4, Some),
        ("64 strided", Amd, (Global, Load), 4, |lane| Some(512 * lane)),
        ("64 two-way", Amd, (Local, Load), 4, |lane| Some(2 * lane)),
    ];
    let picture = |(name, model, what, width, index): (&str, Model, _, u64, Index)| {
        let app = profiled(profile_of(model, vec![access(model, what, width, index)]), "0", SMALL);
        let screen = screen(&app, 80, 24);
        let rows = screen.lines().skip(7).map(|row| row.trim_matches('┃').trim_end());
        format!(
            "{name}\n{}\n",
            rows.take_while(|row| !row.is_empty() && !row.starts_with('┗')).collect::<Vec<_>>().join("\n")
        )
    };
    insta::assert_snapshot!(cases.map(picture).join("\n"));
}

#[test]
fn a_line_is_picked_with_keys_or_a_click_in_either_pane() {
    let (activity, store, load) = ("On average 20.5", "1 byte in 8 is used.", "every byte that moves");
    assert_shows(&profiled(transposing(), "0→", SMALL), SMALL, &[load, "2 of 2"], &[store]);
    assert_shows(&profiled(transposing(), ".,1↓⏎", SMALL), SMALL, &[activity], &[store]);
    assert_shows(&profiled(transposing(), "0⏎", SMALL), SMALL, &[store], &["totals, advice"]);

    let mut app = profiled(transposing(), "", WIDE);
    click_on(&mut app, "int i = get", WIDE);
    assert_shows(&app, WIDE, &["┏ Source", "▸10", activity], &["╭ Buffers"]);
    click_on(&mut app, "85%", WIDE);
    assert_shows(&app, WIDE, &["┏ Profile", store, load], &["▸10", activity]);
}

#[test]
fn the_last_profile_stays_in_its_pane_but_never_beside_a_later_source() {
    let mut app = profiled(transposing(), "0", WIDE);
    let (advice, heat) = ("└ neighbours write", "11 ███ ");
    assert_shows(&app, WIDE, &[advice, heat], &["stale"]);
    let next = Outcome { run: 3, save: 3, ..fixture::outcome() };
    for outcome in [Outcome { progress: Progress::Building, variants: Vec::new(), ..next.clone() }, next] {
        app.receive(&Update::Outcome(Arc::new(outcome)));
        assert_shows(&app, WIDE, &["Profile [stale, from save 2]", "1 byte in 8"], &[advice, heat]);
    }
    receive(
        &mut app,
        Err(Diagnostic::warning("the traced kernel wrote other values").hint("look for a race")),
    );
    assert_shows(&app, WIDE, &["the traced kernel wrote", "look for a race"], &["stale", "1 byte in 8"]);
}

#[test]
fn the_foot_of_the_list_says_what_differs_and_whether_that_explains_the_verdict() {
    let coalesced = || {
        profile_of(
            Model::Nvidia,
            [Store, Load].map(|kind| access(Model::Nvidia, (Global, kind), 4, Some)).into(),
        )
    };
    let strided = || {
        let store = access(Model::Nvidia, (Global, Store), 4, |lane| Some(2 * lane));
        profile_of(Model::Nvidia, vec![store, access(Model::Nvidia, (Global, Load), 4, Some)])
    };
    // The second variant was measured to be a little slower.
    let foot = |profiles: [Profile; 2]| {
        let (mut app, mut outcome) = (after("↓"), fixture::outcome());
        for (variant, profile) in outcome.variants.iter_mut().zip(profiles) {
            Arc::make_mut(variant).profile = Some(Ok(Arc::new(profile)));
        }
        app.receive(&Update::Profiled(Arc::new(outcome)));
        screen(&app, 80, 24).lines().find(|row| row.starts_with('┗')).unwrap().to_owned()
    };
    let [fitting, opposite] = [foot([coalesced(), strided()]), foot([strided(), coalesced()])];
    assert!(fitting.starts_with("┗ in the model: line 11: "), "{fitting}");
    assert!(opposite.starts_with("┗ times unexplained; in the model: line 11: "), "{opposite}");
}

#[test]
fn the_pane_says_what_it_is_waiting_for() {
    let mut app = after("0");
    assert_shows(&app, SMALL, &["Tracing the kernel…"], &[]);
    let failed = Outcome { run: 3, ..Outcome::failed(Mode::Measure, Diagnostic::input("no file")) };
    app.receive(&Update::Outcome(Arc::new(failed)));
    assert_shows(&app, SMALL, &["Only a variant that runs to its end"], &[]);
}

#[test]
fn a_key_switches_the_model() {
    let mut app = after("");
    for wanted in [Model::Amd, Model::Nvidia] {
        app.handle(Event::Key(crossterm::event::KeyCode::Char('M').into()), SMALL);
        assert!(matches!(app.take_effects()[..], [Effect::Send(Command::Model(model))] if model == wanted));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::host::seeded::config() })]

    #[test]
    fn any_request_is_drawn_at_any_size_with_the_figure_of_its_counter(
        model in prop::sample::select(&[Model::Nvidia, Model::Amd][..]),
        space in prop::sample::select(&[Global, Local, Constant][..]),
        kind in prop::sample::select(&[Load, Atomic][..]),
        bytes in prop::sample::select(&[1u64, 2, 4, 8, 12, 16][..]),
        reach in prop::sample::select(&[1u64, 40, 300, 1 << 30][..]),
        indices in prop::collection::vec(prop::option::weighted(0.9, 0..1u64 << 30), 64),
        keys in "[01↑↓←→⏎⇲f]{0,6}",
        (width, height) in (1..220u16, 1..60u16),
    ) {
        let index = |lane: u64| if lane == 0 { Some(0) } else { Some(indices[lane as usize]? % reach) };
        let access = access(model, (space, kind), bytes, index);
        let unit = if space == Global { "sector" } else { "pass" };
        let figure = format!(" {} {unit}", access.transactions / REQUESTS);
        let mut app = profiled(profile_of(model, vec![access]), "0f", WIDE);
        let caption = screen(&app, 200, 50).lines().take_while(|row| !row.contains("line 11")).any(|row| row.contains(&figure));
        prop_assert!(caption || kind == Atomic);
        press(&mut app, &keys, Rect::new(0, 0, width, height));
        screen(&app, width, height);
    }
}
