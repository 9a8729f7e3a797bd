//! Shows each run-time report once.

use std::collections::HashSet;
use std::fmt::Display;

use molang_jit::pack::{ParticleReport, Particles};
use molang_jit::{Report, Severity};

use crate::diagnostic;

/// A script can log a new value in every frame, so only this many are shown.
const MOST_LOGS: usize = 1000;

/// The run-time reports that have been shown.
#[derive(Default)]
pub struct Reports {
    shown: HashSet<String>,
    logs: usize,
}

impl Reports {
    pub fn of_entity(&mut self, frame: u32, report: &Report) {
        self.show(frame, report, matches!(report, Report::Log(_)));
    }

    pub fn of_particles(&mut self, frame: u32, particles: &mut Particles) {
        for (effect, report) in particles.take_reports() {
            let is_log = matches!(report, ParticleReport::Log(_) | ParticleReport::Script(Report::Log(_)));
            self.show(frame, &format_args!("`{}`: {report}", diagnostic::printable(&effect)), is_log);
        }
    }

    fn show(&mut self, frame: u32, report: &dyn Display, is_log: bool) {
        if is_log && self.logs == MOST_LOGS || !self.shown.insert(report.to_string()) {
            return;
        }
        diagnostic::say(Severity::Warning, format_args!("frame {frame}: {report}"));
        self.logs += usize::from(is_log);
        if is_log && self.logs == MOST_LOGS {
            diagnostic::say(Severity::Warning, format_args!("only the first {MOST_LOGS} logs are shown"));
        }
    }
}
