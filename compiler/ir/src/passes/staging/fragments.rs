//! Reads a factor with one tile load where the kernel has each lane fetch its own elements, as MLX's do.
//!
//! The tile load stands at the factor's use. It takes all lanes at once, so no lane's later store can overtake it.

use std::mem;

use msl_package::abi::SIMD_WIDTH;
use rustc_hash::{FxHashMap, FxHashSet};

use super::regions::Address;
use crate::analysis::{Facts, PerThread, Root};
use crate::{AddressSpace, Block, Builder, Function, Op, Scalar, Scope, SimdOp, Statement, TileOp, Type, Value};

const LANES: usize = SIMD_WIDTH as usize;
const ELEMENT: u64 = 2;
const ROW: u64 = 8 * ELEMENT;

/// Takes a simplified function. The result must be simplified.
pub fn run(function: &mut Function, facts: &Facts, threads: u32) {
    let (known, body) = (PerThread::of(function, facts, threads), mem::take(&mut function.body));
    let (fresh, loaded) = Default::default();
    function.body = Finder { builder: Builder::new(function), facts, known, fresh, loaded }.block(&body);
}

/// Where in an object 16 bits of a value came from, in each thread.
#[derive(Clone)]
struct Source {
    object: Value,
    offsets: Vec<u64>,
}

/// A matrix that a tile load can read, with the offsets of the eight rows of each SIMD-group.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Tile {
    object: Value,
    rows: Vec<u64>,
    transpose: bool,
}

/// The thread and the half of its word that hold the same element as these, in the transposed matrix.
fn mirrored(thread: usize, half: usize) -> (usize, usize) {
    let (row, column) = (thread % LANES / 4, thread % 4 * 2 + half);
    (thread / LANES * LANES + column * 4 + row / 2, row % 2)
}

fn transposed(word: &[Source]) -> Vec<Source> {
    let offsets = |half| (0..word[0].offsets.len()).map(move |thread| mirrored(thread, half));
    let half = |half| offsets(half).map(|(thread, half)| word[half].offsets[thread]).collect();
    (0..2).map(|index| Source { object: word[0].object, offsets: half(index) }).collect()
}

impl Tile {
    fn of(word: &[Source]) -> Option<Self> {
        [(word.to_vec(), false), (transposed(word), true)].into_iter().find_map(|(word, transpose)| {
            let rows: Vec<_> = word[0].offsets.iter().copied().step_by(4).collect();
            let is_in_rows = (0..2).all(|half| {
                let wanted = |thread: usize| rows[thread / 4] + (thread % 4 * 2 + half) as u64 * ELEMENT;
                (0..).zip(&word[half].offsets).all(|(thread, &offset)| offset == wanted(thread))
            });
            (is_in_rows && rows.iter().all(|row| row % ROW == 0)).then(|| Self {
                object: word[0].object,
                rows,
                transpose,
            })
        })
    }
}

struct Finder<'a> {
    builder: Builder<'a>,
    facts: &'a Facts,
    known: PerThread,
    /// The loads, and the tile loads that replace them, since threadgroup memory last may have changed.
    fresh: FxHashSet<Value>,
    loaded: FxHashMap<Vec<Tile>, Value>,
}

