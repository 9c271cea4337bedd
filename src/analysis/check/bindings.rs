//! Arguments that do not go together. The plan alone shows these, so nothing is launched.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::analysis::replay::Pipeline;
use crate::build::Program;
use crate::device::protocol::{Argument, Channel, Launch, Memory};
use crate::diagnostic::Diagnostic;
use crate::plan::{Buffer, Plan};
use crate::source::Token;
use crate::source::syntax::{ExprId, ExprKind, Function, Tree, Type, Variable, VariableId};

/// One for each place, however many launches have the fault.
pub fn findings(plan: &Plan) -> Vec<Diagnostic> {
    let (program, pipeline) = (&*plan.program, Pipeline::of(plan));
    let (mut seen, mut found) = (HashSet::new(), Vec::<Diagnostic>::new());
    for launch in pipeline.launches.iter().filter(|launch| seen.insert((&launch.kernel, objects(launch)))) {
        let Some(kernel) = program.tree.function(&launch.kernel) else { continue };
        let binding = Binding { program, kernel, arguments: &launch.arguments, buffers: &pipeline.buffers };
        for finding in binding.aliases().into_iter().chain(binding.filtered_integers()) {
            if found.iter().all(|known| known.location != finding.location) {
                found.push(finding);
            }
        }
    }
    found
}

/// The rounds of a loop may differ in their values, which do not matter here.
fn objects(launch: &Launch) -> Vec<&Argument> {
    launch.arguments.iter().filter(|given| !matches!(given, Argument::Value(_))).collect()
}

/// The kernel of one launch, with what it is given.
struct Binding<'a> {
    program: &'a Program,
    kernel: &'a Function,
    arguments: &'a [Argument],
    buffers: &'a [Buffer],
}

/// What is known of the parameters in one call of a function.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Given {
    /// Each with its position among the buffers.
    images: BTreeMap<VariableId, usize>,
    linear_samplers: BTreeSet<VariableId>,
}

impl Binding<'_> {
    fn params(&self) -> impl Iterator<Item = (VariableId, &Argument)> {
        self.kernel.params.iter().copied().zip(self.arguments)
    }

    /// For each parameter that is written, and whose very pointer is used under another name too.
    fn aliases(&self) -> Vec<Diagnostic> {
        let tree = &self.program.tree;
        let usage = self.program.usage(self.kernel.name.spelling());
        let use_of = |param: VariableId| usage.param(tree.variable(param).name.spelling());
        let mut found = Vec::new();
        for (at, (writer, given)) in self.params().enumerate().filter(|(_, (own, _))| use_of(*own).written) {
            let Some(buffer) = given.buffer() else { continue };
            // Of two that both write, the later one speaks for the pair.
            let others = self.params().enumerate().filter(|&(other_at, (other, also))| {
                also == given && if use_of(other).written { other_at < at } else { use_of(other).read }
            });
            found.extend(others.filter_map(|(_, (other, _))| {
                let [writer, other_param] = [writer, other].map(|param| tree.variable(param));
                let finding = match self.buffers[buffer].memory {
                    Memory::Linear => self.broken_promise(&self.buffers[buffer], writer, other_param),
                    Memory::Image(..) if !use_of(other).written => {
                        Some(self.image_in_place(&self.buffers[buffer], writer, other_param))
                    }
                    _ => None,
                };
                Some(finding?.at(&self.program.unit.locate(writer.name)))
            }));
        }
        found
    }

    fn broken_promise(&self, buffer: &Buffer, writer: &Variable, other: &Variable) -> Option<Diagnostic> {
        let (kernel, buffer) = (self.kernel.name.text, &buffer.name);
        let (written, also) = (writer.name.text, other.name.text);
        let promise = match [writer, other].map(|param| is_restrict(&self.program.tree, self.kernel, param)) {
            [true, true] => "both are".to_owned(),
            [true, false] => format!("`{written}` is"),
            [false, true] => format!("`{also}` is"),
            [false, false] => return None,
        };
        let message = format!(
            "aliased buffer: `{kernel}` gets {buffer} as `{also}` and as `{written}`, which it writes, \
             but {promise} `restrict`"
        );
        let hint =
            "that promises the compiler that they do not overlap; pass two buffers, or remove `restrict`";
        Some(Diagnostic::kernel(message).hint(hint))
    }

    fn image_in_place(&self, image: &Buffer, writer: &Variable, reader: &Variable) -> Diagnostic {
        let message = format!(
            "aliased image: `{}` reads the image {} as `{}` and writes it as `{}` in one launch",
            self.kernel.name.text, image.name, reader.name.text, writer.name.text
        );
        Diagnostic::kernel(message)
            .hint("a read may give the old pixel or the new one; write to a second image, and `swap` the two")
    }

    /// Follows the images and the samplers into every function that the kernel calls.
    fn filtered_integers(&self) -> Vec<Diagnostic> {
        let tree = &self.program.tree;
        let mut given = Given::default();
        for (param, argument) in self.params() {
            match *argument {
                Argument::Buffer(buffer) if matches!(self.buffers[buffer].memory, Memory::Image(..)) => {
                    given.images.insert(param, buffer);
                }
                Argument::Sampler(sampler) if sampler.linear => {
                    given.linear_samplers.insert(param);
                }
                _ => {}
            }
        }
        let (mut waiting, mut seen, mut found) = (vec![(self.kernel, given)], HashSet::new(), Vec::new());
        while let Some((function, given)) = waiting.pop() {
            if given.images.is_empty() || !seen.insert((function.tokens.start, given.clone())) {
                continue;
            }
            for call in tree.exprs_of(function).filter(|&id| tree.expr(id).kind == ExprKind::Call) {
                let arguments = tree.operands(call);
                found.extend(self.filtered_read(call, &arguments, &given));
                let callees = tree.overloads(tree.token(call).text);
                for callee in callees.filter(|callee| callee.params.len() == arguments.len()) {
                    waiting.push((callee, given.passed_on(tree, callee, &arguments)));
                }
            }
        }
        found
    }

    fn filtered_read(&self, call: ExprId, arguments: &[ExprId], given: &Given) -> Option<Diagnostic> {
        let (tree, &[image, sampler, _, ..]) = (&self.program.tree, arguments) else { return None };
        let image = &self.buffers[given.image(tree, image)?];
        let Memory::Image(_, format) = image.memory else { return None };
        let holds_integers = matches!(format.channel, Channel::Plain(scalar) if !scalar.is_float());
        let is_read = matches!(tree.token(call).spelling(), "read_imagei" | "read_imageui" | "read_imagef");
        if !(is_read && holds_integers && given.is_linear(tree, sampler)) {
            return None;
        }
        let message = format!(
            "invalid sampler: it filters linearly, but the image {} holds integers, so the result is undefined",
            image.name
        );
        let hint = "use CLK_FILTER_NEAREST, or `read_imagef` on a format such as rgba8 or r32f";
        Some(Diagnostic::kernel(message).hint(hint).at(&self.program.unit.locate(tree.token(call))))
    }
}

