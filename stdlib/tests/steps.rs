//! Steps see the work inside operators and natives, and are the same each time.

use kiwi_lang::Engine;
use kiwi_lang::runtime::Steps;

const DATA: &str = r#"
xs = [1 to n]
same = [1 to n]
words = xs.map(do (x) => "word${x % 10}")
text = words.join(" ")
h = {}
for x in xs do h["key${x + 1000000}"] = x end
json_text = words.to_string()
data = text.to_bytes()
set = Set.new(xs)
"#;

fn steps_of(engine: &mut Engine, body: &str) -> Steps {
    let lambda = engine
        .run("body.kiwi", &format!("with do\n{body}\nend"))
        .unwrap();
    let counted = engine.with_interp(|interp| interp.count_steps(|it| it.call(&lambda, &[])));
    counted.unwrap_or_else(|error| panic!("{body}: {error}")).1
}

/// How many times the steps each body takes on ten times the data.
fn growth<'a>(bodies: &[&'a str]) -> Vec<(&'a str, f64)> {
    let mut engines = [2_000, 20_000].map(|n| {
        let mut engine = Engine::new(&kiwi_stdlib::LIBRARY);
        engine.run("data.kiwi", &format!("n = {n}{DATA}")).unwrap();
        engine
    });
    let ratio = |&body: &&'a str| {
        let [small, large] = engines.each_mut().map(|it| steps_of(it, body).total);
        assert_eq!(steps_of(&mut engines[0], body).total, small, "{body}");
        (body, large as f64 / small as f64)
    };
    bodies.iter().map(ratio).collect()
}

#[test]
fn ten_times_the_data_takes_about_ten_times_the_steps() {
    let mut ratios = growth(&[
        "for x in xs do x + 1 end",
        "xs.contains(-1)",
        "-1 in xs",
        "xs == same",
        "xs.index(n)",
        "xs.clone().sort()",
        "words.clone().sort()",
        "xs.sum()",
        "xs.max()",
        "xs.reverse().reverse()",
        "xs.unique()",
        "xs.map(do (x) => x)",
        "xs[1:]",
        "xs + same",
        "xs - [1]",
        "xs * 2",
        "[1 to n]",
        "[].push(xs)",
        "[].push(h)",
        "xs.to_string()",
        "words.join(',')",
        "h.keys()",
        "h.values()",
        "h.clone()",
        "h == h",
        "{}.merge(h)",
        "text + '!'",
        "text * 2",
        "'${text}'.size() + \"-${text}\".size()",
        "text.split(' ')",
        "text.contains('!')",
        "'!' in text",
        "text.uppercase()",
        "text.chars()",
        "text.replace('o', '0')",
        "text.reverse()",
        "text.scan('d[0-4]')",
        "text.matches('!$')",
        "text == text + ''",
        "text < text",
        "text[1:]",
        "json::parse(json_text)",
        "json::stringify(h)",
        "stat::mean(xs)",
        "stat::median(xs)",
        "data.count(1)",
        "data.to_string()",
        "set.to_list()",
        "set.union(set)",
        "Set.new(xs)",
        "math::random_set(0, 2 * n, n)",
        "var s = '', for word in words do s = s + word + ', ' end",
    ]);
    ratios.retain(|(_, ratio)| !(8.0..14.0).contains(ratio));
    assert_eq!(ratios, []);
}

#[test]
fn work_that_does_not_grow_takes_the_same_steps() {
    let mut ratios = growth(&[
        "xs.size()",
        "xs[5]",
        "xs.contains(3)",
        "3 in xs",
        "xs.first()",
        "xs[2:5]",
        "xs.slice(2, 5)",
        "xs.push(xs.pop())",
        "xs.swap(0, 1).swap(0, 1)",
        "h.has_key('a')",
        "h.size()",
        "for key in h do break end",
        "text.size()",
        "text[7]",
        "text.begins_with('w')",
        "text.contains('word')",
        "text.substring(3, 4)",
        "data[3]",
        "data.size()",
        "set.contains(5)",
    ]);
    ratios.retain(|(_, ratio)| *ratio != 1.0);
    assert_eq!(ratios, []);
}

#[test]
fn work_belongs_to_the_line_that_asks_for_it() {
    let mut engine = Engine::new(&kiwi_stdlib::LIBRARY);
    let library = "xs = [1 to 10000]\nfn idle()\n  1\nend";
    engine.run("library.kiwi", library).unwrap();
    let steps = steps_of(&mut engine, "repeat 3 do\n  idle() + xs.sum()\nend");
    let line = |file: &str, line| {
        steps
            .lines
            .iter()
            .find(|it| it.file == file && it.line == line)
            .unwrap()
    };
    assert!(line("body.kiwi", 3).steps > 30_000);
    let idle = line("library.kiwi", 3);
    assert_eq!((&*idle.function, idle.steps, idle.runs), ("idle", 3, 3));
    assert_eq!(
        steps.total,
        steps.lines.iter().map(|it| it.steps).sum::<u64>()
    );
}
