//! What a job does: launches, transfers, swaps and loops. A loop stays one until a worker runs it.

use serde::{Deserialize, Serialize};

use super::deferred::{StepFormula, Target};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Launch(Launch),
    Transfer(Transfer),
    /// From here on, each of these two buffers is passed where a launch names the other.
    Swap([usize; 2]),
    Repeat(Repeat),
    /// A launch or a fill with stand-ins for the values of these formulas.
    Deferred(Box<Step>, Vec<(Target, StepFormula)>),
    Loop(Loop),
}

impl Step {
    pub fn into_launch(self) -> Option<Launch> {
        if let Self::Launch(launch) = self { Some(launch) } else { None }
    }

    /// Whether a launch is given this buffer, or a transfer writes it.
    pub fn may_write(&self, buffer: usize) -> bool {
        match self {
            Self::Launch(launch) => launch.arguments.iter().any(|argument| argument.buffer() == Some(buffer)),
            Self::Transfer(transfer) => transfer.to == buffer,
            _ => false,
        }
    }

    /// Gives a launch or a transfer the buffers that `other` has for its own.
    pub fn map_buffers(&mut self, other: impl Fn(usize) -> usize) {
        let buffers: Vec<&mut usize> = match self {
            Self::Launch(launch) => launch.arguments.iter_mut().filter_map(Argument::buffer_mut).collect(),
            Self::Transfer(Transfer { from: Origin::Buffer(from), to, .. }) => vec![from, to],
            Self::Transfer(Transfer { to, .. }) => vec![to],
            _ => Vec::new(),
        };
        buffers.into_iter().for_each(|buffer| *buffer = other(*buffer));
    }

    /// Changes each launch in it, as it is written.
    pub fn change_launches(&mut self, change: &mut impl FnMut(&mut Launch)) {
        match self {
            Self::Launch(launch) => change(launch),
            Self::Deferred(step, _) => step.change_launches(change),
            Self::Repeat(Repeat { bodies, .. }) => {
                bodies.iter_mut().flatten().for_each(|step| step.change_launches(change))
            }
            Self::Loop(Loop { body, .. }) => body.iter_mut().for_each(|step| step.change_launches(change)),
            Self::Transfer(_) | Self::Swap(_) => {}
        }
    }
}

/// A `fill` or a `copy`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Transfer {
    /// The position of its text among its pass's places.
    pub place: usize,
    /// All the transfers of a pass share one, which follows those of its launches.
    pub stage: usize,
    pub from: Origin,
    pub to: usize,
    /// Its element is worked out as the steps run, and so may be a kernel's work.
    pub is_deferred: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    /// It goes into every element.
    Element(Vec<u8>),
    /// All of it goes to the start of the other.
    Buffer(usize),
}

/// A `repeat` whose rounds only the run will tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loop {
    pub count: StepFormula,
    pub counter: Option<String>,
    pub body: Vec<Step>,
    /// It is tested after each round. To reach the count first is a fault.
    pub until: Option<StepFormula>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Launch {
    pub kernel: String,
    /// The `run` line that it comes from. The launches of a `repeat` share theirs.
    pub stage: usize,
    pub global: Vec<usize>,
    /// `None` leaves the choice to the driver.
    pub local: Option<Vec<usize>>,
    pub offset: Option<Vec<usize>>,
    pub arguments: Vec<Argument>,
}

impl Launch {
    /// The first dimension whose last groups are smaller than the others, with its global and its local size.
    pub fn uneven_side(&self) -> Option<(usize, usize, usize)> {
        let sides = self.global.iter().zip(self.local.iter().flatten()).enumerate();
        sides
            .map(|(at, (&global, &local))| (at, global, local))
            .find(|(_, global, local)| !global.is_multiple_of(*local))
    }

