//! Runs several trips of a loop as one stretch of code, so that their loads are in flight together.
//!
//! A GPU thread that loads one element a trip spends its time waiting. LLVM unrolls only loops whose trips it can
//! count, which excludes the usual `for (i = first; i < n; i += stride)`. No count is needed, however: the counters
//! can be run ahead on their own, to see whether the next few trips all happen.

use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode as Opcode;
use msl_ir::{self as ir, AddressSpace, Label, Op, Statement, Unroll};
use msl_package::speedups::Speedup;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::hazards::Hazards;
use super::slice::{Body, Slice, exit_test};
use crate::Error;
use crate::llvm::Value;

/// Trips in the main loop. What is left then gets one batch of half as many, and so on.
pub(super) const TRIPS: u32 = 4;
/// With this many loads a trip waits little as it is.
const ENOUGH_LOADS: usize = 4;
const MOST_STATEMENTS: usize = 96;
/// A tiny grid has no other threads to run while one waits, so even a heavy loop is batched if there are registers.
const MOST_HEAVY_STATEMENTS: usize = 1024;
const LOADED_REGISTERS: u32 = 80;

/// What is loaded through each pointer.
type Loads = FxHashMap<ir::Value, ir::Type>;

/// The statements of a loop's body, by what they are needed for.
pub(super) struct Plan<'b> {
    /// All that decides whether the loop goes on, tests included, and the hazards' addresses.
    control: Slice<'b>,
    /// What the batch's stores must not change.
    hazards: Hazards,
    /// Made for all trips before any work, which may branch.
    loads: Slice<'b>,
    /// All but the tests.
    work: Vec<&'b Statement>,
    trips: u32,
}

