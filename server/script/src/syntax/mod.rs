//! What is learned from a file's source, and what is changed in it, before Luau runs it. Lines stay where they are.

mod checkpoints;
mod rewriter;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use coldflame_engine::text::printable;
use full_moon::LuaVersion;
use full_moon::ast::luau::{ConstAssignment, ConstFunction};
use full_moon::ast::{
    AnonymousFunction, Assignment, Block, CompoundAssignment, CompoundOp, FunctionBody, FunctionDeclaration,
    GenericFor, LocalAssignment, LocalFunction, NumericFor, Parameter, Prefix, Var,
};
use full_moon::node::Node;
use full_moon::tokenizer::{Lexer, Token, TokenReference};
use full_moon::visitors::{Visitor, VisitorMut};
use mlua::chunk::Compiler;

use self::checkpoints::Checkpoints;
use self::rewriter::Rewriter;
use crate::limits::PARSER_STACK_BYTES;
use crate::unfused::IS_MODULO_FUSED;

/// Names of the prelude's that rewritten code uses, and so a mod must not.
const RESERVED: &str = "__coldflame";

/// An assignment, within some function, to a variable from outside it.
#[derive(Debug)]
pub(crate) struct OuterWrite {
    /// Luau says that the function is defined on one of these lines.
    pub(crate) function_lines: RangeInclusive<usize>,
    pub(crate) variable: String,
    pub(crate) line: usize,
}

pub(crate) struct Rewritten {
    pub(crate) source: String,
    pub(crate) outer_writes: Vec<OuterWrite>,
}

/// What the rewriting depends on.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// The content is the first release's, whose journals replay as they ran.
    pub(crate) is_first_revision: bool,
    pub(crate) replaces_modulo: bool,
}

impl Dialect {
    pub(crate) fn new(is_first_revision: bool) -> Self {
        Self { is_first_revision, replaces_modulo: *IS_MODULO_FUSED }
    }
}

/// An error starts with the file and the line.
pub(crate) fn rewrite(file: &str, source: &str, dialect: Dialect) -> Result<Rewritten, String> {
    // Both parsers must see the same code. Luau alone ends a comment at a carriage return, and the file at a zero.
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n") + "\n";
    if let Some(index) = source.lines().position(|line| line.contains('\0')) {
        return Err(format!(r"{file}:{}: unexpected character \0", index + 1));
    }
    stacker::grow(PARSER_STACK_BYTES, || {
        // Luau's own messages are the ones that modders know, and it limits how deep the other parser has to go.
        if let Err(mlua::Error::SyntaxError { message, .. }) = Compiler::new().compile(&source) {
            return Err(format!("{file}:{}", message.trim_start_matches(':')));
        }
        // full_moon's parser can panic where its lexer has failed, as that does on a form feed.
        if let Some(error) = Lexer::new(&source, LuaVersion::new()).collect().errors().first() {
            return Err(format!("{file}:{}: {}", error.position().line(), printable(&error.error().to_string())));
        }
        let ast = full_moon::parse(&source).map_err(|errors| {
            let mistake = errors.first().map(|error| format!("{}: {}", error.range().0.line(), error.error_message()));
            format!("{file}:{}", mistake.unwrap_or_default())
        })?;
        let mut survey = Survey::default();
        survey.visit_ast(&ast);
        if let Some((line, mistake)) = survey.mistake {
            return Err(format!("{file}:{line}: {mistake}"));
        }
        let ast = Checkpoints::default().visit_ast(ast);
        let ast = Rewriter { globals: survey.globals, replaces_modulo: dialect.replaces_modulo }.visit_ast(ast);
        // After a statement, `--!optimize 2` is only a comment. It would have the compiler work out the built-ins that
        // the sandbox replaces, and inline calls that the meter counts on.
        let opening = if dialect.is_first_revision { "" } else { "do end " };
        Ok(Rewritten { source: format!("{opening}{ast}"), outer_writes: survey.outer_writes })
    })
}

/// Follows scopes, to tell a function's own variables from those around it.
#[derive(Default)]
struct Survey {
    /// Each name in scope, with how many functions its declaration is inside.
    variables: Vec<(String, usize)>,
    scope_starts: Vec<usize>,
    functions: Vec<RangeInclusive<usize>>,
    /// The line of the latest keyword that opens a function, and whether that is a method.
    opening: (usize, bool),
    /// Loops' variables, each waiting for its loop's block.
    loop_variables: Vec<(*const Block, Vec<String>)>,
    outer_writes: Vec<OuterWrite>,
    /// Where a global is called or indexed, in bytes.
    globals: HashSet<usize>,
    mistake: Option<(usize, String)>,
}

