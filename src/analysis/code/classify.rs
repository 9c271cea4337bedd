//! Marks gathers, scatters and spills, and finds the width of each instruction.

use std::collections::HashSet;

use crate::results::code::{Costly, Instruction, Language, Row, Width};

pub fn classify(rows: &mut [Row], language: Language) {
    let stack = Stack::of(rows);
    for row in rows {
        let Row::Instruction(instruction) = row else { continue };
        let (operation, operands) = instruction.parts();
        (instruction.kind, instruction.width) = match language {
            Language::X86 => {
                let kind = stack.kind(instruction).or_else(|| x86_kind(operation, operands));
                let is_spill = matches!(kind, Some(Costly::Spill | Costly::Reload)) && is_move(operation);
                (kind, if is_spill { None } else { x86_width(operation, operands) })
            }
            Language::Ptx => (None, ptx_width(operation)),
            Language::Amdgcn => (instruction.kind, amdgcn_width(operation)),
            Language::OtherCpu => (None, None),
        };
    }
}

fn is_move(operation: &str) -> bool {
    ["mov", "vmov", "kmov"].iter().any(|start| operation.starts_with(start))
}

/// Machine code does not say what is a spill. It looks like one if a register is stored to a fixed
/// place in the stack, and that very place is read. Private arrays are read through an index.
struct Stack {
    /// Otherwise `rbp` is a register like any other.
    has_frame_pointer: bool,
    spill_slots: HashSet<String>,
}

impl Stack {
    fn of(rows: &[Row]) -> Self {
        let instructions = || rows.iter().filter_map(Row::instruction);
        let has_frame_pointer = instructions().any(|instruction| instruction.text == "mov rbp,rsp");
        let mut stack = Self { has_frame_pointer, spill_slots: HashSet::new() };
        let slots = |wanted: Costly| -> HashSet<&str> {
            let accesses = instructions().filter_map(|instruction| stack.access(instruction));
            accesses.filter(|&(_, kind)| kind == wanted).map(|(slot, _)| slot).collect()
        };
        let (stored, read) = (slots(Costly::Spill), slots(Costly::Reload));
        stack.spill_slots = stored.intersection(&read).map(|&slot| slot.to_owned()).collect();
        stack
    }

    /// The fixed place that an instruction stores a register to, or that it reads.
    fn access<'a>(&self, instruction: &'a Instruction) -> Option<(&'a str, Costly)> {
        let (operation, operands) = instruction.parts();
        let (before, rest) = operands.split_once('[')?;
        let (slot, after) = rest.split_once(']')?;
        let is_on_stack = slot.starts_with("rsp") || (self.has_frame_pointer && slot.starts_with("rbp"));
        if !is_on_stack || slot.contains('*') || operation == "lea" || instruction.text.contains("nop") {
            return None;
        }
        let is_store = is_move(operation) && !before.contains(',');
        match is_store {
            true if after.starts_with(",0x") => None,
            true => Some((slot, Costly::Spill)),
            false => Some((slot, Costly::Reload)),
        }
    }

    fn kind(&self, instruction: &Instruction) -> Option<Costly> {
        let (slot, kind) = self.access(instruction)?;
        self.spill_slots.contains(slot).then_some(kind)
    }
}

/// Whether it moves one lane into or out of a vector.
fn moves_a_lane(operation: &str) -> bool {
    let operation = operation.trim_start_matches('v');
    ["pinsr", "pextr", "insertps", "extractps", "movhp", "movlp"]
        .iter()
        .any(|name| operation.starts_with(name))
}

fn x86_kind(operation: &str, operands: &str) -> Option<Costly> {
    if operation.contains("gather") {
        Some(Costly::Gather)
    } else if operation.contains("scatter") {
        Some(Costly::Scatter)
    } else {
        (moves_a_lane(operation) && operands.contains('[')).then_some(Costly::LaneAccess)
    }
}

fn x86_width(operation: &str, operands: &str) -> Option<Width> {
    let registers = [("zmm", 512), ("ymm", 256), ("xmm", 128)];
    let (_, bits) = registers.into_iter().find(|(name, _)| operands.contains(name))?;
    let name = operation.trim_start_matches('v');
    // `pmaxsd` is packed, and so is a broadcast of one number.
    let is_packed = name.starts_with('p') || name.starts_with("broadcast");
    let is_scalar = !is_packed
        && (["ss", "sd", "sh"].iter().any(|end| name.ends_with(end))
            || name.ends_with("2si")
            || name.ends_with("2usi")
            || matches!(name, "movd" | "movq" | "movw"));
    // Scalar code has no other way than these to clear, copy, negate or choose a number.
    let serves_scalars_too = ["xorp", "pxor", "andp", "andnp", "orp", "blendvp", "broadcasts", "pbroadcast"]
        .iter()
        .any(|start| name.starts_with(start))
        || (is_move(operation) && !operands.contains('['));
    if is_scalar {
        Some(Width::Scalar)
    } else if moves_a_lane(operation) || (bits == 128 && serves_scalars_too) {
        None
    } else {
        Some(Width::Bits(bits))
    }
}

