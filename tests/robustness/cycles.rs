//! Cycles of every kind are freed.

use crate::run::{cases, run};

/// An unoptimised build makes fewer, with enough ballast in each that a leak still passes the
/// limit.
const ROUNDS_AND_BALLAST: (u32, u32) = match cfg!(debug_assertions) {
    true => (40_000, 4_000),
    false => (5_000_000, 1),
};

/// `body` makes a cycle that holds `ballast`.
fn is_freed(body: &str) {
    make_and_drop(body, ROUNDS_AND_BALLAST);
}

fn make_and_drop(body: &str, (rounds, ballast_bytes): (u32, u32)) {
    let source = format!(
        r#"
struct Node
  fn new(load) @load = load end
  fn listen() @listener = do () => @load end end
  fn walk() yield @load end
end
fn make(ballast)
  {body}
end
repeat {rounds} do make("x" * {ballast_bytes}) end
println "done"
"#
    );
    run(source).printed("done\n").stayed_under(100);
}

cases! { is_freed;
    objects_that_point_at_each_other: "a = Node.new(ballast), b = Node.new(0), a.other = b, b.other = a",
    a_hashmap_that_holds_itself: "h = {load: ballast}, h.self = h",
    a_hashmap_that_is_in_its_own_key: "f = do () => [h, ballast] end, h = {}, h[f] = 1",
    a_list_that_holds_itself: "xs = [ballast, 0], xs[1] = xs",
    a_list_closed_by_a_method: "xs = [ballast], xs.insert(0, xs)",
    a_list_closed_by_a_slice: "xs = [ballast, 0], xs[1:2] = [xs]",
    a_list_closed_by_appending: "n = Node.new(ballast), n.all = [], n.all += n",
    a_parent_and_its_children: "p = Node.new([]), p.load.push(Node.new([p, ballast]))",
    a_recursive_nested_function: "fn down(n) n > 0 ? down(n - 1) : ballast end, down(1)",
    a_closure_stored_in_what_it_captures: "h = {load: ballast}, h.f = do () => h end",
    a_closure_over_its_object: "Node.new(ballast).listen()",
    a_generator_stored_in_its_object: "n = Node.new(ballast), n.walker = n.walk()",
    a_paused_generator_that_holds_itself:
        "fn g(box) var me = box.pop(), yield ballast, yield me end
         box = [], it = g(box), box.push(it)
         for x in it do break end",
    a_struct_that_holds_its_object: "struct Local fn f() ballast end end, Local.one = Local.new()",
    a_set_that_holds_its_owner: "n = Node.new(ballast), n.peers = Set.new([do () => n end])",
    a_heap_that_holds_its_owner: "n = Node.new(ballast), n.queue = Heap.new(), n.queue.insert(n)",
    an_object_that_is_its_own_parent: "struct Root fn new(load) @load = load, @parent = @ end end, Root.new(ballast)",
    a_list_in_a_buffer_that_it_shares: "xs = [0] * 40 + [ballast], ys = xs + [xs]",
    a_closure_of_a_round_that_holds_itself: "repeat 1 do f = do () => [f, ballast] end end",
    a_key_that_holds_its_hashmap: "n = Node.new(ballast), n.seen = {}, n.seen[n] = 1",
    a_loop_that_a_generator_has_paused:
        "box = [ballast], fn g() for x in box do yield x end end
         box.push(g())
         for x in box[1] do break end",
    a_channel_that_holds_itself: "c = Channel.new(), c.send(Node.new([c, ballast]))",
}

#[test]
fn a_few_heavy_cycles_are_freed() {
    make_and_drop("h = {load: ballast}, h.self = h", (600, 1_000_000));
}

#[test]
fn living_cycles_survive_collections() {
    let source = "
kept = []
repeat 20000 as i do
  h = {i: i}
  h.self = h
  kept.insert(kept.size(), h) when i % 100 == 0
end
println kept.map(do (h) => h.self.self.i).sum()";
    run(source).printed("2010000\n");
}
