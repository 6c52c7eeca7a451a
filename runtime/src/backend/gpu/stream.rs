//! Starting commands on a GPU's stream, and timing them.

use std::mem::offset_of;
use std::sync::Arc;
use std::time::Duration;

use msl_package::abi::{self, LaunchHeader, Order, Release};
use parking_lot::Mutex;

use super::{Driver, Handle, Launch, Outcome, attempt, cannot};
use crate::Result;
use crate::backend::{Command, Dispatch, Pending, Stream, THREADGROUP_SLACK};

/// So few threadgroups need not be spread over the device, and do not keep others from being.
const FEW_GROUPS: u32 = 32;

/// A kernel that starts early is placed wherever there is room, which on a busy device may be a few multiprocessors.
fn order(dispatch: &Dispatch, next: Option<&Command>) -> Order {
    let is_few = |dispatch: &Dispatch| dispatch.group_count().into_iter().fold(1, u32::saturating_mul) <= FEW_GROUPS;
    let release = match next {
        Some(Command::Dispatch(next)) if next.is_beside && dispatch.is_beside => Release::AtOnce,
        Some(Command::Dispatch(next)) if next.is_beside => Release::AfterWait,
        Some(Command::Dispatch(next)) if is_few(next) => Release::AtOnce,
        _ if is_few(dispatch) => Release::AfterWait,
        _ => Release::AfterLoops,
    };
    Order { is_beside: dispatch.is_beside, release }
}

/// A stream, ours or another library's, of the thread's device.
pub(super) struct RawStream<'a, D> {
    driver: &'a D,
    handle: Handle,
}

impl<'a, D: Driver> RawStream<'a, D> {
    /// # Safety
    /// The handle is null, or stays a live stream of the driver's device.
    pub unsafe fn new(driver: &'a D, handle: Handle) -> Self {
        Self { driver, handle }
    }

    pub fn wait(&self) -> Outcome {
        // SAFETY: the stream is live.
        unsafe { self.driver.wait_for_stream(self.handle) }
    }

    /// After an error, nothing of the commands is still running.
    pub fn start(&self, commands: &[Command]) -> Outcome {
        let mut pairs = commands.iter().zip((1..).map(|position| commands.get(position)));
        pairs.try_for_each(|(command, next)| self.enqueue(command, next)).inspect_err(|_| _ = self.wait())
    }

    fn enqueue(&self, command: &Command, next: Option<&Command>) -> Outcome {
        let Self { driver, handle } = *self;
        // SAFETY: the addresses and the bytes stay alive until the work has finished.
        unsafe {
            match *command {
                Command::Dispatch(ref dispatch) => self.dispatch(dispatch, order(dispatch, next)),
                Command::Upload { to, ref bytes } => driver.copy(handle, to, bytes.as_ptr() as u64, bytes.len()),
                Command::Copy { from, to, size } => driver.copy(handle, to, from, size),
                Command::CopyRows(rows) if driver.try_to_copy_rows(handle, rows) => Ok(()),
                Command::CopyRows(rows) => {
                    rows.each().try_for_each(|(from, to)| driver.copy(handle, to, from, rows.size))
                }
                Command::Fill { to, size, value } => driver.fill(handle, to, size, value),
            }
        }
    }

    fn dispatch(&self, dispatch: &Dispatch, order: Order) -> Outcome {
        let (count, most) = (dispatch.group_count(), self.driver.properties().max_groups_per_launch);
        if (0..3).all(|axis| count[axis] <= most[axis]) {
            return self.launch(dispatch, &dispatch.block, count, order);
        }
        let mut block = dispatch.block.clone();
        let starts = |axis: usize| (0..count[axis]).step_by(most[axis] as usize);
        for first in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))) {
            block[offset_of!(LaunchHeader, first_group)..][..size_of_val(&first)]
                .copy_from_slice(bytemuck::bytes_of(&first));
            self.launch(dispatch, &block, [0, 1, 2].map(|axis| (count[axis] - first[axis]).min(most[axis])), order)?;
        }
        Ok(())
    }

    fn launch(&self, dispatch: &Dispatch, block: &[u8], groups: [u32; 3], order: Order) -> Outcome {
        let kernel = &dispatch.variant.kernel;
        let has_memory = dispatch.dynamic_memory > 0 || kernel.static_threadgroup_memory > 0;
        let variables = abi::variables_in_dynamic_memory(&kernel.target, kernel.static_threadgroup_memory.into());
        let dynamic_memory =
            if has_memory { variables as usize + dispatch.dynamic_memory + THREADGROUP_SLACK } else { 0 };
        let launch = Launch {
            groups,
            threads: dispatch.simdgroups * kernel.threads_per_simdgroup,
            dynamic_memory,
            block,
            order: kernel.starts_early.then_some(order),
        };
        // SAFETY: work in flight holds its modules and its memory.
        unsafe { self.driver.launch(self.handle, dispatch.code(), &launch) }
    }
}

