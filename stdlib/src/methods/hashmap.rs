//! The methods of hashmaps.

use kiwi_lang::value::Map;
use kiwi_lang::{Result, Value, natives};

natives!(
    /// The number of entries.
    #[inline_form(Size)]
    fn size(map: &Map) -> usize {
        map.len()
    }

    /// The same as `size`.
    #[inline_form(Size)]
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
    #[inline_form(HasKey)]
    fn has_key(map: &Map, key: &Value) -> Result<bool> {
        map.contains(key)
    }

    /// The value of `key`, or `fallback` if the key is absent.
    #[inline_form(Get)]
    fn get(map: &Map, key: &Value, fallback: Option<&Value>) -> Result<Option<Value>> {
        Ok(map.get(key)?.or_else(|| fallback.cloned()))
    }

    /// Stores a copy of `value` under `key`. Gives the hashmap.
    fn set<'a>(
        #[heap] heap: &mut Heap,
        map: &'a Map,
        key: &Value,
        value: &Value,
    ) -> Result<&'a Map> {
        map.insert(heap, key.clone(), value.copy()?)?;
        Ok(map)
    }

    /// Removes the key, if it is present. Gives the hashmap.
    fn remove<'a>(#[heap] heap: &mut Heap, map: &'a Map, key: &Value) -> Result<&'a Map> {
        map.remove(heap, key)?;
        Ok(map)
    }

    /// Writes the entries of `other` into the hashmap, and gives it.
    fn merge<'a>(#[heap] heap: &mut Heap, map: &'a Map, other: &Map) -> Result<&'a Map> {
        map.merge(heap, other)?;
        Ok(map)
    }

    /// Removes every entry. Gives the hashmap.
    fn clear<'a>(#[heap] heap: &mut Heap, map: &'a Map) -> &'a Map {
        map.clear(heap);
        map
    }
);
