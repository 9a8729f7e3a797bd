//! Resolves queries and arrays against what the host provides.

use hashbrown::HashSet;

use crate::syntax::*;

/// The names that exist outside the source. All are in lower case.
pub(crate) trait Names {
    /// What the host has bound this use of a query to.
    fn query(&self, tree: &Tree<'_>, query: &Query) -> Option<Binding>;
    /// Whether any name of this namespace may be used, and reads 0 unless bound.
    fn is_open(&self, namespace: &str) -> bool;
    /// Whether documented queries are inputs unless bound otherwise.
    fn default_input(&self, tree: &Tree<'_>, query: &Query) -> Option<Binding>;
    /// Every bound name, with its prefix.
    fn bound(&self) -> Vec<String>;
    /// Whether unknown names are worth a search for the nearest known one.
    fn suggests(&self) -> bool;
    /// Checks that `array.name` exists.
    fn array(&self, name: &str, span: Span, suggest: bool) -> Result<(), Diagnostic>;
}

/// Searching for the nearest name is slow, so only this many findings in a source get a suggestion.
const SUGGESTIONS: usize = 16;

fn suggests(names: &dyn Names, found: &[Diagnostic]) -> bool {
    names.suggests() && found.len() < SUGGESTIONS
}

pub(super) fn bind(tree: &mut Tree<'_>, names: &dyn Names, found: &mut Vec<Diagnostic>) {
    let mut unbound = HashSet::new();
    for id in tree.ids() {
        let mut kind = tree[id].kind;
        match &mut kind {
            Kind::Query(query) => {
                query.binding = resolve(tree, query, tree[id].span, names, &mut unbound, found)
            }
            Kind::Element { array, .. } => {
                found.extend(names.array(tree.name(*array), tree[id].span, suggests(names, found)).err());
            }
            _ => {}
        }
        let mut effect = own_effect(tree, &kind);
        tree.for_each_child(&kind, |child| effect = effect.max(tree[child].effect));
        let node = &mut tree.nodes[id.index()];
        (node.kind, node.effect) = (kind, effect);
    }
}

fn resolve(
    tree: &Tree<'_>,
    query: &Query,
    span: Span,
    names: &dyn Names,
    unbound: &mut HashSet<Box<str>>,
    found: &mut Vec<Diagnostic>,
) -> Binding {
    let (namespace, name) = (tree.namespace(query), tree.name(query.name));
    let name_span = query.prefix.to(query.name);
    let bound = names.query(tree, query);
    let Some(documented) = DocumentedQuery::find(name).filter(|_| namespace == "query") else {
        if bound.is_none() && !names.is_open(namespace) {
            found.push(unknown(namespace, name, name_span, names, suggests(names, found)));
        }
        return bound.unwrap_or_default();
    };

    if let Some(version) = documented.retired.filter(|&version| tree.version >= version) {
        let message = format!("`query.{name}` was removed in {version}");
        let successor = name.strip_suffix("_property").map(|stem| format!("query.{stem}_state"));
        found.push(Diagnostic::error(Code::RetiredQuery, name_span, message).suggesting(successor));
        return Binding::Zero;
    }
    let count = query.args.len as usize;
    if !documented.takes(count) {
        let message = format!("`query.{name}` takes {}, not {count}", documented.expected());
        found.push(Diagnostic::warning(Code::ArgumentCount, span, message));
    }
    match (bound, documented.builtin) {
        (Some(binding), _) => binding,
        (None, Some(builtin)) if documented.takes(count) => Binding::Builtin(builtin),
        (None, Some(_)) => Binding::Zero,
        (None, None) => names.default_input(tree, query).unwrap_or_else(|| {
            if unbound.insert(name.into()) {
                let message = format!("`query.{name}` is not bound by the host, and gives 0");
                found.push(Diagnostic::warning(Code::UnboundQuery, name_span, message));
            }
            Binding::Zero
        }),
    }
}

#[cold]
fn unknown(namespace: &str, name: &str, span: Span, names: &dyn Names, suggest: bool) -> Diagnostic {
    let full = format!("{namespace}.{name}");
    let shown = Printable(&full);
    let error = match namespace {
        "query" => Diagnostic::error(Code::UnknownQuery, span, format!("unknown query `{shown}`")),
        _ => Diagnostic::error(Code::UnknownName, span, format!("unknown name `{shown}`")),
    };
    if !suggest {
        return error;
    }
    let mut known = names.bound();
    known.extend(DocumentedQuery::names().map(|name| format!("query.{name}")));
    if namespace != "query" {
        if MathFunction::from_name(name).is_some() {
            return error.suggesting(Some(format!("math.{name}")));
        }
        let prefixes = ["variable", "temp", "context", "query", "array", "geometry", "material", "texture"];
        known.extend(nearest(namespace, prefixes).map(|prefix| format!("{prefix}.{name}")));
    }
    error.suggesting(nearest(&full, known))
}

fn own_effect(tree: &Tree<'_>, kind: &Kind) -> SideEffect {
    match *kind {
        Kind::Assign { target, .. } => match tree[tree.peel(target)].kind {
            Kind::Variable { scope: Scope::Temp, path } if !tree.name(path).contains('.') => {
                SideEffect::Internal
            }
            _ => SideEffect::External,
        },
        Kind::Query(Query { binding, args, .. }) => match binding {
            Binding::Callback { .. } | Binding::Builtin(Builtin::Log | Builtin::CombineEntities) => {
                SideEffect::External
            }
            _ if tree.list(args).iter().all(|&arg| tree.is_fixed(arg)) => SideEffect::None,
            // Each argument is an evaluation of its own.
            _ => SideEffect::Internal,
        },
        Kind::Math(function, _) if function.is_random() => SideEffect::External,
        Kind::Arrow { .. } | Kind::Loop { .. } | Kind::ForEach { .. } => SideEffect::External,
        Kind::Break | Kind::Continue | Kind::Return(_) | Kind::Block { .. } => SideEffect::Internal,
        _ => SideEffect::None,
    }
}
