//! NVIDIA GPUs, through the CUDA driver, which is loaded when first needed.
#![expect(unsafe_op_in_unsafe_fn, reason = "each unsafe method is one call, under the trait's contract")]

mod texture_units;

use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;
use std::sync::{Arc, OnceLock};

use cudarc::driver::sys::{self, CUdevice_attribute as DeviceAttribute, CUjit_option as JitOption};
use cudarc::driver::{CudaContext, DriverError, result};
use msl_package::abi::Kernel;

use super::{CALL_STACK_SIZE, Driver, Handle, Launch, Outcome, cannot};
use crate::backend::texture_units::TextureUnits;
use crate::backend::{Backend, Placement, Properties, Rows, THREADGROUP_SLACK};
use crate::{Error, Result, Target};

fn words(error: DriverError) -> String {
    format!("{} ({:?})", error.error_string().unwrap_or(c"unknown error").to_string_lossy(), error.0)
}

fn check(status: sys::CUresult) -> Outcome {
    status.result().map_err(words)
}

/// At least one, or why there is none.
pub fn device_count() -> Result<u32> {
    static HAS_DRIVER: OnceLock<bool> = OnceLock::new();
    // SAFETY: loading the driver runs only its own initialisers.
    if !*HAS_DRIVER.get_or_init(|| unsafe { sys::is_culib_present() }) {
        return Err(Error::Device("no NVIDIA driver (libcuda.so.1) was found".into()));
    }
    match CudaContext::device_count().map_err(words).map_err(cannot::<Cuda>("start"))? {
        0 => Err(Error::Device("this machine has no NVIDIA GPU".into())),
        count => Ok(count as u32),
    }
}

pub fn open(ordinal: u32) -> Result<Box<dyn Backend>> {
    super::open(ordinal, device_count()?, "NVIDIA", |ordinal| Cuda::new(ordinal).map_err(words))
}

struct Cuda {
    properties: Properties,
    texture_units: texture_units::Units,
    context: Arc<CudaContext>,
}

impl Cuda {
    fn new(ordinal: u32) -> Result<Self, DriverError> {
        let context = CudaContext::new(ordinal as usize)?;
        let (major, minor) = context.compute_capability()?;
        let shared = context.attribute(DeviceAttribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let properties = Properties {
            name: context.name()?,
            target: Target::Nvidia((major * 10 + minor) as u32),
            max_threadgroup_memory: shared as usize - THREADGROUP_SLACK,
            max_groups_per_launch: [i32::MAX as u32, 65535, 65535],
        };
        Ok(Self { properties, texture_units: texture_units::Units::new(&context)?, context })
    }
}

impl Driver for Cuda {
    const NAME: &str = "CUDA";

    type Module = Module;

    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn suitability(&self, target: &Target) -> Option<u32> {
        match (target, &self.properties.target) {
            (Target::Nvidia(built), Target::Nvidia(own)) if built <= own => Some(*built),
            _ => None,
        }
    }

    fn texture_units(&self) -> Option<&dyn TextureUnits> {
        Some(&self.texture_units)
    }

    fn bind(&self) -> Outcome {
        self.context.bind_to_thread().map_err(words)
    }

    fn load(&self, kernel: &Kernel) -> Outcome<Module> {
        let mut parts = kernel.code.splitn(2, |&byte| byte == 0);
        let (ptx, cubin) = (parts.next().unwrap_or_default(), parts.next());
        // Only recursion leaves functions beside the entry. The driver's usual stack holds just a few of their frames.
        let stack = sys::CUlimit::CU_LIMIT_STACK_SIZE;
        if ptx.windows(5).any(|text| text == b".func")
            && result::ctx::get_limit(stack).map_err(words)? < CALL_STACK_SIZE
        {
            result::ctx::set_limit(stack, CALL_STACK_SIZE).map_err(words)?;
        }
        let shared_memory = self.properties.max_threadgroup_memory + THREADGROUP_SLACK;
        let load = |code| Module::load(&self.context, code, &kernel.symbol, shared_memory);
        // A cubin suits only cards of one generation, and drivers that are new enough.
        cubin.and_then(|cubin| load(cubin).ok()).map_or_else(|| load(ptx), Ok)
    }

    fn allocate(&self, size: usize, placement: Placement) -> Outcome<u64> {
        let mut address = 0u64;
        // SAFETY: both calls write one 64-bit address. With unified addressing, the GPU sees host memory at the same.
        check(unsafe {
            match placement {
                Placement::Device => sys::cuMemAlloc_v2(&mut address, size),
                Placement::Host => sys::cuMemHostAlloc((&raw mut address).cast(), size, sys::CU_MEMHOSTALLOC_DEVICEMAP),
            }
        })?;
        Ok(address)
    }

    unsafe fn free(&self, address: u64, placement: Placement) -> Outcome {
        check(match placement {
            Placement::Device => sys::cuMemFree_v2(address),
            Placement::Host => sys::cuMemFreeHost(address as *mut c_void),
        })
    }

