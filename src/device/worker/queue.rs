//! A device's context and queue: safe forms of the calls that create memory and enqueue commands.

use std::ffi::c_void;
use std::io::Write;
use std::ops::Range;
use std::ptr::{null, null_mut};

use ocl::core::{CommandQueue, Context, Event, Kernel, Mem};
use ocl::ffi;

use super::cl::{Result, call, check, create};
use super::devices::Device;
use crate::device::protocol::{self, ImageFormat, ImageKind, Launch};

pub const LARGEST_PATTERN: usize = 128;
const CL_PRINTF_CALLBACK_ARM: isize = 0x40b0;

/// A context with one in-order queue, which profiles unless the driver refuses to.
pub struct Queue {
    queue: CommandQueue,
    pub context: Context,
    pub device: ffi::cl_device_id,
}

/// An image's sides in pixels, innermost first.
fn region(shape: &[usize]) -> [usize; 3] {
    std::array::from_fn(|side| shape.iter().rev().nth(side).copied().unwrap_or(1))
}

/// Sends what a kernel has printed to standard error, where that of other drivers goes.
unsafe extern "system" fn take_printed(
    text: *const u8,
    length: usize,
    _is_complete: usize,
    _user: *mut c_void,
) {
    if length > 0 {
        // SAFETY: the driver passes `length` bytes, which last until this returns.
        let _ = std::io::stderr().write_all(unsafe { std::slice::from_raw_parts(text, length) });
    }
}

impl Queue {
    pub fn new(&Device { platform, id: device, ref info, .. }: &Device) -> Result<Self> {
        let mut properties = vec![ffi::CL_CONTEXT_PLATFORM as isize, platform as isize];
        if info.prints_through_callback() {
            properties.extend([CL_PRINTF_CALLBACK_ARM, take_printed as *const () as isize]);
        }
        properties.push(0);
        // SAFETY: the ids came from the driver, and the property list ends in zero.
        unsafe {
            let context =
                create!(Context, clCreateContext(properties.as_ptr(), 1, &device, None, null_mut()))?;
            // The newer call makes Oclgrind spin.
            let with = |flags| create!(CommandQueue, clCreateCommandQueue(context.as_ptr(), device, flags));
            let queue = with(ffi::CL_QUEUE_PROFILING_ENABLE).or_else(|_| with(0))?;
            Ok(Self { queue, context, device })
        }
    }

    /// Only for a device that reports device-side enqueue: others exit or hang.
    pub fn default_device_queue(&self) -> Result<CommandQueue> {
        let flags = ffi::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
            | ffi::CL_QUEUE_ON_DEVICE
            | ffi::CL_QUEUE_ON_DEVICE_DEFAULT;
        let properties = [ffi::CL_QUEUE_PROPERTIES.into(), flags, 0];
        // SAFETY: the handles are alive, and the property list ends in zero.
        unsafe {
            create!(
                CommandQueue,
                clCreateCommandQueueWithProperties(self.context.as_ptr(), self.device, properties.as_ptr())
            )
        }
    }

    pub fn buffer(&self, size: usize) -> Result<Mem> {
        // SAFETY: the context is alive and no host pointer is given.
        unsafe {
            create!(Mem, clCreateBuffer(self.context.as_ptr(), ffi::CL_MEM_READ_WRITE, size, null_mut()))
        }
    }

    /// # Safety
    /// `size` bytes at `host` must stay mapped while the buffer is in use.
    pub unsafe fn buffer_over(&self, host: *mut u8, size: usize) -> Result<Mem> {
        // SAFETY: the context is alive, and the caller vouches for the pointer.
        unsafe {
            create!(
                Mem,
                clCreateBuffer(
                    self.context.as_ptr(),
                    ffi::CL_MEM_READ_WRITE | ffi::CL_MEM_USE_HOST_PTR,
                    size,
                    host.cast()
                )
            )
        }
    }

