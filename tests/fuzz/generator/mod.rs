//! Makes Kiwi programs that always end and keep their values small.
//!
//! Every scope has the same variables, and a variable's name tells its type, so that most code
//! succeeds. Calls and open-ended loops use up `fuel`. A store that may grow a value is followed by
//! a check of its size.

mod expressions;
mod hazards;
mod small_functions;
mod statements;

use fastrand::Rng;

use small_functions::SMALL_FUNCTIONS;

const PRELUDE: &str = include_str!("prelude.kiwi");
const FUNCTIONS: usize = 3;

/// The variables of each scope, but for `i` and `v`, which functions take as parameters.
const VARIABLES: &str = r#"j = 1, x = 2.5, y = -1.0, s = "abcd", t = "añb🥝", xs = [3, 1, 2, 0], ys = xs,
w = 2, h = {i: 1, x: 0.5, s: "h", xs: [2, 0, 1, 5], v: 1}, o = Box.new()"#;

const SHOW_VARIABLES: &str = "println [i, j, x, y, s, t, xs, ys, v, w, h, o]";
const SHOW_GLOBALS: &str = "println [gi, GI, gx, GX, gs, GS, gv, GV, gxs, GXS, gh, go]
println [grid, floats, mixed, table, fuel, Box.made, Crate.made]
println [places, seen.size()]";

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Integer,
    Float,
    Text,
    /// A list of integers.
    List,
    Any,
}

/// What the code being written stands in.
#[derive(Clone, Copy, Default)]
struct Context {
    in_function: bool,
    in_method: bool,
    in_generator: bool,
    in_loop: bool,
    /// Without closures a function's locals stay out of cells, and get other nodes.
    allows_closures: bool,
}

struct Generator<'a> {
    random: &'a mut Rng,
    context: Context,
    /// The counters of the loops around this code, which nothing else assigns.
    counters: Vec<String>,
    /// The other integer variables of those loops, which any code may assign.
    round_variables: Vec<String>,
    names_made: usize,
}

pub fn program(random: &mut Rng) -> String {
    let mut generator = Generator {
        random,
        context: Context::default(),
        counters: Vec::new(),
        round_variables: Vec::new(),
        names_made: 0,
    };
    generator.program()
}

impl Generator<'_> {
    fn program(&mut self) -> String {
        let mut parts = vec![PRELUDE.to_owned(), self.small_functions()];
        let plain = Context {
            in_function: true,
            ..Context::default()
        };
        for index in 0..FUNCTIONS {
            parts.push(self.function(&format!("f{index}"), plain));
        }
        let generator = Context {
            in_generator: true,
            ..plain
        };
        parts.push(self.function("produce", generator));
        let method = Context {
            in_method: true,
            ..plain
        };
        let work = self.function("work", method);
        parts.push(format!(
            "struct Worker < Crate\nstatic @made = 0\n{work}\nend"
        ));
        parts.push(format!("worker = Worker.new(), i = 0, v = 1, {VARIABLES}"));

        self.context.allows_closures = true;
        for call in ["f0(1, 2)", "f1(2, 0.5)", "f2(0, s)", "worker.work(1, xs)"] {
            parts.push("fuel = 60".into());
            parts.push(self.block(2, 2));
            parts.push(statements::caught(&format!("println {call}\ncall_later()")));
        }
        parts.push(statements::caught(SHOW_VARIABLES));
        parts.push(statements::caught(SHOW_GLOBALS));
        parts.join("\n")
    }

    fn function(&mut self, name: &str, mut context: Context) -> String {
        context.allows_closures = self.one_in(2);
        let signature = self.pick(&["i, v", "i = 1, v = i", "i: integer, v: any = 0.5"]);
        let (body, result) = self.within(context, |this| {
            (this.block(4, 3), this.expression(Type::Integer, 2))
        });
        let ending = match context.in_generator {
            true => "yield",
            false => self.pick(&["return", "j =", "j +"]),
        };
        format!(
            "fn {name}({signature})\nreturn 0 when (fuel -= 5) < 0\nvar ({VARIABLES})\n\
             {body}\n{SHOW_VARIABLES}\n{ending} {result}\nend"
        )
    }

    fn within<T>(&mut self, context: Context, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let written = write(self);
        self.context = outer;
        written
    }

    /// The context of a lambda written here.
    fn closure_context(&self) -> Context {
        Context {
            in_function: true,
            in_generator: false,
            in_loop: false,
            ..self.context
        }
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// One of some choices that are separated by spaces.
    fn word(&mut self, choices: &'static str) -> &'static str {
        self.pick(&Vec::from_iter(choices.split_whitespace()))
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    fn any_type(&mut self) -> Type {
        use Type::*;
        self.pick(&[Integer, Integer, Float, Text, List, Any])
    }

    /// Fills each `«hole»` of a template with new code. An expression may nest `depth` deep.
    fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut filled = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once('«') {
            let (hole, after) = after.split_once('»').unwrap();
            filled += before;
            filled += &self.hole(hole, depth);
            rest = after;
        }
        filled + rest
    }

    fn fill_one_of(&mut self, templates: &[&str], depth: u32) -> String {
        let template = self.pick(templates);
        self.fill(template, depth)
    }

    fn hole(&mut self, name: &str, depth: u32) -> String {
        match name {
            "int" => self.expression(Type::Integer, depth),
            "float" => self.expression(Type::Float, depth),
            "number" => {
                let kind = self.pick(&[Type::Integer, Type::Float]);
                self.expression(kind, depth)
            }
            "text" => self.expression(Type::Text, depth),
            "list" => self.expression(Type::List, depth),
            "any" => {
                let kind = self.pick(&[Type::Any, Type::Any, Type::Integer]);
                self.expression(kind, depth)
            }
            "test" => self.condition(depth),
            "index" => self.index(),
            "key" => self.key(),
            "literal" => self.literal(Type::Any),
            "int place" => self.place(Type::Integer),
            "float place" => self.place(Type::Float),
            "text place" => self.place(Type::Text),
            "list place" => self.place(Type::List),
            "any place" => self.place(Type::Any),
            "arithmetic" => self.word("+ + - - * / % **").into(),
            "int operator" => self.word(expressions::INTEGER_OPERATORS).into(),
            "operator" => self.word(expressions::OPERATORS).into(),
            "comparison" => self.word("== != < <= > >=").into(),
            "function" => format!("f{}", self.random.usize(..FUNCTIONS)),
            "small" => format!("small{}", self.random.usize(..SMALL_FUNCTIONS)),
            "term" => self.term(depth),
            "term test" => self.term_test(depth),
            "round's operand" => {
                let context = Context {
                    in_loop: true,
                    ..self.context
                };
                self.within(context, |this| this.interrupted("1"))
            }
            "jump" => self.jump(),
            "yielding case" => self.fill_one_of(hazards::YIELDING_CASES, 0),
            "block" => self.block(2, depth),
            _ => panic!("a template has the unknown hole `{name}`"),
        }
    }
}
