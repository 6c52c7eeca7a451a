//! The size of our AMD code beside clang's for the CUDA twins. It needs no GPU.

use std::path::Path;
use std::process::Command;

use msl_compiler::{KernelOptions, Options, Program, Source, Target};
use msl_package::abi::{BindingFacts, Specialization};
use msl_tests::code_object::{CHIPS, Usage};
use msl_tests::launch::shown;
use msl_tests::workload::{Argument, Workload, classic};

/// Only the shape of a launch matters here, not its size.
const SIDE: usize = 64;
const CLANG_FLAGS: &str = "-x hip -O3 --cuda-device-only --no-gpu-bundle-output -nogpulib -nogpuinc \
    -ffast-math -fno-finite-math-only -fno-hip-fp32-correctly-rounded-divide-sqrt";

pub fn report() {
    println!("Instructions, vector registers and scalar registers: ours / clang's\n");
    println!("| Kernel | {} |\n|---|{}", CHIPS.join(" | "), "--:|".repeat(CHIPS.len()));
    let mut ratios = CHIPS.map(|_| Vec::new());
    for workload in classic::ALL.map(|build| build(SIDE)) {
        let cells = CHIPS.iter().zip(&mut ratios).map(|(chip, ratios)| {
            let [ours, theirs] = [ours(&workload, chip), clangs(&workload, chip)].map(|code| counts(&code));
            ratios.push([0, 1, 2].map(|kind| f64::from(ours[kind]) / f64::from(theirs[kind])));
            [0, 1, 2].map(|kind| format!("{}/{}", ours[kind], theirs[kind])).join(", ")
        });
        println!("| {} | {} |", workload.name, cells.collect::<Vec<_>>().join(" | "));
    }
    let summarize = |label: &str, summary: fn(Vec<f64>) -> f64| {
        let cell = |ratios: &Vec<[f64; 3]>| {
            [0, 1, 2].map(|kind| format!("{:.2}", summary(ratios.iter().map(|own| own[kind]).collect()))).join(", ")
        };
        println!("| {label} | {} |", ratios.each_ref().map(cell).join(" | "));
    };
    summarize("Geometric mean of the ratios", |ratios| ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64));
    summarize("Largest ratio", |ratios| ratios.into_iter().fold(0.0, f64::max));
}

/// The code that the JIT makes for the workload's launch.
fn ours(workload: &Workload, chip: &str) -> Vec<u8> {
    let facts = |argument: &Argument| {
        let inline_length =
            if let Argument::Bytes(bytes) = argument { Some(bytes.len().next_multiple_of(16) as u32) } else { None };
        BindingFacts { aligned: true, unaliased: true, inline_length, ..BindingFacts::default() }
    };
    let specialization = Specialization {
        group_size: Some(workload.group_size),
        whole_groups: true,
        starts_at_origin: true,
        bindings: workload.arguments.iter().map(facts).collect(),
        ..Specialization::default()
    };
    let program = shown(Program::new(shown(Source::read(&workload.source)), &Options::new()));
    let options = KernelOptions::new(Target::Amd(chip.into())).specialization(specialization);
    shown(program.compile(workload.name, &options)).code
}

fn clangs(workload: &Workload, chip: &str) -> Vec<u8> {
    let [x, y, _] = workload.group_size;
    let output = shown(tempfile::NamedTempFile::new());
    let mut clang = Command::new("clang-22");
    clang.args(CLANG_FLAGS.split(' ')).args([
        format!("--offload-arch={chip}"),
        format!("-DGROUP_X={x}"),
        format!("-DGROUP_Y={y}"),
    ]);
    clang.arg("-include").arg(workload.source.with_file_name("amd.h"));
    run(clang.arg(workload.source.with_extension("cu")).arg("-o").arg(output.path()));
    shown(std::fs::read(output.path()))
}

fn counts(code: &[u8]) -> [u32; 3] {
    let (usage, file) = (shown(Usage::of(code)), shown(tempfile::NamedTempFile::new()));
    shown(std::fs::write(file.path(), code));
    [instructions(file.path(), &usage), usage.vector_registers, usage.scalar_registers]
}

fn instructions(path: &Path, usage: &Usage) -> u32 {
    let bounds = [format!("--start-address={}", usage.code.start), format!("--stop-address={}", usage.code.end)];
    let listing = run(Command::new("llvm-objdump-22").arg("--disassemble").args(bounds).arg(path));
    listing.lines().filter(|line| line.starts_with('\t')).count() as u32
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{}: {error}", command.get_program().display()));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
