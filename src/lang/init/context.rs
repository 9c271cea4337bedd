//! What an initializer may draw on.

use std::path::Path;

use super::Store;
use crate::lang::expr::Env;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub env: &'a Env,
    pub seed: u64,
    /// Data files are found from here.
    pub folder: &'a Path,
    pub store: &'a Store,
}
