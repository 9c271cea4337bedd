// How local memory serves one store and one load of a warp, for elements of each width.
//
// `at` gives each lane its element, and -1 leaves it idle. `span` elements fill the banks once, so
// those that are a multiple of it apart share their banks.
//@ global 32
//@ local 32
//@ let width in 8, 16
//@ let span = 128 / width
//@ arg out[32] = zeros
//@ scratch out

// Every lane is active.
//@ variant side_by_side
//@ let width in 1, 2, 4, 8, 16
//@ arg at[32] = i
//@ variant broadcast
//@ let width in 1, 2, 4, 8, 16
//@ arg at[32] = 0
//@ variant stride_2
//@ let width in 1, 2, 4, 8, 16
//@ arg at[32] = 2 * i
//@ variant stride_8
//@ let width in 1, 2, 8
//@ arg at[32] = 8 * i
//@ variant one_bank
//@ let width in 1, 2, 4, 8, 16
//@ arg at[32] = span * i
//@ variant two_words_of_a_bank
//@ let width in 1, 2, 4, 8, 16
//@ arg at[32] = i % 2 * span + i / 16

// Lanes share addresses, without a conflict among the distinct ones of a phase.
//@ variant neighbours_share
//@ arg at[32] = i / 2
//@ variant second_neighbours_share
//@ arg at[32] = i / 4 * 2 + i % 2
//@ variant mirrored_fours_share
//@ arg at[32] = i / 4 * 2 + (i % 4 == 1 || i % 4 == 2)
//@ variant fourth_neighbours_share
//@ arg at[32] = i / 8 * 4 + i % 4
//@ variant fours_share
//@ arg at[32] = i / 4
//@ variant quarters_share
//@ arg at[32] = i / 8
//@ variant halves_share
//@ arg at[32] = i / 16
//@ variant alternating
//@ arg at[32] = i % 2
//@ variant fours_alike
//@ arg at[32] = i % 4
//@ variant quarters_alike
//@ arg at[32] = i % 8
//@ variant halves_alike
//@ arg at[32] = i % 16
//@ variant sharing_differs_by_half
//@ arg at[32] = i < 16 ? i / 2 : i / 4 * 2 + i % 2
//@ variant sharing_differs_by_four
//@ arg at[32] = i / 4 % 2 ? i / 2 : i / 4 * 2 + i % 2
//@ variant one_half_shares
//@ arg at[32] = i < 16 ? i / 2 : i - 8
//@ variant all_but_one_share
//@ arg at[32] = i == 31

// Some lanes are idle.
//@ variant one_lane
//@ arg at[32] = i == 0 ? 0 : -1
//@ variant first_half
//@ arg at[32] = i < 16 ? i : -1
//@ variant second_half
//@ arg at[32] = i < 16 ? -1 : i
//@ variant first_quarter
//@ arg at[32] = i < 8 ? i : -1
//@ variant quarters_0_and_2
//@ arg at[32] = i / 8 % 2 ? -1 : i / 16 * 8 + i % 8
//@ variant three_quarters
//@ arg at[32] = i < 24 ? i : -1
//@ variant even_lanes
//@ arg at[32] = i % 2 ? -1 : i / 2
//@ variant even_lanes_with_gaps
//@ arg at[32] = i % 2 ? -1 : i
//@ variant two_of_four
//@ arg at[32] = i % 4 < 2 ? i / 4 * 2 + i % 2 : -1
//@ variant three_of_four
//@ arg at[32] = i % 4 < 3 ? i : -1
//@ variant one_of_each_quarter
//@ arg at[32] = i % 8 ? -1 : i / 8
//@ variant first_half_shares
//@ arg at[32] = i < 16 ? i / 2 : -1

// Conflicts within and across phases.
//@ variant conflict_in_quarters
//@ arg at[32] = i % 2 * span + i / 2
//@ variant conflict_in_halves
//@ arg at[32] = i / 8 % 2 * span + i % 8
//@ variant conflict_in_one_quarter
//@ arg at[32] = i == 1 ? 4 * span : i
//@ variant conflict_in_first_half_alone
//@ arg at[32] = i < 16 ? span * i : -1
//@ variant conflict_in_first_quarter_alone
//@ arg at[32] = i < 8 ? span * i : -1
//@ variant sharers_conflict
//@ arg at[32] = i / 2 * span
//@ variant sharers_conflict_across_quarters
//@ arg at[32] = i / 8 * span + i % 8 / 2
//@ variant sharers_conflict_across_halves
//@ arg at[32] = i / 16 * span + i % 16 / 2

// Lanes that share an element store the same value in it. The barrier of each case keeps a compiler
// from running all the cases under predicates.
kernel void probe(global const int *at, global int *out, int width) {
    local int4 tile[256];
    int lane = get_local_id(0), element = at[lane], sum = 0;
    bool is_active = element >= 0;
    if (width == 1) {
        if (is_active) ((local uchar *)tile)[element] = element;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_active) sum = ((local uchar *)tile)[element];
    } else if (width == 2) {
        if (is_active) ((local short *)tile)[element] = element;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_active) sum = ((local short *)tile)[element];
    } else if (width == 4) {
        if (is_active) ((local int *)tile)[element] = element;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_active) sum = ((local int *)tile)[element];
    } else if (width == 8) {
        int2 v = (int2)(element, element + 1);
        if (is_active) ((local int2 *)tile)[element] = v;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_active) v = ((local int2 *)tile)[element];
        sum = v.x + v.y;
    } else {
        int4 v = (int4)(element, element + 1, element + 2, element + 3);
        if (is_active) tile[element] = v;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_active) v = tile[element];
        sum = v.x + v.y + v.z + v.w;
    }
    out[lane] = sum;
}
