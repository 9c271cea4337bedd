//! `clplay debug`: why an element has its value, and expressions over a work-group.

use serde_json::{Value, json};

use crate::support::{Finished, Project};

/// The last work-item is turned away.
const SHIFT: &str = "\
//@ global 64
//@ local 16
//@ arg in[65] = 2 * i - 2
//@ arg out[64]
//@ arg n = 63
kernel void shift(global const int *in, global int *out, int n) {
    int i = get_global_id(0);
    int x = in[i + 1];
    if (i >= n) return;
    out[i] = x + 1;
}
";

/// It forgets to turn the tile.
const TRANSPOSE: &str = "\
//@ global 16, 16
//@ local 4, 4
//@ arg in[16, 16] = iota
//@ arg out[16, 16]
//@ expect out = in[col, row]
#define AT(row, column) ((row) * 16 + (column))
kernel void transpose(global const int *in, global int *out) {
    local int tile[4][5];
    int lx = get_local_id(0), ly = get_local_id(1);
    int left = get_group_id(0) * 4, top = get_group_id(1) * 4;
    tile[ly][lx] = in[AT(top + ly, left + lx)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[AT(left + ly, top + lx)] = tile[ly][lx];
}
";

/// It stops a round too soon.
const REDUCTION: &str = "\
//@ global 16
//@ local 8
//@ arg in[16] = iota
//@ arg out[2]
//@ arg sums[8]
//@ expect out = 28 + 64 * i
kernel void reduce(global const int *in, global int *out, local int *sums) {
    int me = get_local_id(0);
    sums[me] = in[get_global_id(0)];
    for (int s = 4; s > 1; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < s)
            sums[me] += sums[me + s];
    }
    if (me == 0) out[get_group_id(0)] = sums[0];
}
";

