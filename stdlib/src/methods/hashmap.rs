//! The methods of hashmaps.

use kiwi_lang::value::Map;
use kiwi_lang::{Result, Value, natives};

natives!(
    /// The number of entries.
    fn size(map: &Map) -> usize {
        map.len()
    }

    /// The same as `size`.
    fn length(map: &Map) -> usize {
        map.len()
    }

    /// The keys, in the order they were added.
    fn keys(map: &Map) -> Vec<Value> {
        map.keys()
    }

    /// The values, in the order of their keys.
    fn values(map: &Map) -> Vec<Value> {
        map.values()
    }

    /// Whether the key is present.
    fn has_key(map: &Map, key: &Value) -> Result<bool> {
        map.contains(key)
    }

    /// The value of `key`, or `fallback` if the key is absent.
    fn get(map: &Map, key: &Value, fallback: Option<&Value>) -> Result<Option<Value>> {
        Ok(map.get(key)?.or_else(|| fallback.cloned()))
    }

    /// Stores a copy of `value` under `key`. Gives the hashmap.
    fn set<'a>(map: &'a Map, key: &Value, value: &Value) -> Result<&'a Map> {
        map.insert(key.copy()?, value.copy()?)?;
        Ok(map)
    }

    /// Removes the key, if it is present. Gives the hashmap.
    fn remove<'a>(map: &'a Map, key: &Value) -> Result<&'a Map> {
        map.remove(key)?;
        Ok(map)
    }

    /// Writes the entries of `other` into the hashmap, and gives it.
    fn merge<'a>(map: &'a Map, other: &Map) -> Result<&'a Map> {
        map.merge(other)?;
        Ok(map)
    }

    /// Removes every entry. Gives the hashmap.
    fn clear(map: &Map) -> &Map {
        map.clear();
        map
    }
);
