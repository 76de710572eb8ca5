//! The methods of lists that sum up, pick or group their elements.

use std::cmp::Ordering;

use kiwi_lang::value::{List, Table};
use kiwi_lang::{Result, Value, interrupt, natives};

use crate::support::positions::at_least_zero;
use crate::support::sorting;

natives!(
    /// The first smallest element by `<`, or null. Lists compare element by element, as in `sort`.
    pub fn min(list: &List) -> Result<Option<Value>> {
        extreme(list, Ordering::Less)
    }

    /// The first largest element by `>`, or null. Lists compare element by element, as in `sort`.
    pub fn max(list: &List) -> Result<Option<Value>> {
        extreme(list, Ordering::Greater)
    }

    /// The sum of the numbers, from the left. It is a float if any of them is. Other elements are skipped.
    pub fn sum(list: &List) -> Value {
        let items = list.items();
        let mut whole = 0i64;
        for item in items.iter() {
            if let Some(number) = item.as_int() {
                whole = whole.wrapping_add(number);
            } else if item.as_float().is_some() {
                return items
                    .iter()
                    .filter_map(Value::as_number)
                    .fold(0.0, |sum, x| sum + x)
                    .into();
            }
        }
        whole.into()
    }

    /// A new list of the first `n` elements.
    fn take(list: &List, n: i64) -> Vec<Value> {
        list.items()[..at_least_zero(n).min(list.len())].to_vec()
    }

    /// A new list of all but the first `n` elements.
    pub fn skip(list: &List, n: i64) -> Vec<Value> {
        list.items()[at_least_zero(n).min(list.len())..].to_vec()
    }

    /// A hashmap from the text of each `row[field]` to the list of those rows. Other elements are skipped.
    fn group_by_field(#[interp] interp: &mut Interp, list: &List, field: &str) -> Result<Table> {
        let (field, mut groups) = (Value::from(field), Table::new());
        for row in list.iter() {
            interrupt::check()?;
            let Some(key) = row
                .as_map()
                .map(|row| row.get(&field))
                .transpose()?
                .flatten()
            else {
                continue;
            };
            let key = interp.to_text(&key)?;
            match groups.get(&key)?.and_then(Value::as_list) {
                Some(group) => group.push(&mut interp.heap, row)?,
                None => drop(groups.insert(key, vec![row].into())?),
            }
        }
        Ok(groups)
    }
);

#[inline]
fn extreme(list: &List, better: Ordering) -> Result<Option<Value>> {
    let items = list.items();
    let Some(mut best) = items.first() else {
        return Ok(None);
    };
    for item in &items[1..] {
        if sorting::lies(item, better, best)? {
            best = item;
        }
    }
    Ok(Some(best.clone()))
}
