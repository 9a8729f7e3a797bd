//! Forms that the grammar admits but the game rejects, refuses or complains of.

use std::iter::repeat_n;

use smallvec::SmallVec;

use crate::syntax::*;

/// The deepest tree that the game loads.
const GAME_DEPTH: u32 = 255;

/// What encloses a node.
#[derive(Clone, Copy, Default)]
struct Enclosure {
    in_loop: bool,
    /// Inside query arguments or `[ ]`.
    blockless: bool,
    /// An assignment's target, or the variable of a `for_each`.
    written: bool,
}

struct Checker<'a> {
    tree: &'a Tree<'a>,
    found: &'a mut Vec<Diagnostic>,
    struct_depth: usize,
    outermost: NodeId,
}

pub(super) fn check(tree: &Tree<'_>, struct_depth: usize, found: &mut Vec<Diagnostic>) {
    let mut checker = Checker { tree, found, struct_depth, outermost: tree.peel(tree.root()) };
    if tree[tree.root()].depth > GAME_DEPTH {
        checker.refuse(
            tree.root(),
            "an expression more than 255 levels deep",
            "split it up with `temp.` variables",
        );
    }
    let mut enclosures: SmallVec<Enclosure, 64> = repeat_n(Enclosure::default(), tree.nodes.len()).collect();
    for id in tree.ids().rev() {
        let (around, kind) = (enclosures[id.index()], &tree[id].kind);
        checker.node(id, around);
        tree.for_each_child(kind, |child| {
            let inherited = Enclosure { written: false, ..around };
            enclosures[child.index()] = match *kind {
                Kind::Query(_) => Enclosure { in_loop: false, blockless: true, written: false },
                Kind::Group { square, .. } => Enclosure { blockless: around.blockless || square, ..around },
                Kind::Element { .. } => Enclosure { blockless: true, ..inherited },
                Kind::Loop { body, .. } | Kind::ForEach { body, .. } if body == child => {
                    Enclosure { in_loop: true, ..inherited }
                }
                Kind::Assign { target, .. } | Kind::ForEach { variable: target, .. } => {
                    Enclosure { written: target == child, ..around }
                }
                _ => inherited,
            };
        });
    }
}

