//! Command queues, and the threads that see their work to its end.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::backend::cpu::with_time_limit;
use crate::backend::{Pending, Stream};
use crate::recording::{Segment, Work};
use crate::{CommandBuffer, Device, DeviceId, Error, LogMessage, Result};

/// How long a thread that waits for a GPU stays awake. Waking it would leave the GPU idle for tens of microseconds.
const POLLING_TIME: Duration = Duration::from_millis(20);

/// Runs command buffers in the order in which they are committed. Separate queues run side by side.
#[derive(Clone)]
pub struct CommandQueue(Arc<Queue>);

struct Queue {
    device: Device,
    feed: Mutex<Feed>,
    backlog: Arc<Backlog>,
    /// Tells the queue's thread that the backlog has grown.
    doorbell: Sender<()>,
}

/// Committed work that has yet to be seen to its end.
struct Backlog {
    items: Mutex<VecDeque<InFlight>>,
    /// Held by the one thread that is finishing items.
    turn: Mutex<()>,
    to_handle: Sender<(CommandBuffer, Vec<LogMessage>)>,
}

struct Feed {
    stream: Box<dyn Stream>,
    /// Segments that are left for the queue's thread to start. Nothing may overtake them.
    held_back: usize,
}

struct InFlight {
    /// The first of the work's segments, as many as could be started at once.
    started: Vec<Result<Box<dyn Pending>>>,
    work: Work,
    commands: CommandBuffer,
}

impl Device {
    /// A new queue for this device.
    pub fn new_command_queue(&self) -> Result<CommandQueue> {
        self.check_not_lost()?;
        // Handlers have a thread of their own, because one that reads a buffer may wait for later work.
        let to_handle = spawn("msl-handlers", |(commands, messages): (CommandBuffer, Vec<LogMessage>)| {
            commands.run_handlers(&messages);
        })?;
        let backlog = Arc::new(Backlog { items: Mutex::default(), turn: Mutex::default(), to_handle });
        let watched = backlog.clone();
        let doorbell = spawn("msl-queue", move |()| {
            let _turn = watched.turn.lock();
            watched.finish_oldest();
        })?;
        let feed = Mutex::new(Feed { stream: self.backend().new_stream()?, held_back: 0 });
        Ok(CommandQueue(Arc::new(Queue { device: self.clone(), feed, backlog, doorbell })))
    }
}

impl Backlog {
    fn finish_oldest(&self) {
        let Some(InFlight { started, mut work, mut commands }) = self.items.lock().pop_front() else { return };
        let queue = commands.command_queue();
        let (outcome, messages) = match with_time_limit(commands.timeout, || queue.finish(started, &mut work)) {
            Ok((times, messages)) => (Ok(times), messages),
            Err(cause) => (Err(queue.device().explain_failure(&cause, &work.kernels)), Vec::new()),
        };
        let mut reports = Vec::new();
        let reading = work.read_reports(&mut reports).map_err(|error| error.to_string());
        commands.set_outcome(outcome.and_then(|times| reading.map(|()| times)), reports);
        drop(work);
        if commands.has_handlers() {
            self.to_handle.send((commands, messages)).expect("the thread of handlers outlives the backlog");
        } else {
            commands.run_handlers(&[]);
        }
    }
}

/// Starts a thread that handles what is sent to it, until the sender is dropped.
fn spawn<T: Send + 'static>(name: &str, handle: impl FnMut(T) + Send + 'static) -> Result<Sender<T>> {
    let (sender, receiver) = channel();
    let thread = std::thread::Builder::new().name(name.to_owned());
    thread.spawn(move || receiver.into_iter().for_each(handle)).map_err(Error::no_thread)?;
    Ok(sender)
}

impl CommandQueue {
    /// The device that the queue feeds.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub(crate) fn submit(&self, work: Work, commands: CommandBuffer) {
        // Held until the work is in the backlog, so that it is finished in the order in which it was started.
        let mut feed = self.0.feed.lock();
        let is_clear = feed.held_back == 0;
        let ready = work.segments.iter().take_while(|segment| is_clear && segment.can_start_early());
        let started: Vec<_> = ready.map(|segment| feed.stream.start(&segment.commands)).collect();
        feed.held_back += work.segments.len() - started.len();
        self.0.backlog.items.lock().push_back(InFlight { started, work, commands });
        drop(feed);
        self.0.doorbell.send(()).expect("a queue's thread lives as long as it does");
    }

    /// Finishes work on this thread while the test holds, unless another is at it. That spares a thread which would
    /// only wait the time that two others take to wake.
    pub(crate) fn help_while(&self, is_unfinished: impl Fn() -> bool) {
        let patience = if self.device().id() == DeviceId::Cpu { Duration::ZERO } else { POLLING_TIME };
        let start = Instant::now();
        while is_unfinished() {
            match self.0.backlog.turn.try_lock() {
                Some(_turn) if is_unfinished() => self.0.backlog.finish_oldest(),
                None if start.elapsed() < patience => std::thread::yield_now(),
                _ => break,
            }
        }
    }

    /// Gives when the work started and ended, and what it logged. After a failure nothing more is started, but every
    /// event is still signalled, so that nobody waits for ever.
    fn finish(
        &self,
        started: Vec<Result<Box<dyn Pending>>>,
        work: &mut Work,
    ) -> Result<([Duration; 2], Vec<LogMessage>)> {
        let (mut started, last) = (started.into_iter(), work.segments.len() - 1);
        let mut span = Ok([Duration::MAX, Duration::ZERO]);
        for (position, segment) in work.segments.iter_mut().enumerate() {
            let pending = started.next().or_else(|| self.start_held_back(segment, span.is_ok()));
            if let Some(times) = pending.map(|pending| pending?.finish(&segment.commands)) {
                span = span.and_then(|[first, _]| times.map(|[start, end]| [first.min(start), end]));
            }
            // Whoever waits for a buffer of the last segment finds the command buffer's status set.
            if position < last {
                segment.retire();
            }
        }
        Ok((span?, work.log_messages()?))
    }

    fn start_held_back(&self, segment: &mut Segment, is_wanted: bool) -> Option<Result<Box<dyn Pending>>> {
        let passed = is_wanted.then(|| segment.pass_gate(self.device()));
        let mut feed = self.0.feed.lock();
        feed.held_back -= 1;
        Some(passed?.and_then(|()| feed.stream.start(&segment.commands)))
    }
}

impl fmt::Debug for CommandQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "command queue on {}", self.device().id())
    }
}
