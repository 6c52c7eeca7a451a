//! The commands of one command buffer, with all that they need to stay alive.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use msl_package::abi::LogFormat;
use msl_package::log;
use parking_lot::Mutex;

use crate::backend::{Command, Placement};
use crate::bindings::Backed;
use crate::buffer::BufferInUse;
use crate::health::Kernels;
use crate::heap::Block;
use crate::launch::set_threadgroup_count;
use crate::pipeline::Variant;
use crate::validation::{Tables, ValidationReport};
use crate::{Buffer, Device, LogMessage, Result, SharedEvent};

const STAGING_SIZE: usize = 64 << 10;
const LOG_WORDS: usize = 1 << 17;
const LOG_SIZE: usize = size_of::<log::Header>() + LOG_WORDS * size_of::<u64>();

pub(crate) struct Recording {
    device: Device,
    /// Never empty. Commands go to the last.
    segments: Vec<Segment>,
    kernels: Kernels,
    /// How many commands have been pushed.
    pushed: usize,
    /// Data of `set_bytes` that travels through device memory, gathered so that it takes few copies.
    staged: Vec<(Block, Vec<u8>)>,
    log: Option<Log>,
    attached: Vec<Box<dyn Any + Send + Sync>>,
}

/// Commands that the device runs with no help from the host.
#[derive(Default)]
pub(crate) struct Segment {
    gate: Option<Gate>,
    pub commands: Vec<Command>,
    buffers: Vec<Buffer>,
    /// The same buffers, from the commit on.
    in_use: Vec<BufferInUse>,
    signal: Option<(SharedEvent, u64)>,
    /// What a deferred step has recorded.
    late: Option<Box<Work>>,
}

/// What the host does before it starts a segment.
pub(crate) enum Gate {
    /// Waits for the event to reach the value.
    Event(SharedEvent, u64),
    /// Waits for earlier commands, and reads the threadgroup count of the first dispatch from this address.
    Indirect(u64),
    /// Waits for earlier commands, and records some to run first. The lock only makes it `Sync`.
    Deferred(Mutex<Step>),
}

type Step = Box<dyn FnOnce(&mut Recording) -> Result<()> + Send>;

struct Log {
    block: Block,
    formats: Vec<LogFormat>,
    /// Each kernel that logs, and where its formats start.
    writers: Vec<(Arc<Variant>, u32)>,
}

/// A recording that has been committed.
pub(crate) struct Work {
    device: Device,
    pub segments: Vec<Segment>,
    pub kernels: Arc<Kernels>,
    log: Option<Log>,
    pub tables: Option<Tables>,
    _staged: Vec<Block>,
    attached: Vec<Box<dyn Any + Send + Sync>>,
}

impl Recording {
    pub fn new(device: Device) -> Self {
        let segments = vec![Segment::default()];
        Self {
            device,
            segments,
            kernels: Kernels::new(),
            pushed: 0,
            staged: Vec::new(),
            log: None,
            attached: Vec::new(),
        }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    fn segment(&mut self) -> &mut Segment {
        self.segments.last_mut().expect("a recording has a segment")
    }

    pub fn push(&mut self, command: Command) {
        if let Command::Dispatch(dispatch) = &command
            && !self.kernels.last().is_some_and(|last| Arc::ptr_eq(last, &dispatch.variant))
        {
            self.kernels.push(dispatch.variant.clone());
        }
        self.segment().commands.push(command);
        self.pushed += 1;
    }

    pub fn pushed(&self) -> usize {
        self.pushed
    }

    /// Lets the latest dispatch run beside the one before it.
    pub fn overlap_latest(&mut self) {
        if let [.., Command::Dispatch(_), Command::Dispatch(latest)] = &mut self.segment().commands[..] {
            latest.is_beside = true;
        }
    }

    pub fn retain(&mut self, buffer: &Buffer) {
        const RECENT: usize = 8;
        let buffers = &mut self.segment().buffers;
        if !buffers.iter().rev().take(RECENT).any(|recent| recent == buffer) {
            buffers.push(buffer.clone());
        }
    }

    pub fn retain_all(&mut self, resource: &(impl Backed + ?Sized)) {
        resource.buffers(&mut |buffer| self.retain(buffer));
    }

    pub fn check_owns(&self, resource: &(impl Backed + ?Sized)) -> Result<()> {
        let mut outcome = Ok(());
        resource.buffers(&mut |buffer| {
            if let error @ Err(_) = buffer.check_device(&self.device) {
                outcome = error;
            }
        });
        outcome
    }

    /// The recording's one value of this type, which is dropped once the work has ended.
    pub fn attached<T: Default + Send + Sync + 'static>(&mut self) -> &mut T {
        if !self.attached.iter().any(|value| value.is::<T>()) {
            self.attached.push(Box::new(T::default()));
        }
        self.attached.iter_mut().find_map(|value| value.downcast_mut()).expect("there is one now")
    }

