//! Values that are nested a million deep, or that contain themselves.

use crate::run::{cases, run};

/// Lists are a million deep in every build, which is enough to reach the check of the stack.
const DEPTH: u32 = if cfg!(debug_assertions) {
    50_000
} else {
    1_000_000
};

const OPERATIONS: [&str; 16] = [
    r#""${a}""#,
    "a == b",
    "[a] == [b]",
    "a in [b]",
    "{(a): 1}.has_key(b)",
    "a.clone()",
    "[].push(a)",
    "[a] * 2",
    "[a] - [b]",
    "[a, b].unique()",
    "[a, b].sort()",
    "[a].flatten()",
    "Set.new([a, b])",
    "serialize(a)",
    "json::stringify(a)",
    "throw a",
];

/// Tries each operation on `a` and `b`, two values that `make` builds, and then drops them.
fn survives(make: &str) {
    let attempts = OPERATIONS.map(|operation| format!("try\n{operation}\nend\ntried += 1"));
    let source = format!(
        "const DEPTH = {DEPTH}
         struct Node fn new(inner) @inner = inner end end
         fn make()\nvar v = null\n{make}\nreturn v\nend
         a = make(), b = make(), tried = 0
         {}
         a = null, b = null
         println tried",
        attempts.join("\n")
    );
    run(source).printed(&format!("{}\n", OPERATIONS.len()));
}

cases! { survives;
    deep_lists: "repeat 1000000 do v = [v] end",
    deep_hashmaps: "repeat DEPTH do v = {inner: v} end",
    deep_objects: "repeat DEPTH do v = Node.new(v) end",
    deep_closures: "fn wrap(inner) do () => inner end end, repeat DEPTH do v = wrap(v) end",
    deep_generators: "fn wrap(inner) yield inner end, repeat DEPTH do v = wrap(v) end",
    a_long_ring: "first = Node.new(), v = first, repeat DEPTH do v = Node.new(v) end, first.inner = v",
    a_cyclic_list: "v = [0], v[0] = v",
    a_cyclic_hashmap: "v = {}, v.a = v, v.b = [v, v]",
    a_cyclic_object: "v = Node.new(), v.inner = Node.new(v)",
}

#[test]
fn a_long_line_of_structs_is_dropped() {
    let source = "
struct Base fn one() 1 end end
repeat 20000 do
  struct Derived < Base end
  Base = Derived
end
println Base.new().one()
Base = null, Derived = null";
    run(source).printed("1\n");
}

#[test]
fn deep_text_is_refused_by_the_readers() {
    run(r#"json::parse("[" * 1000000)"#).failed_with("depth");
    run(r#"deserialize("[" * 1000000)"#).failed_with("deep");
}

#[test]
fn a_cyclic_value_says_so() {
    run("v = [0], v[0] = v, println v").failed_with("contains itself");
}
