//! Statements aimed at what a fast interpreter is likely to get wrong.

use super::expressions::{LONG_LISTS, LONG_TEXTS};
use super::{Context, Generator, Type};

/// `¤` stands for one place that holds a string.
const TEXT_APPENDS: &[&str] = &[
    "¤ += «text»",
    "¤ += «any»",
    "¤ = ¤ + «text» + «number»",
    "¤ = ¤ + («text» + «text»)",
    "¤ = ¤ + ¤",
    "¤ += ¤",
    "¤ = «text» + ¤",
    "¤ = ¤ + \"-\" + ¤.size() + ¤",
    "¤ = \"${¤}, ${«int»}\"",
    "¤ = \"${¤}${«int place»}${¤}\"",
    "¤ = «test» ? ¤ + «text» : ¤",
    "¤ = ¤ + («test» ? \"yes\" : «text»)",
    "¤ = ¤.concat(«text», «int»)",
    "¤ = extended(¤, «text»)",
    "¤ = [1, 2, 3].reduce(¤, do (total, item) => total + item)",
    "¤ = [1, 2].reduce(¤, do (total, item) => (total + item).size() % 2 == 0 ? null : total + \"odd\")",
    "¤ = ¤ + \"a\" + spy() + \"b\"",
    "¤ = ¤ + \"a\" + (¤ = «text»)",
    "¤ += \"a\" + (¤ += \"b\")",
    "¤ += meddle()",
    "try\n¤ = ¤ + «text» + refuse()\nend",
    "try\n¤ = \"${¤}${«text»}${refuse()}\"\nend",
    "try\n¤ = ¤ + \"half\" + (1 // («int» & 1))\nend",
    "try\n¤ = extended_then_refused(¤, «text»)\nend",
    "try\n¤ = [1, 0].reduce(¤, do (total, item) => total + \"x\" + 1 // item)\nend",
    "try\n¤ = ¤.concat(\"half\", Mute.new())\nend",
];

/// The same for a list.
const LIST_APPENDS: &[&str] = &[
    "¤ += [«int»]",
    "¤ += «int»",
    "¤ = ¤ + [«int», «int»] + «int»",
    "¤ = ¤ + ¤",
    "¤ += ¤",
    "¤ = [«int»] + ¤",
    "¤ = ¤ + [1] + [¤.size()]",
    "¤ += [¤.pop() ?? 0]",
    "¤ = «test» ? ¤ + [«int»] : ¤",
    "¤ = ¤.concat(«list»)",
    "¤ = extended(¤, «list»)",
    "¤ = [1, 2].reduce(¤, do (total, item) => total + [item])",
    "¤ = ¤ + [1] + [spy()]",
    "¤ += [meddle()]",
    "try\n¤ = ¤ + [«int»] + refuse()\nend",
    "try\n¤ = extended_then_refused(¤, [«int»])\nend",
];

