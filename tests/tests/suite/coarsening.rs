//! Threads that are run as one give the same results, and are only run so where that is safe and looks faster.

use std::ops::Range;

use msl_compiler::{KernelOptions, Options, Program, Source, Specialization, Speedup, Target};
use msl_package::abi::Coarsening;
use msl_runtime::reflection::Scalar;
use msl_tests::launch::{Kernels, shown};
use msl_tests::tensor::Tensor;

const FOLDED: Coarsening = Coarsening::Simdgroups(4);
const MERGED: Coarsening = Coarsening::Threadgroups(4);

fn source(body: &str) -> Source {
    let text = format!(
        "#include <metal_stdlib>
        using namespace metal;
        #define barrier threadgroup_barrier(mem_flags::mem_threadgroup)
        uint count_down(uint x) {{ return x < 2 ? x : count_down(x - 1) + count_down(x - 2); }}
        kernel void k(device const uint *in, device uint *out, constant uint &n, threadgroup uint *dynamic,
                      uint i [[thread_position_in_grid]], uint t [[thread_index_in_threadgroup]],
                      uint g [[threadgroup_position_in_grid]], uint size [[threads_per_threadgroup]]) {{
            threadgroup uint s[512];
            {body}
        }}"
    );
    Source::new("k.metal", text.as_bytes())
}

fn eager() -> Options {
    Options::new().speedup(Speedup::SelectiveCoarsening, false)
}

fn coarsening(body: &str, options: &Options, known: Specialization) -> Coarsening {
    let options_of_kernel = KernelOptions::new(Target::Nvidia(90)).specialization(known);
    shown(shown(Program::new(source(body), options)).compile("k", &options_of_kernel)).coarsening
}

fn large_grid(group_size: u32) -> Specialization {
    let group_size = Some([group_size, 1, 1]);
    Specialization { group_size, whole_groups: true, starts_at_origin: true, is_large_grid: true, ..Default::default() }
}

fn input(index: usize) -> usize {
    index * 7919 % 101
}

/// What the kernel knows. Its output starts as a copy of its input.
struct Thread {
    i: usize,
    t: usize,
    g: usize,
    n: usize,
    /// The positions in the grid of those that share its threadgroup.
    group: Range<usize>,
}

impl Thread {
    fn simdgroup(&self) -> Range<usize> {
        let first = self.i - self.t % 32;
        first..self.group.end.min(first + 32)
    }
}

struct Case {
    body: &'static str,
    expected: fn(&Thread) -> usize,
    /// For threadgroups of 512 and of 64.
    ways: [Coarsening; 2],
}

const CASES: [Case; 14] = [
    Case { body: "out[i] += in[i] * t;", expected: |it| input(it.i) * (it.t + 1), ways: [FOLDED, MERGED] },
    Case {
        body: "if (i >= n) return; uint x = in[i]; if (x % 5 == 0) return; out[i] = x + in[x];",
        expected: |&Thread { i, n, .. }| input(i) + if i < n && !input(i).is_multiple_of(5) { input(input(i)) } else { 0 },
        ways: [FOLDED, MERGED],
    },
    Case {
        body: "uint x = 1; if (i % 97 != 3) x = in[i]; else if (t > 40) x = in[t] + 2; out[i] = x;",
        expected: |&Thread { i, t, .. }| match (i % 97, t) {
            (3, ..=40) => 1,
            (3, _) => input(t) + 2,
            _ => input(i),
        },
        ways: [FOLDED, MERGED],
    },
    Case {
        body: "uint sum = 0; for (uint k = i; k < n; k += 300) sum += in[k]; out[i] = sum;",
        expected: |it| (it.i..it.n).step_by(300).map(input).sum(),
        ways: [FOLDED, MERGED],
    },
    // The way out of the loop follows a store, which must not be done twice.
    Case {
        body: "for (uint k = 0;; k++) { out[i] += 1000; if (in[(i + k) % n] < 30) break; out[i] += 1; }",
        expected: |it| input(it.i) + 1000 + 1001 * (0..).take_while(|k| input((it.i + k) % it.n) >= 30).count(),
        ways: [FOLDED, MERGED],
    },
    Case {
        body: "for (uint row = 0; row < n % 7 + 3; row++) for (uint k = 0; k < n; k++) {
                   uint x = in[(i + row + k) % n]; if (x < 40) break; if (x == 77) return; out[i] += x; }",
        expected: |&Thread { i, n, .. }| {
            let row = |row| (0..n).map(move |k| input((i + row + k) % n)).take_while(|&x| x >= 40);
            input(i) + (0..n % 7 + 3).flat_map(row).take_while(|&x| x != 77).sum::<usize>()
        },
        ways: [FOLDED, MERGED],
    },
    Case {
        body: "if (i / 32 % 3 == 1) return; uint x = in[i]; if (x % 2) out[i] = simd_sum(x);",
        expected: |it| match it.i / 32 % 3 != 1 && input(it.i) % 2 == 1 {
            true => it.simdgroup().map(input).filter(|x| x % 2 == 1).sum(),
            false => input(it.i),
        },
        ways: [FOLDED, MERGED],
    },
    Case {
        body: "s[t] = in[i]; barrier;
               for (uint step = 256; step > 0; step /= 2) { if (t < step && t + step < size) s[t] += s[t + step]; barrier; }
               out[i] = s[0] + t;",
        expected: |it| it.group.clone().map(input).sum::<usize>() + it.t,
        ways: [FOLDED, MERGED],
    },
    // Lanes rely on lockstep, with no barrier.
    Case {
        body: "s[t] = in[i]; out[i] = s[t & ~31u];",
        expected: |it| input(it.simdgroup().start),
        ways: [FOLDED, MERGED],
    },
    Case {
        body: "if (g % 3 == 1) return; s[t] = in[i]; barrier; out[i] = s[size - 1 - t];",
        expected: |it| input(if it.g % 3 == 1 { it.i } else { it.group.end - 1 - it.t }),
        ways: [FOLDED, Coarsening::None],
    },
    Case {
        body: "if (t >= 32) return; s[t] = in[i]; barrier; out[i] = s[0];",
        expected: |it| input(if it.t < 32 { it.group.start } else { it.i }),
        ways: [MERGED, MERGED],
    },
    Case {
        body: "if (i >= n) return; s[t] = in[i]; barrier; out[i] = s[0];",
        expected: |it| input(if it.i < it.n { it.group.start } else { it.i }),
        ways: [Coarsening::None; 2],
    },
    Case {
        body: "dynamic[t] = in[i]; barrier; out[i] = dynamic[size - 1 - t];",
        expected: |it| input(it.group.end - 1 - it.t),
        ways: [FOLDED, Coarsening::None],
    },
    // One address gives each thread another number, on which it then branches.
    Case {
        body: "threadgroup atomic_uint next; if (t == 0) atomic_store_explicit(&next, 0, memory_order_relaxed); barrier;
               uint own = atomic_fetch_add_explicit(&next, 1, memory_order_relaxed);
               if (own % 2) s[own] = in[i - t + own]; else s[own] = 7;
               barrier; out[i] = s[t];",
        expected: |it| if it.t % 2 == 1 { input(it.i) } else { 7 },
        ways: [FOLDED, MERGED],
    },
];

