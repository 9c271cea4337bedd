//! Spells a host program in Python, with PyOpenCL and NumPy.

use super::Language::Python;
use super::host::{Host, Maker, Run};
use super::items::{Action, Call, Deferred, Item, LoopHead, counter};
use super::spelling::{comment, escape, hex_lines, needed_part, variable};
use super::steps::Steps;
use crate::data::{Layout, Type};
use crate::device::protocol::{Argument, ImageKind, Memory, Sampler};
use crate::diagnostic::{Diagnostic, Result};
use crate::lang::SizeKind;
use crate::plan::Buffer;
use crate::text::human::join;

const RUNTIME: &str = include_str!("runtime.py");

pub fn render(host: &Host) -> Result<String> {
    host.runs.iter().flat_map(|run| &run.buffers).try_for_each(|buffer| check(buffer))?;
    let types = host.types.iter().map(|(name, ty)| format!("{name} = np.dtype({})", element_type(ty)));
    let makers = host.makers.iter().rev().map(|maker| make(host, maker));
    let runs = host.runs.iter().map(|each| run(host, each));
    let calls: String = host.runs.iter().map(|run| format!("    {}(shown)\n", run.function)).collect();
    let main = format!(
        "if __name__ == \"__main__\":\n    shown = int(sys.argv[1]) if len(sys.argv) > 1 else 8\n{calls}"
    );
    let code = join([join(types, "\n")].into_iter().chain(makers).chain(runs).chain([main]), "\n\n\n");
    let mut runtime = needed_part(RUNTIME, "\n\n\n", &code);
    if !runtime.contains("math.") {
        runtime = runtime.replacen("import math\n", "", 1);
    }
    let sources =
        host.sources.iter().map(|(name, text)| format!("\n\n{name} = \"\"\"\\\n{}\"\"\"", long_string(text)));
    let constants = format!("SEED = {}{}", host.seed, sources.collect::<String>());
    Ok(format!(
        "\"\"\"Written by clplay {version}.

It runs each variant once and prints its time and first outputs:

    python3 host.py [ELEMENTS TO PRINT]
\"\"\"

{runtime}


# ---- The run ----

{code}",
        version = env!("CARGO_PKG_VERSION"),
        runtime = runtime.replacen("SEED = 0", &constants, 1),
    ))
}

fn check(buffer: &Buffer) -> Result<()> {
    match buffer.memory {
        Memory::Image(ImageKind::Lines | ImageKind::Planes, _) => Err(Diagnostic::input(format!(
            "`{}` is an image array, which a PyOpenCL export cannot have",
            buffer.name
        ))
        .at(buffer.at.as_ref())
        .hint("use --to c")),
        _ => Ok(()),
    }
}

/// What goes between triple quotes: lines stay lines, and single quotation marks stay as they are.
fn long_string(text: &str) -> String {
    let line = |line: &str| join(line.split('"').map(escape), "\"").replace("\"\"\"", "\\\"\\\"\\\"") + "\n";
    text.lines().map(line).collect()
}

fn element_type(ty: &Type) -> String {
    if let Type::Scalar(scalar) = ty {
        return Python.scalar(*scalar);
    }
    let layout = Layout::of(ty);
    let each = |of_lane: &dyn Fn(usize) -> String| join((0..layout.lanes()).map(of_lane), ", ");
    format!(
        "{{\n    \"names\": [{}],\n    \"formats\": [{}],\n    \"offsets\": [{}],\n    \"itemsize\": {},\n}}",
        each(&|lane| Python.string(ty.lane_path(lane).trim_start_matches('.'))),
        each(&|lane| Python.scalar(layout.scalar(lane))),
        each(&|lane| layout.bytes_of(lane).start.to_string()),
        ty.size()
    )
}

fn function(about: &str, head: &str, body: &[String]) -> String {
    format!("# {}\ndef {head}:\n    {}", comment(about), body.join("\n    "))
}

fn tuple(sizes: impl ExactSizeIterator<Item = impl std::fmt::Display>) -> String {
    let comma = if sizes.len() == 1 { "," } else { "" };
    format!("({}{comma})", join(sizes, ", "))
}