    /// Has the host call `step` once all earlier commands have run. What it records runs before any later command.
    /// The user's resources that it reaches must be retained after this call, so that the host waits for them.
    pub fn defer(&mut self, step: impl FnOnce(&mut Self) -> Result<()> + Send + 'static) {
        self.segments.push(Segment { gate: Some(Gate::Deferred(Mutex::new(Box::new(step)))), ..Segment::default() });
    }

    pub fn wait_for(&mut self, gate: Gate) {
        if self.segment().gate.is_some() || !self.segment().commands.is_empty() {
            self.segments.push(Segment::default());
        }
        self.segment().gate = Some(gate);
    }

    pub fn signal(&mut self, event: SharedEvent, value: u64) {
        self.segment().signal = Some((event, value));
        self.segments.push(Segment::default());
    }

    /// The device address at which the bytes will be when the commands run.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<u64> {
        let length = bytes.len().max(1).next_multiple_of(16);
        if self.staged.last().is_none_or(|(_, data)| data.len() + length > STAGING_SIZE) {
            self.staged.push((self.device.allocate(STAGING_SIZE.max(length), Placement::Device)?, Vec::new()));
        }
        let (block, data) = self.staged.last_mut().expect("there is a block with room");
        let offset = data.len();
        data.extend(bytes);
        data.resize(offset + length, 0);
        Ok(block.address() + offset as u64)
    }

    /// The launch header's `log` and `first_log_format` for a kernel.
    pub fn log_for(&mut self, variant: &Arc<Variant>) -> Result<(u64, u32)> {
        if variant.kernel.log_formats.is_empty() {
            return Ok((0, 0));
        }
        let log = match &mut self.log {
            Some(log) => log,
            absent => {
                let block = self.device.allocate(LOG_SIZE, Placement::Device)?;
                let bytes = bytemuck::bytes_of(&log::Header { used: 0, capacity: LOG_WORDS as u64 }).into();
                let to = block.address();
                let set_up = [Command::Fill { to, size: LOG_SIZE, value: 0 }, Command::Upload { to, bytes }];
                self.segments[0].commands.splice(..0, set_up);
                absent.insert(Log { block, formats: Vec::new(), writers: Vec::new() })
            }
        };
        if let Some((_, first)) = log.writers.iter().find(|(writer, _)| Arc::ptr_eq(writer, variant)) {
            return Ok((log.block.address(), *first));
        }
        let first = log.formats.len() as u32;
        log.formats.extend_from_slice(&variant.kernel.log_formats);
        log.writers.push((variant.clone(), first));
        Ok((log.block.address(), first))
    }

    /// Whether the commands touch memory that is not another library's.
    pub fn uses_own_memory(&self) -> bool {
        let mut buffers = self.segments.iter().flat_map(|segment| &segment.buffers);
        !self.staged.is_empty() || self.log.is_some() || !buffers.all(Buffer::is_foreign)
    }

    /// Whether the host has to step in between the commands.
    pub fn needs_host(&self) -> bool {
        self.segments.len() > 1 || self.segments[0].gate.is_some()
    }

    pub fn commit(self) -> Result<Work> {
        let Self { device, mut segments, kernels, staged, log, attached, .. } = self;
        let tables = Tables::attach(&device, &mut segments)?;
        let (uploads, blocks): (Vec<_>, _) =
            staged.into_iter().map(|(block, bytes)| (Command::Upload { to: block.address(), bytes }, block)).unzip();
        segments[0].commands.splice(..0, uploads);
        for segment in &mut segments {
            segment.in_use = std::mem::take(&mut segment.buffers).into_iter().map(Buffer::begin_use).collect();
        }
        let kernels = Arc::new(kernels);
        device.note_in_flight(&kernels);
        Ok(Work { device, segments, kernels, log, tables, _staged: blocks, attached })
    }
}

