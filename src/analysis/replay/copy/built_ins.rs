//! Guards the built-in functions that touch memory, and puts votes in the place of barriers.

use super::accesses::form_of;
use super::atomics;
use super::call::Call;
use super::guard::{Form, Guard};
use super::meetings;
use super::writer::{Checked, Purpose, Writer};
use crate::analysis::replay::site::{AccessKind, Site};
use crate::source::syntax::{Access, AddressSpace, ExprId, Type};

pub fn guard(writer: &mut Writer, call: ExprId) {
    let name = writer.tree.token(call).spelling();
    match &writer.tree.accesses_by(call).collect::<Vec<_>>()[..] {
        [] if meetings::is_barrier(name) || name == "sub_group_barrier" => barrier(writer, call),
        [] if meetings::is_collective(name) => {
            let site = writer.add(Site::Barrier(call));
            writer.wrap(call, &format!("(CLPLAY_MEET({site}), "), ")");
        }
        [] => {}
        [access, ..] if access.is_atomic => atomics::guard(writer, call, access),
        [image] if image.pixel.is_some() => pixel(writer, call, image),
        [access] if name.starts_with("vload") || name.starts_with("vstore") => vector(writer, call, access),
        [to, from] => copy(writer, call, to, from),
        [access, ..] => second_result(writer, call, access),
    }
}

fn barrier(writer: &mut Writer, id: ExprId) {
    let (site, call) = (writer.add(Site::Barrier(id)), Call::of(writer, id));
    let Some(fences) = call.args.first() else { return };
    let statements = match call.name {
        "sub_group_barrier" => format!("CLPLAY_SUB_GROUP_BARRIER({site}, {fences}); {};", call.text()),
        // The copy is done by then, and the wait lets all see it.
        "wait_group_events" => format!("CLPLAY_BARRIER({site}, CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"),
        _ => format!("CLPLAY_BARRIER({site}, {fences});"),
    };
    call.replace(writer, &statements);
}

fn pointee(writer: &Writer, pointer: ExprId) -> (Form, usize) {
    let types = &writer.tree.types;
    let ty = types.pointee(writer.tree.expr(pointer).ty).unwrap_or_default();
    form_of(types.get(ty), types.size_of(ty))
}

/// For the object that `pointer` leads to, which is made from the argument of the `access`.
fn element(writer: &mut Writer, call: ExprId, kind: AccessKind, access: &Access, pointer: &str) -> Checked {
    let (form, grain) = pointee(writer, access.expr);
    let form = if kind == AccessKind::Copy { Form::Copied } else { form };
    let guard = writer.guard(access, writer.origins.of_pointer(access.expr), form, grain);
    Checked {
        site: writer.add_access(call, kind, guard),
        address: writer.address(pointer, access.space),
        size: format!("sizeof *{pointer}"),
        alignment: format!("__alignof__(*{pointer})"),
        start: writer.start_in(access.expr, access.space),
    }
}

/// Such as the cosine of `sincos`, which first goes into a variable.
fn second_result(writer: &mut Writer, id: ExprId, access: &Access) {
    let call = Call::of(writer, id);
    let Some((pointer, others)) = call.args.split_last() else { return };
    let [first, second] = ["first", "second"].map(|name| call.variable(writer, name));
    let store = element(writer, id, AccessKind::Plain, access, pointer)
        .write(&second, &format!("*{pointer} = {second}"));
    let made = format!("{}({}, &{second})", call.name, others.join(", "));
    call.replace(
        writer,
        &format!(
            "CLPLAY_VALUE_TYPE(*{pointer}) {second}; __typeof__({made}) {first} = {made}; {store}{first};"
        ),
    );
}

fn vector(writer: &mut Writer, id: ExprId, access: &Access) {
    let call = Call::of(writer, id);
    let [.., offset, pointer] = &call.args[..] else { return };
    let digits = call.name.trim_matches(|c: char| !c.is_ascii_digit());
    let lanes: usize = digits.parse().unwrap_or(1);
    let (is_half, is_aligned) = (call.name.contains("_half"), call.name.contains("a_half"));
    let stride = if is_aligned { lanes.next_power_of_two() } else { lanes };
    // Without `cl_khr_fp16`, a `half` cannot be named by `*`.
    let (lane, grain) = if is_half {
        ("2".to_owned(), 2)
    } else {
        (format!("sizeof *{pointer}"), pointee(writer, access.expr).1)
    };
    let guard = writer.guard(access, writer.origins.of_pointer(access.expr), Form::Whole, grain);
    let checked = Checked {
        site: writer.add_access(id, AccessKind::Plain, guard),
        address: format!("{} + (size_t){offset} * {stride} * {lane}", writer.address(pointer, access.space)),
        size: format!("{lanes} * {lane}"),
        alignment: if is_aligned { format!("{stride} * {lane}") } else { lane },
        start: writer.start_in(access.expr, access.space),
    };
    let [value, halves] = ["value", "halves"].map(|name| call.variable(writer, name));
    let (declared, stored) =
        if is_half { (format!("ushort16 {halves}; "), &halves) } else { (String::new(), &value) };
    let as_stored = |function: &str| {
        if is_half { format!("{function}({value}, 0, (__private half *)&{halves}); ") } else { String::new() }
    };
    let statements = if access.writes {
        let store = checked.write(stored, &call.text());
        format!(
            "CLPLAY_VALUE_TYPE({0}) {value} = {0}; {declared}{1}{store}(void)0;",
            call.args[0],
            as_stored(call.name)
        )
    } else {
        let load = checked.read(
            stored,
            &format!("{value} = {}; {}", call.text(), as_stored(&format!("vstore_half{digits}"))),
        );
        format!("__typeof__({}) {value} = 0; {declared}{load}{value};", call.text())
    };
    call.replace(writer, &statements);
}

