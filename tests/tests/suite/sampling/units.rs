//! NVIDIA's texture units give the library's results, and are used just where they do. Other devices run the same checks.

use fastrand::Rng;
use msl_compiler::{KernelOptions, Options, Program, Source, Specialization, Target};
use msl_package::abi::{BindingFacts, KnownBits};
use msl_package::texture::{FormatInfo, MAX_TEXTURE_OBJECTS};
use msl_runtime::{
    ComputePipelineState, DeviceId, PixelFormat, SamplerAddressMode, SamplerDescriptor, SamplerMinMagFilter, Speedup,
    StorageMode, Texture, TextureDescriptor, TextureSwizzle, TextureType,
};
use msl_tests::device;
use msl_tests::launch::shown;
use msl_tests::workload::time_commands;

use super::cases::random_levels;
use super::harness::{kernels, run};

const SOURCE: &str = "#include <metal_stdlib>
using namespace metal;
constexpr sampler blend(filter::linear), in_pixels(filter::linear, coord::pixel);
kernel void probe(device const float2 *points, device float4 *results, texture2d<float> t, sampler s,
                  uint i [[thread_position_in_grid]]) {
    results[i] = t.sample(s, points[i]);
}
kernel void pair(device const float2 *points, device float4 *results, array<texture2d<float>, 2> t,
                 texture2d<float, access::write> other, uint i [[thread_position_in_grid]]) {
    float2 at = points[i];
    results[i] = float4(t[0].sample(blend, at).r, t[1].sample(blend, at).r,
                        t[0].sample(in_pixels, at * 2, int2(1, 0)).r, t[0].sample(sampler(), at).r);
    if (at.x < 0) other.write(0, uint2(0));
}
kernel void shift(texture2d<float> in, texture2d<float, access::write> out, uint2 at [[thread_position_in_grid]]) {
    out.write(in.sample(in_pixels, float2(at) + float2(1.5f, 0.5f)), at);
}
#define ONE(s, n) *sum += t.sample(sampler(filter::linear, s_address(s), t_address(n)), sum->xy);
#define SIX(s) ONE(s, 0) ONE(s, 1) ONE(s, 2) ONE(s, 3) ONE(s, 4) ONE(s, 5)
kernel void many(device float4 *sum, texture2d<float> t) { SIX(0) SIX(1) SIX(2) SIX(3) SIX(4) SIX(5) }";

/// A step of a byte, which is what two weights in 256ths can cost, and the units' rounding of the result.
const TOLERANCE: f32 = 1.1 / 255.0;
/// Between the centres of two texels, where the second has a share of `SHARE`, or 77 256ths.
const POINT: [f32; 2] = [0.25 + SHARE / 2.0, 0.5];
const SHARE: f32 = 0.3;

fn pipeline(name: &str, has_units: bool) -> ComputePipelineState {
    kernels(SOURCE, &Options::new().speedup(Speedup::TextureUnits, has_units)).launch(name).pipeline
}

fn linear() -> SamplerDescriptor {
    SamplerDescriptor::new().with_filter(SamplerMinMagFilter::Linear)
}

fn filled(descriptor: &TextureDescriptor, levels: &[Vec<u8>]) -> Texture {
    let texture = shown(device().new_texture(descriptor));
    (0..).zip(levels).for_each(|(level, bytes)| shown(texture.write_level(level, bytes)));
    texture
}

fn ramp() -> Texture {
    filled(&TextureDescriptor::texture_2d(PixelFormat::R8Unorm, 2, 1), &[vec![0, 255]])
}

fn probe(
    pipeline: &ComputePipelineState,
    texture: &Texture,
    sampler: &SamplerDescriptor,
    points: &[[f32; 2]],
) -> Vec<[f32; 4]> {
    run(pipeline, points, |encoder| {
        encoder.set_texture(0, texture);
        encoder.set_sampler_state(0, &shown(device().new_sampler_state(sampler)));
    })
}

/// The coarseness of the weight shows who filtered a ramp at `POINT`.
#[track_caller]
fn assert_filtered(found: f32, suits_units: bool) {
    let expected = if suits_units && matches!(device().id(), DeviceId::Cuda(_)) { 77.0 / 256.0 } else { SHARE };
    assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
}

