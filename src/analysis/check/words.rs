//! What the checker says of each fault.

use super::races::{self, Race};
use crate::analysis::replay::{Action, Memory, Place, Replay, Sighting, SiteId, Stray, Witness, WorkItem};
use crate::device::protocol::Argument;
use crate::diagnostic::Diagnostic;
use crate::source;
use crate::source::syntax::{ExprId, ExprKind};
use crate::text::human;

/// No index leads so many bytes away, so the pointer is null or wild.
const FAR: u64 = 1 << 40;

/// As the line itself calls it.
pub fn array_name(replay: &Replay, sighting: &Sighting) -> &'static str {
    let (tree, expr) = (replay.tree(), replay.expr_of(sighting.site));
    let first = tree.parts(expr).find(|&part| tree.as_variable(part).is_some());
    first.filter(|_| tree.expr(expr).kind != ExprKind::Call).map_or("", |part| tree.token(part).spelling())
}

/// Whether the line's array is a parameter that the launch has been given as a null pointer.
fn is_null(replay: &Replay, sighting: &Sighting) -> bool {
    let launch = &replay.pipeline.launches[sighting.by.launch];
    let mut params = replay.pipeline.stages[launch.stage].signature.params.iter().zip(&launch.arguments);
    params.any(|(param, given)| *given == Argument::Null && param.info.name == array_name(replay, sighting))
}

fn item(replay: &Replay, by: WorkItem) -> String {
    format!("work-item {}", human::id(&replay.pipeline.global_id(by)))
}

fn element(replay: &Replay, place: Place, by: WorkItem) -> String {
    Memory::of(replay, place.array, by.launch).part(place.bytes()).0.label
}

/// The first launch of a kernel goes without saying.
fn finding(replay: &Replay, site: SiteId, by: WorkItem, message: String) -> Diagnostic {
    let launches = &replay.pipeline.launches;
    let earlier = launches[..by.launch].iter().filter(|own| own.kernel == launches[by.launch].kernel).count();
    let finding = Diagnostic::kernel(message).at(&replay.locate(replay.expr_of(site)));
    if earlier == 0 {
        finding
    } else {
        finding.aside(format_args!("in launch {} of `{}`", earlier + 1, launches[by.launch].kernel))
    }
}

pub fn divergence(replay: &Replay, sighting: &Sighting, present: Option<usize>) -> Diagnostic {
    let present = present.map_or_else(|| "some".to_owned(), |count| count.to_string());
    let (group, all) = (
        human::id(&replay.pipeline.group_id(sighting.by)),
        replay.pipeline.grid(sighting.by.launch).items_in(sighting.by.group),
    );
    let message =
        format!("divergent barrier: in work-group {group}, only {present} of {all} work-items reach it");
    let call = replay.tree().token(replay.expr_of(sighting.site)).spelling();
    let hint = format!(
        "every work-item of a group must reach the same `{call}`; move it out of the `if` or the loop that they take differently, and do not return before it"
    );
    finding(replay, sighting.site, sighting.by, message).hint(hint)
}

pub fn stray(replay: &Replay, sighting: &Sighting, stray: Stray) -> Diagnostic {
    let Sighting { site, by, action, place, .. } = *sighting;
    let has = |name: &str, length: usize| format!("but {name} has {}", human::plural(length, "element"));
    let memory = place.map(|place| (place, Memory::of(replay, place.array, by.launch)));
    let (mut title, mut hint) = ("invalid access", "check the index, or guard the access with an `if`");
    let what = match (stray, memory) {
        (Stray::Subscript { index, length }, _) => {
            let array = source::spell(
                replay.tree().text(replay.tree().address_in(replay.expr_of(site))).iter().copied(),
            );
            format!("{array}[{index}], {}", has(&array, length))
        }
        (Stray::Outside { size, .. }, Some((place, memory))) if place.offset.unsigned_abs() < FAR => {
            match memory.shape[..] {
                [] => format!("outside `{}`, which is no array", memory.name),
                _ => {
                    format!("{}, {}", element(replay, place, by), has(&memory.name, size / memory.ty.size()))
                }
            }
        }
        (Stray::Misaligned { alignment }, Some((place, memory))) => {
            title = "misaligned access";
            hint = match place.offset % alignment as i64 {
                0 => "the array itself is aligned only to its own type; declare it with the wider one",
                _ => "a float4 must start at a multiple of 16 bytes; vload4 and vstore4 work at any element",
            };
            format!(
                "byte {} of {} with a type that must be aligned to {alignment} bytes",
                place.offset, memory.name
            )
        }
        (Stray::Pixel(at), Some((_, memory))) => {
            hint = "guard the access, or read through a sampler that clamps";
            let sides: Vec<usize> = memory.shape.iter().rev().copied().collect();
            format!(
                "pixel ({}) of {}, which has {}",
                human::join(&at[..sides.len().min(3)], ", "),
                memory.name,
                human::extent(&sides)
            )
        }
        _ if is_null(replay, sighting) => {
            hint = "test the pointer first, as in `p ? p[i] : 0`, or pass a buffer";
            format!("through `{}`, which is NULL", array_name(replay, sighting))
        }
        _ => {
            hint = "the pointer is null, unset or made of a number, or its index is huge";
            "memory that belongs to no array".to_owned()
        }
    };
    let also_writes = replay.access_at(site).is_some_and(|access| access.writes);
    let verb = if action == Action::Write || also_writes { "wrote" } else { "read" };
    finding(replay, site, by, format!("{title}: {} {verb} {what}", item(replay, by))).hint(hint)
}

