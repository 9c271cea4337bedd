//! Answers a worker's requests, and keeps a log of them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::kernel::{Item, Kernel, Macros, Memory};
use crate::device::protocol::{
    self, Buffer, Built, Clock, DeviceInfo, DeviceKind, Effect, Event, EventKind, Executed, Execution, Job,
    KernelInfo, Launch, MARKER, ParamInfo, Phase, Position, Reply, Request, Sample, Source, Space, Step,
};
use crate::device::{Answer, ExitCause, Limits, Pool, Worker, WorkerError, WorkerExit};
use crate::host::Cancel;

const MARKED: i32 = i32::from_ne_bytes([MARKER; 4]);

/// One request that a worker has served. Workers are numbered from 0 as they start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Call {
    Build {
        worker: usize,
        options: String,
    },
    Execute {
        worker: usize,
        kernel: String,
        is_repeat: bool,
    },
    /// The first kernel of each job.
    PrepareTiming(Vec<String>),
    Sample(Vec<usize>),
}

#[derive(Clone)]
struct Program {
    kernels: HashMap<String, (KernelInfo, Kernel)>,
    macros: Macros,
}

#[derive(Default)]
struct Shared {
    kernels: HashMap<String, Kernel>,
    /// A program keeps the kernels that it was first built with, as a real one keeps its code.
    programs: HashMap<u64, Program>,
    samples: HashMap<(u64, String), usize>,
    calls: Vec<Call>,
    workers: usize,
    elapsed: Duration,
    /// Gives the factor for all times of the next batch.
    batch_noise: Option<Box<dyn FnMut() -> f64 + Send>>,
}

#[derive(Clone)]
pub struct FakeDevice {
    pub info: Arc<DeviceInfo>,
    shared: Arc<Mutex<Shared>>,
    started: Instant,
}

impl FakeDevice {
    pub fn new(index: usize) -> Self {
        let info = DeviceInfo {
            index,
            name: "Test GPU".into(),
            platform: "Test".into(),
            driver: "1.0".into(),
            kind: DeviceKind::Gpu,
            language: 120,
            global_memory: 1 << 30,
            max_allocation: 1 << 28,
            local_memory: 1 << 15,
            constant_memory: 1 << 16,
            max_group: 256,
            max_group_sides: vec![256; 3],
            ..DeviceInfo::default()
        };
        Self { info: Arc::new(info), shared: Arc::default(), started: Instant::now() }
    }

    /// Says what the kernel of this name does in the programs that are built from now on. A source
    /// with a kernel that has not been defined does not build.
    pub fn define(&self, name: &str, kernel: Kernel) {
        self.shared.lock().kernels.insert(name.to_owned(), kernel);
    }

    /// Each batch of samples takes as many times longer as `factor` then says.
    pub fn vary_batches(&self, factor: impl FnMut() -> f64 + Send + 'static) {
        self.shared.lock().batch_noise = Some(Box::new(factor));
    }

    pub fn pool(&self) -> Pool {
        let shared = self.shared.clone();
        let spawn = move || -> std::io::Result<Box<dyn Worker>> {
            let mut counted = shared.lock();
            counted.workers += 1;
            Ok(Box::new(FakeWorker {
                number: counted.workers - 1,
                shared: shared.clone(),
                jobs: Vec::new(),
                left: Vec::new(),
            }))
        };
        Pool::new(self.info.clone(), Box::new(spawn))
    }

    /// Only samples take time, and kernels that call [`Self::pass_time`].
    pub fn now(&self) -> Instant {
        self.started + self.elapsed()
    }

    pub fn elapsed(&self) -> Duration {
        self.shared.lock().elapsed
    }

    pub fn pass_time(&self, time: Duration) {
        self.shared.lock().elapsed += time;
    }

    pub fn has_served(&self, call: &Call) -> bool {
        self.shared.lock().calls.contains(call)
    }

    pub fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.shared.lock().calls)
    }
}

