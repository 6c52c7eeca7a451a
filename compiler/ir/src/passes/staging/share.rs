//! Has one threadgroup do the work of several neighbours, so that a tile which they would all load is loaded once.
//!
//! The neighbours go through the kernel together. Each statement, variable and threadgroup object is repeated along
//! just the axes of the grid on which it depends. Threadgroups may run in any order, so that is one of their orders.

use std::mem;

use msl_package::abi::GridRoom;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dependence::{Dependence, Marks};
use super::{MOST_MEMORY, pressure};
use crate::analysis::Facts;
use crate::{
    AddressSpace, BinaryOp, Block, Builder, Function, GlobalKind, Handle, Hardware, Module, Op, Scope, SimdOp,
    Statement, TileOp, Type, Value, Variable,
};

/// A count or a position along x and y. Those axes are also the two marks.
type Pair = [u32; 2];

/// Of a multiprocessor, and the most for one thread.
const REGISTERS: u32 = 1 << 16;
const THREAD_REGISTERS: u32 = 255;
/// The registers to leave for addresses and counters.
const WORKING_REGISTERS: u32 = 24;
/// Sharing must save a fifth of the work to make up for fewer threads.
const WORTHWHILE: f32 = 0.8;
/// A kernel with more values than this is not repeated.
const MOST_VALUES: usize = 1 << 13;

/// Gives how many neighbours are merged along each axis, if any are. Threadgroup memory must be in
/// [regions](super::regions), and the result must be simplified.
pub fn run(module: &mut Module, function: &mut Function, facts: &Facts, threads: u32, room: GridRoom) -> Option<Pair> {
    let is_unsuitable = |op: &Op| match *op {
        Op::Load { access, .. } | Op::Store { access, .. } => access.is_volatile,
        Op::Local(_) | Op::Call(..) | Op::Atomic { .. } | Op::Fence(..) | Op::Log { .. } => true,
        _ => false,
    };
    if function.values.len() > MOST_VALUES || function.body.iter().any(|statement| statement.any_op(&is_unsuitable)) {
        return None;
    }
    let dependence = Dependence::of(function, facts, &function.body, |statement| match statement {
        Statement::Op { op: Op::Hardware(Hardware::GroupIndex(axis @ (0 | 1))), .. } => 1 << axis,
        _ => 0,
    });
    let counts = Needs::of(module, function, &dependence).best_counts(threads, room)?;
    let body = mem::take(&mut function.body);
    let (values, variables) = Default::default();
    let mut merger = Merger { module, builder: Builder::new(function), dependence, counts, values, variables };
    function.body = merger.block(&body, 0, [0, 0]);
    Some(counts)
}

/// What one threadgroup takes, by the axes on which it depends.
#[derive(Default)]
struct Needs {
    work: [u32; 4],
    /// The registers for what is loaded a trip ahead, and for the rest at each of several points.
    preloaded: [u32; 4],
    held: FxHashSet<[u32; 4]>,
    memory: [u32; 4],
    /// Neighbours along these axes may differ in the barriers that they reach.
    parting: Marks,
}

impl Needs {
    fn of(module: &Module, function: &Function, dependence: &Dependence) -> Self {
        let mut needs = Self { held: pressure::at_changes(function, dependence), ..Self::default() };
        let mut loaded = FxHashMap::default();
        dependence.walk(&function.body, &mut |statement, control, loops| {
            let Statement::Op { result, op, .. } = statement else { return };
            let marks = usize::from(control | dependence.of_statement(statement));
            let registers = result.map_or(0, |result| function.values[result].registers());
            let is_in_device = |pointer| function.values[pointer] == Type::Pointer(AddressSpace::Device);
            needs.work[marks] += match *op {
                Op::Barrier(Scope::Threadgroup) => {
                    needs.parting |= control;
                    0
                }
                Op::Global(global) if matches!(module.globals[global].kind, GlobalKind::Threadgroup) => {
                    needs.memory[marks] += module.globals[global].layout.size as u32;
                    0
                }
                _ if loops == 0 => 0,
                Op::Load { pointer, .. } if is_in_device(pointer) => {
                    loaded.insert(pointer, (marks, registers));
                    8 + 4 * registers
                }
                Op::Load { .. } | Op::Store { .. } | Op::Simd(SimdOp::Tile(TileOp::Load { .. })) => 2 + 2 * registers,
                Op::Simd(_) => 4,
                Op::Binary(..) | Op::Intrinsic(..) => 1,
                _ => 0,
            };
        });
        loaded.into_values().for_each(|(marks, registers)| needs.preloaded[marks] += registers);
        needs
    }