const PIPELINE: &str = "\
//@ global 8
//@ local 4
//@ arg now[8] = iota
//@ arg next[8]
//@ repeat 2
//@   run turn
//@   swap now, next
//@ end
int right_of(local const int *cells, int me) { return cells[(me + 1) % 4]; }
kernel void turn(global const int *now, global int *next) {
    local int cells[4];
    int i = get_global_id(0), me = get_local_id(0);
    cells[me] = now[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    next[i] = 10 * right_of(cells, me);
}
";

/// Each output has an element that is never written, each for a reason of its own.
const GAPS: &str = "\
//@ global 16
//@ local 8
//@ arg pairs[32]
//@ arg left[16]
//@ arg right[16]
//@ arg sums[2]
//@ arg quads[64]
//@ arg late[16]
//@ arg sides[16]
//@ arg tail[32]
void put(global int *p, int i, int v) {
    if (v < 0) return;
    p[i] = v;
}
kernel void k(global int *pairs, global int *left, global int *right, global int *sums, global int *quads,
              global int *late, global int *sides, global int *tail) {
    int i = get_global_id(0), l = get_local_id(0), group = get_group_id(0);
    pairs[2 * i] = i;
    if (i != 5) pairs[2 * i + 1] = 1;
    put(left, i, i - 4);
    if (i != 2) put(right, i, 1);
    if (l == 0 && group > 0) sums[group] = 1;
    for (int j = 0; j < 4; j++) {
        if (i == 9 && j == 1) continue;
        if (i == 3) break;
        int x = 4 * i + j;
        if (x < 61) quads[x] = x;
    }
    for (int round = 0; round < 3; round++) {
        if (round < 2) continue;
        if (i != 6) late[i] = round;
    }
    if (i % 2 == 0) sides[i] = 1;
    else if (i != 7) sides[i] = 2;
    tail[2 * i] = 1;
    if (i > 99) tail[2 * i + 1] = 1;
}
";

/// The first launch leaves a gap, and the second leaves the ends of its halo unset.
const HALO: &str = "\
//@ global 16
//@ local 8
//@ arg in[16]
//@ arg out[16]
//@ run fill
//@ run blur
kernel void fill(global int *in) {
    int g = get_global_id(0);
    if (g != 9) in[g] = g == 8 ? 0xcdcdcdcd : g;
}
kernel void blur(global const int *in, global int *out) {
    local int t[10];
    int l = get_local_id(0), g = get_global_id(0);
    t[l + 1] = in[g];
    if (l == 0 && g > 0) t[0] = in[g - 1];
    if (l == 7 && g < 15) t[9] = in[g + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] = t[l] + t[l + 2];
}
";

fn debug(project: &Project, args: &[&str]) -> Finished {
    project.clplay(&[&["debug", "k.cl", "--json"], args].concat())
}

fn answer(run: &Finished, field: &str) -> Value {
    run.json()["variants"][0][field].clone()
}

/// These fields of an object, or of each in a list.
fn pick(value: &Value, fields: &str) -> Value {
    match value.as_array() {
        Some(items) => items.iter().map(|item| pick(item, fields)).collect(),
        None => fields.split(' ').map(|field| value[field].clone()).collect(),
    }
}

/// For each answer of a trail: its cell, its value, and the line and the work-item of its last write.
fn trail(why: &Value) -> Value {
    let answers =
        std::iter::successors(Some(why), |why| Some(&why["followed"]).filter(|next| !next.is_null()));
    let step = |why: &Value| {
        let last = why["writes"].as_array().unwrap().last().unwrap_or(&Value::Null);
        json!([why["label"], why["value"], last["line"], last["global_id"]])
    };
    answers.map(step).collect()
}

/// The likely writer of an unwritten cell, and the line and the values of the test that has turned it away.
fn blame(why: &Value) -> Value {
    let (unwritten, test) = (&why["unwritten"], &why["unwritten"]["test"]);
    json!([unwritten["global_id"], test["line"], test["values"]])
}

#[test]
fn an_element_has_its_writer_and_that_ones_reads() {
    let run = debug(&Project::with(SHIFT), &["--why", "out[17]"]).exits(0);
    let writes = &answer(&run, "why")["writes"];
    assert_eq!(pick(writes, "line global_id local_id group_id value"), json!([[10, [17], [1], [1], 35]]));
    assert_eq!(pick(&writes[0]["reads"], "line array index value"), json!([[8, "in", 18, 34]]));
    let page = include_str!("../../docs/debugging.md");
    for object in [&answer(&run, "why"), &writes[0], &writes[0]["reads"][0]] {
        for field in object.as_object().unwrap().keys() {
            assert!(page.contains(&format!("`{field}`")), "docs/debugging.md lacks `{field}`");
        }
    }
}

#[test]
fn an_unwritten_element_has_the_test_that_turned_its_writer_away() {
    let why = answer(&debug(&Project::portable_with(SHIFT), &["--why", "out[63]"]), "why");
    assert_eq!(pick(&why, "value missing writes"), json!([null, "unset", []]));
    assert_eq!(why["unwritten"]["global_id"], json!([63]));
    let test = pick(&why["unwritten"]["test"], "line text holds values");
    assert_eq!(test, json!([9, "i >= n", true, {"i": 63, "n": 63}]));
}

#[test]
fn the_likely_writer_is_found_where_few_work_items_write() {
    let source =
        "//@ global 8, 8\n//@ local 4, 4\n//@ arg out[8, 8] = zeros\nkernel void k(global int *out) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x == y) out[8 * y + x] = 1;
    }";
    let why = answer(&debug(&Project::portable_with(source), &["--why", "out[6, 5]"]).exits(0), "why");
    assert_eq!(pick(&why["unwritten"], "initialized global_id"), json!([true, [5, 6]]));
    assert_eq!(pick(&why["unwritten"]["test"], "text values"), json!(["x == y", {"x": 5, "y": 6}]));
}

#[test]
fn the_test_to_blame_is_that_of_the_right_store_call_and_round() {
    let project = Project::portable_with(GAPS);
    for (element, want) in [
        ("pairs[11]", json!([[5], 19, {"i": 5}])),
        ("left[2]", json!([[2], 12, {"v": -2}])),
        ("right[2]", json!([[2], 21, {"i": 2}])),
        ("sums[0]", json!([[0], 22, {"l": 0, "group": 0}])),
        ("quads[37]", json!([[9], 24, {"i": 9, "j": 1}])),
        ("quads[14]", json!([[3], 25, {"i": 3}])),
        ("quads[62]", json!([[15], 27, {"x": 62}])),
        ("late[6]", json!([[6], 31, {"i": 6}])),
        ("sides[7]", json!([[7], 34, {"i": 7}])),
        ("tail[5]", json!([null, null, null])),
    ] {
        assert_eq!(blame(&answer(&debug(&project, &["--why", element]), "why")), want, "{element}");
    }
}

