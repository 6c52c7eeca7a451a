//! NVIDIA GPUs, through PTX.

mod assembler_faults;
mod handover;
mod matrix;
mod simd;
mod texture;

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv;
use inkwell::targets::FileType;
use inkwell::values::{BasicValue, FunctionValue, InstructionOpcode as Opcode};
use inkwell::{FloatPredicate, IntPredicate};
use msl_ir::{self as ir, AddressSpace, Capabilities, Comparison, Hardware, Op, Scalar, Scope, SimdOp};
use msl_package::abi::{self, Target};

use crate::backend::{Approximation, Backend, EntryPoint, Handover, Limits, Lowered, Region};
use crate::llvm::{Emitter, Machine, Value};
use crate::lower::Lowering;
use crate::{Error, gpu};

/// Each compute capability, with the oldest PTX version that has both it and all that we use.
const CAPABILITIES: [(u32, u32); 15] = [
    (70, 78),
    (72, 78),
    (75, 78),
    (80, 78),
    (86, 78),
    (87, 78),
    (88, 90),
    (89, 78),
    (90, 78),
    (100, 86),
    (101, 86),
    (103, 88),
    (110, 90),
    (120, 87),
    (121, 88),
];

/// So many threads of a multiprocessor have 128 registers each.
const THREADS_WITH_SPARE_REGISTERS: u32 = 512;

pub struct Nvptx {
    capability: u32,
    ptx_version: u32,
}

impl Nvptx {
    pub fn new(capability: u32) -> Result<Self, String> {
        let known = CAPABILITIES.into_iter().find(|&(known, _)| known == capability);
        known.map(|(capability, ptx_version)| Self { capability, ptx_version }).ok_or_else(|| {
            let names = CAPABILITIES.map(|(capability, _)| format!("sm_{capability}"));
            format!("the NVIDIA targets are {}, and each also runs on newer cards", names.join(", "))
        })
    }

    fn is_ampere_or_newer(&self) -> bool {
        self.capability >= 80
    }
}

impl Backend for Nvptx {
    fn capabilities(&self) -> Capabilities {
        let keeps = if self.is_ampere_or_newer() { simd::has_reduction } else { |_: &_, _| false };
        let matrix_unit = self.is_ampere_or_newer().then_some(ir::MatrixUnit::Tiles);
        Capabilities {
            keeps,
            needs_alignment: true,
            stores_in_step: true,
            unpacks_slowly: true,
            matrix_unit,
            wave_width: msl_package::abi::SIMD_WIDTH,
        }
    }

    fn limits(&self) -> Limits {
        Limits { static_threadgroup_memory: 226 << 10, argument_block: 4096, thread_memory: 512 << 10 }
    }

    fn machine(&self) -> Machine {
        Machine {
            triple: "nvptx64-nvidia-cuda".into(),
            processor: format!("sm_{}", self.capability),
            features: format!("+ptx{}", self.ptx_version),
        }
    }

    /// A buffer may lie in the kernel's parameters, so pointers are generic until LLVM has traced them.
    fn pointer_space(&self, space: AddressSpace) -> u16 {
        if space == AddressSpace::Threadgroup { gpu::SHARED } else { gpu::GENERIC }
    }

    fn object_space(&self, space: AddressSpace) -> u16 {
        match space {
            AddressSpace::Device | AddressSpace::Constant => gpu::GLOBAL,
            _ => self.pointer_space(space),
        }
    }