/// The same for an integer, whose right side changes it.
const COMPOUND_ASSIGNMENTS: &[&str] = &[
    "¤ += ((¤ = «int») ?? 1)",
    "¤ *= ((¤ += 2) ?? 3)",
    "¤ -= meddle()",
    "¤ = ¤ + meddle()",
    "¤ ||= ((¤ = 5) ?? 6) + 1",
    "¤ &&= meddle() + ¤",
    "¤ = 9223372036854775805\nrepeat 4 do\n¤ += 1\nprintln ¤\nend",
    "¤ = «int»\nrepeat 4 do\n¤ = ¤ * 3037000500 - 1\nend",
    "for step in [1, 2, 0.5, 1, \"s\", 1] do\n¤ += step\nprintln ¤\nend\n¤ = 1",
    "repeat 4 as step do\n¤ = 2.5 when step == 3 else step\nprintln [¤ * 2, ¤ < 3, ¤ // 2]\nend",
    // These run often enough for nested operands to change their modes.
    "repeat 30 as step do\n¤ = step < 11 ? step : step < 22 ? step * 0.5 : 1 << step\nprint (¤ * ¤ - grid[step % 3][1]) * -(¤ + 1) «arithmetic» (¤ - 2) * ¤\nend\n¤ = 1",
    "repeat 20 as step do\n¤ = step < 10 ? 4611686018427387904 + step : «number»\nprint ((¤ + ¤) * 3 - (¤ «arithmetic» 2)) «comparison» -(¤ * 2)\nend\n¤ = 1",
    "repeat 20 as step do\ntry\n¤ = (grid[(step * 2) % 3][step % 4] + 7 // (step % 5)) * (mixed[step % 4] - 1)\ncatch e\nprint e.error\nend\nend\n¤ = 1",
    "repeat 20 as step do\n¤ = table.get(step % 4, 0) + (step < 9 ? gxs : table).size() * [gh, go][step & 1].xs[(step + 1) % 2]\nprint ¤\nend",
    "repeat 30 as step do\ntry\nkept = step < 12 ? gh : [gh, {x: 1, i: 2}, go, Box, gxs, {}][step % 6]\nprint kept[\"i\"] «arithmetic» 2\ncatch e\nprint e.error\nend\nend\nkept = [0, 0, 0]",
    "repeat 30 as step do\ntry\nkept = step < 9 ? grid : [[floats, floats], [\"abc\", \"dé\"], [table, mixed]][step % 3]\n¤ = step % 4\nprint kept[step & 1][¤] «arithmetic» kept[0][¤ - 1]\ncatch e\nprint e.error\nend\nend\nkept = [0, 0, 0]",
    "repeat 30 as step do\ntry\n¤ = step\n¤ += (step < 10 ? gxs : step < 20 ? floats : mixed)[step % 4] * grid[1][step % 3]\n¤ += gxs[step % 5] * mixed[step // 10]\nprint math::abs(¤ - 9) + math::sqrt(¤ * ¤)\ncatch e\nprint e.error\nend\nend\n¤ = 1",
    "¤ = 0\nkept = 0\nwhile ¤ < 30 && kept < 60 do\n¤ += ¤ < 10 ? 1 : 0.5\nkept += 1\nend\nprint ¤\n¤ = 0\nkept = [0, 0, 0]",
    "kept = 0\nwhile kept * kept «comparison» 900 do\nkept = kept < 10 ? kept + 1 : kept < 20 ? kept + 0.5 : (kept + 1) // 1\nbreak when kept > 40\nend\nprint kept\nkept = [0, 0, 0]",
    "repeat 30 as step do\n¤ = (step < 10 ? go : step < 20 ? table : [go, table][step & 1]).get(2) ?? 0\nprint ¤ ** 2\nend\n¤ = 1",
];

/// What may follow when `¤` and `¶` hold long strings or lists that share a buffer. `…` is a short one.
const SHARING: &[&str] = &[
    "¶ = ¤",
    "¤ = ¶",
    "¤ += …",
    "¶ += …",
    "¶ = ¤ + …",
    "¤ = ¤ + … + …",
    "kept = [¤ + …, ¤ + …, ¤]",
    "kept = [kept[0], ¤, ¶]",
    "kept = [0, 0, 0]",
    "¶ = ¤[1:]",
    "¤ = extended(¤, …)",
    "table[¤] = 1\n¤ += …\nprintln [¤ in table, ¶ in table]\ntable = {a: 1, 2: 3}",
    "println [¤[¤.size() - 1], ¶[¶.size() - 2], ¤ == ¶]",
    "for w, j in ¤ do\n¤ += … when j == 30\nbreak when j > 60\nend\nprintln w",
];

/// The same for lists alone, which can change in place.
const LIST_SHARING: &[&str] = &[
    "¤[«index»] = «int»",
    "¶[¶.size() - 1] += 1",
    "¤.push(«int»)",
    "¶.pop()",
    "¤.shift()",
    "¶.concat(…)",
    "¤[1:1] = …",
];

/// What a round may do to `big` while a loop walks it. `key` is the round's key.
const MAP_CHANGES: &[&str] = &[
    "big.remove(key)",
    "big.remove(key + 1)",
    "big.remove(key - 2)",
    "big.remove(big.keys()[0] ?? 0) when big.size() > 0",
    "big[key + 1] = «int»",
    "big[key + 100] = found",
    "big[\"k${key}\"] = 1",
    "big.remove(key + 2)\nbig[key + 2] = 0",
    "for other in big.keys() do\nbig.remove(other) when key == 3 && other != 5\nend",
    "repeat 40 as other do\nbig[other + 200] = 1 when key == 2\nend",
    "for other, w in big do\nbig.remove(other)\nbreak\nend",
    "big = {} when key == 4",
    "«jump» when key == 6",
];

/// `¤` stands for a list, hashmap or object.
const KEY_USES: &[&str] = &[
    "places[¤] = «int»",
    "places[¤] = places.get(¤, 0) + 1",
    "places[¤] ||= 7",
    "places[¤] = move()",
    "places.set(¤, «int»)",
    "places.remove(¤)",
    "println [places[¤], ¤ in places, places.has_key(¤), seen.contains(¤)]",
    "seen.add(¤)",
    "places[¤] = «int»\nseen.add(¤)\nmove()\nprintln [places[¤], seen.contains(¤)]",
    "spot[«index»] = «int» & 1",
    "spot = [0, 1, 0]",
    "label.at = «int» & 1",
    "token.id = «int» & 1",
    "token.path[0] = «int» & 1",
    "token = Token.new(«int» & 1)",
    "for key, found in places do\nprintln [key, found]\nend",
    "println [places.values(), places.size(), seen.size()]",
];

