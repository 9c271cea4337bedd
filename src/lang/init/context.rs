//! What an initializer may draw on.

use super::Store;
use crate::files::DataFolder;
use crate::lang::expr::Env;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub env: &'a Env,
    pub seed: u64,
    pub folder: &'a DataFolder,
    pub store: &'a Store,
}