#[test]
fn the_likely_writer_is_found_where_one_row_of_groups_writes() {
    let source = "//@ global 8, 8\n//@ local 4, 4\n//@ offset 1, 1\n//@ arg out[10, 10] = zeros
    kernel void k(global int *out) {
        int x = get_global_id(0), y = get_global_id(1);
        if (y >= 5) return;
        out[10 * y + x] = 1;
    }";
    let why = answer(&debug(&Project::portable_with(source), &["--why", "out[7, 3]"]).exits(0), "why");
    assert_eq!(blame(&why), json!([[3, 7], 7, {"y": 7}]));
}

#[test]
fn a_read_of_unwritten_memory_is_unset_and_leads_to_the_store_that_was_missed() {
    let project = Project::with(HALO);
    let ask = |element, read| answer(&debug(&project, &["--why", element, "--follow", read]), "why");
    let reads = |why: &Value| pick(&why["writes"][0]["reads"], "label missing");

    let why = ask("out[15]", "3");
    assert_eq!(reads(&why), json!([["in[15]", null], ["t[7]", null], ["t[9]", "unset"]]));
    assert_eq!(pick(&why["followed"], "value missing"), json!([null, "unset"]));
    assert_eq!(blame(&why["followed"]), json!([[15], 16, {"l": 7, "g": 15}]));
    assert_eq!(blame(&ask("out[0]", "2")["followed"]), json!([[0], 15, {"l": 0, "g": 0}]));

    // A kernel may write the very bytes that an output starts with.
    let why = ask("out[9]", "2");
    assert_eq!(reads(&why)[0], json!(["in[9]", "unset"]));
    assert_eq!(reads(&why["followed"])[0], json!(["in[8]", null]));
}

#[test]
fn an_expression_is_unset_while_a_variable_that_it_reads_is() {
    let source = "//@ global 2\n//@ local 2\n//@ arg out[2]\nkernel void k(global int *out) {
        int i = get_global_id(0);
        for (int j = 0; j < 2; j++) {
            int sum;
            if (i == j) sum = 2;
            out[i] = 1;
        }
    }";
    let args = ["--at", "9", "--print", "sum + 1", "--print", "i == j ? sum : 7"];
    let values = answer(&debug(&Project::portable_with(source), &args).exits(0), "values");
    let (set, unset) = (|value: i32| json!([value, null]), || json!([null, "unset"]));
    let want = json!([set(3), unset(), unset(), set(3), set(2), set(7), set(7), set(2)]);
    assert_eq!(pick(&values, "value missing"), want);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn the_first_wrong_value_is_followed_through_local_memory_to_the_input() {
    let run = debug(&Project::with(TRANSPOSE).on_intel(), &["--follow", "2,1"]).exits(1);
    let want =
        json!([["out[0, 1]", 1, 13, [1, 0]], ["tile[0, 1]", 1, 11, [1, 0]], ["in[0, 1]", 1, null, null]]);
    assert_eq!(trail(&answer(&run, "why")), want);
}

#[test]
fn a_read_is_followed_back_through_the_launches() {
    let why =
        answer(&debug(&Project::with(PIPELINE), &["--why", "now[7]", "--follow", "2,1,2"]).exits(0), "why");
    let want = json!([
        ["now[7]", 500, 15, [7]],
        ["cells[0]", 50, 13, [4]],
        ["now[4]", 50, 15, [4]],
        ["cells[1]", 5, 13, [5]]
    ]);
    assert_eq!(trail(&why), want);
    assert_eq!(why["writes"][0]["reads"][1]["line"], 9);
    // Other groups and launches have their own `cells`.
    assert_eq!(pick(&why["followed"]["writes"], "launch group_id"), json!([[2, [1]]]));
}

#[test]
fn the_last_of_very_many_atomics_are_listed_in_their_order() {
    let source =
        "//@ global 20000\n//@ arg total[1] = zeros\nkernel void k(global int *total) { atomic_inc(total); }";
    let why = answer(&debug(&Project::portable_with(source), &["--why", "total"]).exits(0), "why");
    let want: Value = (18_977..=20_000).map(|count| json!([count, true])).collect();
    assert_eq!(pick(&why["writes"], "value atomic"), want);
    assert_eq!(pick(&why, "earlier_writes later_writes caveats"), json!([18_976, 0, []]));
}

