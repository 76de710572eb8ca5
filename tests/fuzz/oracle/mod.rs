//! A plain, slow evaluator of the syntax tree, which says what a generated program must print.
//!
//! It shares only the parser with the interpreter, and follows the language's rules as they are
//! written down: names are looked up in maps, and nothing is cached or changed in place. It has only
//! the statements and natives that the generator uses.

mod calls;
mod expressions;
mod methods;
mod operators;
mod scopes;
mod statements;
mod survey;
mod value;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::{Rc, Weak};

use kiwi_lang::syntax::ast::{Expr, ExprKind, Name};

use calls::{Generator, Walker};
use scopes::Frame;
use value::Value;

/// Far more than a generated program takes, but a shrunk one may never end.
const MAX_STEPS: u32 = 300_000;

/// Stands for the message of a built-in error, whose wording is free.
const UNSPECIFIED: &str = "\u{1}";

/// Why evaluation left a statement early.
#[derive(Clone)]
pub enum Jump {
    /// A type and a message.
    Error(String, String),
    Break,
    Next,
    Return(Value),
    /// The program has no one right output, or is too large to judge.
    Unjudged(&'static str),
}

pub type Flow<T = Value> = Result<T, Jump>;

/// `kind` is the error's type without `Error`.
pub fn fail<T>(kind: &str) -> Flow<T> {
    Err(Jump::Error(format!("{kind}Error"), UNSPECIFIED.into()))
}

/// What all of a program's frames share.
#[derive(Default)]
pub struct World {
    output: RefCell<String>,
    steps: Cell<u32>,
    depth: Cell<u32>,
    file_variables: HashSet<Name>,
    constants: RefCell<HashSet<Name>>,
    /// Kept so that their cycles can be broken at the end.
    variables: RefCell<Vec<Weak<RefCell<Option<Value>>>>>,
    generators: RefCell<Vec<Rc<Generator>>>,
}

/// What the program prints, and the type of the error that ends it if one does; or why it cannot
/// be judged.
pub fn run(program: &[Expr]) -> Result<(String, Option<String>), &'static str> {
    let world = Rc::new(World {
        file_variables: survey::file_variables(program),
        ..World::default()
    });
    let file = Walker {
        frame: Frame::of_file(&world, program),
        yielder: None,
    };
    let is_hoisted = |statement: &&Expr| matches!(statement.kind, ExprKind::Function(_));
    let (functions, others): (Vec<_>, Vec<_>) = program.iter().partition(is_hoisted);
    let outcome = functions
        .into_iter()
        .chain(others)
        .try_for_each(|statement| file.eval(statement).map(drop));

    world
        .generators
        .take()
        .iter()
        .for_each(|generator| generator.abandon());
    for variable in world.variables.take().iter().filter_map(Weak::upgrade) {
        variable.take();
    }
    match outcome {
        Err(Jump::Unjudged(reason)) => Err(reason),
        _ if world.output.borrow().contains(UNSPECIFIED) => Err("it prints a built-in message"),
        Err(Jump::Error(kind, _)) => Ok((world.output.take(), Some(kind))),
        _ => Ok((world.output.take(), None)),
    }
}

impl World {
    fn step(&self) -> Flow<()> {
        self.steps.set(self.steps.get() + 1);
        match self.steps.get() > MAX_STEPS {
            true => Err(Jump::Unjudged("it runs too long")),
            false => Ok(()),
        }
    }
}
