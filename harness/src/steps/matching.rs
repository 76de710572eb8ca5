//! Finds the new self of each old line, so that code which has only moved counts as unchanged.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Place, Steps};

/// Lines of a rewritten stretch are paired by their words, unless that takes more trials than this.
const MOST_TRIALS: usize = 10_000;
const LEAST_SIMILARITY: f64 = 0.3;

/// What a line does on one side.
#[derive(Clone, Default)]
pub struct Tally {
    pub function: String,
    pub steps: u64,
    pub runs: u64,
}

/// A line that one side or both have counted.
pub struct Line {
    /// In the new files. For a deleted line, where it would be.
    pub place: Place,
    pub text: String,
    /// Each side's own place for it and its work there.
    pub sides: [Option<(Place, Tally)>; 2],
    /// It is new, deleted or rewritten.
    pub is_edited: bool,
}

pub struct Matching {
    pub lines: Vec<Line>,
    /// For each side, where its places are among the lines.
    pub positions: [HashMap<Place, usize>; 2],
    files: HashMap<String, Diff>,
}

/// The two texts of a file. Lines are counted from 0 here.
struct Diff {
    texts: [Vec<String>; 2],
    /// The new line of each old one that is unchanged but for its indentation.
    kept: HashMap<usize, usize>,
    /// The stretches that differ.
    hunks: Vec<[Range<usize>; 2]>,
}

impl Diff {
    fn new(texts: [Option<String>; 2]) -> Self {
        let texts = texts.map(|text| {
            let text = text.unwrap_or_default();
            text.lines().map(String::from).collect::<Vec<_>>()
        });
        let [old, new] = texts
            .each_ref()
            .map(|lines| lines.iter().map(|line| line.trim()).collect::<Vec<_>>());
        let (mut kept, mut hunks) = (HashMap::new(), Vec::new());
        for operation in capture_diff_slices(Algorithm::Patience, &old, &new) {
            match operation.as_tag_tuple() {
                (DiffTag::Equal, old, new) => kept.extend(old.zip(new)),
                (_, old, new) => hunks.push([old, new]),
            }
        }
        Self { texts, kept, hunks }
    }

    fn hunk_at(&self, side: usize, line: usize) -> Option<&[Range<usize>; 2]> {
        let later = self.hunks.partition_point(|hunk| hunk[side].end < line);
        self.hunks.get(later).filter(|hunk| hunk[side].start < line)
    }
}

/// The lines of a count, with those on which its functions start. Of two functions on one line, the outer has it.
fn tallies(steps: &Steps) -> BTreeMap<Place, Tally> {
    let mut all = BTreeMap::<Place, Tally>::new();
    let named = |function: &String| Tally {
        function: function.clone(),
        ..Tally::default()
    };
    for line in &steps.lines {
        let tally = all
            .entry(line.place.clone())
            .or_insert_with(|| named(&line.function));
        tally.steps += line.steps;
        tally.runs += line.runs;
    }
    for path in &steps.paths {
        all.entry(path.start.clone())
            .or_insert_with(|| named(&path.function));
    }
    all
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty())
}

fn similarity(first: &str, second: &str) -> f64 {
    let [first, second] = [first, second].map(|text| words(text).collect::<HashSet<_>>());
    2.0 * first.intersection(&second).count() as f64 / (first.len() + second.len()).max(1) as f64
}

/// The lines of each side that have no partner yet.
type Unpaired = [BTreeMap<Place, Tally>; 2];

impl Matching {
    pub fn of(sides: [&Steps; 2], read: impl Fn(usize, &str) -> Option<String>) -> Self {
        let mut unpaired = sides.map(tallies);
        let mut files = HashMap::new();
        for Place { file, .. } in unpaired.iter().flat_map(BTreeMap::keys) {
            if !files.contains_key(file) {
                files.insert(file.clone(), Diff::new([0, 1].map(|side| read(side, file))));
            }
        }
        let mut matching = Self {
            lines: Vec::new(),
            positions: Default::default(),
            files,
        };
        // A diff may pair equal lines of different functions, so it is trusted with those last.
        matching.pair_kept(&mut unpaired, |old, new| {
            new.is_some_and(|new| new.function == old.function)
        });
        matching.pair_moved(&mut unpaired);
        matching.pair_kept(&mut unpaired, |_, _| true);
        matching.pair_rewritten(&mut unpaired);
        matching.add_the_rest(unpaired);
        matching
    }

    /// A line of a side, as it is indented.
    pub fn text(&self, side: usize, file: &str, line: usize) -> &str {
        let text = self.files[file].texts[side].get(line.wrapping_sub(1));
        text.map_or("", String::as_str)
    }

