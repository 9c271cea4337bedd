//! The instrumented copy while it is being written, with the sites so far.

use std::ops::Range;

use crate::analysis::rewrite::{self, Edits};
use crate::analysis::trace::site::{LineWork, Region, Site, SiteId};
use crate::build::Program;
use crate::diagnostic::Location;
use crate::source::Token;
use crate::source::syntax::{AddressSpace, ExprId, Tree};

/// The variable that holds the path: the function's parameter, or that of the loop at this token.
#[derive(Clone, Copy, Debug)]
pub enum Path {
    Function,
    Loop(u32),
}

impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Function => write!(f, "clplay_path"),
            Self::Loop(token) => write!(f, "clplay_path{token}"),
        }
    }
}

/// Where a statement or an expression runs.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    pub region: SiteId,
    pub path: Path,
}

impl Context {
    /// The expression that reports the region.
    pub fn note(self) -> String {
        format!("CLPLAY_PASS({}, {})", self.path, self.region)
    }
}

pub struct Writer<'a> {
    pub program: &'a Program,
    pub tree: &'a Tree,
    pub edits: Edits<'a>,
    pub sites: Vec<Site>,
    pub has_generic_pointers: bool,
}

impl<'a> Writer<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            tree: &program.tree,
            edits: Edits::new(&program.tree.tokens),
            sites: Vec::new(),
            has_generic_pointers: program.has_generic_pointers(),
        }
    }

    pub fn add(&mut self, site: Site) -> SiteId {
        self.sites.push(site);
        self.sites.len() - 1
    }

    pub fn new_region(&mut self, path: Path) -> Context {
        Context { region: self.add(Site::Region(Region { work: Vec::new(), branch: None })), path }
    }

    /// A region that a test in `branch` leads to.
    pub fn new_arm(&mut self, branch: Context) -> Context {
        let region = self.add(Site::Region(Region { work: Vec::new(), branch: Some(branch.region) }));
        Context { region, ..branch }
    }

    /// Has `id` report a new region before it is worked out.
    pub fn report_before(&mut self, id: ExprId, context: Context) {
        self.edits.wrap(self.tokens(id), &format!("({}, (", context.note()), "))");
    }

    /// What a region does on the line of a token.
    pub fn work(&mut self, region: SiteId, token: Token) -> &mut LineWork {
        let at = self.program.unit.locate(token);
        let Site::Region(Region { work: lines, .. }) = &mut self.sites[region] else {
            unreachable!("a context names a region")
        };
        let known = lines.iter().rposition(|work| work.at.line == at.line && work.at.file == at.file);
        let position = known.unwrap_or_else(|| {
            let at = Location::line(at.file.clone(), at.line, &at.text);
            lines.push(LineWork { at, operations: 0, flops: 0, private_indexed: 0, vector_lanes_stored: 0 });
            lines.len() - 1
        });
        &mut lines[position]
    }

    pub fn tokens(&self, id: ExprId) -> Range<u32> {
        self.tree.expr(id).start..self.tree.expr(id).end
    }

    pub fn plain(&self, id: ExprId) -> String {
        self.edits.plain(self.tokens(id))
    }

    pub fn locate(&self, id: ExprId) -> Location {
        rewrite::locate(&self.program.unit, self.tree, id)
    }

    pub fn address(&self, pointer: &str, space: AddressSpace) -> String {
        rewrite::address(pointer, space, self.has_generic_pointers)
    }
}