impl<'c> Lowering<'_, 'c> {
    pub(super) fn plan_batches<'b>(&self, body: &'b [Statement], unroll: Unroll) -> Option<Plan<'b>> {
        let work: Vec<_> = body.iter().filter(|statement| exit_test(statement).is_none()).collect();
        let is_wanted = self.backend.batches_loads() && self.may(Speedup::LoadBatching);
        if !is_wanted || unroll == Unroll::Never || work.len() == body.len() {
            return None;
        }
        let varying = self.varying_values(body);
        let (size, loads) = self.measure(&work, &varying)?;
        let is_heavy = size > MOST_STATEMENTS || loads.len() >= ENOUGH_LOADS;
        let registers: u32 = loads.values().map(|ty| ty.registers()).sum();
        let room = LOADED_REGISTERS.checked_div(registers)?;
        let trips = if is_heavy { 1 << room.clamp(1, TRIPS).ilog2() } else { TRIPS };
        if is_heavy && !(self.entry.has_spare_registers && size <= MOST_HEAVY_STATEMENTS && trips > 1) {
            return None;
        }
        let body = Body::new(body);
        let control = self.find_control(&body)?;
        let (hazards, control) = self.find_hazards(&body, &varying).unwrap_or((Hazards::default(), control));
        Some(Plan { control, loads: self.find_loads(&body, &hazards)?, hazards, work, trips })
    }

    /// The values that may differ from one trip to the next.
    fn varying_values(&self, body: &[Statement]) -> FxHashSet<ir::Value> {
        let mut varying = FxHashSet::default();
        ir::walk(body, &mut |statement| {
            let Statement::Op { result: Some(result), op, .. } = statement else { return };
            let mut varies = !op.is_pure() && !self.is_invariant_load(op);
            op.for_each_operand(|operand| varies |= varying.contains(&operand));
            varying.extend(varies.then_some(*result));
        });
        varying
    }

    pub(super) fn is_invariant_load(&self, op: &Op) -> bool {
        matches!(*op, Op::Load { pointer, access }
            if !access.is_volatile && self.aliasing.is_invariant(self.origins.of_value(pointer)))
    }

    /// The work's statements and its loads from device memory, unless it may leave the loop or need other lanes.
    fn measure(&self, work: &[&Statement], varying: &FxHashSet<ir::Value>) -> Option<(usize, Loads)> {
        let (mut size, mut loads, mut is_simple) = (0, Loads::default(), true);
        let mut own_labels: Vec<Label> = Vec::new();
        let mut visit = |statement: &Statement| {
            size += 1;
            match statement {
                Statement::Op { result, op: Op::Load { pointer, access }, .. } => {
                    let result = result.filter(|_| self.is_far(*pointer) && varying.contains(pointer));
                    loads.extend(result.map(|result| (*pointer, self.type_of(result))));
                    is_simple &= !access.is_volatile;
                }
                Statement::Op { op, .. } => is_simple &= !op.is_collective() && !matches!(op, Op::Call(..)),
                Statement::Block { label, .. } => own_labels.push(*label),
                Statement::Exit(label) => is_simple &= own_labels.contains(label),
                Statement::If { .. } => {}
                _ => is_simple = false,
            }
        };
        work.iter().for_each(|statement| ir::walk(std::slice::from_ref(statement), &mut visit));
        is_simple.then_some((size, loads))
    }

    /// Whether the pointer leads to device memory.
    pub(super) fn is_far(&self, pointer: ir::Value) -> bool {
        matches!(self.type_of(pointer), ir::Type::Pointer(AddressSpace::Device | AddressSpace::Constant))
            && !self.is_inline(pointer)
    }

    fn is_inline(&self, pointer: ir::Value) -> bool {
        self.aliasing.is_inline(self.origins.of_value(pointer))
    }

    /// What the loop's tests and the `others` depend on, if that may run before a loop that has no trips at all.
    pub(super) fn slice_with_tests<'b>(&self, body: &Body<'b>, others: &[usize]) -> Option<Slice<'b>> {
        let (tests, varying) =
            (body.positions(|statement| exit_test(statement).is_some()), self.varying_values(body.statements));
        // Either the first test needs the load anyway, or it reads the argument block and cannot fault.
        let may_load = |position, result, pointer| {
            !varying.contains(&result)
                && (position < tests[0] || self.is_inline(pointer) && self.origins.is_fixed(pointer))
        };
        body.slice(&[&tests, others].concat(), may_load)
    }

    /// What the tests depend on. `None` if that cannot run ahead of the rest, or if it starts from constants alone,
    /// since LLVM then unrolls the loop itself.
    fn find_control<'b>(&self, body: &Body<'b>) -> Option<Slice<'b>> {
        let control = self.slice_with_tests(body, &[])?;
        let mut is_constant = control.counters.iter().all(|counter| self.holds_constant[counter.index()]);
        for statement in &control.statements {
            is_constant &= !matches!(statement, Statement::Op { op: Op::Load { .. }, .. });
            statement.for_each_operand(|operand| {
                is_constant &= body.definitions.contains_key(&operand) || self.emitter.is_constant(self.value(operand))
            });
        }
        (!is_constant).then_some(control)
    }

    /// The loads that every trip makes of what the batch leaves alone, as far as their addresses can be computed ahead.
    fn find_loads<'b>(&self, body: &Body<'b>, hazards: &Hazards) -> Option<Slice<'b>> {
        let mut loads =
            body.positions(|statement| matches!(statement, Statement::Op { op, .. } if self.is_invariant_load(op)));
        loads.extend(hazards.loads.iter().map(|load| load.position));
        let unchanged = loads.clone();
        let may_load = |position, _, _| unchanged.contains(&position);
        loads.retain(|&load| body.slice(&[load], may_load).is_some());
        body.slice(&loads, may_load)
    }

    /// Emits the batches. The loop itself must follow, for the last trip and the way out.
    pub(super) fn batches(&mut self, plan: &Plan) -> Result<(), Error> {
        let emitter = self.emitter;
        for trips in (1..=plan.trips.ilog2()).rev().map(|power| 1 << power) {
            let [header, batch, after] = [(); 3].map(|()| emitter.new_block());
            emitter.jump(header);
            emitter.enter(header);
            let (mut stored, mut is_clear) = (Vec::new(), emitter.bool(true));
            let goes_on = self.run_ahead(&plan.control, trips, |lowering, _| {
                is_clear = emitter.binary(Opcode::And, is_clear, lowering.is_clear(&plan.hazards, &mut stored));
            })?;
            emitter.branch(emitter.select(goes_on, is_clear, emitter.bool(false)), batch, after);
            emitter.enter(batch);
            self.batch(plan, trips)?;
            if trips == plan.trips {
                self.hint_unrolling(emitter.jump(header), Unroll::Never);
            } else {
                emitter.jump(after);
            }
            emitter.enter(after);
        }
        Ok(())
    }

    fn batch(&mut self, plan: &Plan, trips: u32) -> Result<(), Error> {
        let result_of_load = |statement: &Statement| match *statement {
            Statement::Op { result, op: Op::Load { .. }, .. } => result,
            _ => None,
        };
        let mut loaded: Vec<FxHashMap<_, _>> = Vec::new();
        self.run_ahead(&plan.loads, trips, |lowering, _| {
            let results = plan.loads.statements.iter().filter_map(|statement| result_of_load(statement));
            loaded.push(results.map(|result| (result, lowering.value(result))).collect());
        })?;
        for loaded in loaded {
            for statement in &plan.work {
                match result_of_load(statement).and_then(|result| loaded.get_key_value(&result)) {
                    Some((result, &value)) => self.values[result.index()] = Some(value),
                    None => _ = self.statement(statement)?,
                }
            }
        }
        Ok(())
    }

    /// Runs a slice of the next trips, and puts the counters back. Gives whether all its tests let the loop go on, and
    /// tells `after_trip` whether they have so far.
    pub(super) fn run_ahead(
        &mut self,
        slice: &Slice,
        trips: u32,
        mut after_trip: impl FnMut(&Self, Value<'c>),
    ) -> Result<Value<'c>, Error> {
        let emitter = self.emitter;
        let saved: Vec<_> = slice.counters.iter().map(|&counter| (counter, self.get(counter))).collect();
        let mut goes_on = emitter.bool(true);
        for _ in 0..trips {
            for statement in &slice.statements {
                match exit_test(statement) {
                    // A `select`, unlike an `and`, keeps out what is computed beyond the last trip.
                    Some((condition, staying)) => {
                        let stays = emitter.compare_with(IntPredicate::EQ, self.value(condition), staying.into());
                        goes_on = emitter.select(goes_on, stays, emitter.bool(false));
                    }
                    None => _ = self.statement(statement)?,
                }
            }
            after_trip(self, goes_on);
        }
        saved.into_iter().for_each(|(counter, value)| self.set(counter, value));
        Ok(goes_on)
    }
}