/// The first work-item copies element by element, once all have come.
fn copy(writer: &mut Writer, id: ExprId, to: &Access, from: &Access) {
    let (meeting, call) = (writer.add(Site::Barrier(id)), Call::of(writer, id));
    let [target, source, count, rest @ .., event] = &call.args[..] else { return };
    let [k, value, result] = ["k", "value", "event"].map(|name| call.variable(writer, name));
    // A stride is that of global memory, whichever way the copy goes.
    let [target, source] = [(to, target), (from, source)].map(|(access, start)| {
        let stride =
            rest.first().filter(|_| access.space == AddressSpace::Global).map_or("1", String::as_str);
        format!("({start} + {k} * {stride})")
    });
    let load =
        element(writer, id, AccessKind::Copy, from, &source).read(&value, &format!("{value} = *{source}"));
    let store =
        element(writer, id, AccessKind::Copy, to, &target).write(&value, &format!("*{target} = {value}"));
    let event =
        if writer.tree.type_of(call.operands[call.operands.len() - 1]) == Type::Opaque { event } else { "0" };
    let each = format!("for (size_t {k} = 0; {k} < {count} && !clplay->item && CLPLAY_GOES_ON; {k}++)");
    call.replace(
        writer,
        &format!("CLPLAY_MEET({meeting}); {each} {{ CLPLAY_VALUE_TYPE(*{source}) {value}; {load}{store}}} event_t {result} = {event}; {result};"),
    );
}

/// An image has no address, so only one that can come from a single slot is guarded.
fn pixel(writer: &mut Writer, id: ExprId, access: &Access) {
    let (tree, call, origin) = (writer.tree, Call::of(writer, id), writer.origins.of_pointer(access.expr));
    let mut slots = origin.arrays.iter().map(|image| writer.slots.numbers.get(image));
    let is_known = !origin.is_unknown && slots.next().is_some_and(|first| slots.all(|other| other == first));
    let guard = Guard { may_be_unlisted: !is_known, ..writer.guard(access, origin, Form::Pixel, 1) };
    let site = writer.add_access(id, AccessKind::Image, guard);
    let has_sampler = access.reads && call.args.len() > 2;
    let at = if has_sampler { 2 } else { 1 };
    if !is_known || call.args.len() <= at || has_sampler && writer.purpose == Purpose::Check {
        return;
    }
    let place = &call.args[at];
    let coordinates = match tree.type_of(call.operands[at]) {
        Type::Number(scalar, _) if scalar.is_float() => "-1, 0, 0".to_owned(),
        Type::Number(_, 4) => format!("{place}.x, {place}.y, {place}.z"),
        Type::Number(_, 2) => format!("{place}.x, {place}.y, 0"),
        _ => format!("{place}, 0, 0"),
    };
    // The log takes 16 bytes, which four halves do not fill.
    let (value, action) =
        (call.variable(writer, "value"), if access.writes { "CLPLAY_WRITE" } else { "CLPLAY_READ" });
    let (ty, given, made, result) = match call.args.last() {
        Some(color) if access.writes => (
            format!("{}4", access.pixel.map_or("float", |lane| lane.name())),
            color.as_str(),
            call.text(),
            "(void)0".to_owned(),
        ),
        _ => (
            format!("__typeof__({})", call.text()),
            "0",
            format!("{value}[0] = {}", call.text()),
            format!("{value}[0]"),
        ),
    };
    let before = format!("CLPLAY_BEFORE_PIXEL({site}, {action}, {has_sampler}, {coordinates}, {value})");
    let after = format!("CLPLAY_AFTER_PIXEL({site}, {action}, {value})");
    call.replace(writer, &format!("{ty} {value}[2]; {value}[0] = {given}; {value}[1] = 0; if ({before}) {{ {made}; {after}; }} {result};"));
}
