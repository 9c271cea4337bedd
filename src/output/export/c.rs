//! Spells a host program in C.

use super::Language::C;
use super::data::Fill;
use super::host::{Host, Maker, Run};
use super::items::{Action, Call, Deferred, Item, LoopHead, counter};
use super::spelling::{comment, hex_lines, needed_part, variable};
use super::steps::Steps;
use crate::data::{Layout, Scalar, Type};
use crate::device::protocol::{Argument, ImageKind, Memory, Sampler};
use crate::plan::Buffer;
use crate::text::human::join;

const RUNTIME: &str = include_str!("runtime.c");

pub fn render(host: &Host) -> String {
    let types = host.types.iter().map(|(name, ty)| element_type(name, ty));
    let makers = host.makers.iter().rev().map(|maker| make(host, maker));
    let runs = host.runs.iter().map(|each| run(host, each));
    let calls: String = host.runs.iter().map(|run| format!("    {}(shown);\n", run.function)).collect();
    let main = format!(
        "int main(int argc, char **argv) {{\n    size_t shown = argc > 1 ? strtoull(argv[1], NULL, 10) : 8;\n{calls}    return 0;\n}}\n"
    );
    let code = join([join(types, "\n")].into_iter().chain(makers).chain(runs).chain([main]), "\n\n");
    let sources = join(host.sources.iter().map(|(name, text)| source(name, text)), "\n\n");
    format!(
        "/* Written by clplay {version}. It runs each variant once and prints its time and first outputs.
 *
 *     cc -O2 -ffp-contract=off host.c -o host -lOpenCL -lm
 *     ./host [ELEMENTS TO PRINT]
 */

#define CL_TARGET_OPENCL_VERSION {opencl}
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define SEED {seed}u

{sources}

/* ---- Helpers ---- */

{runtime}

/* ---- The run ---- */

{code}",
        version = env!("CARGO_PKG_VERSION"),
        opencl = if host.is_modern() { 200 } else { 120 },
        seed = host.seed,
        runtime = needed_part(RUNTIME, "\n\n", &code),
    )
}

fn source(name: &str, text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| C.string(line));
    format!("static const char {name}[] =\n    {};", join(lines, "\n    "))
}

fn element_type(name: &str, ty: &Type) -> String {
    let layout = Layout::of(ty);
    let lanes = (0..layout.lanes()).map(|lane| {
        format!("{{AS_{}, {}}}", layout.scalar(lane).name().to_uppercase(), layout.bytes_of(lane).start)
    });
    format!(
        "static const Type {name} = {{{}, {}, (const Lane[]){{{}}}}};",
        ty.size(),
        layout.lanes(),
        join(lanes, ", ")
    )
}

fn function(about: &str, head: &str, body: &[String]) -> String {
    let body: String = body.iter().map(|line| format!("    {line}\n")).collect();
    format!("/* {} */\nstatic {head} {{\n{body}}}", comment(about))
}

fn block(head: String, body: impl IntoIterator<Item = String>) -> Vec<String> {
    let body = body.into_iter().map(|line| format!("    {line}"));
    [format!("{head} {{")].into_iter().chain(body).chain(["}".to_owned()]).collect()
}

fn for_loop(counter: &str, count: usize, body: impl IntoIterator<Item = String>) -> Vec<String> {
    block(format!("for (int64_t {counter} = 0; {counter} < {count}; {counter}++)"), body)
}

fn make(host: &Host, maker: &Maker) -> String {
    let contents = &maker.input.contents;
    let mut body =
        vec![format!("Array array = new_array(&{}, {});", host.type_name(&contents.ty), contents.len())];
    match &maker.computation {
        Some(computation) => {
            body.extend(computation.fills.iter().flat_map(|each| fill(each, contents.ty.lanes())));
            body.extend(computation.is_sorted.then(|| "sort_lanes(array);".to_owned()));
        }
        None => {
            body.push("set_bytes(array,".to_owned());
            body.extend(hex_lines(&contents.bytes).map(|line| format!("    \"{line}\"")));
            body.push(");".to_owned());
        }
    }
    body.push("return array;".to_owned());
    let parameters = join(maker.reads().map(|name| format!("Array {}", variable("host", name))), ", ");
    let parameters = if parameters.is_empty() { "void" } else { &parameters };
    function(&maker.description(), &format!("Array {}({parameters})", maker.function), &body)
}

