//! A kernel that starts before earlier ones have ended waits for them just before it first reaches device memory.
//!
//! Until then it can work out its addresses. It lets the next kernel start once it is through its loops,
//! as that one would be spread unevenly over a device that is still busy.

use msl_ir::{Op, Statement};

use super::Lowering;
use crate::backend::Handover;

/// The innermost statement that control runs off when it leaves the last loop.
pub(super) fn last_loop(block: &[Statement]) -> Option<&Statement> {
    block.iter().rev().find_map(|statement| {
        let is_loop = |nested: &Statement| matches!(nested, Statement::Loop { .. });
        let is_around = statement.blocks().flatten().any(is_loop);
        is_around.then_some(statement).or_else(|| statement.blocks().filter_map(|nested| last_loop(nested)).last())
    })
}

impl Lowering<'_, '_> {
    pub(super) fn is_early_entry(&self) -> bool {
        self.entry.starts_early && std::ptr::eq(self.function, &self.module.functions[self.module.entry])
    }

    pub(super) fn hand_over(&self, step: Handover) {
        if self.is_early_entry() {
            self.backend.hand_over(self, step);
        }
    }

    pub(super) fn wait_if_early(&mut self) {
        if std::mem::take(&mut self.is_early) {
            self.hand_over(Handover::Wait);
            self.release_if_due();
        }
    }

    /// Takes a statement that has just been lowered.
    pub(super) fn release_after(&mut self, statement: &Statement) {
        if self.last_loop.take_if(|last| std::ptr::eq(*last, statement)).is_some() {
            self.release_if_due();
        }
    }

    fn release_if_due(&self) {
        if self.last_loop.is_none() && !self.is_early {
            self.hand_over(Handover::Release);
        }
    }

    /// Whether the kernel is still early, and cannot stay so through the statement.
    pub(super) fn needs_wait(&self, statement: &Statement) -> bool {
        self.is_early && statement.any_op(&|op| self.reaches_device_memory(op))
    }

    fn reaches_device_memory(&self, op: &Op) -> bool {
        match *op {
            Op::Load { pointer, .. } | Op::Store { pointer, .. } | Op::Atomic { pointer, .. } => self.is_far(pointer),
            Op::Set(..) | Op::Divider | Op::Barrier(_) => false,
            _ => op.has_effect(),
        }
    }
}