    fn trimmed(&self, side: usize, place: &Place) -> &str {
        self.text(side, &place.file, place.line).trim()
    }

    fn add(&mut self, place: Place, sides: [Option<(Place, Tally)>; 2], is_edited: bool) {
        let mut text = String::new();
        for (side, found) in sides.iter().enumerate() {
            if let Some((own, _)) = found {
                self.positions[side].insert(own.clone(), self.lines.len());
                text = self.trimmed(side, own).into();
            }
        }
        self.lines.push(Line {
            place,
            text,
            sides,
            is_edited,
        });
    }

    fn pair(&mut self, unpaired: &mut Unpaired, old: &Place, new: Place, is_edited: bool) {
        let sides = [
            unpaired[0].remove_entry(old),
            unpaired[1].remove_entry(&new),
        ];
        self.add(new, sides, is_edited);
    }

    fn pair_kept(
        &mut self,
        unpaired: &mut Unpaired,
        accept: impl Fn(&Tally, Option<&Tally>) -> bool,
    ) {
        for (old, tally) in unpaired[0].clone() {
            let diff = &self.files[&old.file];
            // Code that comes from no file has no text to go by.
            let line = match diff.texts[0].is_empty() {
                true => Some(old.line),
                false => diff.kept.get(&(old.line - 1)).map(|index| index + 1),
            };
            let Some(new) = line.map(|line| Place {
                line,
                ..old.clone()
            }) else {
                continue;
            };
            if !self.positions[1].contains_key(&new) && accept(&tally, unpaired[1].get(&new)) {
                self.pair(unpaired, &old, new, false);
            }
        }
    }

    /// Pairs equal lines of equally named functions, in whichever file.
    fn pair_moved(&mut self, unpaired: &mut Unpaired) {
        let mut waiting = HashMap::<_, VecDeque<Place>>::new();
        for (new, tally) in &unpaired[1] {
            let key = (tally.function.clone(), self.trimmed(1, new).to_owned());
            waiting.entry(key).or_default().push_back(new.clone());
        }
        for (old, tally) in unpaired[0].clone() {
            let key = (tally.function, self.trimmed(0, &old).to_owned());
            if let Some(new) = waiting.get_mut(&key).and_then(VecDeque::pop_front) {
                self.pair(unpaired, &old, new, false);
            }
        }
    }

    /// Pairs the most similar lines of each stretch that differs.
    fn pair_rewritten(&mut self, unpaired: &mut Unpaired) {
        let mut trials = Vec::new();
        for (file, diff) in &self.files {
            for hunk in diff
                .hunks
                .iter()
                .filter(|[old, new]| old.len() * new.len() <= MOST_TRIALS)
            {
                let counted = |side: usize| {
                    let place = |index| Place {
                        file: file.clone(),
                        line: index + 1,
                    };
                    let lines =
                        unpaired[side].range(place(hunk[side].start)..place(hunk[side].end));
                    lines.map(|(place, _)| place)
                };
                let is_single = counted(0).count() == 1 && counted(1).count() == 1;
                for (old, new) in counted(0).flat_map(|old| counted(1).map(move |new| (old, new))) {
                    let similarity = similarity(self.trimmed(0, old), self.trimmed(1, new));
                    if is_single || similarity >= LEAST_SIMILARITY {
                        trials.push((similarity, old.clone(), new.clone()));
                    }
                }
            }
        }
        trials.sort_by(|a, b| {
            b.0.total_cmp(&a.0)
                .then_with(|| (&a.1, &a.2).cmp(&(&b.1, &b.2)))
        });
        for (_, old, new) in trials {
            if unpaired[0].contains_key(&old) && unpaired[1].contains_key(&new) {
                self.pair(unpaired, &old, new, true);
            }
        }
    }

    fn add_the_rest(&mut self, [old, new]: Unpaired) {
        for (place, tally) in old {
            let diff = &self.files[&place.file];
            let line = diff
                .hunk_at(0, place.line)
                .filter(|_| !diff.texts[1].is_empty());
            let line = line.map_or(place.line, |[_, new]| {
                (new.start + 1).min(diff.texts[1].len())
            });
            self.add(
                Place {
                    line,
                    ..place.clone()
                },
                [Some((place, tally)), None],
                true,
            );
        }
        for (place, tally) in new {
            let is_edited = self.files[&place.file].hunk_at(1, place.line).is_some();
            self.add(place.clone(), [None, Some((place, tally))], is_edited);
        }
    }
}
