//! Damages valid texts, so that the result gets deep into a reader before it goes wrong.

use std::ops::Range;

use fastrand::Rng;

const ODD_CHARACTERS: &str = "\0\t\r\n \"'\\,.-+e09é🥝\u{feff}\u{a0}\u{85}\u{2028}\u{301}\u{1b}";

/// Longer samples are cut down, since many short inputs find more than a few long ones.
const LONGEST_SAMPLE: usize = 1500;

pub struct Mutator {
    pub samples: Vec<String>,
    /// Pieces that mean something to the reader.
    pub words: Vec<&'static str>,
}

impl Mutator {
    pub fn make(&self, random: &mut Rng) -> String {
        let mut text = self.sample(random).to_owned();
        if text.len() > LONGEST_SAMPLE && random.u8(..10) > 0 {
            let paragraphs = Vec::from_iter(text.split_inclusive("\n\n"));
            let first = random.usize(..paragraphs.len());
            text = paragraphs[first..].iter().take(3).copied().collect();
        }
        for _ in 0..random.usize(1..5) {
            let range = some_range(&text, random);
            let replacement = self.replacement(&text[range.clone()], random);
            text.replace_range(range, &replacement);
        }
        if random.u8(..8) == 0 {
            text.truncate(some_range(&text, random).start);
        }
        text
    }

    fn sample(&self, random: &mut Rng) -> &str {
        random.choice(&self.samples).unwrap()
    }

    fn replacement(&self, old: &str, random: &mut Rng) -> String {
        let word = *random.choice(&self.words).unwrap();
        match random.u8(..8) {
            0 => String::new(),
            1 => old.repeat(random.usize(2..6)),
            2 => word.repeat(random.usize(2..40)),
            3 => {
                let other = self.sample(random);
                other[some_range(other, random)].into()
            }
            4 => {
                let characters = Vec::from_iter(ODD_CHARACTERS.chars());
                random.choice(characters).unwrap().into()
            }
            5 => format!(" {word} {old}"),
            _ => word.into(),
        }
    }
}

fn some_range(text: &str, random: &mut Rng) -> Range<usize> {
    let start = text.floor_char_boundary(random.usize(..=text.len()));
    let length = random.choice([0, 0, 1, 1, 3, 8, 40]).unwrap();
    start..text.floor_char_boundary(start + length)
}
