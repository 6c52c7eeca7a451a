//! The lowering of our IR to LLVM's that all targets share.
//!
//! A `bool` is an `i1` in registers and a byte in memory. A `bfloat` is an `i16`, so that no target needs to know it.

mod arithmetic;
mod atomic;
mod batch;
mod checks;
mod control;
mod convert;
mod early_start;
mod globals;
mod hazards;
mod indices;
mod intrinsic;
mod launch;
mod log;
mod memory;
mod origins;
mod prefetch;
mod slice;
mod slopes;

use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Linkage;
use inkwell::values::FunctionValue;
use msl_ir::{self as ir, Op, Scalar};
use msl_package::speedups::Speedup;

pub use self::globals::ThreadgroupLayout;
use self::origins::{Aliasing, Origins};
use self::prefetch::Prefetches;
use crate::Error;
use crate::backend::{Backend, EntryPoint, Lowered};
use crate::llvm::{Emitter, SourceLine, Type, Value};

/// Adds the module's constants and functions to the emitter's.
pub fn module(
    emitter: &Emitter,
    backend: &dyn Backend,
    module: &ir::Module,
    entry: &EntryPoint,
    lines: &[SourceLine],
) -> Result<(), Error> {
    let entry_function = backend.declare_entry(emitter, entry);
    let inputs: Vec<_> = entry_function.get_param_iter().map(|input| input.get_type()).collect();
    let declare = |(handle, function): (_, &ir::Function)| {
        if handle == module.entry {
            return entry_function;
        }
        let lower_type = |ty| llvm_type(emitter, backend, ty);
        let own = function.parameters.iter().map(|&parameter| lower_type(function.values[parameter]));
        let parameters: Vec<_> = inputs.iter().copied().chain(own).collect();
        let ty = emitter.function_type(function.result.map(lower_type), &parameters);
        emitter.module.add_function("function", ty, Some(Linkage::Internal))
    };
    let functions: Vec<_> = module.functions.iter().map(declare).collect();
    let constants = globals::define_constants(emitter, backend, module);
    let origins: Vec<_> = module.functions.iter().map(|(_, function)| Origins::of(module, function)).collect();
    let aliasing = Aliasing::new(emitter, module, &entry.specialization, &origins);

    for ((handle, function), origins) in module.functions.iter().zip(&origins) {
        let target = functions[handle.index()];
        target.add_attribute(AttributeLoc::Function, emitter.enum_attribute("nounwind", 0));
        emitter.builder.position_at_end(emitter.context.append_basic_block(target, ""));
        emitter.attribute_to(lines.first());
        let mut lowering = Lowering {
            lines,
            emitter,
            entry,
            inputs: target.get_param_iter().take(inputs.len()).collect(),
            backend,
            module,
            function,
            functions: &functions,
            constants: &constants,
            aliasing: &aliasing,
            origins,
            is_index: indices::find(function),
            prefetches: Prefetches::default(),
            is_early: entry.starts_early && handle == module.entry,
            last_loop: early_start::last_loop(&function.body),
            values: vec![None; function.values.len()],
            locals: Vec::new(),
            variables: Vec::new(),
            holds_constant: vec![false; function.variables.len()],
            labels: vec![None; function.label_count as usize],
        };
        for (&parameter, value) in function.parameters.iter().zip(target.get_param_iter().skip(inputs.len())) {
            lowering.values[parameter.index()] = Some(value);
        }
        lowering.allocate_frame();
        lowering.plan_prefetches();
        lowering.body()?;
        emitter.builder.unset_current_debug_location();
    }
    backend.after_lowering(emitter, entry, entry_function);
    Ok(())
}

/// The state of lowering one function.
pub struct Lowering<'a, 'c> {
    pub emitter: &'a Emitter<'c>,
    pub entry: &'a EntryPoint,
    /// The parameters that [`Backend::declare_entry`] gave the entry point.
    pub inputs: Vec<Value<'c>>,
    backend: &'a dyn Backend,
    lines: &'a [SourceLine],
    module: &'a ir::Module,
    function: &'a ir::Function,
    functions: &'a [FunctionValue<'c>],
    /// The address of each global that is a constant.
    constants: &'a [Option<Value<'c>>],
    aliasing: &'a Aliasing<'c>,
    origins: &'a Origins,
    is_index: Vec<bool>,
    prefetches: Prefetches<'a>,
    /// Earlier kernels may still be running at this point.
    is_early: bool,
    /// Until it has been lowered.
    last_loop: Option<&'a ir::Statement>,
    /// A statement that is lowered again, as in a batch, defines its values anew.
    values: Vec<Option<Value<'c>>>,
    locals: Vec<Value<'c>>,
    variables: Vec<Value<'c>>,
    /// Whether each variable was last set to a constant.
    holds_constant: Vec<bool>,
    /// The block that follows each label's statement, once an `Exit` needs it.
    labels: Vec<Option<BasicBlock<'c>>>,
}