#[test]
fn each_of_the_last_of_very_many_writes_has_its_own_reads() {
    let source = "//@ global 1\n//@ arg in[40000] = iota\n//@ arg out[1]\n\
        kernel void k(global const int *in, global int *out) { for (int i = 0; i < 40000; i++) *out = in[i]; }";
    let why = answer(&debug(&Project::portable_with(source), &["--why", "out"]).exits(0), "why");
    let last = &why["writes"][1023];
    assert_eq!(pick(&why, "earlier_writes later_writes"), json!([38_976, 0]));
    assert_eq!((&last["value"], &last["reads"][16_383]["index"]), (&json!(39_999), &json!(39_999)));
}

#[test]
fn a_wrong_sum_has_its_rounds_in_text() {
    let args = ["debug", "k.cl", "--why", "out", "--follow", "6", "--at", "13", "--group", "1"];
    let text = Project::with(REDUCTION).clplay(&args).exits(1).stdout;
    insta::assert_snapshot!(text[text.find("out[0] =").unwrap()..]);
}

#[test]
fn text_shows_which_work_items_came_even_if_their_values_are_equal() {
    let text =
        Project::with(REDUCTION).clplay(&["debug", "k.cl", "--at", "13", "--print", "s"]).exits(1).stdout;
    assert!(text.contains("0:  2  2  ·  ·  ·  ·  ·  ·"), "{text}");
}

#[test]
fn an_expression_has_a_value_for_each_work_item_of_the_chosen_group() {
    let printed = ["tile[ly][lx] + 1", "(int2)(AT(ly, lx), -lx)", "in + lx", "in[256 * lx]", "lxx"];
    let args = printed.iter().flat_map(|expression| ["--print", expression]);
    let args: Vec<&str> = ["--at", "13", "--group", "2,0"].into_iter().chain(args).collect();
    let run = debug(&Project::portable_with(&TRANSPOSE.replace("//@ expect", "//")), &args).exits(2);
    let values = answer(&run, "values");
    let own = values.as_array().unwrap().iter().filter(|value| value["local_id"] == json!([1, 3]));
    let want = json!([
        [[9, 3], 0, 58, null],
        [[9, 3], 0, [49, -1], null],
        [[9, 3], 0, "in + 1", null],
        [[9, 3], 0, null, "out_of_bounds"]
    ]);
    assert_eq!(pick(&own.cloned().collect(), "global_id visit value missing"), want);
    assert_eq!(values.as_array().unwrap().len(), 4 * 16);
    run.says("did you mean `lx`?");
}

#[test]
fn a_race_behind_a_value_casts_doubt_on_it() {
    let source = "//@ global 8\n//@ local 4\n//@ arg a[9] = 1\nkernel void k(global int *a) {
        int right = a[get_global_id(0) + 1];
        barrier(CLK_GLOBAL_MEM_FENCE);
        a[get_global_id(0)] = right;
    }";
    let run = debug(&Project::portable_with(source), &["--why", "a[3]", "--at", "7"]).exits(0);
    for field in ["why", "values_at"] {
        let caveats = answer(&run, field)["caveats"].to_string();
        assert!(
            caveats.contains("may differ, as a[4] has a race") && caveats.contains("another group"),
            "{caveats}"
        );
    }
}

#[test]
fn a_question_that_cannot_be_answered_says_why() {
    let project = Project::portable_with(SHIFT);
    for (args, reasons) in [
        ("--why otu[1] --at 99", &["did you mean `out`?", "choose one from 1 to 11"][..]),
        ("--why out[64] --at 8 --print x", &["choose one from 0 to 63", "`x` is not in scope on line 8"]),
        ("--at 0", &["give a line's number"]),
        ("--print i", &["--at"]),
    ] {
        let run = debug(&project, &args.split(' ').collect::<Vec<_>>()).exits(2);
        reasons.iter().for_each(|words| drop(run.says(words)));
    }
}

#[test]
fn each_kind_of_variable_is_shown() {
    let source = "//@ global 2\n//@ local 2\n//@ arg out[2]\n//@ arg p = 3
        typedef struct { int a; float b; } P;
        kernel void k(global int *out, P p) {
            int i = get_global_id(0), pair[2] = {i, 7};
            global int *own = out + i, *none = 0;
            p.a++;
            *own = p.a;
        }";
    let values = answer(&debug(&Project::with(source), &["--at", "10"]).exits(0), "values");
    let last = values.as_array().unwrap().iter().filter(|value| value["local_id"] == json!([1]));
    let want =
        json!([["p", {"a": 4, "b": 3.0}], ["i", 1], ["pair", [1, 7]], ["own", "out + 1"], ["none", "NULL"]]);
    assert_eq!(pick(&last.cloned().collect(), "expression value"), want);
}