    pub fn sub_buffer(&self, parent: &Mem, origin: usize, size: usize) -> Result<Mem> {
        let region = ffi::cl_buffer_region { origin, size };
        // SAFETY: the parent is alive, and the region lives through the call.
        unsafe {
            create!(
                Mem,
                clCreateSubBuffer(
                    parent.as_ptr(),
                    ffi::CL_MEM_READ_WRITE,
                    ffi::CL_BUFFER_CREATE_TYPE_REGION,
                    (&raw const region).cast()
                )
            )
        }
    }

    pub fn image(&self, kind: ImageKind, format: ImageFormat, shape: &[usize]) -> Result<Mem> {
        let [(_, image_channel_order), (_, image_channel_data_type)] = format.constants();
        let [width, height, depth] = region(shape);
        let (image_type, image_array_size) = match kind {
            ImageKind::Line => (ffi::CL_MEM_OBJECT_IMAGE1D, 0),
            ImageKind::Plane => (ffi::CL_MEM_OBJECT_IMAGE2D, 0),
            ImageKind::Volume => (ffi::CL_MEM_OBJECT_IMAGE3D, 0),
            ImageKind::Lines => (ffi::CL_MEM_OBJECT_IMAGE1D_ARRAY, height),
            ImageKind::Planes => (ffi::CL_MEM_OBJECT_IMAGE2D_ARRAY, depth),
        };
        let format = ffi::cl_image_format { image_channel_order, image_channel_data_type };
        let description = ffi::cl_image_desc {
            image_type,
            image_width: width,
            image_height: height,
            image_depth: depth,
            image_array_size,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        };
        // SAFETY: the context is alive, and both descriptions live through the call.
        unsafe {
            create!(
                Mem,
                clCreateImage(
                    self.context.as_ptr(),
                    ffi::CL_MEM_READ_WRITE,
                    &format,
                    &description,
                    null_mut()
                )
            )
        }
    }

    pub fn pipe(&self, packet_size: usize, packets: usize) -> Result<Mem> {
        let narrow = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        // SAFETY: the context is alive and no properties are given.
        unsafe {
            create!(
                Mem,
                clCreatePipe(
                    self.context.as_ptr(),
                    ffi::CL_MEM_READ_WRITE,
                    narrow(packet_size),
                    narrow(packets),
                    null()
                )
            )
        }
    }

    pub fn sampler(&self, sampler: protocol::Sampler) -> Result<ocl::core::Sampler> {
        let filter = if sampler.linear { ffi::CL_FILTER_LINEAR } else { ffi::CL_FILTER_NEAREST };
        // SAFETY: the context is alive.
        unsafe {
            create!(
                ocl::core::Sampler,
                clCreateSampler(
                    self.context.as_ptr(),
                    sampler.normalized.into(),
                    ffi::CL_ADDRESS_NONE + sampler.addressing as u32,
                    filter
                )
            )
        }
    }

    fn enqueue(
        &self,
        command: impl FnOnce(ffi::cl_command_queue, *mut ffi::cl_event) -> Result<()>,
    ) -> Result<Event> {
        let mut event = null_mut();
        command(self.queue.as_ptr(), &mut event)?;
        // SAFETY: the call succeeded, so it made an event that nothing else owns.
        Ok(unsafe { Event::from_raw_create_ptr(event) })
    }

    pub fn write(&self, buffer: &Mem, offset: usize, bytes: &[u8]) -> Result<Event> {
        // SAFETY: the call blocks, so `bytes` outlives the transfer.
        self.enqueue(|queue, event| unsafe {
            call!(clEnqueueWriteBuffer(
                queue,
                buffer.as_ptr(),
                ffi::CL_TRUE,
                offset,
                bytes.len(),
                bytes.as_ptr().cast(),
                0,
                null(),
                event
            ))
        })
    }

    pub fn read(&self, buffer: &Mem, offset: usize, bytes: &mut [u8]) -> Result<Event> {
        // SAFETY: the call blocks, so `bytes` outlives the transfer.
        self.enqueue(|queue, event| unsafe {
            call!(clEnqueueReadBuffer(
                queue,
                buffer.as_ptr(),
                ffi::CL_TRUE,
                offset,
                bytes.len(),
                bytes.as_mut_ptr().cast(),
                0,
                null(),
                event
            ))
        })
    }

