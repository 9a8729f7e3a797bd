//! Builds the tree from the grammar's tokens, applying the precedence of one language version.
//!
//! `climb` recurses once for each level of the tree. What it calls is `#[inline(never)]`, so that a
//! level takes only the stack of its own kind of node, and not that of every kind.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::grammar::{self, Rule, Token, too_deep};
use super::operators::{ASSIGN, CONDITIONAL, DIVIDE, Infix, Level, UNARY};
use super::queries::arguments;
use super::*;
use crate::stack;

type Parsed<T = NodeId> = Result<T, Box<Diagnostic>>;
type Children = SmallVec<NodeId, 4>;

/// Parses `source`, adding to `warnings` what only the tokens show. Stops at the first error.
pub(crate) fn parse<'s>(
    source: &'s str,
    language: Language,
    depth_limit: usize,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Tree<'s>, Diagnostic> {
    let all = grammar::recognise(source, language.dialect, depth_limit)?;
    let mut tokens = Tokens { all: &all, next: 0 };
    let lower = match source.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase()) {
        true => Cow::Owned(source.to_ascii_lowercase()),
        false => Cow::Borrowed(source),
    };
    let nodes = Vec::with_capacity(all.len().min(256));
    let tree = Tree { source, lower, language, nodes, lists: Vec::new() };
    let mut parser = Parser { tree, warnings, depth_limit, nesting: 0, needs_semicolon: false };
    stack::with_room(depth_limit.min(source.len()), || parser.source(&mut tokens)).map_err(|error| *error)?;
    Ok(parser.tree)
}

struct Parser<'s, 'w> {
    tree: Tree<'s>,
    warnings: &'w mut Vec<Diagnostic>,
    depth_limit: usize,
    /// Calls of `climb` in progress. Each is a level of the tree, so the limit bounds the stack.
    nesting: usize,
    /// An `=` or a `;` has been seen.
    needs_semicolon: bool,
}

/// The statements between one pair of brackets, or of the whole source.
#[derive(Default)]
struct Statements {
    nodes: Children,
    has_semicolon: bool,
    ends_in_semicolon: bool,
}

#[cold]
fn fail<T>(code: Code, span: Span, message: impl Into<Box<str>>) -> Parsed<T> {
    Err(Box::new(Diagnostic::error(code, span, message)))
}

/// A place among the tokens of one pair of brackets, or of the whole source.
struct Tokens<'t> {
    /// They end where the brackets do.
    all: &'t [Token],
    next: usize,
}

impl<'t> Tokens<'t> {
    fn peek(&self) -> Option<Token> {
        self.all.get(self.next).copied()
    }

    /// Steps over the next token, and all that is inside it.
    fn next(&mut self) -> Option<Token> {
        self.peek().inspect(|token| self.next = token.after as usize)
    }

    fn next_if(&mut self, rule: Rule) -> Option<Token> {
        self.peek().filter(|token| token.rule == rule).and_then(|_| self.next())
    }

    /// What is inside the next token.
    fn inside(&self) -> Tokens<'t> {
        let end = self.peek().map_or(0, |token| token.after as usize);
        Tokens { all: &self.all[..end], next: self.next + 1 }
    }
}

impl Parser<'_, '_> {
    fn text(&self, token: Token) -> &[u8] {
        &self.tree.source.as_bytes()[token.span.range()]
    }

    fn source(&mut self, tokens: &mut Tokens<'_>) -> Parsed {
        let whole = Span::new(0, self.tree.source.len());
        let (list, is_java) = (self.statements(tokens)?, self.tree.language.is_java());
        let Some(&last) = list.nodes.last() else {
            if self.tree.language.version >= Version::STRICT_OPERANDS && !is_java {
                return fail(Code::Syntax, whole, "expected an expression, but the source is empty");
            }
            return self.push(Kind::Number(0.0), whole);
        };
        let unfinished = self.needs_semicolon && !list.ends_in_semicolon;
        if unfinished {
            let end = self.tree[last].span.end;
            let what = "a source with `=` or `;` that does not end in `;`";
            let warning = Diagnostic::graded(Grade::Refused, Span { start: end, end }, what);
            self.warnings.push(warning.with_help(match list.has_semicolon {
                true => "add a `;`, and `return` if the value matters",
                false => "to compare, write `==`; to assign, add a `;`",
            }));
        }
        let yields_last = unfinished || is_java;
        if list.has_semicolon || yields_last && matches!(self.tree[last].kind, Kind::Return(_)) {
            let statements = self.store(&list.nodes);
            return Ok(self.push_at_depth(Kind::Block { statements, yields_last }, whole, 0));
        }
        Ok(last)
    }

