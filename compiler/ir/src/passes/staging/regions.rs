//! Gives each part of threadgroup memory that is used apart from the rest a variable of its own, laid out anew.
//!
//! That can be done when the address of every access is known for every thread.

use msl_package::abi::SIMD_WIDTH;
use rustc_hash::FxHashMap;

use super::MOST_MEMORY;
use super::banks::{Gaps, WIDEST};
use crate::analysis::{Facts, PerThread, Root};
use crate::{
    AddressSpace, BinaryOp, Builder, Function, Global, GlobalKind, Hardware, Layout, Module, Op, Scalar, SimdOp,
    Statement, TileOp, Type, Value,
};

const POINTER: Type = Type::Pointer(AddressSpace::Threadgroup);
/// The trips that a loop is taken to make.
const USUAL_TRIPS: u64 = 16;

/// `start`, plus a step for each bit that is set in the thread's index.
#[derive(Clone)]
pub struct Address {
    pub start: i64,
    steps: Vec<i64>,
}

impl Address {
    pub fn fitting(table: &[i64]) -> Option<Self> {
        let bits = 0..table.len().next_power_of_two().ilog2();
        let address = Self { start: table[0], steps: bits.map(|bit| table[1 << bit] - table[0]).collect() };
        (0..).zip(table).all(|(thread, &wanted)| address.in_thread(thread) == wanted).then_some(address)
    }

    pub fn in_thread(&self, thread: usize) -> i64 {
        self.start + (0..).zip(&self.steps).map(|(bit, step)| (thread >> bit & 1) as i64 * step).sum::<i64>()
    }

    pub fn is_multiple_of(&self, bytes: u64) -> bool {
        self.steps.iter().chain([&self.start]).all(|part| part % bytes as i64 == 0)
    }

    /// Neighbouring bits whose steps double make one term.
    pub fn emit(&self, builder: &mut Builder, object: Value) -> Value {
        let thread = builder.value(Type::U32, Op::Hardware(Hardware::ThreadIndex));
        let (mut offset, mut first_bit) = (builder.u32(0), 0);
        for run in self.steps.chunk_by(|&step, &next| next == 2 * step) {
            let high = builder.binary_with(BinaryOp::ShiftRight, thread, first_bit);
            let field = builder.binary_with(BinaryOp::And, high, (1 << run.len()) - 1);
            let term = builder.binary_with(BinaryOp::Multiply, field, (run[0] as u32).into());
            offset = builder.binary(BinaryOp::Add, offset, term);
            first_bit += run.len() as u64;
        }
        let offset = builder.convert(Scalar::I32, offset);
        let own = builder.element(object, offset, 1);
        builder.field(own, self.start as u64)
    }
}

#[derive(Clone)]
pub struct Access {
    pointer: Value,
    object: Value,
    is_store: bool,
    pub address: Address,
    /// The address in each thread.
    table: Vec<i64>,
    pub size: u64,
    /// How many of a SIMD-group's lanes take part.
    pub lanes: usize,
    /// How often it is taken to run.
    pub weight: u64,
}

impl Access {
    /// What accesses that could be made as one have in common.
    pub fn kind(&self) -> (bool, u64, &[i64]) {
        (self.is_store, self.weight, &self.address.steps)
    }

    /// The address among the gaps, unless one would cut through the access or spoil its form.
    pub fn moved(&self, gaps: &Gaps) -> Option<Address> {
        let moved = |&address: &i64| {
            let [first, last] = [0, self.size - 1].map(|byte| gaps.moved(address as u64 + byte));
            (last - first == self.size - 1).then_some(first as i64)
        };
        Address::fitting(&self.table.iter().map(moved).collect::<Option<Vec<_>>>()?)
    }

    fn start(&self) -> u64 {
        self.table.iter().copied().min().unwrap_or(0) as u64
    }

    fn end(&self) -> u64 {
        self.table.iter().copied().max().unwrap_or(0) as u64 + self.size
    }
}

