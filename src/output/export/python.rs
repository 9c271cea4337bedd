//! Spells a host program in Python, with PyOpenCL and NumPy.

use super::Language::Python;
use super::host::{Host, Maker, Run};
use super::spelling::{comment, escape, hex_lines, needed_part, variable};
use super::steps::{Call, Item, counter};
use crate::data::{Layout, Type};
use crate::device::protocol::{Argument, ImageKind, Memory, Sampler};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Buffer, Pass};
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

fn tuple<'a>(sizes: impl ExactSizeIterator<Item = &'a usize>) -> String {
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
    if let Some(setup) = &run.plan.setup {
        body.extend(launches(&run.setup, setup, 0));
        body.push("session.nanoseconds = 0  # The setup is not timed.".to_owned());
    }
    body.extend(launches(&run.timed, &run.plan.timed, 0));
    body.push("print_time(session)".to_owned());
    for buffer in run.outputs() {
        let [device, array] = ["device", "host"].map(|role| variable(role, &buffer.name));
        body.push(match buffer.memory {
            Memory::Image(..) => {
                format!("read_image(session, {device}, {array}, {})", tuple(buffer.shape.iter().rev()))
            }
            _ => format!("read_buffer(session, {device}, {array})"),
        });
        body.push(format!("print_array({}, {array}, shown)", Python.string(&buffer.final_name)));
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

/// `depth` is the number of loops around them.
fn launches(items: &[Item], pass: &Pass, depth: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for item in items {
        match item {
            Item::Call(call) => lines.extend(launch(call, pass)),
            Item::Loop { turns, body } => {
                lines.push(format!("for {} in range({turns}):", counter(depth)));
                lines.extend(launches(body, pass, depth + 1).iter().map(|line| format!("    {line}")));
            }
        }
    }
    lines
}

fn launch(call: &Call, pass: &Pass) -> Vec<String> {
    let launch = &call.launch;
    let sizes = [
        ("global_size", Some(&launch.global)),
        ("local_size", launch.local.as_ref()),
        ("offset", launch.offset.as_ref()),
    ];
    let sizes = sizes.iter().filter_map(|(name, sizes)| Some(format!("{name}={}", tuple((*sizes)?.iter()))));
    let arguments = call
        .signature
        .params
        .iter()
        .enumerate()
        .map(|(at, param)| format!("    {},  # {}", argument(call, at, pass), comment(&param.info.name)));
    let head = format!("launch(session, {}, [", Python.string(&launch.kernel));
    [head].into_iter().chain(arguments).chain([format!("], {})", join(sizes, ", "))]).collect()
}

fn argument(call: &Call, at: usize, pass: &Pass) -> String {
    match &call.launch.arguments[at] {
        Argument::Buffer(index) => variable("device", &pass.buffers[*index].name),
        Argument::Local(bytes) => format!("cl.LocalMemory({bytes})"),
        Argument::Sampler(Sampler { normalized, linear, addressing }) => format!(
            "cl.Sampler(session.context, {}, cl.addressing_mode.{}, cl.filter_mode.{})",
            if *normalized { "True" } else { "False" },
            Sampler::ADDRESSING[*addressing].to_uppercase(),
            if *linear { "LINEAR" } else { "NEAREST" }
        ),
        Argument::Value(bytes) => match call.value_type(at) {
            Some(&Type::Scalar(scalar)) => {
                format!(
                    "{}({}{})",
                    Python.scalar(scalar),
                    Python.number_of(scalar, scalar.read(bytes)),
                    call.growth(at)
                )
            }
            // A 3-vector is passed with its padding.
            Some(&Type::Vector(scalar, _)) => {
                let values =
                    bytes.chunks(scalar.size()).map(|lane| Python.number_of(scalar, scalar.read(lane)));
                format!("np.array([{}], {})", join(values, ", "), Python.scalar(scalar))
            }
            _ => format!("bytes.fromhex(\"{}\")", hex_lines(bytes).collect::<String>()),
        },
    }
}
