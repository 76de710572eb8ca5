//! Lists: vectors that also shrink and grow at the front in constant time.

use crate::error::Result;
use crate::heap::{Array, Block, Handle, Heap, Owner, Value, are_uncounted, clone_all, meter};
use crate::limits;

/// It has [`len`](Array::len), [`get`](Array::get) and [`items`](Array::items) too.
pub type List = Block<Array<Owner>>;

/// A list that starts this short keeps its items in its own block, which saves an allocation.
pub(crate) const SHORT_LIST: usize = 8;

/// A shorter sum of lists is quicker to copy than to share.
const SHARED_FROM: usize = 32;

impl List {
    /// An empty list in which this many items fit.
    #[inline]
    pub(crate) fn with_room(count: usize) -> Handle<Array<Owner>> {
        match count {
            ..=SHORT_LIST => Array::allocate(Owner::default(), count as u8),
            _ => Array::adopting(Owner::default(), Vec::with_capacity(count)),
        }
    }

    /// A new list of these very items.
    #[inline]
    pub fn of(items: &[Value]) -> Value {
        if items.len() > SHORT_LIST {
            return clone_all(items).into();
        }
        let list = List::with_room(items.len());
        for item in items {
            list.try_push(item.borrow());
        }
        list.into()
    }

    /// Walks by index and checks the size at each step, so the list may change meanwhile.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Value> + '_ {
        (0..).map_while(|index| {
            meter::charge_steps(1);
            self.get(index)
        })
    }

    pub fn to_vec(&self) -> Vec<Value> {
        clone_all(&self.items())
    }

    /// Replaces an item, and tells whether there was one.
    #[inline]
    pub fn set(&self, heap: &mut Heap, index: usize, mut value: Value) -> bool {
        heap.write_barrier(self, &value);
        self.unshare(heap);
        let old = self.try_replace(index, &mut value);
        old.map(|old| heap.claim(old)).is_some()
    }

    /// Stores the value itself, not a copy.
    #[inline]
    pub fn push(&self, heap: &mut Heap, mut value: Value) -> Result<()> {
        heap.write_barrier(self, &value);
        if self.try_push(&mut value) {
            return Ok(());
        }
        self.insert(heap, self.len(), value)
    }

    /// Inserts before `index`, or at the end if that is past it. Either end takes constant time.
    pub fn insert(&self, heap: &mut Heap, index: usize, value: Value) -> Result<()> {
        limits::check_items(self.len() + 1)?;
        heap.write_barrier(self, &value);
        self.unshare(heap);
        self.insert_at(heap, index, value);
        Ok(())
    }

    pub fn extend(&self, heap: &mut Heap, values: Vec<Value>) -> Result<()> {
        limits::check_items(self.len() + values.len())?;
        if let Some(container) = containers(&values).next() {
            heap.write_barrier(self, container);
        }
        self.unshare(heap);
        self.append(heap, values);
        Ok(())
    }

    /// A new list of its items and then `more`. A row of such sums takes linear time.
    pub(crate) fn followed_by(&self, heap: &mut Heap, more: &[Value]) -> Result<Value> {
        let len = limits::check_items(self.len() + more.len())?;
        if len <= SHORT_LIST {
            let sum = List::with_room(len);
            for item in self.items().iter().chain(more) {
                sum.try_push(item.borrow());
            }
            return Ok(sum.into());
        }
        let is_append = len >= SHARED_FROM && more.len() < len / 4;
        if is_append {
            // They go into a buffer that older lists may have, so each can close a cycle.
            containers(more).for_each(|container| heap.add_candidate(container));
            if let Some(sum) = self.try_extended(heap, more) {
                return Ok(sum.into());
            }
        }
        let mut items = Vec::with_capacity(if is_append { len + len / 2 } else { len });
        items.extend_from_slice(&self.items());
        items.extend_from_slice(more);
        Ok(items.into())
    }

    #[inline]
    pub fn pop(&self, heap: &mut Heap) -> Option<Value> {
        self.unshare(heap);
        Some(heap.claim(self.try_take_end(false)?))
    }

    /// Removes an item by moving the shorter side, so either end takes constant time.
    #[inline]
    pub fn remove(&self, heap: &mut Heap, index: usize) -> Option<Value> {
        self.unshare(heap);
        self.remove_at(heap, index)
    }

    /// Empties the list and gives its items.
    pub fn take(&self, heap: &mut Heap) -> Vec<Value> {
        meter::charge_steps(self.len());
        self.unshare(heap);
        self.take_all(heap)
    }

    /// Gives the list these items in place of its own.
    pub fn refill(&self, heap: &mut Heap, items: Vec<Value>) -> Result<()> {
        self.take(heap);
        self.extend(heap, items)
    }

    /// Reorders the items. Meanwhile the list seems empty. A container that `reorder` brings in may
    /// close a cycle that is never freed.
    ///
    /// ```
    /// # use kiwi_lang::{Heap, Value};
    /// let value = Value::from_iter([1, 2]);
    /// let list = value.as_list().unwrap();
    /// list.rearrange(&mut Heap::default(), |_| assert!(list.get(0).is_none()));
    /// ```
    #[inline]
    pub fn rearrange<T>(&self, heap: &mut Heap, reorder: impl FnOnce(&mut [Value]) -> T) -> T {
        self.unshare(heap);
        self.lend(heap, reorder)
    }
}

fn containers(values: &[Value]) -> impl Iterator<Item = &Value> {
    let values = if are_uncounted(values) { &[] } else { values };
    values.iter().filter(|value| value.tag().is_container())
}

impl From<Vec<Value>> for Value {
    #[inline]
    fn from(items: Vec<Value>) -> Value {
        Array::adopting(Owner::default(), items).into()
    }
}

/// Collects into a list.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Value {
        let items: Vec<Value> = items.into_iter().map(Into::into).collect();
        items.into()
    }
}
