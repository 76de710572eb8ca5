//! Functions and methods that are small and have no effect, so that their calls are inlined.

use super::Generator;

pub const SMALL_FUNCTIONS: usize = 3;

/// One that is repeated is picked more often.
const LEAVES: &str = "a a a b b b c c 1 2 3 0 -1 0.5 null gi gx gv LIMIT 9223372036854775807";

const TERMS: &[&str] = &[
    "(«term» «arithmetic» «term»)",
    "(«term» «int operator» «term»)",
    "(-«term»)",
    "(«term test» ? «term» : «term»)",
    "(«term test» && «term»)",
    "(«term test» || «term»)",
    "«term test»",
    "gxs[«term»]",
    "(«term» ?? 2)",
    "gh.i",
    "go.v",
    "table.get(«term», 1)",
    "math::abs(«term»)",
    "clamp(«term», high: «term»)",
    "item_of(grid, 1)[«term»]",
];

const TESTS: &[&str] = &[
    "(«term» «comparison» «term»)",
    "(«term» «comparison» «term»)",
    "table.has_key(«term»)",
    "(!«term»)",
    "(«term test» && «term test»)",
    "(«term test» || «term test»)",
    "«term»",
];

const STATEMENTS: &[&str] = &[
    "c = «term»",
    "a = «term»",
    "b += «term»",
    "a = b\nb = c",
    "a = «term» when «term test»",
    "return «term» when «term test»",
    "return when «term test»",
    "throw \"small\" when «term test»",
    "if «term test»\nc = «term»\nelsif «term test»\nreturn «term»\nend",
];

const ENDINGS: &[&str] = &[
    "return «term»",
    "return «term»",
    "c = «term»",
    "c = «term» when «term test»",
    "case «term»\nwhen 1, null: a\nwhen «term»: c = «term»\nend",
    "if «term test»\nb\nelsif «term test»\nelse\na = «term»\nend",
];

impl Generator<'_> {
    /// The functions, and two structs that share the name of a method.
    pub fn small_functions(&mut self) -> String {
        let mut parts: Vec<_> = (0..SMALL_FUNCTIONS)
            .map(|index| self.small_function(&format!("small{index}"), "c = 1"))
            .collect();
        let [first, second] = ["c = @i", "c = @.own(b)"].map(|it| self.small_function("small", it));
        parts.push(format!(
            "struct Tiny < Box\nstatic @made = 0\n{first}\nfn own(by) @x * by end\nend\n\
             struct Tinier < Tiny\nstatic @made = 0\n{second}\nend\n\
             tinies = [Tiny.new(), Tinier.new(2), Tiny.new(3)]"
        ));
        parts.join("\n")
    }

    fn small_function(&mut self, name: &str, start: &str) -> String {
        let signature = self.pick(&["a, b", "a, b = 2", "a = 1, b = null"]);
        let mut lines = vec![format!("fn {name}({signature})"), start.into()];
        for _ in 0..self.random.usize(..3) {
            lines.push(self.fill_one_of(STATEMENTS, 1));
        }
        lines.push(self.fill_one_of(ENDINGS, 2));
        lines.join("\n") + "\nend"
    }

    pub fn term(&mut self, depth: u32) -> String {
        match depth == 0 || self.one_in(3) {
            true => format!("({})", self.word(LEAVES)),
            false => self.fill_one_of(TERMS, depth - 1),
        }
    }

    pub fn term_test(&mut self, depth: u32) -> String {
        self.fill_one_of(TESTS, depth.saturating_sub(1))
    }
}
