//! Estimates the registers that a kernel's loops hold, by the marks of the values in them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dependence::Dependence;
use crate::{Function, Op, Statement, Type, Value};

/// Gives the registers for each set of marks at every point where the marks of the statements change. What lives only
/// between two such points is needed for one neighbour at a time.
pub fn at_changes(function: &Function, dependence: &Dependence) -> FxHashSet<[u32; 4]> {
    let (mut lives, mut marks) = (FxHashMap::<Value, Range<usize>>::default(), Vec::new());
    let (mut carried, mut assigned) = (FxHashSet::default(), FxHashSet::default());
    let mut loop_start = 0;
    dependence.walk(&function.body, &mut |statement, control, loops| {
        let now = marks.len();
        if loops == 0 {
            // What a loop carries lives until that loop has ended.
            if loop_start < now {
                lives.values_mut().for_each(|life| life.end = life.end.min(now));
                assigned.clear();
                loop_start = now;
            }
            return;
        }
        marks.push(control | dependence.of_statement(statement));
        statement.for_each_operand(|value| _ = lives.entry(value).and_modify(|life| life.end = life.end.max(now)));
        match *statement {
            Statement::Op { op: Op::Set(variable, value), .. } => {
                assigned.insert(variable);
                if carried.contains(&variable) {
                    lives.entry(value).and_modify(|life| life.end = usize::MAX);
                }
            }
            // Integers and addresses are mostly alike for all, or cheap to work out again.
            Statement::Op { result: Some(result), ref op, .. } if holds_data(function, result, op) => {
                let is_carried =
                    matches!(*op, Op::Get(variable) if !assigned.contains(&variable) && carried.insert(variable));
                lives.insert(result, if is_carried { loop_start } else { now }..now);
            }
            _ => {}
        }
    });
    let mut held = vec![[0; 4]; marks.len()];
    for (value, life) in lives {
        let points = held.iter_mut().take(life.end).skip(life.start);
        points.for_each(|point| point[usize::from(dependence.of_value(value))] += function.values[value].registers());
    }
    marks.windows(2).zip(held).filter(|(pair, _)| pair[0] != pair[1]).map(|(_, held)| held).collect()
}

fn holds_data(function: &Function, value: Value, op: &Op) -> bool {
    let is_float = matches!(function.values[value], Type::Numeric(scalar, _) if scalar.is_float());
    !matches!(op, Op::Constant(_)) && (is_float || matches!(op, Op::Bitcast(_) | Op::Simd(_)))
}
