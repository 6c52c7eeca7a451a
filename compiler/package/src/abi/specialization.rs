//! What a kernel that is compiled for one launch knows of it, and how its grid is then reshaped.

use serde::{Deserialize, Serialize};

use super::is_default;

/// What is known about a launch when its kernel is compiled. The default knows nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Specialization {
    pub group_size: Option<[u32; 3]>,
    /// The grid is a whole number of threadgroups, so that none shrinks.
    pub whole_groups: bool,
    /// `first_group` and `grid_origin` are zero.
    pub starts_at_origin: bool,
    /// The grid would fill the device even with several times fewer threads.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_large_grid: bool,
    /// Only for a kernel that multiplies matrices.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grid_room: GridRoom,
    /// The device could hold the whole grid at once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_small_grid: bool,
    /// The grid is so small that each thread can have 128 registers, and has few others to take turns with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_tiny_grid: bool,
    /// One for each argument, or empty.
    pub bindings: Vec<BindingFacts>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known_integers: Vec<KnownInteger>,
}

/// An integer or a `bool` in the inline data of the argument at a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KnownInteger {
    pub argument: u32,
    pub offset: u32,
    pub size: u32,
    pub bits: u64,
}

impl KnownInteger {
    /// In place of a position, for the count of threadgroups along the axis `offset`. Only a kernel that multiplies
    /// matrices is told.
    pub const GRID: u32 = u32::MAX;
}

/// How far neighbouring threadgroups could be merged. Each number is a small power of two, or 0 if it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GridRoom {
    /// Of the counts of threadgroups along x and y.
    pub divisors: [u8; 2],
    /// The grid would keep the device busy with this many times fewer threadgroups.
    pub surplus: u8,
}

impl GridRoom {
    /// About two for each multiprocessor of an H100.
    const ENOUGH_GROUPS: u32 = 256;

    pub fn of(groups: [u32; 3]) -> Self {
        let surplus = groups.into_iter().fold(1, u32::saturating_mul) / Self::ENOUGH_GROUPS;
        let surplus: u8 = 1 << surplus.clamp(1, 8).ilog2();
        Self { divisors: [0, 1].map(|axis| surplus.min(1 << groups[axis].trailing_zeros().min(2))), surplus }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BindingFacts {
    /// The address is a multiple of 16. Otherwise only the alignment of the argument's type, at most 4, is known.
    pub aligned: bool,
    /// No other binding of the launch reaches this memory, unless neither can be written.
    pub unaliased: bool,
    /// The data itself travels in the argument block, in this many bytes.
    pub inline_length: Option<u32>,
    /// What is known of a handle's word.
    #[serde(default, skip_serializing_if = "is_default")]
    pub known: KnownBits,
    /// Texture units can filter this texture, and nothing in the launch writes it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_texture_objects: bool,
}

/// Part of a word: `word & mask == value`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KnownBits {
    pub mask: u64,
    pub value: u64,
}

impl KnownBits {
    pub fn of(word: u64, mask: u64) -> Self {
        Self { mask, value: word & mask }
    }
}

/// How many threads of the dispatch each thread that is launched stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coarsening {
    #[default]
    None,
    /// Each SIMD-group does the work of this many in its threadgroup.
    Simdgroups(u32),
    /// Each threadgroup does the work of this many neighbours along x. Those that are left over come last, one each.
    Threadgroups(u32),
    /// Each threadgroup does the work of this many by this many neighbours along x and y, and none is left over.
    Neighbours([u32; 2]),
}

impl Coarsening {
    pub fn factor(self) -> u32 {
        match self {
            Self::None => 1,
            Self::Neighbours([x, y]) => x * y,
            Self::Simdgroups(factor) | Self::Threadgroups(factor) => factor,
        }
    }

    /// The SIMD-groups to launch for a threadgroup of this many.
    pub fn simdgroups(self, count: u32) -> u32 {
        if let Self::Simdgroups(factor) = self { count / factor } else { count }
    }

    /// The threadgroups to launch for a grid of this many.
    pub fn threadgroups(self, [x, y, z]: [u32; 3]) -> [u32; 3] {
        match self {
            Self::Threadgroups(factor) => [x / factor + x % factor, y, z],
            Self::Neighbours([across, down]) => [x / across, y / down, z],
            Self::None | Self::Simdgroups(_) => [x, y, z],
        }
    }
}