impl Segment {
    /// What it has retained, until the commit.
    pub fn buffers(&self) -> &[Buffer] {
        &self.buffers
    }

    /// Whether it can be started while earlier commands are still running.
    pub fn can_start_early(&self) -> bool {
        match &self.gate {
            None => true,
            Some(Gate::Event(event, value)) => event.signaled_value() >= *value,
            Some(Gate::Indirect(_) | Gate::Deferred(_)) => false,
        }
    }

    /// Called once all earlier commands have run.
    pub fn pass_gate(&mut self, device: &Device) -> Result<()> {
        match self.gate.take() {
            None => {}
            Some(Gate::Event(event, value)) => _ = event.wait_until_signaled_value(value, Duration::MAX),
            Some(Gate::Deferred(step)) => {
                let mut recording = Recording::new(device.clone());
                step.into_inner()(&mut recording)?;
                let work = self.late.insert(Box::new(recording.commit()?));
                let (last, earlier) = work.segments.split_last_mut().expect("a recording has a segment");
                for segment in earlier {
                    segment.pass_gate(device)?;
                    device.run_now(&segment.commands)?;
                }
                last.pass_gate(device)?;
                self.commands.splice(..0, last.commands.drain(..));
            }
            Some(Gate::Indirect(address)) => {
                let mut count = [0u32; 3];
                device.backend().download(address, bytemuck::bytes_of_mut(&mut count))?;
                let mut commands = self.commands.iter_mut().enumerate();
                let first = commands.find_map(|(position, command)| match command {
                    Command::Dispatch(dispatch) => Some((position, dispatch)),
                    _ => None,
                });
                match first.expect("the gate was made for a dispatch") {
                    (position, _) if count.contains(&0) => drop(self.commands.remove(position)),
                    (_, dispatch) => set_threadgroup_count(dispatch, count)?,
                }
            }
        }
        Ok(())
    }

    /// Lets those who wait for its buffers or its event go on.
    pub fn retire(&mut self) {
        self.in_use.clear();
        if let Some(late) = &mut self.late {
            late.segments.iter_mut().for_each(Segment::retire);
            // The next deferred step can then use the same working memory.
            late.attached.clear();
        }
        if let Some((event, value)) = &self.signal {
            event.set_signaled_value(*value);
        }
    }
}

impl Work {
    /// Adds what validated kernels found, once they have run.
    pub fn read_reports(&self, reports: &mut Vec<ValidationReport>) -> Result<()> {
        self.tables.iter().try_for_each(|tables| tables.read(&self.device, reports))?;
        self.segments.iter().filter_map(|segment| segment.late.as_ref()).try_for_each(|late| late.read_reports(reports))
    }

    /// What the kernels logged, once they have run.
    pub fn log_messages(&self) -> Result<Vec<LogMessage>> {
        let mut messages = Vec::new();
        if let Some(log) = &self.log {
            let mut words = vec![0u64; LOG_SIZE / size_of::<u64>()];
            self.device.backend().download(log.block.address(), bytemuck::cast_slice_mut(&mut words))?;
            messages = log::decode(&words, &log.formats);
        }
        for late in self.segments.iter().filter_map(|segment| segment.late.as_ref()) {
            messages.extend(late.log_messages()?);
        }
        Ok(messages)
    }
}
