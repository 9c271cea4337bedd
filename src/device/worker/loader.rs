//! Loads the OpenCL library at run time, so that clplay starts without one and can say so.
//!
//! `ocl` calls the functions below as if they were the library's; see `build.rs`.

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

#[allow(non_snake_case, clippy::too_many_arguments)]
mod forwarders {
    use std::ffi::c_void;
    use std::sync::OnceLock;

    /// Any handle, pointer or callback: all are passed alike.
    type P = *mut c_void;

    macro_rules! forward {
        ($($name:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {$(
            #[unsafe(no_mangle)]
            unsafe extern "system" fn $name($($arg: $ty),*) -> $result {
                type Function = unsafe extern "system" fn($($ty),*) -> $result;
                static REAL: OnceLock<Function> = OnceLock::new();
                let real = REAL.get_or_init(|| {
                    // SAFETY: the type has the ABI that the OpenCL headers give this function.
                    let found = super::library().ok().and_then(|library| unsafe { library.get::<Function>(stringify!($name)) }.ok());
                    *found.expect(concat!("the OpenCL library has no ", stringify!($name)))
                });
                // SAFETY: the caller upholds the real function's contract.
                unsafe { real($($arg),*) }
            }
        )*};
    }

    forward! {
        clGetPlatformIDs(len: u32, ids: P, count: P) -> i32;
        clGetPlatformInfo(platform: P, what: u32, size: usize, value: P, written: P) -> i32;
        clGetDeviceIDs(platform: P, kind: u64, len: u32, ids: P, count: P) -> i32;
        clGetDeviceInfo(device: P, what: u32, size: usize, value: P, written: P) -> i32;
        clCreateContext(properties: P, count: u32, devices: P, notify: P, user: P, error: P) -> P;
        clCreateCommandQueue(context: P, device: P, properties: u64, error: P) -> P;
        clCreateCommandQueueWithProperties(context: P, device: P, properties: P, error: P) -> P;
        clCreateBuffer(context: P, flags: u64, size: usize, host: P, error: P) -> P;
        clCreateSubBuffer(parent: P, flags: u64, kind: u32, region: P, error: P) -> P;
        clCreateImage(context: P, flags: u64, format: P, description: P, host: P, error: P) -> P;
        clCreatePipe(context: P, flags: u64, packet: u32, packets: u32, properties: P, error: P) -> P;
        clCreateSampler(context: P, normalized: u32, addressing: u32, filter: u32, error: P) -> P;
        clCreateProgramWithSource(context: P, count: u32, texts: P, lengths: P, error: P) -> P;
        clCreateProgramWithBinary(context: P, count: u32, devices: P, lengths: P, binaries: P, statuses: P, error: P) -> P;
        clBuildProgram(program: P, count: u32, devices: P, options: P, notify: P, user: P) -> i32;
        clGetProgramInfo(program: P, what: u32, size: usize, value: P, written: P) -> i32;
        clGetProgramBuildInfo(program: P, device: P, what: u32, size: usize, value: P, written: P) -> i32;
        clCreateKernel(program: P, name: P, error: P) -> P;
        clGetKernelInfo(kernel: P, what: u32, size: usize, value: P, written: P) -> i32;
        clGetKernelArgInfo(kernel: P, index: u32, what: u32, size: usize, value: P, written: P) -> i32;
        clGetKernelWorkGroupInfo(kernel: P, device: P, what: u32, size: usize, value: P, written: P) -> i32;
        clSetKernelArg(kernel: P, index: u32, size: usize, value: P) -> i32;
        clEnqueueNDRangeKernel(queue: P, kernel: P, dimensions: u32, offset: P, global: P, local: P, waits: u32, wait: P, event: P) -> i32;
        clEnqueueReadBuffer(queue: P, buffer: P, block: u32, offset: usize, size: usize, host: P, waits: u32, wait: P, event: P) -> i32;
        clEnqueueWriteBuffer(queue: P, buffer: P, block: u32, offset: usize, size: usize, host: P, waits: u32, wait: P, event: P) -> i32;
        clEnqueueFillBuffer(queue: P, buffer: P, pattern: P, pattern_size: usize, offset: usize, size: usize, waits: u32, wait: P, event: P) -> i32;
        clEnqueueCopyBuffer(queue: P, from: P, to: P, from_offset: usize, to_offset: usize, size: usize, waits: u32, wait: P, event: P) -> i32;
        clEnqueueReadImage(queue: P, image: P, block: u32, origin: P, region: P, row: usize, slice: usize, host: P, waits: u32, wait: P, event: P) -> i32;
        clEnqueueWriteImage(queue: P, image: P, block: u32, origin: P, region: P, row: usize, slice: usize, host: P, waits: u32, wait: P, event: P) -> i32;
        clGetEventInfo(event: P, what: u32, size: usize, value: P, written: P) -> i32;
        clGetEventProfilingInfo(event: P, what: u32, size: usize, value: P, written: P) -> i32;
        clWaitForEvents(count: u32, events: P) -> i32;
        clFlush(queue: P) -> i32;
        clFinish(queue: P) -> i32;
        clReleaseContext(context: P) -> i32;
        clReleaseCommandQueue(queue: P) -> i32;
        clReleaseMemObject(memory: P) -> i32;
        clReleaseSampler(sampler: P) -> i32;
        clReleaseProgram(program: P) -> i32;
        clReleaseKernel(kernel: P) -> i32;
        clReleaseEvent(event: P) -> i32;
    }
}
