//! The launch ABI: how compiled kernels and the runtime meet.
//!
//! A kernel takes one plain-data argument block: a [`LaunchHeader`], one [`Slot`] for each of the function's
//! arguments in reflection order, then any inline bytes, each run starting on a 16-byte boundary.
//!
//! A threadgroup is launched flat, as the requested size rounded up to whole SIMD-groups. The kernel works out
//! positions from the flat index and from the group's real size, which is smaller at the edge of the grid.

mod specialization;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

pub use self::specialization::{BindingFacts, Coarsening, GridRoom, KnownBits, KnownInteger, Specialization};
use crate::reflection::{ConstantValues, Function};

/// `docs/package-format.md` says when it rises.
pub const VERSION: u32 = 1;
pub const SIMD_WIDTH: u32 = 32;
pub const MAX_THREADS_PER_THREADGROUP: u32 = 1024;

/// The bytes that a kernel's threadgroup variables take at the start of the launch's dynamic allocation. PTX can
/// declare under 48 KB, so on NVIDIA larger variables all go there.
pub fn variables_in_dynamic_memory(target: &Target, static_threadgroup_memory: u64) -> u64 {
    let is_moved = matches!(target, Target::Nvidia(_)) && static_threadgroup_memory > 47 << 10;
    if is_moved { static_threadgroup_memory.next_multiple_of(16) } else { 0 }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LaunchHeader {
    /// The grid in threads.
    pub grid_size: [u32; 3],
    /// The threadgroup size that was asked for.
    pub group_size: [u32; 3],
    pub group_count: [u32; 3],
    pub grid_origin: [u32; 3],
    /// Added to the hardware's group index, so that a grid too large for one launch can take several.
    pub first_group: [u32; 3],
    /// Added to the format of each log record, so that several kernels can share one log buffer.
    pub first_log_format: u32,
    /// For a validated kernel, the address of its [`Context`](crate::validation::Context); else 0.
    pub status: u64,
    /// Address of the log buffer, or 0.
    pub log: u64,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    /// A buffer's address, or for threadgroup memory the offset into the launch's dynamic allocation.
    pub address: u64,
    pub length: u64,
}

/// How a dispatch stands to its neighbours. A kernel that [starts early](Kernel::starts_early) is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Order {
    /// It need not wait for the one before it.
    pub is_beside: bool,
    pub release: Release,
}

/// When a kernel lets the next one start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Release {
    #[default]
    AfterLoops = 0,
    /// Once all before it have ended.
    AfterWait = 2,
    AtOnce = 4,
}

impl Order {
    pub const IS_BESIDE: u32 = 1;

    /// The kernel's parameter.
    pub fn bits(self) -> u32 {
        u32::from(self.is_beside) * Self::IS_BESIDE + self.release as u32
    }
}

/// A machine to compile for, written `sm_90`, `gfx1100` or `cpu`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Target {
    /// PTX for this compute capability, times ten.
    Nvidia(u32),
    /// A code object for this chip, such as `gfx1100`.
    Amd(String),
    /// The baseline instruction set.
    Cpu,
    /// All that this machine's processor offers. Only the JIT compiles for it.
    #[doc(hidden)]
    HostCpu,
}

/// One entry point, compiled for one target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    /// Reflection with the constants applied: it lists just the arguments that exist, each with its index.
    pub function: Function,
    pub constants: ConstantValues,
    pub target: Target,
    #[serde(default, skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub specialization: Specialization,
    pub symbol: String,
    /// PTX text, an AMD code object, or a shared object for the CPU.
    #[serde(skip)]
    pub code: Vec<u8>,
    pub static_threadgroup_memory: u32,
    pub max_threads_per_threadgroup: u32,
    /// The threads to launch for each SIMD-group: 32, or 64 where each needs a wave of that width to itself.
    #[doc(hidden)]
    pub threads_per_simdgroup: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub coarsening: Coarsening,
    /// It may be started before earlier kernels have ended, and takes an [`Order`] after its argument block.
    #[serde(default, skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub starts_early: bool,
    /// The formats that log records refer to by position.
    #[doc(hidden)]
    pub log_formats: Vec<LogFormat>,
    /// What ends the argument block, in 64 bits each. Only a kernel that is compiled for one launch has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub texture_objects: Vec<crate::texture::TextureObject>,
    /// Only for a kernel that was compiled with validation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub checks: Option<crate::validation::Checks>,
}

/// The constant part of one `os_log` call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogFormat {
    pub level: LogLevel,
    pub subsystem: String,
    pub category: String,
    pub text: String,
}

/// How much a message matters, from the least on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Error,
    Fault,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
