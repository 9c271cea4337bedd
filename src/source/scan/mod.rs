//! A rough reading of OpenCL C, without a compiler.
//!
//! It supplies what the driver does not tell: field names, and how a kernel uses its ids and
//! parameters. It feeds guesses and hints, and never decides whether a program is valid.

mod arrays;
mod declarations;
mod flow;
mod lexer;
mod loops;
mod param_use;
mod preprocess;
mod reader;
mod usage;

pub use declarations::{Declaration, Outline, TypeDefinition};
pub use lexer::{Lexeme, lex};
pub use param_use::{Chain, ParamUse, PixelKind};
pub use usage::KernelUse;