struct FakeWorker {
    number: usize,
    shared: Arc<Mutex<Shared>>,
    jobs: Vec<Job>,
    /// The buffers as the last job has left them.
    left: Vec<Vec<i32>>,
}

type Result<T> = std::result::Result<T, WorkerError>;

impl Worker for FakeWorker {
    fn post(&mut self, _: Request) {}

    fn is_idle(&mut self, _: Limits) -> Result<bool> {
        Ok(true)
    }

    fn call(&mut self, request: Request, _: Limits, cancel: &Cancel) -> Result<Answer> {
        let reply = match request {
            Request::Build(source) => Reply::Built(self.build(&source)),
            Request::Execute(execution) => Reply::Executed(self.execute(&execution)?),
            Request::PrepareTiming { jobs, .. } => {
                self.log(Call::PrepareTiming(jobs.iter().map(first_kernel).collect()));
                self.jobs = jobs;
                Reply::Samples((0..self.jobs.len()).map(|job| self.sample(job, 1.0)).collect::<Result<_>>()?)
            }
            Request::Sample(order) => {
                self.log(Call::Sample(order.clone()));
                let factor = self.shared.lock().batch_noise.as_mut().map_or(1.0, |noise| noise());
                Reply::Samples(order.into_iter().map(|job| self.sample(job, factor)).collect::<Result<_>>()?)
            }
            Request::Clock => Reply::Clock(Clock::Events),
            other => panic!("the fake has no answer to {other:?}"),
        };
        if cancel.is_set() {
            Err(WorkerError::Cancelled)
        } else {
            Ok(Answer { reply, printed: String::new() })
        }
    }
}

fn first_kernel(job: &Job) -> String {
    launches(job).next().map(|launch| launch.kernel).unwrap_or_default()
}

fn launches(job: &Job) -> impl Iterator<Item = Launch> {
    let launch = |command: Step| command.into_launch().expect("the fake only launches");
    protocol::commands(&job.steps, job.buffers.len()).into_iter().map(launch)
}

fn died(cause: ExitCause, position: Position) -> WorkerError {
    WorkerError::Died(Box::new(WorkerExit {
        cause,
        phase: Phase::Running(1),
        position,
        stray: None,
        printed: String::new(),
    }))
}

/// Reads `NAME(global const int *in, int n)`.
fn signature(text: &str) -> KernelInfo {
    let (name, params) = text.split_once(')').unwrap().0.split_once('(').unwrap();
    let param = |text: &str| ParamInfo {
        name: text.rsplit([' ', '*']).next().unwrap().into(),
        type_name: if text.contains('*') { "int*" } else { "int" }.into(),
        space: if text.contains('*') { Space::Global } else { Space::Private },
        is_read_only: text.contains("const"),
        is_pipe: false,
    };
    KernelInfo {
        name: name.into(),
        params: params.split(',').map(param).collect(),
        max_group: 256,
        ..KernelInfo::default()
    }
}

impl FakeWorker {
    fn log(&self, call: Call) {
        self.shared.lock().calls.push(call);
    }

    fn program(&self, id: u64) -> Program {
        self.shared.lock().programs[&id].clone()
    }

    fn build(&self, source: &Source) -> Built {
        let defines = source.options.split(' ').filter_map(|option| option.strip_prefix("-D"));
        self.log(Call::Build { worker: self.number, options: defines.clone().collect::<Vec<_>>().join(" ") });
        let macros = defines
            .filter_map(|define| define.split_once('='))
            .filter_map(|(name, value)| Some((name.into(), value.parse().ok()?)));
        let infos: Vec<KernelInfo> = source.text.split("kernel void ").skip(1).map(signature).collect();
        let mut shared = self.shared.lock();
        let defined = |info: &KernelInfo| {
            Some((info.name.clone(), (info.clone(), shared.kernels.get(&info.name)?.clone())))
        };
        let Some(kernels) = infos.iter().map(defined).collect() else {
            return Built {
                failure: Some("CL_BUILD_PROGRAM_FAILURE".into()),
                log: "error: undefined".into(),
                ..Built::default()
            };
        };
        shared.programs.entry(source.id).or_insert(Program { kernels, macros: macros.collect() });
        Built { kernels: infos, ns: 130_000_000, ..Built::default() }
    }

