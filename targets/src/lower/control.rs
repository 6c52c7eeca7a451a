//! Structured control flow as basic blocks.

use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;
use msl_ir::{Statement, Unroll};

use super::Lowering;
use crate::Error;
use crate::backend::Handover;

impl<'c> Lowering<'_, 'c> {
    pub(super) fn body(&mut self) -> Result<(), Error> {
        self.hand_over(Handover::Start);
        if self.statements(&self.function.body)? {
            self.hand_over(Handover::End);
            self.emitter.leave_function(self.function.result.map(|ty| self.llvm_type(ty).const_zero()));
        }
        Ok(())
    }

    /// Tells whether control runs off the end. If not, the current block has its terminator.
    fn statements(&mut self, statements: &[Statement]) -> Result<bool, Error> {
        for statement in statements {
            if !self.statement(statement)? {
                return Ok(false);
            }
            self.release_after(statement);
        }
        Ok(true)
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Result<bool, Error> {
        let emitter = self.emitter;
        match statement {
            Statement::Op { result, op, span } => {
                emitter.attribute_to(self.lines.get((span.0 as usize).wrapping_sub(1)));
                if self.needs_wait(statement) {
                    self.wait_if_early();
                }
                self.operation(*result, op)?;
                self.prefetch_after(statement);
                Ok(true)
            }
            Statement::If { condition, accept, reject } => {
                let starts = [emitter.new_block(), emitter.new_block()];
                emitter.branch(self.value(*condition), starts[0], starts[1]);
                let (mut end, was_early, needs_wait) = (None, self.is_early, self.needs_wait(statement));
                for (start, arm) in starts.into_iter().zip([accept, reject]) {
                    emitter.enter(start);
                    self.is_early = was_early;
                    if self.statements(arm)? {
                        if needs_wait {
                            self.wait_if_early();
                        }
                        emitter.jump(*end.get_or_insert_with(|| emitter.new_block()));
                    }
                }
                self.is_early = was_early && !needs_wait;
                Ok(self.resume_at(end))
            }
            Statement::Loop { body, continuing, unroll } if continuing.is_empty() => {
                let plan = self.plan_batches(body, *unroll);
                self.prefetch_before_loop(body, plan.is_some())?;
                self.wait_if_early();
                if let Some(plan) = &plan {
                    self.batches(plan)?;
                }
                let header = emitter.new_block();
                emitter.jump(header);
                emitter.enter(header);
                if self.statements(body)? {
                    self.hint_unrolling(emitter.jump(header), if plan.is_some() { Unroll::Never } else { *unroll });
                }
                Ok(false)
            }
            Statement::Block { label, body } => {
                let runs_off = self.statements(body)?;
                let end = self.labels[label.0 as usize].take();
                if let Some(end) = end.filter(|_| runs_off) {
                    emitter.jump(end);
                }
                Ok(self.resume_at(end) || runs_off)
            }
            Statement::Exit(label) => {
                self.wait_if_early();
                emitter.jump(*self.labels[label.0 as usize].get_or_insert_with(|| emitter.new_block()));
                Ok(false)
            }
            Statement::Return(value) => {
                emitter.leave_function(value.map(|value| self.value(value)));
                Ok(false)
            }
            Statement::Loop { .. } | Statement::Switch { .. } | Statement::Break | Statement::Continue => {
                Err(Error::CodeGeneration("the passes left control flow that is not in its lowered form".into()))
            }
        }
    }

    fn resume_at(&self, block: Option<BasicBlock<'c>>) -> bool {
        block.inspect(|&block| self.emitter.enter(block)).is_some()
    }

    pub(super) fn hint_unrolling(&self, back_edge: InstructionValue<'c>, unroll: Unroll) {
        let (emitter, context) = (self.emitter, self.emitter.context);
        let (name, count) = match unroll {
            Unroll::Default => return,
            Unroll::Full => ("llvm.loop.unroll.full", None),
            Unroll::Never | Unroll::Count(0 | 1) => ("llvm.loop.unroll.disable", None),
            Unroll::Count(count) => ("llvm.loop.unroll.count", Some(emitter.i32(count).into())),
        };
        let operands: Vec<_> = [context.metadata_string(name).into()].into_iter().chain(count).collect();
        emitter.attach(back_edge, "llvm.loop", emitter.distinct_node(&[context.metadata_node(&operands)]));
    }
}