#[test]
fn they_filter_bound_textures_unless_turned_off() {
    let (on, off) = (pipeline("probe", true), pipeline("probe", false));
    assert_filtered(probe(&on, &ramp(), &linear(), &[POINT])[0][0], true);
    assert_filtered(probe(&off, &ramp(), &linear(), &[POINT])[0][0], false);
    let wide = filled(&TextureDescriptor::texture_2d(PixelFormat::R16Unorm, 2, 1), &[vec![0, 0, 255, 255]]);
    assert_filtered(probe(&on, &wide, &linear(), &[POINT])[0][0], false);
}

#[test]
fn a_texture_in_a_buffer_has_them_if_it_is_aligned() {
    let pipeline = pipeline("probe", true);
    for mode in [StorageMode::Managed, StorageMode::Shared] {
        for (offset, row, is_aligned) in [(512, 32, true), (16, 32, false), (0, 48, false)] {
            let descriptor = TextureDescriptor::texture_2d(PixelFormat::R8Unorm, 2, 2).with_storage_mode(mode);
            let texture = shown(shown(device().new_buffer(1024, mode)).new_texture(&descriptor, offset, row));
            shown(texture.write_level(0, &[0u8, 255, 0, 255]));
            assert_filtered(probe(&pipeline, &texture, &linear(), &[POINT])[0][0], is_aligned);
        }
    }
}

#[test]
fn each_sampler_has_its_object_unless_the_kernel_may_write_the_texture() {
    let (pipeline, [first, second, third]) = (pipeline("pair", true), [(); 3].map(|()| ramp()));
    for (written, declared) in [(&third, &third), (&second, &third), (&third, &second)] {
        let results: Vec<[f32; 4]> = run(&pipeline, &[POINT], |encoder| {
            (0..).zip([&first, &second, written]).for_each(|(index, texture)| encoder.set_texture(index, texture));
            encoder.use_resource(declared);
        });
        assert_filtered(results[0][0], true);
        assert_filtered(results[0][1], written == declared);
        assert_eq!(results[0][2..], [1.0, 0.0]);
    }
}

#[test]
fn they_see_earlier_writes_to_textures_that_the_host_has_dropped() {
    let (pipeline, [width, height]) = (pipeline("shift", true), [67, 9]);
    let descriptor = TextureDescriptor::texture_2d(PixelFormat::R8Unorm, width, height);
    for seed in 0..3 {
        let levels = random_levels(&mut Rng::with_seed(seed), &descriptor);
        let last = filled(&descriptor, &levels);
        time_commands(|commands| {
            let (pair, mut encoder) =
                ([last.clone(), filled(&descriptor, &[])], commands.new_compute_command_encoder());
            encoder.set_compute_pipeline_state(&pipeline);
            for pass in 0..6 {
                encoder.set_texture(0, &pair[pass % 2]);
                encoder.set_texture(1, &pair[1 - pass % 2]);
                shown(encoder.dispatch_threads([width, height, 1], [16, 4, 1]));
            }
        });
        let rows = levels[0].chunks(width as usize);
        let shifted = rows.flat_map(|row| (0..row.len()).map(|x| row[(x + 6).min(row.len() - 1)]));
        assert_eq!(shown(last.read_level::<u8>(0)), Vec::from_iter(shifted));
    }
}

/// Compares the units with the library, which the sweep holds against llvmpipe.
struct Comparison {
    pipelines: [ComputePipelineState; 2],
    faults: Vec<String>,
}

impl Comparison {
    fn new() -> Self {
        Self { pipelines: [false, true].map(|has_units| pipeline("probe", has_units)), faults: Vec::new() }
    }

    fn add(&mut self, texture: &Texture, sampler: &SamplerDescriptor, points: &[[f32; 2]], tolerance: f32) {
        let [library, units] = self.pipelines.each_ref().map(|pipeline| probe(pipeline, texture, sampler, points));
        let gap = |at: usize| (0..4).map(|lane| (library[at][lane] - units[at][lane]).abs()).max_by(f32::total_cmp);
        let mut wrong = Vec::from_iter((0..points.len()).map(|at| (gap(at).unwrap(), at)));
        wrong.retain(|(gap, _)| gap.is_nan() || *gap > tolerance);
        if let Some(&(_, at)) = wrong.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            let (mode, count, [x, y]) = (sampler.address_modes[0], wrong.len(), points[at]);
            let place = [x * texture.width() as f32, y * texture.height() as f32];
            let worst = format!("{:?} is not {:?} at {place:?}", units[at], library[at]);
            self.faults.push(format!("{texture:?}, {mode:?}: {count} points differ, and {worst}"));
        }
    }

    #[track_caller]
    fn finish(self) {
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
    }
}

