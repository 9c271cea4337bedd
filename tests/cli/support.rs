//! A folder to work in, and the result of running clplay there.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_clplay");
const INTEL_ICD: &str = "CLPLAY_TEST_INTEL_ICD";
const POCL_ICD: &str = "/etc/OpenCL/vendors/pocl.icd";

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The names of the `.cl` files directly in a folder of the repository, in order.
pub fn kernel_files(folder: &str) -> Vec<String> {
    let mut names: Vec<String> = std::fs::read_dir(in_repository(folder))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| name.ends_with(".cl"))
        .collect();
    names.sort();
    assert!(!names.is_empty(), "{folder} has no kernels");
    names
}

pub fn source(folder: &str, name: &str) -> String {
    std::fs::read_to_string(in_repository(folder).join(name)).unwrap()
}

/// Waits for a condition. The limit only ends a test that has failed.
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Compilers take most of the tests' time, so all share what they have compiled. The cache starts empty,
/// unless `CLPLAY_TEST_CACHE` names one to keep.
fn shared_cache() -> &'static str {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        std::env::var("CLPLAY_TEST_CACHE").unwrap_or_else(|_| {
            let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");
            let _ = std::fs::remove_dir_all(folder);
            folder.into()
        })
    });
    &FOLDER
}

/// A working folder with its own home, cache and temporary folder. Kernels run on PoCL.
pub struct Project {
    root: TempDir,
    variables: Vec<(String, String)>,
}

impl Project {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let mut variables = vec![
            ("OCL_ICD_VENDORS".into(), POCL_ICD.into()),
            ("OCL_ICD_FILENAMES".into(), String::new()),
            ("CLPLAY_CACHE_DIR".into(), shared_cache().into()),
            ("CLPLAY_NO_CACHE".into(), String::new()),
        ];
        for (variable, folder) in
            [("TMPDIR", "tmp"), ("XDG_CONFIG_HOME", "config"), ("XDG_CACHE_HOME", "cache"), ("PWD", "work")]
        {
            std::fs::create_dir(root.path().join(folder)).unwrap();
            variables.push((variable.into(), root.path().join(folder).display().to_string()));
        }
        Self { root, variables }
    }

    /// A project whose `k.cl` holds `source`.
    pub fn with(source: &str) -> Self {
        let project = Self::new();
        project.write("k.cl", source);
        project
    }

    /// For tests of what clplay does alike on every driver. They take Intel's runtime where there is one,
    /// since it starts and builds in a third of PoCL's time.
    pub fn portable() -> Self {
        match std::env::var_os(INTEL_ICD) {
            // It builds in half the time without its vectorizer.
            Some(_) => Self::new().on_intel().env("CL_CONFIG_USE_VECTORIZER", "False"),
            None => Self::new(),
        }
    }

    pub fn portable_with(source: &str) -> Self {
        let project = Self::portable();
        project.write("k.cl", source);
        project
    }

    pub fn env(mut self, name: &str, value: impl ToString) -> Self {
        self.variables.push((name.into(), value.to_string()));
        self
    }

    /// For tests that count compiles. Its programs are kept in `../cache/clplay`.
    pub fn with_own_cache(self) -> Self {
        self.env("CLPLAY_CACHE_DIR", "")
    }

    /// For tests marked `#[ignore = "needs Intel's CPU runtime"]`, which `scripts/test` runs.
    pub fn on_intel(self) -> Self {
        self.env("OCL_ICD_VENDORS", intel_driver())
    }

    /// For tests whose names end in `_on_nvidia`, which `scripts/test` runs where there is such a GPU.
    pub fn on_nvidia(self) -> Self {
        // Containers often have the driver without its .icd file.
        let icd = self.path("../nvidia.icd");
        std::fs::write(&icd, "libnvidia-opencl.so.1\n").unwrap();
        self.env("OCL_ICD_VENDORS", icd.display())
    }

    /// Only Oclgrind is left, for a check.
    pub fn without_devices(self) -> Self {
        let nowhere = self.path("../no-vendors");
        self.env("OCL_ICD_VENDORS", nowhere.display())
    }

    /// PoCL is device 0 and Intel's runtime device 1.
    pub fn beside_intel(self) -> Self {
        self.write("../config/clplay/config.toml", format!("runtimes = [{:?}]", intel_driver()));
        self.env("OCL_ICD_VENDORS", POCL_ICD)
    }

    pub fn variables(&self) -> &[(String, String)] {
        &self.variables
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(self.path("")).envs(self.variables.iter().cloned());
        command
    }

    pub fn clplay(&self, args: &[&str]) -> Finished {
        Finished::from(self.command(args).output().unwrap())
    }

    /// `clplay run k.cl --json` and these arguments.
    pub fn run(&self, args: &[&str]) -> Finished {
        self.clplay(&[&["run", "k.cl", "--json"], args].concat())
    }

    /// The same with `--once`.
    pub fn once(&self, args: &[&str]) -> Finished {
        self.run(&[&["--once"], args].concat())
    }

    /// The ids of the workers that were started from this project.
    pub fn workers(&self) -> Vec<i32> {
        let scratch = self.root.path().join("tmp").display().to_string();
        let is_ours = |pid: &i32| {
            std::fs::read(format!("/proc/{pid}/cmdline"))
                .is_ok_and(|line| String::from_utf8_lossy(&line).contains(&format!("__worker\0{scratch}")))
        };
        std::fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
            .filter(is_ours)
            .collect()
    }

    pub fn is_clean(&self) -> bool {
        self.workers().is_empty() && std::fs::read_dir(self.root.path().join("tmp")).unwrap().count() == 0
    }
}

fn intel_driver() -> String {
    std::env::var(INTEL_ICD).expect("CLPLAY_TEST_INTEL_ICD must name Intel's .icd file; scripts/test sets it")
}

#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Finished {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{:.3000}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn variant(&self, name: &str) -> Value {
        let found = self.json()["variants"]
            .as_array()
            .unwrap()
            .iter()
            .find(|variant| variant["name"] == name)
            .cloned();
        found.unwrap_or_else(|| panic!("no variant {name} among {:?}", self.column("name")))
    }

    /// One text field of every variant; `null` reads as "null".
    pub fn column(&self, field: &str) -> Vec<String> {
        self.json()["variants"]
            .as_array()
            .unwrap()
            .iter()
            .map(|variant| variant[field].as_str().unwrap_or("null").to_owned())
            .collect()
    }

    pub fn diagnostics(&self) -> Vec<Value> {
        self.json()["diagnostics"].as_array().unwrap().clone()
    }

    /// The first diagnostic whose message or hint holds `words`.
    #[track_caller]
    pub fn says(&self, words: &str) -> Value {
        let holds = |diagnostic: &&Value| {
            ["message", "hint"]
                .iter()
                .any(|field| diagnostic[field].as_str().is_some_and(|text| text.contains(words)))
        };
        self.diagnostics()
            .iter()
            .find(holds)
            .cloned()
            .unwrap_or_else(|| panic!("nothing says {words:?} in {:#?}", self.diagnostics()))
    }
}