fn make(host: &Host, maker: &Maker) -> String {
    let contents = &maker.input.contents;
    let ty = host.type_name(&contents.ty);
    let mut body = Vec::new();
    match &maker.computation {
        Some(computation) => {
            body.push(format!("array = np.zeros({}, {ty})", contents.len()));
            for fill in &computation.fills {
                let is_constant = fill.indices.is_empty() && !super::spelling::mentions(&fill.value, "n");
                body.extend((!is_constant).then(|| format!("n = np.arange({}, dtype=np.int64)", fill.count)));
                body.extend(fill.indices.iter().map(|(name, definition)| format!("{name} = {definition}")));
                let is_whole = fill.lanes.iter().copied().eq(0..contents.ty.lanes());
                let lanes = if is_whole { String::new() } else { format!(", lanes={:?}", fill.lanes) };
                body.push(format!("set_lanes(array, {}{lanes})", fill.value));
            }
            body.extend(computation.is_sorted.then(|| "sort_lanes(array)".to_owned()));
            body.push("return array".to_owned());
        }
        None => {
            body.push("data = bytearray.fromhex(".to_owned());
            body.extend(hex_lines(&contents.bytes).map(|line| format!("    \"{line}\"")));
            body.extend([")".to_owned(), format!("return np.frombuffer(data, {ty})")]);
        }
    }
    let parameters = join(maker.reads().map(|name| format!("{}: np.ndarray", variable("host", name))), ", ");
    function(&maker.description(), &format!("{}({parameters}) -> np.ndarray", maker.function), &body)
}

fn run(host: &Host, run: &Run) -> String {
    let program = &run.plan.program;
    let [name, platform, device, options] =
        [&run.result.name, &program.device.platform, &program.device.name, &program.options]
            .map(|text| Python.string(text));
    let mut body = vec![
        format!("device = find_device({platform}, {device})"),
        format!("session = open_session({name}, device, {}, {options})", run.source),
    ];
    body.extend(run.needs_device_queue().then(|| "add_device_queue(session)".to_owned()));
    for maker in run.makers.iter().map(|&at| &host.makers[at]) {
        let arguments = join(maker.reads().map(|name| variable("host", name)), ", ");
        body.push(format!("{} = {}({arguments})", variable("host", &maker.input.name), maker.function));
    }
    for buffer in run.buffers.iter().filter(|buffer| !run.has_input(buffer) && buffer.memory != Memory::Pipe)
    {
        let array = variable("host", &buffer.name);
        body.push(format!("{array} = new_output({}, {})", host.type_name(&buffer.ty), buffer.len()));
    }
    body.extend(
        run.buffers.iter().map(|buffer| format!("{} = {}", variable("device", &buffer.name), memory(buffer))),
    );
    if let Some(setup) = &run.setup {
        body.extend(statements(&setup.items, setup, 0));
        body.push("session.nanoseconds = 0  # The setup is not timed.".to_owned());
    }
    body.extend(run.timed.counters.iter().map(|name| format!("{name} = 0")));
    body.extend(statements(&run.timed.items, &run.timed, 0));
    body.push("print_time(session)".to_owned());
    for (buffer, name) in run.outputs() {
        let [device, array] = ["device", "host"].map(|role| variable(role, &buffer.name));
        body.push(match buffer.memory {
            Memory::Image(..) => {
                format!("read_image(session, {device}, {array}, {})", tuple(buffer.shape.iter().rev()))
            }
            _ => format!("read_buffer(session, {device}, {array})"),
        });
        body.push(format!("print_array({}, {array}, shown)", Python.string(name)));
    }
    function(&run.result.name, &format!("{}(shown: int) -> None", run.function), &body)
}

fn memory(buffer: &Buffer) -> String {
    let array = variable("host", &buffer.name);
    match buffer.memory {
        Memory::Linear => format!("new_buffer(session, {array})"),
        Memory::Pipe => format!(
            "cl.Pipe(session.context, cl.mem_flags.READ_WRITE, {}, {}, ())",
            buffer.ty.size(),
            buffer.len()
        ),
        Memory::Image(_, format) => {
            let [order, channel] = format.constants().map(|(name, _)| name.trim_start_matches("CL_"));
            let sides = tuple(buffer.shape.iter().rev());
            format!(
                "new_image(session, {array}, cl.channel_order.{order}, cl.channel_type.{channel}, {sides})"
            )
        }
    }
}

fn block(head: String, body: Vec<String>) -> Vec<String> {
    let body = if body.is_empty() { vec!["pass".to_owned()] } else { body };
    [format!("{head}:")].into_iter().chain(body.iter().map(|line| format!("    {line}"))).collect()
}

