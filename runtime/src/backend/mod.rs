//! What the runtime needs of a kind of device.
//!
//! Every address that is handed to a back end lies, with its whole size, in live [`Memory`] of that back end, and
//! stays so until the call, or the [`Pending`] work, has finished.

pub mod cpu;
pub mod gpu;
pub mod texture_units;

use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use msl_package::abi::{Kernel, LaunchHeader};

use self::texture_units::TextureUnits;
use crate::pipeline::Variant;
use crate::{Result, Target};

/// Mapped bytes after a threadgroup's memory, for kernels that reach a little past its end.
const THREADGROUP_SLACK: usize = 1024;

pub trait Backend: Send + Sync {
    fn properties(&self) -> &Properties;

    /// The target for code that will run only on this device.
    #[cfg(feature = "jit")]
    fn jit_target(&self) -> Target {
        self.properties().target.clone()
    }

    /// `None` if the device cannot run code for the target; otherwise the higher, the better.
    fn suitability(&self, target: &Target) -> Option<u32>;

    /// Memory that is aligned to at least 256 bytes.
    fn reserve(&self, size: usize, placement: Placement) -> Result<Box<dyn Memory>>;

    // These three have finished when they return, and wait for no stream.
    fn upload(&self, to: u64, bytes: &[u8]) -> Result<()>;
    fn download(&self, from: u64, bytes: &mut [u8]) -> Result<()>;
    fn zero(&self, to: u64, size: usize) -> Result<()>;

    fn load(&self, kernel: &Kernel) -> Result<LoadedCode>;

    fn new_stream(&self) -> Result<Box<dyn Stream>>;

    fn texture_units(&self) -> Option<&dyn TextureUnits> {
        None
    }

    /// Asked after work has failed: whether the device will refuse everything from now on.
    fn is_lost(&self) -> bool {
        false
    }

    /// Starts the commands on another library's stream, and with `wait` sees them to their end.
    ///
    /// # Safety
    /// `stream` is null or a live stream of this device.
    unsafe fn run_on_stream(&self, _stream: *mut c_void, commands: &[Command], _wait: bool) -> Result<()> {
        self.new_stream()?.start(commands)?.finish(commands).map(drop)
    }
}

pub struct Properties {
    pub name: String,
    pub target: Target,
    pub max_threadgroup_memory: usize,
    /// A larger grid takes several launches, which differ in `first_group`.
    pub max_groups_per_launch: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Device,
    /// Host memory that the device sees at the same address.
    Host,
}

/// An allocation, which is freed when dropped.
pub trait Memory: Send + Sync {
    fn address(&self) -> u64;
}

/// Only the back end that loaded it knows its type.
pub type LoadedCode = Box<dyn Any + Send + Sync>;

/// Runs commands in order.
pub trait Stream: Send {
    /// Returns without waiting. After an error, nothing of the commands is still running.
    fn start(&mut self, commands: &[Command]) -> Result<Box<dyn Pending>>;
}

/// Commands that have been started. Those of one stream are finished in order, one at a time.
pub trait Pending: Send {
    /// Sees the commands to their end, and gives their start and end since the stream was made.
    fn finish(self: Box<Self>, commands: &[Command]) -> Result<[Duration; 2]>;
}

pub enum Command {
    Dispatch(Dispatch),
    Upload { to: u64, bytes: Vec<u8> },
    Copy { from: u64, to: u64, size: usize },
    CopyRows(Rows),
    Fill { to: u64, size: usize, value: u8 },
}

/// `count` copies of `size` bytes, at even distances.
#[derive(Clone, Copy)]
pub struct Rows {
    pub from: u64,
    pub to: u64,
    pub size: usize,
    pub count: usize,
    pub from_stride: usize,
    pub to_stride: usize,
}

impl Rows {
    /// The source and the destination of each.
    pub fn each(self) -> impl Iterator<Item = (u64, u64)> {
        let Self { from, to, count, from_stride, to_stride, .. } = self;
        (0..count).map(move |row| (from + (row * from_stride) as u64, to + (row * to_stride) as u64))
    }
}

/// A launch whose grid is not empty.
pub struct Dispatch {
    pub variant: Arc<Variant>,
    /// The argument block.
    pub block: Vec<u8>,
    /// In each threadgroup that is launched.
    pub simdgroups: u32,
    pub dynamic_memory: usize,
    /// It need not wait for the dispatch before it.
    pub is_beside: bool,
}

impl Dispatch {
    pub fn header(&self) -> LaunchHeader {
        bytemuck::pod_read_unaligned(&self.block[..size_of::<LaunchHeader>()])
    }

    /// The threadgroups to launch.
    fn group_count(&self) -> [u32; 3] {
        self.variant.kernel.coarsening.threadgroups(self.header().group_count)
    }

    fn code<T: Any>(&self) -> &T {
        self.variant.code.downcast_ref().expect("a pipeline is dispatched only on its own device")
    }
}