    fn declare_entry<'c>(&self, emitter: &Emitter<'c>, entry: &EntryPoint) -> FunctionValue<'c> {
        let kernel = gpu::declare_kernel(emitter, entry, LLVMPTXKernelCallConv as u32, gpu::GENERIC, "byval");
        // Lets the block's address be taken without a copy for each thread.
        kernel.add_attribute(AttributeLoc::Param(0), emitter.context.create_string_attribute("nvvm.grid_constant", ""));
        emitter.set_function_attribute(kernel, "nvvm.maxntid", &entry.launched_threads().to_string());
        if entry.has_spare_registers {
            // ptxas otherwise puts loads off, to save registers for threads that there are not.
            let groups = THREADS_WITH_SPARE_REGISTERS / entry.launched_threads();
            emitter.set_function_attribute(kernel, "nvvm.minctasm", &groups.to_string());
        }
        kernel
    }

    fn threadgroup_memory<'c>(&self, lowering: &Lowering<'_, 'c>, region: Region) -> Value<'c> {
        let moved = abi::variables_in_dynamic_memory(&Target::Nvidia(self.capability), lowering.entry.threadgroup.size);
        if moved == 0 {
            return gpu::threadgroup_memory(lowering, region);
        }
        let start = gpu::threadgroup_memory(lowering, Region::Dynamic);
        if region == Region::Static { start } else { lowering.emitter.offset(start, moved) }
    }

    fn operation<'c>(&self, lowering: &Lowering<'_, 'c>, op: &Op, ty: Option<ir::Type>) -> Lowered<'c> {
        let emitter = lowering.emitter;
        let register = |name: &str, limit| {
            let value = emitter.intrinsic(&format!("llvm.nvvm.read.ptx.sreg.{name}"), emitter.int_type(32), &[]);
            Lowered::Value(emitter.bounded(value, limit))
        };
        match (op, ty) {
            (Op::Hardware(Hardware::ThreadIndex), _) => register("tid.x", lowering.entry.launched_threads()),
            (&Op::Hardware(Hardware::GroupIndex(axis)), _) => {
                let limit = if axis == 0 { i32::MAX as u32 } else { u16::MAX.into() };
                register(&format!("ctaid.{}", gpu::AXES[usize::from(axis)]), limit)
            }
            (Op::Texture(ir::TextureOp::Sample, operands), _) => {
                Lowered::Value(texture::sample(lowering, operands[0], operands[1]))
            }
            (&Op::Barrier(scope), _) => simd::barrier(emitter, scope),
            (Op::Simd(SimdOp::Tile(op)), Some(ty)) => Lowered::Value(matrix::operation(lowering, op, ty)),
            (Op::Simd(op), Some(ty)) => simd::operation(lowering, op, ty),
            (&Op::Compare(Comparison::Less, left, right), _) if lowering.type_of(left) == ir::Type::U64 => {
                narrow_less(emitter, lowering.value(left), lowering.value(right))
            }
            (&Op::Convert(operand), Some(ty)) => float_to_integer(lowering, operand, ty.element()),
            _ => Lowered::Declined,
        }
    }

    fn can_start_early(&self) -> bool {
        self.capability >= 90
    }

    fn hand_over(&self, lowering: &Lowering<'_, '_>, step: Handover) {
        handover::step(lowering, step);
    }

    fn batches_loads(&self) -> bool {
        true
    }

    /// About as many threads as an H100 holds. Older PTX also runs on cards whose cache is too small for that.
    fn prefetch_distance(&self) -> Option<u32> {
        (self.capability >= 90).then_some(1 << 18)
    }

    /// A branch would part the loads around it, so the instruction carries a predicate.
    fn prefetch<'c>(&self, emitter: &Emitter<'c>, condition: Value<'c>, address: Value<'c>) {
        emitter.hint("@$0 prefetch.global.L2 [$1];", "b,l", &[condition, address]);
    }

    fn sync_scope(&self, scope: Scope) -> &'static str {
        if scope == Scope::Device { "device" } else { "block" }
    }

    fn approximate<'c>(&self, emitter: &Emitter<'c>, kind: Approximation, value: Value<'c>) -> Option<Value<'c>> {
        let name = match kind {
            Approximation::Reciprocal => "llvm.nvvm.rcp.approx.ftz.f",
            Approximation::Sqrt => "llvm.nvvm.sqrt.approx.ftz.f",
            Approximation::Rsqrt => "llvm.nvvm.rsqrt.approx.ftz.f",
            Approximation::Exp2 => "llvm.nvvm.ex2.approx.ftz.f32",
            Approximation::Log2 => "llvm.nvvm.lg2.approx.ftz.f",
            Approximation::Sin => "llvm.nvvm.sin.approx.ftz.f",
            Approximation::Cos => "llvm.nvvm.cos.approx.ftz.f",
        };
        let result = emitter.intrinsic(name, value.get_type(), &[value]);
        Some(if matches!(kind, Approximation::Log2) { without_log2_bias(emitter, result) } else { result })
    }

    fn has_half_fma(&self) -> bool {
        true
    }

    fn round_to_bfloat<'c>(&self, emitter: &Emitter<'c>, value: Value<'c>) -> Option<Value<'c>> {
        self.is_ampere_or_newer().then(|| {
            let rounded =
                emitter.cast(Opcode::FPTrunc, value, emitter.shaped_like(emitter.context.bf16_type().into(), value));
            emitter.bitcast(rounded, emitter.shaped_like(emitter.int_type(16), value))
        })
    }

    fn late_passes(&self) -> &'static str {
        gpu::LATE_PASSES
    }

    /// ptxas does its own, and does no worse without LLVM's, which takes over half of code generation.
    fn wants_strength_reduction(&self) -> bool {
        false
    }

    fn file_type(&self) -> FileType {
        FileType::Assembly
    }

    fn finish(&self, output: Vec<u8>, _entry: &EntryPoint) -> Result<Vec<u8>, Error> {
        Ok(assembler_faults::avoid(&String::from_utf8_lossy(&output)).into_bytes())
    }
}

