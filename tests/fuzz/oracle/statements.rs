//! Control flow and declarations.

use kiwi_lang::syntax::ast::{self, BinaryOp, Case, Expr, ExprKind, For, Repeat, Try};

use super::calls::Walker;
use super::survey::loop_names;
use super::value::{Map, Struct, Value, text};
use super::{Flow, Jump, fail};

/// Gives the values for a loop's names in the round of this number, or None after the last round.
type Rounds<'a> = Box<dyn FnMut(usize) -> Flow<Option<[Value; 2]>> + 'a>;

impl Walker<'_> {
    pub fn block(&self, statements: &[Expr]) -> Flow {
        statements
            .iter()
            .try_fold(Value::Null, |_, statement| self.eval(statement))
    }

    fn operand(&self, operand: &Option<Box<Expr>>) -> Flow {
        operand
            .as_ref()
            .map_or(Ok(Value::Null), |operand| self.eval(operand))
    }

    /// The statements that have no value.
    pub fn execute(&self, statement: &Expr) -> Flow<()> {
        match &statement.kind {
            ExprKind::While(test, body) => {
                let rounds = |_| Ok(self.eval(test)?.is_truthy().then(Default::default));
                self.run_loop(statement, body, Box::new(rounds))?;
            }
            ExprKind::For(each) => {
                self.run_loop(statement, &each.body, self.rounds_of_for(each)?)?
            }
            ExprKind::Repeat(repeat) => {
                self.run_loop(statement, &repeat.body, self.rounds_of_repeat(repeat)?)?
            }
            ExprKind::Do(body) => _ = self.block(body)?,
            ExprKind::Try(attempt) => self.attempt(attempt)?,
            ExprKind::Return(operand) => return Err(Jump::Return(self.operand(operand)?)),
            ExprKind::Yield(operand) => match self.yielder {
                Some(yielder) => yielder.suspend(self.operand(operand)?),
                None => return fail("Runtime"),
            },
            ExprKind::Throw(operand) => return Err(self.error_from(self.operand(operand)?)?),
            ExprKind::Break if self.is_in_loop() => return Err(Jump::Break),
            ExprKind::Next if self.is_in_loop() => return Err(Jump::Next),
            ExprKind::Break | ExprKind::Next => {}
            ExprKind::Unpack(targets, written) => {
                let mut values = self.eval_all(written)?;
                if let [Value::List(items)] = &values.clone()[..] {
                    values = items.borrow().clone();
                }
                for (index, target) in targets.iter().enumerate() {
                    self.write(&target.name, values.get(index).cloned().unwrap_or_default())?;
                }
            }
            ExprKind::Var(declarations) => {
                for declared in declarations {
                    let value = declared
                        .value
                        .as_ref()
                        .map(|value| self.eval(value))
                        .transpose()?;
                    self.write(&declared.variable.name, value.unwrap_or_default())?;
                }
            }
            ExprKind::Const(constant, value) => {
                self.write(&constant.name, self.eval(value)?)?;
                self.world
                    .constants
                    .borrow_mut()
                    .insert(constant.name.clone());
            }
            ExprKind::Function(defined) => self.write(
                &defined.variable.name,
                Value::Closure(self.closure(&defined.function)),
            )?,
            ExprKind::Struct(defined) => self.define_struct(defined)?,
            ExprKind::Print(how, operand) => {
                let line =
                    self.display(&self.eval(operand)?)? + if how.newline { "\n" } else { "" };
                self.world.output.borrow_mut().push_str(&line);
            }
            _ => return Err(Jump::Unjudged("the oracle lacks one of its statements")),
        }
        Ok(())
    }

    fn run_loop(&self, statement: &Expr, body: &[Expr], mut rounds: Rounds) -> Flow<()> {
        let names = Vec::from_iter(
            loop_names(statement)
                .iter()
                .map(|variable| variable.name.clone()),
        );
        let is_while = matches!(statement.kind, ExprKind::While(..));
        let mut round = |number| {
            self.world.step()?;
            // The test of a `while` is part of its round. A generator runs between rounds.
            if is_while {
                self.start_round();
            }
            let values = rounds(number)?.ok_or(Jump::Break)?;
            if !is_while {
                self.start_round();
            }
            names
                .iter()
                .zip(values)
                .try_for_each(|(name, value)| self.write(name, value))?;
            self.with_names(names.clone(), || self.block(body))
        };
        self.in_loop(statement, || {
            for number in 0.. {
                match round(number) {
                    Ok(_) | Err(Jump::Next) => {}
                    Err(Jump::Break) => break,
                    Err(other) => return Err(other),
                }
            }
            Ok(())
        })
    }

    fn rounds_of_for(&self, each: &For) -> Flow<Rounds<'static>> {
        let source = self.eval(&each.iterable)?;
        let entries = match &source {
            Value::Map(map) => map.entries(),
            _ => Vec::new(),
        };
        Ok(Box::new(move |number| {
            let item = match &source {
                Value::List(items) => items.borrow().get(number).cloned(),
                Value::Text(whole) => whole
                    .chars()
                    .nth(number)
                    .map(|character| text(character.to_string())),
                Value::Generator(generator) => generator.resume()?,
                Value::Map(map) => {
                    let with_value = |(key, _): &(Value, Value)| {
                        Ok([key.copy()?, map.get(key)?.unwrap_or_default()])
                    };
                    return entries.get(number).map(with_value).transpose();
                }
                _ => None,
            };
            Ok(item.map(|item| [item, Value::Int(number as i64)]))
        }))
    }

    fn rounds_of_repeat(&self, repeat: &Repeat) -> Flow<Rounds<'static>> {
        let Some(count) = self.eval(&repeat.count)?.number() else {
            return fail("Conversion");
        };
        Ok(Box::new(move |number| {
            let counter = number as i64 + 1;
            Ok((counter as f64 <= count).then_some([Value::Int(counter), Value::Null]))
        }))
    }

    pub fn choose(&self, case: &Case) -> Flow {
        let subject = case
            .subject
            .as_ref()
            .map(|subject| self.eval(subject))
            .transpose()?;
        if let (Some(alias), Some(subject)) = (&case.alias, &subject) {
            self.write(&alias.name, subject.clone())?;
        }
        self.with_names(case.alias.iter().map(|alias| alias.name.clone()), || {
            for (tests, body) in &case.arms {
                for test in tests {
                    if self.fits(subject.as_ref(), test)? {
                        return self.block(body);
                    }
                }
            }
            self.block(&case.otherwise)
        })
    }

    fn fits(&self, subject: Option<&Value>, test: &Expr) -> Flow<bool> {
        let Some(subject) = subject else {
            return Ok(self.eval(test)?.is_truthy());
        };
        let holds = |op, bound| Ok(self.binary(op, subject, &self.eval(bound)?)?.is_truthy());
        match &test.kind {
            ExprKind::Range(low, high) => {
                Ok(holds(BinaryOp::GreaterEqual, low)? && holds(BinaryOp::LessEqual, high)?)
            }
            _ => holds(BinaryOp::Equal, test),
        }
    }

    fn attempt(&self, attempt: &Try) -> Flow<()> {
        let outcome = match self.block(&attempt.body) {
            Err(Jump::Error(..)) if attempt.catch.is_empty() => Ok(Value::Null),
            Err(Jump::Error(kind, message)) => self.catch(attempt, text(kind), text(message)),
            outcome => outcome,
        };
        if !matches!(outcome, Err(Jump::Unjudged(_))) {
            self.block(&attempt.finally)?;
        }
        outcome.map(drop)
    }

    fn catch(&self, attempt: &Try, kind: Value, message: Value) -> Flow {
        match &attempt.catch_names[..] {
            [whole] => {
                let error = Map::default();
                error.set(&text("error"), kind)?;
                error.set(&text("message"), message)?;
                self.write(&whole.name, Value::Map(error.into()))?;
            }
            [first, second] => {
                self.write(&first.name, kind)?;
                self.write(&second.name, message)?;
            }
            _ => {}
        }
        let names = attempt
            .catch_names
            .iter()
            .map(|variable| variable.name.clone());
        self.with_names(names, || self.block(&attempt.catch))
    }

    fn error_from(&self, thrown: Value) -> Flow<Jump> {
        let Value::Map(map) = &thrown else {
            return Ok(Jump::Error("KiwiError".into(), self.display(&thrown)?));
        };
        let entry = |key, default| self.display(&map.get(&text(key))?.unwrap_or(text(default)));
        Ok(Jump::Error(entry("error", "Error")?, entry("message", "")?))
    }

    fn define_struct(&self, defined: &ast::Struct) -> Flow<()> {
        let base = match defined.base.as_ref().map(|base| self.read(&base.name)) {
            None => None,
            Some(Ok(Value::Struct(base))) => Some(base),
            Some(_) => return fail("StructUndefined"),
        };
        let statics = Map::default();
        for (name, value) in &defined.statics {
            statics.set(&text(name), self.eval(value)?)?;
        }
        let named = |method: &ast::Method| {
            (
                method.function.name.clone().unwrap(),
                self.closure(&method.function),
            )
        };
        let methods = defined.methods.iter().map(named).collect();
        self.write(
            &defined.name,
            Value::Struct(
                Struct {
                    name: defined.name.clone(),
                    base,
                    methods,
                    statics,
                }
                .into(),
            ),
        )
    }
}
