//! What differs between targets.

use inkwell::basic_block::BasicBlock;
use inkwell::targets::FileType;
use inkwell::values::FunctionValue;
use msl_ir::{self as ir, AddressSpace, Capabilities, Op, Scope};
use msl_package::abi::{Coarsening, LaunchHeader, MAX_THREADS_PER_THREADGROUP, SIMD_WIDTH, Slot, Specialization};
use msl_package::speedups::Speedup;

use crate::Error;
use crate::llvm::{Emitter, Machine, Value};
use crate::lower::{Lowering, ThreadgroupLayout};

/// A target. The methods are listed in the order in which a compilation first calls them.
pub trait Backend {
    /// What to ask of [`ir::prepare`].
    fn capabilities(&self) -> Capabilities;

    fn limits(&self) -> Limits;

    /// Runs the IR passes.
    fn prepare(&self, module: &mut ir::Module, specialization: &Specialization) -> Result<ir::Packing, ir::Error> {
        ir::prepare(module, specialization, &self.capabilities())
    }

    fn machine(&self) -> Machine;

    /// The LLVM address space that pointers into `space` have.
    fn pointer_space(&self, _space: AddressSpace) -> u16 {
        0
    }

    /// The LLVM address space that objects in `space` are made in. Their addresses are cast to the pointers' space.
    fn object_space(&self, space: AddressSpace) -> u16 {
        self.pointer_space(space)
    }

    /// Declares the function, returning nothing, that the IR's entry point becomes. The first parameter points at
    /// the argument block. Every other function receives the same parameters before its own, so that all find them
    /// in [`Lowering::inputs`].
    fn declare_entry<'c>(&self, emitter: &Emitter<'c>, entry: &EntryPoint) -> FunctionValue<'c>;

    /// The address at which a part of threadgroup memory starts, aligned as the layout asks and never null.
    fn threadgroup_memory<'c>(&self, lowering: &Lowering<'_, 'c>, region: Region) -> Value<'c>;

    /// Offered each operation before the common lowering. It must take `Hardware`, `Barrier` and `Simd`, as far
    /// as they can reach it, and may take any other. `ty` is the result's type.
    fn operation<'c>(&self, lowering: &Lowering<'_, 'c>, op: &Op, ty: Option<ir::Type>) -> Lowered<'c>;

    /// Whether a kernel can start before those ahead of it in its stream have ended.
    fn can_start_early(&self) -> bool {
        false
    }

    /// Called only for an entry point that [starts early](EntryPoint::starts_early).
    fn hand_over(&self, _lowering: &Lowering<'_, '_>, _step: Handover) {}

    /// Whether it pays to run several trips of a loop as one, so that their loads overlap.
    fn batches_loads(&self) -> bool {
        false
    }

    /// How many threads ahead of itself a thread should prefetch, if that pays.
    fn prefetch_distance(&self) -> Option<u32> {
        None
    }

    /// Starts to bring device memory into the last-level cache, if the condition holds.
    fn prefetch<'c>(&self, _emitter: &Emitter<'c>, _condition: Value<'c>, _address: Value<'c>) {}

    /// LLVM's name for the scope of atomics and fences.
    fn sync_scope(&self, scope: Scope) -> &'static str;

    /// Applies the target's instruction for an approximation to one `float`, if it has one.
    fn approximate<'c>(&self, _emitter: &Emitter<'c>, _kind: Approximation, _value: Value<'c>) -> Option<Value<'c>> {
        None
    }

    /// Whether `half` has a fused multiply-add of its own.
    fn has_half_fma(&self) -> bool {
        false
    }

    /// Rounds `float`s to the bits of `bfloat`s, if the target has an instruction for it.
    fn round_to_bfloat<'c>(&self, _emitter: &Emitter<'c>, _value: Value<'c>) -> Option<Value<'c>> {
        None
    }

    /// Called once all functions have their bodies, for example to wrap the entry point.
    fn after_lowering<'c>(&self, _emitter: &Emitter<'c>, _entry: &EntryPoint, _function: FunctionValue<'c>) {}

    /// The LLVM function passes that end the optimisation pipeline.
    fn late_passes(&self) -> &'static str;

    /// The LLVM module passes that follow them, even when nothing is optimised.
    fn module_passes(&self) -> &'static str {
        "globaldce"
    }

    /// The last chance to change the module, for example to define what code generation will call.
    fn after_optimization(&self, _emitter: &Emitter<'_>, _entry: &EntryPoint) -> Result<(), Error> {
        Ok(())
    }

    /// Called with the runs that each very long block has been cut into.
    fn after_cutting<'c>(&self, _emitter: &Emitter<'c>, _runs: &[BasicBlock<'c>]) {}

    fn wants_strength_reduction(&self) -> bool {
        true
    }

    fn file_type(&self) -> FileType {
        FileType::Object
    }

    /// Turns LLVM's output into what the runtime loads.
    fn finish(&self, output: Vec<u8>, entry: &EntryPoint) -> Result<Vec<u8>, Error>;
}