impl<'c> Lowering<'_, 'c> {
    pub fn value(&self, value: ir::Value) -> Value<'c> {
        self.values[value.index()].expect("a value is defined before it is used")
    }

    pub fn type_of(&self, value: ir::Value) -> ir::Type {
        self.function.values[value]
    }

    pub fn llvm_type(&self, ty: ir::Type) -> Type<'c> {
        llvm_type(self.emitter, self.backend, ty)
    }

    fn may(&self, speedup: Speedup) -> bool {
        self.module.settings.speedups.has(speedup)
    }

    fn values(&self, values: &[ir::Value]) -> Vec<Value<'c>> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn operation(&mut self, result: Option<ir::Value>, op: &Op) -> Result<(), Error> {
        let unsupported = || Error::CodeGeneration(format!("the target cannot perform {op:?}"));
        let value = match self.backend.operation(self, op, result.map(|result| self.type_of(result))) {
            Lowered::Value(value) => Some(value),
            Lowered::Effect => None,
            Lowered::Declined => match (self.effect(op), result) {
                (Lowered::Value(value), _) => Some(value),
                (Lowered::Effect, _) => None,
                (Lowered::Declined, Some(result)) => Some(self.computation(result, op).ok_or_else(unsupported)?),
                (Lowered::Declined, None) if op.has_effect() => return Err(unsupported()),
                (Lowered::Declined, None) => None,
            },
        };
        if let Some(result) = result {
            self.values[result.index()] = value;
        }
        Ok(())
    }

    /// The operations that may stand without a result.
    fn effect(&mut self, op: &Op) -> Lowered<'c> {
        let given = |value: Option<_>| value.map_or(Lowered::Effect, Lowered::Value);
        match *op {
            Op::Store { pointer, value, access } => self.store(pointer, value, access),
            Op::Copy { destination, source, size, align } => {
                self.emitter.copy(self.value(destination), self.value(source), size, align)
            }
            Op::Zero { destination, size, align } => self.emitter.zero(self.value(destination), size, align),
            Op::Set(variable, value) => self.set(variable, self.value(value)),
            Op::Fence(scope, order) => self.fence(scope, order),
            Op::Divider => self.emitter.divider(),
            Op::Check(check, ref operands) => self.check(check, operands),
            Op::Log { format, ref arguments } => self.log(format, arguments),
            Op::Atomic { op, pointer, ref operands, order } if !operands.is_empty() => {
                return given(self.atomic_write(op, pointer, operands, order));
            }
            Op::Call(callee, ref arguments) => {
                let arguments = [self.inputs.clone(), self.values(arguments)].concat();
                return given(self.emitter.call(self.functions[callee.index()], &arguments));
            }
            _ => return Lowered::Declined,
        }
        Lowered::Effect
    }

    fn computation(&self, result: ir::Value, op: &Op) -> Option<Value<'c>> {
        let (emitter, ty) = (self.emitter, self.type_of(result));
        Some(match *op {
            Op::Constant(bits) => self.constant(ty, bits),
            Op::Local(local) => self.locals[local.index()],
            Op::Global(global) => self.global(global),
            Op::Argument(position) => self.argument(position as usize),
            Op::Launch(offset) => self.launch_field(emitter.int_type(32), offset.into(), 4),
            Op::Get(variable) => self.get(variable),
            Op::Field { base, bytes } => emitter.offset(self.value(base), bytes),
            Op::Element { base, index, stride } => self.element(base, index, stride),
            Op::Load { pointer, access } => self.load(ty, pointer, access),
            Op::Atomic { pointer, order, .. } => self.atomic_load(ty, pointer, order),
            Op::Unary(op, operand) => self.unary(op, operand),
            Op::Binary(op, left, right, flags) => {
                self.binary(op, [left, right], flags, self.is_index[result.index()] && self.may(Speedup::ExactIndices))
            }
            Op::Compare(comparison, left, right) => self.compare(comparison, left, right),
            Op::Select { condition, accept, reject } => {
                emitter.select(self.value(condition), self.value(accept), self.value(reject))
            }
            Op::Convert(operand) => self.convert(self.value(operand), self.type_of(operand).element(), ty.element()),
            Op::Bitcast(operand) => self.reinterpret(self.value(operand), self.type_of(operand), ty),
            Op::Intrinsic(intrinsic, ref operands) => {
                self.intrinsic(intrinsic, ty.element(), &self.values(operands))?
            }
            Op::Splat(lane) => emitter.compose(&vec![self.value(lane); ty.lanes().into()]),
            Op::Compose(ref lanes) => emitter.compose(&self.values(lanes)),
            Op::Extract { vector, lane } => emitter.extract(self.value(vector), lane.into()),
            _ => return None,
        })
    }

    fn constant(&self, ty: ir::Type, bits: u64) -> Value<'c> {
        let (emitter, target) = (self.emitter, self.llvm_type(ty));
        match ty {
            ir::Type::Pointer(_) => target.const_zero(),
            ir::Type::Numeric(Scalar::Bool, _) => emitter.int(target, bits),
            ir::Type::Numeric(scalar, lanes) => {
                let integers = emitter.vector_type(emitter.int_type(scalar.size() * 8), lanes.into());
                emitter.bitcast(emitter.int(integers, bits), target)
            }
        }
    }
}

fn llvm_type<'c>(emitter: &Emitter<'c>, backend: &dyn Backend, ty: ir::Type) -> Type<'c> {
    let element = match ty {
        ir::Type::Pointer(space) => emitter.pointer_type(backend.pointer_space(space)),
        ir::Type::Numeric(Scalar::Bool, _) => emitter.int_type(1),
        ir::Type::Numeric(Scalar::F16, _) => emitter.context.f16_type().into(),
        ir::Type::Numeric(Scalar::F32, _) => emitter.float_type(),
        ir::Type::Numeric(scalar, _) => emitter.int_type(scalar.size() * 8),
    };
    emitter.vector_type(element, ty.lanes().into())
}
