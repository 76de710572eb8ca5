//! A container that is changed from its own loop, callback, overload or `to_string`.

use crate::run::run;

/// What happens to `xs` and `h` in the middle of each use.
const CHANGES: [&str; 5] = [
    "xs.clear() h.clear()",
    "xs.pop() h.remove('b')",
    "repeat 50 as n do xs.push(n) h[n] = n end",
    "xs[0] = null h.a = null",
    "xs = null h = null",
];

const USES: [&str; 30] = [
    "for x in xs do change() end",
    "for key, value in h do change() end",
    "for x in xs.iterator() do change() end",
    "xs.each(change)",
    "xs.map(change)",
    "xs.filter(change)",
    "xs.all(change)",
    "xs.reduce(0, change)",
    "xs.sort(change)",
    "xs.sort()",
    "list::reject(xs, change)",
    "list::last_where(xs, do (x) => !change())",
    r#""${xs} ${h}""#,
    "xs.join(',')",
    "[xs.pretty(), h.pretty()]",
    "[serialize(xs), serialize(h)]",
    "[json::stringify(xs), json::stringify(h)]",
    "fmt::sprintf('%s %s %s', xs)",
    "xs[change()]",
    "xs[2] = change()",
    "xs[2] += change()",
    "xs[0] += 1",
    "xs[0] + xs[2]",
    "xs[2] + xs[0] + xs[2]",
    "xs[2] += xs[0]",
    "h.b += h.a",
    "h.a += 1",
    "h['b'] += change()",
    "xs[0].meddle()",
    "xs.push(change())",
];

const SETTING: &str = r#"
struct Meddler
  fn new() @name = "a name that is too long to be inline" * 2 end
  fn meddle() change() @name end
  fn to_string() @.meddle() end
  fn +(other) @.meddle() + other end
  fn <(other) @.meddle() end
end
fn reset()
  changes = 0
  xs = [Meddler.new(), Meddler.new(), "text" * 9, [1]]
  h = {a: Meddler.new(), b: "text" * 9, c: [1]}
end
changes = 0, xs = null, h = null, tried = 0
"#;

#[test]
fn every_use_survives_every_change() {
    let attempts = USES.map(|code| format!("reset()\ntry\n{code}\nend\ntried += 1"));
    let attempts = attempts.join("\n");
    for change in CHANGES {
        let source = format!(
            "{SETTING}\nfn change()\nreturn 1 when (changes += 1) > 3\n{change}\nreturn 1\nend\n\
             {attempts}\nprintln tried"
        );
        run(source).printed(&format!("{}\n", USES.len()));
    }
}

#[test]
fn a_loop_sees_its_list_change() {
    let source = "xs = [1, 2, 3] for x in xs do print x xs.pop() end";
    run(source).printed("12");
}

#[test]
fn a_function_outlives_its_last_reference() {
    let source = "fn make(s) do () f = null s + '!' end end f = make('long' * 5) println f()";
    run(source).printed("longlonglonglonglong!\n");
}
