//! What the slots hold in one launch.

use super::event::ArrayId;
use super::guarded::Replay;
use crate::analysis::trace::three_sides;
use crate::device::protocol::{Argument, Launch, Memory};
use crate::source::syntax::{AddressSpace, Type, VariableId};

#[derive(Clone, Copy, Debug)]
pub struct Holding {
    /// The kernel's parameter, or the array itself.
    pub variable: VariableId,
    pub array: ArrayId,
    pub space: AddressSpace,
    /// In bytes, of what the host has bound. A variable tells its own size as the kernel runs.
    pub bound_size: Option<usize>,
    /// How many bytes into that the parameter points.
    pub offset: usize,
    pub image: Option<Image>,
}

#[derive(Clone, Copy, Debug)]
pub struct Image {
    /// The width comes first.
    pub sides: [usize; 3],
    pub pixel_size: usize,
}

/// From the first slot on.
pub fn of(replay: &Replay, launch: &Launch) -> Vec<Holding> {
    let tree = replay.tree();
    let params = tree.function(&launch.kernel).map_or(&[][..], |kernel| &kernel.params);
    let hold = |variable: VariableId| {
        let (array, declared) = (ArrayId::Variable(variable), tree.variable(variable));
        let own = Holding {
            variable,
            array,
            space: declared.address_space(),
            bound_size: None,
            offset: 0,
            image: None,
        };
        let space = match tree.types.get(declared.ty) {
            Type::Pointer(_, space) => space,
            _ => AddressSpace::Global,
        };
        match params.iter().position(|&param| param == variable).and_then(|at| launch.arguments.get(at)) {
            Some(&Argument::Local(size)) => Holding { space, bound_size: Some(size), ..own },
            Some(given @ (&Argument::Buffer(position) | &Argument::Within { buffer: position, .. })) => {
                let buffer = &replay.pipeline.buffers[position];
                let sides = three_sides(&buffer.shape.iter().rev().copied().collect::<Vec<_>>());
                let image = Image { sides, pixel_size: buffer.ty.size() };
                Holding {
                    variable,
                    array: ArrayId::Buffer(position),
                    space,
                    bound_size: Some(buffer.size()),
                    offset: given.offset(),
                    image: matches!(buffer.memory, Memory::Image(..)).then_some(image),
                }
            }
            _ => own,
        }
    };
    replay.copy.slots.of_kernel(launch.kernel.as_str().into()).map(hold).collect()
}