/// `width` is the number of lanes in an element.
fn fill(fill: &Fill, width: usize) -> Vec<String> {
    let (first, count) = (fill.lanes.first().copied().unwrap_or(0), fill.lanes.len());
    let is_contiguous = fill.lanes.iter().copied().eq(first..first + count);
    let lane = match count {
        _ if count == width && is_contiguous => "n".to_owned(),
        1 => format!("n * {width} + {first}"),
        _ if is_contiguous => format!("n / {count} * {width} + {first} + n % {count}"),
        _ => format!("n / {count} * {width} + ((const int[]){{{}}})[n % {count}]", join(&fill.lanes, ", ")),
    };
    let indices = fill.indices.iter().map(|(name, definition)| format!("int64_t {name} = {definition};"));
    let setter = if fill.is_float { "set_real" } else { "set_int" };
    for_loop("n", fill.count, indices.chain([format!("{setter}(array, {lane}, {});", fill.value)]))
}

fn run(host: &Host, run: &Run) -> String {
    let program = &run.plan.program;
    let [name, platform, device, options] =
        [&run.result.name, &program.device.platform, &program.device.name, &program.options]
            .map(|text| C.string(text));
    let mut body = vec![
        format!("cl_device_id device = find_device({platform}, {device});"),
        format!("Session session = open_session({name}, device, {}, {options});", run.source),
    ];
    body.extend(run.needs_device_queue().then(|| "add_device_queue(&session);".to_owned()));
    let makers = || run.makers.iter().map(|&at| &host.makers[at]);
    let mut arrays: Vec<String> = makers().map(|maker| variable("host", &maker.input.name)).collect();
    for (maker, array) in makers().zip(&arrays) {
        let arguments = join(maker.reads().map(|name| variable("host", name)), ", ");
        body.push(format!("Array {array} = {}({arguments});", maker.function));
    }
    for buffer in run.buffers.iter().filter(|buffer| !run.has_input(buffer) && buffer.memory != Memory::Pipe)
    {
        let array = variable("host", &buffer.name);
        body.push(format!("Array {array} = new_output(&{}, {});", host.type_name(&buffer.ty), buffer.len()));
        arrays.push(array);
    }
    body.extend(
        run.buffers
            .iter()
            .map(|buffer| format!("cl_mem {} = {};", variable("device", &buffer.name), memory(buffer))),
    );
    if let Some(setup) = &run.setup {
        body.extend(statements(&setup.items, setup, 0));
        body.push("session.nanoseconds = 0; /* The setup is not timed. */".to_owned());
    }
    body.extend(
        run.timed.counters.iter().flat_map(|name| [format!("int64_t {name} = 0;"), format!("(void){name};")]),
    );
    body.extend(statements(&run.timed.items, &run.timed, 0));
    body.push("print_time(&session);".to_owned());
    for (buffer, name) in run.outputs() {
        let [device, array] = ["device", "host"].map(|role| variable(role, &buffer.name));
        body.push(match buffer.memory {
            Memory::Image(..) => {
                format!("read_image(&session, {device}, {array}, {});", join(region(buffer), ", "))
            }
            _ => format!("read_buffer(&session, {device}, {array});"),
        });
        body.push(format!("print_array({}, {array}, shown);", C.string(name)));
    }
    body.extend(run.outputs().next().is_none().then(|| "(void)shown;".to_owned()));
    body.extend(
        run.buffers.iter().map(|buffer| format!("clReleaseMemObject({});", variable("device", &buffer.name))),
    );
    body.extend(arrays.iter().map(|array| format!("free({array}.bytes);")));
    body.push("close_session(&session);".to_owned());
    function(&run.result.name, &format!("void {}(size_t shown)", run.function), &body)
}

/// Width, height and depth.
fn region(buffer: &Buffer) -> [usize; 3] {
    std::array::from_fn(|side| buffer.shape.iter().rev().nth(side).copied().unwrap_or(1))
}

fn memory(buffer: &Buffer) -> String {
    let array = variable("host", &buffer.name);
    match buffer.memory {
        Memory::Linear => format!("new_buffer(&session, {array})"),
        Memory::Pipe => format!("new_pipe(&session, {}, {})", buffer.ty.size(), buffer.len()),
        Memory::Image(kind, format) => {
            let kind = match kind {
                ImageKind::Line => "IMAGE1D",
                ImageKind::Plane => "IMAGE2D",
                ImageKind::Volume => "IMAGE3D",
                ImageKind::Lines => "IMAGE1D_ARRAY",
                ImageKind::Planes => "IMAGE2D_ARRAY",
            };
            let ([(order, _), (channel, _)], sides) = (format.constants(), join(region(buffer), ", "));
            format!("new_image(&session, {array}, CL_MEM_OBJECT_{kind}, {order}, {channel}, {sides})")
        }
    }
}

/// `depth` is the number of counted loops around them.
fn statements(items: &[Item], steps: &Steps, depth: usize) -> Vec<String> {
    let lines = |item: &Item| match item {
        Item::Call(call) => launch(call, steps),
        Item::Action(own) => vec![action(own, steps)],
        Item::Loop { turns, body } => for_loop(&counter(depth), *turns, statements(body, steps, depth + 1)),
        Item::OpenLoop { head, body } => open_loop(head, statements(body, steps, depth)),
    };
    items.iter().flat_map(lines).collect()
}

