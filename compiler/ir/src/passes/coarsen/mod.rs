//! Has each thread of the machine do the work of several.
//!
//! Metal kernels often move a few bytes a thread, in threadgroups of 1,024. A large GPU then has too few loads in
//! flight, and spends its time starting threadgroups and waiting at their barriers. So a large threadgroup is folded
//! onto fewer SIMD-groups, and small ones are merged with their neighbours. Lanes keep their places.

mod differences;
mod interleave;

use std::mem::offset_of;

use msl_package::abi::{Coarsening, LaunchHeader, SIMD_WIDTH, Specialization};
use msl_package::reflection::ArgumentKind;
use msl_package::speedups::Speedup;

use self::differences::Differences;
use self::interleave::Interleaver;
use crate::BinaryOp::{Add, Divide, Multiply, Remainder};
use crate::{
    AddressSpace, Block, Builder, Comparison, Function, Global, GlobalKind, Handle, Hardware, Module, Op, SimdOp,
    Statement, Type, Value, walk,
};

const FACTOR: u32 = 4;
/// Folding leaves a threadgroup at least this many SIMD-groups, or else merging is tried first.
const FEWEST_SIMDGROUPS: u32 = 4;
/// A longer kernel does not wait for memory as much, and would run short of registers.
const MOST_STATEMENTS: usize = 400;
/// A thread that loads more keeps the memory busy by itself.
const MOST_LOADED_BYTES: u32 = 32;
/// For the variables of all the threadgroups that are merged.
const MOST_THREADGROUP_MEMORY: u64 = 20 << 10;

const THREAD_INDEX: Op = Op::Hardware(Hardware::ThreadIndex);
const GROUP_INDEX: Op = Op::Hardware(Hardware::GroupIndex(0));

/// Takes a simplified entry point whose collectives are converged. If it changes that, it must be simplified again,
/// and the module be given to [`repeat_variables`].
pub fn run(module: &Module, function: &mut Function, specialization: &Specialization) -> Coarsening {
    let speedups = module.settings.speedups;
    let is_selective = speedups.has(Speedup::SelectiveCoarsening);
    let is_wanted = speedups.has(Speedup::ThreadCoarsening)
        && (!is_selective || specialization.is_large_grid && !loads_in_loop(function));
    let Some(size) = specialization.group_size.filter(|_| is_wanted && is_possible(function)) else {
        return Coarsening::None;
    };
    let simdgroups = size.into_iter().fold(1, u32::saturating_mul).div_ceil(SIMD_WIDTH);
    let mut ways = [Coarsening::Simdgroups(FACTOR), Coarsening::Threadgroups(FACTOR)];
    if simdgroups < FACTOR * FEWEST_SIMDGROUPS {
        ways.reverse();
    }
    for way in ways {
        let coarse = match way {
            Coarsening::Simdgroups(factor) if simdgroups.is_multiple_of(factor) => {
                fold(function, factor, simdgroups / factor * SIMD_WIDTH, is_selective)
            }
            Coarsening::Threadgroups(factor) if specialization.starts_at_origin => {
                merge(module, function, factor, is_selective)
            }
            _ => None,
        };
        if let Some(coarse) = coarse {
            *function = coarse;
            return way;
        }
    }
    Coarsening::None
}

/// Gives each of the threadgroups that are merged its own part of every threadgroup variable.
pub fn repeat_variables(module: &mut Module) {
    let Coarsening::Threadgroups(factor) = module.coarsening else { return };
    for global in (0..module.globals.len()).map(Handle::new) {
        if let Some(size) = part_size(&module.globals[global]) {
            module.globals[global].layout.size = size * u64::from(factor);
        }
    }
}

fn part_size(global: &Global) -> Option<u64> {
    let layout = global.layout;
    matches!(global.kind, GlobalKind::Threadgroup).then(|| layout.size.next_multiple_of(layout.align.max(16).into()))
}

/// A thread that might wait for another cannot take turns with it. Locals and callees would need copies.
fn is_possible(function: &Function) -> bool {
    let polls = |op: &Op| matches!(op, Op::Atomic { .. } | Op::Load { .. }) && op.has_effect();
    let mut is_possible = function.locals.is_empty();
    walk(&function.body, &mut |statement| {
        is_possible &= match statement {
            Statement::Loop { .. } => !statement.any_op(&polls),
            Statement::Op { op: Op::Simd(op), .. } => {
                matches!(op, SimdOp::Shuffle { .. } | SimdOp::Ballot(_) | SimdOp::Reduce { .. } | SimdOp::Scan { .. })
            }
            _ => !matches!(statement, Statement::Op { op: Op::Call(..), .. }),
        };
    });
    is_possible
}

