//! Checks one dispatch, picks its code and fills in its argument block.

mod facts;
mod known_integers;

use msl_package::abi::{self, BindingFacts, LaunchHeader, Slot, Specialization};

use crate::backend::{Command, Dispatch};
use crate::bindings::{Backed, Binding, Bindings, Handle};
use crate::error::require;
use crate::pipeline::check_threadgroup_memory;
use crate::recording::{Gate, Recording};
use crate::reflection::{Argument, ArgumentKind};
use crate::texture::TextureObjects;
use crate::{Buffer, ComputePipelineState, Error, Result};

const MOST_BYTES: usize = 4096;
const RUN_ALIGNMENT: usize = 16;

/// What one argument receives.
#[derive(Clone, Copy)]
enum Bound<'a> {
    Nothing,
    /// Nothing was set, which is an error only if the compiled code still uses the argument.
    Missing,
    Buffer(&'a Buffer, Slot),
    Bytes(&'a [u8]),
    Threadgroup(Slot),
    Handle(&'a dyn Handle),
}

impl Backed for Bound<'_> {
    fn buffers(&self, each: &mut dyn FnMut(&Buffer)) {
        match self {
            Self::Buffer(buffer, _) => each(buffer),
            Self::Handle(handle) => handle.buffers(each),
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Grid<'a> {
    Threads([u32; 3]),
    /// A count of threadgroups, which will lie at this offset of the buffer.
    Indirect(&'a Buffer, usize),
}

/// The threads of a grid of whole threadgroups.
pub(crate) fn threads_in(groups: [u32; 3], group_size: [u32; 3]) -> Result<[u32; 3]> {
    match [0, 1, 2].map(|axis| groups[axis].checked_mul(group_size[axis])) {
        [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
        _ => Err(Error::Invalid(format!(
            "{groups:?} threadgroups of {group_size:?} threads make a grid of 2^32 threads or more along one axis"
        ))),
    }
}

/// Completes an indirect dispatch.
pub(crate) fn set_threadgroup_count(dispatch: &mut Dispatch, group_count: [u32; 3]) -> Result<()> {
    let header = dispatch.header();
    let header = LaunchHeader { grid_size: threads_in(group_count, header.group_size)?, group_count, ..header };
    dispatch.block[..size_of_val(&header)].copy_from_slice(bytemuck::bytes_of(&header));
    Ok(())
}

pub(crate) struct Launch<'a> {
    pub pipeline: &'a ComputePipelineState,
    pub bindings: &'a Bindings,
    pub grid: Grid<'a>,
    pub group_size: [u32; 3],
}

impl<'a> Launch<'a> {
    /// For the runtime's own kernels and for stages, which take too long to compile for each size of grid.
    #[cfg(any(feature = "jit", feature = "render"))]
    pub fn record(&self, recording: &mut Recording) -> Result<()> {
        self.record_with(recording, Self::facts)
    }

    pub fn record_tuned(&self, recording: &mut Recording) -> Result<()> {
        self.record_with(recording, Self::tuned_facts)
    }

    fn record_with(&self, recording: &mut Recording, facts: fn(&Self, &[Bound]) -> Specialization) -> Result<()> {
        let (device, name) = (self.pipeline.device(), &self.pipeline.reflection().name);
        let (own, other) = (device.id(), recording.device().id());
        require!(own == other, "a pipeline of device '{own}' cannot be used on device '{other}'");
        let threads = self.threads_per_group()?;
        let mut dynamic_memory = 0;
        let mut bound = Vec::with_capacity(self.pipeline.all_arguments().len());
        for argument in self.pipeline.all_arguments() {
            bound.push(self.bind(argument, &mut dynamic_memory)?);
        }
        let declared = self.pipeline.static_threadgroup_memory_length();
        check_threadgroup_memory(device, name, dynamic_memory.saturating_add(declared))?;
        let (grid_size, gate, count_buffer) = match self.grid {
            Grid::Threads(size) if size.contains(&0) => return Ok(()),
            Grid::Threads(size) => (size, None, None),
            Grid::Indirect(buffer, offset) => {
                require!(offset.is_multiple_of(4), "the indirect buffer's offset {offset} is not a multiple of 4");
                ([0; 3], Some(Gate::Indirect(buffer.address_of(offset, size_of::<[u32; 3]>())?)), Some(buffer))
            }
        };
        let unbound = self.bindings.indirect.iter().chain(count_buffer);
        bound.iter().try_for_each(|bound| recording.check_owns(bound))?;
        unbound.clone().try_for_each(|buffer| buffer.check_device(device))?;
        let variant = self.pipeline.variant(threads, facts(self, &bound))?;
        // The code may keep what the threadgroup arguments would hold in variables of its own.
        let uses_memory = |argument: &Argument| argument.is_used && argument.kind == ArgumentKind::ThreadgroupMemory;
        let dynamic_memory = if variant.kernel.function.arguments.iter().any(uses_memory) { dynamic_memory } else { 0 };
        let variables = variant.kernel.static_threadgroup_memory as usize;
        check_threadgroup_memory(device, name, dynamic_memory.saturating_add(variables))?;
        for (argument, bound) in variant.kernel.function.arguments.iter().zip(&bound) {
            let is_missing = argument.is_used && matches!(bound, Bound::Missing);
            require!(!is_missing, "{} is not bound", self.describe(argument));
        }

        let (log, first_log_format) = recording.log_for(&variant)?;
        let header = LaunchHeader {
            grid_size,
            group_size: self.group_size,
            group_count: [0, 1, 2].map(|axis| grid_size[axis].div_ceil(self.group_size[axis])),
            first_log_format,
            log,
            ..LaunchHeader::default()
        };
        let mut block = argument_block(&header, &bound, &variant.kernel.specialization.bindings, recording)?;
        let objects_of = |position: usize| match bound[position] {
            Bound::Handle(handle) => handle.texture_objects(),
            _ => None,
        };
        TextureObjects::append(&mut block, &variant.kernel, objects_of, recording)?;

        // Nothing can fail from here on.
        gate.into_iter().for_each(|gate| recording.wait_for(gate));
        bound.iter().for_each(|bound| recording.retain_all(bound));
        unbound.for_each(|buffer| recording.retain(buffer));
        let simdgroups = variant.kernel.coarsening.simdgroups(threads.div_ceil(abi::SIMD_WIDTH));
        recording.push(Command::Dispatch(Dispatch { variant, block, simdgroups, dynamic_memory, is_beside: false }));
        Ok(())
    }

    fn threads_per_group(&self) -> Result<u32> {
        let function = self.pipeline.reflection();
        let (name, [x, y, z]) = (&function.name, self.group_size);
        let threads = u128::from(x) * u128::from(y) * u128::from(z);
        let limit = self.pipeline.max_total_threads_per_threadgroup();
        require!(threads > 0, "a threadgroup of {x}x{y}x{z} has no threads");
        require!(
            threads <= limit.into(),
            "a threadgroup of {x}x{y}x{z} is too large: it has {threads} threads, and '{name}' allows at most {limit}"
        );
        if let Some(required @ [width, height, depth]) = function.required_threads_per_threadgroup {
            require!(
                required == self.group_size,
                "'{name}' requires threadgroups of {width}x{height}x{depth}, not {x}x{y}x{z}"
            );
        }
        Ok(threads as u32)
    }

    fn bind(&self, argument: &Argument, dynamic_memory: &mut usize) -> Result<Bound<'a>> {
        let Some(index) = argument.index.filter(|_| argument.is_used) else {
            return Ok(Bound::Nothing);
        };
        let bound = if argument.kind == ArgumentKind::ThreadgroupMemory {
            self.bindings.threadgroup_lengths.get(&index).map(|&length| {
                let slot = Slot { address: *dynamic_memory as u64, length: length as u64 };
                let padded = length.checked_next_multiple_of(RUN_ALIGNMENT).unwrap_or(usize::MAX);
                *dynamic_memory = dynamic_memory.saturating_add(padded);
                Ok(Bound::Threadgroup(slot))
            })
        } else {
            self.bindings.of_argument(argument).map(|binding| binding.check(argument))
        };
        // An array of handles may be filled in part.
        let bound = bound.unwrap_or(Ok(if argument.element.is_some() { Bound::Nothing } else { Bound::Missing }));
        bound.map_err(|cause| Error::Invalid(format!("{}: {cause}", self.describe(argument))))
    }

    fn describe(&self, argument: &Argument) -> String {
        let table = argument.kind.attribute();
        let (function, index) = (&self.pipeline.reflection().name, argument.index.unwrap_or_default());
        format!("argument '{}' of '{function}' ({table} {index})", argument.name)
    }
}

impl Binding {
    fn check(&self, argument: &Argument) -> Result<Bound<'_>> {
        let data_type = &argument.data_type;
        match self {
            Self::Null => Ok(Bound::Nothing),
            Self::Handle(handle) if argument.is_handle() => handle.check(argument).map(|()| Bound::Handle(&**handle)),
            Self::Handle(handle) => Err(Error::Invalid(format!("it takes a buffer, but was given this: {handle:?}"))),
            _ if argument.is_handle() => Err(Error::Invalid(format!("{} cannot take a buffer", data_type.name))),
            Self::Buffer(buffer, offset) => {
                let alignment = data_type.alignment.clamp(1, 4) as usize;
                require!(offset % alignment == 0, "offset {offset} is not a multiple of {alignment}");
                let address = buffer.address_of(*offset, 0)?;
                Ok(Bound::Buffer(buffer, Slot { address, length: (buffer.length() - offset) as u64 }))
            }
            Self::Bytes(bytes) => {
                let length = bytes.len();
                require!(length <= MOST_BYTES, "set_bytes takes at most {MOST_BYTES} bytes, not {length}");
                Ok(Bound::Bytes(bytes))
            }
        }
    }
}

fn inline_start(arguments: usize) -> usize {
    (size_of::<LaunchHeader>() + arguments * size_of::<Slot>()).next_multiple_of(RUN_ALIGNMENT)
}

fn argument_block(
    header: &LaunchHeader,
    bound: &[Bound],
    facts: &[BindingFacts],
    recording: &mut Recording,
) -> Result<Vec<u8>> {
    let inline_size: u32 = facts.iter().filter_map(|facts| facts.inline_length).sum();
    let mut next_inline = inline_start(bound.len());
    let mut block = vec![0; next_inline + inline_size as usize];
    let mut put = |offset: usize, bytes: &[u8]| block[offset..][..bytes.len()].copy_from_slice(bytes);
    put(0, bytemuck::bytes_of(header));
    for (position, bound) in bound.iter().enumerate() {
        let slot = match (*bound, facts.get(position).and_then(|facts| facts.inline_length)) {
            (Bound::Nothing | Bound::Missing, _) => Slot::default(),
            (Bound::Threadgroup(slot) | Bound::Buffer(_, slot), _) => slot,
            (Bound::Handle(handle), _) => Slot { address: handle.word(), length: 0 },
            (Bound::Bytes(bytes), None) => Slot { address: recording.stage(bytes)?, length: bytes.len() as u64 },
            (Bound::Bytes(bytes), Some(length)) => {
                let slot = Slot { address: next_inline as u64, length: bytes.len() as u64 };
                put(next_inline, bytes);
                next_inline += length as usize;
                slot
            }
        };
        put(size_of::<LaunchHeader>() + position * size_of::<Slot>(), bytemuck::bytes_of(&slot));
    }
    Ok(block)
}
