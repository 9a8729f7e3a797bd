//! Writes a tree back as source, with every operator in parentheses.

use super::{Kind, MathFunction, NodeId, Printable, Tree};
use crate::stack;

impl Tree<'_> {
    /// Two trees have the same grouping exactly when this text is the same.
    pub fn grouping(&self) -> String {
        let mut text = String::new();
        stack::with_room(self.depth(), || match self[self.root()].kind {
            Kind::Block { statements, yields_last } => {
                self.joined("", self.list(statements), "; ", if yields_last { "" } else { ";" }, &mut text);
            }
            _ => self.write(self.root(), &mut text),
        });
        text
    }

    /// The same for one node.
    #[cfg(feature = "pack")]
    pub fn grouping_of(&self, id: NodeId) -> String {
        let mut text = String::new();
        stack::with_room(self[id].depth as usize, || self.write(id, &mut text));
        text
    }

    fn joined(&self, open: &str, nodes: &[NodeId], between: &str, close: &str, out: &mut String) {
        out.push_str(open);
        for (position, &node) in nodes.iter().enumerate() {
            out.push_str(if position > 0 { between } else { "" });
            self.write(node, out);
        }
        out.push_str(close);
    }

    fn write(&self, id: NodeId, out: &mut String) {
        let node = &self[self.peel(id)];
        let head = || self.name(node.span).split(['(', '[']).next().unwrap_or_default().trim_end();
        match node.kind {
            Kind::String(_) => out.push_str(&Printable(&self.source[node.span.range()]).to_string()),
            // It may have been written with `^`.
            Kind::Math(MathFunction::Pow, args) => self.joined("math.pow(", self.list(args), ", ", ")", out),
            Kind::Math(_, args) | Kind::Query(super::Query { args, .. }) if args.len > 0 => {
                out.push_str(head());
                self.joined("(", self.list(args), ", ", ")", out);
                out.push_str(self.name(node.span).rsplit(')').next().unwrap_or_default().trim_start());
            }
            Kind::Element { index, .. } => {
                out.push_str(head());
                self.joined("[", &[index], "", "]", out);
            }
            Kind::Not(operand) => self.joined("(!", &[operand], "", ")", out),
            Kind::Negate(operand) => self.joined("(-", &[operand], "", ")", out),
            Kind::Return(operand) => self.joined("return ", &[operand], "", "", out),
            Kind::Binary(op, left, right) => {
                self.joined("(", &[left, right], &[" ", op.token(), " "].concat(), ")", out)
            }
            Kind::Coalesce(left, right) => self.joined("(", &[left, right], " ?? ", ")", out),
            Kind::Assign { target, value } => self.joined("(", &[target, value], " = ", ")", out),
            Kind::Arrow { entity, member } => self.joined("(", &[entity, member], "->", ")", out),
            Kind::Conditional { condition, then, otherwise } => {
                self.joined("(", &[condition, then], " ? ", "", out);
                self.joined(if otherwise.is_some() { " : " } else { "" }, otherwise.as_slice(), "", ")", out);
            }
            Kind::Block { statements, .. } => self.joined("{ ", self.list(statements), "; ", "; }", out),
            Kind::Loop { count, body } => self.joined("loop(", &[count, body], ", ", ")", out),
            Kind::ForEach { variable, list, body } => {
                self.joined("for_each(", &[variable, list, body], ", ", ")", out)
            }
            Kind::Number(0.0) if !self.name(node.span).starts_with(['0', '.', 'f']) => out.push('0'),
            _ => out.push_str(self.name(node.span)),
        }
    }
}
