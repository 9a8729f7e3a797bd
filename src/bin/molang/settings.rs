//! The flags that choose how expressions are compiled and run.

use molang_jit::pack::LoadOptions;
use molang_jit::{Compile, Dialect, Engine, EngineBuilder, Entity, Layout, Options, State, Version, World};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum BackendChoice {
    /// Machine code, or the interpreter where there can be none
    Jit,
    /// The interpreter alone
    Interpreter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DialectChoice {
    /// The game's Molang and packs
    Bedrock,
    /// Those of GeckoLib, Cobblemon and Yes Steve Model
    Java,
}

impl From<DialectChoice> for Dialect {
    fn from(choice: DialectChoice) -> Self {
        if choice == DialectChoice::Java { Dialect::Java } else { Dialect::Bedrock }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct Settings {
    /// How expressions run
    #[arg(long, value_enum, default_value = "jit")]
    pub backend: BackendChoice,
    /// Follow the rules of this min_engine_version [default: the pack's, else the latest]
    #[arg(long, value_name = "VERSION")]
    pub engine_version: Option<Version>,
    /// Whose Molang it is [default: java under assets/<mod>/ with no manifest, else bedrock]
    #[arg(long, value_enum)]
    pub dialect: Option<DialectChoice>,
    /// Make errors of the forms that the game refuses to load
    #[arg(long)]
    pub strict: bool,
    /// Read an unset variable as 0 and carry on, where the game ends the evaluation
    #[arg(long)]
    pub unset_is_zero: bool,
    /// Seed the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Accept names with this prefix, such as `ysm`; they read 0
    #[arg(long = "namespace", value_name = "PREFIX", value_parser = namespace)]
    pub namespaces: Vec<String>,
}

pub fn namespace(prefix: &str) -> Result<String, &'static str> {
    match Engine::<()>::builder().namespace(prefix).build() {
        Ok(_) => Ok(prefix.to_owned()),
        Err(_) => Err("expected a word that is not one of Molang's own prefixes, such as `ysm`"),
    }
}

impl Settings {
    pub fn load_options(&self, subpack: Option<&str>) -> LoadOptions {
        let options = LoadOptions::new().strict(self.strict).unset_is_zero(self.unset_is_zero);
        let options = self.engine_version.into_iter().fold(options, LoadOptions::version);
        let options = self.dialect.into_iter().map(Into::into).fold(options, LoadOptions::dialect);
        subpack.into_iter().fold(options, LoadOptions::subpack)
    }

    /// An engine with the chosen backend and namespaces.
    pub fn builder<W: World>(&self) -> EngineBuilder<W> {
        let policy = match self.backend {
            BackendChoice::Jit => Compile::OnFirstUse,
            BackendChoice::Interpreter => Compile::Never,
        };
        self.namespaces.iter().fold(Engine::builder().policy(policy), |builder, name| builder.namespace(name))
    }

    pub fn options(&self) -> Options {
        Options::new()
            .version(self.engine_version.unwrap_or_default())
            .dialect(self.dialect.map_or_default(Dialect::from))
            .strict(self.strict)
            .unset_is_zero(self.unset_is_zero)
    }

    /// A seeded state with nothing set.
    pub fn state(&self, layout: &Layout) -> State {
        let mut state = State::new(layout, Entity::NONE);
        state.seed(self.seed);
        state
    }
}