impl Given {
    fn image(&self, tree: &Tree, argument: ExprId) -> Option<usize> {
        self.images.get(&tree.as_variable(argument)?).copied()
    }

    /// A sampler cannot be assigned to, so it is what its declaration or its caller says.
    fn is_linear(&self, tree: &Tree, argument: ExprId) -> bool {
        let mut variables: Vec<_> = tree.parts(argument).filter_map(|part| tree.as_variable(part)).collect();
        let (mut text, mut next) = (tree.text(argument).to_vec(), 0);
        while let Some(&variable) = variables.get(next) {
            let value = initializer(tree, variable);
            for named in value.iter().filter_map(|name| tree.declared_before(variable, name.text)) {
                if !variables.contains(&named) {
                    variables.push(named);
                }
            }
            text.extend(value);
            next += 1;
        }
        let has = |word: &str| text.iter().any(|token| token.is(word));
        // Which of two samplers it is, only a run can tell.
        !has("?")
            && (has("CLK_FILTER_LINEAR") || variables.iter().any(|own| self.linear_samplers.contains(own)))
    }

    fn passed_on(&self, tree: &Tree, callee: &Function, arguments: &[ExprId]) -> Self {
        let mut passed = Self::default();
        for (&param, &argument) in callee.params.iter().zip(arguments) {
            passed.images.extend(self.image(tree, argument).map(|buffer| (param, buffer)));
            if tree.types.get(tree.variable(param).ty) == Type::Opaque && self.is_linear(tree, argument) {
                passed.linear_samplers.insert(param);
            }
        }
        passed
    }
}

/// From the tokens, as the tree keeps no expression outside functions.
fn initializer(tree: &Tree, variable: VariableId) -> &[Token] {
    let name = tree.variable(variable).name;
    let Some(at) = tree.tokens.windows(2).position(|pair| pair[0] == name && pair[1].is("=")) else {
        return &[];
    };
    tree.tokens[at + 2..].split(|token| token.is(",") || token.is(";")).next().unwrap_or_default()
}

/// The word stands between the `*` and the name, of the parameter or of its type.
fn is_restrict(tree: &Tree, kernel: &Function, param: &Variable) -> bool {
    let ends_so = |before: &[Token]| {
        let mut words = before.iter().rev().take_while(|token| token.is_name());
        words.any(|word| word.spelling().trim_matches('_') == "restrict")
    };
    let precedes = |tokens: &[Token], is_name: &dyn Fn(&Token) -> bool| {
        tokens.iter().position(is_name).is_some_and(|at| ends_so(&tokens[..at]))
    };
    // As in `x[restrict]`.
    let after = tree.tokens_of(kernel).iter().skip_while(|&&token| token != param.name);
    let mut in_brackets = after.take_while(|token| !token.is(",") && !token.is(")"));
    precedes(tree.tokens_of(kernel), &|token| *token == param.name)
        || in_brackets.any(|word| word.spelling().trim_matches('_') == "restrict")
        || matches!(tree.types.declared(param.ty), Type::Alias(name, _) if precedes(&tree.tokens, &|token| token.text == name))
}
