//! Builds a program and reads its kernels' signatures.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::rc::Rc;
use std::time::Instant;

use ocl::core::Kernel;
use ocl::ffi;

use super::cl::{Result, call, code_name, create, first, info, text};
use super::header::Header;
use super::names::Names;
use super::queue::Queue;
use crate::device::cache::ProgramFolder;
use crate::device::protocol::{Binary, Built, DeviceInfo, DriverError, KernelInfo, ParamInfo, Source, Space};

pub struct Program {
    kernels: HashMap<String, Rc<Kernel>>,
    program: Rc<ocl::core::Program>,
    /// Only PoCL has one.
    pub folder: Option<Rc<ProgramFolder>>,
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| DriverError::System(error.to_string()))
}

/// The program, and the status of its build.
fn build(queue: &Queue, text: &str, options: &str) -> Result<(ocl::core::Program, ffi::cl_int)> {
    let (text, options) = (c_string(text)?, c_string(options)?);
    // SAFETY: the handles are alive, and both strings end in zero and outlive the calls.
    unsafe {
        let program = create!(
            ocl::core::Program,
            clCreateProgramWithSource(queue.context.as_ptr(), 1, &text.as_ptr(), null())
        )?;
        let status =
            ffi::clBuildProgram(program.as_ptr(), 1, &queue.device, options.as_ptr(), None, null_mut());
        Ok((program, status))
    }
}

impl Program {
    fn new(program: ocl::core::Program) -> Self {
        Self { kernels: HashMap::new(), program: Rc::new(program), folder: None }
    }

    pub fn in_folder(self, folder: Option<Rc<ProgramFolder>>) -> Self {
        Self { folder, ..self }
    }

    /// The program is `None` if the compiler refused the source.
    pub fn compile(
        queue: &Queue,
        device: &DeviceInfo,
        source: &Source,
        header: Option<&Header>,
    ) -> Result<(Option<Self>, Built)> {
        let started = Instant::now();
        // The folder of a file from standard input or from git need not exist.
        let _ = std::env::set_current_dir(&source.folder);
        let shortened = header.and_then(|header| header.shortened_for(source));
        let (program, status) =
            match shortened.map(|(text, options)| build(queue, &text, &options)).transpose()? {
                Some(built @ (_, ffi::CL_SUCCESS)) => built,
                // Errors come from the whole header, in which the compiler looks for what a typo may mean.
                _ => build(queue, &source.text, &source.options)?,
            };
        let log =
            text(info!(clGetProgramBuildInfo(program.as_ptr(), queue.device, ffi::CL_PROGRAM_BUILD_LOG)));
        let mut built = Built { log, ..Built::default() };
        let mut program = Self::new(program);
        let names = device.builtin_prefix().map(|prefix| Names::new(prefix, source));
        if status != ffi::CL_SUCCESS {
            built.failure = Some(code_name(status));
        } else if let Err(name) = program.create_kernels(queue, names.as_ref(), &mut built.kernels) {
            // Some runtimes find a missing function only now.
            built.log += &format!(
                "\nerror: the driver cannot create `{name}`, which may call a function that it lacks"
            );
            built.failure = Some(code_name(ffi::CL_BUILD_PROGRAM_FAILURE));
        }
        if let Some(names) = names {
            built.log = names.restore_text(&built.log);
        }
        built.ns = started.elapsed().as_nanos() as u64;
        Ok((built.failure.is_none().then_some(program), built))
    }

    /// `None` if the driver refuses the binary, or lacks one of the `kernels` that it had.
    pub fn from_binary(
        queue: &Queue,
        source: &Source,
        binary: &[u8],
        kernels: &[KernelInfo],
    ) -> Option<Self> {
        let (context, options) = (queue.context.as_ptr(), c_string(&source.options).ok()?);
        // SAFETY: the handles are alive, the binary has the length given, and the options end in zero.
        let mut program = unsafe {
            let program = create!(
                ocl::core::Program,
                clCreateProgramWithBinary(
                    context,
                    1,
                    &queue.device,
                    &binary.len(),
                    &binary.as_ptr(),
                    null_mut()
                )
            )
            .ok()?;
            call!(clBuildProgram(program.as_ptr(), 1, &queue.device, options.as_ptr(), None, null_mut()))
                .ok()?;
            Self::new(program)
        };
        for KernelInfo { name, .. } in kernels {
            program.kernels.insert(name.clone(), Rc::new(program.create_kernel(name).ok()?));
        }
        Some(program)
    }

