//! What a job does: launches, swaps and loops. A loop stays one until a worker runs it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Launch(Launch),
    /// From here on, each of these two buffers is passed where a launch names the other.
    Swap([usize; 2]),
    Repeat(Repeat),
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
    /// So many bytes of local memory.
    Local(usize),
    Value(Vec<u8>),
    Sampler(Sampler),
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

    /// The launch with the buffers that it is really given.
    pub fn apply(&self, launch: &Launch) -> Launch {
        let mut launch = launch.clone();
        for argument in &mut launch.arguments {
            if let Argument::Buffer(index) = argument {
                *index = self.actual(*index);
            }
        }
        launch
    }
}

/// Every launch in the order that it runs, over so many `buffers`.
pub fn unroll(steps: &[Step], buffers: usize) -> Vec<Launch> {
    fn add(steps: &[Step], swaps: &mut Swaps, launches: &mut Vec<Launch>) {
        for step in steps {
            match step {
                Step::Launch(launch) => launches.push(swaps.apply(launch)),
                Step::Swap(pair) => swaps.swap(*pair),
                Step::Repeat(repeat) => repeat.rounds().for_each(|body| add(body, swaps, launches)),
            }
        }
    }
    let mut launches = Vec::new();
    add(steps, &mut Swaps::none(buffers), &mut launches);
    launches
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
        assert_eq!(unroll(&steps, 2), [launch(8, 0), launch(8, 1), launch(4, 0), launch(2, 1)]);
    }
}
