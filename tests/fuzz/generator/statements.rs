//! Statements. None starts with a bracket, which could continue the line before.

use super::expressions::INTEGER_OPERATORS;
use super::{Context, Generator, SHOW_VARIABLES, Type};

const SIMPLE: &[&str] = &[
    "println «any»",
    "println «any»",
    "println «int»",
    "println «float»",
    "println «text»",
    "println «test»",
    "println [«list», «int place», «any place»]",
    "«int place» += 1",
    "«int place» -= 1",
    "«int place» ~= «int»",
    "i = «int» when «test» else «int»",
    "j += «int» when «test»",
    "i, j = j, «int»",
    "i, j = «list»",
    "x, s, v = y, t, w",
    "xs, ys = ys, xs",
    "«list place».push(«int»)",
    "«list place».pop()",
    "«list place»[«index»:«index»] = [«int», 1]",
    "table[«key»] = «int»",
    "table[«key»] += «int»",
    "table[s] = table.get(s, 0) + 1",
    "table.remove(«key»)",
    "h = gh",
    "gh = h",
    "o = «test» ? Crate.new(«int») : go",
    "Box.made += «int»",
    "t = s\ns += \"more\"\nprintln [s, t]",
    "ys = xs\nxs += [«int»]\nprintln [xs, ys]",
    "j = xs[0]\nxs[0] = xs[1]\nxs[1] = j",
    "«jump» when «test»",
    "if «test»\n«jump»\nend",
    "ring = {i: «int»}\nring.self = ring\nprintln ring.self.self.i\nring = null",
    "pair = Box.new()\npair.other = Box.new(«int»)\npair.other.other = pair\nprintln pair.other.other.i",
    "pair = Pair.new(«test» ? o : h, «any»)\npair.first.v = «literal»\nprintln [pair.first.v, pair.second, pair.parts]",
    "println [short_of(«int», «int»), short_of(«any»), short_of()]",
    "repeat 12 as step do\nprintln «small»(step, step < 10 ? 2 : «any»)\nend",
    "for one in tinies + [o] do\nprintln one.small(«int place», «float place»)\nend",
    "println [«small»(«int place», «int place»), «small»(«float place», 1)]",
    "small0, small1 = small1, small0",
    "call_later()",
    "stream = produce(«int», «any»)",
    SHOW_VARIABLES,
];

const COMPOUND: &[&str] = &[
    "if «test»\n«block»\nend",
    "if «test»\n«block»\nelse\n«block»\nend",
    "if «test»\n«block»\nelsif «test»\n«block»\nelse\n«block»\nend",
    "try\n«block»\nfinally\n«block»\nend",
    "try\n«block»\nthrow «any»\ncatch kind, message\nprintln kind == \"KiwiError\" ? message : kind\n«block»\nfinally\nprintln i\nend",
    "try\n«block»\n«jump»\ncatch (w)\nend\nprintln w",
    "try\nthrow «literal»\ncatch (s, t)\nfinally\nprintln [s, t]\nend",
    "try\n«block»\n«jump»\ncatch\n«jump»\nfinally\n«block»\nend",
    "try\n«jump»\nfinally\n«block»\n«jump» when «test»\nend",
    "case «int» as j\nwhen 1: println j\nelse\n«block»\nend",
    "case «any»\nwhen 1, \"a\", null: do\n«block»\nend\nwhen 0..«int»: println 1\nelse\n«block»\nend",
    "case «int»\nwhen 0: println 0\nwhen 1, 2: do\n«block»\nend\nwhen 3: println 3\nend",
    "repeat 12 as step do\ncase [«any», step % 4, \"a\"][step % 3]\nwhen 1, \"a\": print 1\nwhen 2.0: print 2\nwhen w, «literal»: print 3\nwhen LIMIT: print 4\nend\nend",
    "case\nwhen «test»: println 0\nwhen «test»: do\n«block»\nend\nend",
];