impl Finder<'_> {
    fn block(&mut self, block: &[Statement]) -> Block {
        let outer = self.builder.swap_block(Block::new());
        for statement in block {
            let mut copy = statement.clone();
            if let Statement::Op { result, op, span } = &mut copy {
                self.builder.span = *span;
                self.op(*result, op);
            }
            for nested in copy.blocks_mut() {
                self.forget();
                *nested = self.block(nested);
            }
            self.builder.push(copy);
        }
        self.forget();
        self.builder.swap_block(outer)
    }

    fn forget(&mut self) {
        self.fresh.clear();
        self.loaded.clear();
    }

    fn op(&mut self, result: Option<Value>, op: &mut Op) {
        match op {
            Op::Load { access, .. } if !access.is_volatile => self.fresh.extend(result),
            Op::Simd(SimdOp::Tile(TileOp::MultiplyAdd { a, b, .. })) => {
                for factor in [a, b] {
                    *factor = self.reloaded(*factor).unwrap_or(*factor);
                }
            }
            Op::Simd(SimdOp::Tile(TileOp::Transpose(_))) => {
                if let Some(word) = result.and_then(|result| self.reloaded(result)) {
                    *op = Op::Convert(word);
                }
            }
            Op::Set(..) | Op::Barrier(Scope::Simdgroup) => {}
            _ if op.has_effect() => self.forget(),
            _ => {}
        }
    }

    /// For each 16 bits of the value, lowest first.
    fn sources(&self, value: Value) -> Vec<Option<Source>> {
        let count = (u64::from(self.facts.type_of(value).access_size()) / ELEMENT) as usize;
        let sources = match self.facts.definition(value) {
            Some(&Op::Load { pointer, .. }) if self.fresh.contains(&value) => {
                (0..count).map(|index| self.source(pointer, index as u64 * ELEMENT)).collect()
            }
            Some(&Op::Bitcast(from)) => self.sources(from),
            Some(Op::Compose(lanes)) => lanes.iter().flat_map(|&lane| self.sources(lane)).collect(),
            Some(&Op::Extract { vector, lane }) => {
                self.sources(vector).into_iter().skip(count * usize::from(lane)).take(count).collect()
            }
            Some(&Op::Simd(SimdOp::Tile(TileOp::Transpose(word)))) => {
                whole(&self.sources(word)).iter().flat_map(|word| transposed(word)).map(Some).collect()
            }
            _ => Vec::new(),
        };
        if sources.len() == count { sources } else { vec![None; count] }
    }

    fn source(&self, pointer: Value, bytes: u64) -> Option<Source> {
        let Root::Object(object) = self.facts.root(pointer) else { return None };
        let offsets = self.known.table(pointer)?.iter().map(|&offset| u32::try_from(offset).ok().map(u64::from));
        let offsets = offsets.map(|offset| Some(offset? + bytes)).collect::<Option<_>>()?;
        let is_shared = self.facts.type_of(pointer) == Type::Pointer(AddressSpace::Threadgroup);
        (is_shared && u64::from(self.facts.zeros(object)) >= ROW.ilog2().into()).then_some(Source { object, offsets })
    }

    /// The words again, with those that are tiles in memory read as such.
    fn reloaded(&mut self, words: Value) -> Option<Value> {
        let tiles: Vec<_> = self.sources(words).chunks(2).map(|word| Tile::of(&whole(word)?)).collect();
        let found: Vec<_> = tiles.iter().flatten().cloned().collect();
        let together = self.load(&found).map(|together| self.builder.lanes(together));
        let singly = || found.chunks(1).map(|tile| self.load(tile)).collect::<Option<Vec<_>>>();
        let mut loaded = together.or_else(singly).filter(|loaded| !loaded.is_empty())?.into_iter();
        let mut lanes = if found.len() == tiles.len() { loaded.clone().collect() } else { self.builder.lanes(words) };
        for (lane, _) in lanes.iter_mut().zip(&tiles).filter(|(_, tile)| tile.is_some()) {
            *lane = loaded.next()?;
        }
        Some(self.builder.compose(&lanes))
    }

    fn load(&mut self, tiles: &[Tile]) -> Option<Value> {
        let &Tile { object, transpose, .. } = tiles.first().filter(|_| tiles.len().is_power_of_two())?;
        if let Some(&words) = self.loaded.get(tiles) {
            return Some(words);
        }
        let row = |thread: usize| tiles[thread % LANES / 8 % tiles.len()].rows[thread / LANES * 8 + thread % 8] as i64;
        let address = Address::fitting(&Vec::from_iter((0..self.known.threads).map(row)))
            .filter(|_| tiles.iter().all(|tile| (tile.object, tile.transpose) == (object, transpose)))?;
        let row = address.emit(&mut self.builder, object);
        let ty = Type::Numeric(Scalar::U32, tiles.len() as u8);
        let words = self.builder.value(ty, Op::Simd(SimdOp::Tile(TileOp::Load { row, transpose })));
        self.loaded.insert(tiles.to_vec(), words);
        Some(words)
    }
}

/// Both halves of a word, if they come from one object.
fn whole(word: &[Option<Source>]) -> Option<Vec<Source>> {
    let [Some(low), Some(high)] = word else { return None };
    (low.object == high.object).then(|| vec![low.clone(), high.clone()])
}