fn open_loop(LoopHead { count, counter, until }: &LoopHead, steps: Vec<String>) -> Vec<String> {
    let limit =
        until.iter().map(|(_, complaint)| format!("if (turn == turns) fail({});", C.string(complaint)));
    let counter = counter.iter().map(|counter| format!("{counter} = turn;"));
    let test = until.iter().map(|(test, _)| format!("if (({test}) != 0) break;"));
    let goes_on = if until.is_some() { "" } else { " turn < turns" };
    block(
        format!("for (int64_t turn = 0, turns = {count};{goes_on}; turn++)"),
        limit.chain(counter).chain(steps).chain(test),
    )
}

fn action(action: &Action, steps: &Steps) -> String {
    let [device, host] = ["device", "host"].map(|role| move |buffer: &usize| steps.variable(role, *buffer));
    match action {
        Action::Fill { buffer, element, deferred } => {
            let element = value(&steps.pass.buffers[*buffer].ty, element, (deferred, None), "");
            format!("fill_buffer(&session, {}, {}.size, (Arg){element});", device(buffer), host(buffer))
        }
        Action::Copy { from, to } => {
            format!("copy_buffer(&session, {}, {}, {}.size);", device(from), device(to), host(from))
        }
        Action::Swap([a, b]) => format!("swap_buffers(&{}, &{});", device(a), device(b)),
    }
}

fn launch(call: &Call, steps: &Steps) -> Vec<String> {
    let launch = &call.launch;
    let sizes = call.sizes(|side| format!("(size_t)({side})")).into_iter();
    let sizes = sizes.map(|(kind, sides)| format!(".{} = {{{}}}", kind.word(), join(sides, ", ")));
    let range = join([format!(".dimensions = {}", launch.global.len())].into_iter().chain(sizes), ", ");
    let (kernel, count) = (C.string(&launch.kernel), launch.arguments.len());
    let head = format!("launch(&session, {kernel}, (Range){{{range}}}, {count},");
    if count == 0 {
        return vec![head + " NULL);"];
    }
    let arguments =
        call.signature.params.iter().enumerate().map(|(at, param)| {
            format!("    {}, /* {} */", argument(call, at, steps), comment(&param.info.name))
        });
    [head + " (Arg[]){"].into_iter().chain(arguments).chain(["});".to_owned()]).collect()
}

fn argument(call: &Call, at: usize, steps: &Steps) -> String {
    match &call.launch.arguments[at] {
        &Argument::Buffer(buffer) | &Argument::Within { buffer, .. } => match call.bytes(at) {
            Some(offset) => format!("POINTER({}, {offset})", steps.variable("device", buffer)),
            None => format!("MEMORY({})", steps.variable("device", buffer)),
        },
        Argument::Null => "NO_MEMORY()".to_owned(),
        Argument::Local(_) => format!("LOCAL_BYTES({})", call.bytes(at).unwrap_or_default()),
        Argument::Sampler(Sampler { normalized, linear, addressing }) => format!(
            "SAMPLER({}, CL_ADDRESS_{}, CL_FILTER_{})",
            if *normalized { "CL_TRUE" } else { "CL_FALSE" },
            Sampler::ADDRESSING[*addressing].to_uppercase(),
            if *linear { "LINEAR" } else { "NEAREST" }
        ),
        Argument::Value(bytes) => {
            value(call.value_type(at), bytes, (&call.deferred, Some(at)), &call.growth(at))
        }
    }
}

/// An argument or a fill's element. A scalar has `growth` added.
fn value(ty: &Type, bytes: &[u8], (deferred, argument): (&Deferred, Option<usize>), growth: &str) -> String {
    let (Type::Scalar(scalar) | Type::Vector(scalar, _)) = *ty else {
        return format!("RAW(\"{}\")", bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>());
    };
    let lane = |(lane, bytes): (usize, &[u8])| {
        let known = || C.number_of(scalar, scalar.read(bytes)) + growth;
        let text = deferred.lane(argument, lane * scalar.size()).map_or_else(known, str::to_owned);
        if scalar == Scalar::Half { format!("to_half({text})") } else { text }
    };
    let lanes = join(bytes.chunks(scalar.size()).take(ty.lanes()).enumerate().map(lane), ", ");
    let stored = Type::of(if scalar == Scalar::Half { Scalar::UShort } else { scalar }, ty.lanes());
    if ty.lanes() == 1 {
        format!("VALUE(cl_{stored}, {lanes})")
    } else {
        format!("VALUE(cl_{stored}, {{{lanes}}})")
    }
}
