//! Programmatic dependent launch, from sm_90 on. The kernel's second parameter is its [`Order`].

use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode as Opcode;
use msl_package::abi::{Order, Release};

use crate::backend::Handover;
use crate::lower::Lowering;

pub fn step(lowering: &Lowering, step: Handover) {
    let emitter = lowering.emitter;
    let has = |bit: u32| {
        emitter.compare_with(IntPredicate::NE, emitter.binary_with(Opcode::And, lowering.inputs[1], bit.into()), 0)
    };
    match step {
        Handover::Start => emitter.hint("@$0 griddepcontrol.launch_dependents;", "b", &[has(Release::AtOnce as u32)]),
        Handover::Wait => {
            // The fence drops from the cache what earlier kernels have changed since, as the wait does.
            let code = "@!$0 griddepcontrol.wait; @$0 fence.acq_rel.gpu; @$1 griddepcontrol.launch_dependents;";
            emitter.hint(code, "b,b", &[has(Order::IS_BESIDE), has(Release::AfterWait as u32)]);
            // ptxas moves read-only loads up across the wait, but not across a branch on the clock. None takes it.
            let clock = emitter.intrinsic("llvm.nvvm.read.ptx.sreg.clock64", emitter.int_type(64), &[]);
            let [never, rest] = [emitter.new_block(), emitter.new_block()];
            emitter.branch(emitter.compare_with(IntPredicate::EQ, clock, u64::MAX), never, rest);
            emitter.enter(never);
            emitter.leave_function(None);
            emitter.enter(rest);
        }
        Handover::Release => emitter.hint("griddepcontrol.launch_dependents;", "", &[]),
        // The next kernel waits only for this one, and takes its end for that of all before it.
        Handover::End => emitter.hint("griddepcontrol.wait;", "", &[]),
    }
}