    fn create_kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string(name)?;
        // SAFETY: the program is built, and the name ends in zero and outlives the call.
        unsafe { create!(Kernel, clCreateKernel(self.program.as_ptr(), name.as_ptr())) }
    }

    /// Fails with the name of the first kernel that cannot be created.
    fn create_kernels(
        &mut self,
        queue: &Queue,
        names: Option<&Names>,
        described: &mut Vec<KernelInfo>,
    ) -> std::result::Result<(), String> {
        let reported = text(info!(clGetProgramInfo(self.program.as_ptr(), ffi::CL_PROGRAM_KERNEL_NAMES)));
        for name in reported.split(';').filter(|name| !name.is_empty()) {
            let kernel = self.create_kernel(name).map_err(|_| name)?;
            let mut info = describe(queue, &kernel, name);
            if let Some(names) = names {
                names.restore_kernel(&mut info);
            }
            self.kernels.insert(info.name.clone(), Rc::new(kernel));
            described.push(info);
        }
        Ok(())
    }

    /// The kernels whose names end in `suffix`, under their names without it.
    pub fn part(&self, suffix: &str) -> Self {
        let own = self
            .kernels
            .iter()
            .filter_map(|(name, kernel)| Some((name.strip_suffix(suffix)?.to_owned(), kernel.clone())));
        Self { kernels: own.collect(), program: self.program.clone(), folder: self.folder.clone() }
    }

    pub fn kernel(&self, name: &str) -> Result<&Kernel> {
        self.kernels
            .get(name)
            .map(Rc::as_ref)
            .ok_or_else(|| DriverError::System(format!("the program has no kernel `{name}`")))
    }

    /// With the code of the launches that other workers have made.
    pub fn generated_code(&self) -> Result<Binary> {
        self.folder.iter().for_each(|folder| folder.restore_libraries());
        Ok(Binary { bytes: self.binary()?, folder: self.folder.as_ref().map(|folder| folder.path.clone()) })
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        let mut binary =
            vec![0u8; first(info!(clGetProgramInfo(self.program.as_ptr(), ffi::CL_PROGRAM_BINARY_SIZES)))];
        let mut destination = binary.as_mut_ptr();
        // SAFETY: the program has one device, and its binary has the size just allocated.
        unsafe {
            call!(clGetProgramInfo(
                self.program.as_ptr(),
                ffi::CL_PROGRAM_BINARIES,
                size_of::<*mut u8>(),
                (&raw mut destination).cast(),
                null_mut()
            ))
        }?;
        Ok(binary)
    }
}

pub fn set_bytes(kernel: &Kernel, index: usize, bytes: &[u8]) -> Result<()> {
    // SAFETY: the driver copies the bytes before it returns.
    unsafe { call!(clSetKernelArg(kernel.as_ptr(), index as u32, bytes.len(), bytes.as_ptr().cast())) }
}

pub fn set_handle(kernel: &Kernel, index: usize, handle: *mut c_void) -> Result<()> {
    // SAFETY: the driver copies the handle before it returns.
    unsafe {
        call!(clSetKernelArg(kernel.as_ptr(), index as u32, size_of_val(&handle), (&raw const handle).cast()))
    }
}

pub fn set_local(kernel: &Kernel, index: usize, size: usize) -> Result<()> {
    // SAFETY: local memory is given by its size and no value.
    unsafe { call!(clSetKernelArg(kernel.as_ptr(), index as u32, size, null())) }
}

fn describe(queue: &Queue, kernel: &Kernel, name: &str) -> KernelInfo {
    let kernel = kernel.as_ptr();
    let sizes =
        |what: u32| -> Result<Vec<usize>> { info!(clGetKernelWorkGroupInfo(kernel, queue.device, what)) };
    let amount = |what: u32| first::<u64>(info!(clGetKernelWorkGroupInfo(kernel, queue.device, what)));
    let param = |index: u32| {
        let word = |what: u32| text(info!(clGetKernelArgInfo(kernel, index, what)));
        let flags = |what: u32| first::<u64>(info!(clGetKernelArgInfo(kernel, index, what)));
        let qualifiers = flags(ffi::CL_KERNEL_ARG_TYPE_QUALIFIER);
        let type_name = word(ffi::CL_KERNEL_ARG_TYPE_NAME);
        let is_read_only = match type_name.contains("image") && !type_name.contains('*') {
            true => {
                flags(ffi::CL_KERNEL_ARG_ACCESS_QUALIFIER) == u64::from(ffi::CL_KERNEL_ARG_ACCESS_READ_ONLY)
            }
            false => qualifiers & ffi::CL_KERNEL_ARG_TYPE_CONST != 0,
        };
        let space = match flags(ffi::CL_KERNEL_ARG_ADDRESS_QUALIFIER) as u32 {
            ffi::CL_KERNEL_ARG_ADDRESS_GLOBAL => Space::Global,
            ffi::CL_KERNEL_ARG_ADDRESS_CONSTANT => Space::Constant,
            ffi::CL_KERNEL_ARG_ADDRESS_LOCAL => Space::Local,
            _ => Space::Private,
        };
        ParamInfo {
            name: word(ffi::CL_KERNEL_ARG_NAME),
            type_name,
            space,
            is_read_only: is_read_only || space == Space::Constant,
            is_pipe: qualifiers & ffi::CL_KERNEL_ARG_TYPE_PIPE != 0,
        }
    };
    let required = sizes(ffi::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
        .ok()
        .and_then(|sides| <[usize; 3]>::try_from(sides).ok());
    KernelInfo {
        name: name.to_owned(),
        driver_name: None,
        params: (0..first::<u32>(info!(clGetKernelInfo(kernel, ffi::CL_KERNEL_NUM_ARGS))))
            .map(param)
            .collect(),
        required_group: required.filter(|sides| sides[0] > 0),
        max_group: first(sizes(ffi::CL_KERNEL_WORK_GROUP_SIZE)),
        local_memory: amount(ffi::CL_KERNEL_LOCAL_MEM_SIZE),
        private_memory: amount(ffi::CL_KERNEL_PRIVATE_MEM_SIZE),
    }
}
