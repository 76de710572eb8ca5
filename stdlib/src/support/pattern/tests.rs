//! The linear engine, with its disguises, must find what the backtracking engine finds.

use fastrand::Rng;

use super::{Detail, Pattern};

const ATOMS: &[&str] = &[
    "a",
    "é",
    ".",
    "(?s:.)",
    r"\n",
    r"\r",
    r"\0",
    r"\s",
    r"\w",
    r"\W",
    "[^a]",
    r"[\w-[é]]",
    r"\p{IsGreek}",
    "(?i:É)",
];
const ANCHORS: &[&str] = &["$", "$", r"\Z", r"\z", "^", "(?m:$)", "(?m:^)", r"\b"];
const REPEATS: &[&str] = &["", "", "", "*", "+", "?", "*?", "+?", "{2}", "{0,20}"];

fn pattern(random: &mut Rng, depth: u32) -> String {
    let piece = |random: &mut Rng| match random.u8(..6) {
        0 if depth > 0 => format!(
            "({}|{})",
            pattern(random, depth - 1),
            pattern(random, depth - 1)
        ),
        1 | 2 => random.choice(ANCHORS).unwrap().to_string(),
        _ => format!(
            "{}{}",
            random.choice(ATOMS).unwrap(),
            random.choice(REPEATS).unwrap()
        ),
    };
    (0..random.usize(1..4)).map(|_| piece(random)).collect()
}

fn matches(pattern: &mut Pattern, subject: &str) -> Vec<String> {
    let mut all = Vec::new();
    let walked = pattern.walk(subject.into(), Detail::Groups, |found| {
        all.push(format!(
            "{:?} {:?}",
            found.range(),
            Vec::from_iter(found.groups())
        ));
        Ok(true)
    });
    walked.unwrap();
    all
}

#[test]
fn both_engines_find_the_same() {
    let mut random = Rng::with_seed(3);
    for _ in 0..150 {
        let source = pattern(&mut random, 1);
        let mut linear = Pattern::new(&source).unwrap();
        let mut backtracking = Pattern::new(&format!("(?![^\\s\\S])(?:{source})")).unwrap();
        assert!(!linear.translation.backtracks && backtracking.translation.backtracks);
        for _ in 0..30 {
            let characters = ['a', 'b', ' ', '\n', '\r', '\0', 'é', 'ß', 'λ', '€', '🥝'];
            let alphabet = &characters[..random.usize(4..=characters.len())];
            let mut subject: String = (0..random.usize(..7))
                .map(|_| random.choice(alphabet).unwrap())
                .collect();
            subject.extend(random.bool().then_some('\n'));
            let (found, expected) = (
                matches(&mut linear, &subject),
                matches(&mut backtracking, &subject),
            );
            assert_eq!(found, expected, "{source} on {subject:?}");
        }
    }
}
