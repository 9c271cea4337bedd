//! One source with its directives, on one device.

use std::sync::Arc;

use super::VariantKey;
use crate::device::protocol::DeviceInfo;
use crate::files::DataFolder;
use crate::lang::Directives;
use crate::source::Code;

#[derive(Debug)]
pub struct Workload {
    /// Its position among those of the run. Old revisions come first, as they are the baselines.
    pub index: usize,
    /// Which of the files on the command line it is.
    pub input: usize,
    pub code: Arc<Code>,
    pub directives: Directives,
    pub device: Arc<DeviceInfo>,
    /// Data files are found from here: beside the file that the directives stand in.
    pub data_folder: Arc<DataFolder>,
    /// The revision, file and device that its variants' keys have.
    pub place: VariantKey,
    /// Some directives were written for another file, so a name that this one lacks is no mistake.
    pub is_lenient: bool,
    /// An old revision of it runs too.
    pub has_old_revision: bool,
}

impl Workload {
    /// Whether its variants are the baselines of those of the same name in `other`.
    pub(super) fn holds_baselines_of(&self, other: &Self) -> bool {
        let is_old_revision = self.input == other.input && self.device == other.device;
        self.index < other.index && (is_old_revision || !other.has_old_revision)
    }
}