/// A back end's answer when it is offered an operation.
pub enum Lowered<'c> {
    Value(Value<'c>),
    /// It is lowered, and has no result.
    Effect,
    /// The common lowering is to do it.
    Declined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approximation {
    Reciprocal,
    Sqrt,
    Rsqrt,
    Exp2,
    Log2,
    Sin,
    Cos,
}

/// The points at which a kernel that starts early deals with its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handover {
    Start,
    /// Before the first access to device memory.
    Wait,
    /// After that, once no loop lies ahead.
    Release,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// The kernel's own variables.
    Static,
    /// What the launch allocates for threadgroup arguments.
    Dynamic,
}

/// In bytes.
pub struct Limits {
    pub static_threadgroup_memory: u64,
    pub argument_block: u64,
    /// For the locals of one function.
    pub thread_memory: u64,
}

/// A larger threadgroup would find no room beside the kernel before it.
const MOST_THREADS_WITH_SPARE_REGISTERS: u32 = 256;

/// The entry point as its launch sees it.
pub struct EntryPoint {
    /// The function's name, reduced to what every assembler accepts.
    pub symbol: String,
    pub specialization: Specialization,
    /// The most threads that a threadgroup may be asked to have.
    pub max_threads: u32,
    pub threads_per_simdgroup: u32,
    pub coarsening: Coarsening,
    pub starts_early: bool,
    /// The grid is too small to use the device's registers, unless each thread takes more than it needs.
    pub has_spare_registers: bool,
    pub threadgroup: ThreadgroupLayout,
    pub block: ArgumentBlock,
}

impl EntryPoint {
    pub fn new(module: &ir::Module, specialization: &Specialization, packing: ir::Packing) -> Result<Self, Error> {
        let function = &module.reflection;
        let fixed_size = specialization.group_size.or(function.required_threads_per_threadgroup);
        let fixed_threads = fixed_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
        let max_threads = fixed_threads.or(function.max_total_threads_per_threadgroup).unwrap_or(u32::MAX);
        let threads_per_simdgroup = if packing == ir::Packing::OnePerWave { ir::WIDE_WAVE } else { SIMD_WIDTH };
        let limit = MAX_THREADS_PER_THREADGROUP / threads_per_simdgroup * SIMD_WIDTH;
        if let Some(threads) = fixed_threads.filter(|&threads| threads > limit && packing != ir::Packing::Dense) {
            return Err(Error::TooManyThreads { threads, limit });
        }
        Ok(Self {
            symbol: format!("msl_{}", function.name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")),
            specialization: specialization.clone(),
            max_threads: max_threads.clamp(1, limit),
            threads_per_simdgroup,
            coarsening: module.coarsening,
            starts_early: false,
            has_spare_registers: specialization.is_tiny_grid
                && max_threads <= MOST_THREADS_WITH_SPARE_REGISTERS
                && module.settings.speedups.has(Speedup::SpareRegisters),
            threadgroup: ThreadgroupLayout::of(module),
            block: ArgumentBlock::new(function.arguments.len(), specialization, module.texture_objects.len()),
        })
    }

    /// The most threads that a threadgroup is launched with, padding included.
    pub fn launched_threads(&self) -> u32 {
        self.coarsening.simdgroups(self.max_threads.div_ceil(SIMD_WIDTH)) * self.threads_per_simdgroup
    }

    pub fn check(&self, module: &ir::Module, limits: &Limits) -> Result<(), Error> {
        let frame = |function: &ir::Function| {
            function.locals.iter().map(|(_, local)| local.layout.size).fold(0, u64::saturating_add)
        };
        let largest_frame = module.functions.iter().map(|(_, function)| frame(function)).max().unwrap_or(0);
        let needs = [
            ("threadgroup memory", self.threadgroup.size, limits.static_threadgroup_memory),
            ("thread memory", largest_frame, limits.thread_memory),
            ("arguments", self.block.size, limits.argument_block),
        ];
        match needs.into_iter().find(|(_, needed, limit)| needed > limit) {
            Some((resource, needed, limit)) => Err(Error::TooLarge { resource, needed, limit }),
            None => Ok(()),
        }
    }
}

/// Where things lie in the argument block.
pub struct ArgumentBlock {
    pub size: u64,
    /// For each argument, where its data starts if that is inline.
    pub inline_offsets: Vec<Option<u64>>,
    pub texture_objects_offset: u64,
}

impl ArgumentBlock {
    pub const ALIGNMENT: u32 = 16;

    fn new(argument_count: usize, specialization: &Specialization, texture_objects: usize) -> Self {
        let mut size = Self::slot_offset(argument_count);
        let mut place = |length: u32| {
            let offset = size.next_multiple_of(Self::ALIGNMENT.into());
            size = offset + u64::from(length);
            offset
        };
        let inline_offsets = (0..argument_count)
            .map(|position| specialization.bindings.get(position)?.inline_length.map(&mut place))
            .collect();
        let texture_objects_offset = place((texture_objects * size_of::<u64>()) as u32);
        Self { size: size.next_multiple_of(Self::ALIGNMENT.into()), inline_offsets, texture_objects_offset }
    }

    pub const fn slot_offset(position: usize) -> u64 {
        (size_of::<LaunchHeader>() + position * size_of::<Slot>()) as u64
    }
}
