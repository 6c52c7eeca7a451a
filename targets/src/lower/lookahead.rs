//! Has a loop prefetch what its later trips will load.
//!
//! A tiny grid of long loops, as in a product of a matrix and a vector, has too few loads in flight to keep memory
//! busy. A second set of the loop's counters runs ahead, so a prefetch is only ever for a load that will happen.

use msl_ir::{self as ir, AddressSpace, Op, Scope, Statement, Unroll};
use msl_package::speedups::Speedup;
use rustc_hash::FxHashSet;

use super::Lowering;
use super::slice::{Body, Slice, exit_test};
use super::slopes::Slopes;
use crate::Error;
use crate::llvm::Value;

const TRIPS_AHEAD: u32 = 8;
const MOST_PREFETCHES: usize = 16;
/// What one prefetch brings in.
const SECTOR: u64 = 32;

pub(super) struct Lookahead<'b, 'c> {
    slice: Slice<'b>,
    pointers: Vec<ir::Value>,
    /// Where the second set of counters is kept, and whether the loop gets as far as that is.
    counters: Vec<Value<'c>>,
    goes_on: Value<'c>,
}

impl<'c> Lowering<'_, 'c> {
    /// Prefetches for the first trips of a loop that is about to start, if it suits.
    pub(super) fn start_lookahead<'b>(
        &mut self,
        statements: &'b [Statement],
        unroll: Unroll,
    ) -> Result<Option<Lookahead<'b, 'c>>, Error> {
        let Some((slice, pointers)) = self.plan_lookahead(statements, unroll) else { return Ok(None) };
        let emitter = self.emitter;
        let places = slice.counters.iter().map(|&counter| emitter.variable(self.get(counter))).collect();
        let lookahead = Lookahead { slice, pointers, counters: places, goes_on: emitter.variable(emitter.bool(true)) };
        (0..TRIPS_AHEAD).try_for_each(|_| self.look_ahead(&lookahead))?;
        Ok(Some(lookahead))
    }

    /// Prefetches for one more trip.
    pub(super) fn look_ahead(&mut self, lookahead: &Lookahead<'_, 'c>) -> Result<(), Error> {
        let (emitter, counters) = (self.emitter, lookahead.slice.counters.iter().zip(&lookahead.counters));
        let own: Vec<_> = lookahead.slice.counters.iter().map(|&counter| (counter, self.get(counter))).collect();
        for (&(counter, value), &place) in own.iter().zip(&lookahead.counters) {
            self.set(counter, emitter.load(value.get_type(), place, 1));
        }
        self.run_ahead(&lookahead.slice, 1, |lowering, stays| {
            let goes_on =
                emitter.select(emitter.load(stays.get_type(), lookahead.goes_on, 1), stays, emitter.bool(false));
            emitter.store(lookahead.goes_on, goes_on, 1);
            counters.clone().for_each(|(&counter, &place)| _ = emitter.store(place, lowering.get(counter), 1));
            for &pointer in &lookahead.pointers {
                let space = lowering.backend.object_space(AddressSpace::Device);
                lowering.backend.prefetch(emitter, goes_on, emitter.cast_pointer(lowering.value(pointer), space));
            }
        })?;
        own.into_iter().for_each(|(counter, value)| self.set(counter, value));
        Ok(())
    }

    fn plan_lookahead<'b>(&self, statements: &'b [Statement], unroll: Unroll) -> Option<(Slice<'b>, Vec<ir::Value>)> {
        let is_wanted = self.may(Speedup::LoopPrefetching)
            && self.entry.specialization.is_tiny_grid
            && self.backend.prefetch_distance().is_some();
        let has_barrier =
            || statements.iter().any(|statement| statement.any_op(&|op| *op == Op::Barrier(Scope::Threadgroup)));
        let tests = statements.iter().filter(|statement| exit_test(statement).is_some()).count();
        if !is_wanted || unroll == Unroll::Never || tests == 0 || has_barrier() || has_other_exits(statements) {
            return None;
        }
        let (body, varying, slopes) =
            (Body::new(statements), self.varying_values(statements), Slopes::of(self.function));
        let (mut sectors, mut pointers) = (FxHashSet::default(), Vec::new());
        for statement in statements {
            let &Statement::Op { op: Op::Load { pointer, access }, .. } = statement else { continue };
            // What neighbouring threadgroups all read is in the cache already.
            let is_stream = self.type_of(pointer) == ir::Type::Pointer(AddressSpace::Device)
                && varying.contains(&pointer)
                && slopes.depends_on_axis(pointer, 0);
            if is_stream
                && !access.is_volatile
                && pointers.len() < MOST_PREFETCHES
                && sectors.insert(sector(&body, &varying, pointer))
                && self.slice_with_tests(&body, &[body.definitions[&pointer]]).is_some()
            {
                pointers.push(pointer);
            }
        }
        let positions: Vec<_> = pointers.iter().map(|pointer| body.definitions[pointer]).collect();
        Some((self.slice_with_tests(&body, &positions).filter(|_| !pointers.is_empty())?, pointers))
    }
}

/// Whether the loop can end other than by its tests.
fn has_other_exits(statements: &[Statement]) -> bool {
    statements
        .iter()
        .any(|statement| exit_test(statement).is_none() && !ir::ways_out(std::slice::from_ref(statement)).is_empty())
}

/// The same for pointers that one prefetch serves.
fn sector(body: &Body, varying: &FxHashSet<ir::Value>, pointer: ir::Value) -> (ir::Value, u64) {
    let definition = |value| match &body.statements[*body.definitions.get(&value)?] {
        Statement::Op { op, .. } => Some(op),
        _ => None,
    };
    let mut record = pointer;
    loop {
        record = match definition(record) {
            Some(&Op::Field { base, .. }) => base,
            Some(&Op::Element { base, index, .. }) if !varying.contains(&index) => base,
            Some(&Op::Element { stride: 8..=SECTOR, .. }) => return (record, 0),
            _ => break,
        };
    }
    match definition(pointer) {
        Some(&Op::Field { base, bytes }) => (base, bytes / SECTOR),
        _ => (pointer, 0),
    }
}
