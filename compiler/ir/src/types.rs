//! The types of values, and the extent of objects in memory.

use crate::{AddressSpace, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A scalar if there is one lane, else a vector of 2, 3, 4, 8 or 16.
    Numeric(Scalar, u8),
    /// Takes 8 bytes in memory, whatever the address space.
    Pointer(AddressSpace),
}

impl Type {
    pub const BOOL: Self = Self::scalar(Scalar::Bool);
    pub const U32: Self = Self::scalar(Scalar::U32);
    pub const U64: Self = Self::scalar(Scalar::U64);

    pub const fn scalar(scalar: Scalar) -> Self {
        Self::Numeric(scalar, 1)
    }

    /// The type of each lane. A pointer counts as one `U64`.
    pub const fn element(self) -> Scalar {
        match self {
            Self::Numeric(scalar, _) => scalar,
            Self::Pointer(_) => Scalar::U64,
        }
    }

    pub const fn lanes(self) -> u8 {
        match self {
            Self::Numeric(_, lanes) => lanes,
            Self::Pointer(_) => 1,
        }
    }

    /// The bytes that a load or store touches. The padding of a three-lane vector is not among them.
    pub const fn access_size(self) -> u32 {
        match self {
            Self::Numeric(scalar, lanes) => scalar.size() * lanes as u32,
            Self::Pointer(_) => 8,
        }
    }

    /// How many of a GPU's 32-bit registers a value takes.
    pub fn registers(self) -> u32 {
        self.access_size().div_ceil(4)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
}
