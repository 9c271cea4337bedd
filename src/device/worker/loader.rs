//! Loads the OpenCL library at run time, so that clplay starts without one and can say so.

use std::sync::OnceLock;

use libloading::Library;

use crate::device::protocol::{DriverError, LIBRARY_VARIABLE};

const NAMES: &[&str] = if cfg!(windows) {
    &["OpenCL.dll"]
} else if cfg!(target_os = "macos") {
    &["/System/Library/Frameworks/OpenCL.framework/OpenCL"]
} else {
    &["libOpenCL.so.1", "libOpenCL.so"]
};

pub fn library() -> Result<&'static Library, DriverError> {
    static LIBRARY: OnceLock<Result<Library, DriverError>> = OnceLock::new();
    let load = || {
        let names = std::env::var(LIBRARY_VARIABLE)
            .map_or_else(|_| NAMES.iter().map(|name| name.to_string()).collect(), |chosen| vec![chosen]);
        // SAFETY: loading runs the library's initializers, which is what this process is for.
        let loaded = names.iter().find_map(|name| unsafe { Library::new(name.as_str()) }.ok());
        // SAFETY: the symbol is only looked for, never called as this type.
        let loaded = loaded.filter(|library| unsafe { library.get::<*const ()>("clGetPlatformIDs") }.is_ok());
        loaded.ok_or_else(|| DriverError::NoLoader(names[0].clone()))
    };
    LIBRARY.get_or_init(load).as_ref().map_err(Clone::clone)
}
