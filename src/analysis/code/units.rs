//! The compute units of the GPUs that `--target` can name.

use crate::analysis::profile::occupancy::Unit;

pub fn of(target: &str) -> Option<Unit> {
    match target.strip_prefix("sm_") {
        Some(capability) => nvidia(capability.trim_end_matches(['a', 'f']).parse().ok()?),
        None => amd(target.strip_prefix("gfx")?),
    }
}

/// From the table of compute capabilities in the CUDA programming guide.
fn nvidia(capability: u32) -> Option<Unit> {
    let (warps, groups, local_kib) = match capability {
        50 => (64, 32, 64),
        52 | 61 | 70 | 72 => (64, 32, 96),
        75 => (32, 16, 64),
        80 => (64, 32, 164),
        86 => (48, 16, 100),
        87 => (48, 16, 164),
        89 | 120 => (48, 24, 100),
        90 | 100 => (64, 32, 228),
        _ => return None,
    };
    let (local_memory_step, local_memory_reserved) = if capability >= 80 { (128, 1 << 10) } else { (256, 0) };
    let local_memory = local_kib << 10;
    Some(Unit { warps, groups, local_memory, local_memory_step, local_memory_reserved, ..Unit::H100 })
}

/// As LLVM's AMDGPU back end has them. RDNA runs waves of 32 on pairs of compute units, so those are the unit.
fn amd(model: &str) -> Option<Unit> {
    let gcn = Unit { warps: 40, registers: 256, register_step: 4, ..Unit::MI300 };
    let rdna = Unit {
        lanes: 32,
        warps: 64,
        groups: 32,
        registers: 1024,
        register_step: 16,
        local_memory: 128 << 10,
        ..gcn
    };
    Some(match model {
        "90a" | "940" | "941" | "942" => Unit::MI300,
        "801" | "802" | "803" | "805" | "810" | "900" | "902" | "904" | "906" | "908" | "909" | "90c" => gcn,
        "1010" | "1011" | "1012" | "1013" => Unit { warps: 80, register_step: 8, ..rdna },
        "1100" | "1101" | "1151" | "1200" | "1201" => Unit { registers: 1536, register_step: 24, ..rdna },
        "1030" | "1031" | "1032" | "1033" | "1034" | "1035" | "1036" => rdna,
        "1102" | "1103" | "1150" | "1152" | "1153" => rdna,
        _ => return None,
    })
}

/// Before RDNA, scalar registers can limit the waves too. Gives as many vector registers as would do the same.
pub fn scalar_as_vector_registers(unit: &Unit, scalar_registers: u64) -> u64 {
    let waves = match scalar_registers {
        _ if unit.lanes < 64 => return 0,
        0..=80 => return 0,
        81..=88 => 9,
        89..=100 => 8,
        _ => 7,
    };
    unit.registers / waves / unit.register_step * unit.register_step
}
