//! Calls every native with seeded, awkward arguments. Each call must give a value or a catchable error.

use std::io;
use std::rc::Rc;

use kiwi_lang::host::{Host, Stream};
use kiwi_lang::source::Source;
use kiwi_lang::value::{Native, Parameter};
use kiwi_lang::{Interp, Value, stack};
use kiwi_stdlib::{LIBRARY, manual};

const CALLS_PER_NATIVE: usize = 300;

/// Gives a new list of awkward values on each call, because natives change them.
const VALUES: &str = r#"
struct Vandal
  fn new(victim) @victim = victim end
  fn to_string() @victim.clear() "vandal" end
  fn <(other) @victim.clear() true end
  fn ==(other) @victim.clear() true end
end
enum Suit Clubs Hearts end
fn counter() yield 1 end
fn values()
  ring = [1]
  ring.insert(0, ring)
  knot = {}
  knot.self = knot
  doomed = [3, 2, 1]
  doomed.insert(1, Vandal.new(doomed))
  table = {a: 1, b: [2]}
  table.vandal = Vandal.new(table)
  broken = Heap.new()
  broken.items = 5
  [
    null, true, 0, 1, -1, 2, 3, 37, 256, 55296, 1 << 40, 9223372036854775807, -9223372036854775807 - 1,
    0.0, -0.5, 2.5, 1e308, -1e308, 1e308 * 10, math::sqrt(-1),
    "", " ", "a", "é🥝\u0000", "-12", "1,0.5e", "a,b\r\n c\n", "(", "[", "\\", "(a*)*$", "(?<n>a)|\\1", "x*",
    "$1$$" + "{n}$", "%", "%99999999999999999999d %.999999f", "%-5s%c%e%é", "f99999999", "f2", "yyyy'", "fff", "\\é",
    "2024-02-30 25:00", "9999-12-31T23:59:59.99999-23:00", "[[[", "{\"a\":1,}", "max",
    b"", b"\xff\x00", [], [1], [2, 1.5, "a", null], [300, -1], [math::sqrt(-1), 1.0, 0], [[1], [1.0]], ring, doomed,
    [{a: 1}, {a: ring}], {}, knot, table, d(1), d(9999, 12, 31, 23, 59, 59, 999),
    do () => null, do (a, b) => math::random() < 0.5, do (a) => doomed.clear(), do (a) => 1 / 0, math::abs,
    Vandal, Vandal.new(doomed), Suit, counter(), math,
    Heap.new(), broken, Set.new([1, 2.0]), doomed.iterator(), stopwatch::start(), Channel.new(), Mutex.new(),
    StringIterator.new("é "), csv::pipeline().with_schema(["date"]).from_string("a\n1"), json::pipeline().from_string("[{}]"),
  ]
end
values
"#;

struct Silence;

impl Host for Silence {
    fn write(&self, _: Stream, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn flush(&self) -> io::Result<()> {
        Ok(())
    }

    fn is_terminal(&self, _: Stream) -> bool {
        true
    }

    fn input(&self) -> Box<dyn io::BufRead + '_> {
        Box::new(io::empty())
    }
}

fn suits(value: &Value, parameter: &Parameter) -> bool {
    match parameter.type_name {
        "any" => true,
        "number" => value.as_number().is_some(),
        name => value.kind().name() == name,
    }
}

/// Mostly of the declared types, so that calls get past the first check.
fn arguments(native: &Native, values: &[Value], random: &mut fastrand::Rng) -> Vec<Value> {
    let pick = |parameter| {
        let any_type = random.u8(..20) == 0;
        let choices: Vec<_> = values
            .iter()
            .filter(|value| any_type || suits(value, parameter))
            .collect();
        random.choice(choices).cloned().unwrap_or_default()
    };
    native.parameters.iter().map(pick).collect()
}

#[test]
fn no_argument_makes_a_native_panic() {
    stack::run(|| {
        // Paths are relative and never lead upward, so files are made and removed only in here.
        let folder = tempfile::tempdir().unwrap();
        let mut interp = Interp::new(&LIBRARY, Rc::new(Silence));
        interp.process.clock.freeze();
        let make_values = interp.eval(&Source::new("values", None, VALUES)).unwrap();
        let mut random = fastrand::Rng::with_seed(8);

        // `bench` measures real time, `sys` starts and kills processes, `stdin` waits, and all have
        // their own tests. `tmpfile` writes outside the folder.
        let is_left_out = |title: &str| ["bench", "sys", "stdin"].contains(&&*title.to_lowercase());
        let sections = manual::sections(&LIBRARY).filter(|section| !is_left_out(section.title));
        let entries = sections.flat_map(|section| section.entries);
        for entry in entries.filter(|entry| entry.native.name != "tmpfile") {
            interp.process.working_directory = folder.path().into();
            let mut values = Vec::new();
            for call in 0..CALLS_PER_NATIVE {
                if call % 30 == 0 {
                    values = interp
                        .call(&make_values, &[])
                        .unwrap()
                        .as_list()
                        .unwrap()
                        .to_vec();
                    if entry.owner == "fio::" {
                        values.retain(is_safe_for_files);
                    }
                }
                let arguments = arguments(entry.native, &values, &mut random);
                if let Err(error) = (entry.native.call)(&mut interp, &arguments) {
                    assert!(
                        error.is_catchable(),
                        "{} {arguments:?}: {error}",
                        entry.full_name()
                    );
                }
            }
        }
    });
}

/// A backslash starts at the root on Windows, and a huge offset makes a huge file.
fn is_safe_for_files(value: &Value) -> bool {
    !value.as_str().is_some_and(|path| path.starts_with('\\')) && value.as_int() != Some(1 << 40)
}
