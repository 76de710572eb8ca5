//! Frames, and the way from a name to its variable.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use kiwi_lang::syntax::ast::{Expr, Function, Name};

use super::calls::Receiver;
use super::survey::{Binder, Survey};
use super::value::Value;
use super::{Flow, Jump, World, fail};

/// Only a global can be unset.
type Variable = Rc<RefCell<Option<Value>>>;

/// The file, or one call of a function.
pub struct Frame {
    pub world: Rc<World>,
    survey: Rc<Survey>,
    /// The newest variable of each local, or for the file of each global.
    variables: RefCell<HashMap<Name, Variable>>,
    /// None for the file.
    around: Option<Surroundings>,
    /// For each loop that is running, the names that it owns.
    loops: RefCell<Vec<HashSet<Name>>>,
    /// The `for`, `as` and `catch` names of the blocks that are running.
    block_names: RefCell<Vec<Name>>,
    pub receiver: Option<Receiver>,
}

/// The place where a function was made.
#[derive(Clone)]
pub struct Surroundings {
    frame: Rc<Frame>,
    /// The variables of the rounds that were running.
    kept: HashMap<Name, Variable>,
    block_names: Vec<Name>,
}

impl Surroundings {
    pub fn receiver(&self) -> Option<Receiver> {
        self.frame.receiver.clone()
    }

    fn has_local(&self, name: &Name) -> bool {
        let around = self.frame.around.as_ref();
        around.is_some_and(|around| {
            self.frame.variables.borrow().contains_key(name) || around.has_local(name)
        })
    }

    fn has_block_name(&self, name: &Name) -> bool {
        self.block_names.contains(name)
            || self
                .frame
                .around
                .as_ref()
                .is_some_and(|around| around.has_block_name(name))
    }
}

pub fn survey_of(function: &Function) -> Survey {
    let defaults = function
        .parameters
        .iter()
        .flat_map(|parameter| &parameter.value);
    let mut survey = Survey::of(defaults.chain(&function.body));
    let parameters = function
        .parameters
        .iter()
        .map(|parameter| &parameter.variable);
    survey.bind(parameters.chain(&function.rest), Binder::Declaration);
    survey
}

impl Frame {
    fn new(
        world: &Rc<World>,
        survey: Rc<Survey>,
        around: Option<Surroundings>,
        receiver: Option<Receiver>,
    ) -> Rc<Frame> {
        Rc::new(Frame {
            world: world.clone(),
            survey,
            variables: RefCell::default(),
            around,
            loops: RefCell::default(),
            block_names: RefCell::default(),
            receiver,
        })
    }

    pub fn of_file(world: &Rc<World>, program: &[Expr]) -> Rc<Frame> {
        let file = Frame::new(world, Survey::of(program).into(), None, None);
        for native in ["typeof", "math::abs", "math::sqrt", "Set"] {
            file.renew(&native.into(), Some(Value::Native(native)));
        }
        file
    }

    pub fn of_call(
        survey: &Rc<Survey>,
        around: &Surroundings,
        receiver: Option<Receiver>,
    ) -> Rc<Frame> {
        let world = &around.frame.world;
        let frame = Frame::new(world, survey.clone(), Some(around.clone()), receiver);
        for binding in &survey.bindings {
            let name = &binding.name;
            let belongs_outside = match binding.binder {
                Binder::Declaration | Binder::Var => false,
                Binder::Unpacking => around.has_local(name),
                Binder::Assignment => {
                    around.has_local(name)
                        || world.file_variables.contains(name)
                        || around.has_block_name(name)
                }
            };
            if !belongs_outside && !frame.variables.borrow().contains_key(name) {
                frame.renew(name, Some(Value::Null));
            }
        }
        frame
    }

    pub fn surroundings(self: &Rc<Self>) -> Surroundings {
        let owned = self.loops.borrow();
        Surroundings {
            frame: self.clone(),
            kept: owned
                .iter()
                .flatten()
                .map(|name| (name.clone(), self.variable(name).0))
                .collect(),
            block_names: self.block_names.borrow().clone(),
        }
    }

    fn renew(&self, name: &Name, value: Option<Value>) -> Variable {
        let variable = Rc::new(RefCell::new(value));
        self.world
            .variables
            .borrow_mut()
            .push(Rc::downgrade(&variable));
        self.variables
            .borrow_mut()
            .insert(name.clone(), variable.clone());
        variable
    }

    /// The variable that a name means here, and whether it is a global.
    fn variable(&self, name: &Name) -> (Variable, bool) {
        let own = self.variables.borrow().get(name).cloned();
        match (own, &self.around) {
            (Some(own), around) => (own, around.is_none()),
            (None, None) => (self.renew(name, None), true),
            (None, Some(around)) => match around.kept.get(name) {
                Some(kept) => (kept.clone(), false),
                None => around.frame.variable(name),
            },
        }
    }

    pub fn read(&self, name: &Name) -> Flow {
        let value = self.variable(name).0.borrow().clone();
        match (value, &self.receiver) {
            (Some(value), _) => Ok(value),
            (None, Some(_)) => Err(Jump::Unjudged("a bare name may mean a method")),
            (None, None) => fail("VariableUndefined"),
        }
    }

    pub fn write(&self, name: &Name, value: Value) -> Flow<()> {
        let (variable, is_global) = self.variable(name);
        if is_global && self.world.constants.borrow().contains(name) {
            return fail("InvalidOperation");
        }
        variable.replace(Some(value));
        Ok(())
    }

    pub fn is_in_loop(&self) -> bool {
        !self.loops.borrow().is_empty()
    }

    /// Runs a block that has `for`, `as` or `catch` names.
    pub fn with_names<T>(
        &self,
        names: impl IntoIterator<Item = Name>,
        run: impl FnOnce() -> T,
    ) -> T {
        let outer = self.block_names.borrow().len();
        self.block_names.borrow_mut().extend(names);
        let outcome = run();
        self.block_names.borrow_mut().truncate(outer);
        outcome
    }

    /// Runs all the rounds of a loop. Its end starts new variables, however it comes.
    pub fn in_loop<T>(&self, statement: &Expr, run: impl FnOnce() -> T) -> T {
        let mut owned = self.survey.owned_by(statement);
        owned.retain(|name| self.around.is_none() || self.variables.borrow().contains_key(name));
        self.loops.borrow_mut().push(owned);
        let outcome = run();
        self.start_round();
        self.loops.borrow_mut().pop();
        outcome
    }

    /// Gives each name of the innermost loop a new variable, with the value of the one before.
    pub fn start_round(&self) {
        for name in self.loops.borrow().last().into_iter().flatten() {
            let value = self.variable(name).0.borrow().clone();
            self.renew(name, value);
        }
    }
}
