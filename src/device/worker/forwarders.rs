//! The functions that `ocl` takes for the OpenCL library's; see `build.rs`. Each calls the real one.
//!
//! All that `cl-sys` declares are here, called or not, because linkers for Windows refuse a missing
//! function even in dead code. `tests/forwarders.rs` checks that.

#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::c_void;
use std::sync::OnceLock;

use super::loader::library;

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
                let found = library().ok().and_then(|library| unsafe { library.get::<Function>(stringify!($name)) }.ok());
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
    clCreateSubDevices(in_device: P, properties: P, count: u32, out_devices: P, device_count: P) -> i32;
    clRetainDevice(device: P) -> i32;
    clReleaseDevice(device: P) -> i32;
    clSetDefaultDeviceCommandQueue(context: P, device: P, queue: P) -> i32;
    clGetDeviceAndHostTimer(device: P, device_timestamp: P, host_timestamp: P) -> i32;
    clGetHostTimer(device: P, host_timestamp: P) -> i32;
    clCreateContext(properties: P, count: u32, devices: P, notify: P, user: P, error: P) -> P;
    clCreateContextFromType(properties: P, device_type: u64, notify: P, user: P, error: P) -> P;
    clRetainContext(context: P) -> i32;
    clReleaseContext(context: P) -> i32;
    clGetContextInfo(context: P, what: u32, size: usize, value: P, written: P) -> i32;
    clCreateCommandQueue(context: P, device: P, properties: u64, error: P) -> P;
    clCreateCommandQueueWithProperties(context: P, device: P, properties: P, error: P) -> P;
    clRetainCommandQueue(queue: P) -> i32;
    clReleaseCommandQueue(queue: P) -> i32;
    clGetCommandQueueInfo(queue: P, what: u32, size: usize, value: P, written: P) -> i32;
    clCreateBuffer(context: P, flags: u64, size: usize, host: P, error: P) -> P;
    clCreateSubBuffer(parent: P, flags: u64, kind: u32, region: P, error: P) -> P;
    clCreateImage2D(context: P, flags: u64, format: P, width: usize, height: usize, row: usize, host: P, error: P) -> P;
    clCreateImage3D(context: P, flags: u64, format: P, width: usize, height: usize, depth: usize, row: usize, slice: usize, host: P, error: P) -> P;
    clCreateImage(context: P, flags: u64, format: P, description: P, host: P, error: P) -> P;
    clCreatePipe(context: P, flags: u64, packet: u32, packets: u32, properties: P, error: P) -> P;
    clRetainMemObject(memory: P) -> i32;
    clReleaseMemObject(memory: P) -> i32;
    clGetSupportedImageFormats(context: P, flags: u64, image_type: u32, len: u32, formats: P, image_format_count: P) -> i32;
    clGetMemObjectInfo(memory: P, what: u32, size: usize, value: P, written: P) -> i32;
    clGetImageInfo(image: P, what: u32, size: usize, value: P, written: P) -> i32;
    clGetPipeInfo(pipe: P, what: u32, size: usize, value: P, written: P) -> i32;
    clSetMemObjectDestructorCallback(memory: P, notify: P, user: P) -> i32;
    clSVMAlloc(context: P, flags: u64, size: usize, alignment: u32) -> P;
    clSVMFree(context: P, shared: P) -> ();
    clCreateSampler(context: P, normalized: u32, addressing: u32, filter: u32, error: P) -> P;
    clCreateSamplerWithProperties(context: P, properties: P, error: P) -> P;
    clRetainSampler(sampler: P) -> i32;
    clReleaseSampler(sampler: P) -> i32;
    clGetSamplerInfo(sampler: P, what: u32, size: usize, value: P, written: P) -> i32;
    clCreateProgramWithSource(context: P, count: u32, texts: P, lengths: P, error: P) -> P;
    clCreateProgramWithBinary(context: P, count: u32, devices: P, lengths: P, binaries: P, statuses: P, error: P) -> P;
    clCreateProgramWithBuiltInKernels(context: P, count: u32, devices: P, kernel_names: P, error: P) -> P;
    clCreateProgramWithIL(context: P, il: P, length: usize, error: P) -> P;
    clRetainProgram(program: P) -> i32;
    clReleaseProgram(program: P) -> i32;
    clBuildProgram(program: P, count: u32, devices: P, options: P, notify: P, user: P) -> i32;
    clUnloadCompiler() -> i32;
    clCompileProgram(program: P, count: u32, devices: P, options: P, input_header_count: u32, input_headers: P, header_include_names: P, notify: P, user: P) -> i32;
    clLinkProgram(context: P, count: u32, devices: P, options: P, input_program_count: u32, input_programs: P, notify: P, user: P, error: P) -> P;
    clGetProgramInfo(program: P, what: u32, size: usize, value: P, written: P) -> i32;
    clGetProgramBuildInfo(program: P, device: P, what: u32, size: usize, value: P, written: P) -> i32;
    clCreateKernel(program: P, name: P, error: P) -> P;
    clCreateKernelsInProgram(program: P, len: u32, kernels: P, count: P) -> i32;
    clCloneKernel(source_kernel: P, error: P) -> P;
    clRetainKernel(kernel: P) -> i32;
    clReleaseKernel(kernel: P) -> i32;
    clSetKernelArg(kernel: P, index: u32, size: usize, value: P) -> i32;
    clSetKernelArgSVMPointer(kernel: P, index: u32, value: P) -> i32;
    clSetKernelExecInfo(kernel: P, what: u32, size: usize, value: P) -> i32;
    clGetKernelInfo(kernel: P, what: u32, size: usize, value: P, written: P) -> i32;
    clGetKernelArgInfo(kernel: P, index: u32, what: u32, size: usize, value: P, written: P) -> i32;
    clGetKernelWorkGroupInfo(kernel: P, device: P, what: u32, size: usize, value: P, written: P) -> i32;
    clGetKernelSubGroupInfo(kernel: P, device: P, what: u32, input_value_size: usize, input_value: P, size: usize, value: P, written: P) -> i32;
    clWaitForEvents(count: u32, events: P) -> i32;
    clGetEventInfo(event: P, what: u32, size: usize, value: P, written: P) -> i32;
    clCreateUserEvent(context: P, error: P) -> P;
    clRetainEvent(event: P) -> i32;
    clReleaseEvent(event: P) -> i32;
    clSetUserEventStatus(event: P, execution_status: i32) -> i32;
    clSetEventCallback(event: P, command_exec_callback_type: i32, notify: P, user: P) -> i32;
    clGetEventProfilingInfo(event: P, what: u32, size: usize, value: P, written: P) -> i32;
    clFlush(queue: P) -> i32;
    clFinish(queue: P) -> i32;
    clEnqueueReadBuffer(queue: P, buffer: P, block: u32, offset: usize, size: usize, host: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueReadBufferRect(queue: P, buffer: P, block: u32, buffer_origin: P, host_origin: P, region: P, buffer_row: usize, buffer_slice: usize, host_row: usize, host_slice: usize, host: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueWriteBuffer(queue: P, buffer: P, block: u32, offset: usize, size: usize, host: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueWriteBufferRect(queue: P, buffer: P, block: u32, buffer_origin: P, host_origin: P, region: P, buffer_row: usize, buffer_slice: usize, host_row: usize, host_slice: usize, host: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueFillBuffer(queue: P, buffer: P, pattern: P, pattern_size: usize, offset: usize, size: usize, waits: u32, wait: P, event: P) -> i32;
    clEnqueueCopyBuffer(queue: P, from: P, to: P, from_offset: usize, to_offset: usize, size: usize, waits: u32, wait: P, event: P) -> i32;
    clEnqueueCopyBufferRect(queue: P, from_buffer: P, to_buffer: P, from_origin: P, to_origin: P, region: P, from_row: usize, from_slice: usize, to_row: usize, to_slice: usize, waits: u32, wait: P, event: P) -> i32;
    clEnqueueReadImage(queue: P, image: P, block: u32, origin: P, region: P, row: usize, slice: usize, host: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueWriteImage(queue: P, image: P, block: u32, origin: P, region: P, row: usize, slice: usize, host: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueFillImage(queue: P, image: P, fill_color: P, origin: P, region: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueCopyImage(queue: P, from_image: P, to_image: P, from_origin: P, to_origin: P, region: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueCopyImageToBuffer(queue: P, from_image: P, to_buffer: P, from_origin: P, region: P, to_offset: usize, waits: u32, wait: P, event: P) -> i32;
    clEnqueueCopyBufferToImage(queue: P, from_buffer: P, to_image: P, from_offset: usize, to_origin: P, region: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueMapBuffer(queue: P, buffer: P, block: u32, map_flags: u64, offset: usize, size: usize, waits: u32, wait: P, event: P, error: P) -> P;
    clEnqueueMapImage(queue: P, image: P, block: u32, map_flags: u64, origin: P, region: P, row: P, slice: P, waits: u32, wait: P, event: P, error: P) -> P;
    clEnqueueUnmapMemObject(queue: P, memory: P, mapped_ptr: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueMigrateMemObjects(queue: P, mem_object_count: u32, memories: P, flags: u64, waits: u32, wait: P, event: P) -> i32;
    clEnqueueNDRangeKernel(queue: P, kernel: P, dimensions: u32, offset: P, global: P, local: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueTask(queue: P, kernel: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueNativeKernel(queue: P, function: P, args: P, size: usize, mem_object_count: u32, memories: P, places: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueMarker(queue: P, event: P) -> i32;
    clEnqueueMarkerWithWaitList(queue: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueWaitForEvents(queue: P, event_count: u32, event_list: P) -> i32;
    clEnqueueBarrierWithWaitList(queue: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueSVMFree(queue: P, svm_pointer_count: u32, svm_pointers: P, free: P, user: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueSVMMemcpy(queue: P, block: u32, to_ptr: P, from_ptr: P, size: usize, waits: u32, wait: P, event: P) -> i32;
    clEnqueueSVMMemFill(queue: P, shared: P, pattern: P, pattern_size: usize, size: usize, waits: u32, wait: P, event: P) -> i32;
    clEnqueueSVMMap(queue: P, block: u32, flags: u64, shared: P, size: usize, waits: u32, wait: P, event: P) -> i32;
    clEnqueueSVMUnmap(queue: P, shared: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueSVMMigrateMem(queue: P, svm_pointer_count: u32, svm_pointers: P, sizes: P, flags: u64, waits: u32, wait: P, event: P) -> i32;
    clEnqueueBarrier(queue: P) -> i32;
    clGetExtensionFunctionAddress(name: P) -> P;
    clGetExtensionFunctionAddressForPlatform(platform: P, name: P) -> P;
    clCreateFromGLBuffer(context: P, flags: u64, buffer: u32, error: P) -> P;
    clCreateFromGLTexture(context: P, flags: u64, texture_target: u32, level: i32, texture: u32, error: P) -> P;
    clGetGLObjectInfo(memory: P, gl_object_type: P, gl_object_name: P) -> i32;
    clGetGLTextureInfo(memory: P, what: u32, size: usize, value: P, written: P) -> i32;
    clCreateFromGLRenderbuffer(context: P, flags: u64, renderbuffer: u32, error: P) -> P;
    clEnqueueAcquireGLObjects(queue: P, object_count: u32, memories: P, waits: u32, wait: P, event: P) -> i32;
    clEnqueueReleaseGLObjects(queue: P, object_count: u32, memories: P, waits: u32, wait: P, event: P) -> i32;
    clGetGLContextInfoKHR(properties: P, what: u32, size: usize, value: P, written: P) -> i32;
    clCreateFromGLTexture2D(context: P, flags: u64, texture_target: u32, level: i32, texture: u32, error: P) -> P;
    clCreateFromGLTexture3D(context: P, flags: u64, texture_target: u32, level: i32, texture: u32, error: P) -> P;
}
