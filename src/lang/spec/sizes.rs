//! Which `global`, `local` and `offset` a launch gets. `docs/directives.md` has the same order as a table.

use std::sync::Arc;

use crate::diagnostic::Location;
use crate::lang::directive::SizeKind;
use crate::lang::expr::Expr;

/// One `global`, `local` or `offset` line.
#[derive(Debug)]
pub struct StatedSize {
    /// None stand for `local auto`.
    pub sides: Vec<Expr>,
    pub at: Location,
}

/// As much of an NDRange as some lines state.
#[derive(Clone, Debug, Default)]
pub struct Sizes {
    pub global: Option<Arc<StatedSize>>,
    pub local: Option<Arc<StatedSize>>,
    pub offset: Option<Arc<StatedSize>>,
}

impl Sizes {
    pub(super) fn set(&mut self, kind: SizeKind, size: Arc<StatedSize>) {
        match kind {
            SizeKind::Global => self.global = Some(size),
            SizeKind::Local => self.local = Some(size),
            SizeKind::Offset => self.offset = Some(size),
        }
    }

    /// Each part from the first of these that states it.
    pub(super) fn first_of<const N: usize>(order: [&Self; N]) -> Self {
        Self {
            global: order.iter().find_map(|sizes| sizes.global.clone()),
            local: order.iter().find_map(|sizes| sizes.local.clone()),
            offset: order.iter().find_map(|sizes| sizes.offset.clone()),
        }
    }

    fn only_global(&self) -> Self {
        Self { global: self.global.clone(), ..Self::default() }
    }
}

/// What the three sections around a launch state, in the file or on the command line.
pub(super) struct SectionSizes {
    pub shared: Sizes,
    pub kernel: Sizes,
    pub variant: Sizes,
}

/// Where a launch is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SectionKind {
    /// Among the lines that serve every variant.
    Shared,
    /// Anywhere else.
    Own,
}

/// The precedence of sizes. `here` is what the launch's own section has stated by then.
pub(super) struct Precedence<'a> {
    pub command: &'a SectionSizes,
    pub file: &'a SectionSizes,
    pub here: &'a Sizes,
}

impl Precedence<'_> {
    pub fn of_run(&self, kind: SectionKind) -> Sizes {
        let Self { command, file, here } = *self;
        let (variant, shared) = match kind {
            SectionKind::Shared => (&file.variant, here),
            SectionKind::Own => (here, &file.shared),
        };
        Sizes::first_of([&command.variant, &command.kernel, &command.shared, variant, &file.kernel, shared])
    }

    /// Its kernel's section comes first, since sizes for the timed steps rarely suit it.
    pub fn of_setup(&self, kind: SectionKind) -> Sizes {
        let Self { command, file, here } = *self;
        let general = Sizes::first_of([&command.shared, &file.shared]);
        let general = match kind {
            // A `local` or `offset` after a shared `setup` is meant for the timed steps.
            SectionKind::Shared => general.only_global(),
            SectionKind::Own => general,
        };
        Sizes::first_of([&command.kernel, &file.kernel, here, &general])
    }
}