pub(super) struct TimedStream<D: Driver> {
    driver: Arc<D>,
    handle: Handle,
    clock: Arc<Mutex<Clock<D>>>,
}

/// The driver gives the time between events as a `float`, so times are added up from one event to the next.
struct Clock<D: Driver> {
    latest: Option<Event<D>>,
    time: Duration,
    spare: Vec<Event<D>>,
}

struct Event<D: Driver> {
    driver: Arc<D>,
    handle: Handle,
}

struct Running<D: Driver> {
    clock: Arc<Mutex<Clock<D>>>,
    start: Event<D>,
    end: Event<D>,
}

impl<D: Driver> TimedStream<D> {
    pub fn new(driver: &Arc<D>) -> Outcome<Self> {
        let clock = Arc::new(Mutex::new(Clock { latest: None, time: Duration::ZERO, spare: Vec::new() }));
        let stream = Self { driver: driver.clone(), handle: driver.new_stream()?, clock };
        let first = stream.mark()?;
        stream.clock.lock().latest = Some(first);
        Ok(stream)
    }

    fn mark(&self) -> Outcome<Event<D>> {
        let spare = self.clock.lock().spare.pop();
        let new = || self.driver.new_event().map(|handle| Event { driver: self.driver.clone(), handle });
        let event = spare.map_or_else(new, Ok)?;
        // SAFETY: both handles live as long as their owners.
        unsafe { self.driver.record(self.handle, event.handle) }.map(|()| event)
    }
}

impl<D: Driver> Stream for TimedStream<D> {
    fn start(&mut self, commands: &[Command]) -> Result<Box<dyn Pending>> {
        // SAFETY: the handle lives as long as `self`.
        let stream = unsafe { RawStream::new(&*self.driver, self.handle) };
        attempt(&*self.driver, "start the commands", || {
            let start = self.mark()?;
            stream.start(commands)?;
            let end = self.mark().inspect_err(|_| _ = stream.wait())?;
            Ok(Box::new(Running { clock: self.clock.clone(), start, end }) as Box<dyn Pending>)
        })
    }
}

impl<D: Driver> Clock<D> {
    fn advance_to(&mut self, event: Event<D>) -> Outcome<Duration> {
        if let Some(latest) = &self.latest {
            // SAFETY: both events are alive, and have been reached.
            let milliseconds = unsafe { event.driver.milliseconds_between(latest.handle, event.handle) }?;
            self.time += Duration::from_secs_f32(milliseconds.max(0.0) / 1000.0);
        }
        self.spare.extend(self.latest.replace(event));
        Ok(self.time)
    }
}

impl<D: Driver> Pending for Running<D> {
    fn finish(self: Box<Self>, _: &[Command]) -> Result<[Duration; 2]> {
        let Self { clock, start, end } = *self;
        // SAFETY: the event is alive.
        attempt(&*end.driver, "finish the commands", || unsafe { end.driver.wait_for_event(end.handle) })?;
        let mut clock = clock.lock();
        let times = clock.advance_to(start).and_then(|start| Ok([start, clock.advance_to(end)?]));
        times.map_err(cannot::<D>("time the commands"))
    }
}

impl<D: Driver> Drop for TimedStream<D> {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the handle, and the driver lets work that is in flight finish.
        _ = self.driver.bind().and_then(|()| unsafe { self.driver.destroy_stream(self.handle) });
    }
}

impl<D: Driver> Drop for Event<D> {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the handle.
        _ = self.driver.bind().and_then(|()| unsafe { self.driver.destroy_event(self.handle) });
    }
}
