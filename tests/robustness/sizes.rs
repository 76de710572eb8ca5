//! Absurd sizes are refused before memory is taken.

use crate::run::{cases, raises};

fn is_refused(code: &str) {
    raises(code, "\"error\"").stayed_under(100);
}

cases! { is_refused;
    repeated_string: r#""ab" * 100000000000"#,
    repeated_string_that_overflows: r#""abcd" * 4611686018427387904"#,
    repeated_list: "x = [0] * 100000000000",
    clone_of_shared_parts: "a = [1], repeat 40 do a = [a, a] end, a.clone()",
    push_of_shared_parts: "a = {}, repeat 40 do a = {left: a, right: a} end, [].push(a)",
    range: "x = [0 to 100000000000]",
    widest_range: "x = [9223372036854775807 to -9223372036854775807]",
    range_function: "std::range(0, 100000000000)",
    padding: r#"string::padstart("a", 100000000000)"#,
    centring: r#"string::center("a", 100000000000)"#,
    echo: r#"string::echo("a", 100000000000)"#,
    format_width: r#"fmt::sprintf("%100000000000d", [1])"#,
    decimals: r#"1.5.to_string("f100000000000")"#,
    hex_width: "1.to_hex(100000000000)",
    replacement: r#"s = "a" * 100000, s.replace("a", s)"#,
    separator: r#"x = [0] * 100000, x.join("a" * 100000)"#,
    random_set: "math::random_set(0, 1000000000000, 100000000000)",
    primes: "math::listprimes(100000000000000)",
    iterations: r#"bench::run("a", do () => 1 end, 100000000000)"#,
    samples: r#"bench::measure("a", do () => 1 end, samples: 100000000000)"#,
    runaway_pattern: r#"s = "a" * 60, s.matches("(a*)*\\1b(?=c)")"#,
    huge_pattern: r#""a".matches("((a{1000}){1000}){1000}")"#,
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_keeps_the_output() {
    use crate::run::{MEGABYTE, Script};
    let source = r#"println "before", all = [], while true do all.push("x" * 10000000) end"#;
    let outcome = Script::new(source).with_memory_cap(2500 * MEGABYTE).run();
    outcome.failed_with("out of memory");
    assert_eq!(outcome.stdout, "before\n");
}

/// An unoptimised build needs a larger stack.
#[cfg(all(target_os = "linux", not(debug_assertions)))]
#[test]
fn any_cap_on_address_space_from_256_megabytes_up_is_enough() {
    use crate::run::{MEGABYTE, Script};
    let source = "fn down(n) n > 0 ? down(n - 1) + 1 : 0 end, println down(1000)";
    for cap in [256, 300, 512, 800, 1024, 1050, 1094, 1200, 2048] {
        let outcome = Script::new(source).with_memory_cap(cap * MEGABYTE).run();
        outcome.printed("1000\n");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_room_for_the_stack_is_no_crash() {
    use crate::run::{MEGABYTE, Script};
    // Unoptimised, both the program and its stack are several times larger.
    let cap = if cfg!(debug_assertions) { 500 } else { 90 };
    let outcome = Script::new("1").with_memory_cap(cap * MEGABYTE).run();
    outcome.failed_with("out of memory");
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_before_any_output_ends_the_run() {
    use crate::run::{MEGABYTE, Script};
    let source = "a = [1], repeat 26 do a = [a, a] end, a.clone()";
    let outcome = Script::new(source).with_memory_cap(1000 * MEGABYTE).run();
    outcome.failed_with("out of memory");
}