/// `depth` is the number of counted loops around them.
fn statements(items: &[Item], steps: &Steps, depth: usize) -> Vec<String> {
    let lines = |item: &Item| match item {
        Item::Call(call) => launch(call, steps),
        Item::Action(own) => vec![action(own, steps)],
        Item::Loop { turns, body } => {
            block(format!("for {} in range({turns})", counter(depth)), statements(body, steps, depth + 1))
        }
        Item::OpenLoop { head, body } => open_loop(head, statements(body, steps, depth)),
    };
    items.iter().flat_map(lines).collect()
}

fn open_loop(LoopHead { count, counter, until }: &LoopHead, mut body: Vec<String>) -> Vec<String> {
    let head = format!("for {} in range(int({count}))", counter.as_deref().unwrap_or("_"));
    let Some((test, complaint)) = until else { return block(head, body) };
    body.extend(block(format!("if {test}"), vec!["break".to_owned()]));
    let exit = format!("sys.exit({})", Python.string(&format!("error: {complaint}")));
    [block(head, body), block("else".to_owned(), vec![exit])].concat()
}

fn action(action: &Action, steps: &Steps) -> String {
    let device = |buffer: &usize| steps.variable("device", *buffer);
    match action {
        Action::Fill { buffer, element, deferred } => {
            let element = value(&steps.pass.buffers[*buffer].ty, element, (deferred, None), "");
            format!("fill_buffer(session, {}, {element})", device(buffer))
        }
        Action::Copy { from, to } => format!("copy_buffer(session, {}, {})", device(from), device(to)),
        Action::Swap([a, b]) => format!("{0}, {1} = {1}, {0}", device(a), device(b)),
    }
}

fn launch(call: &Call, steps: &Steps) -> Vec<String> {
    let size = |(kind, sides): (SizeKind, Vec<String>)| {
        format!(
            "{}{}={}",
            kind.word(),
            if kind == SizeKind::Offset { "" } else { "_size" },
            tuple(sides.iter())
        )
    };
    let sizes = join(call.sizes(|side| format!("int({side})")).into_iter().map(size), ", ");
    let arguments =
        call.signature.params.iter().enumerate().map(|(at, param)| {
            format!("    {},  # {}", argument(call, at, steps), comment(&param.info.name))
        });
    let head = format!("launch(session, {}, [", Python.string(&call.launch.kernel));
    [head].into_iter().chain(arguments).chain([format!("], {sizes})")]).collect()
}

fn argument(call: &Call, at: usize, steps: &Steps) -> String {
    match &call.launch.arguments[at] {
        &Argument::Buffer(buffer) | &Argument::Within { buffer, .. } => match call.bytes(at) {
            Some(offset) => format!("pointer_into(session, {}, {offset})", steps.variable("device", buffer)),
            None => steps.variable("device", buffer),
        },
        Argument::Null => "None".to_owned(),
        Argument::Local(_) => format!("cl.LocalMemory(int({}))", call.bytes(at).unwrap_or_default()),
        Argument::Sampler(Sampler { normalized, linear, addressing }) => format!(
            "cl.Sampler(session.context, {}, cl.addressing_mode.{}, cl.filter_mode.{})",
            if *normalized { "True" } else { "False" },
            Sampler::ADDRESSING[*addressing].to_uppercase(),
            if *linear { "LINEAR" } else { "NEAREST" }
        ),
        Argument::Value(bytes) => {
            value(call.value_type(at), bytes, (&call.deferred, Some(at)), &call.growth(at))
        }
    }
}

/// An argument or a fill's element. A scalar has `growth` added, and a 3-vector its padding.
fn value(ty: &Type, bytes: &[u8], (deferred, argument): (&Deferred, Option<usize>), growth: &str) -> String {
    let (Type::Scalar(scalar) | Type::Vector(scalar, _)) = *ty else {
        return format!("bytes.fromhex(\"{}\")", hex_lines(bytes).collect::<String>());
    };
    let lane = |(lane, bytes): (usize, &[u8])| {
        let known = || Python.number_of(scalar, scalar.read(bytes)) + growth;
        deferred.lane(argument, lane * scalar.size()).map_or_else(known, str::to_owned)
    };
    let (lanes, stored) =
        (join(bytes.chunks(scalar.size()).enumerate().map(lane), ", "), Python.scalar(scalar));
    if ty.lanes() == 1 { format!("{stored}({lanes})") } else { format!("np.array([{lanes}], {stored})") }
}
