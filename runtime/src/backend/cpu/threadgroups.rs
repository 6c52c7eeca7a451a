//! Runs the threadgroups of a dispatch. Each stays on one core, where its SIMD-groups take turns.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use memmap2::MmapRaw;
use msl_package::abi::{LaunchHeader, SIMD_WIDTH};
use msl_package::cpu::{MAX_THREADGROUP_MEMORY, Pause, Simdgroup};
use rayon_core::ThreadPool;

use super::faults::{self, Fault, Outcome};
use super::image::Image;
use super::map;
use super::races::Watcher;
use super::time_limit::Deadline;
use crate::backend::Dispatch;
use crate::{Error, Result};

/// Address space is cheap here, so stray accesses get far more room than on a GPU.
const SLACK: usize = 1 << 20;
/// Covers spills, and the frames of the scheduler.
const STACK_MARGIN: usize = 4 << 20;
/// A core takes about this many threads at a time, so that cores seldom meet at the counter.
const THREADS_PER_CLAIM: u64 = 8192;

/// Memory that a core keeps from one dispatch to the next.
struct Workspace {
    threadgroup_memory: MmapRaw,
    stacks: Vec<DefaultStack>,
    stack_size: usize,
}

thread_local! {
    static WORKSPACE: RefCell<Option<Workspace>> = const { RefCell::new(None) };
}

struct Grid<'a> {
    dispatch: &'a Dispatch,
    header: LaunchHeader,
    image: &'a Image,
    /// The argument block, aligned, with room after it for reads past the end of inline bytes.
    block: Vec<u128>,
    group_count: u64,
    groups_per_claim: u64,
    /// Groups start in order, so that one which waits for an earlier one can go on.
    next_group: AtomicU64,
    /// Once it is set, every core gives up.
    failure: OnceLock<Error>,
    deadline: Option<Deadline>,
}