    fn new_stream(&self) -> Outcome<Handle> {
        result::stream::create(result::stream::StreamKind::NonBlocking)
            .map(|stream| Handle(stream.cast()))
            .map_err(words)
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Outcome {
        check(sys::cuStreamDestroy_v2(stream.0.cast()))
    }

    unsafe fn wait_for_stream(&self, stream: Handle) -> Outcome {
        check(sys::cuStreamSynchronize(stream.0.cast()))
    }

    unsafe fn copy(&self, stream: Handle, to: u64, from: u64, size: usize) -> Outcome {
        check(sys::cuMemcpyAsync(to, from, size, stream.0.cast()))
    }

    /// The driver may refuse strides that it did not choose, and then starts nothing.
    unsafe fn try_to_copy_rows(&self, stream: Handle, rows: Rows) -> bool {
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            srcHost: null_mut(),
            srcDevice: rows.from,
            srcArray: null_mut(),
            srcPitch: rows.from_stride,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            dstHost: null_mut(),
            dstDevice: rows.to,
            dstArray: null_mut(),
            dstPitch: rows.to_stride,
            WidthInBytes: rows.size,
            Height: rows.count,
        };
        check(sys::cuMemcpy2DAsync_v2(&copy, stream.0.cast())).is_ok()
    }

    unsafe fn fill(&self, stream: Handle, to: u64, size: usize, value: u8) -> Outcome {
        check(sys::cuMemsetD8Async(to, value, size, stream.0.cast()))
    }

    unsafe fn launch(&self, stream: Handle, module: &Module, launch: &Launch) -> Outcome {
        let Launch { groups: [x, y, z], threads, .. } = *launch;
        // The code's own padding comes out of the slack.
        let memory = launch.dynamic_memory.min(module.max_dynamic_memory) as u32;
        // The driver copies as many parameters as the kernel has, before it returns.
        let mut order = launch.order.unwrap_or_default().bits();
        let mut parameters = [launch.block.as_ptr().cast_mut().cast::<c_void>(), (&raw mut order).cast()];
        let mut early_start = sys::CUlaunchAttribute {
            id: sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
            pad: [0; 4],
            value: sys::CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
        };
        let configuration = sys::CUlaunchConfig {
            gridDimX: x,
            gridDimY: y,
            gridDimZ: z,
            blockDimX: threads,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: memory,
            hStream: stream.0.cast(),
            attrs: &mut early_start,
            numAttrs: launch.order.is_some().into(),
        };
        check(sys::cuLaunchKernelEx(&configuration, module.function.0.cast(), parameters.as_mut_ptr(), null_mut()))
    }

    fn new_event(&self) -> Outcome<Handle> {
        result::event::create(sys::CUevent_flags::CU_EVENT_DEFAULT).map(|event| Handle(event.cast())).map_err(words)
    }

    unsafe fn destroy_event(&self, event: Handle) -> Outcome {
        check(sys::cuEventDestroy_v2(event.0.cast()))
    }

    unsafe fn record(&self, stream: Handle, event: Handle) -> Outcome {
        check(sys::cuEventRecord(event.0.cast(), stream.0.cast()))
    }

    unsafe fn wait_for_event(&self, event: Handle) -> Outcome {
        check(sys::cuEventSynchronize(event.0.cast()))
    }

    unsafe fn milliseconds_between(&self, start: Handle, end: Handle) -> Outcome<f32> {
        result::event::elapsed(start.0.cast(), end.0.cast()).map_err(words)
    }
}

struct Module {
    context: Arc<CudaContext>,
    module: Handle,
    function: Handle,
    max_dynamic_memory: usize,
}

impl Module {
    fn load(context: &Arc<CudaContext>, code: &[u8], symbol: &str, shared_memory: usize) -> Outcome<Self> {
        use sys::CUfunction_attribute::*;
        let symbol = CString::new(symbol).unwrap_or_default();
        let image = [code, &[0]].concat();
        let mut log = [0u8; 4096];
        let has_lines = code.windows(5).any(|text| text == b".file");
        let mut options = [
            JitOption::CU_JIT_ERROR_LOG_BUFFER,
            JitOption::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            JitOption::CU_JIT_GENERATE_LINE_INFO,
        ];
        let mut values =
            [log.as_mut_ptr().cast(), (log.len() - 1) as *mut c_void, usize::from(has_lines) as *mut c_void];
        let (mut module, mut function, mut static_size) = (null_mut(), null_mut(), 0);
        // SAFETY: the image ends with a zero, and the options describe `log`, which outlives the call.
        check(unsafe {
            sys::cuModuleLoadDataEx(&mut module, image.as_ptr().cast(), 3, options.as_mut_ptr(), values.as_mut_ptr())
        })
        .map_err(|words| {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            format!("{words}\n{log}").trim_end().to_owned()
        })?;
        let mut loaded = Self {
            context: context.clone(),
            module: Handle(module.cast()),
            function: Handle::NULL,
            max_dynamic_memory: 0,
        };
        // SAFETY: the module is loaded, and each call writes only through the reference that it is given.
        unsafe {
            check(sys::cuModuleGetFunction(&mut function, module, symbol.as_ptr()))?;
            check(sys::cuFuncGetAttribute(&mut static_size, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function))?;
            let dynamic_size = shared_memory as i32 - static_size;
            (loaded.function, loaded.max_dynamic_memory) = (Handle(function.cast()), dynamic_size as usize);
            check(sys::cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic_size))?;
        }
        Ok(loaded)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if self.context.bind_to_thread().is_ok() {
            // SAFETY: work in flight holds its modules, so none of this one's is left.
            unsafe { sys::cuModuleUnload(self.module.0.cast()) };
        }
    }
}