/// Such a loop is better batched. And its data stays in the cache for a second pass only if few threadgroups run at once.
fn loads_in_loop(function: &Function) -> bool {
    let is_in_device = |pointer| function.values[pointer] == Type::Pointer(AddressSpace::Device);
    let is_load = |op: &Op| matches!(*op, Op::Load { pointer, .. } if is_in_device(pointer));
    let mut loads = false;
    walk(&function.body, &mut |statement| {
        loads |= matches!(statement, Statement::Loop { .. }) && statement.any_op(&is_load)
    });
    loads
}

/// Whether each thread loads from its own place in device memory.
fn is_far_load(function: &Function, differences: &Differences, op: &Op) -> bool {
    matches!(*op, Op::Load { pointer, .. } if differences.has(pointer)
        && matches!(function.values[pointer], Type::Pointer(AddressSpace::Device | AddressSpace::Constant)))
}

/// `None` if the kernel is not short and light, as one that waits for memory is.
fn analyse(function: &Function, identity: &Op, is_selective: bool) -> Option<Differences> {
    let mut statements = Vec::new();
    walk(&function.body, &mut |statement| statements.push(statement));
    if statements.len() > if is_selective { MOST_STATEMENTS } else { 4 * MOST_STATEMENTS } {
        return None;
    }
    let differences = Differences::of(function, identity);
    let loaded = statements.into_iter().map(|statement| match statement {
        Statement::Op { result: Some(result), op, .. } if is_far_load(function, &differences, op) => {
            function.values[*result].access_size()
        }
        _ => 0,
    });
    (!is_selective || (1..=MOST_LOADED_BYTES).contains(&loaded.sum())).then_some(differences)
}

/// A function with the names of the original, and the body that `fill` emits.
fn rebuild(original: &Function, fill: impl FnOnce(&mut Builder) -> Option<()>) -> Option<Function> {
    let mut function = original.clone();
    let mut builder = Builder::new(&mut function);
    fill(&mut builder)?;
    function.body = builder.swap_block(Block::new());
    Some(function)
}

fn spread(builder: &mut Builder, first: Value, count: u32, step: u32) -> Vec<Value> {
    (0..count).map(|copy| builder.binary_with(Add, first, (copy * step).into())).collect()
}

fn fold(function: &Function, factor: u32, launched_threads: u32, is_selective: bool) -> Option<Function> {
    let differences = analyse(function, &THREAD_INDEX, is_selective)?;
    rebuild(function, |builder| {
        let first = builder.value(Type::U32, THREAD_INDEX);
        let indices = spread(builder, first, factor, launched_threads);
        Interleaver::run(builder, (function, &differences), &THREAD_INDEX, &indices)
    })
}

fn merge(module: &Module, function: &Function, factor: u32, is_selective: bool) -> Option<Function> {
    let function = &with_own_variables(module, function, factor)?;
    let differences = analyse(function, &GROUP_INDEX, is_selective)?;
    rebuild(function, |builder| {
        let launched = builder.value(Type::U32, GROUP_INDEX);
        let count = builder.value(Type::U32, Op::Launch(offset_of!(LaunchHeader, group_count) as u32));
        let merged = builder.binary_with(Divide, count, factor.into());
        let first = builder.binary_with(Multiply, launched, factor.into());
        let skipped = builder.binary_with(Multiply, merged, (factor - 1).into());
        let sides = [spread(builder, first, factor, 1), vec![builder.binary(Add, launched, skipped)]];
        let [accept, reject] = sides.map(|indices| {
            let mut outcome = None;
            let side = builder.nested(|builder| {
                outcome = Interleaver::run(builder, (function, &differences), &GROUP_INDEX, &indices)
            });
            outcome.map(|()| side)
        });
        let condition = builder.compare(Comparison::Less, launched, merged);
        builder.push(Statement::If { condition, accept: accept?, reject: reject? });
        Some(())
    })
}

/// Has each of `factor` neighbouring threadgroups use its own part of every threadgroup variable.
fn with_own_variables(module: &Module, function: &Function, factor: u32) -> Option<Function> {
    let (mut function, mut memory, mut has_arguments) = (function.clone(), 0u64, false);
    Builder::rewrite(&mut function, |builder, result, op| match (result, op) {
        (Some(result), &Op::Global(global)) => part_size(&module.globals[global]).is_some_and(|stride| {
            memory = memory.saturating_add(stride);
            let (base, group) =
                (builder.value(builder.type_of(result), op.clone()), builder.value(Type::U32, GROUP_INDEX));
            let index = builder.binary_with(Remainder, group, factor.into());
            builder.define(result, Op::Element { base, index, stride });
            true
        }),
        (_, &Op::Argument(position)) => {
            has_arguments |= module.reflection.arguments[position as usize].kind == ArgumentKind::ThreadgroupMemory;
            false
        }
        _ => false,
    });
    (!has_arguments && memory <= MOST_THREADGROUP_MEMORY / u64::from(factor)).then_some(function)
}