fn random(descriptor: &TextureDescriptor) -> Texture {
    filled(descriptor, &random_levels(&mut Rng::with_seed(1), descriptor))
}

#[test]
fn they_agree_with_the_library_in_every_format_size_and_view() {
    use {PixelFormat::*, SamplerAddressMode::*, TextureSwizzle::*};
    let (mut comparison, mut numbers) = (Comparison::new(), Rng::with_seed(2));
    let mut points: Vec<_> = (0..512).map(|_| [(); 2].map(|()| numbers.f32() * 1.5 - 0.25)).collect();
    points.extend([[0.0, 1.0], [1.0, 0.0], [-1e9, 1e9]]);
    let mut compare = |texture, mode| comparison.add(&texture, &linear().with_address_mode(mode), &points, TOLERANCE);
    for format in [R8Unorm, RG8Unorm, RGBA8Unorm, BGRA8Unorm] {
        compare(random(&TextureDescriptor::texture_2d(format, 13, 7)), ClampToZero);
    }
    for (width, height) in [(1, 1), (3000, 3), (4096, 2), (2, 4095), (8191, 2), (16383, 2), (32768, 2), (2, 32767)] {
        for mode in [ClampToEdge, Repeat, MirrorRepeat] {
            compare(random(&TextureDescriptor::texture_2d(R8Unorm, width, height)), mode);
        }
    }
    let slices = TextureDescriptor::new(TextureType::D2Array, BGRA8Unorm, [32, 32, 1]).with_array_length(2).mipmapped();
    let part = shown(random(&slices).new_texture_view_from_slice(BGRA8Unorm, TextureType::D2, 1..3, 1..2));
    compare(shown(part.new_swizzled_view([Alpha, One, Red, Blue])), ClampToEdge);
    comparison.finish();
}

#[test]
fn the_nearest_texel_is_the_one_that_the_library_takes() {
    use {PixelFormat::*, SamplerAddressMode::*};
    let mut comparison = Comparison::new();
    let formats = [RGBA8Unorm, R8Unorm, BGRA8Unorm];
    for (format, mode) in formats.into_iter().zip([ClampToEdge, ClampToZero, MirrorClampToEdge]) {
        for width in [256, 32768] {
            // Either side of each edge, where a 512th of a texel counts.
            let near = [-5.0, -3.0, -1.0, 0.0, 1.0].map(|steps| steps / 1024.0);
            let places = (-3..260).chain([32000]).flat_map(|edge| near.map(|near| edge as f32 + near));
            let points: Vec<_> = places.map(|x| [x / width as f32, 0.5]).collect();
            let texture = random(&TextureDescriptor::texture_2d(format, width, 1));
            comparison.add(&texture, &SamplerDescriptor::new().with_address_mode(mode), &points, 0.0);
        }
    }
    comparison.finish();
}

#[test]
fn a_kernel_asks_for_one_object_for_each_sampler_up_to_a_limit() {
    let program = shown(Program::new(Source::new("units.metal", SOURCE), &Options::new()));
    let traits = u64::from(FormatInfo::of(PixelFormat::RGBA8Unorm).encoding.code()) << 48;
    let known = KnownBits::of(traits, u64::MAX << 48);
    let count = |name, arguments, position: usize| {
        let mut bindings = vec![BindingFacts { aligned: true, ..BindingFacts::default() }; arguments];
        bindings[position] = BindingFacts { known, has_texture_objects: true, ..BindingFacts::default() };
        let specialization = Specialization { bindings, ..Specialization::default() };
        let kernel =
            shown(program.compile(name, &KernelOptions::new(Target::Nvidia(80)).specialization(specialization)));
        assert!(kernel.texture_objects.iter().all(|object| object.argument as usize == position));
        (kernel.texture_objects.len(), String::from_utf8_lossy(&kernel.code).matches("tex.2d").count())
    };
    assert_eq!(count("pair", 5, 2), (3, 3));
    assert_eq!(count("many", 2, 1), (MAX_TEXTURE_OBJECTS, MAX_TEXTURE_OBJECTS));
}
