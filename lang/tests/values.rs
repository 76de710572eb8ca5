//! The containers and the number formats against simple models, under seeded random operations.

use fastrand::Rng;
use kiwi_lang::value::{Table, Text, write_float};
use kiwi_lang::{Heap, Value};

const SEEDS: std::ops::Range<u64> = 0..40;

/// Mostly the next integer, so that runs of keys start, grow and break.
fn random_key(random: &mut Rng, last: &mut i64) -> Value {
    match random.u8(..12) {
        0 => Value::from(format!("a rather long key {}", random.u8(..6))),
        1 => Value::from(format!("k{}", random.u8(..6))),
        2 => Value::from(f64::from(random.u8(..4))),
        3 => Value::from(vec![Value::from(random.u8(..4))]),
        4 => {
            *last = [i64::MAX - 2, -3, 0][random.usize(..3)];
            Value::from(*last)
        }
        5 | 6 => Value::from(last.wrapping_sub(random.i64(0..20))),
        _ => {
            *last = last.wrapping_add(1);
            Value::from(*last)
        }
    }
}

#[test]
fn a_hashmap_behaves_like_a_list_of_pairs() {
    let heap = &mut Heap::default();
    for seed in SEEDS {
        let (mut random, mut last) = (Rng::with_seed(seed), 0);
        let value = Value::from(Table::new());
        let map = value.as_map().unwrap();
        let mut model: Vec<(Value, i64)> = Vec::new();
        for step in 0..600 {
            let mut key = random_key(&mut random, &mut last);
            let is_removal = random.u64(..10) < seed % 7;
            if is_removal && !model.is_empty() && random.bool() {
                key = model[random.usize(..model.len())].0.clone();
            }
            let position = model
                .iter()
                .position(|entry| entry.0.matches(&key).unwrap());
            let expected = position.map(|position| model[position].1);
            assert_eq!(
                map.get(&key).unwrap().and_then(|old| old.as_int()),
                expected
            );

            let old = match is_removal {
                true => map.remove(heap, &key),
                false => map.insert(heap, key.clone(), step.into()),
            };
            assert_eq!(old.unwrap().and_then(|old| old.as_int()), expected);
            match (position, is_removal) {
                (Some(position), true) => drop(model.remove(position)),
                (Some(position), false) => model[position].1 = step,
                (None, false) => model.push((key, step)),
                (None, true) => {}
            }
            assert_eq!(map.len(), model.len(), "seed {seed}");
            for ((key, value), (model_key, model_value)) in map.iter().zip(&model) {
                assert!(key.matches(model_key).unwrap(), "seed {seed}");
                assert_eq!(value.as_int(), Some(*model_value), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_list_behaves_like_a_vector() {
    let item = |step: usize| format!("{step}{}", " and on the heap".repeat(step % 2));
    let text = |value: Option<Value>| value.map(|value| value.as_str().unwrap().to_owned());
    let heap = &mut Heap::default();
    for seed in SEEDS {
        let mut random = Rng::with_seed(seed);
        let value = Value::from(Vec::new());
        let list = value.as_list().unwrap();
        let mut model: Vec<String> = Vec::new();
        for step in 0..400 {
            let index = [0, model.len(), random.usize(..=model.len())][random.usize(..3)];
            match random.u8(..6) {
                0 => assert_eq!(text(list.pop(heap)), model.pop()),
                1 | 2 => {
                    let expected = (index < model.len()).then(|| model.remove(index));
                    assert_eq!(text(list.remove(heap, index)), expected);
                }
                3 => {
                    list.push(heap, item(step).into()).unwrap();
                    model.push(item(step));
                }
                _ => {
                    list.insert(heap, index, item(step).into()).unwrap();
                    model.insert(index, item(step));
                }
            }
            let items: Vec<String> = list.iter().filter_map(|item| text(Some(item))).collect();
            assert_eq!(items, model, "seed {seed}");
        }
    }
}

fn random_text(random: &mut Rng) -> String {
    let alphabet = ['a', '\u{1}', 'z', '\0', 'é', '你', '🥝'];
    let (letters, longest) = (
        random.usize(1..=alphabet.len()),
        [5, 10, 70][random.usize(..3)],
    );
    (0..random.usize(..longest))
        .map(|_| alphabet[random.usize(..letters)])
        .collect()
}

#[test]
fn a_string_is_the_same_however_it_was_made_and_indexes_by_character() {
    let mut random = Rng::with_seed(1);
    for _ in 0..3000 {
        let (first, second) = (random_text(&mut random), random_text(&mut random));
        let whole = format!("{first}{second}");
        let joined = Text::from(&*first)
            .followed_by(Text::from(&*second))
            .unwrap();
        assert!(joined.matches(&Value::from(&*whole)).unwrap(), "{whole:?}");

        let (text, characters) = (joined.as_text().unwrap(), Vec::from_iter(whole.chars()));
        assert_eq!(
            (text.as_str(), text.char_count()),
            (&*whole, characters.len())
        );
        let index = random.usize(..=characters.len());
        assert_eq!(text.char_at(index), characters.get(index).copied());
        assert_eq!(
            text.slice(index..usize::MAX),
            String::from_iter(&characters[index..])
        );
    }
}

#[test]
fn sums_that_share_a_buffer_keep_their_own_text() {
    let mut random = Rng::with_seed(3);
    let mut sums = vec![(Value::from("é".repeat(100)), "é".repeat(100))];
    for _ in 0..1500 {
        let (base, more) = (
            random.usize(sums.len().saturating_sub(3)..sums.len()),
            random_text(&mut random),
        );
        let sum = sums[base]
            .0
            .as_text()
            .unwrap()
            .followed_by(Text::from(&*more));
        sums.push((sum.unwrap(), sums[base].1.clone() + &more));
        while sums.len() > random.usize(1..6) {
            sums.remove(random.usize(..sums.len()));
        }
        for (sum, model) in &sums {
            let text = sum.as_text().unwrap();
            assert_eq!(text.as_str(), model);
            assert_eq!(
                text.char_at(text.char_count() - 1),
                model.chars().next_back()
            );
        }
    }
}

#[test]
fn a_float_reads_back_and_has_an_exponent_only_far_from_one() {
    let mut random = Rng::with_seed(2);
    for _ in 0..20_000 {
        let number = (random.f64() - 0.5) * 10_f64.powi(random.i32(-9..22));
        let mut text = String::new();
        write_float(&mut text, number);
        assert_eq!(text.parse(), Ok(number));
        assert_eq!(
            text.contains('E'),
            !(1e-4..1e17).contains(&number.abs()),
            "{text}"
        );
        assert!(!text.contains('e') && !text.ends_with(".0"), "{text}");
    }
}
