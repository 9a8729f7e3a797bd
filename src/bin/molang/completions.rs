//! `molang completions`: a script that lets a shell complete commands and flags.

use std::io::{self, Write};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will load the script
    shell: clap_complete::Shell,
}

const EXAMPLES: &str = "\
Examples:
  source <(molang completions bash)
  molang completions fish > molang.fish";

pub fn run(args: &Args, mut command: clap::Command) -> anyhow::Result<()> {
    // The generator panics if it cannot write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "molang", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
