//! Endless recursion, by every route, is an error that can be caught.

use crate::run::{Script, cases, raises, run};

fn is_stopped(code: &str) {
    raises(code, "deep");
}

cases! { is_stopped;
    functions: "fn f(n) f(n + 1) + 1 end f(0)",
    tail_calls: "fn f() return g() end fn g() return f() end f()",
    lambdas: "f = do () => f() end, f()",
    named_and_spread_arguments: "fn f(a) g(a: 1) end fn g(a) f(*[a]) end f(1)",
    defaults: "fn f(a = f()) a end f()",
    methods: "struct S fn m() @.m() end end S.new().m()",
    constructors: "struct S fn new() @inner = S.new() end end S()",
    super_calls: "struct A fn m() @.m() end end struct B < A fn m() super.m() end end B.new().m()",
    map_callbacks: "fn f(x) [x].map(f) end f(1)",
    sort_callbacks: "fn f(a, b) [2, 1].sort(f) end f(1, 2)",
    reduce_callbacks: "fn f(a, b) [1].reduce(0, f) end f(1, 2)",
    call_of_a_lambda: "fn f() f.call([]) end f()",
    package_callbacks: "fn f(x) list::all([1], f) end f(1)",
    overloads: "struct S fn +(other) @ + other end end S.new() + 1",
    case_tests: "struct S fn ==(other) case @ when 1: 1 end end end S.new() == 1",
    to_string: r#"struct S fn to_string() "${[@]}" end end println S.new()"#,
    to_string_that_gives_an_object: "struct S fn to_string() S.new() end end println S.new()",
    type_extensions: "package integer fn f(n) n.f() end end 1.f()",
    decorators: "fn wrap(g)\n@wrap\nfn inner() end\nend\nwrap(1)",
    generators: "fn g() for x in g() do yield x end end for x in g() do end",
    a_chain_of_generators:
        "fn pass(g) for x in g do yield x end end
         g = [1], repeat 2000000 do g = pass(g) end
         for x in g do end",
    event_handlers: r#"on "e" do emit "e" end emit "e""#,
    eval: r#"code = "eval code", eval code"#,
    deserialize: r#"code = "deserialize(code)", deserialize(code)"#,
    tasks: "fn f() await(spawn(f)) end f()",
    counted_benchmarks: r#"fn f() bench::timed(f)() end f()"#,
    calibrated_benchmarks: r#"fn f() bench::measure("f", f, time: 1) end f()"#,
    deep_expressions_in_each_call:
        &format!("fn f() {}f(){} end f()", "[".repeat(900), "]".repeat(900)),
    long_chains_in_each_call: &format!("fn f() f(){} end f()", " + 1".repeat(9000)),
    deep_source_at_the_bottom:
        r#"code = "[" * 900 + "]" * 900
           fn g(n) try g(n + 1) catch e throw e when e.message == "deep" eval code throw "deep" end end
           g(0)"#,
    with_finally: "fn f() try f() catch e throw e finally n = 1 end end f()",
}

#[test]
fn ten_thousand_calls_fit() {
    run("fn f(n) n == 0 ? 0 : [n - 1].map(f)[0] + 1 end println f(10000)").printed("10000\n");
}

#[test]
fn recursion_that_catches_the_error_ends() {
    run("fn f() try f() catch return 1 end 2 end println f()").printed("2\n");
}

#[test]
fn the_report_is_short() {
    let outcome = run("fn f() g() end fn g() f() end f()");
    outcome.failed_with("nested too deeply");
    assert!(outcome.stderr.lines().count() < 40, "{outcome:?}");
}

#[test]
fn a_file_that_includes_itself_runs_once() {
    let script = Script::new(r#"include "other" println 2"#)
        .with_file("other.kiwi", r#"include "other" include "main" println 1"#);
    script.run().printed("1\n2\n");
}

#[test]
fn recursion_through_included_code_is_stopped() {
    let script =
        Script::new(r#"fn f() include "other" f() end f()"#).with_file("other.kiwi", "f()");
    script.run().failed_with("nested too deeply");
}