/// `#` stands for the counter, `§` for a variable that the body may assign, and `…` for the body.
const LOOPS: &[&str] = &[
    "for # in [0 to 2] do\n…\nend",
    "for # in [«index»..«index»] do\n…\nend",
    "repeat 2 as # do\n…\nend",
    "repeat «index» as # do\n…\nend",
    "# = 0\nwhile # < 2 do\n# += 1\n…\nend",
    "# = 2\nwhile # > 0 && «test» do\n# = # - 1\n…\nend",
    "# = 0\nwhile # < xs.size() do\n«fuel»\n…\n# += 1\nend",
    "# = 0\nwhile # <= LIMIT do\n«fuel»\n…\n# += 2\nend",
    "for j, # in «list» do\n«fuel»\n…\nend",
    "for t, # in «text» do\n«fuel»\n…\nend",
    "for w, # in «any» do\n«fuel»\n…\nend",
    "for j, # in produce(«int», «any») do\n«fuel»\n…\nend",
    "# = 1\nfor w, j in table do\n«fuel»\n…\nend",
    "for §, # in [10, 20] do\n…\nend",
    "for §, # in [1 to 3] do\n…\nend",
    "for §, # in produce(«int», «any») do\n«fuel»\n…\nend",
    "for §, # in stream do\n«fuel»\n…\nbreak when # > 0\nend",
    "# = 1\nrepeat 2 as § do\n…\nend",
    "# = 0\nwhile (§ = (# += 1)) < 3 do\n…\nend",
    "# = 0\nwhile (# += 1) < (case # when 2: («jump») else 3 end) do\n…\nend",
    "# = 0\nwhile (# += 1) < 4 && («round's operand» || true) do\n…\nend",
    "# = 0\nwhile (# += 1) + «round's operand» * 0 < 3 do\n…\nend",
];

const CLOSURES_FOR_LATER: &[&str] = &[
    "do () => «int place»",
    "do () => [«int place», «int place», «int place»]",
    "do () => «int place» += 1",
    "do () => «int place» = «int place» + 10",
    "(do () => do () => «int place» += 1)()",
    "do ()\nreturn 0 when (fuel -= 1) < 0\n«block»\nreturn «int»\nend",
];

pub fn caught(code: &str) -> String {
    format!("try\n{code}\ncatch e\nprintln \"caught ${{e.error}}\"\nend")
}

