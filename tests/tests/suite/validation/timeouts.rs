//! Ending kernels that never finish.

use std::time::Duration;

use msl_runtime::{CompileOptions, Result};
use msl_tests::launch::shown;

use super::cpu;

const SOURCE: &str = "#include <metal_stdlib>
using namespace metal;
kernel void spins(device uint *x) { while (x[0] != 1) {} }
kernel void polls(device atomic_uint *x) { while (atomic_load_explicit(x, memory_order_relaxed) != 1) {} }
kernel void shares(device uint *x, uint t [[thread_index_in_threadgroup]]) {
    volatile threadgroup uint own[64];
    while (x[0] != 1) own[t] = t;
}
kernel void waits(device uint *x) { while (x[0] != 1) threadgroup_barrier(mem_flags::mem_threadgroup); }";

#[test]
fn an_endless_kernel_fails_and_the_device_goes_on() {
    let (device, queue) = (cpu(), shown(cpu().new_command_queue()));
    for validation in [false, true] {
        let library = shown(device.new_library_with_source(SOURCE, &CompileOptions::new().validation(validation)));
        for name in library.function_names() {
            let pipeline = shown(device.new_compute_pipeline_state(&shown(library.get_function(name, None))));
            let run = |flag: u32, timeout| -> Result<()> {
                let mut commands = queue.new_command_buffer();
                commands.set_timeout(timeout)?;
                let mut encoder = commands.new_compute_command_encoder();
                encoder.set_compute_pipeline_state(&pipeline);
                encoder.set_buffer(0, &device.new_buffer_with_data(&[flag])?, 0);
                encoder.dispatch_threadgroups([8, 1, 1], [64, 1, 1])?;
                encoder.end_encoding();
                commands.commit()?;
                commands.wait_until_completed()
            };
            let error = run(0, Duration::from_millis(20)).unwrap_err().to_string();
            assert!(error.contains(&format!("'{name}' timed out")), "{error}");
            shown(run(1, Duration::MAX));
        }
    }
}
