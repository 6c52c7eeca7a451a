//! What validation and the switches for speedups ask of the passes.

use std::env;
use std::path::Path;

use msl_ir::{Settings, Validation};
use msl_package::abi::BindingFacts;
use msl_package::speedups::{Speedup, Speedups};
use msl_package::validation::{self, Place, Tolerated};
use msl_targets::SourceLine;

use crate::{Error, Options, Specialization, Target, Warnings};

/// These would hide an access from its check, or let LLVM take the check for granted.
const UNVALIDATED: [Speedup; 9] = [
    Speedup::KnownIntegers,
    Speedup::EarlyStart,
    Speedup::LoadMerging,
    Speedup::InlineData,
    Speedup::ExactIndices,
    Speedup::MatrixUnits,
    Speedup::ThreadCoarsening,
    Speedup::LoadBatching,
    Speedup::Prefetching,
];

impl Options {
    /// With what `MSL_VALIDATE` and `MSL_DISABLE` add.
    pub(crate) fn for_jit(&self) -> Result<Self, Error> {
        let options = self.clone().validation(self.validation || validation::is_forced());
        let disabled = env::var_os("MSL_DISABLE").unwrap_or_default();
        disabled.to_string_lossy().split([',', ' ']).filter(|name| !name.is_empty()).try_fold(
            options,
            |options, name| {
                let unknown = || {
                    let names: Vec<_> = Speedup::ALL.iter().map(|speedup| speedup.name()).collect();
                    Error::Flag { flag: name.into(), reason: format!("MSL_DISABLE takes only {}", names.join(", ")) }
                };
                Ok(Self { speedups: options.speedups.with_named(name, false).ok_or_else(unknown)?, ..options })
            },
        )
    }

    pub(crate) fn needs_lines(&self) -> bool {
        self.line_tables || self.validation || validation::is_forced()
    }

    pub(crate) fn settings(&self, target: &Target, lines: &[SourceLine]) -> Settings {
        if !self.validation {
            return Settings { speedups: self.speedups, validation: None };
        }
        let here = env::current_dir().unwrap_or_default();
        let place = |&SourceLine { ref path, line, column }: &SourceLine| {
            let file = Path::new(path).strip_prefix(&here).unwrap_or(path.as_ref()).display().to_string();
            Place { file, line, column }
        };
        let validation = Validation {
            places: lines.iter().map(place).collect(),
            tolerated: match self.warnings {
                Warnings::Ignore => Tolerated::Ignored,
                Warnings::Report => Tolerated::Warning,
                Warnings::AsErrors => Tolerated::Error,
            },
            has_host: matches!(target, Target::Cpu | Target::HostCpu),
            ..Validation::default()
        };
        Settings { speedups: self.speedups.without(UNVALIDATED), validation: Some(validation) }
    }
}

/// Forgets the facts that may not be used.
pub(crate) fn limit(known: &Specialization, speedups: Speedups) -> Specialization {
    let binding = |facts: &BindingFacts| BindingFacts {
        aligned: facts.aligned && speedups.has(Speedup::AlignedBindings),
        unaliased: facts.unaliased && speedups.has(Speedup::SeparateBindings),
        inline_length: facts.inline_length.filter(|_| speedups.has(Speedup::InlineData)),
        known: if speedups.has(Speedup::KnownHandles) { facts.known } else { Default::default() },
        has_texture_objects: facts.has_texture_objects && speedups.has(Speedup::TextureUnits),
    };
    Specialization {
        group_size: known.group_size.filter(|_| speedups.has(Speedup::GroupSize)),
        whole_groups: known.whole_groups && speedups.has(Speedup::WholeGroups),
        starts_at_origin: known.starts_at_origin && speedups.has(Speedup::GridOrigin),
        known_integers: if speedups.has(Speedup::KnownIntegers) { known.known_integers.clone() } else { Vec::new() },
        bindings: known.bindings.iter().map(binding).collect(),
        ..*known
    }
}