    fn execute(&mut self, execution: &Execution) -> Result<Executed> {
        let (job, marker) = (&execution.job, i32::from_ne_bytes([execution.marker.unwrap_or(0); 4]));
        self.log(Call::Execute {
            worker: self.number,
            kernel: first_kernel(job),
            is_repeat: execution.is_repeat,
        });
        let start = |buffer: &Buffer| match &buffer.contents {
            Some((_, name)) => bytemuck::cast_slice(&name.map().unwrap()).to_vec(),
            None => vec![marker; buffer.size() / 4],
        };
        let buffers = match execution.marker {
            Some(_) => job.buffers.iter().map(start).collect(),
            None => std::mem::take(&mut self.left),
        };
        let mut memory = Memory { buffers, ..Memory::default() };
        let Program { kernels, macros } = &self.program(job.program);
        for (at, launch) in launches(job).enumerate() {
            let (info, kernel) = &kernels[&launch.kernel];
            let first = launch.offset.as_ref().map_or(0, |offset| offset[0]);
            for id in first..first + launch.global.iter().product::<usize>() {
                (kernel.body)(&mut Item {
                    id: id as i32,
                    macros,
                    info,
                    launch: &launch,
                    memory: &mut memory,
                });
            }
            if let Some(cause) = memory.exit {
                return Err(died(cause, Position { job: 0, launch: at }));
            }
        }
        let mut effects = Vec::new();
        for ((buffer, now), inspection) in job.buffers.iter().zip(&memory.buffers).zip(&execution.inspections)
        {
            let is_output = buffer.contents.is_none();
            effects.push(match &inspection.result {
                Some(first) if execution.is_repeat => {
                    if let Some(other) = &inspection.other_result {
                        other.map_mut()?.copy_from_slice(bytemuck::cast_slice(now));
                    }
                    repeated(bytemuck::cast_slice(&first.map()?), now, is_output, marker)
                }
                Some(result) if is_output || *now != start(buffer) => {
                    result.map_mut()?.copy_from_slice(bytemuck::cast_slice(now));
                    Effect { is_stored: true, ..repeated(now, now, is_output, MARKED) }
                }
                _ => Effect::default(),
            });
        }
        self.left = memory.buffers;
        let (name, end) = (first_kernel(job), memory.time.as_nanos() as u64);
        let event = Event { kind: EventKind::Kernel, name, queued: 0, submit: 0, start: 0, end };
        Ok(Executed {
            events: Vec::from_iter((end > 0).then_some(event)),
            effects,
            overruns: memory.overruns,
            halt: None,
        })
    }

    fn sample(&self, position: usize, factor: f64) -> Result<Sample> {
        let job = &self.jobs[position];
        let (program, kernel) = (self.program(job.program), first_kernel(job));
        let mut shared = self.shared.lock();
        let taken = shared.samples.entry((job.program, kernel.clone())).or_default();
        *taken += 1;
        let ns = (program.kernels[&kernel].1.time)(&program.macros, *taken - 1)
            .map_err(|cause| died(cause, Position { job: position, launch: 0 }))?;
        let ns = (ns as f64 * factor) as u64;
        shared.elapsed += Duration::from_nanos(ns);
        Ok(Sample { ns, host_ns: ns, stages: Vec::new() })
    }
}

/// Which values were written neither time, and how the others differ.
fn repeated(first: &[i32], now: &[i32], is_output: bool, marker: i32) -> Effect {
    let mut effect = Effect::default();
    for (lane, (&first, &now)) in first.iter().zip(now).enumerate() {
        if is_output && first == MARKED && now == marker {
            effect.marked.insert(lane);
        } else if first != now {
            effect.differing.get_or_insert((0, lane)).0 += 1;
        }
    }
    effect
}
