//! Lets a batch load ahead from memory that its own stores might change, by comparing their addresses first.
//!
//! Programs such as ggml keep all their tensors in one buffer, so nothing is known to be apart. Only the thread's own
//! stores matter: a loop that is batched has no barrier to order another's.

use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode as Opcode;
use msl_ir::{self as ir, AddressSpace, Op, Statement};
use rustc_hash::FxHashSet;

use super::Lowering;
use super::slice::{Body, Slice, exit_test};
use crate::llvm::Value;

/// Each pair of a load and a store costs six comparisons in a batch of four.
const MOST_PAIRS: usize = 4;

pub(super) struct Access {
    pub position: usize,
    pointer: ir::Value,
    size: u64,
}

/// All of a trip's stores to device memory, and the loads before them that are made ahead.
#[derive(Default)]
pub(super) struct Hazards {
    pub loads: Vec<Access>,
    stores: Vec<Access>,
}

impl Hazards {
    /// The positions of the statements that give the addresses to compare.
    fn addresses(&self, body: &Body) -> Vec<usize> {
        let compared = self.stores.iter().chain(self.loads.iter().filter(|_| !self.stores.is_empty()));
        compared.filter_map(|access| body.definitions.get(&access.pointer).copied()).collect()
    }
}

impl<'c> Lowering<'_, 'c> {
    /// Also gives what the loop's tests and the addresses depend on. `None` if no such load can be made ahead.
    pub(super) fn find_hazards<'b>(
        &self,
        body: &Body<'b>,
        varying: &FxHashSet<ir::Value>,
    ) -> Option<(Hazards, Slice<'b>)> {
        // A larger grid hides the wait with more threads, for which the comparisons would leave too few registers.
        if !self.entry.specialization.is_small_grid {
            return None;
        }
        let mut hazards = Hazards::default();
        for (position, statement) in body.statements.iter().enumerate() {
            let access = |pointer, value| Access { position, pointer, size: self.type_of(value).access_size().into() };
            match *statement {
                Statement::Op { result: Some(result), op: ref op @ Op::Load { pointer, .. }, .. } => {
                    let is_stream = self.is_far(pointer) && varying.contains(&pointer);
                    if is_stream && !self.is_invariant_load(op) && hazards.stores.is_empty() {
                        hazards.loads.push(access(pointer, result));
                    }
                }
                Statement::Op { op: Op::Store { pointer, value, access: how }, .. }
                    if self.is_far(pointer) && !how.is_volatile =>
                {
                    hazards.stores.push(access(pointer, value))
                }
                _ if exit_test(statement).is_none() && statement.any_op(&|op| self.may_change_device_memory(op)) => {
                    return None;
                }
                _ => {}
            }
        }
        if hazards.loads.is_empty() || hazards.loads.len() * hazards.stores.len() > MOST_PAIRS {
            return None;
        }
        self.slice_with_tests(body, &hazards.addresses(body)).map(|control| (hazards, control))
    }

    fn may_change_device_memory(&self, op: &Op) -> bool {
        match *op {
            Op::Store { pointer, .. } => self.is_far(pointer),
            Op::Set(..) | Op::Divider => false,
            _ => op.has_effect(),
        }
    }

    /// Whether the loads of the trip that has just been run ahead miss all that is `stored`. Adds its stores to that.
    pub(super) fn is_clear(&self, hazards: &Hazards, stored: &mut Vec<(Value<'c>, u64)>) -> Value<'c> {
        let (emitter, space) = (self.emitter, self.backend.object_space(AddressSpace::Device));
        let address = |access: &Access| {
            let pointer = emitter.cast_pointer(self.value(access.pointer), space);
            emitter.cast(Opcode::PtrToInt, pointer, emitter.int_type(64))
        };
        let mut is_clear = emitter.bool(true);
        for &(start, size) in stored.iter() {
            for load in &hazards.loads {
                let last = emitter.binary_with(Opcode::Add, address(load), load.size - 1);
                let distance = emitter.binary(Opcode::Sub, last, start);
                let is_apart = emitter.compare_with(IntPredicate::UGE, distance, load.size + size - 1);
                is_clear = emitter.binary(Opcode::And, is_clear, is_apart);
            }
        }
        stored.extend(hazards.stores.iter().map(|store| (address(store), store.size)));
        is_clear
    }
}
