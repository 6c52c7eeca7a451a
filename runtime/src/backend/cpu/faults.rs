//! Turns a kernel's bad memory access into an error, where it would have ended the process. An alarm ends a
//! kernel in the same way.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::{mem, ptr};

use corosensei::trap::CoroutineTrapHandler;
use corosensei::{Coroutine, CoroutineResult};

#[derive(Clone, Copy)]
pub struct Fault;

pub type Outcome = Result<(), Fault>;

thread_local! {
    static RUNNING: Cell<Option<CoroutineTrapHandler<Outcome>>> = const { Cell::new(None) };
    /// The start and the end of the instructions that an alarm may interrupt. Our own might be half way through a change.
    pub static INTERRUPTIBLE: Cell<[usize; 2]> = const { Cell::new([0; 2]) };
}

/// A signal that does nothing by default, and that debuggers do not stop for.
pub const ALARM: c_int = libc::SIGURG;
const SIGNALS: [c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, ALARM];
/// What the process did about each signal before. Faults that are not a kernel's go on to that.
static PREVIOUS: OnceLock<[libc::sigaction; 3]> = OnceLock::new();

/// The value by which our own timers are known.
pub fn alarm_tag() -> *mut c_void {
    ptr::from_ref(&PREVIOUS).cast_mut().cast()
}

pub fn install_handlers() {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the form that `SA_SIGINFO` asks for.
    PREVIOUS.get_or_init(|| unsafe {
        let (sa_sigaction, sa_flags) =
            (handle as *const () as usize, libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART);
        SIGNALS.map(|signal| {
            let mut previous = mem::zeroed();
            libc::sigaction(signal, &libc::sigaction { sa_sigaction, sa_flags, ..mem::zeroed() }, &mut previous);
            previous
        })
    });
}

/// Resumes a coroutine that holds nothing which must be dropped. A fault makes it return at once.
pub fn resume<Yield>(coroutine: &mut Coroutine<(), Yield, Outcome>) -> CoroutineResult<Yield, Outcome> {
    RUNNING.set(Some(coroutine.trap_handler()));
    let result = coroutine.resume(());
    RUNNING.set(None);
    result
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the signal's description and the interrupted registers. A previous handler has the
    // form that its flags say.
    unsafe {
        let is_alarm = (*info).si_code == libc::SI_TIMER && (*info).si_value().sival_ptr == alarm_tag();
        let is_fault = signal != ALARM && (*info).si_code > 0;
        let has_left = (is_alarm || is_fault) && leave_kernel(&mut *context.cast(), is_alarm);
        if has_left || is_alarm {
            return;
        }
        let previous = &PREVIOUS.wait()[SIGNALS.iter().position(|&listed| listed == signal).unwrap_or(0)];
        if previous.sa_flags & libc::SA_SIGINFO != 0 && previous.sa_sigaction > libc::SIG_IGN {
            type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
            mem::transmute::<usize, Handler>(previous.sa_sigaction)(signal, info, context);
        } else if previous.sa_sigaction > libc::SIG_IGN {
            mem::transmute::<usize, extern "C" fn(c_int)>(previous.sa_sigaction)(signal);
        } else if signal != ALARM {
            libc::sigaction(signal, previous, ptr::null_mut());
            libc::raise(signal);
        }
    }
}

/// If a kernel was interrupted, changes the registers so that its coroutine returns the fault.
#[cfg(target_arch = "x86_64")]
fn leave_kernel(context: &mut libc::ucontext_t, is_alarm: bool) -> bool {
    use libc::{REG_RBP, REG_RDI, REG_RIP, REG_RSI, REG_RSP};
    let registers = &mut context.uc_mcontext.gregs;
    let [start, end] = INTERRUPTIBLE.get();
    if is_alarm && !(start..end).contains(&(registers[REG_RIP as usize] as usize)) {
        return false;
    }
    let is_its_stack =
        |kernel: &CoroutineTrapHandler<_>| kernel.stack_ptr_in_bounds(registers[REG_RSP as usize] as usize);
    let Some(kernel) = RUNNING.get().filter(is_its_stack) else { return false };
    // SAFETY: the coroutine was interrupted on its own stack, has nothing to drop, and gets the registers below.
    let new = unsafe { kernel.setup_trap_handler(|| Err(Fault)) };
    for (register, value) in
        [(REG_RIP, new.rip), (REG_RSP, new.rsp), (REG_RBP, new.rbp), (REG_RDI, new.rdi), (REG_RSI, new.rsi)]
    {
        registers[register as usize] = value as i64;
    }
    true
}

/// No other processor runs kernels.
#[cfg(not(target_arch = "x86_64"))]
fn leave_kernel(_: &mut libc::ucontext_t, _: bool) -> bool {
    false
}