/// From the likes of `ld.global.nc.v4.f32`.
fn ptx_width(operation: &str) -> Option<Width> {
    let parts: Vec<&str> = operation.split('.').collect();
    if !matches!(parts[0], "ld" | "ldu" | "st") || !parts.contains(&"global") {
        return None;
    }
    let lanes = parts.iter().find_map(|part| part.strip_prefix('v')?.parse::<u32>().ok()).unwrap_or(1);
    Some(Width::Bits(lanes.checked_mul(parts.last()?.get(1..)?.parse().ok()?)?))
}

/// From the likes of `global_load_dwordx4`, which is `global_load_b128` since RDNA 3.
fn amdgcn_width(operation: &str) -> Option<Width> {
    let access = operation.strip_prefix("global_").or(operation.strip_prefix("flat_"))?;
    let size = access.strip_prefix("load_").or(access.strip_prefix("store_"))?;
    let bits = |word: &str| match word {
        "byte" | "ubyte" | "sbyte" => Some(8),
        "short" | "ushort" | "sshort" => Some(16),
        "dword" => Some(32),
        _ => match word.strip_prefix("dwordx") {
            Some(count) => count.parse::<u32>().ok()?.checked_mul(32),
            None => word.strip_prefix(['b', 'u', 'i'])?.parse().ok(),
        },
    };
    size.split('_').find_map(bits).map(Width::Bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(language: Language, cases: &[(&str, Option<Costly>, Option<Width>)]) {
        let row = |text: &str| Row::Instruction(Instruction { text: text.into(), ..Instruction::default() });
        let mut rows: Vec<Row> = cases.iter().map(|(text, ..)| row(text)).collect();
        classify(&mut rows, language);
        for (found, case) in rows.iter().filter_map(Row::instruction).zip(cases) {
            assert_eq!((&*found.text, found.kind, found.width), *case);
        }
    }

    fn bits(count: u32) -> Option<Width> {
        Some(Width::Bits(count))
    }

    #[test]
    fn scalar_code_is_not_taken_for_vectors() {
        check(
            Language::X86,
            &[
                ("vfmadd213ss xmm0,xmm1,xmm2", None, Some(Width::Scalar)),
                ("vcvttss2si eax,xmm0", None, Some(Width::Scalar)),
                ("vcvttss2usi eax,xmm0", None, Some(Width::Scalar)),
                ("vxorps xmm0,xmm0,xmm0", None, None),
                ("vmovaps xmm1,xmm0", None, None),
                ("vpmaxsd xmm0,xmm0,xmm1", None, bits(128)),
                ("vbroadcastss ymm0,DWORD PTR [rip+0xdd5]", None, bits(256)),
                ("vcvtdq2ps zmm2,zmm0", None, bits(512)),
                ("vinsertps xmm1,xmm1,DWORD PTR [r11+rax*4],0x10", Some(Costly::LaneAccess), None),
            ],
        );
    }

    #[test]
    fn a_private_array_is_no_spill() {
        check(
            Language::X86,
            &[
                ("vmovups YMMWORD PTR [rsp-0x20],ymm0", Some(Costly::Spill), None),
                ("vmulps ymm0,ymm1,YMMWORD PTR [rsp-0x20]", Some(Costly::Reload), bits(256)),
                ("vmovups YMMWORD PTR [rsp+0x40],ymm0", None, bits(256)),
                ("lea rax,[rsp+0x40]", None, None),
                ("mov eax,DWORD PTR [rsp+rcx*4+0x40]", None, None),
                ("mov QWORD PTR [rbp+0x8],rax", None, None),
                ("mov rax,QWORD PTR [rbp+0x8]", None, None),
            ],
        );
    }

    #[test]
    fn a_gpus_width_is_that_of_its_global_accesses() {
        check(
            Language::Ptx,
            &[
                ("@%p1 ld.global.nc.v4.f32 {%f1, %f2, %f3, %f4}, [%rd1];", None, bits(128)),
                ("st.volatile.global.u8 [%rd1], %rs1;", None, bits(8)),
                ("ld.shared.v2.f32 {%f1, %f2}, [%rd1];", None, None),
            ],
        );
        check(
            Language::Amdgcn,
            &[
                ("global_load_dwordx3 v[0:2], v[1:2], off", None, bits(96)),
                ("global_load_d16_hi_u8 v0, v[1:2], off", None, bits(8)),
                ("flat_store_short v[0:1], v2", None, bits(16)),
                ("ds_store_b32 v22, v21", None, None),
            ],
        );
    }
}
