//! Speeds up kernels that stage tiles in threadgroup memory for tensor cores, which would otherwise mostly wait for them.
//!
//! These passes run last, when each lane's accesses are those that the machine will make.

mod banks;
mod bounds;
mod dependence;
mod fragments;
mod preload;
mod pressure;
mod regions;
mod share;
mod words;

use std::mem;

use msl_package::abi::{Coarsening, SIMD_WIDTH, Specialization};
use msl_package::speedups::Speedup;

use super::dead_code;
use super::simplify::{self, Lanes};
use crate::analysis::Facts;
use crate::{Capabilities, Function, MatrixUnit, Module, Op, SimdOp, TileOp};

/// What threadgroup variables may grow to. Every card with tensor cores has room for two such threadgroups.
const MOST_MEMORY: u64 = 47 << 10;

/// The threads of each threadgroup, if that is known and they make whole SIMD-groups.
pub fn threads(specialization: &Specialization) -> Option<u32> {
    let threads = specialization.group_size?.into_iter().fold(1, u32::saturating_mul);
    (specialization.whole_groups && threads.is_multiple_of(SIMD_WIDTH) && threads <= 1024).then_some(threads)
}

pub fn suits(module: &Module, capabilities: &Capabilities) -> bool {
    let is_eager = !module.settings.speedups.has(Speedup::SelectiveStaging) && capabilities.wave_width == SIMD_WIDTH;
    module.settings.validation.is_none() && (is_eager || capabilities.matrix_unit == Some(MatrixUnit::Tiles))
}

/// Takes a module that has been through all other passes.
pub fn run(module: &mut Module, specialization: &Specialization) {
    let speedups = module.settings.speedups;
    let is_product = if speedups.has(Speedup::SelectiveStaging) { is_tile_product } else { may_be_product };
    let has_products = module.functions[module.entry].body.iter().any(|statement| statement.any_op(&is_product));
    if !has_products || module.functions.len() > 1 || module.coarsening != Coarsening::None {
        return;
    }
    let mut function = mem::take(&mut module.functions[module.entry]);
    let tidy = |module: &Module, function: &mut Function| {
        simplify::run(module, function, Lanes::Converged);
        dead_code::run(function);
        Facts::of(module, function, specialization)
    };
    let facts = Facts::of(module, &function, specialization);
    bounds::run(&mut function, &facts, &specialization.known_integers);
    let mut facts = tidy(module, &mut function);
    if let Some(threads) = threads(specialization).filter(|_| speedups.has(Speedup::TileLoads)) {
        fragments::run(&mut function, &facts, threads);
        facts = tidy(module, &mut function);
    }
    let pads = speedups.has(Speedup::TilePadding);
    let shares = speedups.has(Speedup::TileSharing) && specialization.starts_at_origin;
    if let Some(threads) = threads(specialization).filter(|_| pads || shares)
        && regions::run(module, &mut function, &facts, threads, pads)
    {
        facts = tidy(module, &mut function);
        if shares && let Some(counts) = share::run(module, &mut function, &facts, threads, specialization.grid_room) {
            module.coarsening = Coarsening::Neighbours(counts);
            facts = tidy(module, &mut function);
        }
    }
    if speedups.has(Speedup::TilePreloading) {
        words::run(&mut function, &facts);
        let facts = tidy(module, &mut function);
        preload::run(&mut function, &facts, is_product);
        tidy(module, &mut function);
    }
    module.functions[module.entry] = function;
}

/// Without tensor cores, a product has become shuffles.
fn may_be_product(op: &Op) -> bool {
    matches!(op, Op::Simd(SimdOp::Shuffle { .. } | SimdOp::MatrixMultiplyAdd { .. })) || is_tile_product(op)
}

fn is_tile_product(op: &Op) -> bool {
    matches!(op, Op::Simd(SimdOp::Tile(TileOp::MultiplyAdd { .. })))
}
