//! `--code` and `--target`.

use std::path::Path;
use std::sync::Arc;

use super::flags::{Command, Flags};
use crate::analysis::code::{CrossCompiler, ToolLimits};
use crate::device::Limits;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing};
use crate::host::Cancel;
use crate::output::code;
use crate::results::code::Listing;
use crate::results::{Outcome, VariantResult};
use crate::session::{Engine, Settings};

/// Before the run, so that nobody waits for it only to learn that clang is missing.
pub fn cross_compiler(flags: &Flags, command: Option<&Command>) -> Result<Option<CrossCompiler>> {
    let Some(target) = &flags.target else { return Ok(None) };
    if !matches!(
        command,
        None | Some(
            Command::Run(_)
                | Command::Profile(_)
                | Command::Debug { .. }
                | Command::Check { .. }
                | Command::Learn(_)
        )
    ) {
        return Err(Diagnostic::input("this command shows no code, so it has no use for --target")
            .hint("use it with `clplay run FILE`, or with the UI"));
    }
    let tool_limits = ToolLimits { time: Limits::default().other, cancel: &Cancel::default() };
    CrossCompiler::find(target, tool_limits).map(Some)
}

/// Gives each variant that has been planned its code, if a flag asks for that, and saves it.
pub fn add_listings(
    outcome: &mut Outcome,
    engine: &Engine,
    settings: &Settings,
    flags: &Flags,
    cancel: &Cancel,
) {
    if flags.code.is_none() && flags.target.is_none() {
        return;
    }
    for variant in outcome.variants.iter_mut().filter(|variant| variant.plan.is_some()) {
        let listing = engine.listing(variant, settings, cancel);
        if cancel.is_set() {
            return;
        }
        let saved = listing.and_then(|listing| {
            let saved = flags.code.as_ref().map_or(Ok(()), |folder| save(&listing, variant, folder));
            Arc::make_mut(variant).listing = Some(Arc::new(listing));
            saved
        });
        // The variants of one program fail alike.
        if let Err(error) = saved
            && !outcome.diagnostics.contains(&error)
        {
            outcome.diagnostics.push(error);
        }
    }
}

fn save(listing: &Listing, variant: &VariantResult, folder: &Path) -> Result<()> {
    // If this fails, so does the write, with the better message.
    let _ = std::fs::create_dir_all(folder);
    let path = folder.join(format!("{}.{}", crate::run::file_name(&variant.name), code::extension(listing)));
    files::write_file(&path, Existing::Replace, |out| out.write_all(code::file(listing, variant).as_bytes()))
}