const KEYS: &str =
    "spot spot [0,0,0] [0,1,0] [spot] label {at:0} token token Token.new(0) Token.new(1)";

const YIELDS: &[&str] = &[
    "yield «int»",
    "yield «int»",
    "yield «int» when «test»",
    "try\nyield «int»\n«jump»\ncatch e\nyield 0\nfinally\nyield «int»\nend",
    "case «int» & 1\nwhen 0: yield 1\nelse\nyield «int»\nend",
    "«int place» = «yielding case»",
    "«int place» += «yielding case»",
    "var j = «yielding case»",
    "return «yielding case»",
];

pub const YIELDING_CASES: &[&str] = &[
    "case «int» & 1\nwhen 0:\nyield «int»\nj + 1\nelse\nyield 2\nyield 3\ni\nend",
    "case\nwhen «test»:\nyield «int»\nif «test»\n«jump»\nend\n1\nelse 0\nend",
    "case i\nwhen 0..3:\nfor step in [1, 2] do\nyield step\nend\nj\nelse\nif «test»\nyield 4\n5\nelse\n6\nend\nend",
];

impl Generator<'_> {
    pub fn hazard(&mut self, depth: u32) -> String {
        let (kind, templates) = match self.random.u8(..8) {
            6 => return self.shared_buffer(),
            7 => return self.changing_map(),
            0 | 1 => (Type::Text, TEXT_APPENDS),
            2 => (Type::List, LIST_APPENDS),
            3 => (Type::Integer, COMPOUND_ASSIGNMENTS),
            _ => {
                let template = self.pick(KEY_USES).replace('¤', self.word(KEYS));
                return self.fill(&template, depth);
            }
        };
        let place = self.place(kind);
        let template = self.pick(templates).replace('¤', &place);
        let mut code = self.fill(&template, depth);
        if kind == Type::Integer {
            return format!("{code}\nprintln {place}");
        }
        // The first append leaves room to spare, so that the next may happen in place.
        if self.one_in(2) {
            code = format!("repeat 2 do\n{code}\nend");
        }
        let alias = self.place(kind);
        let before = match self.random.u8(..3) {
            0 => format!("{place} += {}\n{alias} = {place}\n", self.literal(kind)),
            1 => format!("{place} += {}\n", self.literal(kind)),
            _ => String::new(),
        };
        let small = self.literal(kind);
        format!(
            "{before}{code}\nprintln [{place}, {alias}]\nif is_large({place})\n{place} = {small}\nend"
        )
    }

    fn shared_buffer(&mut self) -> String {
        let (kind, long, short) = self.pick(&[
            (Type::Text, LONG_TEXTS, r#""a" "é🥝" "0123456789" """#),
            (Type::List, LONG_LISTS, "[7] [8,9] [1..5] []"),
        ]);
        let [place, alias] = [(); 2].map(|()| self.place(kind));
        let mut code = format!("¤ = {}\n¤ += …\n¤ += …\n¶ = ¤", self.word(long));
        for _ in 0..self.random.usize(3..8) {
            let is_in_place = kind == Type::List && self.one_in(3);
            code += "\n";
            code += &self.fill_one_of(if is_in_place { LIST_SHARING } else { SHARING }, 0);
        }
        while code.contains('…') {
            code = code.replacen('…', self.word(short), 1);
        }
        let small = self.literal(kind);
        let code = format!("{code}\nprintln [¤, ¶, kept]\n¤ = {small}");
        code.replace('¤', &place).replace('¶', &alias)
    }

    fn changing_map(&mut self) -> String {
        let size = self.pick(&[7, 9, 20, 40]);
        let context = Context {
            in_loop: true,
            ..self.context
        };
        let [first, second] = self.within(context, |this| {
            [(); 2].map(|()| this.fill_one_of(MAP_CHANGES, 0))
        });
        format!(
            "big = {{}}\nrepeat {size} as other do\nbig[other] = other * 2\nend\n\
             for key, found in big do\nprint [key, found]\n{first}\n{second}\nend\nprintln big"
        )
    }

    pub fn a_yield(&mut self, depth: u32) -> String {
        self.fill_one_of(YIELDS, depth)
    }
}