impl Generator<'_> {
    pub fn block(&mut self, usual_length: usize, depth: u32) -> String {
        let length = self.random.usize(usual_length / 2..=usual_length * 3 / 2);
        let statements = (0..length).map(|_| {
            let statement = self.statement(depth);
            // Inner blocks are often left bare, to give loops and branches their usual shapes.
            match depth < 2 && self.one_in(2) {
                true => statement,
                false => caught(&statement),
            }
        });
        Vec::from_iter(statements).join("\n")
    }

    fn statement(&mut self, depth: u32) -> String {
        let expression_depth = self.pick(&[0, 1, 1, 1, 2, 2, 3]);
        let has_closures = self.context.allows_closures;
        match self.random.u8(..18) {
            0..3 if depth > 0 => self.a_loop(depth - 1),
            3 | 4 if depth > 0 => self.fill_one_of(COMPOUND, depth - 1),
            5 if depth > 0 && has_closures => self.closure(depth - 1),
            6 if depth > 0 && has_closures && self.one_in(2) => self.generator_lambda(depth - 1),
            0 | 1 | 7 if has_closures && self.context.in_loop => self.closure_for_later(),
            2 | 8 | 9 if self.context.in_generator => self.a_yield(expression_depth.min(1)),
            ..10 => self.assignment(expression_depth),
            10..13 => self.hazard(expression_depth.min(1)),
            _ => self.fill_one_of(SIMPLE, expression_depth),
        }
    }

    fn assignment(&mut self, depth: u32) -> String {
        let kind = self.any_type();
        let target = self.place(kind);
        let (operator, value) = match kind {
            Type::Integer => (self.word(INTEGER_OPERATORS), self.expression(kind, depth)),
            Type::Float => (self.word("+ - * / % **"), self.hole("number", depth)),
            Type::Text | Type::List => ("+", self.expression(kind, depth)),
            Type::Any if self.one_in(10) => ("*", self.literal(kind)),
            Type::Any => {
                let operator = self.word("+ + + - / // % ** & | ^ << >> >>> && ||");
                (operator, self.expression(kind, depth))
            }
        };
        let store = match self.random.u8(..5) {
            0 | 1 => format!("{target} = {value}"),
            2 => format!("{target} = {target} {operator} {value}"),
            _ => format!("{target} {operator}= {value}"),
        };
        if matches!(kind, Type::Integer | Type::Float) {
            return store;
        }
        let small = self.literal(kind);
        format!("{store}\nif is_large({target})\n{target} = {small}\nend")
    }

    fn a_loop(&mut self, depth: u32) -> String {
        let [counter, own, local, outsider] =
            ["k", "n", "b", "outsider"].map(|stem| self.fresh_name(stem));
        let chosen = self.pick(LOOPS);
        let template = chosen.replace('#', &counter).replace('§', &own);
        let outline = self.fill(&template.replace("«fuel»", "break when (fuel -= 1) < 0"), 0);
        let context = Context {
            in_loop: true,
            ..self.context
        };
        let binding = self.pick(&[
            "¤ = «int»",
            "var ¤ = «int»",
            "¤, j = «int», 1",
            "¤ = «int» when «test» else 0",
        ]);
        let mut body = self.fill(&binding.replace('¤', &local), 0);
        let outer_variables = self.round_variables.len();
        self.counters.push(counter);
        self.round_variables.push(local.clone());
        self.round_variables
            .extend(chosen.contains('§').then_some(own));
        body += &format!("\n{}", self.within(context, |this| this.block(2, depth)));
        self.counters.pop();
        self.round_variables.truncate(outer_variables);
        if !context.allows_closures || self.one_in(2) {
            return outline.replace('…', &body);
        }
        // A function from outside the loop uses the newest variable, and so does the code after it.
        let whole = outline.replace('…', &format!("{body}\nprintln {outsider}()"));
        format!(
            "{outsider} = (do () => {local} += 100)\n{whole}\n{local} += 1\ncall_later()\nprintln {local}"
        )
    }

    fn closure_for_later(&mut self) -> String {
        let closure = self.within(self.closure_context(), |this| {
            this.fill_one_of(CLOSURES_FOR_LATER, 0)
        });
        format!("later.push({closure})")
    }

    fn generator_lambda(&mut self, depth: u32) -> String {
        let name = self.fresh_name("source");
        let context = Context {
            in_generator: true,
            ..self.closure_context()
        };
        let body = self.within(context, |this| {
            this.fill("«block»\nyield «int»\n«block»", depth)
        });
        let between = self.assignment(0);
        format!("{name} = do ()\n{body}\nend\nfor j in {name}() do\nprintln j\n{between}\nend")
    }

    fn closure(&mut self, depth: u32) -> String {
        let name = self.fresh_name("closure");
        let body = self.within(self.closure_context(), |this| {
            this.fill("«block»\nreturn «int»", depth)
        });
        let definition = match self.one_in(2) {
            true => format!("fn {name}(j = 1)\n{body}\nend"),
            false => format!("{name} = do (j = 1)\n{body}\nend"),
        };
        let between = self.assignment(1);
        format!("{definition}\nprintln {name}()\n{between}\nprintln {name}(2)")
    }

    pub fn jump(&mut self) -> String {
        match self.random.u8(..6) {
            0..4 if self.context.in_loop => self.word("break next").into(),
            ..5 if self.context.in_function => self.fill("return «int»", 0),
            _ => self.fill("throw «text»", 0),
        }
    }
}