fn line_of(node: &impl Node) -> usize {
    node.start_position().map_or(0, |position| position.line())
}

fn name_of(token: &TokenReference) -> String {
    token.token().to_string()
}

impl Survey {
    fn declare(&mut self, names: impl IntoIterator<Item = String>) {
        self.variables.extend(names.into_iter().map(|name| (name, self.functions.len())));
    }

    fn close_scope(&mut self) {
        self.variables.truncate(self.scope_starts.pop().unwrap_or_default());
    }

    fn write(&mut self, name: &TokenReference) {
        let (variable, line) = (name_of(name), line_of(name));
        let depth = self.variables.iter().rfind(|(known, _)| *known == variable).map_or(0, |(_, depth)| *depth);
        let write = |lines: &RangeInclusive<usize>| OuterWrite {
            function_lines: lines.clone(),
            variable: variable.clone(),
            line,
        };
        self.outer_writes.extend(self.functions[depth..].iter().map(write));
    }

    fn write_to(&mut self, target: &Var) {
        if let Var::Name(name) = target {
            self.write(name);
        }
    }
}

impl Visitor for Survey {
    fn visit_block(&mut self, block: &Block) {
        self.scope_starts.push(self.variables.len());
        let own = self.loop_variables.pop_if(|(of, _)| std::ptr::eq(*of, block));
        self.declare(own.into_iter().flat_map(|(_, names)| names));
    }

    fn visit_block_end(&mut self, _: &Block) {
        self.close_scope();
    }

    fn visit_numeric_for(&mut self, node: &NumericFor) {
        self.loop_variables.push((node.block(), vec![name_of(node.index_variable())]));
    }

    fn visit_generic_for(&mut self, node: &GenericFor) {
        self.loop_variables.push((node.block(), node.names().iter().map(name_of).collect()));
    }

    fn visit_local_assignment_end(&mut self, node: &LocalAssignment) {
        self.declare(node.names().iter().map(name_of));
    }

    fn visit_const_assignment_end(&mut self, node: &ConstAssignment) {
        self.declare(node.names().iter().map(name_of));
    }

    fn visit_local_function(&mut self, node: &LocalFunction) {
        self.opening = (line_of(node), false);
        self.declare([name_of(node.name())]);
    }

    fn visit_const_function(&mut self, node: &ConstFunction) {
        self.opening = (line_of(node), false);
    }

    fn visit_anonymous_function(&mut self, node: &AnonymousFunction) {
        self.opening = (line_of(node), false);
    }

    fn visit_function_declaration(&mut self, node: &FunctionDeclaration) {
        let (names, is_method) = (node.name().names(), node.name().method_name().is_some());
        self.opening = (line_of(node), is_method);
        names.iter().filter(|_| names.len() == 1 && !is_method).for_each(|name| self.write(name));
    }

    fn visit_function_body(&mut self, body: &FunctionBody) {
        let (first_line, is_method) = self.opening;
        self.functions.push(first_line..=line_of(body.parameters_parentheses().tokens().0));
        self.scope_starts.push(self.variables.len());
        let named =
            |parameter: &Parameter| if let Parameter::Name(name) = parameter { Some(name_of(name)) } else { None };
        self.declare(body.parameters().iter().filter_map(named).chain(is_method.then(|| "self".to_owned())));
    }

    fn visit_function_body_end(&mut self, _: &FunctionBody) {
        self.close_scope();
        self.functions.pop();
    }

    fn visit_assignment(&mut self, node: &Assignment) {
        node.variables().iter().for_each(|target| self.write_to(target));
    }

    fn visit_compound_assignment(&mut self, node: &CompoundAssignment) {
        self.write_to(node.lhs());
        if matches!(node.compound_operator(), CompoundOp::CaretEqual(_)) {
            self.mistake.get_or_insert((line_of(node), "`^=` can differ between processors; write `x = x ^ y`".into()));
        }
    }

    fn visit_prefix(&mut self, node: &Prefix) {
        let Prefix::Name(token) = node else { return };
        let name = name_of(token);
        if !self.variables.iter().any(|(known, _)| *known == name) {
            self.globals.insert(token.token().start_position().bytes());
        }
    }

    fn visit_identifier(&mut self, token: &Token) {
        if token.to_string().starts_with(RESERVED) {
            self.mistake
                .get_or_insert((token.start_position().line(), format!("names that start with {RESERVED} are taken")));
        }
    }
}