pub fn unwritten(replay: &Replay, sighting: &Sighting) -> Diagnostic {
    let Sighting { site, by, place, .. } = *sighting;
    let what = place.map_or_else(|| "local memory".to_owned(), |place| element(replay, place, by));
    let message = format!(
        "uninitialized value: {} read {what}, which its work-group has not written",
        item(replay, by)
    );
    finding(replay, site, by, message)
        .hint("local memory starts with any contents; write each element before a barrier, and read it after")
}

/// For a race whose other side did not come again.
fn one_side(replay: &Replay, Sighting { by, place, .. }: &Sighting) -> String {
    let what = place.map_or_else(|| "memory".to_owned(), |place| element(replay, place, *by));
    format!("{} and another work-item use {what}, and one of them writes it", item(replay, *by))
}

pub fn one_sided_race(replay: &Replay, sighting: &Sighting) -> Diagnostic {
    let message = format!("data race: {}, in no fixed order", one_side(replay, sighting));
    let finding = finding(replay, sighting.site, sighting.by, message).aside("they differ from run to run");
    finding.hint("give each work-item its own element, or use an atomic")
}

/// Who it is, and what it does.
fn side(replay: &Replay, witness: &Witness) -> String {
    let who = match races::is_copy(replay, witness) {
        true => format!("the async copy of work-group {}", human::id(&replay.pipeline.group_id(witness.by))),
        false => item(replay, witness.by),
    };
    let atomically = if witness.is_atomic { "atomically " } else { "" };
    format!("{who} {atomically}{}", if witness.writes { "writes" } else { "reads" })
}

fn both_sides(replay: &Replay, Race { here, there }: &Race) -> String {
    let [own, other] = [here, there].map(|side| replay.locate(replay.expr_of(side.site)));
    let elsewhere = match other.file == own.file {
        true if other.line == own.line => "on the same line".to_owned(),
        true => format!("on line {}", other.line),
        false => format!("on line {} of {}", other.line, other.file),
    };
    let what = element(replay, here.place, here.by);
    format!("{} {what} here, and {} it {elsewhere}", side(replay, here), side(replay, there))
}

pub fn race(replay: &Replay, race: &Race) -> Diagnostic {
    let Race { here, there } = race;
    let fence = if races::is_local(replay, here.place.array) {
        "CLK_LOCAL_MEM_FENCE"
    } else {
        "CLK_GLOBAL_MEM_FENCE"
    };
    let line = |side: &Witness| replay.locate(replay.expr_of(side.site)).line;
    let hint = if here.by.group != there.by.group {
        "no barrier can order different work-groups; give each work-item its own element, write to a second buffer, or use an atomic".to_owned()
    } else if here.group_clock.now != there.group_clock.now {
        format!("the barrier between them needs {fence}")
    } else if races::is_copy(replay, here) || races::is_copy(replay, there) {
        "put a barrier before the copy, and wait_group_events after it".to_owned()
    } else if line(here) == line(there) && here.writes && there.writes {
        "give each work-item its own element, or use an atomic".to_owned()
    } else if line(here) == line(there) {
        format!(
            "put barrier({fence}) between the read and the write, in each round of a loop too, or use an atomic"
        )
    } else {
        format!("put barrier({fence}) between the two accesses; a loop needs one on the way back too")
    };
    finding(replay, here.site, here.by, format!("data race: {}, in no fixed order", both_sides(replay, race)))
        .hint(hint)
}

pub fn unawaited_copy(replay: &Replay, copy: ExprId) -> Diagnostic {
    let finding = Diagnostic::kernel("data race: no work-item of the work-group waits for this async copy");
    finding
        .at(&replay.locate(copy))
        .hint("give its event to wait_group_events; a barrier does not wait for a copy")
}

pub fn hand_off(replay: &Replay, race: &Race) -> Diagnostic {
    taken_on_trust(replay, race.here.site, &both_sides(replay, race))
}

pub fn one_sided_hand_off(replay: &Replay, later: &Sighting) -> Diagnostic {
    taken_on_trust(replay, later.site, &one_side(replay, later))
}

fn taken_on_trust(replay: &Replay, site: SiteId, sides: &str) -> Diagnostic {
    let message = format!("a hand-off was taken on trust: {sides}, with a fence and an atomic between them");
    let note = Diagnostic::note(message).at(&replay.locate(replay.expr_of(site)));
    note.hint("make sure that the later one waits for the atomic's result")
}
