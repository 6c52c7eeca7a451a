//! What is known of a launch, which its code may be compiled for.

use msl_package::abi::{self, BindingFacts, GridRoom, KnownInteger, Specialization};
use msl_package::texture::MAX_TEXTURE_OBJECTS;

use super::{Bound, Grid, Launch, RUN_ALIGNMENT, inline_start, known_integers};
use crate::Buffer;
use crate::bindings::Backed;
use crate::reflection::{Argument, DataType, Shape};

/// Inline data makes every launch copy more, so larger data goes through device memory.
const MOST_INLINE_BYTES: usize = 512;
/// Inline data stops where the block would outgrow CUDA's kernel parameters, with its texture objects.
const LARGEST_BLOCK: usize = 4096 - MAX_TEXTURE_OBJECTS * size_of::<u64>();
/// About eight times the threads that an H100 holds.
const LARGE_GRID: u32 = 1 << 21;
/// About as many threads as an H100 holds.
const SMALL_GRID: u32 = 1 << 18;
/// An H100 holds this many threads with 128 registers each.
const TINY_GRID: u32 = 1 << 16;
/// With fewer threads, a launch gains too little from code for its integers to be worth compiling it.
const SIZEABLE_GRID: u32 = 1 << 15;

impl Launch<'_> {
    fn is_large_grid(&self) -> bool {
        let is_large = |size: [u32; 3]| size.into_iter().fold(1, u32::saturating_mul) >= LARGE_GRID;
        matches!(self.grid, Grid::Threads(size) if is_large(size))
            && matches!(self.pipeline.device().target(), abi::Target::Nvidia(_))
    }

    pub(super) fn tuned_facts(&self, bound: &[Bound]) -> Specialization {
        let mut facts = self.facts(bound);
        let Grid::Threads(size) = self.grid else { return facts };
        let threads = size.into_iter().fold(1, u32::saturating_mul);
        facts.is_small_grid =
            threads <= SMALL_GRID && matches!(self.pipeline.device().target(), abi::Target::Nvidia(90..));
        facts.is_tiny_grid = facts.is_small_grid && threads <= TINY_GRID;
        let groups = [0, 1, 2].map(|axis| size[axis].div_ceil(self.group_size[axis]));
        facts.grid_room = GridRoom::of(groups);
        if threads < SIZEABLE_GRID {
            return facts;
        }
        for (position, argument) in self.pipeline.all_arguments().iter().enumerate() {
            if let (Bound::Bytes(bytes), Some(_)) = (bound[position], facts.bindings[position].inline_length) {
                known_integers::collect(position, argument, bytes, &mut facts.known_integers);
            }
        }
        if !facts.known_integers.is_empty() {
            let count = |(offset, count): (u32, u32)| KnownInteger {
                argument: KnownInteger::GRID,
                offset,
                size: 4,
                bits: count.into(),
            };
            facts.known_integers.extend((0..2).zip(groups).map(count));
        }
        facts
    }

    pub(super) fn facts(&self, bound: &[Bound]) -> Specialization {
        let arguments = self.pipeline.all_arguments();
        let reaches_anywhere = !self.bindings.indirect.is_empty()
            || arguments
                .iter()
                .any(|argument| argument.is_used && !argument.is_handle() && holds_pointers(&argument.data_type));
        let is_aliased = |position: usize, buffer: &Buffer| {
            bound.iter().enumerate().any(|(other, bound)| {
                let mut overlaps = false;
                if other != position && !(arguments[position].is_read_only && arguments[other].is_read_only) {
                    bound.buffers(&mut |reached| overlaps |= reached.overlaps(buffer));
                }
                overlaps
            })
        };
        let mut block_size = inline_start(bound.len());
        let bindings = bound.iter().enumerate().map(|(position, bound)| match *bound {
            Bound::Buffer(buffer, slot) => BindingFacts {
                aligned: slot.address % RUN_ALIGNMENT as u64 == 0,
                unaliased: !reaches_anywhere && !is_aliased(position, buffer),
                ..BindingFacts::default()
            },
            Bound::Bytes(bytes) => {
                // A reference covers its whole object, even where the host leaves off the padding at the end.
                let Argument { is_reference, is_read_only, data_type, .. } = &arguments[position];
                let least = if *is_reference { data_type.size as usize } else { 1 };
                let length = bytes.len().max(least).next_multiple_of(RUN_ALIGNMENT);
                let is_inline = *is_read_only && length <= MOST_INLINE_BYTES && block_size + length <= LARGEST_BLOCK;
                block_size += if is_inline { length } else { 0 };
                let inline_length = is_inline.then_some(length as u32);
                BindingFacts { aligned: true, unaliased: true, inline_length, ..BindingFacts::default() }
            }
            Bound::Handle(handle) => {
                // A texture unit's cache does not see the kernel's own writes.
                let mut has_texture_objects = handle.texture_objects().is_some() && arguments[position].is_read_only;
                handle.buffers(&mut |buffer| {
                    has_texture_objects = has_texture_objects
                        && !is_aliased(position, buffer)
                        && !self.bindings.indirect.iter().any(|declared| declared.overlaps(buffer));
                });
                BindingFacts { known: handle.known_bits(), has_texture_objects, ..BindingFacts::default() }
            }
            Bound::Threadgroup(_) | Bound::Nothing | Bound::Missing => {
                BindingFacts { aligned: true, ..BindingFacts::default() }
            }
        });
        let (whole_groups, starts_at_origin) = match self.grid {
            Grid::Threads(size) => {
                let limits = self.pipeline.device().backend().properties().max_groups_per_launch;
                let is_whole = (0..3).all(|axis| size[axis].is_multiple_of(self.group_size[axis]));
                (is_whole, (0..3).all(|axis| size[axis].div_ceil(self.group_size[axis]) <= limits[axis]))
            }
            Grid::Indirect(..) => (true, false),
        };
        Specialization {
            group_size: Some(self.group_size),
            whole_groups,
            starts_at_origin,
            is_large_grid: self.is_large_grid(),
            bindings: bindings.collect(),
            ..Specialization::default()
        }
    }
}

fn holds_pointers(data_type: &DataType) -> bool {
    match &data_type.shape {
        Shape::Pointer => true,
        Shape::Array { element, .. } => holds_pointers(element),
        Shape::Struct { members } => members.iter().any(|member| holds_pointers(&member.data_type)),
        shape => shape.is_handle(),
    }
}
