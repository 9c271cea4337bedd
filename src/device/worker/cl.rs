//! How the worker calls OpenCL: errors, questions to the driver, and events.
//!
//! `ocl::core` owns the handles. The calls go through `ocl::ffi`, because `ocl`'s own wrappers panic
//! on error codes that they do not know, and drivers do return those.

use std::ffi::c_void;
use std::ptr::null_mut;

use bytemuck::Pod;
use num_traits::FromPrimitive;
use ocl::core::{Event, Status};
use ocl::ffi;

use crate::device::protocol::{DriverError, Meaning};

pub type Result<T> = std::result::Result<T, DriverError>;

pub fn code_name(code: i32) -> String {
    Status::from_i32(code).map_or_else(|| format!("error {code}"), |status| format!("{status:?}"))
}

pub fn check(function: &str, code: i32) -> Result<()> {
    if code == ffi::CL_SUCCESS {
        return Ok(());
    }
    Err(DriverError::Call {
        function: function.into(),
        code: code_name(code),
        meaning: meaning(function, code),
    })
}

/// Stands for the function where the code is a kernel's own status.
const KERNEL: &str = "the kernel";

fn meaning(function: &str, code: i32) -> Meaning {
    match (function, code) {
        (
            _,
            ffi::CL_IMAGE_FORMAT_MISMATCH
            | ffi::CL_IMAGE_FORMAT_NOT_SUPPORTED
            | ffi::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
        ) => Meaning::UnsupportedImage,
        (
            _,
            ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE | ffi::CL_OUT_OF_HOST_MEMORY | ffi::CL_INVALID_BUFFER_SIZE,
        ) => Meaning::OutOfMemory,
        (_, ffi::CL_OUT_OF_RESOURCES) if function.starts_with("clCreate") => Meaning::OutOfMemory,
        ("clEnqueueNDRangeKernel", _) => Meaning::LaunchRefused,
        // A GPU reports a stray access at whichever call next waits for the kernel.
        ("clWaitForEvents" | "clFinish" | "clEnqueueReadBuffer" | KERNEL, _) => Meaning::KernelFaulted,
        _ => Meaning::Unknown,
    }
}

/// Calls a function that returns an error code. The caller's `unsafe` block vouches for it.
macro_rules! call {
    ($function:ident($($arg:expr),*)) => { $crate::device::worker::cl::check(stringify!($function), ffi::$function($($arg),*)) };
}

/// Calls a function that returns a new handle and takes a place for the error code last.
macro_rules! create {
    ($owner:ty, $function:ident($($arg:expr),*)) => {{
        let mut code = 0;
        let handle = ffi::$function($($arg,)* &mut code);
        $crate::device::worker::cl::check(stringify!($function), code).map(|()| <$owner>::from_raw_create_ptr(handle))
    }};
}
pub(super) use {call, create};

/// Runs a `clGet…Info` call twice, for the size and then for the values.
pub fn query<T: Pod>(get: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<Vec<T>> {
    let mut size = 0;
    get(0, null_mut(), &mut size)?;
    let mut values = vec![T::zeroed(); size.div_ceil(size_of::<T>())];
    if size > 0 {
        get(size, values.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(values)
}

/// Asks for a list of values: `info!(clGetDeviceInfo(device, CL_DEVICE_NAME))`.
macro_rules! info {
    ($function:ident($($arg:expr),*)) => {
        $crate::device::worker::cl::query(|size, value, written| {
            // SAFETY: the handles are alive, and `query` passes room for `size` bytes.
            unsafe { $crate::device::worker::cl::call!($function($($arg,)* size, value, written)) }
        })
    };
}
pub(super) use info;

pub fn text(bytes: Result<Vec<u8>>) -> String {
    let bytes = bytes.unwrap_or_default();
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned()
}

/// The first value, or zero if the driver does not know the question.
pub fn first<T: Pod>(values: Result<Vec<T>>) -> T {
    values.ok().and_then(|values| values.first().copied()).unwrap_or_else(T::zeroed)
}

fn handle(event: &Event) -> ffi::cl_event {
    // SAFETY: the handle is only copied, for a call made while `event` lives.
    unsafe { *event.as_ptr_ref() }
}

pub fn wait(event: &Event) -> Result<()> {
    // SAFETY: the list holds one live event.
    unsafe { call!(clWaitForEvents(1, &handle(event))) }?;
    check(KERNEL, status(event).min(0))
}

fn status(event: &Event) -> i32 {
    first(info!(clGetEventInfo(handle(event), ffi::CL_EVENT_COMMAND_EXECUTION_STATUS)))
}

pub fn has_started(event: &Event) -> bool {
    status(event) <= ffi::CL_RUNNING
}

pub fn is_kernel(event: &Event) -> bool {
    let kind: u32 = first(info!(clGetEventInfo(handle(event), ffi::CL_EVENT_COMMAND_TYPE)));
    kind == ffi::CL_COMMAND_NDRANGE_KERNEL
}

/// One of the `CL_PROFILING_COMMAND_*` times.
pub fn timestamp(event: &Event, which: u32) -> Result<u64> {
    let mut ns = 0u64;
    // SAFETY: the event is alive, and `ns` has the size given.
    unsafe {
        call!(clGetEventProfilingInfo(
            handle(event),
            which,
            size_of::<u64>(),
            (&raw mut ns).cast(),
            null_mut()
        ))
    }
    .map(|()| ns)
}