    /// For a kernel of clplay's own, whose arguments are the job's first so many `buffers`.
    pub fn of(kernel: &str, items: usize, group: Option<usize>, buffers: usize) -> Self {
        Self {
            kernel: kernel.to_owned(),
            stage: 0,
            global: vec![items],
            local: group.map(|group| vec![group]),
            offset: None,
            arguments: (0..buffers).map(Argument::Buffer).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Argument {
    /// An index into the job's buffers.
    Buffer(usize),
    /// A pointer so many bytes into a buffer.
    Within {
        buffer: usize,
        offset: usize,
    },
    Null,
    /// So many bytes of local memory.
    Local(usize),
    Value(Vec<u8>),
    Sampler(Sampler),
}

impl Argument {
    /// The one that it is, or points into.
    pub fn buffer(&self) -> Option<usize> {
        if let Self::Buffer(buffer) | Self::Within { buffer, .. } = *self { Some(buffer) } else { None }
    }

    fn buffer_mut(&mut self) -> Option<&mut usize> {
        if let Self::Buffer(buffer) | Self::Within { buffer, .. } = self { Some(buffer) } else { None }
    }

    /// In bytes from the start of that.
    pub fn offset(&self) -> usize {
        if let Self::Within { offset, .. } = *self { offset } else { 0 }
    }

    pub fn point_at(&mut self, offset: usize) {
        if let Some(buffer) = self.buffer() {
            *self = if offset == 0 { Self::Buffer(buffer) } else { Self::Within { buffer, offset } };
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub normalized: bool,
    pub linear: bool,
    /// An index into [`Self::ADDRESSING`], whose order is that of OpenCL's `CL_ADDRESS_*` values.
    pub addressing: usize,
}

impl Sampler {
    pub const ADDRESSING: [&str; 5] = ["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"];
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Repeat {
    count: usize,
    /// One if all rounds are alike. Where they follow a counter, one for each.
    bodies: Vec<Vec<Step>>,
}

impl Repeat {
    pub fn push_round(&mut self, body: Vec<Step>) {
        match &self.bodies[..] {
            [only] if *only == body => {}
            [only] => {
                self.bodies = vec![only.clone(); self.count];
                self.bodies.push(body);
            }
            _ => self.bodies.push(body),
        }
        self.count += 1;
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn rounds(&self) -> impl Iterator<Item = &[Step]> {
        self.bodies.iter().map(Vec::as_slice).cycle().take(self.count)
    }
}

/// Which buffer stands for which, after the swaps so far.
#[derive(Clone, Debug)]
pub struct Swaps(Vec<usize>);

impl Swaps {
    pub fn none(buffers: usize) -> Self {
        Self((0..buffers).collect())
    }

    pub fn swap(&mut self, [a, b]: [usize; 2]) {
        self.0.swap(a, b);
    }

    /// The buffer that now has the name which `named` started with.
    pub fn actual(&self, named: usize) -> usize {
        self.0[named]
    }

    /// A launch or a transfer with the buffers that it is really given.
    pub fn apply(&self, command: &Step) -> Step {
        let mut command = command.clone();
        command.map_buffers(|named| self.actual(named));
        command
    }
}

/// Whether nothing in them is deferred.
pub fn are_fixed(steps: &[Step]) -> bool {
    steps.iter().all(|step| match step {
        Step::Deferred(..) | Step::Loop(_) => false,
        Step::Repeat(repeat) => repeat.bodies.iter().all(|body| are_fixed(body)),
        Step::Launch(_) | Step::Transfer(_) | Step::Swap(_) => true,
    })
}

/// Fixed steps that look like these: each open loop has one round, and the stand-ins stay.
pub fn outline(steps: &[Step]) -> Vec<Step> {
    let fixed = |step: &Step| match step {
        Step::Deferred(step, _) => Step::clone(step),
        Step::Loop(open) => Step::Repeat(Repeat { count: 1, bodies: vec![outline(&open.body)] }),
        Step::Repeat(Repeat { count, bodies }) => {
            Step::Repeat(Repeat { count: *count, bodies: bodies.iter().map(|body| outline(body)).collect() })
        }
        Step::Launch(_) | Step::Transfer(_) | Step::Swap(_) => step.clone(),
    };
    steps.iter().map(fixed).collect()
}

/// Visits the launches and transfers of fixed steps as they are written, in the order that they run.
pub fn for_each_command<'a>(steps: &'a [Step], swaps: &mut Swaps, visit: &mut impl FnMut(&'a Step, &Swaps)) {
    for step in steps {
        match step {
            Step::Swap(pair) => swaps.swap(*pair),
            Step::Repeat(repeat) => repeat.rounds().for_each(|body| for_each_command(body, swaps, visit)),
            command => visit(command, swaps),
        }
    }
}

/// The launches and transfers of fixed steps over so many `buffers`, with those that they are really given.
pub fn commands(steps: &[Step], buffers: usize) -> Vec<Step> {
    let mut all = Vec::new();
    for_each_command(steps, &mut Swaps::none(buffers), &mut |command, swaps| all.push(swaps.apply(command)));
    all
}

/// The `commands` with another launch, or none, in the place of each. If the last launches are left out, so are
/// the transfers among and after them.
pub fn relaunch(commands: &[Step], mut other: impl FnMut(usize) -> Option<Launch>) -> Vec<Step> {
    let (mut steps, mut position, mut end) = (Vec::new(), 0, None);
    for command in commands {
        if !matches!(command, Step::Launch(_)) {
            steps.push(command.clone());
            continue;
        }
        let launch = other(position);
        end = if launch.is_some() { None } else { end.or(Some(steps.len())) };
        steps.extend(launch.map(Step::Launch));
        position += 1;
    }
    steps.truncate(end.unwrap_or(steps.len()));
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(items: usize, buffer: usize) -> Launch {
        let arguments = vec![Argument::Buffer(buffer)];
        Launch { kernel: "k".into(), stage: 0, global: vec![items], local: None, offset: None, arguments }
    }

    fn repeat(sizes: &[usize]) -> Repeat {
        let mut repeat = Repeat::default();
        for &items in sizes {
            repeat.push_round(vec![Step::Launch(launch(items, 0)), Step::Swap([0, 1])]);
        }
        repeat
    }

    #[test]
    fn equal_rounds_are_kept_once() {
        assert_eq!(repeat(&[8; 1000]).bodies.len(), 1);
        assert_eq!(repeat(&[8; 1000]).rounds().count(), 1000);
    }

    #[test]
    fn unrolling_keeps_each_round_and_carries_swaps_past_the_loop() {
        let steps = [Step::Repeat(repeat(&[8, 8, 4])), Step::Launch(launch(2, 0))];
        assert_eq!(
            commands(&steps, 2),
            [launch(8, 0), launch(8, 1), launch(4, 0), launch(2, 1)].map(Step::Launch)
        );
    }
}
