//! Generates the Molang of a pack. Most values stay small, so that poses are mostly finite and a wrong
//! bit shows, and most conditions differ between entities.

use super::super::choices::Choices;

/// The inputs that the host changes from frame to frame.
pub const INPUTS: [&str; 5] = ["q.health", "q.ground_speed", "q.is_baby", "q.variant", "q.position(1)"];

/// Gives a value to every variable but `v.late` and `v.never`.
pub const INITIALIZE: &str = "v.a = q.health; v.b = math.random(0, 3); v.c = 1; v.s.x = 2; v.s.inner.y = q.variant; \
    v.copy = v.s; v.mood = 'calm'; v.e = c.friend;";

pub const PUBLIC_VARIABLES: [&str; 4] = ["a", "b", "s", "mood"];

const NUMBERS: &str = "0 1 2 0.5 3 (-1) 0.25 45 (-0) 170";
const AWKWARD_NUMBERS: &str = "1e39 math.sqrt(-1) 1e-40 3e38 1e-8";
const VARIABLES: &str = "v.a v.b v.c v.s.x v.s.inner.y v.copy.x";
const FRAME_READS: &str = "q.anim_time q.anim_time q.life_time q.delta_time q.state_time q.key_frame_lerp_time this \
    q.all_animations_finished q.any_animation_finished";

/// What a pack's scripts may use. Some packs go without, to take the paths that these rule out.
#[derive(Clone, Copy, Debug)]
pub struct Features {
    pub loops: bool,
    pub arrows: bool,
}

pub struct Scripts<'c, C> {
    pub choices: &'c mut C,
    pub features: Features,
}

impl<C: Choices> Scripts<'_, C> {
    pub fn word(&mut self, words: &'static str) -> String {
        self.choices.word(words)
    }

    fn leaf(&mut self) -> String {
        match self.choices.below(64) {
            0..14 => self.word(NUMBERS),
            14..32 => self.choices.pick(&INPUTS).to_owned(),
            32..48 => self.word(VARIABLES),
            48..61 => self.word(FRAME_READS),
            61 | 62 => self.word("v.late v.late v.never v.mood v.attack_time"),
            _ => self.word(AWKWARD_NUMBERS),
        }
    }

    pub fn number(&mut self, depth: u32) -> String {
        let Some(below) = depth.checked_sub(1) else { return self.leaf() };
        let Features { loops, arrows } = self.features;
        match self.choices.below(20) {
            0..3 => self.leaf(),
            3..8 => format!("({} {} {})", self.number(below), self.word("+ - * / + *"), self.number(below)),
            8 | 9 => format!("math.{}({} * 90)", self.word("sin cos"), self.number(below)),
            10 => format!("math.{}({})", self.word("abs floor min_angle hermite_blend"), self.number(below)),
            11 => {
                let name = self.word("clamp lerp lerprotate ease_in_out_back");
                format!("math.{name}({}, {}, {})", self.number(below), self.leaf(), self.leaf())
            }
            12 | 13 => {
                format!("({} ? {} : {})", self.condition(below), self.number(below), self.number(below))
            }
            14 => format!("(v.late ?? {})", self.number(below)),
            15 => format!("math.{}(0, {})", self.word("random random_integer"), self.leaf()),
            16 => format!("q.{}({})", self.word("echo log"), self.number(below)),
            17 if loops => {
                format!("math.{}({}, 1, 3)", self.word("die_roll die_roll_integer"), self.passes())
            }
            18 | 19 if arrows => {
                format!("({}->{})", self.entity(), self.word("v.a v.b v.c v.s.x q.health q.echo(2)"))
            }
            _ => self.condition(below),
        }
    }

    pub fn condition(&mut self, depth: u32) -> String {
        match self.choices.below(8) {
            0..3 => format!("({} {})", self.choices.pick(&INPUTS), self.word(">0.5 <1 >1.5")),
            3 => "(v.mood == 'calm')".to_owned(),
            4 if depth > 0 => {
                format!(
                    "({} {} {})",
                    self.condition(depth - 1),
                    self.word("&& ||"),
                    self.condition(depth - 1)
                )
            }
            _ => format!("({} {} {})", self.number(depth), self.word("< > >= !="), self.leaf()),
        }
    }

    fn entity(&mut self) -> String {
        self.word("c.friend c.friend c.rival v.e c.me c.removed c.stranger")
    }

    /// A count that mostly differs between entities, and sometimes spends the budget.
    fn passes(&mut self) -> String {
        self.word("q.variant q.variant q.health 2 q.is_baby q.variant+1 0 q.variant*q.health*30")
    }

    pub fn statements(&mut self, depth: u32) -> String {
        self.block(depth, false)
    }

    fn block(&mut self, depth: u32, in_loop: bool) -> String {
        (0..=self.choices.below(3)).map(|_| self.statement(depth, in_loop)).collect::<Vec<_>>().join(" ")
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> String {
        let (below, Features { loops, arrows }) = (depth.saturating_sub(1), self.features);
        match self.choices.below(20) {
            4 => format!("v.late = {};", self.number(depth)),
            5 => format!("v.mood = {} ? 'calm' : 'wild';", self.condition(below)),
            6 => self.word("v.copy=v.s; v.s=v.copy; v.copy.inner=v.s.inner; t.s=v.s;v.c=t.s.x;"),
            7 => format!("t.n = {}; v.c = math.mod(v.c + t.n, 7);", self.number(depth)),
            8 | 9 if depth > 0 => {
                format!("{} ? {{ {} }};", self.condition(below), self.block(below, in_loop))
            }
            10 if depth > 0 => {
                let (condition, then) = (self.condition(below), self.block(below, in_loop));
                format!("{condition} ? {{ {then} }} : {{ {} }};", self.block(below, in_loop))
            }
            11 => format!("{} ? {{ return {}; }};", self.condition(below), self.number(below)),
            12 | 13 if in_loop => {
                format!("{} ? {{ {}; }};", self.condition(below), self.word("break continue"))
            }
            14..17 if loops && depth > 0 => {
                format!("loop({}, {{ {} }});", self.passes(), self.block(below, true))
            }
            17 if loops && arrows && depth > 0 => {
                format!("for_each(v.e, c.herd, {{ v.c = v.e->v.a; {} }});", self.block(below, true))
            }
            18 if arrows => {
                format!("{}->{} = {};", self.entity(), self.word("v.a v.b v.s.x"), self.number(below))
            }
            19 if arrows => {
                format!("v.copy = {}->v.s; v.mood = c.friend->v.mood;", self.word("c.friend c.rival"))
            }
            _ => format!("{} = math.clamp({}, -9, 9);", self.word(VARIABLES), self.number(depth)),
        }
    }

    /// The JSON of a field that gives a number.
    pub fn field(&mut self) -> String {
        match self.choices.below(12) {
            0..4 => self.word("0 1 0 2.5 -30 200 -0.0"),
            4 => format!("\"{}\"", self.word("2*3 1-1 -0 math.sin(30) 3-2")),
            5..11 => {
                let depth = self.choices.below(4);
                format!("\"{}\"", self.number(depth))
            }
            _ => format!("\"{} return {};\"", self.statements(1), self.number(1)),
        }
    }
}
