//! Each speedup can be turned off, which changes the code and not the results.

use msl_compiler::{KernelOptions, Program, Representation, Source, Specialization, Target};
use msl_package::abi::{BindingFacts, GridRoom, KnownBits, KnownInteger};
use msl_package::texture::{FormatInfo, PixelFormat};
use msl_runtime::reflection::Scalar;
use msl_runtime::{CompileOptions, Speedup};
use msl_tests::launch::{Kernels, shown};
use msl_tests::tensor::Tensor;

/// Has something for each speedup. All of its numbers are small integers, so that no order of summing rounds.
const SOURCE: &str = "#include <metal_stdlib>
using namespace metal;
kernel void mixed(device const float *in, device float *out, constant int &count, uint i [[thread_position_in_grid]],
                  uint t [[thread_index_in_threadgroup]], uint origin [[grid_origin]]
#ifdef TEXTURE
                  , texture2d<float> image) {
    if (image.sample(sampler(), 0.5f).x == count) return;
#else
                  ) {
#endif
    threadgroup half tile[128];
    float own[4], sum = in[i] + origin;
    for (int k = 0; k < 4; k++) own[k] = in[count + 4 * int(i) + k];
    for (int k = t; k < count; k += 32) sum += in[k];
    tile[t] = own[0] + own[1], tile[(t * 7 + count) % 32 + 32] = own[2] + own[3];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    simdgroup_half8x8 factor;
    simdgroup_float8x8 product(0.0f);
    simdgroup_load(factor, tile, 8);
    simdgroup_multiply_accumulate(product, factor, factor, product);
    out[i] = product.thread_elements()[0] + simd_sum(int(sum));
}
kernel void light(device const float *in, device float *out, uint i [[thread_position_in_grid]]) { out[i] = in[i]; }
kernel void tiled(device const half *in, device float *out, constant int &count, uint t [[thread_index_in_threadgroup]],
                  uint2 g [[threadgroup_position_in_grid]]) {
    threadgroup half tile[8][64];
    simdgroup_float8x8 sum(0.0f);
    for (int k = 0; k < count; k++) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        for (int i = 0; i < 2; i++) tile[t / 4][t % 4 * 2 + i] = in[(g.y * count + k) * 64 + 2 * t + i];
        threadgroup_barrier(mem_flags::mem_threadgroup);
        simdgroup_half8x8 factor;
        ((thread half2 &)factor.thread_elements()) = *(threadgroup half2 *)&tile[t / 4 & 4 | t / 2 & 3][t / 2 & 4 | t % 2 * 2];
        simdgroup_multiply_accumulate(sum, factor, factor, sum);
    }
    simdgroup_multiply(sum, sum, sum);
    simdgroup_store(sum, out + (g.y * 32 + g.x) * 64, 8);
}
kernel void quantised(device const ushort *in, device float *out, constant int &count, uint i [[thread_position_in_grid]]) {
    float sum = 0;
    for (int block = 0; block < count; block++)
        for (int k = 0; k < 9; k++) sum += (in + 9 * (i * count + block))[k] & 15;
    out[i] = sum;
}";

const THREADS: usize = 64;
const COUNT: usize = 200;

fn input(index: usize) -> f64 {
    (index * 7 % 5) as f64
}

fn expected(thread: usize) -> f64 {
    let (first, lane) = (thread / 32 * 32, thread % 32);
    let own = |lane: usize, k: usize| input(COUNT + 4 * (first + lane) + k);
    let mut tile = [0.0; 64];
    for lane in 0..32 {
        (tile[lane], tile[(lane * 7 + COUNT) % 32 + 32]) = (own(lane, 0) + own(lane, 1), own(lane, 2) + own(lane, 3));
    }
    let (row, column) = ((lane >> 2 & 4) + (lane >> 1 & 3), (lane >> 1 & 4) + (lane & 1) * 2);
    let product: f64 = (0..8).map(|k| tile[row * 8 + k] * tile[k * 8 + column]).sum();
    product + (0..COUNT).chain(first..first + 32).map(input).sum::<f64>()
}

