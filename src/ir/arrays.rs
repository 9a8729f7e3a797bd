//! The arrays that an expression can index, and the splicing of one into another.

use std::collections::BTreeMap;

use crate::runtime::{Limits, Text, Value};
use crate::syntax::{self, Code, Diagnostic, Excerpt, Kind, Language, Span, nearest};

const DEEPEST_SPLICE: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Element {
    /// The bits of the number.
    Number(u32),
    String(Text),
    Resource(Text),
    Array(Box<str>),
    /// The text, which is an error only if the array is used.
    Invalid(Box<str>),
}

fn key(name: &str) -> Box<str> {
    let name = name.trim().to_ascii_lowercase();
    name.trim_prefix("array.").into()
}

impl Element {
    fn parse(text: &str) -> Element {
        if text.trim_start().get(..6).is_some_and(|prefix| prefix.eq_ignore_ascii_case("array.")) {
            return Element::Array(key(text));
        }
        let Ok(tree) = syntax::parse(text, Language::default(), 8, &mut Vec::new()) else {
            return Element::Invalid(text.into());
        };
        let root = tree.peel(tree.root());
        match (tree[root].kind, crate::runtime::literal(&tree, root)) {
            (Kind::Resource, _) => Element::Resource(tree.name(tree[root].span).into()),
            (_, Some(Value::Number(number))) => Element::Number(number.to_bits()),
            (_, Some(Value::String(text))) => Element::String(text),
            _ => Element::Invalid(text.into()),
        }
    }
}

/// By lower-case name, without `array.`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Arrays(BTreeMap<Box<str>, Box<[Element]>>);

impl Arrays {
    pub fn insert(&mut self, name: &str, elements: impl IntoIterator<Item = impl AsRef<str>>) {
        self.0.insert(key(name), elements.into_iter().map(|text| Element::parse(text.as_ref())).collect());
    }

    /// Checks that `array.name` exists.
    pub fn check(&self, name: &str, span: Span, suggest: bool) -> Result<(), Diagnostic> {
        if self.0.contains_key(name) {
            return Ok(());
        }
        let error =
            Diagnostic::error(Code::UnknownName, span, format!("unknown array `array.{}`", Excerpt(name)));
        let candidates = self.0.keys().take(if suggest { 1000 } else { 0 });
        Err(error.suggesting(nearest(name, candidates).map(|name| format!("array.{}", Excerpt(name)))))
    }

    /// The elements of an array, with those of the arrays that it names spliced in. Adds one to
    /// `visited` for each element and splice, whether or not it succeeds, and the bytes that the
    /// search for a missing array compares.
    pub fn flatten(
        &self,
        name: &str,
        span: Span,
        limits: &Limits,
        visited: &mut usize,
    ) -> Result<Vec<Value>, Diagnostic> {
        let fail = |code, problem: &str| {
            Err(Diagnostic::error(code, span, format!("`array.{}` {problem}", Excerpt(name))))
        };
        self.check(name, span, true)?;
        let (mut values, mut splices) = (Vec::new(), 0);
        let mut open = vec![(name, self.0[name].iter())];
        while let Some((_, elements)) = open.last_mut() {
            match elements.next().inspect(|_| *visited += 1) {
                None => drop(open.pop()),
                Some(Element::Number(bits)) => values.push(Value::Number(f32::from_bits(*bits))),
                Some(Element::String(text) | Element::Resource(text)) if text.len() > limits.name_bytes => {
                    let problem = format!(
                        "holds a name or string of more than {} bytes (limit `name_bytes`)",
                        limits.name_bytes
                    );
                    return fail(Code::Limit, &problem);
                }
                Some(Element::String(text)) => values.push(Value::String(text.clone())),
                Some(Element::Resource(text)) => values.push(Value::Resource(text.clone())),
                Some(Element::Invalid(text)) => {
                    let problem =
                        format!("holds `{}`, which is no number, string, resource or array", Excerpt(text));
                    return fail(Code::InvalidOperand, &problem);
                }
                Some(Element::Array(inner)) if open.iter().any(|outer| outer.0 == &**inner) => {
                    return fail(Code::InvalidOperand, "contains itself");
                }
                Some(Element::Array(_)) if open.len() > DEEPEST_SPLICE => {
                    return fail(Code::Limit, &format!("nests arrays more than {DEEPEST_SPLICE} deep"));
                }
                Some(Element::Array(inner)) => {
                    self.check(inner, span, true).inspect_err(|_| *visited += self.0.len() * inner.len())?;
                    open.push((inner, self.0[inner].iter()));
                    splices += 1;
                }
            }
            if values.len().max(splices) > limits.array_elements {
                return fail(Code::Limit, &format!("has more than {} elements", limits.array_elements));
            }
        }
        Ok(values)
    }
}