    fn statements(&mut self, tokens: &mut Tokens<'_>) -> Parsed<Statements> {
        let mut list = Statements::default();
        while let Some(token) = tokens.peek() {
            match token.rule {
                Rule::EOI => break,
                Rule::dropped => {
                    tokens.next();
                    let message = "this text follows a complete expression, and is dropped";
                    self.warnings.push(Diagnostic::warning(Code::Syntax, token.span, message));
                }
                Rule::semicolon => {
                    tokens.next();
                    (list.has_semicolon, list.ends_in_semicolon, self.needs_semicolon) = (true, true, true);
                }
                _ if !list.nodes.is_empty() && !list.ends_in_semicolon => self.surplus(tokens)?,
                _ => {
                    let keyword = tokens.next_if(Rule::return_word).map(|token| token.span);
                    let mut node = self.chain(tokens)?;
                    if let Some(keyword) = keyword {
                        node = self.push_at_depth(Kind::Return(node), keyword.to(self.tree[node].span), 0);
                    }
                    list.nodes.push(node);
                    list.ends_in_semicolon = false;
                }
            }
        }
        Ok(list)
    }

    /// Drops an operand that follows another with no operator between, where the version allows.
    fn surplus(&mut self, tokens: &mut Tokens<'_>) -> Parsed<()> {
        let kept = self.tree.nodes.len();
        let node = self.chain(tokens)?;
        if self.tree.language.version >= Version::STRICT_OPERANDS {
            return fail(Code::Syntax, self.tree[node].span, "expected an operator before this operand");
        }
        self.tree.nodes.truncate(kept);
        Ok(())
    }

    fn chain(&mut self, tokens: &mut Tokens<'_>) -> Parsed {
        let node = self.climb(tokens, ASSIGN)?;
        match tokens.next_if(Rule::operator) {
            Some(colon) => Err(self.stray_colon(colon.span)),
            None => Ok(node),
        }
    }

    #[cold]
    fn stray_colon(&self, span: Span) -> Box<Diagnostic> {
        let help = if self.tree.language.version < Version::RIGHT_CONDITIONALS {
            "before 1.18.10, a conditional between `?` and `:` needs parentheses, as do `=` and `??`"
        } else {
            "`=` and `??` need parentheses between `?` and `:`"
        };
        Box::new(Diagnostic::error(Code::Syntax, span, "this `:` has no `?`").with_help(help))
    }