/// PTX's conversion to 32 bits saturates and gives 0 for NaN, which LLVM would test for all the same.
fn float_to_integer<'c>(lowering: &Lowering<'_, 'c>, operand: ir::Value, to: Scalar) -> Lowered<'c> {
    let (emitter, from, width) = (lowering.emitter, lowering.type_of(operand).element(), to.size() * 8);
    if !from.is_float() || !to.is_integer() || width > 32 {
        return Lowered::Declined;
    }
    let name = if to.is_signed_integer() { "llvm.nvvm.f2i.rz" } else { "llvm.nvvm.f2ui.rz" };
    let floats = lowering.to_float(lowering.value(operand), from);
    let wide = emitter.map_lanes(floats, |lane| emitter.intrinsic(name, emitter.int_type(32), &[lane]));
    let limit =
        |name, value, bound: i64| emitter.overloaded(name, &[value, emitter.int(wide.get_type(), bound as u64)]);
    let clamped = match to.is_signed_integer() {
        true => limit("llvm.smax", limit("llvm.smin", wide, (1 << (width - 1)) - 1), -1 << (width - 1)),
        false => limit("llvm.umin", wide, (1 << width) - 1),
    };
    Lowered::Value(emitter.resize(clamped, width, false))
}

/// Compares a `uint` counter with a `size_t` limit in 32 bits. Otherwise LLVM widens the counter and all its uses.
fn narrow_less<'c>(emitter: &Emitter<'c>, left: Value<'c>, limit: Value<'c>) -> Lowered<'c> {
    let widening = left.as_instruction_value().filter(|instruction| instruction.get_opcode() == Opcode::ZExt);
    let counter = widening.and_then(|instruction| instruction.get_operand(0)?.value());
    let Some(counter) = counter.filter(|counter| counter.get_type() == emitter.int_type(32)) else {
        return Lowered::Declined;
    };
    let last =
        emitter.overloaded("llvm.umin", &[emitter.binary_with(Opcode::Sub, limit, 1), emitter.i64(u32::MAX.into())]);
    let is_within = emitter.compare(IntPredicate::ULE, counter, emitter.resize(last, 32, false));
    Lowered::Value(emitter.binary(Opcode::And, emitter.compare_with(IntPredicate::NE, limit, 0), is_within))
}

/// `lg2.approx` is up to 2.3 ULP too high between -2 and -1, where Metal allows 2. Taking just over half an ULP
/// lowers those results by one, and is too little to change any from -2 down.
fn without_log2_bias<'c>(emitter: &Emitter<'c>, logarithm: Value<'c>) -> Value<'c> {
    let float = |number: f32| emitter.bitcast(emitter.i32(number.to_bits()), emitter.float_type());
    let is_biased = emitter.compare_floats(FloatPredicate::OLT, logarithm, float(-1.0));
    emitter.select(is_biased, emitter.binary(Opcode::FSub, logarithm, float(0.51 * f32::EPSILON)), logarithm)
}