fn check(case: &Case, options: &Options, threads: usize, size: usize, is_in_place: bool) {
    let filled = || Tensor::new(Scalar::U32, (0..threads).map(|index| input(index) as f64));
    let (given, out, n) = (filled(), filled(), threads - 45);
    let launch = Kernels::new(source(case.body), options).launch("k");
    let launch = launch.tensors([if is_in_place { &out } else { &given }, &out]).values([n as u32]);
    launch.threadgroup_memory(4 * size).threads([threads, 1, 1], [size, 1, 1]);
    let wrong = out.values().into_iter().enumerate().position(|(i, found)| {
        let (t, first) = (i % size, i / size * size);
        found != (case.expected)(&Thread { i, t, g: i / size, n, group: first..threads.min(first + size) }) as f64
    });
    assert_eq!(wrong, None, "{threads} threads in groups of {size}: {}", case.body);
}

#[test]
fn folded_and_merged_threads_give_the_same_results() {
    for case in &CASES {
        assert_eq!([512, 64].map(|size| coarsening(case.body, &eager(), large_grid(size))), case.ways, "{}", case.body);
        // Whole threadgroups with some left over from merging, and then the last one shrinks.
        for (threads, size) in [(2560, 512), (704, 64), (2548, 512), (750, 64)] {
            check(case, &eager(), threads, size, false);
        }
    }
}

#[test]
fn a_kernel_may_work_in_place_emulated_too() {
    for (threads, size) in [(512, 512), (320, 64), (250, 64)] {
        check(&CASES[0], &eager(), threads, size, true);
    }
}

#[test]
fn large_grids_give_the_same_results() {
    for (case, size) in [(&CASES[1], 1024), (&CASES[8], 64)] {
        check(case, &Options::new(), (1 << 21) + 3 * size, size, false);
    }
}

#[test]
fn kernels_that_may_wait_or_that_call_are_left_alone() {
    for body in [
        "out[i] = in[i]; while (atomic_load_explicit((device atomic_uint *)out + t / 2, memory_order_relaxed) == 0) {}",
        "out[i] = in[i]; while (((volatile device uint *)out)[t / 2] == 0) {}",
        "out[i] = count_down(in[i]);",
        "uint own[200]; for (uint k = 0; k < n; k++) own[k] = in[i + k]; out[i] = own[t];",
        "simdgroup_half8x8 a; simdgroup_float8x8 c(1.0f); simdgroup_load(a, (device const half *)in + i / 32);
         simdgroup_multiply_accumulate(c, a, a, c); simdgroup_store(c, (device float *)out + i / 32 * 64);",
    ] {
        assert_eq!(coarsening(body, &eager(), large_grid(512)), Coarsening::None, "{body}");
    }
}

#[test]
fn only_light_kernels_on_large_grids_are_chosen() {
    let (light, usual) = (CASES[0].body, Options::new());
    assert_eq!(coarsening(light, &usual, large_grid(1024)), FOLDED);
    let heavy = "auto x = (device const uint4 *)in + 3 * i; ((device uint4 *)out)[i] = x[0] + x[1] + x[2];";
    for (body, options, known) in [
        (heavy, &usual, large_grid(1024)),
        ("for (uint k = t; k < n; k += 1024) out[i] += in[g * n + k];", &usual, large_grid(1024)),
        (light, &usual, Specialization { is_large_grid: false, ..large_grid(1024) }),
        (light, &usual, Specialization { starts_at_origin: false, ..large_grid(64) }),
        (light, &usual.clone().speedup(Speedup::ThreadCoarsening, false), large_grid(1024)),
        (light, &usual.clone().validation(true), large_grid(1024)),
    ] {
        assert_eq!(coarsening(body, options, known.clone()), Coarsening::None, "{known:?} {options:?}");
    }
}
