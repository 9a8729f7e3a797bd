//! Generates valid Molang over the names of an [`Arena`](super::arena::Arena).

use super::choices::Choices;

/// What a program may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Nothing that leaves a trace, so it is compiled speculatively.
    EffectFree,
    /// No loops and no other entity's variables.
    LoopFree,
    Everything,
}

const UNARY: &str =
    "abs ceil floor trunc round sqrt exp ln sign sin cos asin acos atan min_angle hermite_blend";
const BINARY: &str = "atan2 pow copy_sign min max mod";
const TERNARY: &str = "clamp lerp lerprotate inverse_lerp";
pub const CURVES: &str = "quad cubic quart quint sine expo circ back bounce elastic";
const OPERATORS: &str = "+ - * / % < <= > >= && || + - * /";
const PLAIN_NUMBERS: &str = "0 1 2 0.5 3 (-1) 8 90 2.5e-1f true false math.pi";
const AWKWARD_NUMBERS: &str = "(-0) 1e-7 1.1920929e-7 1e-45 1e39 (-1e39) math.sqrt(-1) 3.4e38 16777216 \
    2147483648 0.49999997 1.0005 180 (-360) 4e9 1e20";
const TEXTS: &str = "'a' 'b' '' 'A' texture.a texture.b geometry.a";
const VARIABLES: &str = "v.a v.b v.c variable.a V.B v.s.x v.s.y v.s v.s.inner.x v.s.inner v.text v.a.x v.e";
const PLAIN_READS: &str = "v.a v.b v.c q.life_time q.position(0) q.position(1) this c.id";
const OTHER_READS: &str = "c.other c.other.x q.held q.held.x v.never q.is_baby mod.absent t.a t.b t.s.x t.s";

pub struct Generator<'c, C> {
    choices: &'c mut C,
    reach: Reach,
    /// How many arrows the text being made is right of.
    arrows: u32,
}

/// One expression or script.
pub fn source(choices: &mut impl Choices, reach: Reach) -> String {
    let depth = 1 + choices.below(4);
    let mut generator = Generator { choices, reach, arrows: 0 };
    match generator.choices.below(5) {
        0 | 1 => generator.number(depth),
        2 => generator.any(depth),
        _ => {
            let temps = if generator.choices.one_in(3) { "" } else { "t.a = v.a; t.b = 2; " };
            format!("{temps}{} return {};", generator.statements(depth), generator.any(depth - 1))
        }
    }
}