/// Returns whether it could. The result must be simplified.
pub fn run(module: &mut Module, function: &mut Function, facts: &Facts, threads: u32, leaves_gaps: bool) -> bool {
    let mut finder = Finder { facts, known: PerThread::of(function, facts, threads), accesses: Vec::new() };
    if finder.block(&function.body, 1).is_none() {
        return false;
    }
    let (mut globals, mut places) = (Vec::new(), FxHashMap::default());
    for region in regions(finder.accesses) {
        let gaps = if leaves_gaps { Gaps::choose(&region) } else { Gaps::default() };
        let start = gaps.moved(region[0].start() / WIDEST * WIDEST);
        let end = region.iter().map(|access| gaps.moved(access.end() - 1) + 1).max().unwrap_or(start);
        for access in &region {
            let mut address = access.moved(&gaps).expect("the gaps were chosen to suit every access");
            address.start -= start as i64;
            places.insert(access.pointer, (globals.len(), address));
        }
        let layout = Layout { size: (end - start).next_multiple_of(WIDEST), align: WIDEST as u32 };
        globals.push(Global { name: "tile".into(), layout, kind: GlobalKind::Threadgroup });
    }
    if globals.iter().map(|global| global.layout.size).sum::<u64>() > MOST_MEMORY {
        return false;
    }
    let globals: Vec<_> = globals.into_iter().map(|global| module.globals.push(global)).collect();
    Builder::rewrite(function, |builder, result, op| {
        if pointer_of(op).is_none_or(|pointer| !places.contains_key(&pointer)) {
            return false;
        }
        let mut op = op.clone();
        op.for_each_operand_mut(|operand| {
            if let Some((region, address)) = places.get(operand) {
                let object = builder.value(POINTER, Op::Global(globals[*region]));
                *operand = address.emit(builder, object);
            }
        });
        builder.push(Statement::Op { result, op, span: builder.span });
        true
    });
    true
}

fn pointer_of(op: &Op) -> Option<Value> {
    match *op {
        Op::Load { pointer, .. } | Op::Store { pointer, .. } => Some(pointer),
        Op::Simd(SimdOp::Tile(TileOp::Load { row, .. })) => Some(row),
        _ => None,
    }
}

/// Gathers the accesses whose extents overlap, each region's lowest first.
fn regions(mut accesses: Vec<Access>) -> Vec<Vec<Access>> {
    accesses.sort_by_cached_key(|access| (access.object, access.start()));
    let (mut regions, mut end) = (Vec::<Vec<Access>>::new(), 0);
    for access in accesses {
        match regions.last_mut().filter(|region| region[0].object == access.object && access.start() < end) {
            Some(region) => {
                end = end.max(access.end());
                region.push(access);
            }
            None => {
                end = access.end();
                regions.push(vec![access]);
            }
        }
    }
    regions
}

struct Finder<'a> {
    facts: &'a Facts,
    known: PerThread,
    accesses: Vec<Access>,
}

impl Finder<'_> {
    /// Fails at any use of threadgroup memory that cannot be followed.
    fn block(&mut self, block: &[Statement], weight: u64) -> Option<()> {
        block.iter().try_for_each(|statement| match statement {
            Statement::Op { result, op, .. } => self.op(*result, op, weight),
            Statement::Loop { body, .. } => self.block(body, (weight * USUAL_TRIPS).min(u32::MAX.into())),
            _ => statement.blocks().try_for_each(|nested| self.block(nested, weight)),
        })
    }

    fn op(&mut self, result: Option<Value>, op: &Op, weight: u64) -> Option<()> {
        let facts = self.facts;
        let is_shared = |value| facts.type_of(value) == POINTER;
        let size_of = |value| u64::from(facts.type_of(value).access_size());
        let (size, lanes) = match *op {
            _ if !op.has_operand(is_shared) => return Some(()),
            Op::Field { .. } | Op::Element { .. } | Op::Select { .. } | Op::Set(..) => return Some(()),
            Op::Load { .. } => (size_of(result?), SIMD_WIDTH as usize),
            Op::Store { value, .. } if !is_shared(value) => (size_of(value), SIMD_WIDTH as usize),
            Op::Simd(SimdOp::Tile(TileOp::Load { .. })) => (WIDEST, 8 * usize::from(facts.type_of(result?).lanes())),
            _ => return None,
        };
        let pointer = pointer_of(op)?;
        let Root::Object(object) = facts.root(pointer) else { return None };
        let table = self.known.table(pointer)?.iter().map(|&address| (address < MOST_MEMORY).then_some(address as i64));
        let table: Vec<_> = table.collect::<Option<_>>()?;
        let (address, is_store) = (Address::fitting(&table)?, result.is_none());
        self.accesses.push(Access { pointer, object, is_store, address, table, size, lanes, weight });
        Some(())
    }
}
