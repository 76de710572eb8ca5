//! Expressions of a wanted type, over every kind of operand.

use super::{Generator, Type};

/// One that is repeated is picked more often.
pub const INTEGER_OPERATORS: &str = "+ + + - - * * // % ** & | ^ << >> >>>";

/// All but `*`, which repeats strings and lists and so only gets a literal count.
pub const OPERATORS: &str = "+ + + - - / // % ** & | ^ << >> >>> == != < <= > >= && || ?? in";

/// As a count for `*`, each is either small or refused.
const EDGE_INTEGERS: &str = "0 -1 -2 31 32 63 64 2147483647 2147483648 -2147483648 4294967296
    9007199254740993 9223372036854775807 -9223372036854775807 0x8000000000000000";

const FLOATS: &str = "0.5 1.0 2.0 2.5 -1.5 0.1 3.0 0.0 -0.0 1e308 5e-324 9007199254740992.0
    9223372036854775808.0 (1e308*10) (1e308*10-1e308*10) HALF";

const TEXTS: &str = r#""" "a" "b" "ab" "abcd" "é" "añb🥝c" "seven77" "eight888" "fifteen-letters"
    "sixteen--letters" "a-text-that-is-too-long-to-be-inline" "длинная-строка-не-из-ascii" WORD"#;

/// Just below and above the sizes from which sums share a buffer: 128 bytes, and 32 items.
pub const LONG_TEXTS: &str =
    r#"("0123456789"*12) ("abc"*42+"d") ("añb🥝"*15+"c") ("xy"*70+"z"+"é")"#;
pub const LONG_LISTS: &str = "[1..29] ([1..30]+[0]) ([1..40]+[0]+[1])";

const OTHERS: &str = r#"null true false [] [1,2.0,"a"] [[1],[2]] {} {a:1} Box.new() Crate(3)"#;

const INTEGERS: &[&str] = &[
    "(«int» «int operator» «int»)",
    "(«int» «int operator» «int»)",
    "(«int» «int operator» «int»)",
    "(«int» + «int» * «int»)",
    "(«int» * «int» % 7)",
    "(«number» // «number»)",
    "(-«int»)",
    "(~«number»)",
    "(«test» ? «int» : «int»)",
    "(«int» || «int»)",
    "(«int» && «int»)",
    "((«int place» = «int») ?? 1)",
    "((«int place» += «int») ?? 1)",
    "«list».size()",
    "«text».size()",
    "«list»[«index»]",
    "(«list place».pop() ?? 0)",
    "(«list place».push(«int») ? 1 : 0)",
    "(table[«key»] ?? 0)",
    "table.get(«key», «int»)",
    "traced(«int»)",
    "meddle()",
    "triangle(«index»)",
    "«function»(«int», «any»)",
    "«function»(v: «literal», i = «int»)",
    "worker.work(«int», «any»)",
    "weigh(«int»)",
    "weigh(«int», «int», *«list»)",
    "clamp(«int», «int place»)",
    "item_of(«list place», «index»)",
    "blend(b: «int»)",
    "blend(null, «int», «any»)",
    "o.bump(«int»)",
    "go.bump()",
    "math::abs(«int»)",
    "([«int», «int»].last() + (xs.last() ?? 0))",
    "Pair.new(«int», «any»).first",
    "(Pair(«int»).second ?? 2)",
    "xs[j - i]",
    "«list place»[«int place»]",
    "(«test» ? («jump») : «int»)",
    "(case «int» when 0, 1: «int» when 2..9: 5 else «int» end)",
];

const CAPTURING_INTEGERS: &[&str] = &[
    "(do () => «int»)()",
    "(do (j) => j + «int»)(2)",
    "[1, 2].map(do (j) => «int»)[1]",
    "[0, 1, 2].filter(do (j) => «test»).size()",
];

const FLOAT_EXPRESSIONS: &[&str] = &[
    "(«float» «arithmetic» «number»)",
    "(«number» «arithmetic» «float»)",
    "(«float» * «float» + «float»)",
    "(«number» / «number»)",
    "(-«float»)",
    "(«test» ? «float» : «float»)",
    "((«float place» *= «number») ?? 0.5)",
    "math::sqrt(«number»)",
    "math::abs(«float» * «number»)",
    "traced(«float»)",
];

