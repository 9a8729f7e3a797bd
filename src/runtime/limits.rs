//! The bounds that a host can set on what untrusted content may cost.

/// Bounds on the time and memory that content may take. The defaults are far above real content,
/// and are the same in every build.
///
/// ```
/// let mut limits = molang_jit::Limits::default();
/// limits.work = 10_000;
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one expression or joined script. Default: 4 MiB.
    pub source_bytes: usize,
    /// Levels in an expression; each bracket and each operator of a chain adds one. Raising it
    /// takes more stack. Default: 512.
    pub depth: usize,
    /// Steps in one evaluation, with those that its callbacks nest in it. A pass of a loop as small
    /// as `v.n = v.n + 1;` is one step, and larger ones cost more by the time that they can take.
    /// Copying a struct or joining entity lists costs one for each member. Default: 1,100,000.
    pub work: u32,
    /// Steps in one frame of one entity, over all of its expressions. Its pose and its appearance
    /// each get this many. Default: 200,000.
    pub frame_work: u32,
    /// Members of a struct that is copied, at all depths. Default: 4,096.
    pub struct_members: usize,
    /// Levels of structs within structs. Default: 32.
    pub struct_depth: usize,
    /// Bytes in one name or string literal. Default: 1,024.
    pub name_bytes: usize,
    /// Bytes of structs and entity lists that one entity holds, with those that the running
    /// evaluation has made. Default: 2 MiB.
    pub entity_bytes: usize,
    /// Particle and sound effects that one entity starts in one frame. Default: 256.
    pub frame_effects: usize,
    /// Live particles of one `Particles`. A particle with large scripts or with loops counts as several, here and in
    /// the next two. Default: 2,000,000.
    pub particles: usize,
    /// Live particles of an emitter that the host has started, with those of all that it starts. Default: 65,536.
    pub emitter_particles: usize,
    /// Particles that are born in one update. An effect gets half of what is left. Default: 262,144.
    pub update_births: usize,
    /// Live emitters of one `Particles`. One with large scripts or with loops counts as several, here and in the
    /// next two. Default: 65,536.
    pub emitters: usize,
    /// Live emitters that come of one which the host has started. Default: 2,048.
    pub child_emitters: usize,
    /// Events of particle effects in one update, and the sounds and children that they start. An effect gets
    /// half of what is left. Default: 32,768.
    pub update_events: usize,
    /// Levels of particle effects that are started by others. Default: 16.
    pub effect_depth: usize,
    /// Steps in the birth, the update or the drawing of one particle, and likewise for an emitter or an event.
    /// Default: 1,024.
    pub particle_work: u32,
    /// Elements of an array, after the arrays that it names are spliced in. Default: 65,536.
    pub array_elements: usize,
    /// Distinct names in one layout, and distinct string and resource literals. Default: 262,144.
    pub names: usize,
    /// IR instructions in a program that becomes machine code; a larger one is interpreted. A sine
    /// counts as several, and values that stay in use across many calls or branches add to the
    /// count. Default: 50,000.
    pub compile_effort: usize,
    /// Operands and IR instructions that lowering one program or fused list asks for, before any is
    /// optimised away. Default: 4,000,000.
    pub program_size: usize,
    /// Operands and IR instructions that building one entity type or particle effect asks for, before any is optimised
    /// away, with its nested controllers unfolded. Its bones, keys and entries count too. Real types
    /// take 4 to 8 for each instruction that is kept. Default: 3,000,000.
    pub entity_size: usize,
    /// Levels of animation controllers within controllers. Default: 32.
    pub controller_depth: usize,
    /// Bytes in one file of a pack. Default: 64 MiB.
    pub file_bytes: u64,
    /// Bytes unpacked from one archive, the archives inside it included. Default: 512 MiB.
    pub archive_bytes: u64,
    /// Entries in one archive, the archives inside it included. Default: 200,000.
    pub archive_entries: usize,
    /// Values in one JSON file, counted by its commas and opening brackets. Default: 8,000,000.
    pub file_values: usize,
    /// Bytes of memory that one load keeps, over all of its packs. Default: 4 GiB.
    pub load_bytes: u64,
    /// Bytes of memory that a file may take for each byte that it has packed in an archive, or for
    /// every four that it has outside one. Its time is bounded in the same proportion. Default: 256.
    pub load_ratio: u64,
    /// Bytes of memory, with time to match, that the files of one load share when they need more
    /// than `load_ratio` gives. Geometries may inherit half as much again. Default: 160 MiB.
    pub load_reserve: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        source_bytes: 4 << 20,
        depth: 512,
        work: 1_100_000,
        frame_work: 200_000,
        struct_members: 4096,
        struct_depth: 32,
        name_bytes: 1024,
        entity_bytes: 2 << 20,
        frame_effects: 256,
        particles: 2_000_000,
        emitter_particles: 1 << 16,
        update_births: 1 << 18,
        emitters: 1 << 16,
        child_emitters: 2048,
        update_events: 1 << 15,
        effect_depth: 16,
        particle_work: 1024,
        array_elements: 1 << 16,
        names: 1 << 18,
        compile_effort: 50_000,
        program_size: 4_000_000,
        entity_size: 3_000_000,
        controller_depth: 32,
        file_bytes: 64 << 20,
        archive_bytes: 512 << 20,
        archive_entries: 200_000,
        file_values: 8_000_000,
        load_bytes: 4 << 30,
        load_ratio: 256,
        load_reserve: 160 << 20,
    };
}
