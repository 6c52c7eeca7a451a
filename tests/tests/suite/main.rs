//! End-to-end tests, in one binary because each binary links LLVM.
//!
//! They run on the device that `MSL_DEVICE` names, else the first GPU, else the CPU. A test that needs a GPU is marked
//! `#[ignore = "needs an NVIDIA GPU"]`, and `ci/test` includes those when it finds one.

mod runtime;

mod amd_code;
mod arithmetic;
mod candle;
mod corpus;
mod ggml;
mod mlx;

mod accuracy;
mod coarsening;
mod generated;
mod lane_vectors;
mod library;
mod limits;
mod lockstep;
mod matrix_products;
mod own_elements;
mod punning;
mod unpacking;
mod workloads;

mod raster;
mod rays;
mod sampling;
mod scenes;
mod stages;
mod staging;
mod textures;
mod validation;
