//! How much input clplay accepts. `docs/limits.md` states the same figures for users.

/// Bytes of one source with all its includes.
pub const SOURCE_BYTES: usize = 16 << 20;
pub const INCLUDE_DEPTH: usize = 200;
/// Paths at which the headers of one source are looked for.
pub const HEADER_PATHS: usize = 1 << 14;
/// Tokens that the macros of one source take in and give out.
pub const EXPANDED_TOKENS: usize = 1 << 24;
/// Levels of a source's macro calls, and of the brackets and statements that clplay parses.
pub const SOURCE_NESTING: usize = 256;
/// Levels of an `#if`'s condition, and of code. With these, PoCL's stack overflows whatever is nested.
pub const CONDITION_NESTING: usize = 16_000;
pub const CODE_NESTING: usize = 24_000;
/// Levels of an expression's tree, of nested `repeat`s and of nested structs.
pub const NESTING: usize = 128;
pub const VARIANTS: usize = 4096;
/// Combinations of a sweep before `where` drops any.
pub const COMBINATIONS: usize = 1 << 20;
pub const RANGE_VALUES: usize = 1 << 32;
/// Launches, fills and copies of one variant once every `repeat` is unrolled.
pub const LAUNCHES: usize = 100_000;
/// Values that one run of a variant's steps works out from buffers and open counters.
pub const DEFERRED_VALUES: usize = 4 * LAUNCHES;
/// Numbers in one element, such as a struct that holds arrays.
pub const LANES_PER_ELEMENT: usize = 1 << 20;
/// Terms that `sum(k, …)` adds up over a whole buffer.
pub const SUM_TERMS: u128 = 1 << 38;
/// Bytes of `printf` output kept from one launch.
pub const PRINTF_BYTES: usize = 1 << 20;
