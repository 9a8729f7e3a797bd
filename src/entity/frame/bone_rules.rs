//! Matches a render controller's patterns against the bones, once, while the type is built.

use super::FrameValue;
use super::scripts::Scripts;
use super::value::Exports;
use crate::ir::Term;
use crate::model::Skeleton;
use crate::pack::defs::Molang;
use crate::pack::defs::render::BoneRule;
use crate::pack::game::matches_wildcard;

/// Whether letter case counts in a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Case {
    Heeded,
    Ignored,
}

pub(super) struct BoneNames<'s> {
    skeleton: &'s Skeleton,
    /// By bone, as the first model that has it spells it.
    written: Vec<&'s str>,
    /// The length of all the names together.
    bytes: usize,
}

impl<'s> BoneNames<'s> {
    pub fn new(skeleton: &'s Skeleton) -> Self {
        let mut written = vec![""; skeleton.bones.len()];
        for bone in skeleton.models.iter().rev().flat_map(|model| &model.bones) {
            written[bone.index] = &bone.definition().written_name;
        }
        BoneNames { skeleton, written, bytes: skeleton.bones.iter().map(|name| name.len()).sum() }
    }

    /// Evaluates every rule by `lower`. Gives for each bone the value of the last that matches it, or
    /// no table at all if none matches any.
    pub fn apply<'a, 'b>(
        &self,
        scripts: &Scripts<'a>,
        rules: &'a [BoneRule],
        case: Case,
        exports: &Exports<'_, 'a>,
        lower: impl Fn(&'a Molang) -> Term<'b>,
    ) -> Vec<Option<FrameValue>> {
        let mut by_bone = Vec::new();
        for rule in scripts.metered_by_name(rules, |rule| &rule.pattern) {
            let (value, bones) = (lower(&rule.value), self.matching(scripts, &rule.pattern.text, case));
            if bones.is_empty() {
                continue;
            }
            if by_bone.is_empty() {
                scripts.count_bytes(self.written.len() * size_of::<Option<FrameValue>>());
                by_bone.resize(self.written.len(), None);
            }
            let value = Some(exports.export(value));
            bones.into_iter().for_each(|bone| by_bone[bone] = value);
        }
        by_bone
    }

    fn matching(&self, scripts: &Scripts<'_>, pattern: &str, case: Case) -> Vec<usize> {
        let (bones, lowered) = (&self.skeleton.bones, pattern.to_ascii_lowercase());
        let matches = |&bone: &usize| match case {
            Case::Heeded => matches_wildcard(pattern, self.written[bone]),
            Case::Ignored => matches_wildcard(&lowered, &bones[bone]),
        };
        match pattern.matches('*').count() {
            0 => bones.get_index_of(&*lowered).into_iter().filter(matches).collect(),
            1 if pattern.len() == 1 && scripts.count_bytes(bones.len() * size_of::<usize>()) => {
                (0..bones.len()).collect()
            }
            // Each star is a search in each name.
            stars
                if scripts.meter.count(stars.saturating_mul(bones.len()))
                    && scripts.count_bytes(self.bytes + pattern.len().saturating_mul(bones.len())) =>
            {
                (0..bones.len()).filter(matches).collect()
            }
            _ => Vec::new(),
        }
    }
}
