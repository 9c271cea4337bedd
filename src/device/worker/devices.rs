//! Finds the runtime's devices and asks what they can do.

use std::ptr::null_mut;

use ocl::ffi;

use super::cl::{Result, first, info, text};
use super::loader;
use crate::device::protocol::{DeviceInfo, DeviceKind, DriverError, Feature, Obstacle};

/// From OpenCL 3.0, which `ocl` predates. Each entry is a version and a name of 64 bytes.
const CL_DEVICE_OPENCL_C_ALL_VERSIONS: u32 = 0x1066;
const CL_DEVICE_OPENCL_C_FEATURES: u32 = 0x106f;
const NAME_VERSION_SIZE: usize = 68;
/// Also from OpenCL 3.0.
const CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: u32 = 0x1065;

#[derive(Clone)]
pub struct Device {
    pub platform: ffi::cl_platform_id,
    pub id: ffi::cl_device_id,
    pub info: DeviceInfo,
    /// Bytes that the origin of a sub-buffer must be a multiple of.
    pub alignment: usize,
}

/// Runs a `clGet…IDs` call twice. An error means that there are none.
fn ids(get: impl Fn(u32, *mut *mut std::ffi::c_void, *mut u32) -> i32) -> Vec<*mut std::ffi::c_void> {
    let mut count = 0;
    get(0, null_mut(), &mut count);
    let mut ids = vec![null_mut(); count as usize];
    if count > 0 && get(count, ids.as_mut_ptr(), null_mut()) == ffi::CL_SUCCESS { ids } else { Vec::new() }
}

pub fn list() -> Result<Vec<Device>> {
    loader::library()?;
    // SAFETY: `ids` passes room for `len` handles.
    let platforms = ids(|len, ids, count| unsafe { ffi::clGetPlatformIDs(len, ids, count) });
    let name = |platform| text(info!(clGetPlatformInfo(platform, ffi::CL_PLATFORM_NAME)));
    let mut devices = Vec::new();
    for (platform_index, &platform) in platforms.iter().enumerate() {
        // SAFETY: the platform came from the driver, and `ids` passes room for `len` handles.
        for id in ids(|len, ids, count| unsafe {
            ffi::clGetDeviceIDs(platform, ffi::CL_DEVICE_TYPE_ALL, len, ids, count)
        }) {
            let bits: u32 = first(info!(clGetDeviceInfo(id, ffi::CL_DEVICE_MEM_BASE_ADDR_ALIGN)));
            let info = DeviceInfo { platform: name(platform), platform_index, ..describe(id) };
            devices.push(Device { platform, id, info, alignment: (bits as usize / 8).max(1) });
        }
    }
    match (platforms.len(), devices.len()) {
        (0, _) => Err(DriverError::NoPlatform),
        (_, 0) => Err(DriverError::NoDevice(platforms.into_iter().map(name).collect())),
        _ => Ok(devices),
    }
}

fn describe(id: ffi::cl_device_id) -> DeviceInfo {
    let bytes = |what: u32| -> Result<Vec<u8>> { info!(clGetDeviceInfo(id, what)) };
    let small = |what: u32| first::<u32>(info!(clGetDeviceInfo(id, what))) as usize;
    let size = |what: u32| first::<usize>(info!(clGetDeviceInfo(id, what)));
    let large = |what: u32| first::<u64>(info!(clGetDeviceInfo(id, what)));
    let version = text(bytes(ffi::CL_DEVICE_VERSION));
    let entries = |what: u32| {
        if version_number(&version) >= 300 { bytes(what).unwrap_or_default() } else { Vec::new() }
    };

    let mut macros: Vec<String> =
        text(bytes(ffi::CL_DEVICE_EXTENSIONS)).split_whitespace().map(str::to_owned).collect();
    macros.extend(
        entries(CL_DEVICE_OPENCL_C_FEATURES)
            .chunks_exact(NAME_VERSION_SIZE)
            .map(|entry| text(Ok(entry[4..].to_vec()))),
    );
    macros
        .extend((small(ffi::CL_DEVICE_IMAGE_SUPPORT) != 0).then(|| Feature::Images.macro_name().to_owned()));
    // The old version string stops at 1.2 on a device that has 3.0 without all of 2.0.
    let major = |entry: &[u8]| bytemuck::pod_read_unaligned::<u32>(&entry[..4]) >> 22;
    let newest = entries(CL_DEVICE_OPENCL_C_ALL_VERSIONS)
        .chunks_exact(NAME_VERSION_SIZE)
        .map(major)
        .max()
        .unwrap_or(0);
    let denies = |what: u32| bytes(what).is_ok_and(|answer| answer == ffi::CL_FALSE.to_ne_bytes());
    let obstacles = [
        (denies(ffi::CL_DEVICE_AVAILABLE), Obstacle::Unavailable),
        (denies(ffi::CL_DEVICE_COMPILER_AVAILABLE), Obstacle::NoCompiler),
        (version_number(&version) < 120, Obstacle::TooOld),
    ];
    DeviceInfo {
        obstacle: obstacles.into_iter().find_map(|(is_there, obstacle)| is_there.then_some(obstacle)),
        name: text(bytes(ffi::CL_DEVICE_NAME)),
        vendor: text(bytes(ffi::CL_DEVICE_VENDOR)),
        driver: text(bytes(ffi::CL_DRIVER_VERSION)),
        kind: match large(ffi::CL_DEVICE_TYPE) & (ffi::CL_DEVICE_TYPE_CPU | ffi::CL_DEVICE_TYPE_GPU) {
            ffi::CL_DEVICE_TYPE_CPU => DeviceKind::Cpu,
            ffi::CL_DEVICE_TYPE_GPU => DeviceKind::Gpu,
            _ => DeviceKind::Other,
        },
        language: version_number(&text(bytes(ffi::CL_DEVICE_OPENCL_C_VERSION))).max(newest * 100).min(300),
        compute_units: small(ffi::CL_DEVICE_MAX_COMPUTE_UNITS),
        clock_mhz: small(ffi::CL_DEVICE_MAX_CLOCK_FREQUENCY),
        global_memory: large(ffi::CL_DEVICE_GLOBAL_MEM_SIZE),
        max_allocation: large(ffi::CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        local_memory: large(ffi::CL_DEVICE_LOCAL_MEM_SIZE),
        constant_memory: large(ffi::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
        cache: large(ffi::CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
        max_group: size(ffi::CL_DEVICE_MAX_WORK_GROUP_SIZE),
        max_group_sides: info!(clGetDeviceInfo(id, ffi::CL_DEVICE_MAX_WORK_ITEM_SIZES)).unwrap_or_default(),
        max_image: [
            ffi::CL_DEVICE_IMAGE2D_MAX_WIDTH,
            ffi::CL_DEVICE_IMAGE2D_MAX_HEIGHT,
            ffi::CL_DEVICE_IMAGE3D_MAX_WIDTH,
            ffi::CL_DEVICE_IMAGE3D_MAX_HEIGHT,
            ffi::CL_DEVICE_IMAGE3D_MAX_DEPTH,
        ]
        .map(size),
        has_non_uniform_groups: version_number(&version) >= 300
            && small(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0,
        macros,
        version,
        ..DeviceInfo::default()
    }
}

/// 120 for `OpenCL C 1.2 PoCL`.
fn version_number(text: &str) -> u32 {
    text.split_whitespace()
        .find_map(|word| word.parse::<f32>().ok())
        .map_or(100, |version| (version * 100.0).round() as u32)
}