impl<C: Choices> Generator<'_, C> {
    fn word(&mut self, words: &'static str) -> String {
        self.choices.word(words)
    }

    fn list(&mut self, count: u32, depth: u32, item: fn(&mut Self, u32) -> String) -> String {
        (0..count).map(|_| item(self, depth)).collect::<Vec<_>>().join(", ")
    }

    fn leaf(&mut self) -> String {
        let words = match self.choices.below(16) {
            0..4 => PLAIN_NUMBERS,
            4 => AWKWARD_NUMBERS,
            5..13 => PLAIN_READS,
            13 => "t.a t.b",
            14 => VARIABLES,
            _ => OTHER_READS,
        };
        // Right of `->`, variables and inputs are the other entity's.
        let hidden = self.arrows > 0 && self.reach < Reach::Everything;
        self.word(if hidden { "1 c.id t.a this c.other" } else { words })
    }

    /// Something that may stand under arithmetic. It need not yield a number.
    fn number(&mut self, depth: u32) -> String {
        let Some(below) = depth.checked_sub(1) else { return self.leaf() };
        match self.choices.below(20) {
            0 | 1 => self.leaf(),
            2..6 => format!("({} {} {})", self.number(below), self.word(OPERATORS), self.number(below)),
            6 => {
                let rest = [0; 3].map(|_| format!(" {} {}", self.word(OPERATORS), self.number(below / 2)));
                format!("({}{})", self.number(below), rest.concat())
            }
            7 => format!("({}{})", self.word("- !"), self.number(below)),
            8 => format!("({} {} {})", self.any(below), self.word("== !="), self.any(below)),
            9..12 => self.math(below),
            12 | 13 => format!("({} ? {} : {})", self.condition(below), self.any(below), self.any(below)),
            14 => format!("({} ? {})", self.condition(below), self.any(below)),
            15 => format!("({} ?? {})", self.word(VARIABLES), self.any(below)),
            16 => format!("({} ?? {})", self.any(below), self.any(below)),
            17 => self.builtin(below),
            _ if self.reach == Reach::EffectFree => self.math(below),
            _ => self.effect(below),
        }
    }

    /// Mostly something that differs between entities.
    fn condition(&mut self, depth: u32) -> String {
        match self.choices.below(3) {
            0 => self.number(depth),
            _ => format!("({} {} {})", self.leaf(), self.word("< >"), self.leaf()),
        }
    }

    fn any(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        match self.choices.below(24) {
            0..16 => self.number(depth),
            16 | 17 => self.word(TEXTS),
            18 | 19 => self.word(VARIABLES),
            20 => format!("array.{}[{}]", self.word("numbers mixed nested empty"), self.number(below)),
            _ if depth == 0 => self.leaf(),
            21 => format!("{{ {} }}", self.statements(below)),
            22 => format!("({})", self.statement(below)),
            _ => format!("[{}]", self.number(below)),
        }
    }

    fn math(&mut self, depth: u32) -> String {
        let (name, arity) = match self.choices.below(8) {
            0..3 => (self.word(UNARY), 1),
            3..6 => (self.word(BINARY), 2),
            6 => (self.word(TERNARY), 3),
            _ => (format!("ease_{}_{}", self.word("in out in_out"), self.word(CURVES)), 3),
        };
        format!("math.{name}({})", self.list(arity, depth, Self::number))
    }

    fn builtin(&mut self, depth: u32) -> String {
        let name = self.word("all any in_range count approx_eq position");
        let count = if self.choices.one_in(4) { 1 + self.choices.below(4) } else { 3 };
        format!("q.{name}({})", self.list(count, depth, Self::any))
    }

    fn effect(&mut self, depth: u32) -> String {
        match self.choices.below(if self.reach == Reach::Everything { 14 } else { 10 }) {
            0 => {
                format!("math.{}({})", self.word("random random_integer"), self.list(2, depth, Self::number))
            }
            1 if self.arrows == 0 => "q.tick".to_owned(),
            1 | 2 => format!("q.note(c.id, {})", self.any(depth)),
            3 => format!("q.{}({})", self.word("echo log debug_output"), self.any(depth)),
            4 => self.word("q.nested q.echo(1) q.echo('a') q.point(2).y q.point(2) q.point(1).z mod.name"),
            5 => format!("({} = {})", self.target(), self.any(depth)),
            6 | 7 => self.arrow(depth),
            8 => self.entities(depth),
            9 => self.entity(),
            10 => {
                let (name, rolls) = (self.word("die_roll die_roll_integer"), self.passes(depth));
                format!("math.{name}({rolls}, {})", self.list(2, depth, Self::number))
            }
            _ => format!("({}->{})", self.entity(), self.word("v.a v.b v.c v.s v.s.x q.life_time q.held.x")),
        }
    }

    fn arrow(&mut self, depth: u32) -> String {
        let entity = self.entity();
        self.arrows += 1;
        let right = match self.choices.below(3) {
            0 => "q.who".to_owned(),
            1 => format!("q.note(c.id, {})", self.any(depth)),
            _ => format!("q.echo({})", self.any(depth)),
        };
        self.arrows -= 1;
        format!("({entity}->{right})")
    }

    fn entity(&mut self) -> String {
        self.word("q.who q.friend q.stranger q.removed v.e t.e c.other")
    }

    fn entities(&mut self, depth: u32) -> String {
        match self.choices.below(3) {
            0 => "q.crowd".to_owned(),
            1 => format!("q.combine_entities({}, q.crowd)", self.entity()),
            _ => format!("q.combine_entities({}, {})", self.entity(), self.any(depth)),
        }
    }

    fn passes(&mut self, depth: u32) -> String {
        if self.choices.one_in(3) { self.number(depth) } else { self.word("3 0 1 2.5 c.id") }
    }

    fn target(&mut self) -> String {
        match self.choices.below(8) {
            _ if self.reach == Reach::EffectFree => self.word("t.a t.b t.s"),
            0..3 => self.word("t.a t.b t.s t.e t.s.x t.s.inner.x"),
            7 if self.reach == Reach::Everything => {
                format!("{}->{}", self.entity(), self.word("v.a v.b v.c v.s v.s.x v.s.inner.x"))
            }
            _ => self.word(VARIABLES),
        }
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..=self.choices.below(3)).map(|_| self.statement(depth)).collect::<Vec<_>>().join(" ")
    }

    fn statement(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        match self.choices.below(if self.reach == Reach::Everything { 18 } else { 13 }) {
            5 => format!("{};", self.any(depth)),
            6 => format!("{} ? {{ return {}; }};", self.condition(below), self.any(below)),
            7 => format!("{} ? {};", self.condition(below), self.word("break continue")),
            8 if self.choices.one_in(4) => format!("{};", self.word("break continue return(1) returnv.a")),
            9 | 10 if depth > 0 => format!("{} ? {{ {} }};", self.condition(below), self.statements(below)),
            11 if depth > 0 => {
                let condition = self.condition(below);
                format!("{condition} ? {{ {} }} : {{ {} }};", self.statements(below), self.statements(below))
            }
            13..16 if depth > 0 => format!("loop({}, {{ {} }});", self.passes(below), self.statements(below)),
            16 | 17 if depth > 0 => {
                let list = if self.choices.one_in(5) { self.any(below) } else { self.entities(below) };
                format!("for_each({}, {list}, {{ {} }});", self.word("t.e v.e v.s.x"), self.statements(below))
            }
            _ => format!("{} = {};", self.target(), self.any(depth)),
        }
    }
}
