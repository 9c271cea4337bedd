pub mod directive;
pub mod expr;
pub mod init;
