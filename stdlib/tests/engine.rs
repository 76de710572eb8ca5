//! The interpreter as a Rust program embeds it. These run in the test's own process, so Valgrind
//! can follow them through all the `unsafe` code.

use std::fs;
use std::path::Path;

use kiwi_lang::{Engine, Error, Kind, Value};

fn engine() -> Engine {
    Engine::new(&kiwi_stdlib::LIBRARY)
}

fn printed(engine: &mut Engine, text: &str) -> String {
    let (result, output) = engine.capture(|engine| engine.run("test.kiwi", text));
    assert_eq!(result.err().map(|error| error.render()), None);
    output
}

#[test]
fn rust_and_kiwi_call_each_other() {
    let mut engine = engine();
    engine.add_function("count", |arguments| Ok(arguments.len().into()));
    engine.add_function("refuse", |_| Err(Error::new(Kind::Value, "no")));
    let script = "fn twice(x) x * count(0, 0) end, try refuse() catch e println e end";
    assert_eq!(
        printed(&mut engine, script),
        "{\"error\": \"ValueError\", \"message\": \"no\"}\n"
    );
    assert_eq!(
        engine.call("twice", &[21.into()]).unwrap().as_int(),
        Some(42)
    );

    let misspelt = engine.call("twise", &[]).unwrap_err().render();
    assert!(misspelt.contains("did you mean `twice`?"), "{misspelt}");
    let failed = engine.call("twice", &[Value::NULL]).unwrap_err().render();
    assert!(failed.contains("test.kiwi:1:13"), "{failed}");
}

#[test]
fn deep_recursion_is_an_error_even_on_a_small_thread() {
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    let run = || {
        engine()
            .run("deep.kiwi", "fn f() 1 + f() end, f()")
            .unwrap_err()
            .is_too_deep()
    };
    assert!(thread.spawn(run).unwrap().join().unwrap());
}

#[test]
fn two_engines_share_no_state() {
    let (mut first, mut second) = (engine(), engine());
    let draw = "println math::random_set(0, 999, 5)";
    printed(
        &mut first,
        "math::seed(1), x = 1, h = {}, h.self = h, h = null",
    );
    printed(&mut second, "math::seed(1)");
    assert_eq!(printed(&mut first, draw), printed(&mut second, draw));
    assert_eq!(
        second.run("test.kiwi", "x").unwrap_err().kind(),
        &Kind::VariableUndefined
    );

    let collect = |it: &mut Engine| it.with_interp(|it| Ok(it.heap.collect_cycles())).unwrap();
    assert_eq!((collect(&mut second), collect(&mut first)), (0, 1));
}

#[test]
fn a_value_outlives_its_engine() {
    let script = "h = {name: \"a string on the heap\"}, h.self = h, h";
    let value = engine().run("test.kiwi", script).unwrap();
    let name = value.as_map().unwrap().field("name").unwrap();
    assert_eq!(name.as_str(), Some("a string on the heap"));
}

#[test]
fn scripts_print_the_same_as_in_the_binary() {
    let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/scripts");
    for entry in scripts.join("faults").read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|it| it == "kiwi") {
            let expected = fs::read_to_string(path.with_extension("out")).unwrap();
            let script = fs::read_to_string(&path).unwrap();
            assert_eq!(printed(&mut engine(), &script), expected, "{path:?}");
        }
    }
}