const TEXT_EXPRESSIONS: &[&str] = &[
    "(«text» + «text»)",
    "(«text» + «any»)",
    "(«number» + «text»)",
    "(«text» * «index»)",
    "«text»[«index»]",
    "«text»[«index»:]",
    "«text»[::-1]",
    "\"<${«any»}|${«number»}>\"",
    "\"${«int»},${«text»}${«int place»}\"",
    "((«text place» += \"é\") ?? \"\")",
    "«any place».to_string()",
    "traced(«text»)",
];

const LISTS: &[&str] = &[
    "[«int», «int», «int», 1]",
    "[«index» to 4]",
    "(«list» + «list»)",
    "(«list» + «int»)",
    "(«list» - «int»)",
    "(«list» * 2)",
    "«list»[«index»:]",
    "((«list place» += [1]) ?? [2])",
    "traced(«list»)",
];

const ANYTHING: &[&str] = &[
    "(«any» «operator» «any»)",
    "(«any» «operator» «any»)",
    "(«any» «operator» «literal»)",
    "(«any» * «literal»)",
    "(«number» «operator» «number»)",
    "(-«any»)",
    "(~«any»)",
    "[«any», «any»]",
    "{k: «any», («key»): «any»}",
    "«any place»[«any»]",
    "«any place».i",
    "«any place».size()",
    "«any place».get(«key»)",
    "«any place».has_key(«key»)",
    "«any place».pop()",
    "math::abs(«any»)",
    "typeof(«any»)",
    "«small»(«int place», «number»)",
    "«small»(«any place», «any place»)",
    "«small»(b: «int», a: «float place»)",
    "«small»(«small»(«int place», 1))",
    "tinies[«index»].small(«int place», «number»)",
    "((«any place» = «literal») ?? 0)",
    "«test»",
    "«float»",
    "«text»",
    "«list»",
];

const CONDITIONS: &[&str] = &[
    "(«int» «comparison» «int»)",
    "(«int» «comparison» «int»)",
    "(«number» «comparison» «number»)",
    "(«text» «comparison» «text»)",
    "(«any» «comparison» «any»)",
    "(«any» == null)",
    "(«int» % 2 == 0)",
    "(«any place» «comparison» v + w)",
    "(«int place» «comparison» xs.size())",
    "(v == «literal» || v == w || v == 1 || v == s)",
    "[«list», «text», «number»][«index»].empty()",
    "(«int» in «list»)",
    "(«key» in table)",
    "table.has_key(«key»)",
    "«any»",
];

const COMPOUND_CONDITIONS: &[&str] = &["(«test» && «test»)", "(«test» or «test»)", "(!«test»)"];

/// Operands that leave their expression half done. `¤` stands for the value if they do not.
const JUMPING_OPERANDS: &[&str] = &[
    "(«test» ? («jump») : ¤)",
    "(case when «test»: «jump» else ¤ end)",
    "((try «jump» when «test» finally print \"f\" end) ?? ¤)",
];

/// The same for operands that come back to it.
const YIELDING_OPERANDS: &[&str] = &[
    "(case when «test»: yield «int», ¤ else ¤ end)",
    "(case «int» when 0: ¤ else yield «int», meddle(), ¤ end)",
    "((try yield «int», «jump» when «test» catch e yield 0 finally yield 1 end) ?? ¤)",
    "((repeat 2 do yield «int» end) ?? ¤)",
];

