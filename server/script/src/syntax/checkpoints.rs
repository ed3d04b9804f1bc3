//! Luau lets the meter look at the clock only at a call, a return or a turn of a loop. But one operator can compare, join
//! or parse megabytes of text. So a long run of them is broken up by calls, the *checkpoints*.

use full_moon::ast::{
    BinOp, Block, CompoundAssignment, ElseIf, Expression, FunctionBody, FunctionCall, NumericFor, UnOp,
};
use full_moon::visitors::VisitorMut;

use super::rewriter::call;

/// The most operators that can run between two looks at the clock.
const RUN_MAX: usize = 16;

#[derive(Default)]
pub(super) struct Checkpoints {
    /// The most operators since the last call, by any way to here.
    run: usize,
    /// For each enclosing stretch of code that may be skipped or left early, the longest run at any point of it.
    longest: Vec<usize>,
    /// The runs at which the enclosing functions are defined.
    outer: Vec<usize>,
}

impl Checkpoints {
    fn enter(&mut self) {
        self.longest.push(self.run);
    }

    fn leave(&mut self) {
        let longest = self.longest.pop().unwrap_or_default();
        self.set_run(longest);
    }

    fn set_run(&mut self, run: usize) {
        self.run = run;
        if let Some(longest) = self.longest.last_mut() {
            *longest = run.max(*longest);
        }
    }

    /// Counts an operator, and puts a checkpoint after the expression if one is due.
    fn count(&mut self, expression: Expression) -> Expression {
        if self.run + 1 < RUN_MAX {
            self.set_run(self.run + 1);
            return expression;
        }
        self.run = 0;
        call("checkpoint", expression)
    }
}

fn branches(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::IfExpression(_) | Expression::BinaryOperator { binop: BinOp::And(_) | BinOp::Or(_), .. }
    )
}

/// Arithmetic is among them, as it takes text for the number that it spells.
fn can_read_text(expression: &Expression) -> bool {
    let is_number = |operand: &Expression| matches!(operand, Expression::Number(_));
    match expression {
        Expression::BinaryOperator { lhs, binop, rhs } => match binop {
            BinOp::TwoEqual(_) | BinOp::TildeEqual(_) | BinOp::And(_) | BinOp::Or(_) => false,
            BinOp::LessThan(_) | BinOp::LessThanEqual(_) | BinOp::GreaterThan(_) | BinOp::GreaterThanEqual(_) => {
                !is_number(lhs) && !is_number(rhs)
            }
            _ => !(is_number(lhs) && is_number(rhs)),
        },
        Expression::UnaryOperator { unop: UnOp::Minus(_), expression } => !is_number(expression),
        _ => false,
    }
}

impl VisitorMut for Checkpoints {
    fn visit_expression(&mut self, node: Expression) -> Expression {
        if branches(&node) {
            self.enter();
        }
        node
    }

    fn visit_expression_end(&mut self, node: Expression) -> Expression {
        if branches(&node) {
            self.leave();
        }
        if can_read_text(&node) { self.count(node) } else { node }
    }

    fn visit_compound_assignment_end(&mut self, node: CompoundAssignment) -> CompoundAssignment {
        let rhs = self.count(node.rhs().clone());
        node.with_rhs(rhs)
    }

    /// Its bounds can be text too, and it need not turn even once.
    fn visit_numeric_for(&mut self, node: NumericFor) -> NumericFor {
        let start = self.count(node.start().clone());
        node.with_start(start)
    }

    fn visit_function_call_end(&mut self, node: FunctionCall) -> FunctionCall {
        self.run = 0;
        node
    }

    fn visit_block(&mut self, node: Block) -> Block {
        self.enter();
        node
    }

    fn visit_block_end(&mut self, node: Block) -> Block {
        self.leave();
        node
    }

    fn visit_else_if(&mut self, node: ElseIf) -> ElseIf {
        self.enter();
        node
    }

    fn visit_else_if_end(&mut self, node: ElseIf) -> ElseIf {
        self.leave();
        node
    }

    fn visit_function_body(&mut self, node: FunctionBody) -> FunctionBody {
        self.outer.push(std::mem::take(&mut self.run));
        self.enter();
        node
    }

    fn visit_function_body_end(&mut self, node: FunctionBody) -> FunctionBody {
        self.longest.pop();
        self.run = self.outer.pop().unwrap_or_default();
        node
    }
}
