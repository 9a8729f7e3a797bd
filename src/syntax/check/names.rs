//! Resolves queries and arrays against what the host provides.

use hashbrown::HashSet;

use crate::syntax::dialect::JAVA_NAMESPACES;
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
                join_members(tree, query, names);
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

/// Makes one name of a query and its members, if the host has bound that. Java mods call such paths
/// with no brackets, so there it is enough that the first part is unknown.
fn join_members(tree: &Tree<'_>, query: &mut Query, names: &dyn Names) {
    let Some(joined) = query.joined().filter(|_| !query.members.is_empty()) else { return };
    let is_known = || documented(tree, query).is_some() || names.query(tree, query).is_some();
    if names.query(tree, &joined).is_some() || tree.language.is_java() && !is_known() {
        *query = joined;
    }
}

fn documented(tree: &Tree<'_>, query: &Query) -> Option<&'static DocumentedQuery> {
    DocumentedQuery::find(tree.name(query.name)).filter(|_| tree.namespace(query) == "query")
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
    let is_java = tree.language.is_java();
    let Some(documented) = documented(tree, query) else {
        if bound.is_some() || names.is_open(namespace) && !is_java {
            return bound.unwrap_or_default();
        }
        // Each mod has queries of its own, which a host may answer.
        let input = names.default_input(tree, query).filter(|_| is_java && !matches!(namespace, "" | "math"));
        let is_member_call = name.contains('.') && input.is_some();
        if !is_java {
            found.push(unknown(namespace, name, name_span, names, suggests(names, found)));
        } else if !(is_member_call || JAVA_NAMESPACES.contains(&namespace) || names.is_open(namespace)) {
            let fault = unknown(namespace, name, name_span, names, suggests(names, found));
            let message = format!("{}, which reads 0", fault.message).into();
            found.push(Diagnostic { severity: Severity::Warning, message, ..fault });
        }
        return input.unwrap_or_default();
    };

    if let Some(version) = documented.retired.filter(|&version| tree.language.version >= version && !is_java)
    {
        let message = format!("`query.{name}` was removed in {version}");
        let successor = name.strip_suffix("_property").map(|stem| format!("query.{stem}_state"));
        found.push(Diagnostic::error(Code::RetiredQuery, name_span, message).suggesting(successor));
        return Binding::Zero;
    }
    let count = query.args.len as usize;
    if !documented.takes(count) && (!is_java || documented.builtin.is_some()) {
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
    let full = if namespace.is_empty() { name.to_owned() } else { format!("{namespace}.{name}") };
    let shown = Excerpt(&full);
    let error = match namespace {
        "query" => Diagnostic::error(Code::UnknownQuery, span, format!("unknown query `{shown}`")),
        "" | "math" => Diagnostic::error(Code::UnknownName, span, format!("unknown function `{shown}`")),
        _ => Diagnostic::error(Code::UnknownName, span, format!("unknown name `{shown}`")),
    };
    if !suggest {
        return error;
    }
    if matches!(namespace, "" | "math") {
        return error.suggesting(MathFunction::nearest(name));
    }
    let mut known = names.bound();
    known.extend(DocumentedQuery::names().map(|name| format!("query.{name}")));
    if namespace != "query" {
        if MathFunction::from_name(name, Dialect::Bedrock).is_some() {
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
            Binding::Input { keyed: false } => SideEffect::External,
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