impl Generator<'_> {
    pub fn expression(&mut self, kind: Type, depth: u32) -> String {
        let value = self.plain_expression(kind, depth);
        self.perhaps_interrupted(value)
    }

    fn perhaps_interrupted(&mut self, value: String) -> String {
        let rarity = if self.context.in_generator { 12 } else { 60 };
        match self.one_in(rarity) {
            true => self.interrupted(&value),
            false => value,
        }
    }

    pub fn interrupted(&mut self, value: &str) -> String {
        let templates = match self.context.in_generator && !self.one_in(5) {
            true => YIELDING_OPERANDS,
            false => JUMPING_OPERANDS,
        };
        self.fill_one_of(templates, 0).replace('¤', value)
    }

    fn plain_expression(&mut self, kind: Type, depth: u32) -> String {
        if depth == 0 || self.one_in(4) {
            return match self.one_in(3) {
                true => self.literal(kind),
                false => self.place(kind),
            };
        }
        if kind == Type::Integer && self.context.allows_closures && self.one_in(12) {
            let context = self.closure_context();
            return self.within(context, |this| {
                this.fill_one_of(CAPTURING_INTEGERS, depth - 1)
            });
        }
        let templates = match kind {
            Type::Integer if self.one_in(3) => &INTEGERS[..1],
            Type::Integer => INTEGERS,
            Type::Float => FLOAT_EXPRESSIONS,
            Type::Text => TEXT_EXPRESSIONS,
            Type::List => LISTS,
            Type::Any => ANYTHING,
        };
        self.fill_one_of(templates, depth - 1)
    }

    pub fn condition(&mut self, depth: u32) -> String {
        if depth > 0 && self.one_in(4) {
            return self.fill_one_of(COMPOUND_CONDITIONS, depth - 1);
        }
        self.fill_one_of(CONDITIONS, depth)
    }

    pub fn literal(&mut self, kind: Type) -> String {
        let literal = match kind {
            Type::Integer if self.one_in(5) => self.word(EDGE_INTEGERS),
            Type::Integer => self.word("1 1 2 2 3 4 7 8 10 LIMIT"),
            Type::Float => self.word(FLOATS),
            Type::Text if self.one_in(8) => self.word(LONG_TEXTS),
            Type::Text => self.word(TEXTS),
            Type::List if self.one_in(8) => self.word(LONG_LISTS),
            Type::List => self.word("[0,1,2,3] [5,-5,5,2,1] [2,1,0]"),
            Type::Any if self.one_in(3) => self.word(OTHERS),
            Type::Any => {
                let kind = self.any_type();
                return self.literal(kind);
            }
        };
        match literal.starts_with('-') {
            true => format!("({literal})"),
            false => literal.into(),
        }
    }

    /// Something that can be read and assigned.
    pub fn place(&mut self, kind: Type) -> String {
        if kind == Type::Integer && !self.round_variables.is_empty() && self.one_in(2) {
            return self.random.choice(&self.round_variables).unwrap().clone();
        }
        let (field, variables, elements) = match kind {
            Type::Integer => (
                "i",
                "i i j j gi GI",
                "xs ys gxs GXS h.xs o.xs grid[«index»]",
            ),
            Type::Float => ("x", "x x y y gx GX", "floats"),
            Type::Text => ("s", "s s t t gs GS", ""),
            Type::List => ("xs", "xs xs ys ys gxs GXS grid[«index»]", ""),
            Type::Any => ("v", "v v w w gv GV", "mixed"),
        };
        let template = match self.random.u8(..10) {
            0 | 1 if !elements.is_empty() => format!("{}[«index»]", self.word(elements)),
            2 => format!("{}.{field}", self.word("h gh o go")),
            3 if self.one_in(2) => format!("{}[\"{field}\"]", self.word("h gh")),
            4..=6 if self.context.in_method => format!("@{field}"),
            _ => self.word(variables).into(),
        };
        self.fill(&template, 0)
    }

    /// A small number that is usually inside a list.
    pub fn index(&mut self) -> String {
        if !self.counters.is_empty() && self.one_in(2) {
            let counter = self.random.usize(..self.counters.len());
            let offset = self.pick(&["", "", "", " + 1", " - 1", " % 2"]);
            return format!("{}{offset}", self.counters[counter]);
        }
        if self.one_in(25) {
            return self.word("-1 9 1.5 null LIMIT meddle() (j=1)").into();
        }
        let index = self.word("0 0 1 1 2 (i&1) (j&1)+1 (gi&1)").into();
        self.perhaps_interrupted(index)
    }

    pub fn key(&mut self) -> String {
        let keys = [
            r#""a""#,
            "2",
            "2.0",
            "true",
            "«int place»",
            "«text»",
            "«index»",
        ];
        self.fill_one_of(&keys, 0)
    }
}