pub fn run(dispatch: &Dispatch, cores: &ThreadPool) -> Result<()> {
    let header = LaunchHeader { group_count: dispatch.group_count(), ..dispatch.header() };
    let group_count = header.group_count.iter().fold(1u64, |total, &count| total.saturating_mul(count.into()));
    let mut block = vec![0u128; dispatch.block.len() / size_of::<u128>() + 64];
    bytemuck::cast_slice_mut(&mut block)[..dispatch.block.len()].copy_from_slice(&dispatch.block);
    let core_count = group_count.min(cores.current_num_threads() as u64);
    let most_per_claim = THREADS_PER_CLAIM / u64::from(dispatch.simdgroups * SIMD_WIDTH);
    let groups_per_claim = (group_count / (8 * core_count)).clamp(1, most_per_claim);
    let (image, next_group, failure) = (dispatch.code(), AtomicU64::new(0), OnceLock::new());
    let deadline = Deadline::start()?;
    let grid = Grid { dispatch, header, image, block, group_count, groups_per_claim, next_group, failure, deadline };

    let work = || {
        if let Err(error) = WORKSPACE.with_borrow_mut(|workspace| grid.work(workspace)) {
            grid.failure.get_or_init(|| error);
        }
    };
    cores.in_place_scope(|scope| {
        (1..core_count).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    grid.failure.into_inner().map_or(Ok(()), Err)
}

impl Workspace {
    fn provide_stacks(&mut self, count: usize, size: usize) -> Result<()> {
        if self.stack_size < size {
            self.stacks.clear();
            self.stack_size = size.next_power_of_two();
        }
        while self.stacks.len() < count {
            let stack = DefaultStack::new(self.stack_size);
            self.stacks.push(stack.map_err(|cause| Error::Device(format!("cannot allocate thread memory: {cause}")))?);
        }
        Ok(())
    }
}

impl Grid<'_> {
    fn work(&self, workspace: &mut Option<Workspace>) -> Result<()> {
        let workspace = match workspace {
            Some(workspace) => workspace,
            None => {
                let threadgroup_memory = map(SLACK + MAX_THREADGROUP_MEMORY + SLACK)?;
                workspace.insert(Workspace { threadgroup_memory, stacks: Vec::new(), stack_size: 0 })
            }
        };
        let takes_turns = self.image.needs.pauses != 0;
        let stack_count = if takes_turns { self.dispatch.simdgroups as usize } else { 1 };
        workspace.provide_stacks(stack_count, self.image.needs.stack_size as usize + STACK_MARGIN)?;
        let memory = workspace.threadgroup_memory.as_mut_ptr() as u64 + SLACK as u64;
        let (stacks, watcher) = (&mut workspace.stacks, &RefCell::new(Watcher::new(self.dispatch, memory)));
        faults::INTERRUPTIBLE.set([self.image.code.start, self.image.code.end]);
        let _alarm = self.deadline.map(Deadline::set_alarm).transpose()?;
        let outcome = if takes_turns {
            let mut members = Vec::new();
            self.for_each_group(watcher, |group| {
                members.extend((0..self.simdgroups_in(group)).map(|index| {
                    let run = move |yielder: &_| self.run_simdgroup(group, index, memory, yielder);
                    Member::new(stacks, run)
                }));
                let outcome = self.take_turns(&mut members);
                stacks.extend(members.drain(..).map(Member::into_stack));
                outcome
            })
        } else {
            // One coroutine runs them all, for the sake of its large stack and of catching faults.
            let mut only = [Member::new(stacks, |yielder| {
                self.for_each_group(watcher, |group| {
                    (0..self.simdgroups_in(group))
                        .try_for_each(|index| self.run_simdgroup(group, index, memory, yielder))
                })
            })];
            let outcome = self.take_turns(&mut only);
            stacks.extend(only.map(Member::into_stack));
            outcome
        };
        outcome.map_err(|Fault| {
            let name = &self.dispatch.variant.kernel.function.name;
            Error::Execution(match self.deadline.filter(|deadline| deadline.has_passed()) {
                Some(Deadline { limit, .. }) => format!("'{name}' timed out: it was still running after {limit:?}"),
                None => format!(
                    "'{name}' reached outside its memory, through a stray index, a null pointer or endless recursion"
                ),
            })
        })
    }

    fn for_each_group(&self, watcher: &RefCell<Option<Watcher>>, mut run: impl FnMut([u32; 3]) -> Outcome) -> Outcome {
        let mut watcher = watcher.borrow_mut();
        let [width, height, _] = self.header.group_count.map(u64::from);
        loop {
            let first = self.next_group.fetch_add(self.groups_per_claim, Ordering::Relaxed);
            if first >= self.group_count || self.failure.get().is_some() {
                return Ok(());
            }
            for index in first..self.group_count.min(first + self.groups_per_claim) {
                let group =
                    [index % width, index / width % height, index / width / height].map(|position| position as u32);
                match &mut *watcher {
                    None => run(group)?,
                    Some(watcher) => watcher.threadgroup(group, self.threads_in(group), || run(group))?,
                }
            }
        }
    }

    fn run_simdgroup(&self, group: [u32; 3], index: u32, memory: u64, yielder: &Yielder<(), Pause>) -> Outcome {
        let scheduler = std::ptr::from_ref(yielder).cast();
        let simdgroup = Simdgroup { group, index, threadgroup_memory: memory, pause: switch, scheduler };
        // SAFETY: the block and the threadgroup memory are laid out as the launch ABI says.
        unsafe { (self.image.entry)(self.block.as_ptr().cast(), &simdgroup) };
        Ok(())
    }

    /// Runs the members of one threadgroup until all have returned.
    fn take_turns(&self, members: &mut [Member]) -> Outcome {
        while members.iter().any(|member| member.stop.is_some()) && self.failure.get().is_none() {
            // An alarm seldom finds a kernel that keeps pausing in its own code.
            if self.deadline.is_some_and(Deadline::has_passed) {
                return Err(Fault);
            }
            // A barrier opens when all that have not returned are at one.
            let is_polling = members.iter().any(|member| member.stop == Some(Pause::Poll));
            let ready = Some(if is_polling { Pause::Poll } else { Pause::Barrier });
            for member in members.iter_mut().filter(|member| member.stop == ready) {
                member.stop = match faults::resume(&mut member.coroutine) {
                    CoroutineResult::Yield(reason) => Some(reason),
                    CoroutineResult::Return(outcome) => outcome.map(|()| None)?,
                };
            }
        }
        Ok(())
    }

    fn simdgroups_in(&self, group: [u32; 3]) -> u32 {
        self.threads_in(group).div_ceil(SIMD_WIDTH).min(self.dispatch.simdgroups)
    }

    /// Fewer at the edge of the grid.
    fn threads_in(&self, group: [u32; 3]) -> u32 {
        let LaunchHeader { grid_size, group_size, .. } = self.header;
        let extent = |axis: usize| group_size[axis].min(grid_size[axis] - group[axis] * group_size[axis]);
        extent(0) * extent(1) * extent(2)
    }
}

/// A coroutine that borrows from the grid.
struct Member<'a> {
    coroutine: Coroutine<(), Pause, Outcome>,
    /// Why it has stopped, or `None` once it has returned.
    stop: Option<Pause>,
    _borrows: PhantomData<&'a ()>,
}

impl<'a> Member<'a> {
    fn new(stacks: &mut Vec<DefaultStack>, run: impl FnOnce(&Yielder<(), Pause>) -> Outcome + Copy + 'a) -> Self {
        let stack = stacks.pop().expect("there is a stack for each member");
        // SAFETY: the member cannot outlive what `run` borrows.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, move |yielder, ()| run(yielder)) };
        Self { coroutine, stop: Some(Pause::Poll), _borrows: PhantomData }
    }

    fn into_stack(mut self) -> DefaultStack {
        // SAFETY: if it was given up part of the way, its frames hold nothing that must be dropped.
        unsafe { self.coroutine.force_reset() };
        self.coroutine.into_stack()
    }
}

extern "C" fn switch(simdgroup: &Simdgroup, reason: Pause) {
    // SAFETY: this function is installed only beside the yielder of the coroutine that calls it.
    unsafe { &*simdgroup.scheduler.cast::<Yielder<(), Pause>>() }.suspend(reason);
}
