//! A loop whose loads are made several trips ahead still sees its own stores.

use super::{buffer, pipeline, run, words};

const THREADS: usize = 64;
/// The bytes that each thread has to itself.
const ROW: usize = 512;

/// Loads `From`s and stores `To`s in one row, with any distance between the two.
fn source(from: &str, to: &str, work: &str) -> String {
    format!(
        "kernel void k(device const uchar *a, device uchar *b, constant uint4 &shape, uint t [[thread_position_in_grid]]) {{
            device const {from} *from = (device const {from} *)(a + {ROW} * t) + shape.x;
            device {to} *to = (device {to} *)(b + {ROW} * t) + shape.y;
            for (uint i = t % 3; i < shape.z; i += shape.w) {work}
        }}"
    )
}

fn check(from: (&str, usize), to: (&str, usize), work: &str, reference: fn(&dyn Fn(usize) -> u32, usize) -> u32) {
    let (kernel, mut random) = (pipeline(&source(from.0, to.0, work)), fastrand::Rng::with_seed(1));
    for _ in 0..60 {
        let mut expected: Vec<u8> = (0..THREADS * ROW).map(|_| random.u8(..)).collect();
        let data = buffer(&expected);
        let [first, stored, end, step] = [0..12, 0..12, 0..24, 1..3].map(|range| random.usize(range));
        run(&kernel, &[&data, &data], |encoder| {
            encoder.set_bytes(2, &[first, stored, end, step].map(|number| number as u32));
            encoder.dispatch_threads([THREADS as u32, 1, 1], [32, 1, 1])
        })
        .unwrap();
        for (thread, row) in expected.chunks_mut(ROW).enumerate() {
            for trip in (thread % 3..end).step_by(step) {
                let load = |index: usize| {
                    let bytes = &row[(first + index) * from.1..][..from.1];
                    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
                };
                let value = reference(&load, trip);
                row[(stored + trip) * to.1..][..to.1].copy_from_slice(&value.to_le_bytes()[..to.1]);
            }
        }
        assert!(words(&data) == bytemuck::pod_collect_to_vec::<_, u32>(&expected), "{first} {stored} {end} {step}");
    }
}

#[test]
fn a_store_may_hit_any_part_of_a_later_load() {
    for (from, to) in [(("uint", 4), ("uint", 4)), (("uint", 4), ("uchar", 1)), (("uchar", 1), ("uint", 4))] {
        check(from, to, "to[i] = from[i] * 3 + 1;", |load, trip| load(trip).wrapping_mul(3).wrapping_add(1));
    }
}

#[test]
fn a_store_under_a_condition_is_seen_too() {
    let work = "if (uint value = from[i] * 3; value != to[i]) to[i] = value;";
    check(("uint", 4), ("uint", 4), work, |load, trip| load(trip).wrapping_mul(3));
}

#[test]
fn so_is_one_in_a_loop_with_many_loads() {
    let work = "to[i] = from[i] ^ from[i + 2] ^ from[i + 3] ^ from[2 * i];";
    check(("ushort", 2), ("ushort", 2), work, |load, i| load(i) ^ load(i + 2) ^ load(i + 3) ^ load(2 * i));
}
