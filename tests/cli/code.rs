//! `--code` and `--target`: generated code, its source lines and its summary.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Finished, Project};

const HEADER: &str = "// A helper.\nfloat root(float x) {\n    return sqrt(x);\n}\n";

/// Its strings have no line ends, so the compiler gets the kernel as one line.
const HOST: &str = r##"//@ global 256
//@ local 64
const char *source =
    "#include \"root.h\"\n"
    "kernel void k(global const float *in, global float *out) {"
    "    float x = root(in[get_global_id(0)]);"
    "    out[get_global_id(0)] = 3 / x;"
    "}";
"##;

const TILE: &str = "//@ global 1024
//@ local 128
//@ arg more[3072]
kernel void k(global const float4 *in, global float *out, local float *more) {
    local float tile[1024];
    float4 x = in[get_global_id(0)];
    tile[get_local_id(0)] = more[get_local_id(0)] = dot(x, x);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[127 - get_local_id(0)] + more[0];
}
";

/// Holds N numbers at once.
const HOARD: &str = "//@ global 256
//@ local 256
//@ arg in[300]
kernel void k(volatile global const float *in, global float *out) {
    float kept[N], sum = get_global_id(0);
    _Pragma(\"unroll\") for (int i = 0; i < N; i++) kept[i] = in[i];
    _Pragma(\"unroll\") for (int i = N - 1; i >= 0; i--) sum = sum * sum + kept[i];
    out[get_global_id(0)] = sum;
}
";

/// The places that the comments give to the instructions whose operation holds `word`.
fn places(listing: &str, word: &str) -> Vec<String> {
    let (mut place, mut found) = ("", Vec::new());
    for line in listing.lines() {
        match line.strip_prefix("; ").or(line.strip_prefix("// ")) {
            Some(comment) => place = comment.split("  ").next().unwrap(),
            None if line.contains(word) && line.ends_with("no line") => found.push("no line".into()),
            None if line.contains(word) => found.push(place.to_owned()),
            None => {}
        }
    }
    found.sort();
    found.dedup();
    found
}

fn summary(run: &Finished) -> Value {
    run.json()["variants"][0]["code"]["kernels"][0].clone()
}

/// `divide` is a word of the operation that a division needs.
fn lines_lead_to_header_and_host(project: Project, flags: &[&str], file: &str, divide: &str) {
    project.write("root.h", HEADER);
    project.write("host.c", HOST);
    let run = project.clplay(&[&["run", "host.c", "--once", "--code", "code"], flags].concat()).exits(0);
    let listing = project.read(file);
    assert_eq!(places(&listing, "sqrt"), ["root.h:3"], "{listing}");
    assert_eq!(places(&listing, divide), ["host.c:7"], "{listing}");
    assert!(listing.contains(" root.h:3  return sqrt(x);\n"), "{listing}");
    assert!(run.stdout.contains("\n  k: ") && run.stdout.contains(" instructions, "), "{}", run.stdout);
}

#[test]
fn pocls_code_has_lines() {
    lines_lead_to_header_and_host(Project::new(), &[], "code/k.asm", "div");
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn intels_code_has_lines() {
    lines_lead_to_header_and_host(Project::new().on_intel(), &[], "code/k.asm", "div");
}

#[test]
fn a_targets_code_has_lines() {
    lines_lead_to_header_and_host(Project::portable(), &["--target", "gfx1100"], "code/k.asm", "v_rcp");
    lines_lead_to_header_and_host(Project::portable(), &["--target", "sm_90"], "code/k.ptx", "div.");
}

#[test]
fn a_variant_that_overruns_has_its_code_without_lines() {
    let source =
        "//@ global 64\n//@ arg out[32]\nkernel void k(global int *out) { out[get_global_id(0)] = 1; }";
    let code = summary(&Project::with(source).once(&["--code", "code"]).exits(1));
    assert!(code["instructions"].as_u64() > Some(0) && code["instructions_with_line"] == 0, "{code}");
    assert_eq!(code["notes"], json!(["no source lines, as they need a launch that ends well"]));
}

#[test]
fn occupancy_follows_the_group_and_all_its_local_memory() {
    let code = summary(&Project::portable_with(TILE).once(&["--target", "gfx90a"]).exits(0));
    assert_eq!((&code["local_memory"], &code["widest_bits"]), (&json!(16 << 10), &json!(128)));
    // 64 KiB hold four groups, of two waves each.
    assert_eq!(code["occupancy"], json!({"warps": 8, "most_warps": 32, "limit": "local_memory"}));
}

#[test]
fn more_live_values_take_more_registers_and_then_spill() {
    let project = Project::portable_with(HOARD);
    let [few, many] =
        ["N=100", "N=300"].map(|n| summary(&project.once(&["--target", "gfx900", "-D", n]).exits(0)));
    assert!((100..128).contains(&few["registers"].as_u64().unwrap()), "{few}");
    assert_eq!((&few["spills"], &few["scratch_bytes"]), (&json!(0), &json!(0)));
    assert_eq!(few["occupancy"], json!({"warps": 8, "most_warps": 40, "limit": "registers"}));
    assert_eq!(many["registers"], 256);
    assert!(
        many["spills"].as_u64() >= Some(300 - 256) && many["scratch_bytes"].as_u64() >= Some(176),
        "{many}"
    );
}

/// A `PATH` that has only these of the installed programs, and the linker for PoCL.
fn with_only(project: Project, starts: &[&str]) -> Project {
    std::fs::create_dir(project.path("bin")).unwrap();
    for entry in std::fs::read_dir("/usr/bin").unwrap().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name == "ld" || starts.iter().any(|start| name.starts_with(start)) {
            std::os::unix::fs::symlink(entry.path(), project.path("bin").join(name)).unwrap();
        }
    }
    let path = project.path("bin").display().to_string();
    project.env("PATH", path)
}

#[test]
fn nvidias_registers_are_known_only_with_ptxas() {
    let project = with_only(Project::with(TILE), &["clang"]);
    let text = project.clplay(&["run", "k.cl", "--once", "--target", "sm_90"]).exits(0).stdout;
    // 228 KiB hold 13 groups of 16 KiB and the 1 KiB that is reserved for each.
    for words in
        ["registers unknown, 16 KiB local memory", "at most 81% (52 of 64 warps)", "need NVIDIA's ptxas"]
    {
        assert!(text.contains(words), "{text}");
    }

    // The log has the form of ptxas 12.9's.
    let ptxas = "#!/bin/sh
echo \"ptxas info    : Compiling entry function 'k' for '$3'
ptxas info    : Function properties for k
    208 bytes stack frame, 200 bytes spill stores, 200 bytes spill loads
ptxas info    : Used 255 registers, used 1 barriers, 4096 bytes smem\" >&2";
    project.write("bin/ptxas", ptxas);
    std::fs::set_permissions(project.path("bin/ptxas"), PermissionsExt::from_mode(0o755)).unwrap();
    let code = summary(&project.once(&["--target", "sm_90"]).exits(0));
    assert_eq!([&code["registers"], &code["spilled_bytes"], &code["scratch_bytes"]], [255, 200, 208]);
    assert_eq!(code["occupancy"], json!({"warps": 8, "most_warps": 64, "limit": "registers"}));
}

#[test]
fn a_wrong_target_or_a_missing_tool_is_named() {
    let project = Project::with(TILE);
    project.once(&["--target", "h100"]).exits(2).says("like sm_90");
    project.once(&["--target", "gfx1999"]).exits(2).says("gfx1030, gfx1031");
    project.clplay(&["test", ".", "--target", "sm_90", "--json"]).exits(2).says("no use for --target");
    let bare = with_only(Project::with(TILE), &[]);
    bare.once(&["--target", "sm_90"]).exits(3).says("clang is not installed");
    let project = project.env("CLPLAY_LIBCLC", "nowhere");
    project.once(&["--target", "sm_90"]).exits(3).says("libclc is not installed");
    project.write("nowhere/nvptx64--nvidiacl.bc", "no bitcode");
    project.once(&["--target", "sm_90"]).exits(3).says("of one version");
    assert!(project.clplay(&["doctor"]).exits(0).stdout.contains("✗ libclc is not installed; --target"));
}

#[test]
fn what_fails_only_for_the_target_is_an_error_on_its_line() {
    let ending = "#if __AMDGCN__ && __FAST_RELAXED_MATH__\n#error not here\n#endif\n//@ options -cl-fast-relaxed-math\n";
    let project = Project::portable_with(&format!("{TILE}{ending}"));
    let error = project.once(&["--target", "gfx1100"]).exits(1).says("cannot compile for gfx1100: not here");
    assert_eq!(error["line"], 12);
}

#[test]
fn native_functions_compile_and_what_libclc_lacks_is_named() {
    let project = Project::portable_with(
        "//@ global 64
        __attribute__((overloadable)) float absent(float x);
        kernel void k(global float4 *out) {
            out[get_global_id(0)] = native_sin((float4)get_global_id(0));
        #ifdef __NVPTX__
            out[0].x = absent(0);
        #endif
        }",
    );
    let code = summary(&project.once(&["--target", "sm_90", "--code", "code"]).exits(0));
    assert_eq!(places(&project.read("code/k.ptx"), "sin.approx"), ["k.cl:4"]);
    assert_eq!(code["notes"][0], "the figures leave out what libclc lacks: absent");
}
