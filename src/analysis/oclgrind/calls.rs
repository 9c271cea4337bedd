//! The accesses that built-in functions make. Oclgrind counts these only as calls, by their mangled names.

/// These give a second result through a pointer.
const STORING: [&str; 6] = ["fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"];

#[derive(Debug, PartialEq, Eq)]
pub struct Access {
    /// In the words that Oclgrind has for other accesses, such as `load global`.
    pub kind: String,
    pub bytes: u64,
}

/// What one call of a function like `_Z6vload4mPU3AS1Kf` does to memory.
pub fn access(mangled: &str) -> Option<Access> {
    let (length, rest) = leading_number(mangled.strip_prefix("_Z")?)?;
    let (name, params) = rest.split_at_checked(length as usize)?;
    if name.starts_with("read_image") || name.starts_with("write_image") {
        let verb = if name.starts_with("read") { "load" } else { "store" };
        return Some(Access {
            kind: format!("{verb} image"),
            bytes: if name.ends_with('h') { 8 } else { 16 },
        });
    }
    let (verb, elements) = if name.starts_with("vload") {
        ("load", lanes_in(name))
    } else if name.starts_with("vstore") {
        ("store", lanes_in(name))
    } else if name.starts_with("atomic_") || name.starts_with("atom_") {
        ("atomic", 1)
    } else if STORING.contains(&name) {
        ("store", 1)
    } else {
        return None;
    };
    let (space, pointee) = pointer(params)?;
    // `S_` stands for the first vector type among the parameters.
    let element = size_of(if pointee.starts_with("S_") { params } else { pointee })?;
    Some(Access { kind: format!("{verb} {space}"), bytes: elements * element })
}

/// Whether it copies or fills a block that is not private. The size of that is not told.
pub fn is_block_copy(function: &str) -> bool {
    function.starts_with("llvm.mem") && [".p1", ".p2", ".p3"].iter().any(|space| function.contains(space))
}

fn leading_number(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    Some((digits.parse().ok()?, rest))
}

/// The 4 of `vstore_half4_rtz`.
fn lanes_in(name: &str) -> u64 {
    leading_number(name.trim_start_matches(|c: char| !c.is_ascii_digit())).map_or(1, |(lanes, _)| lanes)
}

/// The address space of the first pointer, and the text from its element type on.
fn pointer(params: &str) -> Option<(&'static str, &str)> {
    let (_, rest) = params.split_once('P')?;
    let (space, rest) = match rest.strip_prefix("U3AS").and_then(leading_number) {
        None => ("private", rest),
        Some((1, rest)) => ("global", rest),
        Some((2, rest)) => ("constant", rest),
        Some((3, rest)) => ("local", rest),
        Some((_, rest)) => ("generic", rest),
    };
    Some((space, rest.trim_start_matches(['r', 'V', 'K']).trim_start_matches("U7_Atomic")))
}

/// That of the type at the start of the text.
fn size_of(mangled: &str) -> Option<u64> {
    if let Some((lanes, rest)) = mangled.strip_prefix("Dv").and_then(leading_number) {
        return Some(lanes * size_of(rest.strip_prefix('_')?)?);
    }
    match mangled.as_bytes() {
        [b'a' | b'c' | b'h', ..] => Some(1),
        [b's' | b't', ..] | [b'D', b'h', ..] => Some(2),
        [b'i' | b'j' | b'f', ..] => Some(4),
        [b'l' | b'm' | b'd', ..] => Some(8),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_the_space_and_the_bytes() {
        for (mangled, kind, bytes) in [
            ("_Z6vload3mPU3AS2Kf", "load constant", 12),
            ("_Z6vload2mPKf", "load private", 8),
            ("_Z8vstore16Dv16_smPU3AS1s", "store global", 32),
            ("_Z12vloada_half3mPU3AS1KDh", "load global", 6),
            ("_Z15vstore_half_rtzfmPU3AS3Dh", "store local", 2),
            ("_Z12vstore_half2Dv2_dmPU3AS1Dh", "store global", 4),
            ("_Z8atom_addPU3AS1Vll", "atomic global", 8),
            ("_Z5fractDv4_fPU3AS1S_", "store global", 16),
        ] {
            assert_eq!(access(mangled), Some(Access { kind: kind.into(), bytes }), "{mangled}");
        }
        assert_eq!(["_Z13get_global_idj", "_Z99x", "_Z", "vload4"].map(access), [const { None }; 4]);
    }
}