impl Checker<'_> {
    /// The kind of a node, looking through brackets.
    fn bare(&self, id: NodeId) -> Kind {
        self.tree[self.tree.peel(id)].kind
    }

    #[cold]
    fn error(&mut self, code: Code, id: NodeId, message: &str) {
        self.found.push(Diagnostic::error(code, self.tree[id].span, message));
    }

    #[cold]
    fn refuse(&mut self, id: NodeId, what: &str, help: &str) {
        self.found.push(Diagnostic::graded(Grade::Refused, self.tree[id].span, what).with_help(help));
    }

    /// A fault of `owner` that the game only logs, unless `owner` is the whole source.
    #[cold]
    fn log(&mut self, owner: NodeId, at: NodeId, what: &str, help: &str) {
        let grade = if owner == self.outermost { Grade::Refused } else { Grade::Logged };
        self.found.push(Diagnostic::graded(grade, self.tree[at].span, what).with_help(help));
    }

    fn node(&mut self, id: NodeId, around: Enclosure) {
        let tree = self.tree;
        match tree[id].kind {
            Kind::Not(operand) => self.numeric(operand, false),
            Kind::Negate(operand) => {
                self.numeric(operand, false);
                self.no_element(operand, "an array element cannot be negated");
            }
            Kind::Binary(op, left, right) => self.binary(id, op, left, right),
            Kind::Math(_, args) => {
                tree.list(args).iter().for_each(|&arg| self.numeric(arg, false));
                self.arguments(tree.list(args));
            }
            Kind::Query(query) => {
                self.arguments(tree.list(query.args));
                self.path(id, query.members);
                if query.args.len > 0 && !query.members.is_empty() {
                    self.refuse(id, "a member of a call's result", "assign the result to a variable first");
                }
            }
            Kind::Variable { scope, path } => {
                self.path(id, path);
                if around.written && scope == Scope::Temp && tree.name(path).contains('.') {
                    self.log(id, id, "writing a member of a `temp.` variable", "use a `variable.` struct");
                }
            }
            Kind::Assign { target, value } => self.assignment(target, value),
            Kind::Arrow { entity, member } => self.arrow(id, entity, member),
            Kind::Coalesce(left, _) if !matches!(self.bare(left), Kind::Variable { path, .. } if !tree.name(path).contains('.')) =>
            {
                self.log(
                    id,
                    left,
                    "`??` after anything but a plain variable",
                    "assign it to a variable first",
                );
            }
            Kind::Conditional { then, otherwise: Some(_), .. } if self.bare(then) == Kind::Break => {
                self.log(id, then, "`break` before `:`", "write `{ break; }`");
            }
            Kind::Break if !around.in_loop => self.log(id, id, "`break` outside a loop", "use `return 0;`"),
            Kind::Block { statements, .. } => self.block(id, tree.list(statements), around),
            Kind::Loop { count, body } => {
                self.arguments(&[count, body]);
                if !matches!(self.bare(body), Kind::Block { .. }) {
                    self.refuse(body, "a `loop` body that is no block", "write `{ ...; }`");
                }
            }
            Kind::ForEach { variable, list, body } => {
                self.arguments(&[list, body]);
                if !matches!(self.bare(variable), Kind::Variable { scope: Scope::Variable | Scope::Temp, .. })
                {
                    self.error(
                        Code::InvalidOperand,
                        variable,
                        "`for_each` needs a `variable.` or `temp.` name first",
                    );
                }
            }
            _ => {}
        }
    }

    fn path(&mut self, id: NodeId, path: Span) {
        let limit = self.struct_depth;
        if path.range().len() > limit && self.tree.name(path).matches('.').count() > limit {
            self.error(Code::Limit, id, &format!("structs nest more than {limit} levels deep"));
        }
    }

    fn binary(&mut self, id: NodeId, op: BinaryOp, left: NodeId, right: NodeId) {
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            return;
        }
        if op == BinaryOp::Remainder {
            self.refuse(id, "the `%` operator", "use `math.mod(a, b)`");
        }
        for (operand, other) in [(left, right), (right, left)] {
            self.numeric(operand, op.is_ordering());
            if op == BinaryOp::Subtract && operand == right {
                self.no_element(operand, "an array element cannot be subtracted");
            } else if matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply)
                && self.tree[other].constant
            {
                self.no_element(
                    operand,
                    "an array element cannot be joined to a constant by `+`, `-` or `*`",
                );
            }
        }
    }

    fn no_element(&mut self, id: NodeId, message: &str) {
        if matches!(self.bare(id), Kind::Element { .. }) {
            self.error(Code::InvalidOperand, id, message);
        }
    }

    /// Checks the operand of an operator or function that needs a number.
    fn numeric(&mut self, id: NodeId, ordering: bool) {
        if self.tree.language.version < Version::STRICT_OPERANDS {
            return;
        }
        let what = match self.bare(id) {
            Kind::String(_) if ordering => {
                return self.refuse(id, "ordering a string literal", "use `==` or `!=`");
            }
            Kind::Assign { .. } => {
                return self.refuse(
                    id,
                    "an assignment as a numeric operand",
                    "make it a statement of its own",
                );
            }
            Kind::String(_) => "a string",
            Kind::Resource => "a resource",
            Kind::Loop { .. } | Kind::ForEach { .. } => "a loop",
            Kind::Break => "`break`",
            Kind::Continue => "`continue`",
            _ => return,
        };
        self.error(Code::InvalidOperand, id, &format!("expected a number, found {what}"));
    }

    fn arguments(&mut self, args: &[NodeId]) {
        for &arg in args {
            if args.len() > 1 && matches!(self.tree[arg].kind, Kind::Assign { .. }) {
                self.refuse(arg, "an assignment among several arguments", "put it in parentheses");
            }
        }
    }

    fn assignment(&mut self, target: NodeId, value: NodeId) {
        match self.bare(target) {
            Kind::Variable { scope: Scope::Variable | Scope::Temp, .. } => {}
            Kind::Arrow { member, .. } if matches!(self.bare(member), Kind::Variable { .. }) => {
                self.refuse(target, "writing through `->`", "let the other entity write its own variable");
            }
            other => {
                let message = "only `variable.` and `temp.` names can be assigned";
                let error = Diagnostic::error(Code::InvalidOperand, self.tree[target].span, message);
                self.found.push(match other {
                    Kind::Conditional { .. } => error.with_help("put an assignment after `?` in braces"),
                    _ => error,
                });
            }
        }
        if matches!(self.tree[value].kind, Kind::Assign { .. }) {
            self.refuse(value, "a chain of assignments", "put this one in parentheses");
        }
    }

    fn arrow(&mut self, id: NodeId, entity: NodeId, member: NodeId) {
        if matches!(self.bare(entity), Kind::Arrow { .. }) {
            self.error(
                Code::InvalidOperand,
                id,
                "`->` cannot be chained; assign the first result to a variable",
            );
        }
        let has_member = match self.bare(member) {
            Kind::Variable { scope: Scope::Variable, path } => self.tree.name(path).contains('.'),
            Kind::Query(query) => !query.members.is_empty(),
            _ => {
                return self.error(
                    Code::InvalidOperand,
                    member,
                    "expected a `variable.` or `query.` name after `->`",
                );
            }
        };
        if has_member {
            self.log(id, member, "a struct member after `->`", "copy the struct to a variable first");
        }
    }

    fn block(&mut self, id: NodeId, statements: &[NodeId], around: Enclosure) {
        if around.blockless {
            self.refuse(id, "a block inside query arguments or `[ ]`", "move its statements before this one");
        }
        let jumps =
            |&id: &NodeId| matches!(self.tree[id].kind, Kind::Return(_) | Kind::Break | Kind::Continue);
        if let Some(&dead) = statements.iter().position(jumps).and_then(|jump| statements.get(jump + 1)) {
            self.log(
                id,
                dead,
                "a statement after `return`, `break` or `continue`",
                "remove it: it never runs",
            );
        }
    }
}
