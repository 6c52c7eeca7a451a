//! Dispatches that are compiled for their integers, start early or overlap still give the results of running in turn.

use msl_compiler::{KernelOptions, Program, Representation, Source, Specialization, Target};
use msl_package::abi::BindingFacts;
use msl_runtime::{CompileOptions, DispatchType};
use msl_tests::launch::shown;

use super::{PRELUDE, buffer, encoder, new_commands, pipeline, words, zeros};

/// Enough for the runtime to compile for a launch's integers.
const THREADS: u32 = 1 << 15;

#[test]
fn integers_may_change_at_every_dispatch() {
    let kernel = pipeline(
        "struct Shape { char bias; bool is_negated; ushort2 steps; long divisor; };
        kernel void k(device uint *out, constant Shape &shape, constant uint *terms, uint i [[thread_position_in_grid]]) {
            uint value = (i * shape.steps.x + shape.steps.y) / shape.divisor + shape.bias + terms[1] + terms[i % 2];
            out[i] = out[i] * 3 + (shape.is_negated ? -value : value);
        }",
    );
    let (out, mut commands, mut expected) = (zeros(THREADS as usize), new_commands(), vec![0u32; THREADS as usize]);
    let mut encoder = encoder(&mut commands, &kernel, &[&out]);
    // Some stay the same for long enough to be relied on, and the first shapes come back.
    for round in (0..9u32).chain(0..2) {
        let (bias, is_negated, step, divisor) = (-(round as i8), round % 2, 3 + round / 6, 7 + round / 8);
        encoder.set_bytes(1, &[u32::from(bias as u8) | is_negated << 8, step | 5 << 16, divisor, 0]);
        encoder.set_bytes(2, &[round, 11]);
        encoder.dispatch_threads([THREADS, 1, 1], [256, 1, 1]).unwrap();
        for (total, i) in expected.iter_mut().zip(0..) {
            let value = ((i * step + 5) / divisor + 11 + [round, 11][i as usize % 2]).wrapping_add(bias as u32);
            *total = total.wrapping_mul(3).wrapping_add(if is_negated == 1 { value.wrapping_neg() } else { value });
        }
    }
    encoder.end_encoding();
    commands.commit().unwrap();
    assert!(words(&out) == expected);
}

/// Reads two places that other threadgroups wrote. A long `delay` makes a dispatch end after those that follow it.
const MIX: &str = "kernel void mix(device const uint *a, device const uint *b, device uint *out, constant uint &delay,
                    uint i [[thread_position_in_grid]], uint n [[threads_per_grid]]) {
    uint x = a[n - 1 - i] * 3 + b[(i + 64) % n];
    for (uint k = 0; k < delay; k++) x = x * x + k;
    out[i] = x;
}";

#[test]
fn each_dispatch_sees_all_before_the_latest_barrier() {
    const COUNT: usize = 256;
    let (kernel, mut random) = (pipeline(MIX), fastrand::Rng::with_seed(1));
    for dispatch_type in [DispatchType::Serial, DispatchType::Concurrent] {
        let mut expected: Vec<Vec<u32>> = (0..8).map(|_| (0..COUNT).map(|_| random.u32(..)).collect()).collect();
        let (buffers, mut commands) = (Vec::from_iter(expected.iter().map(|data| buffer(data))), new_commands());
        let mut encoder = commands.new_compute_command_encoder_with_dispatch_type(dispatch_type);
        encoder.set_compute_pipeline_state(&kernel);
        for step in 0..150 {
            // One half of the buffers is read and the other written, in turns.
            let (read, written) = (step % 2 * 4, 4 - step % 2 * 4);
            for out in (written..written + 4).take(random.usize(1..=4)) {
                let [a, b] = [(); 2].map(|()| read + random.usize(..4));
                let delay = if random.u32(..4) == 0 { 500 } else { 0u32 };
                [a, b, out]
                    .into_iter()
                    .zip(0..)
                    .for_each(|(which, index)| encoder.set_buffer(index, &buffers[which], 0));
                encoder.set_bytes(3, &[delay]);
                // Few threadgroups may start sooner than many.
                let size = if random.bool() { 64 } else { 4 };
                encoder.dispatch_threads([COUNT as u32, 1, 1], [size, 1, 1]).unwrap();
                let first =
                    |i: usize| expected[a][COUNT - 1 - i].wrapping_mul(3).wrapping_add(expected[b][(i + 64) % COUNT]);
                let last = |i| (0..delay).fold(first(i), |x, k| x.wrapping_mul(x).wrapping_add(k));
                expected[out] = (0..COUNT).map(last).collect();
            }
            encoder.memory_barrier();
        }
        encoder.end_encoding();
        commands.commit().unwrap();
        assert!(buffers.iter().map(words).eq(expected), "{dispatch_type:?}");
    }
}

#[test]
fn a_kernel_waits_then_loads_and_then_lets_the_next_start() {
    let source = format!(
        "{PRELUDE}kernel void k(device const float4 *rows, device float *out, uint i [[thread_position_in_grid]]) {{
            float4 sum = 0;
            for (uint k = i % 32; k < 4096; k += 32) {{
                device const float4 *own = rows + 4 * (i / 32 * 4096 + k);
                sum += own[0] * own[1] + own[2] * own[3];
            }}
            out[i] = length(sum);
        }}"
    );
    let bindings = vec![BindingFacts { aligned: true, ..BindingFacts::default() }; 2];
    let known = Specialization {
        group_size: Some([64, 1, 1]),
        is_small_grid: true,
        is_tiny_grid: true,
        bindings,
        ..Specialization::default()
    };
    let program = shown(Program::new(Source::new("k.metal", source), &CompileOptions::new()));
    let options = KernelOptions::new(Target::Nvidia(90)).specialization(known);
    let ptx = shown(program.emit("k", &options, Representation::Assembly));
    let order = ["griddepcontrol.wait", "ld.global"].map(|text| ptx.find(text).expect(text));
    assert!(order.is_sorted(), "{ptx}");
    let last =
        ["ld.global", "\tgriddepcontrol.launch_dependents", "st.global"].map(|text| ptx.rfind(text).expect(text));
    assert!(last.is_sorted(), "{ptx}");
}
