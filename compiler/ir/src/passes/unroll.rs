//! Unrolls loops of known length where a later pass gains by it.
//!
//! Thread arrays can then be promoted, matrix operations fused, and neighbouring accesses widened. Other loops are
//! left to LLVM.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::PerThread;
use crate::{
    AddressSpace, Block, Function, Handle, Op, Scope, SimdOp, Statement, Type, Unroll, Value, Variable, evaluate, walk,
};

struct Limits {
    trips: usize,
    statements: usize,
}

const ASKED: Limits = Limits { trips: 1024, statements: 1 << 16 };
const FOR_ARRAYS: Limits = Limits { trips: 64, statements: 1 << 13 };
const FOR_ACCESSES: Limits = Limits { trips: 16, statements: 1 << 9 };
const ASKED_FOR_ACCESSES: Limits = Limits { trips: 64, statements: 1 << 11 };
const FOR_MATRICES: Limits = Limits { trips: 8, statements: 1 << 13 };

/// Takes a simplified function, and returns whether it unrolled any loop. If so, it must be simplified again.
pub fn run(function: &mut Function) -> bool {
    unroll(function, None)
}

/// Like [`run`], for the loops that start at each thread's own index, and make as many trips in every thread.
pub fn strided(function: &mut Function, known: &PerThread) -> bool {
    unroll(function, Some(known))
}

fn unroll(function: &mut Function, per_thread: Option<&PerThread>) -> bool {
    let mut body = std::mem::take(&mut function.body);
    let mut unroller = Unroller { function, per_thread, constants: FxHashMap::default(), is_changed: false };
    unroller.block(&mut body);
    let is_changed = unroller.is_changed;
    function.body = body;
    is_changed
}

type Counters = FxHashMap<Handle<Variable>, u64>;

struct Unroller<'a> {
    function: &'a Function,
    per_thread: Option<&'a PerThread>,
    constants: FxHashMap<Value, u64>,
    is_changed: bool,
}

impl Unroller<'_> {
    /// Returns whether a loop was unrolled. Those around it wait for the next round, when their size is known.
    fn block(&mut self, block: &mut Block) -> bool {
        let mut has_grown = false;
        for statement in block.iter_mut() {
            if let Statement::Op { result: Some(result), op: Op::Constant(bits), .. } = *statement {
                self.constants.insert(result, bits);
            }
            statement.blocks_mut().for_each(|nested| has_grown |= self.block(nested));
        }
        if has_grown {
            return true;
        }
        let Some((Statement::Loop { body, unroll, .. }, before)) = block.split_last() else { return false };
        let sets = before.iter().rev().map_while(|statement| match *statement {
            Statement::Op { op: Op::Set(variable, value), .. } => Some((variable, value)),
            _ => None,
        });
        let counters = |thread| -> Counters {
            sets.clone().filter_map(|(variable, value)| Some((variable, self.bits(value, thread)?))).collect()
        };
        let Some(limit) = self.trip_limit(body, *unroll, &counters(0)) else { return false };
        let count = |thread| self.count_trips(body, counters(thread), limit, thread);
        let Some(end @ (trips, test, truth)) = count(0) else { return false };
        if self.per_thread.is_some_and(|known| (1..known.threads).any(|thread| count(thread) != Some(end))) {
            return false;
        }
        let Statement::If { accept, reject, .. } = &body[test] else { return false };
        let (leaving, staying) = if truth { (accept, reject) } else { (reject, accept) };
        let trip = body[..test].iter().chain(staying).chain(&body[test + 1..]);
        let copies: Vec<_> =
            (0..trips).flat_map(|_| trip.clone()).chain(&body[..test]).chain(leaving).cloned().collect();
        block.pop();
        block.extend(copies);
        self.is_changed = true;
        true
    }

    fn bits(&self, value: Value, thread: usize) -> Option<u64> {
        let is_number = matches!(self.function.values[value], Type::Numeric(..));
        self.constants.get(&value).copied().or_else(|| self.per_thread.filter(|_| is_number)?.in_thread(value, thread))
    }

    /// The most trips that are worth unrolling.
    fn trip_limit(&self, body: &[Statement], unroll: Unroll, counters: &Counters) -> Option<usize> {
        if unroll == Unroll::Never || counters.is_empty() {
            return None;
        }
        let is_thread_pointer = |value| self.function.values[value] == Type::Pointer(AddressSpace::Thread);
        let mut counting_variables: FxHashSet<_> = counters.keys().copied().collect();
        let mut counting = FxHashSet::default();
        let (mut size, mut has_arrays, mut has_matrices, mut has_barrier) = (0, false, false, false);
        let (mut has_accesses, mut has_loop) = (false, false);
        walk(body, &mut |statement| {
            size += 1;
            has_loop |= matches!(statement, Statement::Loop { .. });
            let Statement::Op { result, op, .. } = statement else { return };
            let mut counts = matches!(op, Op::Get(variable) if counting_variables.contains(variable));
            op.for_each_operand(|value| counts |= counting.contains(&value));
            match *op {
                Op::Set(variable, value) => {
                    has_arrays |= is_thread_pointer(value);
                    counting_variables.extend(counts.then_some(variable));
                }
                Op::Element { base, .. } => {
                    has_arrays |= counts && is_thread_pointer(base);
                    has_accesses |= counts;
                }
                Op::Simd(SimdOp::MatrixMultiplyAdd { .. }) => has_matrices = true,
                Op::Barrier(Scope::Threadgroup) => has_barrier = true,
                _ => {}
            }
            if counts && !matches!(op, Op::Load { .. }) {
                counting.extend(*result);
            }
        });
        let limits = match unroll {
            _ if !has_arrays && (!has_matrices || has_barrier) => {
                let limits = if unroll == Unroll::Full { ASKED_FOR_ACCESSES } else { FOR_ACCESSES };
                (has_accesses && !has_loop && !has_barrier).then_some(limits)?
            }
            Unroll::Full | Unroll::Count(_) => ASKED,
            _ if has_arrays => FOR_ARRAYS,
            _ => FOR_MATRICES,
        };
        Some(limits.trips.min(limits.statements / size))
    }

    /// Runs the loop on its constants. Gives the number of whole trips, then the position of the `If` that
    /// ends the last one, and its condition.
    fn count_trips(
        &self,
        body: &[Statement],
        mut counters: Counters,
        limit: usize,
        thread: usize,
    ) -> Option<(usize, usize, bool)> {
        let mut known = FxHashMap::default();
        for trip in 0..=limit {
            known.clear();
            for (position, statement) in body.iter().enumerate() {
                let bits = |value: Value| known.get(&value).copied().or_else(|| self.bits(value, thread));
                match statement {
                    Statement::Op { op: Op::Set(variable, value), .. } => {
                        if let (Some(_), Some(next)) = (counters.remove(variable), bits(*value)) {
                            counters.insert(*variable, next);
                        }
                    }
                    Statement::Op { result: Some(result), op, .. } => {
                        let value = match op {
                            Op::Get(variable) => counters.get(variable).copied(),
                            _ => evaluate::operation(self.function, op, self.function.values[*result], bits),
                        };
                        known.extend(value.map(|value| (*result, value)));
                    }
                    Statement::If { condition, accept, reject } => {
                        let taken = bits(*condition).map(|truth| if truth != 0 { accept } else { reject });
                        if matches!(taken.and_then(|side| side.last()), Some(Statement::Exit(_))) {
                            return Some((trip, position, bits(*condition) != Some(0)));
                        }
                    }
                    _ => {}
                }
            }
        }
        None
    }
}
