//! The syntax tree. Nodes live in one vector, children before parents, so that most passes are
//! plain loops and dropping a tree never recurses.

use std::borrow::Cow;
use std::ops::{Index, Range};

use super::{BinaryOp, Binding, Language, MathFunction};

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A run of children in [`Tree::lists`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct NodeList {
    pub start: u32,
    pub len: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Variable,
    Temp,
    Context,
}

impl Scope {
    pub fn from_prefix(prefix: &str) -> Option<Scope> {
        match prefix {
            "variable" | "v" => Some(Scope::Variable),
            "temp" | "t" => Some(Scope::Temp),
            "context" | "c" => Some(Scope::Context),
            _ => None,
        }
    }

    pub fn prefix(self) -> &'static str {
        match self {
            Scope::Variable => "variable",
            Scope::Temp => "temp",
            Scope::Context => "context",
        }
    }
}

/// A use of `query.name`, or of a name in one of the host's namespaces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Query {
    pub prefix: Span,
    /// It has dots if the whole path is one query.
    pub name: Span,
    /// The dotted members that follow, without the first dot. It may be empty.
    pub members: Span,
    pub args: NodeList,
    /// Filled in by the load-time checks.
    pub binding: Binding,
}

impl Query {
    /// The same with its members as part of its name, unless they follow brackets.
    pub fn joined(self) -> Option<Query> {
        let whole = Query { name: self.name.to(self.members), members: Span::default(), ..self };
        if self.members.is_empty() {
            Some(self)
        } else {
            (self.members.start == self.name.end + 1).then_some(whole)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Number(f32),
    /// The span is that of the text between the quotes.
    String(Span),
    Resource,
    This,
    Break,
    Continue,
    /// `path` is the dotted name after the prefix.
    Variable {
        scope: Scope,
        path: Span,
    },
    Query(Query),
    Math(MathFunction, NodeList),
    Element {
        array: Span,
        index: NodeId,
    },
    /// `( )` or `[ ]` around one expression.
    Group {
        inner: NodeId,
        square: bool,
    },
    Not(NodeId),
    Negate(NodeId),
    Binary(BinaryOp, NodeId, NodeId),
    Conditional {
        condition: NodeId,
        then: NodeId,
        otherwise: Option<NodeId>,
    },
    Coalesce(NodeId, NodeId),
    Assign {
        target: NodeId,
        value: NodeId,
    },
    Arrow {
        entity: NodeId,
        member: NodeId,
    },
    /// It acts only as a statement of a block.
    Return(NodeId),
    /// A list of statements: the whole source, or one in brackets. It is worth 0, but for a source
    /// that lacks its final `;`, which `yields_last`.
    Block {
        statements: NodeList,
        yields_last: bool,
    },
    Loop {
        count: NodeId,
        body: NodeId,
    },
    ForEach {
        variable: NodeId,
        list: NodeId,
        body: NodeId,
    },
}

/// The most that evaluating a subtree may do, apart from reading a name that is unset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SideEffect {
    /// Arithmetic and reads, which may run even where the source would skip them.
    #[default]
    None,
    /// It jumps or writes temps.
    Internal,
    /// It writes the entity, draws random numbers, spends budget or calls the host.
    External,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    pub span: Span,
    /// Levels below this node, as the game counts them.
    pub depth: u32,
    /// Nodes in the subtree, this one included.
    pub size: u32,
    /// Built only from number literals, operators and `math` functions that draw nothing.
    pub constant: bool,
    /// Filled in by the load-time checks.
    pub effect: SideEffect,
}

/// One parsed source.
#[derive(Clone, Debug)]
pub(crate) struct Tree<'s> {
    pub source: &'s str,
    /// The source in lower case, which names are read from.
    pub lower: Cow<'s, str>,
    pub language: Language,
    /// Never empty; the root is last.
    pub nodes: Vec<Node>,
    pub lists: Vec<NodeId>,
}

impl Tree<'_> {
    pub fn root(&self) -> NodeId {
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Levels below the root, which bounds the recursion of a pass.
    pub fn depth(&self) -> usize {
        self[self.root()].depth as usize
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// The lower-case text of a name.
    pub fn name(&self, span: Span) -> &str {
        &self.lower[span.range()]
    }

    /// The prefix of a query, spelled out. An unknown function of the Java dialect has none.
    pub fn namespace(&self, query: &Query) -> &str {
        match self.name(query.prefix) {
            "q" => "query",
            "v" => "variable",
            "t" => "temp",
            "c" => "context",
            other => other,
        }
    }

    pub fn list(&self, list: NodeList) -> &[NodeId] {
        &self.lists[list.start as usize..][..list.len as usize]
    }

    /// Looks through any brackets around `id`.
    pub fn peel(&self, mut id: NodeId) -> NodeId {
        while let Kind::Group { inner, .. } = self[id].kind {
            id = inner;
        }
        id
    }

    /// Whether a node is a constant, a string or a resource.
    pub fn is_fixed(&self, id: NodeId) -> bool {
        self[id].constant || matches!(self[self.peel(id)].kind, Kind::String(_) | Kind::Resource)
    }

    /// Visits the operands of a node, in source order.
    #[inline(always)]
    pub fn for_each_child(&self, kind: &Kind, mut visit: impl FnMut(NodeId)) {
        match *kind {
            Kind::Number(_) | Kind::String(_) | Kind::Resource | Kind::This => {}
            Kind::Break | Kind::Continue | Kind::Variable { .. } => {}
            Kind::Query(Query { args: list, .. })
            | Kind::Math(_, list)
            | Kind::Block { statements: list, .. } => {
                self.list(list).iter().copied().for_each(visit);
            }
            Kind::Element { index: a, .. } | Kind::Group { inner: a, .. } => visit(a),
            Kind::Not(a) | Kind::Negate(a) | Kind::Return(a) => visit(a),
            Kind::Binary(_, a, b)
            | Kind::Coalesce(a, b)
            | Kind::Assign { target: a, value: b }
            | Kind::Arrow { entity: a, member: b }
            | Kind::Loop { count: a, body: b }
            | Kind::Conditional { condition: a, then: b, otherwise: None } => {
                [a, b].into_iter().for_each(visit)
            }
            Kind::Conditional { condition: a, then: b, otherwise: Some(c) }
            | Kind::ForEach { variable: a, list: b, body: c } => [a, b, c].into_iter().for_each(visit),
        }
    }
}

impl Index<NodeId> for Tree<'_> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}