    fn best_counts(&self, threads: u32, room: GridRoom) -> Option<Pair> {
        let total = |parts: [u32; 4], [x, y]: Pair| parts[0] + parts[1] * x + parts[2] * y + parts[3] * x * y;
        let along = |axis: usize| {
            let most = if self.parting >> axis & 1 == 0 { room.divisors[axis].into() } else { 1 };
            [1, 2, 4].into_iter().filter(move |&count| count <= most)
        };
        let fits = |&counts: &Pair| {
            let held = self.held.iter().map(|&held| total(held, counts)).max().unwrap_or(0);
            counts[0] * counts[1] <= room.surplus.into()
                && held + total(self.preloaded, counts) + WORKING_REGISTERS <= THREAD_REGISTERS.min(REGISTERS / threads)
                && u64::from(total(self.memory, counts)) <= MOST_MEMORY
        };
        let work = |counts: Pair| total(self.work, counts) as f32 / (counts[0] * counts[1]) as f32;
        let choices = along(0).flat_map(|x| along(1).map(move |y| [x, y])).filter(fits);
        let best = choices.min_by(|&one, &other| work(one).total_cmp(&work(other)));
        best.filter(|&best| work(best) < WORTHWHILE * work([1, 1]))
    }
}

struct Merger<'a> {
    module: &'a mut Module,
    builder: Builder<'a>,
    dependence: Dependence,
    counts: Pair,
    values: FxHashMap<(Value, Pair), Value>,
    variables: FxHashMap<(Handle<Variable>, Pair), Handle<Variable>>,
}

/// The neighbour that stands for this one, in what depends on just these axes.
fn representative(neighbour: Pair, marks: Marks) -> Pair {
    [0, 1].map(|axis| if marks >> axis & 1 == 0 { 0 } else { neighbour[axis] })
}

impl Merger<'_> {
    /// The block for the neighbours that lie at `position` along the `fixed` axes.
    fn block(&mut self, block: &[Statement], fixed: Marks, position: Pair) -> Block {
        let outer = self.builder.swap_block(Block::new());
        let marked: Vec<_> =
            block.iter().map(|statement| (self.dependence.of_statement(statement) & !fixed, statement)).collect();
        // A run stays in one piece, so that its accesses can still be joined.
        for run in marked.chunk_by(|one, next| one.0 == next.0) {
            let open = run[0].0;
            let [along_x, along_y] = [0, 1].map(|axis| {
                if open >> axis & 1 == 0 { position[axis]..position[axis] + 1 } else { 0..self.counts[axis] }
            });
            for neighbour in along_y.flat_map(|y| along_x.clone().map(move |x| [x, y])) {
                run.iter().for_each(|(_, statement)| self.statement(statement, fixed | open, neighbour));
            }
        }
        self.builder.swap_block(outer)
    }

    fn statement(&mut self, statement: &Statement, fixed: Marks, neighbour: Pair) {
        let mut copy = statement.clone();
        copy.for_each_operand_mut(|value| {
            *value = self.values[&(*value, representative(neighbour, self.dependence.of_value(*value)))];
        });
        copy.blocks_mut().for_each(|nested| *nested = self.block(nested, fixed, neighbour));
        let Statement::Op { result, mut op, span } = copy else { return self.builder.push(copy) };
        self.builder.span = span;
        match &mut op {
            Op::Get(variable) | Op::Set(variable, _) => {
                let key = (*variable, representative(neighbour, self.dependence.of_variable(*variable)));
                let ty = self.builder.function.variables[*variable].ty;
                *variable = *self.variables.entry(key).or_insert_with(|| self.builder.variable(ty));
            }
            Op::Global(global) if neighbour != [0, 0] => {
                *global = self.module.globals.push(self.module.globals[*global].clone());
            }
            _ => {}
        }
        let Some(result) = result else { return self.builder.effect(op) };
        let mut value = self.builder.value(self.builder.type_of(result), op.clone());
        if let Op::Hardware(Hardware::GroupIndex(axis @ (0 | 1))) = op {
            let first = self.builder.binary_with(BinaryOp::Multiply, value, self.counts[usize::from(axis)].into());
            value = self.builder.binary_with(BinaryOp::Add, first, neighbour[usize::from(axis)].into());
        }
        self.values.insert((result, representative(neighbour, self.dependence.of_value(result))), value);
    }
}
