//! Sends loops over tables, powers and missing names through the sandbox's own functions. The tree is only printed
//! afterwards, so a token can hold any text.

use std::collections::HashSet;

use full_moon::ast::span::ContainedSpan;
use full_moon::ast::{
    BinOp, Block, CompoundAssignment, CompoundOp, Expression, FunctionCall, GenericFor, Index, Prefix, Stmt, Suffix,
    Var,
};
use full_moon::tokenizer::{Token, TokenReference, TokenType};
use full_moon::visitors::VisitorMut;

use super::RESERVED;

/// Those of Luau's libraries that mods have.
const LIBRARIES: [&str; 5] = ["bit32", "math", "string", "table", "utf8"];

/// Those that they lack. Libraries often keep them in locals of the same name.
const MISSING: [&str; 7] = ["buffer", "coroutine", "debug", "getfenv", "os", "setfenv", "vector"];

pub(super) struct Rewriter {
    /// Where the source calls or indexes a global, in bytes.
    pub(super) globals: HashSet<usize>,
    pub(super) replaces_modulo: bool,
}

fn verbatim(text: &str) -> Token {
    Token::new(TokenType::Identifier { identifier: text.into() })
}

fn bare(text: &str) -> TokenReference {
    TokenReference::new(Vec::new(), verbatim(text), Vec::new())
}

/// Other text in the token's place, between the same comments and line breaks.
fn replaced(token: &TokenReference, text: &str) -> TokenReference {
    token.with_token(verbatim(text))
}

/// A call of one of the sandbox's functions.
pub(super) fn call(function: &str, arguments: Expression) -> Expression {
    let contained = ContainedSpan::new(bare(&format!(" {RESERVED}_{function}(")), bare(")"));
    Expression::Parentheses { contained, expression: Box::new(arguments) }
}

/// `target %= value`, with the target's table and key worked out once.
fn modulo_assignment(node: &CompoundAssignment, operator: &TokenReference) -> Option<String> {
    let (table, key) = (format!("{RESERVED}_table"), format!("{RESERVED}_key"));
    let (locals, target) = match node.lhs() {
        Var::Name(name) => (replaced(name, "").to_string(), name.token().to_string()),
        Var::Expression(path) => {
            let suffixes = Vec::from_iter(path.suffixes());
            let (last, earlier) = suffixes.split_last()?;
            let last = match last {
                Suffix::Index(Index::Dot { dot, name }) => {
                    format!("{}{}", replaced(dot, ","), replaced(name, &format!("'{}'", name.token())))
                }
                Suffix::Index(Index::Brackets { brackets, expression }) => {
                    format!("{}{expression}{}", replaced(brackets.tokens().0, ","), replaced(brackets.tokens().1, ""))
                }
                _ => return None,
            };
            let earlier = String::from_iter(earlier.iter().map(ToString::to_string));
            (format!("local {table}, {key} = {}{earlier}{last};", path.prefix()), format!("{table}[{key}]"))
        }
        _ => return None,
    };
    let assignment = replaced(operator, &format!(" {target} = {RESERVED}_modulo({target},"));
    Some(format!(" do {locals}{assignment}({})) end ", node.rhs()))
}

impl VisitorMut for Rewriter {
    fn visit_generic_for_end(&mut self, node: GenericFor) -> GenericFor {
        let opening = replaced(node.in_token(), &format!("in {RESERVED}_iterate("));
        let closing = replaced(node.do_token(), ")do");
        node.with_in_token(opening).with_do_token(closing)
    }

    fn visit_expression_end(&mut self, node: Expression) -> Expression {
        let Expression::BinaryOperator { lhs, binop, rhs } = node else { return node };
        let function = match binop {
            BinOp::Caret(_) => "power",
            BinOp::Percent(_) if self.replaces_modulo => "modulo",
            _ => return Expression::BinaryOperator { lhs, binop, rhs },
        };
        call(function, Expression::BinaryOperator { lhs, binop: BinOp::Caret(replaced(binop.token(), ",")), rhs })
    }

    fn visit_stmt_end(&mut self, node: Stmt) -> Stmt {
        if let Stmt::CompoundAssignment(assignment) = &node
            && let CompoundOp::PercentEqual(operator) = assignment.compound_operator()
            && self.replaces_modulo
            && let Some(text) = modulo_assignment(assignment, operator)
        {
            return Stmt::FunctionCall(FunctionCall::new(Prefix::Name(bare(&text))).with_suffixes(Vec::new()));
        }
        node
    }

    /// Luau would only say "attempt to index nil", or "to call a nil value".
    fn visit_prefix_end(&mut self, node: Prefix) -> Prefix {
        let Prefix::Name(token) = &node else { return node };
        let name = token.token().to_string();
        let is_global = self.globals.contains(&token.token().start_position().bytes());
        if is_global && !LIBRARIES.contains(&&*name) || MISSING.contains(&&*name) {
            return Prefix::Name(replaced(token, &format!("({name} or {RESERVED}_missing('{name}'))")));
        }
        node
    }

    /// The same for a function that a library lacks.
    fn visit_function_call_end(&mut self, node: FunctionCall) -> FunctionCall {
        let Prefix::Name(token) = node.prefix() else { return node };
        let library = token.token().to_string();
        if !LIBRARIES.contains(&&*library) {
            return node;
        }
        let mut suffixes = Vec::from_iter(node.suffixes().cloned());
        let [Suffix::Index(Index::Dot { name, .. }), Suffix::Call(_), ..] = &mut suffixes[..] else { return node };
        *name = replaced(name, &format!("{0} or {RESERVED}_missing('{library}.{0}'))", name.token()));
        let prefix = Prefix::Name(replaced(token, &format!("({library}")));
        node.with_prefix(prefix).with_suffixes(suffixes)
    }

    /// A statement may now start with a parenthesis, which must not be read as a call of the one before.
    fn visit_block_end(&mut self, node: Block) -> Block {
        let ended = |(statement, semicolon): &(Stmt, Option<TokenReference>)| {
            (statement.clone(), Some(semicolon.clone().unwrap_or_else(|| bare(";"))))
        };
        let statements = node.stmts_with_semicolon().map(ended).collect();
        node.with_stmts(statements)
    }
}
