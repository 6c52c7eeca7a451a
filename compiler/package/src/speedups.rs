//! The optimisations that are there only for speed, each of which can be turned off.

macro_rules! speedups {
    ($($(#[doc = $doc:literal])+ $speedup:ident $name:literal,)*) => {
        /// An optimisation that changes a kernel's speed, and its results at most by rounding. Turning one off helps
        /// to measure it, or to get round a fault in it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Speedup {
            $($(#[doc = $doc])+ $speedup,)*
        }

        impl Speedup {
            pub const ALL: &[Self] = &[$(Self::$speedup,)*];

            /// As `-fno-NAME` and `MSL_DISABLE` spell it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$speedup => $name,)*
                }
            }
        }
    };
}

speedups! {
    /// Compiles for the threadgroup size of the launch.
    GroupSize "group-size",
    /// Drops the code for threadgroups at the edge of the grid, when none shrinks.
    WholeGroups "whole-groups",
    /// Drops the grid's origin, when it is zero.
    GridOrigin "grid-origin",
    /// Relies on a binding that starts on a multiple of 16.
    AlignedBindings "aligned-bindings",
    /// Reorders the accesses to a binding that no other overlaps.
    SeparateBindings "separate-bindings",
    /// Passes small `set_bytes` data in the kernel's parameters.
    InlineData "inline-data",
    /// Compiles for the sizes, strides and other integers in that data.
    KnownIntegers "known-integers",
    /// Starts a small grid before the one ahead has ended, and overlaps the dispatches of a concurrent encoder.
    EarlyStart "early-start",
    /// Compiles for the pixel formats and the samplers that are bound.
    KnownHandles "known-handles",
    /// Has NVIDIA's texture units filter the textures that suit them.
    TextureUnits "texture-units",
    /// Unrolls loops to free arrays from memory, and to bring accesses and matrix products together.
    EarlyUnrolling "early-unrolling",
    /// Takes it that signed arithmetic in an array index does not overflow.
    ExactIndices "exact-indices",
    /// Tests addresses at run time, in order to use wide accesses.
    AlignmentTests "alignment-tests",
    /// Leaves out the barrier between threadgroup stores that a GPU issues in order.
    OrderedStores "ordered-stores",
    /// Uses a target's own ways to reduce, scan and shuffle, rather than shuffles of single words.
    NativeSimd "native-simd",
    /// Fuses matrix products for tensor cores, WMMA or MFMA.
    MatrixUnits "matrix-units",
    /// Splits `float` factors into pieces that tensor cores multiply exactly.
    SplitFactors "split-factors",
    /// Renumbers lanes, so that a kernel which looks at a matrix's elements can use tensor cores too.
    LaneRenumbering "lane-renumbering",
    /// Leaves gaps in the threadgroup memory of a kernel that uses tensor cores, against bank conflicts.
    TilePadding "tile-padding",
    /// Has such a kernel read a factor with one tile load, where each lane would fetch its own elements.
    TileLoads "tile-loads",
    /// Merges the neighbouring threadgroups of such a kernel that load the same tiles.
    TileSharing "tile-sharing",
    /// Has such a kernel load its next tile while it multiplies the present one.
    TilePreloading "tile-preloading",
    /// Keeps those four for tensor cores, rather than for any product of matrices.
    SelectiveStaging "selective-staging",
    /// Has each thread of the machine do the work of several.
    ThreadCoarsening "thread-coarsening",
    /// Coarsens only where it looks faster, rather than wherever it can be done.
    SelectiveCoarsening "selective-coarsening",
    /// Runs several trips of a loop as one, with their loads first.
    LoadBatching "load-batching",
    /// Gives the threads of a tiny grid more registers, and so batches heavy loops too.
    SpareRegisters "spare-registers",
    /// Has a threadgroup prefetch what a later one will load.
    Prefetching "prefetching",
    /// Reads a record that is not aligned to a word with a few wide loads.
    LoadMerging "load-merging",
    /// Converts bit fields to floats by a subtraction.
    SmallConversions "small-conversions",
    /// On the CPU, runs a SIMD-group's lanes as the lanes of the processor's vectors.
    VectorLanes "vector-lanes",
    /// On the CPU, runs lanes one after another where vectors look slower.
    ScalarLanes "scalar-lanes",
}

/// The names of speedups that are gone. Builds and packages still give them, so they are accepted and change nothing.
const RETIRED: &[&str] = &[];

/// A set, which by default has them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Speedups {
    disabled: u64,
}

impl Speedups {
    pub const fn has(self, speedup: Speedup) -> bool {
        self.disabled >> speedup as u32 & 1 == 0
    }

    #[must_use]
    pub const fn with(self, speedup: Speedup, is_enabled: bool) -> Self {
        let bit = 1 << speedup as u32;
        Self { disabled: if is_enabled { self.disabled & !bit } else { self.disabled | bit } }
    }

    /// `None` if no speedup has ever had this name.
    pub fn with_named(self, name: &str, is_enabled: bool) -> Option<Self> {
        let found = Speedup::ALL.iter().find(|speedup| speedup.name() == name);
        found.map(|&speedup| self.with(speedup, is_enabled)).or(RETIRED.contains(&name).then_some(self))
    }

    #[must_use]
    pub fn without(self, speedups: impl IntoIterator<Item = Speedup>) -> Self {
        speedups.into_iter().fold(self, |rest, speedup| rest.with(speedup, false))
    }
}
