//! Loads a loop's next tile from device memory while the present one is multiplied.
//!
//! A *scout* is a copy of the loop's body that only counts, branches and loads. It runs one trip ahead, with variables
//! of its own, so it loads just what the loop would.

use std::mem;

use rustc_hash::FxHashMap;

use super::dependence::{Dependence, Marks};
use crate::analysis::Facts;
use crate::{
    AddressSpace, Block, Builder, Function, Handle, Hardware, Label, Op, Scope, Statement, Type, Value, Variable,
    walk_mut, ways_out,
};

/// The most registers that may wait for the next trip.
const MOST_REGISTERS: u32 = 64;

/// The result must be simplified.
pub fn run(function: &mut Function, facts: &Facts, is_product: fn(&Op) -> bool) {
    let by_thread = Dependence::of(function, facts, &function.body, |statement| {
        Marks::from(matches!(
            statement,
            Statement::Op { op: Op::Hardware(Hardware::ThreadIndex) | Op::Local(_) | Op::Simd(_), .. }
        ))
    });
    let mut body = mem::take(&mut function.body);
    Preloader { builder: Builder::new(function), facts, is_product, by_thread, has_written: false }.block(&mut body, 0);
    function.body = body;
}

struct Preloader<'a> {
    builder: Builder<'a>,
    facts: &'a Facts,
    is_product: fn(&Op) -> bool,
    /// Marks what may differ between the threads of a threadgroup.
    by_thread: Dependence,
    /// A barrier may have to order a device access that has been passed before a later load.
    has_written: bool,
}

impl Preloader<'_> {
    fn block(&mut self, block: &mut Block, control: Marks) {
        for mut statement in mem::take(block) {
            if matches!(statement, Statement::Op { .. } | Statement::Loop { .. }) {
                self.has_written |= statement.any_op(&|op| self.may_write(op));
            }
            // Threads that leave a loop together have no part in what follows it while it runs.
            if let (Statement::Loop { body, .. }, 0, false) = (&mut statement, control, self.has_written)
                && let Some(start) = self.repeat(body)
            {
                block.extend(start);
            } else {
                let control = control | self.by_thread.of_statement(&statement);
                statement.blocks_mut().for_each(|nested| self.block(nested, control));
            }
            block.push(statement);
        }
    }

    fn may_write(&self, op: &Op) -> bool {
        match *op {
            Op::Load { access, .. } => access.is_volatile,
            Op::Store { pointer, .. }
            | Op::Copy { destination: pointer, .. }
            | Op::Zero { destination: pointer, .. } => {
                self.facts.type_of(pointer) == Type::Pointer(AddressSpace::Device)
            }
            Op::Atomic { .. } | Op::Fence(..) | Op::Call(..) => true,
            _ => false,
        }
    }

    /// Gives the statements that load for the first trip.
    fn repeat(&mut self, body: &mut Block) -> Option<Block> {
        let first_product = body.iter().position(|statement| statement.any_op(&self.is_product))?;
        let is_barrier =
            |statement: &Statement| matches!(statement, Statement::Op { op: Op::Barrier(Scope::Threadgroup), .. });
        let barrier = body[..first_product].iter().rposition(is_barrier)?;

        let facts = self.facts;
        let unforeseen = Dependence::of(self.builder.function, facts, body, |statement| {
            Marks::from(match statement {
                Statement::Op { op: Op::Load { pointer, .. }, .. } => {
                    facts.type_of(*pointer) != Type::Pointer(AddressSpace::Constant)
                }
                Statement::Op { op, .. } => !op.is_pure() && !matches!(op, Op::Get(_) | Op::Set(..)),
                _ => matches!(statement, Statement::Loop { .. }),
            })
        });
        let exits = ways_out(&body[..barrier]);
        let is_foreseen = |&label: &Label| unforeseen.of_statement(&Statement::Exit(label)) == 0;
        if !exits.iter().all(is_foreseen) || !ways_out(&body[barrier..]).is_empty() {
            return None;
        }

        let (values, variables, loads, served) = Default::default();
        let end = self.builder.function.new_label();
        let mut scout = Scout { builder: &mut self.builder, unforeseen, exits, end, values, variables, loads, served };
        let mut ahead = scout.block(&body[..barrier], true);
        ahead.extend(scout.block(&body[barrier..], false));
        let Scout { variables, loads, served, .. } = scout;
        if !(1..=MOST_REGISTERS).contains(&loads.keys().map(|&(_, ty)| ty.registers()).sum()) {
            return None;
        }
        walk_mut(body, &mut |statement| {
            if let Statement::Op { result: Some(result), op, .. } = statement
                && let Some(&variable) = served.get(result)
            {
                *op = Op::Get(variable);
            }
        });
        let ahead = Statement::Block { label: end, body: ahead };
        body.insert(barrier, ahead.clone());
        // The scout's own variables start as the loop's do.
        let mut variables: Vec<_> = variables.into_iter().collect();
        variables.sort_unstable();
        Some(self.builder.nested(|builder| {
            for (original, own) in variables {
                let value = builder.get(original);
                builder.set(own, value);
            }
            builder.push(ahead);
        }))
    }
}

