//! A render controller's rules for the bones that match a pattern.
//!
//! A bone is matched when it is first asked about, so the many models that are never drawn cost nothing.

use super::FrameValue;
use super::value::Exports;
use crate::ir::Term;
use crate::model::Bone;
use crate::pack::defs::render::BoneRule;
use crate::pack::defs::{Molang, fold};
use crate::pack::game::matches_wildcard;
use crate::scripts::Scripts;

/// Whether letter case counts in a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Case {
    Heeded,
    Ignored,
}

/// One list of rules, by its place among those of a type.
#[derive(Clone, Copy)]
pub(in crate::entity) struct RuleList(usize);

/// A pattern, and its value.
type Rule = (Box<str>, FrameValue);

/// Every list of rules of a type.
pub(in crate::entity) struct BoneRules {
    lists: Vec<(Case, Vec<Rule>)>,
    /// The bones of the largest model, and the length of their names together.
    most_bones: usize,
    most_bytes: usize,
}

impl BoneRules {
    pub(super) fn new<'m>(models: impl Iterator<Item = &'m [Bone]>) -> Self {
        let size = |bones: &[Bone]| (bones.len(), bones.iter().map(|bone| bone.name().len()).sum());
        let (most_bones, most_bytes) = models.map(size).fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        Self { lists: Vec::new(), most_bones, most_bytes }
    }

    /// Evaluates every rule by `lower`, and counts what matching them against one model takes.
    pub(super) fn add<'a, 'b>(
        &mut self,
        scripts: &Scripts<'a>,
        (rules, case): (&'a [BoneRule], Case),
        exports: &Exports<'_, 'a>,
        lower: impl Fn(&'a Molang) -> Term<'b>,
    ) -> Option<RuleList> {
        if rules.is_empty() || !scripts.count_bytes(self.most_bones * size_of::<Option<FrameValue>>()) {
            return None;
        }
        let rules = scripts.metered_by_name(rules, |rule| &rule.pattern).map(|rule| {
            let pattern = &*rule.pattern.text;
            // Each star is a search in each name, and with none it is a comparison.
            let stars = pattern.matches('*').count();
            scripts.meter.count(stars.saturating_mul(self.most_bones));
            let bytes = self.most_bytes + pattern.len().saturating_mul(self.most_bones);
            scripts.count_bytes(if stars == 0 { self.most_bones } else { bytes });
            let pattern = if case == Case::Ignored { fold(pattern) } else { pattern.into() };
            (pattern.into(), exports.export(lower(&rule.value)))
        });
        self.lists.push((case, rules.collect()));
        Some(RuleList(self.lists.len() - 1))
    }

    /// The value of the last rule of a list that matches `bone`.
    pub fn value(&self, list: Option<RuleList>, bone: &Bone) -> Option<FrameValue> {
        let find_all = || {
            let written = &*bone.definition().name.text;
            let lowered = fold(written);
            let last_match = |(case, rules): &(Case, Vec<Rule>)| {
                let name = if *case == Case::Ignored { &lowered } else { written };
                rules.iter().rposition(|rule| matches_wildcard(&rule.0, name)).map(|at| at as u32)
            };
            self.lists.iter().map(last_match).collect()
        };
        let RuleList(list) = list?;
        let rule = (*bone.matched_rules.get_or_init(find_all).get(list)?)?;
        Some(self.lists[list].1.get(rule as usize)?.1)
    }
}
