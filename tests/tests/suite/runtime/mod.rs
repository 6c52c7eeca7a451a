//! The runtime, through its public interface.

mod batches;
mod buffers;
mod commands;
mod dispatch;
mod errors;
mod events;
mod packages;
mod scheduling;
mod small_grids;

use std::fmt::Debug;

use msl_runtime::{
    Buffer, CommandBuffer, CompileOptions, ComputeCommandEncoder, ComputePipelineState, Device, Library, Pod, Result,
    StorageMode,
};
use msl_tests::device;

const PRELUDE: &str = "#include <metal_stdlib>\nusing namespace metal;\n";

/// `out[i] += amount`.
const ADD: &str = "kernel void add(device uint *out, constant uint &amount, uint i [[thread_position_in_grid]]) {
    out[i] += amount;
}";

fn library(source: &str) -> Library {
    let options = CompileOptions::new().logging(true);
    device().new_library_with_source(&format!("{PRELUDE}{source}"), &options).unwrap_or_else(|error| panic!("{error}"))
}

/// Of the source's first kernel.
fn pipeline(source: &str) -> ComputePipelineState {
    let library = library(source);
    let function = library.get_function(library.function_names()[0], None);
    function
        .and_then(|function| device().new_compute_pipeline_state(&function))
        .unwrap_or_else(|error| panic!("{error}"))
}

fn zeros(count: usize) -> Buffer {
    device().new_buffer(count * size_of::<u32>(), StorageMode::Managed).unwrap()
}

fn buffer<T: Pod>(data: &[T]) -> Buffer {
    device().new_buffer_with_data(data).unwrap()
}

fn words(buffer: &Buffer) -> Vec<u32> {
    buffer.to_vec().unwrap()
}

fn new_commands() -> CommandBuffer {
    device().new_command_queue().unwrap().new_command_buffer()
}

/// An encoder with the buffers bound from index 0 on.
fn encoder<'a>(
    commands: &'a mut CommandBuffer,
    pipeline: &ComputePipelineState,
    buffers: &[&Buffer],
) -> ComputeCommandEncoder<'a> {
    let mut encoder = commands.new_compute_command_encoder();
    encoder.set_compute_pipeline_state(pipeline);
    (0..).zip(buffers).for_each(|(index, &buffer)| encoder.set_buffer(index, buffer, 0));
    encoder
}

/// Runs what `encode` dispatches, and waits for it.
fn run(
    pipeline: &ComputePipelineState,
    buffers: &[&Buffer],
    encode: impl FnOnce(&mut ComputeCommandEncoder) -> Result<()>,
) -> Result<()> {
    let mut commands = new_commands();
    encode(&mut encoder(&mut commands, pipeline, buffers))?;
    commands.commit()?;
    commands.wait_until_completed()
}

/// Encodes [`ADD`] over the whole buffer.
fn encode_add(commands: &mut CommandBuffer, add: &ComputePipelineState, buffer: &Buffer, amount: u32) {
    let mut encoder = encoder(commands, add, &[buffer]);
    encoder.set_bytes(1, &[amount]);
    encoder.dispatch_threads([(buffer.length() / size_of::<u32>()) as u32, 1, 1], [64, 1, 1]).unwrap();
}

#[track_caller]
fn assert_fails<T: Debug>(outcome: Result<T>, expected: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(expected), "'{message}' does not say '{expected}'");
}