struct Scout<'a, 'f> {
    builder: &'a mut Builder<'f>,
    /// Marks what the scout cannot work out.
    unforeseen: Dependence,
    exits: Vec<Label>,
    end: Label,
    values: FxHashMap<Value, Value>,
    variables: FxHashMap<Handle<Variable>, Handle<Variable>>,
    /// Where the scout leaves what it loads through each of the loop's pointers.
    loads: FxHashMap<(Value, Type), Handle<Variable>>,
    /// The same, by the results of the loop's loads.
    served: FxHashMap<Value, Handle<Variable>>,
}

impl Scout<'_, '_> {
    fn block(&mut self, block: &[Statement], takes_loads: bool) -> Block {
        // The side of an alignment test that has the divider is rarely run, and not worth registers.
        let takes_loads =
            takes_loads && !block.iter().any(|statement| matches!(statement, Statement::Op { op: Op::Divider, .. }));
        let outer = self.builder.swap_block(Block::new());
        for statement in block {
            match *statement {
                Statement::Op { result: Some(result), op: Op::Load { pointer, access }, span }
                    if self.builder.type_of(pointer) == Type::Pointer(AddressSpace::Device) =>
                {
                    if takes_loads && self.unforeseen.of_value(pointer) == 0 {
                        let ty = self.builder.type_of(result);
                        let variable = *self.loads.entry((pointer, ty)).or_insert_with(|| self.builder.variable(ty));
                        self.builder.span = span;
                        let loaded = self.builder.value(ty, Op::Load { pointer: self.value(pointer), access });
                        self.builder.set(variable, loaded);
                        self.served.insert(result, variable);
                    }
                }
                _ if self.unforeseen.of_statement(statement) != 0 => {}
                Statement::Op { result: None, ref op, .. } if !matches!(op, Op::Set(..)) => {}
                Statement::Loop { .. } => {}
                Statement::Exit(label) if self.exits.contains(&label) => self.builder.push(Statement::Exit(self.end)),
                _ => self.copy(statement, takes_loads),
            }
        }
        self.builder.swap_block(outer)
    }

    fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    fn copy(&mut self, statement: &Statement, takes_loads: bool) {
        let mut copy = statement.clone();
        copy.for_each_operand_mut(|value| *value = self.value(*value));
        copy.blocks_mut().for_each(|nested| *nested = self.block(nested, takes_loads));
        if let Statement::Op { result, op, .. } = &mut copy {
            if let Op::Get(variable) | Op::Set(variable, _) = op {
                let ty = self.builder.function.variables[*variable].ty;
                *variable = *self.variables.entry(*variable).or_insert_with(|| self.builder.variable(ty));
            }
            if let Some(result) = result {
                let own = self.builder.function.values.push(self.builder.type_of(*result));
                self.values.insert(mem::replace(result, own), own);
            }
        }
        self.builder.push(copy);
    }
}
