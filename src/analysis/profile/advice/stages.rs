//! A profile's lines, sorted by the kernel that they belong to.

use crate::analysis::profile::cost::{self, Weights};
use crate::results::profile::{
    AccessProfile, Counters, Geometry, KernelProfile, LineProfile, Model, Profile,
};

/// One kernel with its lines: all that a rule looks at.
pub struct Stage<'a> {
    pub model: Model,
    pub kernel: &'a KernelProfile,
    pub lines: Vec<&'a LineProfile>,
    pub totals: Counters,
    /// Over all launches.
    pub groups: f64,
}

pub fn of(profile: &Profile) -> Vec<Stage<'_>> {
    let mut stages: Vec<Stage> = Vec::new();
    for kernel in &profile.kernels {
        let groups = kernel.groups as f64 * kernel.launches as f64;
        match stages.iter_mut().find(|stage| stage.kernel.name == kernel.name) {
            Some(same) => same.groups += groups,
            None => stages.push(Stage {
                model: profile.model,
                kernel,
                lines: Vec::new(),
                totals: Counters::default(),
                groups,
            }),
        }
    }
    for line in &profile.lines {
        if let Some(stage) = stages.iter_mut().find(|stage| stage.kernel.name == line.kernel) {
            stage.lines.push(line);
            stage.totals += line.counters;
        }
    }
    stages
}

impl<'a> Stage<'a> {
    pub fn geometry(&self) -> Geometry {
        self.model.geometry()
    }

    pub fn weights(&self) -> Weights {
        cost::weights(self.model)
    }

    pub fn cost(&self) -> f64 {
        cost::of(&self.totals, self.model)
    }

    pub fn group_warps(&self) -> usize {
        self.kernel.group_items().div_ceil(self.geometry().lanes).max(1)
    }

    /// Over all launches.
    pub fn warps(&self) -> f64 {
        self.groups * self.group_warps() as f64
    }

    /// The mean number of work-items that a warp starts with.
    pub fn launched_lanes(&self) -> f64 {
        self.kernel.group_items() as f64 / self.group_warps() as f64
    }

    pub fn accesses(&self) -> impl Iterator<Item = &'a AccessProfile> {
        self.lines.iter().flat_map(|line| &line.accesses).filter(|access| access.requests > 0)
    }

    /// Whether a warp makes it several times, as in a loop.
    pub fn repeats(&self, access: &AccessProfile) -> bool {
        access.requests as f64 >= 1.5 * self.warps()
    }

    /// Whether it is a piece of a vector whose other lanes are taken too, as with `v[i].x + v[i].y`
    /// or `vload3`. A compiler makes one wide access of those, or the first cache serves the rest.
    pub fn takes_whole_vectors(&self, access: &'a AccessProfile, stride: u64) -> bool {
        let lane =
            |access: &AccessProfile| Some(access.example.request.offsets.iter().flatten().next()? % stride);
        let is_other_lane = |other: &AccessProfile| other.kind == access.kind && lane(other) != lane(access);
        let (Some(array), width) = (&access.array, access.example.request.width) else { return false };
        if array.is_vector && array.element == stride {
            width == 16 || self.accesses_like(access).any(is_other_lane)
        } else {
            array.element < stride && access.pieces * width == stride && stride <= 16
        }
    }

    /// All those to the same array as this one, itself included.
    pub fn accesses_like(&self, access: &'a AccessProfile) -> impl Iterator<Item = &'a AccessProfile> {
        self.accesses().filter(move |other| match (&access.array, &other.array) {
            (Some(own), Some(other)) => own.name == other.name && own.declared_at == other.declared_at,
            _ => std::ptr::eq(access, *other),
        })
    }
}