    /// # Safety
    /// `bytes` must have room for every pixel of `shape`.
    pub unsafe fn write_image(&self, image: &Mem, shape: &[usize], bytes: &[u8]) -> Result<Event> {
        // SAFETY: the call blocks, and the caller vouches for the size.
        self.enqueue(|queue, event| unsafe {
            call!(clEnqueueWriteImage(
                queue,
                image.as_ptr(),
                ffi::CL_TRUE,
                [0; 3].as_ptr(),
                region(shape).as_ptr(),
                0,
                0,
                bytes.as_ptr().cast(),
                0,
                null(),
                event
            ))
        })
    }

    /// # Safety
    /// `bytes` must have room for every pixel of `shape`.
    pub unsafe fn read_image(&self, image: &Mem, shape: &[usize], bytes: &mut [u8]) -> Result<Event> {
        // SAFETY: the call blocks, and the caller vouches for the size.
        self.enqueue(|queue, event| unsafe {
            call!(clEnqueueReadImage(
                queue,
                image.as_ptr(),
                ffi::CL_TRUE,
                [0; 3].as_ptr(),
                region(shape).as_ptr(),
                0,
                0,
                bytes.as_mut_ptr().cast(),
                0,
                null(),
                event
            ))
        })
    }

    /// Gives `look` the address at which the host sees this part of a buffer.
    pub fn with_mapped<T>(
        &self,
        buffer: &Mem,
        part: Range<usize>,
        look: impl FnOnce(*mut u8) -> Result<T>,
    ) -> Result<T> {
        let (queue, buffer, mut code) = (self.queue.as_ptr(), buffer.as_ptr(), 0);
        // SAFETY: both handles are alive, and the call blocks.
        let address = unsafe {
            ffi::clEnqueueMapBuffer(
                queue,
                buffer,
                ffi::CL_TRUE,
                ffi::CL_MAP_READ,
                part.start,
                part.len(),
                0,
                null(),
                null_mut(),
                &mut code,
            )
        };
        check("clEnqueueMapBuffer", code)?;
        let seen = look(address.cast());
        // SAFETY: the address is that of the mapping above.
        unsafe { call!(clEnqueueUnmapMemObject(queue, buffer, address, 0, null(), null_mut())) }.and(seen)
    }

    /// The size of the `element` must be a power of two, up to [`LARGEST_PATTERN`].
    pub fn fill(&self, buffer: &Mem, element: &[u8], size: usize) -> Result<Event> {
        // Drivers store a pattern at a time, so a wide one is much faster.
        let pattern = element.repeat(((1 << size.trailing_zeros().min(4)) / element.len()).max(1));
        // SAFETY: the driver copies the pattern before it returns.
        self.enqueue(|queue, event| unsafe {
            call!(clEnqueueFillBuffer(
                queue,
                buffer.as_ptr(),
                pattern.as_ptr().cast(),
                pattern.len(),
                0,
                size,
                0,
                null(),
                event
            ))
        })
    }

    pub fn copy(&self, from: &Mem, to: &Mem, size: usize) -> Result<Event> {
        // SAFETY: both buffers are alive, and the driver checks the size.
        self.enqueue(|queue, event| unsafe {
            call!(clEnqueueCopyBuffer(queue, from.as_ptr(), to.as_ptr(), 0, 0, size, 0, null(), event))
        })
    }

    pub fn launch(&self, kernel: &Kernel, launch: &Launch) -> Result<Event> {
        let optional = |sizes: &Option<Vec<usize>>| {
            sizes
                .as_ref()
                .filter(|sizes| sizes.len() == launch.global.len())
                .map_or(null(), |sizes| sizes.as_ptr())
        };
        // SAFETY: each list has one size per dimension. What the kernel does to this process is the
        // reason that it is a process of its own.
        self.enqueue(|queue, event| unsafe {
            call!(clEnqueueNDRangeKernel(
                queue,
                kernel.as_ptr(),
                launch.global.len() as u32,
                optional(&launch.offset),
                launch.global.as_ptr(),
                optional(&launch.local),
                0,
                null(),
                event
            ))
        })
    }

    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { call!(clFlush(self.queue.as_ptr())) }
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { call!(clFinish(self.queue.as_ptr())) }
    }
}