    /// Parses an operand and all the operators after it of at least `lowest`.
    fn climb(&mut self, tokens: &mut Tokens<'_>, lowest: Level) -> Parsed {
        let inside = &mut tokens.inside();
        let first = tokens.next().expect("the grammar puts an operand here");
        if self.nesting > self.depth_limit {
            return Err(Box::new(too_deep(first.span, self.depth_limit)));
        }
        self.nesting += 1;
        let mut left = match first.rule {
            Rule::prefix => self.prefixed(first, tokens)?,
            Rule::round | Rule::square | Rule::curly => self.brackets(first, inside)?,
            Rule::name | Rule::loop_word => self.named(first.span, tokens)?,
            Rule::bare => self.bare_word(first.span, tokens)?,
            _ => self.literal(first)?,
        };
        while let Some(token) = tokens.peek().filter(|token| token.rule == Rule::operator) {
            let infix = Infix::from_token(self.text(token));
            let level = infix.level(self.tree.language);
            if level < lowest {
                break;
            }
            tokens.next();
            let right = self.climb(tokens, self.right_level(infix, level))?;
            let mut otherwise = None;
            if infix == Infix::Question && tokens.peek().is_some_and(|next| self.text(next) == b":") {
                tokens.next();
                otherwise = Some(self.climb(tokens, self.right_level(infix, level))?);
            }
            left = self.infix(infix, left, right, otherwise)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    /// The lowest level of operator that belongs to the right operand of `infix`.
    fn right_level(&self, infix: Infix, level: Level) -> Level {
        match infix {
            Infix::Assign => ASSIGN,
            Infix::Question if self.tree.language.version >= Version::RIGHT_CONDITIONALS => CONDITIONAL,
            Infix::Binary(BinaryOp::Remainder) => DIVIDE + 1,
            _ => level + 1,
        }
    }

    #[inline(never)]
    fn infix(&mut self, infix: Infix, left: NodeId, right: NodeId, otherwise: Option<NodeId>) -> Parsed {
        self.needs_semicolon |= infix == Infix::Assign;
        let kind = match infix {
            Infix::Binary(op) => Kind::Binary(op, left, right),
            Infix::Power => Kind::Math(MathFunction::Pow, self.store(&[left, right])),
            Infix::Arrow => Kind::Arrow { entity: left, member: right },
            Infix::Coalesce => Kind::Coalesce(left, right),
            Infix::Assign => Kind::Assign { target: left, value: right },
            Infix::Question | Infix::Colon => Kind::Conditional { condition: left, then: right, otherwise },
        };
        self.push(kind, self.tree[left].span.to(self.tree[otherwise.unwrap_or(right)].span))
    }

    #[inline(never)]
    fn prefixed(&mut self, prefix: Token, tokens: &mut Tokens<'_>) -> Parsed {
        let (span, sign) = (prefix.span, self.text(prefix)[0]);
        let negates_once = sign == b'-' && !self.tree.language.is_java();
        if negates_once && tokens.peek().is_some_and(|next| self.text(next) == b"-") {
            return fail(Code::Syntax, span, "two minus signs in a row need parentheses, as in `-(-x)`");
        }
        let operand = self.climb(tokens, UNARY)?;
        let kind = match sign {
            b'-' => Kind::Negate(operand),
            b'+' => Kind::Group { inner: operand, square: false },
            _ => Kind::Not(operand),
        };
        self.push(kind, span.to(self.tree[operand].span))
    }

    #[inline(never)]
    fn brackets(&mut self, Token { rule, span, .. }: Token, inside: &mut Tokens<'_>) -> Parsed {
        let list = self.statements(inside)?;
        if rule != Rule::curly && !list.has_semicolon {
            return self.push(Kind::Group { inner: list.nodes[0], square: rule == Rule::square }, span);
        }
        self.block(&list, span)
    }

    #[inline(never)]
    fn block(&mut self, list: &Statements, span: Span) -> Parsed {
        if !list.has_semicolon {
            let warning = Diagnostic::graded(Grade::Refused, span, "braces with no `;` inside");
            self.warnings.push(warning.with_help("add a `;` before the `}`"));
        }
        let statements = self.store(&list.nodes);
        self.push(Kind::Block { statements, yields_last: false }, span)
    }

    #[inline(never)]
    fn literal(&mut self, Token { rule, span, .. }: Token) -> Parsed {
        let kind = match (rule, self.tree.name(span)) {
            (Rule::number | Rule::fraction, text) => Kind::Number(
                text.trim_end_matches('f').parse().expect("the grammar's numbers are Rust's too"),
            ),
            (Rule::string, _) => Kind::String(Span { start: span.start + 1, end: span.end - 1 }),
            (Rule::resource, _) => Kind::Resource,
            (_, "this") => Kind::This,
            (_, "break") => Kind::Break,
            (_, "continue") => Kind::Continue,
            (_, word) => Kind::Number(f32::from(word == "true")),
        };
        self.push(kind, span)
    }

    /// A word with no prefix reads 0. With arguments it is a function that nobody knows.
    #[inline(never)]
    fn bare_word(&mut self, name: Span, tokens: &mut Tokens<'_>) -> Parsed {
        if let Some(index) = tokens.next_if(Rule::square) {
            return self.push(Kind::Number(0.0), name.to(index.span));
        }
        let inner = &mut tokens.inside();
        let Some(brackets) = tokens.next_if(Rule::arguments) else {
            return self.push(Kind::Number(0.0), name);
        };
        let args = self.arguments(inner, false)?;
        let (args, nothing) = (self.store(&args), Span { end: name.start, ..name });
        let query = Query { prefix: nothing, name, members: nothing, args, binding: Binding::Zero };
        self.push(Kind::Query(query), name.to(brackets.span))
    }

    /// Parses the arguments of a call, or the one index of an array.
    fn arguments(&mut self, inner: &mut Tokens<'_>, is_index: bool) -> Parsed<Children> {
        let mut args = Children::new();
        while inner.peek().is_some() {
            if is_index && !args.is_empty() {
                self.surplus(inner)?;
            } else {
                args.push(self.chain(inner)?);
                inner.next_if(Rule::comma);
            }
        }
        Ok(args)
    }

    /// Parses a name with the arguments, index or members that follow it.
    #[inline(never)]
    fn named(&mut self, name: Span, tokens: &mut Tokens<'_>) -> Parsed {
        let (mut args, mut span, mut members) = (Children::new(), name, None);
        // In old versions, a `[ ]` after any other name is a surplus operand.
        let indexed = self.tree.name(name).starts_with("array.");
        let inner = &mut tokens.inside();
        if let Some(brackets) = tokens.next_if(if indexed { Rule::square } else { Rule::arguments }) {
            span = name.to(brackets.span);
            args = self.arguments(inner, indexed)?;
            members = tokens.next_if(Rule::members).map(|token| token.span);
        }
        if !indexed && args.is_empty() && tokens.peek().is_some_and(|next| next.rule == Rule::square) {
            return fail(Code::Syntax, name, "only an `array.` name can be indexed");
        }
        let kind = self.classify(name, span, &args, members)?;
        self.push(kind, members.map_or(span, |members| span.to(members)))
    }

    #[inline(never)]
    fn classify(&mut self, name: Span, call: Span, args: &[NodeId], members: Option<Span>) -> Parsed<Kind> {
        let list = self.store(args);
        let text = self.tree.name(name);
        let (shown, is_called, is_java) = (Excerpt(text), call != name, self.tree.language.is_java());
        let (prefix, rest) = text.split_once('.').unwrap_or((text, ""));
        let path = Span { start: name.end - rest.len() as u32, end: name.end };
        let exactly = |count: usize| match args.len() {
            found if found == count => Ok(()),
            found => {
                fail(Code::ArgumentCount, call, format!("`{shown}` takes {}, not {found}", arguments(count)))
            }
        };
        let kind = match (prefix, Scope::from_prefix(prefix)) {
            (_, Some(scope)) if !is_called => Kind::Variable { scope, path },
            (_, Some(_)) if !(is_java && rest.contains('.')) => {
                return fail(Code::Syntax, call, format!("`{shown}` is a variable, and cannot be called"));
            }
            ("geometry" | "material" | "texture", _) if args.is_empty() => Kind::Resource,
            ("geometry" | "material" | "texture", _) => {
                return fail(Code::Syntax, call, format!("`{shown}` is a resource, and cannot be called"));
            }
            ("loop", _) => exactly(2).map(|()| Kind::Loop { count: args[0], body: args[1] })?,
            ("for_each", _) => {
                exactly(3).map(|()| Kind::ForEach { variable: args[0], list: args[1], body: args[2] })?
            }
            ("array", _) => match args.first() {
                Some(&index) => Kind::Element { array: path, index },
                None => {
                    return fail(
                        Code::Syntax,
                        name,
                        format!("expected `[` after `{shown}`: an array is no value"),
                    );
                }
            },
            ("math", _) if let Some(function) = MathFunction::from_name(rest, self.tree.language.dialect) => {
                exactly(function.arity()).map(|()| Kind::Math(function, list))?
            }
            ("math", _) if !is_java => {
                let error = Diagnostic::error(Code::UnknownName, name, format!("unknown function `{shown}`"));
                return Err(Box::new(error.suggesting(MathFunction::nearest(rest))));
            }
            _ => {
                let id = if is_java && is_called { rest } else { rest.split('.').next().unwrap_or(rest) };
                let id = Span { start: path.start, end: path.start + id.len() as u32 };
                if id.end < name.end && is_called {
                    return fail(Code::Syntax, call, format!("`{shown}` is a member, and cannot be called"));
                }
                let dotted = members.unwrap_or(Span { start: id.end, end: name.end });
                return Ok(Kind::Query(Query {
                    prefix: Span { start: name.start, end: path.start - 1 },
                    name: id,
                    members: Span { start: dotted.end.min(dotted.start + 1), end: dotted.end },
                    args: list,
                    binding: Binding::Zero,
                }));
            }
        };
        match members {
            Some(members) => fail(Code::Syntax, members, format!("the result of `{shown}` has no members")),
            None => Ok(kind),
        }
    }

    fn store(&mut self, nodes: &[NodeId]) -> NodeList {
        let start = self.tree.lists.len() as u32;
        self.tree.lists.extend_from_slice(nodes);
        NodeList { start, len: nodes.len() as u32 }
    }

    /// Adds a node that is one level above its children.
    #[inline(never)]
    fn push(&mut self, kind: Kind, span: Span) -> Parsed {
        let id = self.push_at_depth(kind, span, 1);
        if self.tree[id].depth as usize > self.depth_limit {
            return Err(Box::new(too_deep(span, self.depth_limit)));
        }
        Ok(id)
    }

    fn push_at_depth(&mut self, kind: Kind, span: Span, levels: u32) -> NodeId {
        let constant = match kind {
            Kind::Math(function, _) => !function.is_random(),
            Kind::Number(_) | Kind::Group { .. } | Kind::Not(_) | Kind::Negate(_) => true,
            Kind::Binary(..) | Kind::Conditional { .. } | Kind::Coalesce(..) => true,
            _ => false,
        };
        let mut node = Node { kind, span, depth: 0, size: 1, constant, effect: SideEffect::None };
        self.tree.for_each_child(&kind, |child| {
            let child = &self.tree[child];
            node.depth = node.depth.max(child.depth + levels);
            node.size += child.size;
            node.constant &= child.constant;
        });
        self.tree.nodes.push(node);
        self.tree.root()
    }
}