fn check_results(options: &CompileOptions) {
    let values = Tensor::new(Scalar::F32, (0..COUNT + 4 * THREADS).map(input));
    let out = Tensor::new(Scalar::F32, [0.0; THREADS]);
    let kernels = Kernels::new(Source::new("mixed.metal", SOURCE), options);
    kernels.launch("mixed").tensors([&values, &out]).values([COUNT as i32]).threads([THREADS, 1, 1], [32, 1, 1]);
    assert_eq!(
        shown(out.buffer.to_vec::<f32>())[..THREADS],
        Vec::from_iter((0..THREADS).map(|i| expected(i) as f32)),
        "{options:?}"
    );
}

#[test]
fn results_are_the_same_without_each() {
    Speedup::ALL.iter().for_each(|&speedup| check_results(&CompileOptions::new().speedup(speedup, false)));
}

#[test]
fn results_are_the_same_without_any_emulated_too() {
    check_results(
        &Speedup::ALL.iter().fold(CompileOptions::new(), |options, &speedup| options.speedup(speedup, false)),
    );
}

#[test]
fn each_switch_changes_the_code() {
    let buffer = BindingFacts { aligned: true, unaliased: true, ..BindingFacts::default() };
    let traits = u64::from(FormatInfo::of(PixelFormat::R8Unorm).encoding.code()) << 48;
    let known = KnownBits::of(traits, u64::MAX << 48);
    let texture = BindingFacts { known, has_texture_objects: true, ..BindingFacts::default() };
    let bindings = vec![buffer, buffer, BindingFacts { inline_length: Some(16), ..buffer }, texture];
    let plain = Specialization {
        group_size: Some([32, 1, 1]),
        whole_groups: true,
        starts_at_origin: true,
        bindings,
        ..Specialization::default()
    };
    let count = KnownInteger { argument: 2, offset: 0, size: 4, bits: 100 };
    let launches = [
        ("mixed", Target::Nvidia(90), plain.clone()),
        ("mixed", Target::Cpu, Specialization { bindings: Vec::new(), ..plain.clone() }),
        ("tiled", Target::Nvidia(90), Specialization { grid_room: GridRoom::of([32, 32, 1]), ..plain.clone() }),
        ("tiled", Target::Cpu, plain.clone()),
        ("light", Target::Nvidia(90), plain.clone()),
        ("light", Target::Nvidia(90), Specialization { is_large_grid: true, ..plain.clone() }),
        (
            "quantised",
            Target::Nvidia(90),
            Specialization { is_small_grid: true, is_tiny_grid: true, known_integers: vec![count], ..plain.clone() },
        ),
    ];
    let code = |options: &CompileOptions, (name, target, known): &(&str, Target, Specialization)| {
        let program = shown(Program::new(Source::new("mixed.metal", SOURCE), &options.clone().define("TEXTURE", "1")));
        shown(program.emit(
            name,
            &KernelOptions::new(target.clone()).specialization(known.clone()),
            Representation::Llvm,
        ))
    };
    let usual = launches.each_ref().map(|launch| code(&CompileOptions::new(), launch));
    let idle = Speedup::ALL.iter().filter(|speedup| {
        let options = shown(CompileOptions::new().with_flags([format!("-fno-{}", speedup.name())]));
        launches.iter().zip(&usual).all(|(launch, usual)| code(&options, launch) == *usual)
    });
    assert_eq!(Vec::from_iter(idle), [] as [&Speedup; 0]);
}

#[test]
fn each_is_documented() {
    let page = shown(std::fs::read_to_string(msl_tests::root().join("docs/speedups.md")));
    Speedup::ALL.iter().for_each(|speedup| assert!(page.contains(&format!("`{}`", speedup.name())), "{speedup:?}"));
}
