//! Factors whose elements each lane fetches for itself give the same products when a tile load reads them.

use msl_compiler::{KernelOptions, Options, Program, Representation, Source, Specialization, Target};
use msl_runtime::reflection::Scalar::{F16, F32};
use msl_tests::launch::{Kernels, shown};
use msl_tests::reference::positions;
use msl_tests::tensor::Tensor;

const ELEMENTS: usize = 1024;
const THREADS: usize = 64;

/// Each of two SIMD-groups multiplies 16x16 matrices, whose elements lie at `left` and `right`.
struct Case {
    /// The start, and the steps for a row and for a column.
    left: [usize; 3],
    right: [usize; 3],
    /// Stands between the loads and the products.
    between: &'static str,
    has_tile_loads: bool,
}

const ROWS: Case = Case { left: [0, 16, 1], right: [8, 24, 1], between: "", has_tile_loads: true };

const CASES: [Case; 8] = [
    ROWS,
    Case { left: [16, 1, 40], right: [0, 1, 16], ..ROWS },
    Case { left: [0, 0, 1], right: [8, 1, 0], ..ROWS },
    Case { left: [0, 20, 1], ..ROWS },
    Case { left: [4, 16, 1], right: [0, 1, 20], has_tile_loads: false, ..ROWS },
    Case { left: [0, 32, 2], right: [0, 2, 32], has_tile_loads: false, ..ROWS },
    Case { between: "simdgroup_barrier(mem_flags::mem_none);", ..ROWS },
    Case { between: "barrier; for (uint i = 0; i < 16; i++) memory[i * 64 + t] = 9;", has_tile_loads: false, ..ROWS },
];

fn source(case: &Case) -> Source {
    let place = |[start, down, across]: [usize; 3]| format!("{start} + s * 256 + y * {down} + x * {across}");
    let (left, right, between) = (place(case.left), place(case.right), case.between);
    let text = format!(
        "#include <metal_stdlib>
        using namespace metal;
        #define barrier threadgroup_barrier(mem_flags::mem_threadgroup)
        #define each _Pragma(\"unroll\") for (uint i = 0; i < 2; i++) _Pragma(\"unroll\") for (uint j = 0; j < 2; j++)
        kernel void k(device float *out, device const half *in, uint t [[thread_index_in_threadgroup]],
                      uint s [[simdgroup_index_in_threadgroup]]) {{
            threadgroup half memory[{ELEMENTS}];
            for (uint i = t; i < {ELEMENTS}; i += {THREADS}) memory[i] = in[i];
            barrier;
            simdgroup_half8x8 a[2][2], b[2][2];
            each for (uint e = 0; e < 2; e++) {{
                uint y = i * 8 + (t / 4 & 4) + (t / 2 & 3), x = j * 8 + (t / 2 & 4) + t % 2 * 2 + e;
                a[i][j].thread_elements()[e] = memory[{left}];
                b[i][j].thread_elements()[e] = memory[{right}];
            }}
            {between}
            simdgroup_float8x8 c[2][2];
            each {{
                c[i][j] = simdgroup_float8x8(0.0f);
                for (uint n = 0; n < 2; n++) simdgroup_multiply_accumulate(c[i][j], a[i][n], b[n][j], c[i][j]);
            }}
            each simdgroup_store(c[i][j], out + s * 256 + i * 128 + j * 8, 16);
        }}"
    );
    Source::new("own.metal", text)
}

fn input(index: usize) -> f64 {
    (index * index % 13) as f64 - 6.0
}

#[test]
fn products_are_right() {
    for (number, case) in CASES.iter().enumerate() {
        let (values, out) = (Tensor::new(F16, (0..ELEMENTS).map(input)), Tensor::output(F32, 512));
        let kernels = Kernels::new(source(case), &Options::new());
        kernels.launch("k").tensors([&out, &values]).threads([THREADS, 1, 1], [THREADS, 1, 1]);
        let expected = positions([2, 16, 16]).map(|[simdgroup, row, column]| {
            let element =
                |[start, down, across]: [usize; 3], y, x| input(start + simdgroup * 256 + y * down + x * across);
            (0..16).map(|k| element(case.left, row, k) * element(case.right, k, column)).sum::<f64>()
        });
        assert_eq!(out.values(), Vec::from_iter(expected), "case {number}");
    }
}

#[test]
fn only_aligned_rows_that_are_unchanged_get_tile_loads() {
    let known = Specialization { group_size: Some([THREADS as u32, 1, 1]), whole_groups: true, ..Default::default() };
    let options = KernelOptions::new(Target::Nvidia(90)).specialization(known);
    for (number, case) in CASES.iter().enumerate() {
        let program = shown(Program::new(source(case), &Options::new()));
        let ptx = shown(program.emit("k", &options, Representation::Assembly));
        assert_eq!(ptx.contains("ldmatrix"), case.has_tile_loads, "case {number}");
    }
}
